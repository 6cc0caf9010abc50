"""Scores ruptures by the share of each layer's length that lies within a tolerance of the other."""

import numpy as np
import shapely

from ..areas import unions_near
from ..labels.statements import BACKGROUND, Labels
from .comparison import FALSE_ALARM, MISS, Comparison, Found, Mistake, defined, harmonic_mean, share


def compare_lines(found: Found, labels: Labels, tolerance: float) -> Comparison:
    """Where labels are partial, only a result on a rejected line is a false alarm."""
    truth = labels.shapes[labels.is_object]
    results, references = _without_copies(found.shapes), _without_copies(truth)
    missed, false = _beyond(references, found.shapes, tolerance), _beyond(results, truth, tolerance)
    right = _metres(results) - _metres(false)
    if labels.is_partial:
        false = _near(false, labels.shapes[labels.kinds == BACKGROUND], tolerance)
    precision, recall = share(right, right + _metres(false)), 1 - share(_metres(missed), _metres(references))
    scores = {
        "f1": harmonic_mean(precision, recall) if len(truth) else None,
        "precision": precision if len(truth) else None,
        "recall": recall if len(truth) else None,
        "length_ratio": _metres(found.shapes) / _metres(truth) if len(truth) and not labels.is_partial else None,
        "missed_metres": _metres(missed),
        "false_metres": _metres(false),
        "line_metres": _metres(found.shapes),
        "found": len(found.shapes),
        "reference": len(truth),
    }
    mistakes = [Mistake(MISS, _joined(missed)), Mistake(FALSE_ALARM, _joined(false))]
    return Comparison(defined(scores), "f1" if len(truth) else "false_metres", mistakes)


def _metres(lines: np.ndarray) -> float:
    return float(shapely.length(lines).sum())


def _without_copies(lines: np.ndarray) -> np.ndarray:
    """A stretch that is drawn twice counts once."""
    return _joined(np.array([shapely.union_all(lines)]))


def _joined(lines: np.ndarray) -> np.ndarray:
    parts = shapely.get_parts(shapely.line_merge(lines))
    return parts[shapely.length(parts) > 0]


def _bands(lines: np.ndarray, others: np.ndarray, tolerance: float) -> np.ndarray:
    """For each line, the ground within the tolerance of the others near it. Flat ends keep dots from scoring."""
    return unions_near(lines, shapely.buffer(others, tolerance, quad_segs=16, cap_style="flat"))


def _beyond(lines: np.ndarray, others: np.ndarray, tolerance: float) -> np.ndarray:
    return shapely.difference(lines, _bands(lines, others, tolerance))


def _near(lines: np.ndarray, others: np.ndarray, tolerance: float) -> np.ndarray:
    return shapely.intersection(lines, _bands(lines, others, tolerance))
