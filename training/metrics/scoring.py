"""Chooses the comparison that suits the labels."""

import shapely

from ...schema import BUILDINGS
from ..areas import mostly_in
from ..labels.statements import UNKNOWN, Labels
from .buildings import compare_complete, compare_partial
from .comparison import Comparison, Found
from .lines import compare_lines


def compare(found: Found, labels: Labels, tolerance: float) -> Comparison:
    """Results on objects that nobody has judged count neither for nor against."""
    if not labels.is_partial and (unknown := labels.kinds == UNKNOWN).any():
        unjudged = shapely.union_all(shapely.buffer(labels.shapes[unknown], tolerance))
        found = found.select(~mostly_in(found.shapes, unjudged))
    if labels.task != BUILDINGS:
        return compare_lines(found, labels, tolerance)
    return compare_partial(found, labels) if labels.is_partial else compare_complete(found, labels)
