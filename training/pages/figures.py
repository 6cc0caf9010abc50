"""What each score is called, and how it is shown."""

from collections.abc import Sequence

from .markup import Markup, table

TITLES = {
    "map50": "Mask mAP50",
    "map75": "Mask mAP75",
    "map": "Mask mAP (IoU 0.50 to 0.95)",
    "box_map50": "Box mAP50",
    "box_map75": "Box mAP75",
    "box_map": "Box mAP (IoU 0.50 to 0.95)",
    "building_f1": "Building F1, whatever the grade",
    "building_precision": "Building precision",
    "building_recall": "Building recall",
    "buildings_seen": "Share of labelled buildings found",
    "grade_accuracy": "Share of labelled buildings found and graded rightly",
    "grade_accuracy_on_matches": "Grade accuracy among those found",
    "footprint_accuracy": "Grade accuracy when the footprints are given",
    "kappa": "Kappa of the grades among those found",
    "mean_f1": "Mean F1 of the grades",
    "calibration_error": "Mean gap between confidence and share right",
    "called_severe_or_collapsed": "Share called severe or collapsed",
    "f1": "Line F1",
    "precision": "Line precision",
    "recall": "Line recall",
    "length_ratio": "Length of the result over that of the reference",
    "pixel_accuracy": "Pixel accuracy",
    "pixel_f1": "Pixel F1",
    "pixel_iou": "Pixel IoU of the objects",
    "pixel_miou": "Pixel mIoU of objects and background",
    "pixel_kappa": "Pixel kappa",
    "pixel_auc": "Area under the ROC curve",
}
AMOUNTS = {
    "found": "Objects in the result",
    "reference": "Objects in the reference",
    "rejected_found": "Rejected objects found again",
    "missed_metres": "Metres missed",
    "false_metres": "Metres of false lines",
    "line_metres": "Metres of lines in the result",
    "hectares": "Hectares compared",
}


def title_of(name: str) -> str:
    if name.startswith("ap50_"):
        return f"Mask AP50 of {name.removeprefix('ap50_')}"
    return TITLES.get(name) or AMOUNTS.get(name) or f"F1 of {name.removesuffix('_f1')}"


def shown(name: str, value: float | None) -> str:
    if value is None:
        return "n/a"
    return f"{value:,.2f}".removesuffix(".00") if name in AMOUNTS else f"{value:.3f}"


def score_table(columns: dict[str, dict[str, float]]) -> Markup:
    names = dict.fromkeys(name for scores in reversed(columns.values()) for name in scores)
    rows = ([title_of(name), *(shown(name, scores.get(name)) for scores in columns.values())] for name in names)
    return table(["Figure", *columns], rows)


def confusion_table(counts: list[list[int]], classes: Sequence[str]) -> Markup:
    rows = ([name, *row] for name, row in zip([*classes, "no building"], counts, strict=True))
    return table(["Reference \\ result", *classes, "missed"], rows)
