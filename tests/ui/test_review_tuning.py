from pathlib import Path

import pytest
from qgis.core import QgsApplication, QgsRasterLayer, QgsVectorLayer
from qgis.PyQt.QtCore import Qt, QTimer
from qgis.PyQt.QtTest import QSignalSpy, QTest
from result_layers import records
from review_window import window as window

from aftermap.processing.train import Train


@pytest.fixture
def layer(window, project, run, scenes, tmp_path):
    """The model's own result, with a quarter of it confirmed."""
    imagery = project.addMapLayer(QgsRasterLayer(str(scenes / "village.tif"), "village"))
    path = run("buildings", INPUT=imagery, OUTPUT=str(tmp_path / "village.gpkg"), ASSESSED=None)["OUTPUT"]
    made = window.review(QgsVectorLayer(path))
    assert not window.panel.tuning.button.isEnabled()
    window.press(*["Return"] * max(6, made.featureCount() // 4))
    return made


def judge_training(monkeypatch, worse):
    """Seconds of training make a model better or worse by chance."""
    train = Train.execute
    monkeypatch.setattr(Train, "execute", lambda *arguments: {**train(*arguments), "WORSE": worse})


def fine_tune(window, keep_outlines=False, cancel=False):
    def answer():
        dialog = QgsApplication.activeModalWidget()
        dialog.minutes.setValue(0.02)
        offered.extend([dialog.keep.isChecked(), dialog.area.currentText()])
        dialog.keep.setChecked(keep_outlines)
        QTest.keyClick(dialog, Qt.Key.Key_Return)

    box, offered = window.panel.tuning, []
    ended = QSignalSpy(box.ended)
    QTimer.singleShot(0, answer)
    QTest.mouseClick(box.button, Qt.MouseButton.LeftButton)
    assert offered == [False, "The whole orthophoto"]
    if cancel:
        QTest.mouseClick(box.button, Qt.MouseButton.LeftButton)
    assert len(ended) or ended.wait(600_000)
    return box.status.text()


@pytest.mark.parametrize("keep_outlines", [False, True])
def test_the_rest_is_mapped_again_by_a_new_model_and_reviews_stay(window, layer, monkeypatch, keep_outlines):
    judge_training(monkeypatch, worse=False)
    before = records(layer.source())
    message = fine_tune(window, keep_outlines)
    after = records(layer.source())
    assert "were mapped again" in message and Path(message.split("model is ")[1]).exists()
    assert [row for row in after if row["review"] != "pending"] == [row for row in before if row["review"] != "pending"]
    assert any(row["model"] != before[0]["model"] for row in after)
    assert ([row["fid"] for row in after] == [row["fid"] for row in before]) == keep_outlines
    window.click(window.panel.view.buttons["Z"])
    assert records(layer.source()) == before


def test_cancel_or_a_worse_model_changes_nothing(window, layer, monkeypatch):
    monkeypatch.setattr(Train, "execute", lambda *_: {"WORSE": True})
    before = records(layer.source())
    assert "made the model worse" in fine_tune(window)
    monkeypatch.setattr(Train, "execute", lambda *_: {"WORSE": False, "OUTPUT": "unused"})
    assert fine_tune(window, cancel=True) == "Cancelled."
    assert records(layer.source()) == before
