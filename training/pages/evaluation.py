"""The page of an evaluation, made from the same values as its JSON."""

from collections.abc import Iterator
from typing import Any

from ..metrics.matching import SIZES_M2
from .figures import confusion_table, score_table, shown, title_of
from .markup import Markup, bullets, chart, element, page, section, table


def evaluation_page(report: dict[str, Any]) -> str:
    return page(f"Evaluation of {report['task']}", _parts(report))


def _parts(report: dict[str, Any]) -> Iterator[Markup]:
    scores, headline = report["scores"], report["headline"]
    yield element("p", f"{title_of(headline)}: {shown(headline, scores.get(headline))}", class_="verdict")
    yield bullets([f"Result: {report['result']}", f"Reference: {report['reference']}", *report["notes"]])
    errors = ", ".join(f"{error}: {count:,}" for error, count in report["errors"].items())
    yield section("Scores", f"Errors by kind: {errors}.", score_table({"Value": scores}))
    if report.get("mask", {}).get("all"):
        (_, small), (_, medium), _ = SIZES_M2.values()
        note = f"Small buildings are under {small} m², and large ones {medium} m² or more."
        yield section("Average precision", note, _precision_table(report["mask"], report["box"]))
    if "confusion" in report:
        note = "Each row is a grade in the reference, and each column a grade in the result."
        yield section("Confusion matrix", note, confusion_table(report["confusion"], report["classes"]))
    if "roc" in report:
        note = (
            "Each pixel scores the confidence of the object on it. Pixels under no object make the last, straight part."
        )
        rates = report["roc"]["false_positive_rate"], report["roc"]["true_positive_rate"]
        yield section("ROC curve", note, chart(*rates, "False positive rate", "True positive rate"))


def _precision_table(mask: dict[str, Any], box: dict[str, Any]) -> Markup:
    rows = (
        [name, *(f"{value:.3f}" for value in (*figures.values(), *box[group][name].values()))]
        for group, named in mask.items()
        for name, figures in named.items()
    )
    return table(["Buildings", "Mask AP", "AP50", "AP75", "Box AP", "AP50", "AP75"], rows)
