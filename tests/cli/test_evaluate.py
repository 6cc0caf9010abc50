import json
from pathlib import Path

import numpy as np
import pytest
import shapely
from labelled_village import NORTH, WEST, village, write_layer, write_raster

from aftermap.cli.main import main
from aftermap.engine.vectors import read_layer

SHAPES, GRADES = village().shapes[:10], ["intact"] * 6 + ["collapsed"] * 4
STRAY = shapely.box(WEST + 200, NORTH - 10, WEST + 210, NORTH)


@pytest.fixture
def result(tmp_path):
    """One intact house is missed, one ruin is called intact, and one ruin is invented beyond the imagery."""
    grades = [*GRADES[1:9], "intact", "collapsed"]
    return write_layer(
        tmp_path / "result.gpkg", [*SHAPES[1:], STRAY], damage=grades, confidence=np.linspace(0.9, 0.5, 10)
    )


@pytest.fixture
def reference(tmp_path):
    return write_layer(tmp_path / "<b>.geojson", SHAPES, crs="EPSG:3857", damage=[grade.upper() for grade in GRADES])


@pytest.fixture
def evaluate(tmp_path):
    def run(*argv):
        assert main(["evaluate", *map(str, argv), "-o", str(tmp_path / "scores.html")]) == 0
        return json.loads((tmp_path / "scores.json").read_text())

    return run


def test_the_page_the_json_and_the_layer_of_errors(evaluate, result, reference, tmp_path):
    scores = evaluate(result, reference)["scores"]
    assert [scores[name] for name in ("building_f1", "collapsed_f1", "map50")] == pytest.approx(
        [0.9, 0.75, (5 / 6 + 3 / 4) / 2]
    )
    errors = read_layer(tmp_path / "scores_errors.gpkg")
    assert list(zip(*(errors.fields[name] for name in ("error", "reference", "result")), strict=True)) == [
        ("miss", "intact", None),
        ("wrong grade", "collapsed", "intact"),
        ("false alarm", None, "collapsed"),
    ]
    assert shapely.hausdorff_distance(errors.geometries, [SHAPES[0], SHAPES[9], STRAY]).max() < 0.01
    page = (tmp_path / "scores.html").read_text("utf-8")
    assert "Mask mAP50: 0.792" in page
    assert "&lt;b&gt;.geojson" in page
    assert "http" not in page.replace("http-equiv", "")


def test_only_the_imagery_is_compared(evaluate, result, reference, tmp_path):
    scores = evaluate(result, reference, "--within", write_raster(tmp_path / "o.tif", village().pixels))["scores"]
    assert (scores["found"], scores["hectares"]) == (9, pytest.approx(1.28**2, rel=0.01))


def test_a_reference_under_review_is_partial(evaluate, result, tmp_path):
    reviewed = write_layer(tmp_path / "r.gpkg", SHAPES, damage=GRADES, review=["pending"] * 8 + ["rejected", "changed"])
    scores = evaluate(result, reviewed)["scores"]
    assert (scores["reference"], scores["rejected_found"], scores["grade_accuracy"]) == (1, 1, 0)


def test_lines_are_measured_in_metres_whatever_the_crs(evaluate, tmp_path):
    true, said = ([shapely.LineString([(WEST, NORTH + y), (WEST + x, NORTH + y)])] for x, y in ((10, 0), (5, 0.1)))
    layers = (
        write_layer(tmp_path / "a.gpkg", said, crs="EPSG:4326", confidence=[0.7]),
        write_layer(tmp_path / "b.gpkg", true),
    )
    scores = evaluate(*layers)["scores"]
    assert [scores["precision"], scores["recall"], scores["missed_metres"]] == pytest.approx([1, 0.5, 5], rel=0.01)
    assert evaluate(*layers, "--tolerance", 0.05)["scores"]["f1"] == 0


def test_either_layer_may_be_empty(evaluate, result, reference, tmp_path):
    empty = write_layer(tmp_path / "empty.gpkg", [], geometry_type="Polygon")
    assert evaluate(empty, reference)["scores"]["map50"] == 0
    assert evaluate(result, empty)["errors"]["false alarm"] == 10
    assert evaluate(empty, empty)["scores"]["found"] == 0


@pytest.mark.parametrize(
    ("shapes", "cause"),
    [
        (shapely.boundary(SHAPES), "lines and the other polygons"),
        ([shapely.box(3e5, 1e6, 3e5 + 9, 1e6 + 9)], "km apart"),
    ],
)
def test_layers_that_cannot_be_compared_are_refused(result, tmp_path, capsys, shapes, cause):
    assert main(["evaluate", result, write_layer(tmp_path / "other.gpkg", shapes), "-o", str(tmp_path / "s.html")]) == 1
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.glob("s*"))


def test_the_json_never_replaces_a_reference(result, tmp_path):
    reference = Path(write_layer(tmp_path / "a.geojson", SHAPES, damage=GRADES)).rename(tmp_path / "a.json")
    assert main(["evaluate", result, str(reference), "-o", str(tmp_path / "a.html")]) == 1
    assert len(read_layer(reference).geometries) == 10
