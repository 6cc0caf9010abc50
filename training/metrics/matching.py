"""Pairs results with references by overlap, and average precision. Results come most confident first."""

import numpy as np
import shapely

THRESHOLDS = np.arange(50, 100, 5) / 100
# COCO's 32 and 96 pixels at 20 cm, as ground areas.
SIZES_M2 = {"small": (0, 41), "medium": (41, 369), "large": (369, np.inf)}


class Overlaps:
    """The exact intersection over union of every result with every reference that it touches."""

    def __init__(self, found: np.ndarray, truth: np.ndarray) -> None:
        self.count = len(found)
        result, reference = shapely.STRtree(truth).query(found, "intersects")
        shared = shapely.area(shapely.intersection(found[result], truth[reference]))
        iou = shared / (shapely.area(found)[result] + shapely.area(truth)[reference] - shared)
        order = np.lexsort((-iou, result))
        self.result, self.reference, self.iou = result[order], reference[order], iou[order]

    def match(self, threshold: float = 0.5, kinds: tuple[np.ndarray, np.ndarray] | None = None) -> np.ndarray:
        """For each result, the best reference that no surer result has taken, or -1. With kinds, they must agree."""
        allowed = self.iou > threshold
        if kinds:
            allowed &= kinds[0][self.result] == kinds[1][self.reference]
        matches, taken = [-1] * self.count, set()
        for result, reference in zip(self.result[allowed].tolist(), self.reference[allowed].tolist(), strict=True):
            if matches[result] < 0 and reference not in taken:
                matches[result] = reference
                taken.add(reference)
        return np.array(matches, int)


def average_precision(hits: np.ndarray, positives: int) -> float:
    """The area under the whole precision-recall curve, with precision made to fall steadily."""
    precision = hits.cumsum() / (np.arange(len(hits)) + 1)
    best_to_come = np.maximum.accumulate(precision[::-1])[::-1]
    return float(best_to_come[hits].sum() / positives)


def precision_table(
    overlaps: Overlaps,
    kinds: tuple[np.ndarray, np.ndarray],
    areas: tuple[np.ndarray, np.ndarray],
    classes: tuple[str, ...],
) -> dict[str, dict[str, dict[str, float]]]:
    """AP, AP50 and AP75 for all objects, for each class and for each size. Pairs are (results, references)."""
    said, true = kinds
    matches = [overlaps.match(threshold, kinds) for threshold in THRESHOLDS]

    def row(numbers: list[int], low: float = 0, high: float = np.inf) -> dict[str, float]:
        result_fits, reference_fits = ((low <= area) & (area < high) for area in areas)
        positives = {number: int((reference_fits & (true == number)).sum()) for number in numbers}
        if not any(positives.values()):
            return {}
        means = []
        for match in matches:
            # A result counts under its reference's size, and under its own when it has none.
            counted = np.where(match >= 0, reference_fits[match], result_fits)
            each = [
                average_precision(match[counted & (said == n)] >= 0, count) for n, count in positives.items() if count
            ]
            means.append(float(np.mean(each)))
        return {"ap": float(np.mean(means)), "ap50": means[0], "ap75": means[5]}

    every = list(range(len(classes)))
    groups = {
        "all": {"all": row(every)},
        "classes": {name: row([number]) for number, name in enumerate(classes)},
        "sizes": {name: row(every, *limits) for name, limits in SIZES_M2.items()},
    }
    return {group: {name: figures for name, figures in rows.items() if figures} for group, rows in groups.items()}
