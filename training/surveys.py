"""Labelled imagery in memory, and random crops of it."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from .village.canvas import turn

# A label for a building whose outline is known and whose class is not.
UNGRADED = -1
SPOT_SPACING = 16


@dataclass(frozen=True)
class Survey:
    """Imagery at a network's pixel size, with its objects."""

    # RGB bytes, black wherever `valid` is false.
    pixels: np.ndarray
    valid: np.ndarray
    # Where the labels are complete: an unlabelled pixel here is background.
    known: np.ndarray
    # Each object's number from 1, as uint16, and 0 for none.
    objects: np.ndarray
    # The class of each object number, or UNGRADED. The first entry is unused.
    classes: np.ndarray

    @cached_property
    def spots(self) -> np.ndarray:
        """The (x, y) places to centre a crop on."""
        return np.argwhere(self.known[::SPOT_SPACING, ::SPOT_SPACING])[:, ::-1] * SPOT_SPACING

    def crop(self, rng: np.random.Generator, size: int, zoom: float) -> "Survey":
        centre = self.spots[rng.integers(len(self.spots))] + rng.uniform(-SPOT_SPACING, SPOT_SPACING, 2)
        return self.crop_at(centre, rng, size, zoom)

    def crop_at(self, centre: np.ndarray, rng: np.random.Generator, size: int, zoom: float) -> "Survey":
        """A square at any angle and of either handedness, magnified by `zoom`."""
        angle = rng.uniform(0, 2 * np.pi) if rng.random() < 0.7 else rng.integers(4) * np.pi / 2
        axes = turn(angle) * [rng.choice([-1, 1]), 1] * np.exp(rng.normal(0, 0.05, 2)) / zoom
        # OpenCV warps images of up to 32,767 pixels a side, so cut the neighbourhood out first.
        reach = np.abs(axes).sum(1).max() * size / 2 + 2
        left, top = np.maximum(centre - reach, 0).astype(int)
        near = np.s_[top : int(centre[1] + reach), left : int(centre[0] + reach)]
        matrix = np.c_[axes, centre - [left, top] - axes @ [size / 2, size / 2]]

        def warp(image: np.ndarray, method: int = cv2.INTER_NEAREST) -> np.ndarray:
            return cv2.warpAffine(image[near], matrix, (size, size), flags=method | cv2.WARP_INVERSE_MAP)

        valid, known = (warp(mask.view(np.uint8)).view(bool) for mask in (self.valid, self.known))
        return Survey(warp(self.pixels, cv2.INTER_LINEAR), valid, known, warp(self.objects), self.classes)

    def halved(self) -> "Survey":
        """The same at twice the pixel size. Scenes are drawn finer than they are seen."""
        rows, columns = (side // 2 * 2 for side in self.valid.shape)
        first, last = np.s_[0:rows:2, 0:columns:2], np.s_[1:rows:2, 1:columns:2]
        pixels = cv2.resize(self.pixels[:rows, :columns], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        valid = self.valid[first] & self.valid[last]
        return Survey(pixels, valid, valid & self.known[last], self.objects[last].copy(), self.classes)

    def within(self, area: np.ndarray) -> "Survey":
        """The same imagery, teaching only inside this mask."""
        return replace(self, known=self.known & area)


def bare(pixels: np.ndarray) -> Survey:
    """Imagery with nothing to find in it."""
    everywhere = np.ones(pixels.shape[:2], bool)
    return Survey(pixels, everywhere, everywhere, np.zeros(pixels.shape[:2], np.uint16), np.array([UNGRADED]))
