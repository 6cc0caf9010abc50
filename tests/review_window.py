"""As much of QGIS's window as the review panel uses: a real canvas, dock area and digitising tool."""

import pytest
from qgis.core import QgsApplication, QgsProject, QgsRectangle
from qgis.gui import QgsAdvancedDigitizingDockWidget, QgsMapCanvas, QgsMapToolDigitizeFeature
from qgis.PyQt.QtCore import QEvent, QPoint, Qt
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QAction, QMainWindow

from aftermap.ui.review import ReviewPanel


class Window(QMainWindow):
    def __init__(self):
        super().__init__()
        self.canvas, self.active = QgsMapCanvas(), None
        self.setCentralWidget(self.canvas)
        self.digitising = QgsAdvancedDigitizingDockWidget(self.canvas, self)
        self.digitising.hide()
        self.tool = QgsMapToolDigitizeFeature(self.canvas, self.digitising)
        self.tool.digitizingCompleted.connect(self._add)
        self.add_feature = QAction(self, triggered=lambda: self.canvas.setMapTool(self.tool))
        self.pan = QAction(self, triggered=lambda: self.canvas.unsetMapTool(self.tool))
        # QGIS has this shortcut too, and it must not swallow the panel's.
        self.addAction(QAction(self, shortcut="Ctrl+Z"))
        self.panel = ReviewPanel(self, lambda: True)
        self.resize(1000, 800)
        self.show()
        self.activateWindow()
        QTest.qWaitForWindowActive(self)

    def mainWindow(self):
        return self

    def mapCanvas(self):
        return self.canvas

    def activeLayer(self):
        return self.active

    def setActiveLayer(self, layer):
        self.active = layer
        self.canvas.setCurrentLayer(layer)

    def actionAddFeature(self):
        return self.add_feature

    def actionPan(self):
        return self.pan

    def _add(self, feature):
        self.active.beginEditCommand("add")
        self.active.addFeature(feature)
        self.active.endEditCommand()

    def review(self, layer):
        self.canvas.setDestinationCrs(layer.crs())
        self.canvas.setExtent(layer.extent() if layer.featureCount() else QgsRectangle(0, 0, 1, 1))
        self.setActiveLayer(QgsProject.instance().addMapLayer(layer))
        self.panel.offer()
        self.click(self.panel.switch)
        return layer

    def click(self, button):
        QgsApplication.processEvents()
        QTest.mouseClick(button, Qt.MouseButton.LeftButton)

    def press(self, *keys):
        """To whichever widget has the keyboard."""
        for key in keys:
            QTest.keySequence(self.focusWidget(), key)

    def draw(self, *pixels):
        for x, y in pixels:
            QTest.mouseClick(self.canvas.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(x, y))
        QTest.mouseClick(self.canvas.viewport(), Qt.MouseButton.RightButton, pos=QPoint(*pixels[-1]))
        QgsApplication.processEvents()

    def shut(self):
        self.canvas.unsetMapTool(self.tool)
        self.panel.unload()
        self.deleteLater()
        QgsApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def window(project, monkeypatch):
    # An exception in a slot would otherwise abort the whole run.
    raised = []
    monkeypatch.setattr("sys.excepthook", lambda kind, error, traceback: raised.append(error))
    made = Window()
    yield made
    made.shut()
    if raised:
        raise raised[0]
