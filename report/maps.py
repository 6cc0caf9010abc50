"""Map frames, with their legend, scale bar and north arrow."""

from __future__ import annotations

import math
from collections.abc import Sequence

from qgis.core import (
    Qgis,
    QgsLayoutItemLegend,
    QgsLayoutItemMap,
    QgsLayoutItemPicture,
    QgsLayoutItemScaleBar,
    QgsLayoutMeasurement,
    QgsLegendRenderer,
    QgsLegendStyle,
    QgsMapLayer,
    QgsRectangle,
)
from qgis.PyQt.QtCore import QRectF
from qgis.PyQt.QtGui import QColor

from ..analysis.ground import round_up
from ..i18n import tr
from .charts import INK, MUTED, north_arrow
from .layers import ReportLayers
from .sheet import Sheet, text_format

PAPER = QColor(255, 255, 255, 215)
SMALLEST_SIDE_M = 10


def fitted(extent: QgsRectangle, box: QRectF, margin: float = 1.04) -> QgsRectangle:
    """The extent, widened to the shape of a frame."""
    per_mm = max(extent.width() / box.width(), extent.height() / box.height(), SMALLEST_SIDE_M / box.width()) * margin
    return QgsRectangle.fromCenterAndSize(extent.center(), per_mm * box.width(), per_mm * box.height())


def frame(
    sheet: Sheet, store: ReportLayers, layers: Sequence[QgsMapLayer], view: QgsRectangle, box: QRectF, name: str
) -> QgsLayoutItemMap:
    """The layers over the orthophoto. On the ground plane, a scale holds whatever the project's ellipsoid is."""
    item = QgsLayoutItemMap(sheet.layout)
    sheet.place(item, box, name)
    item.setCrs(store.findings.ground.crs)
    item.setLayers([*layers, store.imagery])
    item.setKeepLayerSet(True)
    item.setExtent(store.on_map(view))
    item.setFrameEnabled(True)
    item.setFrameStrokeColor(QColor(MUTED))
    item.setFrameStrokeWidth(QgsLayoutMeasurement(0.15))
    return item


def full_map(sheet: Sheet, store: ReportLayers, layers: Sequence[QgsMapLayer], box: QRectF, name: str) -> None:
    """Of everything, with the legend below it. The sheet goes on from under the legend."""
    view = fitted(store.findings.extent, box)
    item = frame(sheet, store, layers, view, box, name)
    _scale_bar(sheet, item, box, view.width())
    if store.findings.ground.on_earth:
        arrow = sheet.picture(north_arrow(), QRectF(box.right() - 11, box.top() + 2, 9, 13), f"{name} north")
        arrow.setLinkedMap(item)
        arrow.setNorthMode(QgsLayoutItemPicture.NorthMode.TrueNorth)
    sheet.y = box.bottom() + 1 + _legend(sheet, item, layers, box)


def _scale_bar(sheet: Sheet, item: QgsLayoutItemMap, box: QRectF, metres_across: float) -> None:
    step = round_up(metres_across / 16)
    bar = QgsLayoutItemScaleBar(sheet.layout)
    bar.setLinkedMap(item)
    bar.setStyle("Single Box")
    # The map's own units are the only ones that a photo without a CRS has.
    per_metre = item.extent().width() / metres_across
    bar.setUnits(Qgis.DistanceUnit.Unknown)
    bar.setUnitLabel(tr("km") if step >= 1000 else tr("m"))
    bar.setUnitsPerSegment(step * per_metre)
    bar.setMapUnitsPerScaleBarUnit(per_metre * (1000 if step >= 1000 else 1))
    bar.setNumberOfSegmentsLeft(0)
    bar.setNumberOfSegments(2)
    bar.setHeight(1.2)
    bar.setLabelBarSpace(0.8)
    bar.setTextFormat(text_format(7))
    bar.setBackgroundColor(PAPER)
    bar.setBackgroundEnabled(True)
    bar.lineSymbol().setWidth(0.15)
    bar.fillSymbol().setColor(QColor(INK))
    sheet.place(bar, QRectF(box.left() + 2, box.bottom() - 9, 1, 1), f"{item.id()} scale")
    bar.resizeToMinimumWidth()


def _legend(sheet: Sheet, item: QgsLayoutItemMap, layers: Sequence[QgsMapLayer], box: QRectF) -> float:
    legend = QgsLayoutItemLegend(sheet.layout)
    legend.setAutoUpdateModel(False)
    legend.setLinkedMap(item)
    root, entries = legend.model().rootGroup(), 0
    root.removeAllChildren()
    for layer in layers:
        QgsLegendRenderer.setNodeLegendStyle(root.addLayer(layer), QgsLegendStyle.Style.Hidden)
        entries += len(layer.renderer().legendSymbolItems())
    rows = math.ceil(entries / 7)
    legend.setColumnCount(math.ceil(entries / rows) if rows else 1)
    legend.setSplitLayer(True)
    legend.setSymbolWidth(4.5)
    legend.setSymbolHeight(3)
    legend.setBoxSpace(0)
    legend.setColumnSpace(3)
    legend.setBackgroundEnabled(False)
    legend.rstyle(QgsLegendStyle.Style.SymbolLabel).setTextFormat(text_format(7.5))
    legend.setStyleMargin(QgsLegendStyle.Style.Symbol, QgsLegendStyle.Side.Top, 1.2)
    legend.setStyleMargin(QgsLegendStyle.Style.SymbolLabel, QgsLegendStyle.Side.Left, 1.2)
    sheet.place(legend, QRectF(box.left(), box.bottom() + 1, box.width(), 5 * rows), f"{item.id()} legend")
    return 5 * rows
