"""The toolbar and the menu."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from qgis.core import Qgis
from qgis.gui import QgisInterface, QgsMessageBarItem
from qgis.PyQt import sip
from qgis.PyQt.QtWidgets import QAction, QDialog, QPushButton

from ..i18n import tr
from ..processing.environment import engine_python
from ..processing.styling import icon
from .about import AboutDialog
from .oneclick import run_on_active_layer
from .review import ReviewPanel
from .setup import SetupDialog

MENU = "&Aftermap"


class Toolbar:
    def __init__(self, iface: QgisInterface) -> None:
        self.iface = iface
        self.bar = iface.addToolBar("Aftermap")
        self.bar.setObjectName("AftermapToolbar")
        self.actions: list[QAction] = []
        # Called when the plugin is unloaded.
        self.cleanups: list[Callable[[], object]] = []
        self.offer: QgsMessageBarItem | None = None
        self.panel: ReviewPanel | None = None
        one_click = partial(run_on_active_layer, iface, self.ensure_engine)
        self.add(tr("Map the active layer and make a report"), one_click, "oneclick")
        self.add(tr("Map damaged buildings…"), partial(self.open_algorithm, "aftermap:buildings"), "buildings")
        self.add(tr("Trace surface ruptures…"), partial(self.open_algorithm, "aftermap:ruptures"), "ruptures")
        self.add(tr("Review…"), self.review, "review")
        self.add(tr("Grade existing footprints…"), partial(self.open_algorithm, "aftermap:grade"))
        self.add(tr("Set up the engine…"), partial(self.show, SetupDialog))
        self.add(tr("About Aftermap…"), partial(self.show, AboutDialog))
        if engine_python() is None:
            self._offer_setup()

    def _offer_setup(self) -> None:
        """For those who start from the toolbox, where an algorithm cannot open a dialog."""
        bar = self.iface.messageBar()
        self.offer = bar.createMessage("Aftermap", tr("The engine has to be installed before the first map."))
        button = QPushButton(tr("Set up the engine…"))
        button.clicked.connect(lambda: self.show(SetupDialog))
        self.offer.layout().addWidget(button)
        bar.pushWidget(self.offer, Qgis.MessageLevel.Info, 0)
        self.cleanups.append(self._withdraw_offer)

    def _withdraw_offer(self) -> None:
        if self.offer is not None and not sip.isdeleted(self.offer):
            self.iface.messageBar().popWidget(self.offer)
        self.offer = None

    def add(self, text: str, slot: Callable[[], object], icon_name: str | None = None) -> QAction:
        """A menu entry, and with an icon also a button."""
        action = QAction(text, self.iface.mainWindow())
        action.triggered.connect(lambda: slot())
        self.iface.addPluginToMenu(MENU, action)
        if icon_name:
            action.setIcon(icon(icon_name))
            self.bar.addAction(action)
        self.actions.append(action)
        return action

    def ensure_engine(self) -> bool:
        """Offers the set-up if it is needed. False if there is still no engine."""
        if engine_python() is None:
            self.show(SetupDialog)
        return engine_python() is not None

    def show(self, kind: type[QDialog]) -> None:
        dialog = kind(self.iface.mainWindow())
        dialog.exec()
        dialog.deleteLater()
        if engine_python() is not None:
            self._withdraw_offer()

    def open_algorithm(self, identifier: str, parameters: dict[str, object] | None = None) -> None:
        from processing import execAlgorithmDialog

        if self.ensure_engine():
            execAlgorithmDialog(identifier, parameters or {})

    def review(self) -> None:
        if self.panel is None:
            self.panel = ReviewPanel(self.iface, self.ensure_engine)
            self.cleanups.append(self.panel.unload)
        self.panel.offer()

    def unload(self) -> None:
        for cleanup in self.cleanups:
            cleanup()
        for action in self.actions:
            self.iface.removePluginMenu(MENU, action)
            action.deleteLater()
        self.bar.deleteLater()
