"""The toolbar button that runs the whole graph on the active layer."""

from __future__ import annotations

from collections.abc import Callable

from qgis.core import Qgis, QgsProject, QgsRasterLayer
from qgis.gui import QgisInterface
from qgis.PyQt.QtCore import QUrl
from qgis.PyQt.QtGui import QDesktopServices

from ..i18n import tr
from .review_widgets import button

# The running task uses the dialog's feedback and context. Were Python to collect them, QGIS would crash.
_open: set[object] = set()


def run_on_active_layer(iface: QgisInterface, ensure_engine: Callable[[], bool]) -> None:
    """In Processing's own dialog, which gives progress, the log and Cancel. It waits if it needs more from the user."""
    from processing import createAlgorithmDialog

    if not ensure_engine():
        return
    layer = iface.activeLayer()
    is_raster = isinstance(layer, QgsRasterLayer)
    dialog = createAlgorithmDialog("aftermap:oneclick", {"INPUT": layer} if is_raster else {})

    def finished(succeeded: bool, results: dict[str, str]) -> None:
        if succeeded and "report" in results:
            # The zones would hide the imagery and the buildings, which are looked at first.
            if zones := QgsProject.instance().layerTreeRoot().findLayer(results["summary"]):
                zones.setItemVisibilityChecked(False)
                zones.setExpanded(False)
            _offer(iface, results["report"])

    _open.add(dialog)
    dialog.destroyed.connect(lambda: _open.discard(dialog))
    dialog.algorithmFinished.connect(finished)
    dialog.show()
    # A web service needs an extent.
    if is_raster and layer.width():
        dialog.runButton().click()


def _offer(iface: QgisInterface, report: str) -> None:
    message = iface.messageBar().createMessage(
        "Aftermap", tr("The report is ready. Its layout is in Project ▸ Layouts.")
    )
    message.layout().addWidget(button(tr("Open the PDF"), lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(report))))
    iface.messageBar().pushWidget(message, Qgis.MessageLevel.Success, 0)
