"""Networks that find whole buildings, and the painting of those into the maps that the pipeline takes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from scipy.special import expit
from torch import Tensor
from torchvision.ops import nms

from .network import Network, Verdicts

MAP_STRIDE = 2
LEAST_SCORE = 0.05
# Limits are per pixel, so that a large block loses no more than a small one.
PIXELS_A_CANDIDATE = 64
# Outlines never overlap. An instance that has less than this share to itself repeats a better one.
LEAST_FREE = 0.6
# What the building and core maps hold for a score of 0. Both pass the pipeline's thresholds, and rise to 1.
FAINTEST_BUILDING, FAINTEST_CORE = 0.5, 0.7
SQUARE = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Instances:
    """One image's buildings, the surest first."""

    # Left, top, right and bottom, as `snapped` gives them.
    boxes: Tensor
    # Logits: that each is a building, and of its classes.
    presence: Tensor
    classes: Tensor
    # Logits that span each box, at any resolution. They are computed as they are taken.
    masks: Iterable[np.ndarray]


class InstanceNetwork(Network):
    def detect(self, levels: list[Tensor]) -> Iterator[Instances]:
        """From what `encode` gives."""
        raise NotImplementedError

    def maps(self, images: Tensor) -> tuple[Tensor, Tensor]:
        painted = [paint(found, *images.shape[2:]) for found in self.detect(self.encode(images))]
        outlines, classes = (torch.from_numpy(np.stack(maps)) for maps in zip(*painted, strict=True))
        return outlines, classes

    def verdicts(self, levels: list[Tensor]) -> Verdicts:
        (found,) = self.detect(levels)
        areas = (found.boxes[:, 2:] - found.boxes[:, :2]).prod(1)
        return Verdicts(found.presence, found.classes, areas)


def suppress(boxes: Tensor, logits: Tensor, overlap: float, pixels: int, least: float = LEAST_SCORE) -> Tensor:
    """The indices that non-maximum suppression keeps, best first. A building has one grade, so classes compete."""
    scores, best = logits.detach().sigmoid().topk(min(len(logits), pixels // PIXELS_A_CANDIDATE))
    best, scores = best[scores >= least], scores[scores >= least]
    return best[nms(boxes.detach()[best], scores, overlap)]


def snapped(boxes: Tensor, stride: int, height: int, width: int) -> Tensor:
    """Whole pixels: each box grown to a grid of this stride, inside the image and at least one cell large."""
    cells, limit = boxes.detach() / stride, boxes.new_tensor([width, height]) / stride
    first = cells[:, :2].floor().clamp(min=0).minimum(limit - 1)
    return torch.cat([first, cells[:, 2:].ceil().maximum(first + 1).minimum(limit)], 1).long() * stride


def paint(found: Instances, height: int, width: int) -> tuple[np.ndarray, np.ndarray]:
    """Bytes of building and core, and of each class. The core's level tells the score, for `confidence`."""
    shape = height // MAP_STRIDE, width // MAP_STRIDE
    outlines, classes = np.zeros((*shape, 2), np.uint8), np.zeros((*shape, found.classes.shape[1]), np.uint8)
    taken = np.zeros(shape, bool)
    boxes, scores = (found.boxes // MAP_STRIDE).tolist(), found.presence.sigmoid().tolist()
    shares = (found.classes.softmax(1) * 255).round().tolist()
    for (left, top, right, bottom), score, share, mask in zip(boxes, scores, shares, found.masks, strict=True):
        window = np.s_[top:bottom, left:right]
        logits = cv2.resize(mask, (right - left, bottom - top))
        own = (logits > 0) & ~taken[window]
        if np.count_nonzero(own) <= LEAST_FREE * np.count_nonzero(logits > 0):
            continue
        building, core = outlines[window].transpose(2, 0, 1)
        level = 255 * np.minimum(expit(logits), FAINTEST_BUILDING + (1 - FAINTEST_BUILDING) * score)
        np.copyto(building, level, "unsafe", (level > building) & ~taken[window])
        core[_core(own)] = round(255 * (FAINTEST_CORE + (1 - FAINTEST_CORE) * score))
        classes[window][own] = share
        taken[window] |= own
    return outlines, classes


def _core(mask: np.ndarray) -> np.ndarray:
    """One piece, or the pipeline would make a building of each."""
    inner = cv2.erode(mask.view(np.uint8), SQUARE, borderType=cv2.BORDER_CONSTANT, borderValue=(0,))
    pieces = cv2.connectedComponents(inner, connectivity=4)[1]
    return np.asarray(pieces == 1 + np.bincount(pieces.ravel(), minlength=2)[1:].argmax())
