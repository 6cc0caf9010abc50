"""A scene being painted. Lengths are metres unless their names end in `_px`."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

Window = tuple[slice, slice]


@dataclass
class Canvas:
    pixels: np.ndarray
    pixel_m: float
    rng: np.random.Generator
    # Square pictures of real rubble, to draw some heaps from.
    rubble: Sequence[np.ndarray] = ()

    def __post_init__(self) -> None:
        azimuth = self.rng.uniform(0, 2 * np.pi)
        # Where the top of a one-metre pole casts its shadow.
        self.shadow = np.array([np.cos(azimuth), np.sin(azimuth)]) * self.rng.uniform(0.1, 0.8)
        self.shade = self.rng.uniform(0.15, 0.7) * np.array([1.05, 1.0, 0.85])

    def px(self, metres: float) -> int:
        return max(1, round(metres / self.pixel_m))

    def noise(self, shape: Sequence[int], size: float, octaves: int = 3) -> np.ndarray:
        """Blotches of about this size and finer, with a deviation near one."""
        total = np.zeros(shape[:2], np.float32)
        for octave in range(octaves):
            cell_px = self.px(size / 2.5**octave)
            cells = self.rng.standard_normal((shape[0] // cell_px + 2, shape[1] // cell_px + 2), np.float32)
            fine = cv2.resize(cells, None, fx=cell_px, fy=cell_px, interpolation=cv2.INTER_CUBIC)
            total += fine[: shape[0], : shape[1]] * 0.65**octave
        return total

    def distance(self, mask: np.ndarray) -> np.ndarray:
        """From each pixel to the mask."""
        return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3) * self.pixel_m

    def colour(self, palette: Sequence[Sequence[int]]) -> np.ndarray:
        tone = self.rng.uniform(0.8, 1.15) * self.rng.uniform(0.96, 1.04, 3)
        return (np.array(palette[int(self.rng.integers(len(palette)))]) * tone).clip(0, 255).astype(np.float32)

    def place(
        self, patch: np.ndarray, mask: np.ndarray, centre: np.ndarray, angle: float, height: float = 0
    ) -> tuple[Window, np.ndarray]:
        """Paints an upright patch at an angle, with its shadow, and returns the window and the mask covered."""
        reach_px = int(np.hypot(*mask.shape) / 2) + self.px(height + 4)
        corner = np.maximum(centre / self.pixel_m - reach_px, 0).astype(int)
        right, bottom = np.minimum(corner + 2 * reach_px, self.pixels.shape[1::-1])
        window = np.s_[corner[1] : bottom, corner[0] : right]
        view = self.pixels[window]
        matrix = np.c_[turn(angle), centre / self.pixel_m - corner - turn(angle) @ mask.shape[::-1] / 2]
        alpha = cv2.warpAffine(mask.astype(np.float32), matrix, view.shape[1::-1])
        if height:
            blend(view, view * (1 - self.shade), cv2.blur(self.swept(alpha, self.shadow * height), (3, 3)))
        if height > 2.5 and self.rng.random() < 0.35:
            # Orthophotos show walls wherever the camera was not overhead.
            wall = self.swept(alpha, self.rng.normal(0, 0.12, 2) * height)
            blend(view, self.rng.uniform(70, 210) + 18 * self.noise(view.shape, 0.8, 1)[..., None], wall)
        blend(view, cv2.warpAffine(patch, matrix, view.shape[1::-1], borderMode=cv2.BORDER_REPLICATE), alpha)
        return window, alpha > 0.5

    def swept(self, alpha: np.ndarray, offset: np.ndarray) -> np.ndarray:
        """All that a shape covers as it slides by this offset."""
        for share in (0.125, 0.125, 0.25, 0.5):
            shift = np.c_[np.eye(2), offset * share / self.pixel_m]
            alpha = np.maximum(alpha, cv2.warpAffine(alpha, shift, alpha.shape[::-1]))
        return alpha


def turn(angle: float) -> np.ndarray:
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def blend(image: np.ndarray, paint: np.ndarray, alpha: np.ndarray) -> None:
    painted = np.broadcast_to(paint, image.shape).clip(0, 255).astype(image.dtype)
    alpha = alpha.astype(np.float32)
    image[:] = cv2.blendLinear(np.ascontiguousarray(painted), np.ascontiguousarray(image), alpha, 1 - alpha)
