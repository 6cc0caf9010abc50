"""The ground that was looked at."""

from __future__ import annotations

from collections.abc import Sequence

from qgis.core import QgsFeatureSource, QgsFeedback, QgsGeometry, QgsSpatialIndex

from .features import only_polygons, rows, valid
from .ground import Ground

VERTICES_PER_PIECE = 128


class Coverage:
    """A union of polygons, kept in small pieces so that asking about one cell does not cost the whole outline."""

    def __init__(self, polygons: Sequence[QgsGeometry]) -> None:
        self.whole = only_polygons(QgsGeometry.unaryUnion(list(polygons)))
        self.pieces = [valid(piece) for piece in self.whole.subdivide(VERTICES_PER_PIECE).asGeometryCollection()]
        self._index = QgsSpatialIndex()
        for number, piece in enumerate(self.pieces):
            self._index.addFeature(number, piece.boundingBox())

    @classmethod
    def read(cls, sources: Sequence[QgsFeatureSource], ground: Ground, feedback: QgsFeedback) -> Coverage | None:
        """None without a source: nothing is then known about what was looked at."""
        polygons = [valid(polygon) for source in sources for polygon, _ in rows(source, (), ground, feedback)]
        return cls(polygons) if sources else None

    def holds(self, shape: QgsGeometry) -> bool:
        """Judged by its middle."""
        middle = shape.pointOnSurface()
        return any(self.pieces[number].intersects(middle) for number in self._index.intersects(middle.boundingBox()))

    def share_of(self, polygon: QgsGeometry) -> float:
        near = self._index.intersects(polygon.boundingBox())
        covered = sum(self.pieces[number].intersection(polygon).area() for number in near)
        return min(round(covered / polygon.area(), 6), 1.0) if covered else 0.0
