"""Strings paths together end to end. The first end of path i has the number 2i, and its last end 2i + 1."""

from collections.abc import Iterator

import numpy as np

# An end points the way that its last pixels do.
HEADING_REACH = 14


def cheapest_pairs(candidates: np.ndarray, costs: np.ndarray) -> dict[int, int]:
    """Each end's partner, taking the cheapest of the candidate pairs first."""
    partners: dict[int, int] = {}
    for one, other in candidates[np.argsort(costs, kind="stable")].tolist():
        if one not in partners and other not in partners:
            partners[one], partners[other] = other, one
    return partners


def chains(count: int, partners: dict[int, int]) -> Iterator[list[int]]:
    """For each chain, the ends at which it enters its paths. A ring is opened at any of its links."""
    seen = [False] * count
    for end in sorted(range(2 * count), key=partners.__contains__):
        chain = []
        while not seen[end // 2]:
            seen[end // 2] = True
            chain.append(end)
            end = partners.get(end ^ 1, end)
        if chain:
            yield chain


def from_end(paths: list[np.ndarray], end: int) -> np.ndarray:
    return paths[end // 2][:: -1 if end % 2 else 1]


def headings(paths: list[np.ndarray]) -> np.ndarray:
    """For each end, the (x, y) step from a little way back to its tip."""
    ends = (from_end(paths, end)[:HEADING_REACH, :2] for end in range(2 * len(paths)))
    return np.array([end[0] - end[-1] for end in ends])


def angle_between(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.abs(np.angle((one @ [1, 1j]) * (other @ [1, -1j])))
