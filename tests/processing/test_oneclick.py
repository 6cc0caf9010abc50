import csv
from pathlib import Path

import pytest
from osgeo import gdal
from qgis.core import (
    QgsApplication,
    QgsLayoutItemLabel,
    QgsMapRendererSequentialJob,
    QgsProcessingAlgRunnerTask,
    QgsProcessingException,
    QgsRasterLayer,
)
from qgis.PyQt.QtCore import QSizeF
from qgis.PyQt.QtTest import QSignalSpy
from result_layers import records


@pytest.fixture
def village(scenes):
    return scenes / "village.tif"


def one_click(run, project, ortho, folder, **options):
    results = run("oneclick", INPUT=str(ortho), report=str(folder / "report.pdf"), **options)
    (layout,) = project.layoutManager().layouts()
    return results, " ".join(item.currentText() for item in layout.items() if isinstance(item, QgsLayoutItemLabel))


def test_the_graph_is_listed_and_valid():
    graph = QgsApplication.processingRegistry().createAlgorithmById("aftermap:oneclick")
    assert graph.validate() == (True, [])
    assert not graph.flags() & graph.Flag.FlagHideFromToolbox


def test_from_orthophoto_to_report_in_one_geopackage(run, project, village, tmp_path):
    package = str(tmp_path / "all.gpkg")
    outputs = dict.fromkeys(("buildings", "ruptures", "assessed", "summary"), package)
    _, text = one_click(run, project, village, tmp_path, csv=str(tmp_path / "list.csv"), **outputs)
    houses, zones = records(f"{package}|layername=buildings"), records(f"{package}|layername=summary")
    assert sum(zone["buildings"] for zone in zones) == len(houses) > 0
    assert all(zone["assessed"] > 0 for zone in zones)
    with (tmp_path / "list.csv").open(encoding="utf-8-sig") as file:
        assert {row["uid"] for row in csv.DictReader(file)} == {h["uid"] for h in houses if h["damage"] != "intact"}
    assert "Surface ruptures" in text and "were not assessed" not in text
    assert (tmp_path / "report.pdf").stat().st_size > 50_000


def test_coarse_imagery_still_gives_buildings_and_a_report_that_says_so(run, project, village, tmp_path):
    gdal.Warp(str(tmp_path / "coarse.tif"), str(village), xRes=0.25, yRes=0.25, resampleAlg="average")
    results, text = one_click(run, project, tmp_path / "coarse.tif", tmp_path, ruptures=str(tmp_path / "ruptures.gpkg"))
    assert records(results["buildings"]) and Path(results["report"]).exists()
    assert "Ruptures were not assessed" in text and "cm or finer" in " ".join(text.split())
    assert not results["ruptures"] and not (tmp_path / "ruptures.gpkg").exists()


def test_the_layout_still_shows_imagery_when_the_background_thread_has_ended(
    project, context, feedback, village, tmp_path
):
    # In a CRS that no other test has put into QGIS's caches.
    gdal.Warp(str(tmp_path / "zone.tif"), str(village), dstSRS="EPSG:4542", xRes=0.25, yRes=0.25, dstAlpha=True)
    imagery = project.addMapLayer(QgsRasterLayer(str(tmp_path / "zone.tif")))
    graph = QgsApplication.processingRegistry().algorithmById("aftermap:oneclick")
    outputs = dict.fromkeys(("buildings", "ruptures", "assessed", "summary", "report"), "TEMPORARY_OUTPUT")
    task = QgsProcessingAlgRunnerTask(graph, {"INPUT": imagery, **outputs}, context, feedback)
    executed = QSignalSpy(task.executed)
    QgsApplication.taskManager().addTask(task)
    assert executed.wait(600_000) and executed[0][0], feedback.textLog()
    QgsApplication.taskManager().threadPool().waitForDone()
    view = project.layoutManager().layouts()[0].itemById("map")
    settings = view.mapSettings(view.extent(), QSizeF(100, 100), 96, True)
    settings.setLayers([imagery])
    preview = QgsMapRendererSequentialJob(settings)
    preview.start()
    preview.waitForFinished()
    assert preview.renderedImage().pixelColor(50, 50).alpha() == 255


def test_layers_load_in_an_order_in_which_none_hides_the_buildings(run, project, village, tmp_path):
    gdal.Warp(str(tmp_path / "coarse.tif"), str(village), xRes=0.25, yRes=0.25, resampleAlg="average")
    outputs = dict.fromkeys(("buildings", "assessed", "summary"), "TEMPORARY_OUTPUT")
    one_click(run, project, tmp_path / "coarse.tif", tmp_path, load=True, **outputs)
    names = [node.name() for node in project.layerTreeRoot().children() if not node.name().startswith("Report")]
    assert names == ["Buildings", "Assessed", "Summary"]


def test_any_other_failure_stops_the_graph(run, project, village, tmp_path):
    gdal.Translate(str(tmp_path / "grey.tif"), str(village), bandList=[1])
    with pytest.raises(QgsProcessingException):
        one_click(run, project, tmp_path / "grey.tif", tmp_path)
    assert not (tmp_path / "report.pdf").exists()
