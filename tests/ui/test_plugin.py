import pytest
from qgis.core import QgsApplication
from qgis.gui import QgsMessageBar
from qgis.PyQt.QtCore import QEventLoop
from qgis.PyQt.QtWidgets import QMainWindow, QMenu

from aftermap import version
from aftermap.processing.environment import engine_python
from aftermap.ui.about import AboutDialog
from aftermap.ui.setup import SetupDialog
from aftermap.ui.toolbar import Toolbar


class Window(QMainWindow):
    """The part of QGIS's interface that the toolbar uses."""

    def __init__(self):
        super().__init__()
        self.menu, self.bar = QMenu(self), QgsMessageBar(self)

    def mainWindow(self):
        return self

    def messageBar(self):
        return self.bar

    def addPluginToMenu(self, _name, action):
        self.menu.addAction(action)

    def removePluginMenu(self, _name, action):
        self.menu.removeAction(action)


@pytest.fixture
def no_engine(tmp_path, monkeypatch):
    monkeypatch.setenv("AFTERMAP_HOME", str(tmp_path))


def finish_tasks():
    loop = QEventLoop()
    QgsApplication.taskManager().allTasksFinished.connect(loop.quit)
    loop.exec()
    QgsApplication.processEvents()


def test_without_an_engine_the_toolbar_offers_the_setup_and_unloads_cleanly(no_engine):
    window = Window()
    toolbar = Toolbar(window)
    assert "engine" in window.bar.currentItem().text()
    assert "Set up the engine…" in [action.text() for action in window.menu.actions()]
    toolbar.unload()
    assert not window.menu.actions() and not window.bar.items()


def test_a_failed_setup_says_why_and_can_be_tried_again(no_engine, tmp_path):
    (tmp_path / "photos.zip").write_text("no bundle")
    dialog = SetupDialog(None)
    dialog.start({"BUNDLE": str(tmp_path / "photos.zip")})
    assert not dialog.install.isEnabled()
    finish_tasks()
    assert "photos.zip is no Aftermap bundle" in dialog.log.toPlainText()
    assert dialog.install.isEnabled() and engine_python() is None


def test_about_gives_versions_the_device_and_the_self_test():
    dialog = AboutDialog(None)
    finish_tasks()
    for fact in (f"Aftermap: {version()}", "QGIS: 3", "torch: ", "Device: ", "Self-test: passed"):
        assert fact in dialog.log.toPlainText()
