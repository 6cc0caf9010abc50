"""What a dense building network is taught: its targets and its loss."""

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from .surveys import UNGRADED, Survey

CORE_KERNEL = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))
SHED_KERNEL, SHED_PX = cv2.getStructuringElement(cv2.MORPH_CROSS, (5, 5)), 400
RIM_WEIGHT = 2.0
GRADE_WEIGHT = 0.8
TYPICAL_AREA_PX = 1800
OUTLINE_STRIDE = 2
GRADE_STRIDE = 8


def building_targets(crop: Survey) -> tuple[np.ndarray, ...]:
    """The pixels; building, core and weight maps; each coarse cell's class and weight."""
    building = crop.objects > 0
    areas = np.bincount(crop.objects.ravel()).clip(1)
    # A full rim would leave a shed no core.
    rim = np.where((areas < SHED_PX)[crop.objects], _rim(crop.objects, SHED_KERNEL), _rim(crop.objects, CORE_KERNEL))
    # Without this a few large roofs would outweigh a street of houses.
    emphasis = np.sqrt(TYPICAL_AREA_PX / areas).clip(0.3, 2.5).astype(np.float32)
    emphasis[0] = 1
    weight = emphasis[crop.objects] * crop.known
    maps = np.dstack([building, building & ~rim, weight * np.where(rim, np.float32(RIM_WEIGHT), np.float32(1))])
    outlines = cv2.resize(maps, None, fx=1 / OUTLINE_STRIDE, fy=1 / OUTLINE_STRIDE, interpolation=cv2.INTER_AREA)
    cells = np.s_[GRADE_STRIDE // 2 :: GRADE_STRIDE, GRADE_STRIDE // 2 :: GRADE_STRIDE]
    classes = np.where(building[cells], crop.classes[crop.objects[cells]], UNGRADED).astype(np.int64)
    pixels = cv2.copyTo(crop.pixels, crop.valid.view(np.uint8))
    return pixels, outlines.transpose(2, 0, 1), classes, weight[cells] * (classes != UNGRADED)


def _rim(objects: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    return np.asarray(cv2.dilate(objects, kernel) != cv2.erode(objects, kernel))


def building_loss(output: tuple[Tensor, Tensor], outlines: Tensor, classes: Tensor, class_weight: Tensor) -> Tensor:
    logits, grades = (part.float() for part in output)
    target, weight = outlines[:, :2], outlines[:, 2:]
    pixel = (binary_cross_entropy_with_logits(logits, target, reduction="none") * weight).sum() / (2 * weight.sum() + 1)
    found = logits.sigmoid()
    shared, total = ((part * weight).sum((0, 2, 3)) for part in (found * target, found + target))
    dice = torch.mean(1 - (2 * shared + 1) / (total + 1))
    grade = cross_entropy(grades, classes, reduction="none", ignore_index=UNGRADED, label_smoothing=0.02)
    return pixel + dice + GRADE_WEIGHT * (grade * class_weight).sum() / (class_weight.sum() + 1)
