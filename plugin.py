"""What QGIS loads: the Processing provider and, where there is a window, the toolbar."""

from __future__ import annotations

from qgis.core import QgsApplication
from qgis.gui import QgisInterface
from qgis.PyQt.QtCore import QCoreApplication

from .i18n import install_translator
from .processing import worker
from .processing.provider import Provider
from .ui.toolbar import Toolbar


class Plugin:
    def __init__(self, iface: QgisInterface | None) -> None:
        self.iface = iface
        self.provider: Provider | None = None
        self.toolbar: Toolbar | None = None
        self.translator = install_translator()

    def initProcessing(self) -> None:
        """All that `qgis_process` calls."""
        if self.provider is None:
            self.provider = Provider()
            QgsApplication.processingRegistry().addProvider(self.provider)

    def initGui(self) -> None:
        self.initProcessing()
        self.toolbar = Toolbar(self.iface)

    def unload(self) -> None:
        worker.stop_all()
        if self.toolbar is not None:
            self.toolbar.unload()
        if self.provider is not None:
            QgsApplication.processingRegistry().removeProvider(self.provider)
        self.provider = self.toolbar = None
        QCoreApplication.removeTranslator(self.translator)
