"""Reading result layers, whichever of the optional fields they have."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from qgis.core import NULL, Qgis, QgsFeatureRequest, QgsFeatureSource, QgsFeedback, QgsGeometry

from ..errors import Cancelled
from .ground import Ground

Null = type(NULL)
READING_PERCENT = 40


def rows(
    source: QgsFeatureSource, names: Sequence[str], ground: Ground, feedback: QgsFeedback
) -> Iterator[tuple[QgsGeometry, list[Any]]]:
    """Each geometry on the ground, with the values of these fields. A missing field reads as None."""
    indexes = [source.fields().lookupField(name) for name in names]
    to_ground, total = ground.from_crs(source.sourceCrs()), max(source.featureCount(), 1)
    request = QgsFeatureRequest().setSubsetOfAttributes([index for index in indexes if index >= 0])
    for number, feature in enumerate(source.getFeatures(request)):
        if number % 500 == 499:
            # On the main thread, this is also what keeps the window alive.
            feedback.setProgress(max(feedback.progress(), READING_PERCENT * number / total))
            check(feedback)
        geometry = feature.geometry()
        if not geometry.isEmpty():
            values = [*feature.attributes(), None]
            yield to_ground(geometry), [plain(values[index]) for index in indexes]


def plain(value: Any) -> Any:
    return None if type(value) is Null else value


def word(value: Any) -> str:
    """A grade or a review state as the schema spells it, however it was typed."""
    return "" if value is None else str(value).strip().lower()


def check(feedback: QgsFeedback) -> None:
    if feedback.isCanceled():
        raise Cancelled


def valid(polygon: QgsGeometry) -> QgsGeometry:
    return polygon if polygon.isGeosValid() else only_polygons(polygon.makeValid())


def only_polygons(geometry: QgsGeometry) -> QgsGeometry:
    geometry.convertGeometryCollectionToSubclass(Qgis.GeometryType.Polygon)
    return geometry


def large_polygon(geometry: QgsGeometry) -> QgsGeometry:
    """With enough vertices that its edges stay in place in another CRS."""
    box = geometry.boundingBox()
    return geometry.densifyByDistance((box.width() + box.height()) / 32) if box.area() else geometry
