"""The review's side of the map canvas: its keys, and the ring around the current object."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from qgis.core import (
    Qgis,
    QgsCoordinateTransform,
    QgsGeometry,
    QgsMapLayerStyle,
    QgsRectangle,
    QgsRenderContext,
    QgsSimpleFillSymbolLayer,
    QgsVectorLayer,
)
from qgis.gui import QgsMapCanvas, QgsMapTool, QgsRubberBand
from qgis.PyQt.QtCore import QEvent, QObject, Qt
from qgis.PyQt.QtGui import QColor, QKeySequence
from qgis.PyQt.QtWidgets import QWidget

# Closer than these scales, a building or a crack is only blurred pixels.
CLOSEST_SCALE = {Qgis.GeometryType.Polygon: 200, Qgis.GeometryType.Line: 50}
RING_PIXELS = 10
# The canvas pans with the first two, and deletes selected features with the third.
PANEL_ONLY = ("Left", "Right", "Del")


class Keys(QObject):
    """Keys work in the panel and on the map, so that panning does not interrupt a review.

    A filter, not shortcuts: QGIS's own for the same keys would make those ambiguous, and then neither fires.
    """

    def __init__(self, panel: QWidget, canvas: QgsMapCanvas, actions: Mapping[str, Callable[[], object]]) -> None:
        super().__init__(panel)
        self.canvas, self.actions, self.active = canvas, actions, False
        panel.installEventFilter(self)
        canvas.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() not in (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress) or not self.active:
            return False
        held = event.modifiers()
        if held & (Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.MetaModifier):
            return False
        key = ("Ctrl+" if held & Qt.KeyboardModifier.ControlModifier else "") + QKeySequence(event.key()).toString()
        if key not in self.actions or (watched is self.canvas and (key in PANEL_ONLY or self._drawing())):
            return False
        event.accept()
        # A key held down must not decide on objects that nobody saw.
        if event.type() == QEvent.Type.KeyPress and not (event.isAutoRepeat() and key not in ("Left", "Right")):
            self.actions[key]()
        return True

    def _drawing(self) -> bool:
        tool = self.canvas.mapTool()
        return tool is not None and bool(tool.flags() & QgsMapTool.Flag.EditTool)


class Spotlight:
    """A ring that stands off the object, which leaves the roof or the crack itself in view."""

    def __init__(self, canvas: QgsMapCanvas) -> None:
        self.canvas = canvas
        self.ring = QgsRubberBand(canvas, Qgis.GeometryType.Polygon)
        self.ring.setFillColor(QColor(0, 0, 0, 0))
        self.ring.setStrokeColor(QColor("white"))
        self.ring.setSecondaryStrokeColor(QColor(0, 0, 0, 170))
        self.ring.setWidth(2)

    def show(self, layer: QgsVectorLayer, geometry: QgsGeometry, zoom: bool) -> None:
        self.clear()
        if geometry.isEmpty():
            return
        shape, settings = QgsGeometry(geometry), self.canvas.mapSettings()
        shape.transform(QgsCoordinateTransform(layer.crs(), settings.destinationCrs(), settings.transformContext()))
        if zoom:
            box = shape.boundingBox()
            side = 2.2 * max(box.width(), box.height()) or self.canvas.extent().height()
            self.canvas.setExtent(QgsRectangle.fromCenterAndSize(box.center(), side, side))
            if self.canvas.scale() < CLOSEST_SCALE[layer.geometryType()]:
                self.canvas.zoomScale(CLOSEST_SCALE[layer.geometryType()])
            self.canvas.refresh()
        self.ring.setToGeometry(shape.buffer(RING_PIXELS * self.canvas.mapUnitsPerPixel(), 6))

    def unfill(self, layer: QgsVectorLayer | None) -> None:
        """Draws this layer as outlines, on the canvas only: a roof cannot be judged through a colour."""
        overrides = {}
        if layer is not None and layer.geometryType() == Qgis.GeometryType.Polygon:
            stand_in, style = QgsVectorLayer("Polygon", "", "memory"), QgsMapLayerStyle()
            stand_in.setRenderer(layer.renderer().clone())
            for symbol in stand_in.renderer().symbols(QgsRenderContext()):
                for part in symbol.symbolLayers():
                    if isinstance(part, QgsSimpleFillSymbolLayer):
                        part.setBrushStyle(Qt.BrushStyle.NoBrush)
            style.readFromLayer(stand_in)
            overrides[layer.id()] = style.xmlData()
        self.canvas.setLayerStyleOverrides(overrides)
        self.canvas.refresh()

    def clear(self) -> None:
        self.ring.reset(Qgis.GeometryType.Polygon)

    def remove(self) -> None:
        self.canvas.scene().removeItem(self.ring)
