"""Scores a model on the held-out area, and says whether training helped."""

from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
import shapely

from ...engine.crack_skeleton import centre_lines
from ...engine.devices import Predictor
from ...engine.feedback import Feedback
from ...schema import BUILDINGS
from ..areas import clipped, size
from ..labels.statements import Labels
from ..labels.tiles import LabelledTiles, covered, window_of
from ..metrics.comparison import FEWER_IS_BETTER, Comparison
from ..metrics.scoring import compare
from ..pages.figures import shown, title_of
from ..surveys import UNGRADED
from .answers import answers_of
from .holdout import held_out, shapes_in

TOLERANCE_PIXELS = 5
# A smaller change is no change.
NOTICEABLE = 0.01
RELIABLE_FROM = 30


@dataclass(frozen=True)
class Check:
    """Without a parent there is no `before`, and without a held-out area no `after` either."""

    before: Comparison | None
    after: Comparison | None

    @property
    def headline(self) -> str | None:
        """A parent with other classes can be compared only on finding objects."""
        return next((one.headline for one in (self.before, self.after) if one), None)

    @property
    def figures(self) -> tuple[float | None, float | None]:
        before, after = (one.scores[str(self.headline)] if one else None for one in (self.before, self.after))
        return before, after

    @property
    def gain(self) -> float:
        before, after = self.figures
        if before is None or after is None:
            return 0
        return before - after if self.headline in FEWER_IS_BETTER else after - before

    @property
    def worse(self) -> bool:
        return self.gain <= -NOTICEABLE

    @property
    def has_spread(self) -> bool:
        """Partial labels cannot show that a model has begun to see objects everywhere."""
        amounts = [one.scores.get("line_metres", one.scores["found"]) for one in (self.before, self.after) if one]
        return len(amounts) == 2 and amounts[1] > 2 * amounts[0] + RELIABLE_FROM

    @property
    def verdict(self) -> str:
        if not self.after or not self.headline:
            return "The model is unchecked: the labels were too few, or too close together, to set some aside."
        before, after = (shown(self.headline, figure) for figure in self.figures)
        title, count = f"{title_of(self.headline)} on the held-out area", int(self.after.scores["reference"])
        caution = f" Only {count} objects were held out, so this is rough." if 0 < count < RELIABLE_FROM else ""
        if not self.before:
            return f"{title}: {after}.{caution}"
        if self.has_spread:
            caution += " It finds over twice as much as before, so look at its map for false alarms."
        if self.worse:
            outcome = "Training made the model worse. Keep the earlier one, or check the labels."
        else:
            outcome = f"Training {'improved the model' if self.gain >= NOTICEABLE else 'made no difference'}."
        return f"{outcome} {title}: {before} before, {after} after.{caution}"

    def summary(self) -> dict[str, Any]:
        before, after = self.figures
        return {"headline": self.headline, "before": before, "after": after, "worse": self.worse}


def score(predict: Predictor, labelled: LabelledTiles, area: shapely.Geometry, feedback: Feedback) -> Comparison:
    tiles = [tile for tile in labelled.tiles if area.intersects(window_of(tile).box)]
    labels = labelled.labels if labelled.labels.task == BUILDINGS else _as_lines(labelled)
    truth = held_out(labels, area)
    if truth.classes != tuple(predict.card.classes):
        truth = replace(truth, classes=tuple(predict.card.classes), kinds=truth.kinds.clip(max=UNGRADED))
    graded = truth.select((truth.kinds >= 0) & (labels.task == BUILDINGS))
    answers = answers_of(predict, tiles, labelled.pixel_m, feedback, graded.shapes.tolist())
    found = answers.found
    # Partial labels judge only what touches them, and a roof may reach well beyond its label.
    if not truth.is_partial:
        found = replace(found, shapes=shapes_in(found.shapes, truth.complete))
    elif labels.task != BUILDINGS:
        found = replace(found, shapes=clipped(found.shapes, area))
    found = found.select(size(found.shapes) > 0)

    def in_metres(shapes: np.ndarray) -> np.ndarray:
        return shapely.transform(shapes, lambda points: points * labelled.pixel_m)

    found = replace(found, shapes=in_metres(found.shapes))
    comparison = compare(found, truth.moved(in_metres), TOLERANCE_PIXELS * labelled.pixel_m)
    if len(graded.kinds):
        comparison.scores["footprint_accuracy"] = float((answers.footprint_kinds == graded.kinds).mean())
    return comparison


def _as_lines(labelled: LabelledTiles) -> Labels:
    """Cracks that were outlined are scored along their centre lines."""
    labels = labelled.labels
    outlined = labels.is_object & (shapely.get_dimensions(labels.shapes) == 2)
    lines = []
    for tile in labelled.tiles if outlined.any() else ():
        mask = covered(labels.shapes[outlined], tile)
        paths = centre_lines(mask, cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 3))
        traced = np.array([shapely.LineString(path + np.add((tile.x, tile.y), 0.5)) for path in paths], object)
        lines += clipped(traced, window_of(tile).grown(-tile.halo).box).tolist()
    rest = labels.select(~outlined)
    return replace(
        rest, shapes=np.r_[rest.shapes, np.array(lines, object)], kinds=np.r_[rest.kinds, np.zeros(len(lines), int)]
    )
