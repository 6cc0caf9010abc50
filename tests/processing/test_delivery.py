import gc
import resource
import sqlite3
from contextlib import closing

import processing
import pytest
from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsFeature,
    QgsFillSymbol,
    QgsGeometry,
    QgsProcessingException,
    QgsProcessingParameterFeatureSink,
    QgsRendererCategory,
    QgsVectorLayer,
)

from aftermap.processing.algorithm import Algorithm
from aftermap.processing.delivery import Destination
from aftermap.processing.writing import layer_names, write_layer


def squares(*reviews):
    layer = QgsVectorLayer("Polygon?crs=EPSG:32647&field=fid:integer&field=review:string", "squares", "memory")
    for index, review in enumerate(reviews):
        feature = QgsFeature(layer.fields())
        feature.setAttributes([7, review])
        feature.setGeometry(QgsGeometry.fromWkt(f"POLYGON(({index} 0,{index + 1} 0,{index} 1,{index} 0))"))
        layer.dataProvider().addFeature(feature)
    layer.setRenderer(QgsCategorizedSymbolRenderer("review", [QgsRendererCategory("pending", QgsFillSymbol(), "")]))
    return layer


class Deliver(Algorithm):
    count = 2

    def name(self):
        return "deliver"

    def displayName(self):
        return "Deliver"

    def initAlgorithm(self, config=None):
        self.add(QgsProcessingParameterFeatureSink("OUTPUT", "Output"))

    def gather(self, parameters, context):
        self.output = Destination(self, parameters, "OUTPUT", context, "squares")

    def execute(self, parameters, context, feedback):
        return {"OUTPUT": self.output.deliver(squares(*["pending"] * self.count), context, feedback, "Two squares")}


def deliver(destination, runner=processing.run):
    return runner(Deliver().create(), {"OUTPUT": str(destination)})["OUTPUT"]


def values(source, field="review"):
    return [feature[field] for feature in QgsVectorLayer(str(source)).getFeatures()]


@pytest.mark.parametrize("name", ["a.gpkg", "a.shp", "a.geojson", "a.fgb", "地震 ção/a b.gpkg"])
def test_a_file_keeps_its_style_and_a_repeated_fid(tmp_path, name):
    for _ in range(2):
        assert deliver(tmp_path / name) == str(tmp_path / name)
    assert values(tmp_path / name, "fid") == [7, 7]
    assert QgsVectorLayer(str(tmp_path / name)).renderer().type() == "categorizedSymbol"
    assert not list(tmp_path.rglob(".*"))


@pytest.mark.parametrize("name", [None, "a.gpkg"])
def test_every_loaded_result_is_named_and_styled(tmp_path, project, name):
    for count in range(20):
        deliver(tmp_path / f"{count}{name}" if name else "TEMPORARY_OUTPUT", processing.runAndLoadResults)
        gc.collect()
    layers = project.mapLayers().values()
    assert [(layer.name(), layer.renderer().type(), layer.featureCount()) for layer in layers] == [
        ("Two squares", "categorizedSymbol", 2)
    ] * 20


def test_other_layers_of_an_open_geopackage_survive(tmp_path, project):
    path = tmp_path / "survey.gpkg"
    write_layer(squares("confirmed"), path, "survey")
    opened = project.addMapLayer(QgsVectorLayer(f"{path}|layername=survey"))
    assert deliver(path) == f"{path}|layername=squares"
    assert deliver(f"ogr:dbname='{path}' table=\"named\" (geom)") == f"{path}|layername=named"
    assert sorted(layer_names(path)) == ["named", "squares", "survey"]
    assert [feature["review"] for feature in opened.getFeatures()] == ["confirmed"]


@pytest.mark.parametrize("name", ["a.gpkg", "a.shp", "a.geojson"])
def test_reviewed_work_is_never_replaced(tmp_path, name):
    write_layer(squares("pending", "rejected"), tmp_path / name, "Squares")
    with pytest.raises(QgsProcessingException, match="reviewed work"):
        deliver(tmp_path / name)
    assert values(tmp_path / name) == ["pending", "rejected"]


def test_a_layer_with_unsaved_edits_is_not_replaced(tmp_path, project):
    layer = project.addMapLayer(QgsVectorLayer(deliver(tmp_path / "a.gpkg"), "mine"))
    layer.startEditing()
    layer.changeAttributeValue(1, layer.fields().indexOf("review"), "confirmed")
    with pytest.raises(QgsProcessingException, match="being edited"):
        deliver(tmp_path / "a.gpkg")
    layer.rollBack()


def test_a_locked_geopackage_keeps_its_layer(tmp_path, monkeypatch):
    monkeypatch.setenv("SQLITE_BUSY_TIMEOUT", "10")
    path = tmp_path / "a.gpkg"
    write_layer(squares("pending"), path, "squares")
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(QgsProcessingException, match="locked"):
            deliver(path)
    assert values(path) == ["pending"]
    assert values(deliver(path)) == ["pending", "pending"]


@pytest.mark.parametrize("name", ["a.gpkg", "a.shp", "a.geojson", "a.fgb", "a.csv"])
def test_without_room_the_earlier_output_survives(tmp_path, monkeypatch, name):
    deliver(tmp_path / name)
    files = sorted(tmp_path.iterdir())
    monkeypatch.setattr(Deliver, "count", 3000)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, limits[1]))
    try:
        with pytest.raises(QgsProcessingException, match="Could not write"):
            deliver(tmp_path / name)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert sorted(tmp_path.iterdir()) == files
    assert values(tmp_path / name) == ["pending", "pending"]


def test_a_file_that_is_no_geopackage_is_left_alone(tmp_path):
    path = tmp_path / "notes.gpkg"
    path.write_text("field notes")
    with pytest.raises(QgsProcessingException, match=r"notes\.gpkg"):
        deliver(path)
    assert path.read_text() == "field notes"
