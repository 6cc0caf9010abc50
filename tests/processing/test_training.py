import json
from pathlib import Path

import pytest
from qgis.core import NULL, QgsProcessing, QgsProcessingException
from result_layers import box, buildings, layer_of, line, orthophoto, records, ruptures, saved

from aftermap.cards import read_card

TEMPORARY = QgsProcessing.TEMPORARY_OUTPUT
HOUSES = [box(x, y) for x in (10, 45, 80) for y in (10, 45, 80)]


@pytest.fixture
def ortho(tmp_path):
    return orthophoto(tmp_path / "地震.tif", 100)


def numbered(values):
    layer = layer_of(
        "Polygon", {"level": int}, [(house, {"level": value}) for house, value in zip(HOUSES, values, strict=False)]
    )
    layer.setName("my labels")
    return layer


def test_a_reviewed_memory_layer_gives_a_model_that_maps(run, ortho, feedback):
    states = ["confirmed"] * 7 + ["rejected", "pending"]
    labels = buildings([(house, "severe", {"review": state}) for house, state in zip(HOUSES, states, strict=True)])
    left_empty = {"FIELD": NULL, "FOLDER": NULL, "MODEL": NULL, "ARCHITECTURE": None, "GRADES": ""}
    results = run("train", INPUT=ortho, LABELS=labels, MINUTES=0.01, OUTPUT=TEMPORARY, REPORT=TEMPORARY, **left_empty)
    assert "temporary file" in feedback.textLog()
    card = read_card(Path(results["OUTPUT"]))
    assert "on 地震, with partial labels of buildings (7 severe, 1 rejected, 1 not judged)" in card.training
    assert results["WORSE"] == (results["AFTER"] <= results["BEFORE"] - 0.01)
    assert "Learning curve" in Path(results["REPORT"]).read_text("utf-8")
    mapped = run("buildings", INPUT=ortho, MODEL=results["OUTPUT"], OUTPUT=TEMPORARY, ASSESSED=TEMPORARY)
    assert records(mapped["ASSESSED"])[0]["model"] == card.label


def test_an_unknown_value_is_named_with_the_users_layer(run, ortho):
    with pytest.raises(QgsProcessingException, match=r"The field level of my labels has values .*'7'"):
        run(
            "train",
            INPUT=ortho,
            LABELS=numbered([1, 7]),
            FIELD="level",
            GRADES="1=intact",
            MODEL="buildings",
            OUTPUT=TEMPORARY,
        )


def test_a_folder_goes_to_the_engine_and_excludes_the_layers(run, ortho, tmp_path):
    with pytest.raises(QgsProcessingException, match="holds no annotations"):
        run("train", FOLDER=str(tmp_path), PIXEL_SIZE=0.1, ARCHITECTURE="roofnet", OUTPUT=TEMPORARY)
    with pytest.raises(QgsProcessingException, match="or else a labelme"):
        run("train", INPUT=ortho, FOLDER=str(tmp_path), OUTPUT=TEMPORARY)


def test_evaluation_gives_a_page_json_and_styled_errors(run, ortho, project):
    result = buildings([(HOUSES[0], "intact"), (HOUSES[1], "intact"), (HOUSES[8], "intact"), (box(900, 0), "intact")])
    outputs = {"OUTPUT": TEMPORARY, "JSON": TEMPORARY, "ERRORS": TEMPORARY}
    reading = {"FIELD": "level", "GRADES": "1=intact,4=collapsed", "WITHIN": ortho}
    results = run("evaluate", load=True, INPUT=result, REFERENCE=numbered([1, 4, 1]), **reading, **outputs)
    assert results["SCORE"] == json.loads(Path(results["JSON"]).read_text())["scores"]["map50"] == 0.25
    assert "Reference: my labels" in Path(results["OUTPUT"]).read_text("utf-8")
    (errors,) = project.mapLayersByName("Misses and false alarms")
    drawn = [category.value() for category in errors.renderer().categories()]
    assert sorted(row["error"] for row in records(errors)) == sorted(drawn) == ["false alarm", "miss", "wrong grade"]


def test_lines_follow_the_tolerance(run):
    layers = {
        "INPUT": ruptures([line((0, 0.3), (10, 0.3))]),
        "REFERENCE": layer_of("LineString", {}, [(line((0, 0), (10, 0)), {})]),
    }
    assert run("evaluate", **layers, OUTPUT=TEMPORARY)["SCORE"] == 0
    assert run("evaluate", **layers, TOLERANCE=0.5, OUTPUT=TEMPORARY)["SCORE"] == pytest.approx(1, abs=0.01)


def test_the_errors_never_replace_the_reference(run, tmp_path):
    result = buildings([(HOUSES[0], "intact")])
    reference = saved(numbered([1]), tmp_path / "reference.geojson")
    with pytest.raises(QgsProcessingException, match="is not replaced"):
        run("evaluate", INPUT=result, REFERENCE=reference, OUTPUT=TEMPORARY, ERRORS=str(tmp_path / "reference.geojson"))
