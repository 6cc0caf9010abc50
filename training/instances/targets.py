"""A crop's buildings as boxes, classes and masks."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch
from scipy.ndimage import find_objects
from torch import Tensor

from ...models.sampling import in_boxes, lattice
from ..surveys import UNGRADED, Survey

# Samples are stacked, so each has room for one building in this many pixels. Further ones are left untaught.
PIXELS_A_BUILDING = 256
# Less of a building than this, as at a crop's edge, is taught neither as a building nor as ground.
FEWEST_PIXELS, NARROWEST = 48, 6


def instance_targets(crop: Survey) -> tuple[np.ndarray, ...]:
    """The pixels, and the fields of `Targets`."""
    objects, room = crop.objects * crop.valid, crop.valid.size // PIXELS_A_BUILDING
    numbers, areas = np.unique(objects[objects > 0], return_counts=True)
    known_areas = np.bincount(objects[crop.known], minlength=len(crop.classes))[numbers]
    places, boxes = find_objects(objects), np.zeros((room, 4), np.float32)
    owner, classes, count = np.zeros(len(crop.classes), np.int16), np.full(room, UNGRADED), 0
    for number in numbers[(areas >= FEWEST_PIXELS) & (2 * known_areas > areas)][:room]:
        rows, columns = places[number - 1]
        if min(rows.stop - rows.start, columns.stop - columns.start) >= NARROWEST:
            boxes[count], classes[count] = (columns.start, rows.start, columns.stop, rows.stop), crop.classes[number]
            owner[number] = count = count + 1
    owners = owner[objects]
    known = (crop.known | ~crop.valid) & ((owners > 0) | (objects == 0))
    return cv2.copyTo(crop.pixels, crop.valid.view(np.uint8)), owners, known, boxes, classes


@dataclass(frozen=True)
class Targets:
    """Of a batch."""

    # Each pixel's building, counted from 1.
    owners: Tensor
    # Where an answer that matches no building is wrong.
    known: Tensor
    # Left, top, right and bottom. The rows after an image's last building are zero.
    boxes: Tensor
    classes: Tensor

    def buildings(self) -> tuple[Tensor, Tensor]:
        """The image of each building, and its row there."""
        images, rows = torch.nonzero(self.boxes[..., 2], as_tuple=True)
        return images, rows

    def known_at(self, images: Tensor, points: Tensor) -> Tensor:
        return _at(self.known, images, points)

    def masks(self, images: Tensor, rows: Tensor, boxes: Tensor, size: int) -> Tensor:
        """These buildings' masks over these boxes, shaped (buildings, size, size)."""
        owners = _at(self.owners, images[:, None], in_boxes(boxes, lattice(size, boxes.device)))
        return (owners == rows[:, None] + 1).view(-1, size, size).float()


def mean(losses: Tensor) -> Tensor:
    """Zero for a batch without any, and still part of the graph."""
    return losses.sum() / max(losses.numel(), 1)


def _at(rasters: Tensor, images: Tensor, points: Tensor) -> Tensor:
    x, y = points.long().unbind(-1)
    return rasters[images, y.clamp(0, rasters.shape[1] - 1), x.clamp(0, rasters.shape[2] - 1)]
