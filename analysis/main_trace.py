"""The course of a rupture's main trace, and distances along and across it."""

from __future__ import annotations

import numpy as np

LANES_PER_WINDOW, MOST_LANES = 10, 400
# The most that the course moves sideways in one window, in windows.
STEEPEST = 1.5
# A step of one window sideways costs as much as this many typical windows of cracks bring.
TURNING_COST = 0.6
SMOOTHING_WINDOWS = 2


class Axis:
    """A line whose ends run on for ever."""

    def __init__(self, points: np.ndarray) -> None:
        steps = np.diff(points, axis=0)
        lengths = np.hypot(*steps.T)
        self.points, self.directions = points, steps / lengths[:, None]
        self.distances = np.concatenate([[0], np.cumsum(lengths)])

    @classmethod
    def principal(cls, points: np.ndarray, weights: np.ndarray) -> Axis:
        """Straight, and pointing east of north or south."""
        centre = np.average(points, axis=0, weights=weights)
        direction = np.linalg.eigh(np.cov(points.T, aweights=weights, ddof=0))[1][:, -1]
        return cls(np.array([centre, centre + direction * np.copysign(1, direction[0])]))

    @classmethod
    def smooth(cls, points: np.ndarray) -> Axis:
        """A Gaussian mean. The ends are mirrored through the tips, which keeps a straight line whole."""
        reach = 3 * SMOOTHING_WINDOWS
        kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / SMOOTHING_WINDOWS) ** 2)
        padded = np.pad(points, ((reach, reach), (0, 0)), "reflect", reflect_type="odd")
        return cls(np.column_stack([np.convolve(column, kernel / kernel.sum(), "valid") for column in padded.T]))

    def at(self, distance: float) -> tuple[np.ndarray, np.ndarray]:
        """The point and the direction."""
        leg = int(np.searchsorted(self.distances[1:-1], distance))
        return self.points[leg] + self.directions[leg] * (distance - self.distances[leg]), self.directions[leg]

    def project(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each point's distance along the axis, and its offset to the right."""
        # Bisection finds the leg beside each point, so time does not grow with the product of points and legs.
        low, high = np.zeros(len(points), np.int64), np.full(len(points), len(self.directions) - 1)
        for _ in range((len(self.directions) - 1).bit_length()):
            middle = (low + high + 1) // 2
            past = np.einsum("ij,ij->i", points - self.points[middle], self.directions[middle]) >= 0
            low, high = np.where(past, middle, low), np.where(past, high, np.maximum(middle - 1, low))
        (x, y), (east, north) = (points - self.points[low]).T, self.directions[low].T
        return self.distances[low] + x * east + y * north, x * north - y * east


def strongest_course(windows: np.ndarray, offsets: np.ndarray, weights: np.ndarray, window: float) -> np.ndarray:
    """For each window, the offset of the path that passes the most cracks with the least turning.

    Each window's own median would jump between parallel strands.
    """
    lane = max(window / LANES_PER_WINDOW, float(np.ptp(offsets)) / MOST_LANES)
    lanes = np.round((offsets - offsets.min()) / lane).astype(np.int64)
    cracks = np.zeros((windows.max() + 1, lanes.max() + 3))
    for shift in range(3):
        np.add.at(cracks, (windows, lanes + shift), weights)
    # The root makes an unbroken strand worth more than one dense patch.
    gains = np.sqrt(cracks[:, 1:-1])
    best = gains.max(axis=1)
    reach = max(1, round(STEEPEST * window / lane))
    costs = TURNING_COST * np.median(best[best > 0]) * (np.arange(-reach, reach + 1) * lane / window) ** 2
    return offsets.min() + lane * _best_path(gains, costs)


def _best_path(gains: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Viterbi's algorithm: a column for each row of gains, paying these costs for each sideways step."""
    reach, totals, steps = len(costs) // 2, gains[0], []
    for row in gains[1:]:
        padded = np.pad(totals, reach, constant_values=-np.inf)
        options = np.lib.stride_tricks.sliding_window_view(padded, len(costs)) - costs
        steps.append(options.argmax(axis=1) - reach)
        totals = options.max(axis=1) + row
    path = [int(totals.argmax())]
    for step in reversed(steps):
        path.append(path[-1] + step[path[-1]])
    return np.array(path[::-1])
