"""Versions, the device and a self-test, to paste into a bug report."""

from __future__ import annotations

import platform

from qgis.core import Qgis, QgsApplication, QgsTask
from qgis.PyQt.QtCore import qVersion
from qgis.PyQt.QtWidgets import QDialogButtonBox, QVBoxLayout, QWidget

from .. import version
from ..errors import AftermapError, Cancelled
from ..i18n import tr
from ..processing.installer import self_test
from ..processing.worker import required_python
from .setup import EngineDialog, Log, keep_until_done


class AboutDialog(EngineDialog):
    def __init__(self, parent: QWidget | None) -> None:
        super().__init__(parent, tr("About Aftermap"))
        self.log.setPlainText(
            f"Aftermap: {version()}\nQGIS: {Qgis.version()}, Qt {qVersion()}, Python {platform.python_version()}"
        )
        copy = self.buttons.addButton(tr("Copy"), QDialogButtonBox.ButtonRole.ActionRole)
        copy.clicked.connect(lambda: QgsApplication.clipboard().setText(self.log.toPlainText()))
        layout = QVBoxLayout(self)
        layout.addWidget(self.log)
        layout.addWidget(self.buttons)
        task = QgsTask.fromFunction(tr("Testing the engine."), _test, self.feedback)
        keep_until_done(task, self.feedback)
        QgsApplication.taskManager().addTask(task)


def _test(_task: QgsTask, log: Log) -> None:
    try:
        log.pushInfo(self_test(required_python(), log))
    except (AftermapError, Cancelled, OSError) as error:
        log.pushInfo(str(error))
