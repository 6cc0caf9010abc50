"""A second look at buildings, each in a close-up of its own. Coordinates are a tile's pixels."""

from typing import NamedTuple

import cv2
import numpy as np

from ..models.inspector import CELLS, SIDE
from .building_evidence import LOOKED, PIXELS, PRESENT, second_classes
from .tasks import Inspect, Tile

# A close-up shows this much of the building's length, and no less than a house with its yard.
CONTEXT, LEAST_FRAME_PX = 1.3, 88
# Some block sees all of a building up to this length, wherever the edges fall. A longer one gets no second look.
LONGEST_PX = 190


class Sitter(NamedTuple):
    """A whole building: its row of the evidence, a mask that just fits it, and that mask's corner."""

    row: int
    mask: np.ndarray
    left: int
    top: int

    @property
    def centre(self) -> np.ndarray:
        return np.add((self.left, self.top), np.subtract(self.mask.shape[::-1], 1) / 2)

    def fits(self, tile: Tile) -> bool:
        room = min(*self.centre, *(tile.valid.shape[::-1] - self.centre))
        return max(self.mask.shape) <= LONGEST_PX and frame_of(max(self.mask.shape)) <= 2 * room

    def close_up(self, tile: Tile) -> tuple[np.ndarray, np.ndarray]:
        """The picture, and the cover of its cells."""
        zoom = SIDE / frame_of(max(self.mask.shape))

        def warp(image: np.ndarray, centre: np.ndarray) -> np.ndarray:
            return cv2.warpAffine(image, np.c_[np.eye(2) * zoom, (SIDE - 1) / 2 - zoom * centre], (SIDE, SIDE))

        outline = warp(self.mask.view(np.uint8), self.centre - (self.left, self.top))
        return warp(tile.pixels, self.centre), cover_of(outline)


def frame_of(length: float) -> float:
    return max(LEAST_FRAME_PX, CONTEXT * length)


def cover_of(outline: np.ndarray) -> np.ndarray:
    """The share of each cell that a close-up's mask covers."""
    return cv2.resize(outline.astype(np.float32), (CELLS, CELLS), interpolation=cv2.INTER_AREA)


def look_again(evidence: np.ndarray, sitters: list[Sitter], tile: Tile, inspect: Inspect) -> None:
    """Adds the inspector's answers to the evidence."""
    sitters = [sitter for sitter in sitters if sitter.fits(tile)]
    if not sitters:
        return
    classes, presence = inspect(sitter.close_up(tile) for sitter in sitters)
    rows = [sitter.row for sitter in sitters]
    weight = evidence[rows, PIXELS]
    evidence[rows, LOOKED], evidence[rows, PRESENT] = weight, weight * presence
    second_classes(evidence)[rows] = weight[:, None] * classes
