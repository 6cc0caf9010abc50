"""Finds a common shift between labels and imagery, as between a cadastre and a new orthophoto."""

import numpy as np
import shapely

from ..metrics.matching import Overlaps

FEWEST_PAIRS = 8
LOOSE_IOU = 0.15
LEAST_GAIN = 0.05


def common_shift(labels: np.ndarray, found: np.ndarray) -> np.ndarray | None:
    """The (x, y) that brings the labels onto the buildings that a model found, if it clearly improves their fit."""
    match = Overlaps(labels, found).match(LOOSE_IOU)
    drawn, seen = labels[match >= 0], found[match[match >= 0]]
    alike = np.abs(np.log(shapely.area(drawn) / shapely.area(seen))) < np.log(2)
    drawn, seen = drawn[alike], seen[alike]
    if len(drawn) < FEWEST_PAIRS:
        return None
    shift = np.median(_centres(seen) - _centres(drawn), axis=0)
    return shift if _fit(shifted(drawn, shift), seen) > _fit(drawn, seen) + LEAST_GAIN else None


def shifted(shapes: np.ndarray, shift: np.ndarray) -> np.ndarray:
    return shapely.transform(shapes, lambda points: points + shift)


def _centres(shapes: np.ndarray) -> np.ndarray:
    return shapely.get_coordinates(shapely.centroid(shapes))


def _fit(one: np.ndarray, other: np.ndarray) -> float:
    return float(np.mean(shapely.area(shapely.intersection(one, other)) / shapely.area(shapely.union(one, other))))
