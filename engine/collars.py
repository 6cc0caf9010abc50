"""Finds black or white ground that the file does not mask, and tells it from shadows and white roofs.

A flat patch is no imagery if it runs along the raster's edge, or is larger than a roof or a shadow can be. A patch
is followed beyond the window until that is settled, so the answer does not depend on where blocks fall.
"""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from .grid import Window

# Patches are traced on every fourth pixel.
STEP = 4
# How far a patch may be from pure, and how far JPEG's ringing along its edge.
FLAT, NOISY = 3, 48
NOISY_SHARE = 0.01
# The largest enclosed patch that still counts as imagery, for black and for white.
MAX_PATCH_M2 = {0: 600.0, 255: 2500.0}
# On fine imagery a smaller patch already hides all that is looked for.
MAX_PATCH_PIXELS = 250_000
# A roof or shadow that the raster's edge cuts touches it for less than this.
MAX_CONTACT_M = 30.0
FOLLOW_STEP, FOLLOW_STEPS = 256, 4


@dataclass(frozen=True)
class Collars:
    read: Callable[[Window], tuple[np.ndarray, np.ndarray]]
    raster: Window
    pixel_m: float
    # The width of JPEG's ringing, in pixels.
    ringing: int
    # The tone that the file declares as nodata, if any.
    declared: int | None

    def remove(self, window: Window, pixels: np.ndarray, valid: np.ndarray) -> None:
        """Clears collars from the mask. The window's edges are multiples of STEP."""
        samples = _sampled(pixels, valid)
        for tone in MAX_PATCH_M2:
            seeds = self._seeds(window, samples, tone)
            if seeds is not None:
                valid[self._spread(seeds, pixels, valid, tone) > 0] = 0

    def _seeds(self, window: Window, samples: tuple[np.ndarray, np.ndarray], tone: int) -> np.ndarray | None:
        """The samples of the window that lie in a collar."""
        for step in range(FOLLOW_STEPS + 1):
            seen = window.grown(step * FOLLOW_STEP)
            colours, valid = _sampled(*self.read(seen)) if step else samples
            flat = _near(colours, tone, FLAT) & valid
            if not flat.any():
                return None
            _, labels, stats, _ = cv2.connectedComponentsWithStats(flat, connectivity=4)
            areas = stats[:, cv2.CC_STAT_AREA]
            collar = self._is_collar(labels, areas, seen, tone)
            own = labels[_coarse(window).inside(_coarse(seen))]
            # Specks at the window's edge are not worth following.
            unsettled = ~collar & (areas > STEP) & (np.bincount(_rim(labels), minlength=len(areas)) > 0)
            unsettled[0] = collar[0] = False
            if not unsettled.any() or not unsettled[own].any():
                break
        return collar[own].astype(np.uint8) * 255 if collar.any() else None

    def _is_collar(self, labels: np.ndarray, areas: np.ndarray, seen: Window, tone: int) -> np.ndarray:
        raster, coarse = _coarse(self.raster), _coarse(seen)
        left, top, right, bottom = raster.bounds
        rows = [Window(left, y, raster.width, 1) for y in (top, bottom - 1)]
        columns = [Window(x, top, 1, raster.height) for x in (left, right - 1)]
        along_edge = [labels[side.overlap(coarse).inside(coarse)].ravel() for side in rows + columns]
        contact = np.bincount(np.concatenate(along_edge), minlength=len(areas))
        longest = min(MAX_CONTACT_M / self.pixel_m / STEP, min(raster.width, raster.height) / 3)
        largest = min(MAX_PATCH_M2[tone] / self.pixel_m**2, MAX_PATCH_PIXELS) / STEP**2
        return (contact > (0 if tone == self.declared else longest)) | (areas > largest)

    def _spread(self, seeds: np.ndarray, pixels: np.ndarray, valid: np.ndarray, tone: int) -> np.ndarray:
        """From samples to pixels, with the noise along the collar and the pixels that are half in it."""
        seeds = cv2.resize(seeds, None, fx=STEP, fy=STEP, interpolation=cv2.INTER_NEAREST)
        reach = _dilated(seeds, STEP + self.ringing) & valid
        flat = reach & _near(pixels, tone, FLAT)
        # Beside a clean collar, dark or bright pixels are imagery. JPEG leaves many that are just short of pure.
        noisy = cv2.countNonZero(flat & ~_near(pixels, tone, 0)) > NOISY_SHARE * cv2.countNonZero(reach & ~flat)
        return _dilated(reach & _near(pixels, tone, NOISY) if noisy else flat, 1)


def _sampled(pixels: np.ndarray, valid: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    size = valid.shape[1] // STEP, valid.shape[0] // STEP
    colours, mask = (cv2.resize(image, size, interpolation=cv2.INTER_NEAREST) for image in (pixels, valid))
    return colours, mask


def _coarse(window: Window) -> Window:
    return Window(*(-(-value // STEP) for value in window))


def _near(pixels: np.ndarray, tone: int, tolerance: int) -> np.ndarray:
    return cv2.inRange(pixels, np.full(3, max(tone - tolerance, 0)), np.full(3, min(tone + tolerance, 255)))


def _dilated(mask: np.ndarray, radius: int) -> np.ndarray:
    return cv2.dilate(mask, np.ones((2 * radius + 1, 2 * radius + 1), np.uint8))


def _rim(image: np.ndarray) -> np.ndarray:
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])
