"""Hands QGIS's layers to the engine as the user sees them, copying those that the engine cannot open."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from osgeo import gdal
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeatureRequest,
    QgsFeatureSource,
    QgsGeometry,
    QgsMultiBandColorRenderer,
    QgsProcessingFeedback,
    QgsProcessingMultiStepFeedback,
    QgsProviderRegistry,
    QgsRasterLayer,
)

from ..errors import Unopenable
from ..i18n import tr
from .algorithm import check_cancelled
from .services import COPY_OPTIONS, Service
from .worker import GRACE_SECONDS, run_engine
from .writing import gdal_errors, write_layer

# Context around a copied extent.
MARGIN_PIXELS = 512


def stage_vector(source: QgsFeatureSource, path: Path, feedback: QgsProcessingFeedback) -> Path:
    """A GeoPackage with the source's selection, filter, unsaved edits and CRS."""
    layer = source.materialize(QgsFeatureRequest())
    check_cancelled(feedback)
    write_layer(layer, path, path.stem)
    return path


class RasterInput:
    """Make it in `gather`. Without `bands`, those that the layer is drawn with count."""

    def __init__(self, layer: QgsRasterLayer, bands: Sequence[int] = (), pixel_size: float | None = None) -> None:
        self.name, self.crs, self.pixel_size = layer.name(), layer.crs(), pixel_size
        self.service = None if layer.providerType() == "gdal" else Service(layer)
        self.options: list[object] = []
        if self.service is None:
            self.source = _gdal_name(layer)
            bands = bands or _chosen_bands(layer)
            self.options += ["--bands", *bands] if bands else []
            self.options += ["--pixel-size", pixel_size] if pixel_size else []
            if self.crs.isValid() and self.crs != layer.dataProvider().crs():
                self.options += ["--crs", self.crs.toWkt(QgsCoordinateReferenceSystem.WktVariant.WKT_PREFERRED)]

    def run(
        self,
        command: Callable[[str], Sequence[object]],
        area: QgsGeometry | None,
        pixel_m: float,
        folder: Path,
        feedback: QgsProcessingFeedback,
        grace_seconds: float = GRACE_SECONDS,
    ) -> dict[str, Any]:
        """Runs `command(raster)`. A copy covers `area`, in the layer's CRS; a service is asked for `pixel_m`."""
        if self.service is None:
            try:
                return run_engine([*command(self.source), *self.options], feedback, grace_seconds)
            except Unopenable:
                feedback.pushInfo(tr("Only QGIS can open {name}, so it is copied first.").format(name=self.name))
        steps = QgsProcessingMultiStepFeedback(2, feedback)
        copy = folder / "orthophoto.tif"
        if self.service is None:
            self._translate(copy, area, steps)
        else:
            self.service.download(copy, area, self.pixel_size or pixel_m, steps)
        steps.setCurrentStep(1)
        return run_engine([*command(str(copy)), *self.options], steps, grace_seconds)

    def _translate(self, copy: Path, area: QgsGeometry | None, feedback: QgsProcessingFeedback) -> None:
        def report(fraction: float, *_: object) -> bool:
            feedback.setProgress(100 * fraction)
            return not feedback.isCanceled()

        try:
            with gdal_errors(tr("Could not copy {name}").format(name=self.name)) as checked:
                dataset = checked(gdal.Open(self.source))
                window = _window(dataset, area) if area is not None else None
                checked(
                    gdal.Translate(str(copy), dataset, srcWin=window, creationOptions=COPY_OPTIONS, callback=report)
                )
        finally:
            check_cancelled(feedback)


def _gdal_name(layer: QgsRasterLayer) -> str:
    """The source without QGIS's own additions, such as open options."""
    parts = QgsProviderRegistry.instance().decodeUri("gdal", layer.source())
    path = Path(parts["path"])
    plain = path.exists() and not (parts.get("layerName") or parts.get("vsiPrefix"))
    return str(path.absolute()) if plain else layer.source().partition("|")[0]


def _chosen_bands(layer: QgsRasterLayer) -> list[int]:
    """QGIS draws bands 1, 2 and 3 unasked, so that choice says nothing and the file's own names decide."""
    renderer = layer.renderer()
    if not isinstance(renderer, QgsMultiBandColorRenderer):
        return []
    bands = [renderer.redBand(), renderer.greenBand(), renderer.blueBand()]
    return bands if min(bands) > 0 and bands != [1, 2, 3] else []


def _window(dataset: gdal.Dataset, area: QgsGeometry) -> list[int]:
    """The pixels around the area. One off the raster keeps a corner, so that the engine can say so."""
    to_pixels = gdal.InvGeoTransform(dataset.GetGeoTransform())
    corners = [gdal.ApplyGeoTransform(to_pixels, point.x(), point.y()) for point in area.vertices()]
    starts, sizes = [], []
    for values, size in zip(zip(*corners), (dataset.RasterXSize, dataset.RasterYSize)):
        starts.append(min(max(int(min(values)) - MARGIN_PIXELS, 0), max(size - MARGIN_PIXELS, 0)))
        sizes.append(min(max(int(max(values)), 0) + MARGIN_PIXELS, size) - starts[-1])
    return starts + sizes
