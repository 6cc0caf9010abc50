"""Scores buildings: detection and grading together, or grading alone where only some are labelled."""

from typing import Any

import numpy as np
import shapely

from ...schema import GRADES
from ..labels.statements import BACKGROUND, Labels
from ..surveys import UNGRADED
from .comparison import FALSE_ALARM, MISS, WRONG_GRADE, Comparison, Found, Mistake, defined, kappa, share
from .matching import Overlaps, precision_table

SEEN_SHARE = 1 / 3
CONFIDENCE_BINS = 10


def compare_complete(found: Found, labels: Labels) -> Comparison:
    """Every building is labelled, so a result without a reference is a false alarm."""
    found = found.select(np.argsort(-found.confidence, kind="stable"))
    truth = labels.select(labels.is_object)
    overlaps = Overlaps(found.shapes, truth.shapes)
    match = overlaps.match()
    hit = match >= 0
    true = np.append(truth.kinds, BACKGROUND)[match]
    said = np.full(len(truth.kinds), BACKGROUND)
    said[match[hit]] = found.kinds[hit]
    # Nobody can say whether the grade of an ungraded reference's match is right.
    judged = np.where(true == UNGRADED, BACKGROUND, found.kinds)
    details = _precision_tables(found, truth, overlaps, judged)
    details["confusion"] = confusion = _confusion(truth, said, found.kinds[~hit])
    scores = {
        **_headline_precision(details),
        "building_f1": share(2 * hit.sum(), len(match) + len(said)) if len(match) + len(said) else None,
        "building_precision": hit.mean() if len(match) else None,
        "building_recall": hit.sum() / len(said) if len(said) else None,
        **_grade_scores(confusion, labels.classes),
        "calibration_error": _calibration_error(found.confidence[true != UNGRADED], (judged == true)[true != UNGRADED]),
        **_called_badly_damaged(found.kinds, labels.classes),
        "found": len(match),
        "reference": len(said),
    }
    mistakes = [*_reference_mistakes(truth, said), _false_alarms(found.select(~hit))]
    headline = "map50" if "map50" in scores else "building_f1" if len(said) else "found"
    return Comparison(defined(scores), headline, mistakes, details)


def compare_partial(found: Found, labels: Labels) -> Comparison:
    """Each reference takes the class that covers most of it, which also forgives an outline that lies off its roof."""
    truth, rejected = labels.select(labels.is_object), labels.shapes[labels.kinds == BACKGROUND]
    said = _covering_kinds(found, truth.shapes, len(labels.classes))
    alarms = found.select(Overlaps(found.shapes, rejected).match(SEEN_SHARE) >= 0)
    confusion = _confusion(truth, said, alarms.kinds)
    scores = {
        "buildings_seen": (said != BACKGROUND).mean() if len(said) else None,
        **_grade_scores(confusion, labels.classes),
        **_called_badly_damaged(said, labels.classes),
        "rejected_found": len(alarms.kinds) if len(rejected) else None,
        "found": len(found.kinds),
        "reference": len(said),
    }
    headline = "mean_f1" if "mean_f1" in scores else "buildings_seen" if len(said) else "rejected_found"
    return Comparison(
        defined(scores), headline, [*_reference_mistakes(truth, said), _false_alarms(alarms)], {"confusion": confusion}
    )


def _covering_kinds(found: Found, truth: np.ndarray, classes: int) -> np.ndarray:
    reference, result = shapely.STRtree(found.shapes).query(truth, "intersects")
    # UNGRADED is the last column.
    cover = np.zeros((len(truth), classes + 1))
    np.add.at(
        cover,
        (reference, found.kinds[result]),
        shapely.area(shapely.intersection(truth[reference], found.shapes[result])),
    )
    most = np.append(np.arange(classes), UNGRADED)[cover.argmax(1)]
    return np.where(cover.sum(1) > SEEN_SHARE * shapely.area(truth), most, BACKGROUND)


def _precision_tables(found: Found, truth: Labels, overlaps: Overlaps, said: np.ndarray) -> dict[str, Any]:
    areas = shapely.area(found.shapes), shapely.area(truth.shapes)
    boxes = Overlaps(shapely.envelope(found.shapes), shapely.envelope(truth.shapes))
    return {
        name: precision_table(pairs, (said, truth.kinds), areas, truth.classes)
        for name, pairs in (("mask", overlaps), ("box", boxes))
    }


def _headline_precision(tables: dict[str, Any]) -> dict[str, float]:
    scores: dict[str, float] = {}
    for prefix, table in (("", tables["mask"]), ("box_", tables["box"])):
        scores |= {f"{prefix}m{name}": value for name, value in table["all"].get("all", {}).items()}
    return scores | {f"ap50_{name}": row["ap50"] for name, row in tables["mask"]["classes"].items()}


def _confusion(truth: Labels, said: np.ndarray, false_alarms: np.ndarray) -> list[list[int]]:
    """Rows are the reference's classes and columns the result's. The last of each is "nothing, or no grade"."""
    nothing = len(truth.classes)
    graded = truth.kinds >= 0
    counts = np.zeros((nothing + 1, nothing + 1), int)
    np.add.at(counts, (truth.kinds[graded], np.where(said < 0, nothing, said)[graded]), 1)
    np.add.at(counts[nothing], false_alarms[false_alarms >= 0], 1)
    return counts.tolist()


def _grade_scores(confusion: list[list[int]], classes: tuple[str, ...]) -> dict[str, float | None]:
    counts = np.array(confusion)
    matched, true, said = counts[:-1, :-1], counts[:-1].sum(1), counts[:, :-1].sum(0)
    if not true.any():
        return {}
    f1 = 2 * matched.diagonal() / (true + said).clip(1)
    return {
        "grade_accuracy": share(matched.trace(), true.sum()),
        "grade_accuracy_on_matches": share(matched.trace(), matched.sum()),
        "kappa": kappa(matched),
        "mean_f1": f1[true > 0].mean(),
        **{f"{name}_f1": value for name, value, used in zip(classes, f1, true + said, strict=True) if used},
    }


def _called_badly_damaged(said: np.ndarray, classes: tuple[str, ...]) -> dict[str, float]:
    return {"called_severe_or_collapsed": share((said >= 2).sum(), len(said))} if classes == GRADES else {}


def _calibration_error(confidence: np.ndarray, right: np.ndarray) -> float | None:
    """How far confidence lies from the share that is right, averaged over bins."""
    bins = (confidence * CONFIDENCE_BINS).astype(int).clip(0, CONFIDENCE_BINS - 1)
    return np.abs(np.bincount(bins, confidence - right)).sum() / len(right) if len(right) else None


def _reference_mistakes(truth: Labels, said: np.ndarray) -> list[Mistake]:
    missed = said == BACKGROUND
    wrong = ~missed & (truth.kinds >= 0) & (said != truth.kinds)
    return [
        Mistake(MISS, truth.shapes[missed], truth.kinds[missed]),
        Mistake(WRONG_GRADE, truth.shapes[wrong], truth.kinds[wrong], said[wrong]),
    ]


def _false_alarms(found: Found) -> Mistake:
    return Mistake(FALSE_ALARM, found.shapes, None, found.kinds, found.confidence)
