"""The review panel: a dock that steps through the objects of a result layer."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from qgis.core import Qgis, QgsProject, QgsVectorLayer
from qgis.gui import QgisInterface, QgsDockWidget, QgsMapLayerComboBox
from qgis.PyQt.QtCore import Qt, QTimer, pyqtBoundSignal
from qgis.PyQt.QtWidgets import QComboBox, QFileDialog, QFormLayout, QFrame, QScrollArea, QVBoxLayout, QWidget

from ..errors import AftermapError
from ..i18n import tr
from ..review.objects import Order, can_review
from ..review.session import Session
from ..review.storage import file_of, is_temporary, needs_saving, save_for_review
from .review_map import Keys, Spotlight
from .review_tuning import TuningBox
from .review_view import SessionView
from .review_widgets import button, plain_label


class ReviewPanel(QgsDockWidget):
    def __init__(self, iface: QgisInterface, ensure_engine: Callable[[], bool]) -> None:
        super().__init__(tr("Aftermap review"), iface.mainWindow())
        self.setObjectName("AftermapReview")
        self.iface, self.project = iface, QgsProject.instance()
        self.session: Session | None = None
        self.view: SessionView | None = None
        self.shown: int | None = None
        # The panel's own button draws one object. A tool that the user chose stays in hand.
        self.draws_one = False
        self.spotlight = Spotlight(iface.mapCanvas())
        # QGIS's tools signal in the middle of an edit, when the layer must not be saved yet.
        self.edited = QTimer(self)
        self.edited.setSingleShot(True)
        self.edited.timeout.connect(self._absorb)
        self.tuning = TuningBox(ensure_engine)
        self.tuning.ended.connect(self._refresh)
        self._build()
        self.keys = Keys(self.body, iface.mapCanvas(), self._actions())
        iface.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self)
        self.project.layersAdded.connect(self._list_layers)
        self.closed.connect(self.stop)
        self._list_layers()
        self._refresh()

    def offer(self) -> None:
        """Opens on the active layer, if that can be reviewed."""
        self._list_layers()
        if self.session is None and can_review(self.iface.activeLayer()):
            self.layers.setLayer(self.iface.activeLayer())
        self.setUserVisible(True)

    def start(self) -> None:
        layer = self._chosen()
        try:
            if layer is None or (needs_saving(layer) and not self._save(layer)):
                return
            self.session = Session(layer, self.order.currentData())
        except (AftermapError, OSError) as error:
            self.problem.setText(str(error))
            return
        self.view = SessionView(self.session, self.keys.actions)
        self.column.insertWidget(2, self.view)
        self.form_was = _set_form(layer, Qgis.AttributeFormSuppression.On)
        for signal, slot in self._links(layer):
            signal.connect(slot)
        self.iface.setActiveLayer(layer)
        self.spotlight.unfill(layer)
        self._do(lambda session: None)

    def stop(self) -> None:
        if self.session is None or self.view is None:
            return
        layer = self.session.layer
        self.tuning.cancel()
        self._do(Session.absorb)
        for signal, slot in self._links(layer):
            signal.disconnect(slot)
        _set_form(layer, self.form_was)
        if layer.isEditable() and not layer.isModified():
            layer.commitChanges()
        self.spotlight.unfill(None)
        self.view.hide()
        self.view.deleteLater()
        self.session = self.view = None
        self._refresh()

    def unload(self) -> None:
        self.stop()
        self.project.layersAdded.disconnect(self._list_layers)
        self.spotlight.remove()
        self.iface.removeDockWidget(self)
        self.deleteLater()

    def _build(self) -> None:
        self.layers, self.order, self.body = QgsMapLayerComboBox(), QComboBox(), QWidget()
        self.order.addItem(tr("Least certain first"), Order.LEAST_CERTAIN)
        self.order.addItem(tr("Most severe first"), Order.MOST_SEVERE)
        self.order.addItem(tr("Random sample"), Order.SAMPLE)
        self.order.currentIndexChanged.connect(lambda: self._do(Session.set_order, self.order.currentData()))
        self.layers.layerChanged.connect(self._refresh)
        self.switch = button("", lambda: self.stop() if self.session else self.start())
        self.hint, self.problem = plain_label(), plain_label()
        self.problem.setStyleSheet("color: #c62828")
        form = QFormLayout()
        form.addRow(tr("Layer"), self.layers)
        form.addRow(tr("Order"), self.order)
        self.column = QVBoxLayout(self.body)
        self.column.addLayout(form)
        for widget in (self.switch, self.problem, self.hint):
            self.column.addWidget(widget)
        self.column.addStretch()
        self.column.addWidget(self.tuning)
        self.body.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        scroll = QScrollArea()
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setWidgetResizable(True)
        scroll.setWidget(self.body)
        scroll.setMinimumWidth(48 * self.fontMetrics().averageCharWidth())
        self.setWidget(scroll)

    def _actions(self) -> dict[str, Callable[[], object]]:
        return {
            **dict.fromkeys(("Return", "Enter", "C"), partial(self._do, Session.confirm)),
            **dict.fromkeys(("X", "Del"), partial(self._do, Session.reject)),
            **dict.fromkeys(("Z", "Ctrl+Z"), partial(self._do, Session.undo)),
            **{str(number + 1): partial(self._do, self._grade, number) for number in range(9)},
            "Left": partial(self._do, Session.step, -1),
            "Right": partial(self._do, Session.step, 1),
            "D": partial(self._do, self._draw),
            "H": partial(self._do, self._hide),
        }

    def _links(self, layer: QgsVectorLayer) -> list[tuple[pyqtBoundSignal, Callable[..., object]]]:
        return [
            (self.project.layerWillBeRemoved[str], self._release),
            (layer.layerModified, self._note_edit),
            (layer.editCommandEnded, self._note_edit),
            (layer.selectionChanged, self._pick),
        ]

    def _do(self, action: Callable[..., object], *arguments: object) -> None:
        """Applies an action to the session, and shows what follows."""
        if self.session is not None:
            self.problem.clear()
            try:
                action(self.session, *arguments)
            except AftermapError as error:
                self.problem.setText(str(error))
            self.edited.stop()
            self._refresh()
            if self.iface.mapCanvas() is not self.iface.mainWindow().focusWidget():
                self.body.setFocus()

    def _refresh(self) -> None:
        session = self.session
        self.keys.active = session is not None
        self.layers.setEnabled(session is None)
        self.switch.setText(tr("Finish") if session else tr("Start the review"))
        self.switch.setEnabled(self._chosen() is not None)
        self.hint.setVisible(session is None)
        self.hint.setText(_hint(self._chosen()))
        self.tuning.serve(session)
        current = session.current if session else None
        feature = session.layer.getFeature(current) if session and current is not None else None
        if session and feature:
            self.spotlight.show(session.layer, feature.geometry(), zoom=current != self.shown)
        else:
            self.spotlight.clear()
        self.shown = current
        if self.view:
            self.view.refresh(feature)

    def _chosen(self) -> QgsVectorLayer | None:
        """The list holds a new layer for a moment before it is sorted out."""
        layer = self.layers.currentLayer()
        return layer if can_review(layer) else None

    def _list_layers(self) -> None:
        self.layers.setExceptedLayerList(
            [layer for layer in self.project.mapLayers().values() if not can_review(layer)]
        )

    def _save(self, layer: QgsVectorLayer) -> bool:
        name = "buildings" if layer.geometryType() == Qgis.GeometryType.Polygon else "ruptures"
        beside = None if is_temporary(layer) else file_of(layer)
        folder = beside.parent if beside else Path(self.project.homePath() or Path.home())
        # Nothing is replaced: in an existing file the layer gets a name of its own.
        options = QFileDialog.Option.DontConfirmOverwrite
        title, suggested = tr("Save the layer before its review"), str(folder / f"{name}.gpkg")
        chosen, _ = QFileDialog.getSaveFileName(self, title, suggested, "GeoPackage (*.gpkg)", options=options)
        if chosen:
            save_for_review(layer, Path(chosen if chosen.lower().endswith(".gpkg") else f"{chosen}.gpkg"), name)
        return bool(chosen)

    def _release(self, layer_id: str) -> None:
        if self.session and self.session.layer.id() == layer_id:
            self.stop()

    def _note_edit(self) -> None:
        self.edited.start()

    def _absorb(self) -> None:
        if self.session and self.session.layer.isModified() and not self.session.layer.isEditCommandActive():
            self._do(self._take_edits)

    def _take_edits(self, session: Session) -> None:
        if session.absorb():
            # The user has just framed it.
            self.shown = session.current
            self.body.setFocus()
            if self.draws_one:
                self.draws_one = False
                self.iface.actionPan().trigger()

    def _pick(self) -> None:
        if self.session and self.session.layer.selectedFeatureCount() == 1:
            self.shown = self.session.layer.selectedFeatureIds()[0]
            self._do(Session.show, self.shown)

    def _grade(self, session: Session, number: int) -> None:
        if self.view and number < len(self.view.grades):
            session.grade(self.view.grades[number].name)

    def _draw(self, session: Session) -> None:
        session.journal.edit()
        self.iface.setActiveLayer(session.layer)
        self.iface.actionAddFeature().trigger()
        self.draws_one = True

    def _hide(self, session: Session) -> None:
        node = self.project.layerTreeRoot().findLayer(session.layer)
        if node:
            node.setItemVisibilityChecked(not node.itemVisibilityChecked())


def _set_form(layer: QgsVectorLayer, mode: Qgis.AttributeFormSuppression) -> Qgis.AttributeFormSuppression:
    """Whether drawing an object opens its form. Returns the earlier setting."""
    config = layer.editFormConfig()
    earlier = config.suppress()
    config.setSuppress(mode)
    layer.setEditFormConfig(config)
    return earlier


def _hint(layer: QgsVectorLayer | None) -> str:
    if layer is None:
        return tr("Map buildings or ruptures first, or add such a result to the project.")
    saved = tr("One key confirms, regrades or rejects each object. Every decision is saved at once, and can be undone.")
    return f"{saved}\n\n{tr('This layer will first be saved to a GeoPackage.')}" if needs_saving(layer) else saved
