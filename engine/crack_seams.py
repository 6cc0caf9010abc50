"""Cuts lines at a block's edge, and joins the stretches again. Only lines that are still growing are held."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.spatial import KDTree

from .crack_chains import angle_between, chains, cheapest_pairs, from_end, headings

# Two blocks see slightly different surroundings, and may place the same line this many pixels apart.
DISAGREEMENT = 8


@dataclass(frozen=True)
class Stretch:
    # One row for each pixel along the line: x, y, and whatever was measured there.
    points: np.ndarray
    # For each end, the (x, y) in another block at which the line goes on, or NaN.
    onward: np.ndarray

    @property
    def whole(self) -> bool:
        return bool(np.isnan(self.onward).all())


def stretches_within(points: np.ndarray, corner: np.ndarray, far_corner: np.ndarray) -> Iterator[Stretch]:
    inside = np.logical_and.reduce((points[:, :2] >= corner) & (points[:, :2] < far_corner), 1)
    padded = np.concatenate([[[np.nan] * 2], points[:, :2], [[np.nan] * 2]])
    for start, stop in pairwise([0, *(np.flatnonzero(np.diff(inside)) + 1), len(points)]):
        if inside[start]:
            yield Stretch(points[start:stop].copy(), padded[[start, stop + 1]])


def joined(stretches: list[Stretch], done_above: float) -> list[Stretch]:
    """Links the ends that meet. An end whose surroundings are all in, and that met none, goes no further."""
    if not stretches:
        return []
    paths = [stretch.points for stretch in stretches]
    tips = np.concatenate([path[[0, -1], :2] for path in paths])
    onward = np.concatenate([stretch.onward for stretch in stretches])
    settled = np.maximum(tips[:, 1], onward[:, 1]) + DISAGREEMENT < done_above
    partners = _partners(tips, headings(paths), onward, settled)
    onward[settled] = np.nan
    return [
        Stretch(np.concatenate([from_end(paths, end) for end in chain]), onward[[chain[0], chain[-1] ^ 1]])
        for chain in chains(len(paths), partners)
    ]


def _partners(tips: np.ndarray, heading: np.ndarray, onward: np.ndarray, settled: np.ndarray) -> dict[int, int]:
    loose = np.flatnonzero(~np.isnan(onward[:, 0]))
    one, other = loose[KDTree((tips + onward)[loose] / 2).query_pairs(DISAGREEMENT, output_type="ndarray")].T
    misfit = np.linalg.norm(tips[one] - onward[other], axis=1) + np.linalg.norm(tips[other] - onward[one], axis=1)
    allowed = settled[one] | settled[other] | (misfit == 0)
    allowed &= one // 2 != other // 2
    # Two lines that cross may share their step over the edge.
    costs = misfit + angle_between(heading[one], -heading[other]) / 10
    return cheapest_pairs(np.c_[one, other][allowed], costs[allowed])
