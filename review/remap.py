"""Brings a new model's answers into a layer under review. What was reviewed is never touched."""

from __future__ import annotations

from collections.abc import Iterator

from qgis.core import QgsFeature, QgsFeatureRequest, QgsFeedback, QgsGeometry, QgsSpatialIndex, QgsVectorLayer

from ..analysis.buildings import overlap_as_one
from ..analysis.coverage import Coverage
from ..analysis.features import valid
from ..analysis.ground import Ground
from ..analysis.tables import memory_layer
from ..schema import PENDING, RUPTURE_FIELDS, SAMPLE_FIELD, building_fields
from .session import Session

KEY = "review_id"
# A new line this close to a reviewed one is the same crack.
SAME_CRACK_M = 0.25
SHORTEST_REST_M = 1.0


def has_own_fields(session: Session) -> bool:
    """The sign of footprints that the user brought."""
    ours = {*building_fields(session.objects.classes), *RUPTURE_FIELDS, SAMPLE_FIELD, "fid"}
    keys = session.layer.primaryKeyAttributes()
    return any(name not in ours for index, name in enumerate(session.layer.fields().names()) if index not in keys)


def pending_footprints(session: Session) -> QgsVectorLayer:
    rows = ((feature.geometry(), [str(feature.id())]) for feature in _features(session, pending=True))
    return memory_layer("MultiPolygon", session.layer.crs(), {KEY: str}, rows)


def regrade_pending(session: Session, graded: QgsVectorLayer) -> int:
    """From `pending_footprints`, graded again. Those outside this orthophoto keep their grade. Returns the count."""
    _begin(session)
    answers = [name for name in graded.fields().names() if name.startswith("p_")]
    answers += ["damage", "predicted", "confidence", "model"]
    count = 0
    for feature in graded.getFeatures():
        item = session.objects.items.get(int(feature[KEY]))
        if item and item.state.review == PENDING and feature["damage"]:
            session.journal.set(int(feature[KEY]), {name: feature[name] for name in answers})
            count += 1
    session.save()
    return count


def replace_pending(session: Session, fresh: QgsVectorLayer, assessed: QgsVectorLayer) -> int:
    """Inside the area that was mapped again. Returns the number of new objects."""
    _begin(session)
    layer = session.layer
    ground = Ground.under([layer], layer.transformContext())
    flatten, restore = ground.from_crs(layer.crs()), ground.to_crs(layer.crs())
    reviewed = _Shapes([flatten(feature.geometry()) for feature in _features(session, pending=False)])
    new, dropped, from_fresh = [], [], ground.from_crs(fresh.crs())
    for feature in fresh.getFeatures():
        shape = from_fresh(feature.geometry())
        rest = reviewed.rest_of_building(shape) if session.objects.are_buildings else reviewed.rest_of_line(shape)
        new += [(feature, restore(part), part is not shape) for part in rest]
        dropped += [] if rest else [shape]
    # A new outline may have swallowed a reviewed building and its neighbour. The neighbour then stays as it was.
    swallowing = _Shapes(dropped if session.objects.are_buildings else [])
    area = Coverage.read([assessed], ground, QgsFeedback())
    old = ((feature.id(), flatten(feature.geometry())) for feature in _features(session, pending=True))
    layer.deleteFeatures(
        [fid for fid, shape in old if area and area.holds(shape) and swallowing.rest_of_building(shape)]
    )
    keys = {layer.fields()[index].name() for index in layer.primaryKeyAttributes()}
    for number, (feature, shape, trimmed) in enumerate(new):
        values = {name: feature[name] for name in feature.fields().names() if name not in keys}
        if trimmed:
            values.update(session.measures(shape), uid=f"{feature['uid']}-{number}")
        session.journal.add(shape, values)
    session.save()
    return len(new)


def _begin(session: Session) -> None:
    """The sample measured the old model's errors. Its objects stay reviewed, and a new sample starts afresh."""
    session.absorb()
    session.journal.edit()
    for fid, item in session.objects.items.items():
        if item.state.sample:
            session.journal.set(fid, {SAMPLE_FIELD: None})


def _features(session: Session, pending: bool) -> Iterator[QgsFeature]:
    for feature in session.layer.getFeatures(QgsFeatureRequest().setNoAttributes()):
        item = session.objects.items.get(feature.id())
        if item and feature.hasGeometry() and (item.state.review == PENDING) == pending:
            yield feature


class _Shapes:
    def __init__(self, shapes: list[QgsGeometry]) -> None:
        self.shapes, self.index = shapes, QgsSpatialIndex()
        for number, shape in enumerate(shapes):
            self.index.addFeature(number, shape.boundingBox())

    def rest_of_building(self, outline: QgsGeometry) -> list[QgsGeometry]:
        return [] if any(overlap_as_one(valid(outline), valid(other)) for other in self._near(outline)) else [outline]

    def rest_of_line(self, line: QgsGeometry) -> list[QgsGeometry]:
        beside = [other.buffer(SAME_CRACK_M, 4) for other in self._near(line)]
        rest = line.difference(QgsGeometry.unaryUnion(beside)) if beside else line
        # A crack that only meets or crosses a reviewed one stays whole.
        if line.length() - rest.length() < min(4 * SAME_CRACK_M, line.length() / 2):
            return [line]
        return [part for part in rest.asGeometryCollection() if part.length() >= SHORTEST_REST_M]

    def _near(self, shape: QgsGeometry) -> list[QgsGeometry]:
        return [self.shapes[number] for number in self.index.intersects(shape.boundingBox().buffered(SAME_CRACK_M))]
