"""A plane in true metres, on which everything is measured whatever the layers' CRS."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable

import numpy as np
from osgeo import osr
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCoordinateTransformContext,
    QgsCsException,
    QgsFeature,
    QgsFeatureSource,
    QgsGeometry,
    QgsMapLayer,
    QgsPointXY,
    QgsUnitTypes,
)
from qgis.PyQt.QtGui import QTransform

from ..errors import AftermapError
from ..i18n import tr

EARTH_RADIUS_M = 6_371_000
Move = Callable[[QgsGeometry], QgsGeometry]


def wgs84() -> QgsCoordinateReferenceSystem:
    return QgsCoordinateReferenceSystem("EPSG:4326")


def is_on_earth(crs: QgsCoordinateReferenceSystem) -> bool:
    """False for a site's own grid, and for no CRS at all."""
    return crs.isValid() and crs.toGeographicCrs().isValid()


class Ground:
    """Lambert's equal-area projection about a place. Lengths within 300 km of it are true to 0.03%.

    Make it on the main thread. QGIS shares each CRS, and one that a background thread made stops working, for everyone,
    when that thread ends.
    """

    def __init__(
        self, crs: QgsCoordinateReferenceSystem, place: QgsPointXY, transforms: QgsCoordinateTransformContext
    ) -> None:
        self.transforms = transforms
        self.on_earth = is_on_earth(crs)
        self.crs, self.latitude = crs, 0.0
        # Of a layer without a CRS.
        self.metres_per_unit = 1.0
        if self.on_earth:
            centre = self._between(crs, crs.toGeographicCrs())(QgsGeometry.fromPointXY(place)).asPoint()
            # Rounded, so that two surveys of one place usually share their grid cells.
            self.latitude = round(centre.y(), 1)
            # On the layer's own datum, so that measuring needs no grid of datum shifts.
            plane = osr.SpatialReference(crs.toWkt(crs.WktVariant.WKT_PREFERRED)).CloneGeogCS()
            plane.SetLAEA(self.latitude, round(centre.x(), 1), 0, 0)
            plane.SetLinearUnits("metre", 1)
            plane.SetProjCS("Local equal-area")
            self.crs = QgsCoordinateReferenceSystem.fromWkt(plane.ExportToWkt(["FORMAT=WKT2"]))

    @classmethod
    def under(
        cls,
        sources: Iterable[QgsFeatureSource],
        transforms: QgsCoordinateTransformContext,
        otherwise: QgsMapLayer | None = None,
    ) -> Ground:
        """The plane at the first geometry of these sources. An extent would mislead across the antimeridian."""
        crs = QgsCoordinateReferenceSystem()
        for source in sources:
            crs = source.sourceCrs()
            for feature in source.getFeatures():
                if not feature.geometry().isEmpty():
                    ground = cls(crs, QgsPointXY(feature.geometry().vertexAt(0)), transforms)
                    ground.metres_per_unit = _stated_scale(feature)
                    return ground
        if otherwise is not None:
            return cls(otherwise.crs(), otherwise.extent().center(), transforms)
        # Nothing will be measured, so any place in the CRS serves.
        return cls(wgs84() if is_on_earth(crs) else crs, QgsPointXY(0, 0), transforms)

    def from_crs(self, crs: QgsCoordinateReferenceSystem) -> Move:
        self._check(crs)
        return self._between(crs, self.crs) if self.on_earth else _scaling(self._unit(crs))

    def to_crs(self, crs: QgsCoordinateReferenceSystem) -> Move:
        self._check(crs)
        return self._between(self.crs, crs) if self.on_earth else _scaling(1 / self._unit(crs))

    def strike(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """Degrees from true north, 0 to 180, of the straight lines between rows of x and y."""
        east, north = (end - start).T
        x, y = ((start + end) / 2).T
        # Away from the plane's centre, meridians lean towards the pole.
        lean = x / EARTH_RADIUS_M * np.tan(math.radians(self.latitude) + y / EARTH_RADIUS_M / 2) if self.on_earth else 0
        return np.degrees(np.arctan2(east, north) + lean) % 180

    def _unit(self, crs: QgsCoordinateReferenceSystem) -> float:
        in_metres = QgsUnitTypes.fromUnitToUnitFactor(crs.mapUnits(), Qgis.DistanceUnit.Meters)
        return float(in_metres) if crs.isValid() else self.metres_per_unit

    def _check(self, crs: QgsCoordinateReferenceSystem) -> None:
        if is_on_earth(crs) != self.on_earth:
            raise AftermapError(
                tr("One layer has a local CRS or none, and another has a real one. Give them the same CRS.")
            )

    def _between(self, source: QgsCoordinateReferenceSystem, target: QgsCoordinateReferenceSystem) -> Move:
        if source == target:
            return lambda geometry: geometry
        transform = QgsCoordinateTransform(source, target, self.transforms)
        # QGIS would silently leave the coordinates as they are.
        if not transform.isValid():
            message = tr("QGIS cannot convert between the CRS {first} and {second}.")
            raise AftermapError(message.format(first=source.description(), second=target.description()))

        def move(geometry: QgsGeometry) -> QgsGeometry:
            moved = QgsGeometry(geometry)
            try:
                moved.transform(transform)
            except QgsCsException as error:
                message = tr("A layer has coordinates that do not fit its CRS, {crs}. Set the right CRS on it.")
                raise AftermapError(message.format(crs=source.userFriendlyIdentifier())) from error
            return moved

        return move


def _stated_scale(feature: QgsFeature) -> float:
    """The results of a photo without georeferencing are in pixels, but state their size in metres."""
    values, shape = feature.attributeMap(), feature.geometry()
    if values.get("area_m2") and isinstance(values["area_m2"], float) and shape.area():
        return math.sqrt(abs(values["area_m2"]) / shape.area())
    if values.get("length_m") and isinstance(values["length_m"], float) and shape.length():
        return abs(values["length_m"]) / shape.length()
    return 1.0


def _scaling(factor: float) -> Move:
    def move(geometry: QgsGeometry) -> QgsGeometry:
        moved = QgsGeometry(geometry)
        moved.transform(QTransform.fromScale(factor, factor))
        return moved

    return move


def round_up(length: float) -> float:
    """The next of 1, 2, 5, 10, 20 and so on."""
    decade = 10.0 ** math.floor(math.log10(length))
    return next(step * decade for step in (1, 2, 5, 10) if step * decade >= length * (1 - 1e-9))
