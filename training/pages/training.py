"""The page of a training run: the verdict, the scores before and after, the learning curve and the card."""

from collections.abc import Iterator

import numpy as np

from ...cards import Card
from ..tuning.checks import Check
from .figures import confusion_table, score_table
from .markup import Markup, bullets, chart, element, page, section

CURVE_POINTS = 100
STEPS_A_POINT = 5


def training_page(card: Card, check: Check, curve: list[tuple[float, float]], notes: list[str]) -> str:
    return page(f"Training of {card.name}", _parts(card, check, curve, notes))


def _parts(card: Card, check: Check, curve: list[tuple[float, float]], notes: list[str]) -> Iterator[Markup]:
    yield element("p", check.verdict, class_="verdict" if check.after and not check.worse else "warning")
    yield bullets([card.training, *notes])
    if check.after:
        columns = {"Before": check.before.scores} if check.before else {}
        note = "About a fifth of the labelled ground was set aside, and mapped as any orthophoto is."
        yield section("Scores on the held-out area", note, score_table({**columns, "After": check.after.scores}))
        if "confusion" in check.after.details:
            note = "Each row is a grade in the labels, and each column the new model's answer."
            yield section("Confusion matrix", note, confusion_table(check.after.details["confusion"], card.classes))
    groups = np.array_split(np.array(curve), np.clip(len(curve) // STEPS_A_POINT, min(len(curve), 2), CURVE_POINTS))
    seconds, loss = np.transpose([group.mean(0) for group in groups])
    note = "If the loss is still falling steeply at the end, more time will help."
    yield section("Learning curve", note, chart(seconds / 60, loss, "Minutes", "Training loss"))
    yield section("Data, credits and licences", "", bullets(card.credits))
    yield section("Where it fails", "", bullets(card.limits))
