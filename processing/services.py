"""Copies the imagery of an XYZ, WMS or other layer that is no file, and refuses a copy with holes."""

from __future__ import annotations

import math
from itertools import product
from pathlib import Path

from osgeo import gdal
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsDistanceArea,
    QgsGeometry,
    QgsPointXY,
    QgsProcessingFeedback,
    QgsRasterBlockFeedback,
    QgsRasterLayer,
    QgsRectangle,
)
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QImage

from ..errors import AftermapError
from ..i18n import tr
from .algorithm import check_cancelled
from .writing import gdal_errors

COPY_OPTIONS = ["TILED=YES", "COMPRESS=DEFLATE", "ZLEVEL=1", "BIGTIFF=IF_SAFER", "SPARSE_OK=YES"]
# A server's usual tile, and how many of them make the side of one request.
TILE, TILES_PER_REQUEST = 256, 4
MAX_PIXELS = 2_000_000_000
PICTURE_TYPES = (Qgis.DataType.ARGB32, Qgis.DataType.ARGB32_Premultiplied)


class Service:
    def __init__(self, layer: QgsRasterLayer) -> None:
        self.name, self.crs, self.extent = layer.name(), layer.crs(), layer.dataProvider().extent()
        self.provider = layer.dataProvider().clone()
        self.resolutions = [layer.rasterUnitsPerPixelX()] if layer.width() else self.provider.nativeResolutions()
        self.ruler = QgsDistanceArea()
        self.ruler.setSourceCrs(self.crs, layer.transformContext())
        self.ruler.setEllipsoid(self.crs.ellipsoidAcronym())
        self.pictures = self.provider
        if self.provider.dataType(1) not in PICTURE_TYPES:
            if layer.renderer().type() != "multibandcolor":
                raise AftermapError(tr("{name} is not drawn as an RGB image.").format(name=self.name))
            self.pictures = layer.renderer().clone()
            self.pictures.setOpacity(1)
            self.pictures.setInput(self.provider)

    def download(self, path: Path, area: QgsGeometry | None, pixel_m: float, feedback: QgsProcessingFeedback) -> None:
        self.area = self._wanted(area)
        self.step = self._resolution(pixel_m) * TILE
        columns, rows = self._tiles()
        if len(columns) * len(rows) * TILE**2 > MAX_PIXELS:
            message = tr("That area of {name} has more than {limit:g} gigapixels. Choose a smaller extent.")
            raise AftermapError(message.format(name=self.name, limit=MAX_PIXELS / 1e9))
        feedback.pushInfo(tr("Fetching the imagery of {name}.").format(name=self.name))
        if not self.resolutions:
            message = tr("{name} does not state its resolution. Results hold only if its imagery is fine enough.")
            feedback.pushWarning(message.format(name=self.name))
        with gdal_errors(tr("Could not copy {name}").format(name=self.name)) as checked:
            size = len(columns) * TILE, len(rows) * TILE
            options = [*COPY_OPTIONS, "PHOTOMETRIC=RGB", "ALPHA=YES"]
            copy = checked(gdal.GetDriverByName("GTiff").Create(str(path), *size, 4, gdal.GDT_Byte, options))
            box, pixel = self._box(columns, rows), self.step / TILE
            copy.SetGeoTransform([box.xMinimum(), pixel, 0, box.yMaximum(), 0, -pixel])
            copy.SetProjection(self.crs.toWkt(QgsCoordinateReferenceSystem.WktVariant.WKT_PREFERRED_GDAL))
            try:
                requests = list(product(_pieces(rows), _pieces(columns)))
                for done, (down, across) in enumerate(requests):
                    feedback.setProgress(100 * done / len(requests))
                    if self.area.intersects(self._box(across, down)):
                        image = self._fetch(across, down, feedback)
                        place = (across.start - columns.start) * TILE, (down.start - rows.start) * TILE
                        layout = {"buf_pixel_space": 4, "buf_line_space": 4 * image.width(), "buf_band_space": 1}
                        checked(not copy.WriteRaster(*place, image.width(), image.height(), _bytes(image), **layout))
                checked(not copy.FlushCache())
            finally:
                del copy

    def _wanted(self, area: QgsGeometry | None) -> QgsGeometry:
        whole = QgsGeometry.fromRect(self.extent)
        wanted = whole if area is None else area.intersection(whole)
        if wanted.isEmpty():
            raise AftermapError(tr("The extent lies outside {name}.").format(name=self.name))
        return wanted

    def _resolution(self, pixel_m: float) -> float:
        """In the CRS's units: the coarsest that the service has among those fine enough, or else its finest."""
        middle = self.area.boundingBox().center()
        nudge = self.area.boundingBox().height() / 1000
        metres_per_unit = self.ruler.measureLine(middle, QgsPointXY(middle.x(), middle.y() + nudge)) / nudge
        wanted = pixel_m / metres_per_unit
        fine_enough = [resolution for resolution in self.resolutions if resolution <= wanted]
        return max(fine_enough) if fine_enough else min(self.resolutions, default=wanted)

    def _tiles(self) -> tuple[range, range]:
        """Counted from the layer's corner, as a server's own tiles are, so that nothing is resampled."""
        box, left, top = self.area.boundingBox(), self.extent.xMinimum(), self.extent.yMaximum()
        spans = (box.xMinimum() - left, box.xMaximum() - left), (top - box.yMaximum(), top - box.yMinimum())
        columns, rows = (range(math.floor(start / self.step), math.ceil(end / self.step)) for start, end in spans)
        return columns, rows

    def _box(self, columns: range, rows: range) -> QgsRectangle:
        left, top, step = self.extent.xMinimum(), self.extent.yMaximum(), self.step
        return QgsRectangle(
            left + columns.start * step, top - rows.stop * step, left + columns.stop * step, top - rows.start * step
        )

    def _fetch(self, columns: range, rows: range, feedback: QgsProcessingFeedback) -> QImage:
        request = QgsRasterBlockFeedback()
        feedback.canceled.connect(request.cancel, Qt.ConnectionType.DirectConnection)
        block = self.pictures.block(1, self._box(columns, rows), len(columns) * TILE, len(rows) * TILE, request)
        feedback.canceled.disconnect(request.cancel)
        check_cancelled(feedback)
        image = block.image().convertToFormat(QImage.Format.Format_RGBA8888)
        # QGIS draws a failed request as nothing, so the picture is all there is to go by.
        for (y, row), (x, column) in product(enumerate(rows), enumerate(columns)):
            box = self._box(range(column, column + 1), range(row, row + 1))
            if _is_flat(image.copy(x * TILE, y * TILE, TILE, TILE)) and self._needs(box):
                message = tr(
                    "{name} failed or gave a blank picture for the area {area}. Check the connection and the layer's "
                    "highest zoom level, or keep the extent or mask inside the imagery."
                )
                digits = 6 if self.crs.isGeographic() else 0
                raise AftermapError(
                    message.format(name=self.name, area=f"{box.toString(digits)} ({self.crs.authid()})")
                )
        return image

    def _needs(self, box: QgsRectangle) -> bool:
        return self.area.intersects(QgsGeometry.fromRect(box.buffered(-self.step / TILE)))


def _pieces(tiles: range) -> list[range]:
    return [tiles[start : start + TILES_PER_REQUEST] for start in range(0, len(tiles), TILES_PER_REQUEST)]


def _bytes(image: QImage) -> bytes:
    return b"" if image.isNull() else image.constBits().asstring(image.sizeInBytes())


def _is_flat(image: QImage) -> bool:
    pixels = _bytes(image)
    return pixels == pixels[:4] * (len(pixels) // 4)
