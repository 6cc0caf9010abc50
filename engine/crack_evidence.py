"""What is measured along a centre line, and how sure that makes us of the line."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit, logit

from .tasks import Tile

# The columns of a line's points. COMPANY is NaN until the blocks around the point are in.
X, Y, PROBABILITY, WIDTH, COMPANY, NEAR_EDGE = range(6)
# A point this many pixels from the end of the imagery is at its edge.
EDGE_REACH = 7
NORMAL_REACH = 4
PROFILE = np.arange(-32, 33)
# Jags are measured against the chord between the points this far before and after.
JAG_REACH = 5
# Of a typical line, for one in which no width could be measured.
UNEVENNESS = 0.3


@dataclass(frozen=True)
class Settings:
    """A rupture card's `settings`. With these defaults a line's confidence is its mean probability."""

    # Lines follow the pixels above this probability.
    floor: float = 0.4
    # Their ends are cut back towards this one, since the network tends to carry a crack on past its tip.
    tip: float = 0
    # Lines under this confidence are left out.
    confidence: float = 0.5
    # A logistic model of whether a line is real, with weights for the first terms of `evidence`.
    weights: tuple[float, ...] = (0, 1, 0, 0)

    def confidence_in(self, points: np.ndarray) -> float:
        return float(expit(evidence(points)[: len(self.weights)] @ self.weights))


def evidence(points: np.ndarray) -> np.ndarray:
    """Cracks swell, pinch and zigzag, as the shadows of poles and eaves do not."""
    probability, company = points[:, [PROBABILITY, COMPANY]].mean(0)
    sureness = logit(np.clip(probability, 0.01, 0.99))
    return np.array([1, sureness, np.log(len(points)), np.log1p(company), _unevenness(points), _jaggedness(points)])


def _unevenness(points: np.ndarray) -> float:
    widths = points[points[:, WIDTH] > 0, WIDTH]
    return float(np.log(widths).std()) if len(widths) > 2 else UNEVENNESS


def _jaggedness(points: np.ndarray) -> float:
    """The logarithm of how far the line typically strays from a chord, once the pixels' own steps are smoothed."""
    path = gaussian_filter1d(points[:, :2], 1.2, axis=0, mode="nearest") @ [1, 1j]
    reach = min(JAG_REACH, (len(path) - 1) // 2)
    starts = path[: len(path) - 2 * reach]
    chords, middles = path[2 * reach :] - starts, path[reach : len(path) - reach] - starts
    return float(np.log(0.1 + np.median(np.abs((middles * chords.conj()).imag) / np.maximum(np.abs(chords), 1))))


def measured(paths: list[np.ndarray], tile: Tile, probability: np.ndarray, radii: np.ndarray) -> list[np.ndarray]:
    """Each path's points, placed on the working grid."""
    pixels = np.concatenate(paths)
    x, y = pixels.T
    normals = np.concatenate([_normals(path) for path in paths])
    columns = (
        x + tile.x,
        y + tile.y,
        probability[y, x] / 255,
        _widths(tile.pixels, pixels, normals, radii[y, x]),
        np.full(len(x), np.nan),
        ~inland(tile.valid, EDGE_REACH)[y, x],
    )
    return np.split(np.column_stack(columns), np.cumsum([len(path) for path in paths])[:-1])


def inland(valid: np.ndarray, margin: int) -> np.ndarray:
    """The imagery, less this many pixels along its edge."""
    return valid if valid.all() else cv2.erode(valid.view(np.uint8), np.ones((2 * margin + 1,) * 2, np.uint8)) > 0


def _normals(path: np.ndarray) -> np.ndarray:
    places = np.arange(len(path))
    steps = path[np.minimum(places + NORMAL_REACH, len(path) - 1)] - path[np.maximum(places - NORMAL_REACH, 0)]
    return steps[:, ::-1] * [-1, 1] / np.maximum(np.hypot(*steps.T), 1)[:, None]


def _widths(image: np.ndarray, pixels: np.ndarray, normals: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """The width of the dark band across each point: the area of its dip in brightness, over the dip's depth."""
    rows, columns = image.shape[:2]
    x, y = (
        np.clip(np.rint(pixels[:, [axis]] + normals[:, [axis]] * PROFILE), 0, side - 1).astype(np.int32)
        for axis, side in enumerate((columns, rows))
    )
    brightness = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)[y, x]
    # The network marks only the middle of a wide crack.
    reach = np.minimum(1.6 * radii + 1, PROFILE[-1] - 3)[:, None]
    within = np.abs(PROFILE) <= reach
    banks = ~within & (np.abs(PROFILE) <= reach + 3)
    ground = (brightness * banks).sum(1) / banks.sum(1)
    dip = (ground[:, None] - brightness) * within
    depth = dip.max(1)
    # Shallower parts are the grain of the ground.
    area = (dip * (dip > depth[:, None] / 4)).sum(1)
    return np.where((depth > 0) & (radii > 0), area / np.maximum(depth, 1e-6), np.nan)
