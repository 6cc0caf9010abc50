"""The review panel's button that fine-tunes and maps again, with its dialog and progress."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from qgis.core import QgsMapLayerProxyModel, QgsProject, QgsRasterLayer
from qgis.gui import QgsFileWidget, QgsMapLayerComboBox
from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QProgressBar,
    QVBoxLayout,
    QWidget,
)

from ..i18n import tr
from ..review.remap import has_own_fields
from ..review.session import Session
from ..review.tuning import Choices, Tuning
from ..schema import PENDING
from .review_widgets import button, plain_label


class TuningDialog(QDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Fine-tune and map the rest again"))
        self.imagery, self.area = QgsMapLayerComboBox(), QgsMapLayerComboBox()
        self.imagery.setFilters(QgsMapLayerProxyModel.Filter.RasterLayer)
        if likely := _source_imagery(session):
            self.imagery.setLayer(likely)
        self.area.setFilters(QgsMapLayerProxyModel.Filter.PolygonLayer)
        self.area.setExceptedLayerList([session.layer])
        self.area.setAllowEmptyLayer(True, tr("The whole orthophoto"))
        self.area.setCurrentIndex(0)
        self.minutes = QDoubleSpinBox(minimum=0.01, maximum=600, decimals=2, value=5)
        self.model = QgsFileWidget()
        self.model.setFilter("*.safetensors")
        self.model.lineEdit().setPlaceholderText(tr("The default model"))
        self.keep = QCheckBox(tr("Keep the outlines, and only grade them again"))
        self.keep.setChecked(session.objects.are_buildings and has_own_fields(session))
        choices = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(choices.Ok | choices.Cancel, accepted=self.accept, rejected=self.reject)
        self.buttons.button(choices.Ok).setEnabled(self.imagery.currentLayer() is not None)
        form = QFormLayout(self)
        text = tr("The model learns from what you have reviewed, then replaces its answers for everything else.")
        form.addRow(plain_label(text))
        form.addRow(tr("Orthophoto"), self.imagery)
        form.addRow(tr("Area to map"), self.area)
        form.addRow(tr("Minutes of training"), self.minutes)
        form.addRow(tr("Start from"), self.model)
        if session.objects.are_buildings:
            form.addRow(self.keep)
        form.addRow(self.buttons)

    def choices(self) -> Choices:
        layers = self.imagery.currentLayer(), self.area.currentLayer()
        return Choices(layers[0], self.minutes.value(), self.keep.isChecked(), layers[1], self.model.filePath())


class TuningBox(QWidget):
    ended = pyqtSignal()

    def __init__(self, ensure_engine: Callable[[], bool]) -> None:
        super().__init__()
        self.ensure_engine = ensure_engine
        self.session: Session | None = None
        self.job: Tuning | None = None
        tip = tr("Teaches the model what you have reviewed so far. Reviewed objects are never changed.")
        self.button = button("", lambda: self.cancel() if self.job else self._ask(), tip)
        self.status, self.progress = plain_label(), QProgressBar()
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        for widget in (self.status, self.progress, self.button):
            column.addWidget(widget)

    def serve(self, session: Session | None) -> None:
        if session is not self.session:
            self.status.clear()
        self.session = session
        self.setVisible(session is not None)
        waiting = {state.review == PENDING for state in session.objects.states} if session else set()
        self.button.setEnabled(self.job is not None or waiting == {True, False})
        self.button.setText(tr("Cancel") if self.job else tr("Fine-tune and map the rest again"))
        self.progress.setVisible(self.job is not None)

    def cancel(self) -> None:
        if self.job:
            self.job.feedback.cancel()

    def _ask(self) -> None:
        if self.session is None or not self.ensure_engine():
            return
        dialog = TuningDialog(self.session, self)
        if dialog.exec():
            self.job = Tuning(self.session, dialog.choices())
            self.job.stage.connect(self.status.setText)
            self.job.ended.connect(self._end)
            self.job.feedback.progressChanged.connect(self._advance)
            self.progress.setValue(0)
            self.serve(self.session)
            self.job.start()
        dialog.deleteLater()

    def _advance(self, percent: float) -> None:
        self.progress.setValue(round(percent))

    def _end(self, message: str) -> None:
        self.job = None
        self.status.setText(message)
        self.serve(self.session)
        self.ended.emit()


def _source_imagery(session: Session) -> QgsRasterLayer | None:
    """The orthophoto that the objects name as their source."""
    index = session.layer.fields().lookupField("source")
    sources = {str(value) for value in session.layer.uniqueValues(index, 100)} if index >= 0 else set()
    for layer in QgsProject.instance().mapLayers().values():
        if isinstance(layer, QgsRasterLayer) and sources & {
            layer.name(),
            Path(layer.source()).name,
            Path(layer.source()).stem,
        }:
            return layer
    return None
