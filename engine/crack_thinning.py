"""Guo and Hall's parallel thinning (1989), visiting only the mask's own pixels.

scikit-image's `thin` passes over the whole block each time, and its `skeletonize` eats diagonal lines from their tips.
"""

import numpy as np

# The (x, y) of a pixel's neighbours, anticlockwise from the east.
RING = np.array([(1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1)])


def _removable(side: int) -> np.ndarray:
    """For each of the 256 neighbourhoods, whether its centre may go in a pass from this side."""
    ring = np.roll(np.unpackbits(np.arange(256, dtype=np.uint8)[None], axis=0, bitorder="little") > 0, side, 0)
    edges, corners, next_edges = ring[::2], ring[1::2], np.roll(ring[::2], -1, 0)
    one_piece = (~edges & (corners | next_edges)).sum(0) == 1
    thickness = np.minimum((edges | corners).sum(0), (corners | next_edges).sum(0))
    return one_piece & np.isin(thickness, (2, 3)) & ~((ring[1] | ring[2] | ~ring[7]) & ring[0])


PASSES = _removable(0), _removable(4)


def thinned(mask: np.ndarray) -> np.ndarray:
    """The (x, y) pixels of a boolean mask's skeleton."""
    padded = np.pad(mask, 1)
    flat, width = padded.ravel(), padded.shape[1]
    left, around = np.flatnonzero(flat), RING @ [1, width]
    before = 0
    while len(left) != before:
        before = len(left)
        for removable in PASSES:
            going = removable[np.packbits(flat[left[:, None] + around], bitorder="little")]
            flat[left[going]] = False
            left = left[~going]
    return np.c_[left % width, left // width] - 1
