"""Finds the squares of a grid that geometries touch, in time that follows them and not their bounding box."""

import numpy as np
import shapely

QUARTERS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])


def squares(cells: np.ndarray, side: float) -> np.ndarray:
    """The polygon of each (column, row)."""
    return shapely.box(*(cells * side).T, *((cells + 1) * side).T)


def cells_touching(shapes: np.ndarray, side: float) -> np.ndarray:
    """The (column, row) of each square, row by row."""
    shapes = shapes[~shapely.is_empty(shapes)]
    if not len(shapes):
        return np.empty((0, 2), int)
    tree = shapely.STRtree(shapes)
    low, high = np.floor(shapely.total_bounds(shapes).reshape(2, 2) / side).astype(int)
    corners = low[None]
    for level in reversed(range(int((high - low).max()).bit_length())):
        corners = (corners[:, None] + QUARTERS * 2**level).reshape(-1, 2)
        boxes = shapely.box(*(corners * side).T, *((corners + 2**level) * side).T)
        corners = corners[np.unique(tree.query(boxes, "intersects")[0])]
    return corners[np.lexsort(corners.T)]
