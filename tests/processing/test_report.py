import csv
import shutil
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import (
    QgsDistanceArea,
    QgsLayoutExporter,
    QgsLayoutItemLabel,
    QgsLayoutItemManualTable,
    QgsPointXY,
    QgsProcessingException,
    QgsProject,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QSize
from result_layers import areas, box, buildings, layer_of, line, orthophoto, ruptures, site

from aftermap.cards import model_path, read_card
from aftermap.report.sheet import BOTTOM, wrapped

VILLAGE = [
    (box(10, 10), "intact"),
    (box(30, 10), "slight"),
    (box(50, 10), "severe", {"review": "changed", "predicted": "slight"}),
    (box(60, 80, 30, 30), "collapsed", {"confidence": 0.9}),
    (box(80, 10), "collapsed", {"confidence": 0.5}),
    (box(10, 150, 30, 30), "collapsed", {"review": "rejected"}),
]
CRACKS = [line((20, 40), (50, 80)), line((30, 40), (60, 80))]
AWKWARD = "=鲁甸 <b>&amp; [% 6*7 %] $CURRENT_DATE زلزال"
KML = "{http://www.opengis.net/kml/2.2}"


@pytest.fixture
def report(run, project, tmp_path):
    imagery = orthophoto(tmp_path / "flight.tif")

    def make(**options):
        paths = {
            name: str(tmp_path / f"report.{suffix}")
            for name, suffix in [("OUTPUT", "pdf"), ("KMZ", "kmz"), ("CSV", "csv")]
        }
        return project.layoutManager().layoutByName(run("report", INPUT=imagery, **{**paths, **options})["LAYOUT"])

    return make


def words(layout):
    labels = [item.currentText() for item in layout.items() if isinstance(item, QgsLayoutItemLabel)]
    return " ".join(" ".join(labels).split())


def tables(layout):
    found = [frame for frame in layout.multiFrames() if isinstance(frame, QgsLayoutItemManualTable)]
    assert all(frame.totalSize().height() <= frame.frame(0).rect().height() + 0.01 for frame in found), (
        "rows are cut off"
    )
    return [[cell.content() for cell in row] for frame in found for row in frame.tableContents()]


def colour_at(layout, x, y):
    """Of the front page's map, at metres from the site."""
    view, place = layout.itemById("map"), areas([box(x, y, 0.1, 0.1)], crs=layout.itemById("map").crs())
    point = view.mapToScene(view.mapToItemCoords(place.extent().center().toQPointF()))
    image = QgsLayoutExporter(layout).renderPageToImage(0, QSize(420, 594))
    return np.array(image.pixelColor(round(point.x() * 2), round(point.y() * 2)).getRgb()[:3])


def test_the_report_gives_totals_maps_pictures_and_limits(report, tmp_path):
    card = read_card(model_path("buildings"))
    houses = buildings([(shape, grade, {**dict(*values), "model": card.label}) for shape, grade, *values in VILLAGE])
    layout = report(BUILDINGS=houses, RUPTURES=ruptures(CRACKS), ASSESSED=[areas([box(0, 0, 100, 200), box(190, 0)])])
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")
    for row in ["Collapsed", "2", "40%", "1,000 m²"], ["Total", "5", "", "1,300 m²"], ["Mean strike", "37°"]:
        assert row in tables(layout)
    text = words(layout)
    for phrase in "3 (60%)", "2.01 ha assessed", "2 of 6 reviewed (33%)", "1 Collapsed", "3 Severe", *card.limits:
        assert phrase.replace("`", "") in text
    assert all(layout.itemById(name) for name in ("map legend", "map scale", "map north", "rose", "grades chart"))
    green, red = np.array([40, 140, 40]), np.array([140, 10, 60])
    assert colour_at(layout, 75, 95) == pytest.approx(0.7 * red + 0.3 * green, abs=4)
    assert colour_at(layout, 25, 165) == pytest.approx(green, abs=4), "a rejected building is not drawn"
    assert colour_at(layout, 150, 100).min() > 130, "ground that was not assessed is veiled"


def test_the_scale_bar_is_true_in_web_mercator_without_an_ellipsoid(report):
    layout = report(BUILDINGS=buildings(VILLAGE, crs="EPSG:3857"))
    view, bar = layout.itemById("map"), layout.itemById("map scale")
    ruler = QgsDistanceArea()
    ruler.setSourceCrs(view.crs(), layout.project().transformContext())
    ruler.setEllipsoid("WGS84")
    extent = view.extent()
    across = ruler.measureLine(*(QgsPointXY(x, extent.yMinimum()) for x in (extent.xMinimum(), extent.xMaximum())))
    assert (extent.width(), bar.mapUnitsPerScaleBarUnit()) == pytest.approx((across, 1), 1e-4)


def test_a_photo_without_georeferencing_has_true_sizes_and_no_kmz(run, project, tmp_path):
    gdal.GetDriverByName("GTiff").Create(str(tmp_path / "photo.tif"), 2000, 1000, 3)
    houses = buildings([(box(100, -300, 200, 200), "severe", {"area_m2": 100.0})], crs="", at=False)
    files = {"OUTPUT": str(tmp_path / "photo.pdf"), "KMZ": str(tmp_path / "photo.kmz")}
    layout = project.layoutManager().layoutByName(
        run("report", INPUT=str(tmp_path / "photo.tif"), BUILDINGS=houses, **files)["LAYOUT"]
    )
    assert ["Severe", "1", "100%", "100 m²"] in tables(layout) and "5 cm pixels" in words(layout)
    bar = layout.itemById("map scale")
    assert (bar.unitsPerSegment(), bar.mapUnitsPerScaleBarUnit()) == pytest.approx((200, 20))
    assert not (tmp_path / "photo.kmz").exists()


def test_not_assessed_is_not_none_found(report, tmp_path):
    assert "Ruptures were not assessed" in words(report(BUILDINGS=buildings(VILLAGE)))
    nothing = words(report(BUILDINGS=buildings([]), RUPTURES=ruptures([])))
    assert "No ruptures were found" in nothing and "were not assessed" not in nothing
    (tmp_path / "report.csv").unlink()
    assert "Buildings were not assessed" in words(report(RUPTURES=ruptures(CRACKS)))
    assert not (tmp_path / "report.csv").exists()


def test_field_lists_hold_the_damaged_buildings_worst_first(report, tmp_path):
    report(BUILDINGS=buildings(VILLAGE, crs="EPSG:4543"))
    with (tmp_path / "report.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [(row["number"], row["uid"]) for row in rows] == [("1", "b3"), ("2", "b4"), ("3", "b2"), ("4", "b1")]
    middle = areas([VILLAGE[3][0]], crs="EPSG:4326").extent().center()
    assert (float(rows[0]["longitude"]), float(rows[0]["latitude"])) == pytest.approx(
        (middle.x(), middle.y()), abs=1e-6
    )
    kmz = gdal.OpenEx(f"/vsizip/{{{tmp_path / 'report.kmz'}}}/doc.kml")
    folders = {layer.GetName(): layer.GetFeatureCount() for layer in map(kmz.GetLayer, range(kmz.GetLayerCount()))}
    assert folders == {"Collapsed": 2, "Severe": 1, "Slight": 1}
    first = kmz.GetLayerByName("Collapsed").GetNextFeature()
    assert first.GetGeometryRef().Area() == pytest.approx(
        areas([VILLAGE[3][0]], crs="EPSG:4326").getFeature(1).geometry().area(), 0.01
    )
    assert first.GetGeometryRef().GetGeometryRef(0).GetPoint_2D() == pytest.approx((middle.x(), middle.y()), abs=1e-6)


def test_titles_and_names_stay_text_everywhere(report, tmp_path):
    zones = areas([box(0, 0, 200, 200), box(300, 0)], [AWKWARD, "far\x07"])
    houses = buildings([*VILLAGE, (box(100, 100), "[% 6*7 %]")])
    layout = report(BUILDINGS=houses, TITLE=AWKWARD, ZONES=zones, ASSESSED=[areas([box(-1, -1, 202, 202)])])
    assert layout.itemById("title").currentText().replace("\n", " ") == AWKWARD
    assert not any(word == "42" for word in words(layout).split())
    assert any(row[0].startswith(AWKWARD[:20]) and row[-1] == "100%" for row in tables(layout))
    assert ["far\x07", "–", "–", "–", "–", "0%"] in tables(layout)
    with (tmp_path / "report.csv").open(encoding="utf-8-sig") as file:
        assert {row["zone"] for row in csv.DictReader(file)} == {f"'{AWKWARD}"}
    document = ElementTree.fromstring(ZipFile(tmp_path / "report.kmz").read("doc.kml"))
    assert document.findtext(f".//{KML}name") == AWKWARD
    assert "鲁甸 &lt;b&gt;&amp;amp;" in document.findtext(f".//{KML}description")


def test_long_text_without_spaces_wraps_and_nothing_runs_off_a_page(report):
    title = "鲁甸地震😀" * 30
    assert len(lines := wrapped(title, 19, 180)) > 2 and "".join(lines) == title
    houses = buildings([(box(12 * number, 0), "severe") for number in range(15)])
    zones = areas([box(12 * number, 0) for number in range(15)])
    layout = report(BUILDINGS=houses, RUPTURES=ruptures(CRACKS), ZONES=zones, TITLE=title)
    items = [item for item in layout.items() if getattr(item, "type", int)() > 65536 and hasattr(item, "pagePos")]
    bottoms = [item.pagePos().y() + item.rect().height() for item in items if 0 < item.pagePos().y() < BOTTOM]
    assert len(bottoms) > 50 and max(bottoms) < BOTTOM + 3


def test_a_random_sample_corrects_the_totals(report):
    fields = dict.fromkeys(("damage", "predicted", "review", "rnd_sample"), str)
    states = [("severe", "severe", "pending", None)] * 80 + [("severe", "severe", "confirmed", "drawn")] * 10
    states += [("intact", "severe", "changed", "drawn")] * 10
    rows = [(box(2 * number, 0, 1, 1), dict(zip(fields, state, strict=True))) for number, state in enumerate(states)]
    assert ["Severe", "90", "50", "32–68"] in tables(report(BUILDINGS=layer_of("MultiPolygon", fields, rows)))


def test_the_project_keeps_the_layout_editable_after_the_results_are_gone(report, project, tmp_path):
    (tmp_path / "made").mkdir()
    report(BUILDINGS=buildings(VILLAGE), PROJECT=str(tmp_path / "report.qgz"), TITLE="Ludian")
    project.clear()
    for name in "report.qgz", "flight.tif":
        shutil.move(tmp_path / name, tmp_path / "made")
    opened = QgsProject()
    assert opened.read(str(tmp_path / "made/report.qgz"))
    layout = opened.layoutManager().layoutByName("Ludian")
    assert all(layer.isValid() for layer in opened.mapLayers().values())
    assert [layer.featureCount() for layer in layout.itemById("map").layers() if isinstance(layer, QgsVectorLayer)] == [
        5
    ]
    assert not layout.itemById("grades chart").isMissingImage()
    assert colour_at(layout, 25, 165) == pytest.approx([40, 140, 40], abs=4)


def test_a_second_report_leaves_the_edited_layout_alone(report):
    first = report(BUILDINGS=buildings(VILLAGE), TITLE="Ludian")
    first.itemById("title").setText("Edited")
    assert report(BUILDINGS=buildings(VILLAGE), TITLE="Ludian").name() == "Ludian (2)"
    assert first.itemById("title").text() == "Edited"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (dict, "Give buildings, ruptures or both"),
        (lambda: {"BUILDINGS": buildings(VILLAGE, at=site(28, 103))}, "outside the orthophoto"),
        (lambda: {"BUILDINGS": ruptures(CRACKS)}, "layer of polygons"),
        (lambda: {"BUILDINGS": buildings(VILLAGE), "PROJECT": "report.qgs"}, "qgz"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(report, project, tmp_path, options, message):
    (tmp_path / "report.pdf").write_text("earlier")
    with pytest.raises(QgsProcessingException, match=message):
        report(**options())
    assert (tmp_path / "report.pdf").read_text() == "earlier"
    assert not project.layerTreeRoot().children()
