"""The one-click set-up that the first run offers."""

from __future__ import annotations

from qgis.core import QgsApplication, QgsProcessingAlgRunnerTask, QgsProcessingContext, QgsProcessingFeedback, QgsTask
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtGui import QIcon
from qgis.PyQt.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLabel,
    QPlainTextEdit,
    QProgressBar,
    QVBoxLayout,
    QWidget,
)

from ..i18n import tr
from ..processing.environment import engine_python, home
from ..processing.index import configured_index
from ..processing.uv import AUTO, download_gigabytes, torch_build


class Log(QgsProcessingFeedback):
    """Carries a background run's messages to the window."""

    said = pyqtSignal(str)

    def pushInfo(self, text: str) -> None:
        self.said.emit(text)

    pushWarning = pushConsoleInfo = pushInfo

    def reportError(self, text: str, fatalError: bool = False) -> None:
        self.said.emit(text)


class EngineDialog(QDialog):
    """A log of one background job at a time. Closing the window cancels the job."""

    def __init__(self, parent: QWidget | None, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.log = QPlainTextEdit(readOnly=True)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.buttons.rejected.connect(self.reject)
        self.feedback = Log()
        self.feedback.said.connect(self.log.appendPlainText)
        self.resize(560, 380)

    def reject(self) -> None:
        self.feedback.cancel()
        super().reject()


class SetupDialog(EngineDialog):
    def __init__(self, parent: QWidget | None) -> None:
        super().__init__(parent, tr("Set up Aftermap"))
        message = tr(
            "Aftermap runs its models on this computer, in an engine that is installed once. "
            "That takes a download of about {size:g} GB. QGIS itself is not changed.\n\nFolder: {folder}"
        )
        size = download_gigabytes(torch_build(AUTO, configured_index()))
        text = QLabel(message.format(size=size, folder=home()), wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.progress = QProgressBar(value=0)
        self.feedback.progressChanged.connect(self._show_progress)
        action = QDialogButtonBox.ButtonRole.ActionRole
        self.install = self.buttons.addButton(tr("Check and repair") if engine_python() else tr("Install"), action)
        self.install.clicked.connect(lambda: self.start({}))
        self.install.setDefault(True)
        self.offline = self.buttons.addButton(tr("Use an offline bundle…"), action)
        self.offline.clicked.connect(self._choose_bundle)
        self.leave = self.buttons.button(QDialogButtonBox.StandardButton.Close)
        layout = QVBoxLayout(self)
        for widget in (text, self.progress, self.log, self.buttons):
            layout.addWidget(widget)

    def start(self, parameters: dict[str, object]) -> None:
        algorithm, context = QgsApplication.processingRegistry().algorithmById("aftermap:setup"), QgsProcessingContext()
        task = QgsProcessingAlgRunnerTask(algorithm, parameters, context, self.feedback)
        keep_until_done(task, context, self.feedback)
        task.executed.connect(self._finish)
        self._set_busy(True)
        QgsApplication.taskManager().addTask(task)

    def _choose_bundle(self) -> None:
        path, _ = QFileDialog.getOpenFileName(self, tr("Offline bundle"), "", tr("ZIP files") + " (*.zip)")
        if path:
            self.start({"BUNDLE": path})

    def _show_progress(self, percent: float) -> None:
        self.progress.setMaximum(100)
        self.progress.setValue(round(percent))

    def _set_busy(self, busy: bool) -> None:
        self.install.setEnabled(not busy)
        self.offline.setEnabled(not busy)
        self.leave.setText(tr("Cancel") if busy else tr("Close"))
        self.progress.setMaximum(0 if busy else 100)

    def _finish(self, succeeded: bool, _results: object) -> None:
        self._set_busy(False)
        self.progress.setValue(100 if succeeded else 0)
        if succeeded:
            self.log.appendPlainText(tr("The engine is ready."))
            self.install.hide()
            self.offline.hide()
            self.leave.setText(tr("Continue"))
            self.leave.setIcon(QIcon())
            self.leave.setFocus()


def keep_until_done(task: QgsTask, *needed: object) -> None:
    """A task outlives a closed dialog, and QGIS crashes if Python frees what the task still uses."""
    key = id(task)
    _running[key] = task, *needed
    task.destroyed.connect(lambda *_: _running.pop(key, None))


_running: dict[int, tuple[object, ...]] = {}
