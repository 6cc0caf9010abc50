"""The buildings of one or more layers, each counted once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from qgis.core import QgsFeatureSource, QgsFeedback, QgsGeometry, QgsSpatialIndex

from ..errors import AftermapError
from ..i18n import tr
from ..schema import GRADES, PENDING, REJECTED, SAMPLE_FIELD
from .features import check, rows, valid, word
from .ground import Ground

# Outlines from two orthophotos are one building if they share this much of the smaller one. Surveys without ground
# control lie a few metres apart, so it is well under a half.
SAME_BUILDING = 1 / 3
# Two pieces that are both cut by the edge of their imagery are one building if they come this close.
SEAM_M = 0.5
FIELDS = ("damage", "predicted", "review", SAMPLE_FIELD, "confidence", "cut", "uid", "model", "source")


@dataclass
class Building:
    outline: QgsGeometry
    # Empty when the building was not assessed.
    damage: str
    predicted: str
    review: str
    sample: str
    confidence: float | None
    cut: bool
    uid: str
    model: str
    source: str
    layer: int

    @property
    def reviewed(self) -> bool:
        return self.review != PENDING

    def point(self) -> QgsGeometry:
        inside = self.outline.pointOnSurface()
        return QgsGeometry.fromPointXY(self.outline.boundingBox().center()) if inside.isEmpty() else inside


def read_buildings(sources: Sequence[QgsFeatureSource], ground: Ground, feedback: QgsFeedback) -> list[Building]:
    """Every building once, with the rejected ones: a rejection must outvote the same outline in another layer."""
    buildings = []
    for layer, source in enumerate(sources):
        if source.fields().lookupField("damage") < 0:
            message = tr("{layer} has no field named damage, so it is not a layer of graded buildings.")
            raise AftermapError(message.format(layer=source.sourceName()))
        for outline, (damage, predicted, review, sample, confidence, cut, *texts) in rows(
            source, FIELDS, ground, feedback
        ):
            uid, model, name = (str(text or "") for text in texts)
            state = word(damage), word(predicted), word(review) or PENDING, word(sample)
            certainty = confidence if isinstance(confidence, (int, float)) else None
            buildings.append(Building(valid(outline), *state, certainty, bool(cut), uid, model, name, layer))
    return _without_duplicates(buildings, feedback)


def counted(buildings: Sequence[Building]) -> list[Building]:
    return [building for building in buildings if building.review != REJECTED]


def classes_of(buildings: Sequence[Building]) -> list[str]:
    """The four grades, then any other class that a user's model gave."""
    return [*GRADES, *sorted({building.damage for building in buildings} - {*GRADES, ""})]


def overlap_as_one(first: QgsGeometry, second: QgsGeometry) -> bool:
    return first.intersection(second).area() > SAME_BUILDING * min(first.area(), second.area())


def _without_duplicates(buildings: list[Building], feedback: QgsFeedback) -> list[Building]:
    if len({(building.layer, building.source) for building in buildings}) < 2:
        return buildings
    index, kept = QgsSpatialIndex(), []
    for number in sorted(range(len(buildings)), key=lambda number: _preference(buildings[number]), reverse=True):
        check(feedback)
        building = buildings[number]
        box = building.outline.boundingBox()
        if not any(_same(building, buildings[other]) for other in index.intersects(box.buffered(SEAM_M))):
            index.addFeature(number, box)
            kept.append(number)
    return [buildings[number] for number in sorted(kept)]


def _preference(building: Building) -> tuple[bool, bool, bool, float]:
    graded = bool(building.damage) or building.review == REJECTED
    return graded, building.reviewed, not building.cut, building.confidence or 0.0


def _same(first: Building, second: Building) -> bool:
    if (first.layer, first.source) == (second.layer, second.source):
        return False
    if first.cut and second.cut:
        return first.outline.distance(second.outline) <= SEAM_M
    return overlap_as_one(first.outline, second.outline)
