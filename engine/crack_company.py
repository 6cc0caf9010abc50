"""Measures how much sure crack lies around each point. Ruptures come in belts, and false alarms come alone.

This looks further than a block's halo, so a stretch waits until the blocks around it are in.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from .crack_evidence import COMPANY, PROBABILITY, Y
from .crack_seams import Stretch

# In pixels.
REACH = 256
CELL = 32
# Probability is raised to this power, so that a field of doubtful lines cannot vouch for itself.
SURENESS = 4


@dataclass(frozen=True)
class Census:
    """One block's length of sure crack, in each cell that has any."""

    centres: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, stretches: list[Stretch]) -> "Census":
        points = np.concatenate([stretch.points for stretch in stretches])
        centres, cells = _cells(points)
        return cls(centres, np.bincount(cells, points[:, PROBABILITY] ** SURENESS))

    def matters_below(self, y: float) -> bool:
        return bool(self.centres[:, 1].max() + REACH + CELL > y)


def is_counted(stretch: Stretch) -> bool:
    return not np.isnan(stretch.points[0, COMPANY])


def can_be_counted(stretch: Stretch, done_above: float) -> bool:
    return bool(stretch.points[:, Y].max() + REACH + CELL < done_above)


def counted(stretches: list[Stretch], censuses: list[Census]) -> list[Stretch]:
    """With each point's company: the length of sure crack within reach, the nearer the weightier."""
    if not stretches:
        return []
    points = np.concatenate([stretch.points for stretch in stretches])
    centres, cells = _cells(points)
    others = KDTree(np.concatenate([census.centres for census in censuses]))
    lengths = np.concatenate([census.lengths for census in censuses])
    pairs = KDTree(centres).sparse_distance_matrix(others, REACH, output_type="ndarray")
    points[:, COMPANY] = np.bincount(pairs["i"], lengths[pairs["j"]] * (1 - pairs["v"] / REACH))[cells]
    parts = np.split(points, np.cumsum([len(stretch.points) for stretch in stretches])[:-1])
    return [Stretch(part, stretch.onward) for part, stretch in zip(parts, stretches, strict=True)]


def _cells(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The centres of the cells that hold points, and each point's cell."""
    keys, cells = np.unique((points[:, :2] // CELL) @ [1, 1j], return_inverse=True)
    return (np.c_[keys.real, keys.imag] + 0.5) * CELL, cells
