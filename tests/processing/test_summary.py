import math

import numpy as np
import pytest
from qgis.core import (
    QgsFeedback,
    QgsGeometry,
    QgsPointXY,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsRenderContext,
    QgsVectorLayer,
)
from result_layers import areas, box, buildings, layer_of, line, records, ruptures, saved, site

from aftermap.analysis.coverage import Coverage
from aftermap.analysis.grids import Hexagons, Squares
from aftermap.processing.writing import replace_in_geopackage

VILLAGE = [
    (box(10, 10), "intact"),
    (box(30, 10), "slight", {"review": "confirmed"}),
    (box(50, 10, 20, 10), "severe"),
    (box(80, 10), "collapsed"),
    (box(10, 40), "collapsed", {"review": "rejected"}),
    (box(30, 40), None),
]
WHOLE = box(0, 0, 100, 100)


@pytest.fixture
def summarise(run):
    return lambda *layers, **options: run("summary", INPUT=list(layers), **{"OUTPUT": "memory:", **options})["OUTPUT"]


@pytest.mark.parametrize(
    ("crs", "latitude", "longitude"),
    [("EPSG:32648", 27.1, 103.3), ("EPSG:4326", 60, 10), ("EPSG:3857", 60, 10), ("EPSG:2229", 34, -118)],
)
def test_counts_and_true_areas_in_any_crs(summarise, crs, latitude, longitude):
    at = site(latitude, longitude)
    seen = areas([box(0, 0, 100, 60)], crs=crs, at=at)
    zones = areas([WHOLE], ["A"], crs="EPSG:4326", at=at)
    (row,) = records(summarise(buildings(VILLAGE, crs=crs, at=at), ZONES=zones, ASSESSED=[seen]))
    counts = {"buildings": 5, "n_intact": 1, "n_slight": 1, "n_severe": 1, "n_collapse": 1, "n_ungraded": 1}
    sizes = {"m2_intact": 100, "m2_slight": 100, "m2_severe": 200, "m2_collaps": 100, "m2_ungrade": 100}
    shares = {"sev_share": 0.5, "dmg_index": 1.9 / 4, "reviewed": 0.2, "assessed": 0.6}
    assert row == pytest.approx({"zone": "A", "name": "A", **counts, **sizes, **shares}, rel=1e-3)


def test_across_the_antimeridian(summarise):
    where = {"crs": "EPSG:4326", "at": site(-17, 180)}
    rows = records(summarise(buildings([(box(-30, 0), "severe"), (box(20, 0), "severe")], **where), CELL_SIZE=20))
    assert [row["m2_severe"] for row in rows] == [100, 100]


def test_a_local_crs_in_feet(summarise):
    where = {"crs": 'WKT:LOCAL_CS["site",UNIT["foot",0.3048]]', "at": False}
    (row,) = records(summarise(buildings([(box(0, 0, 100, 100), "severe")], **where)))
    assert row["m2_severe"] == 929
    with pytest.raises(QgsProcessingException, match="local CRS"):
        summarise(buildings(VILLAGE, **where), ZONES=areas([WHOLE]))


def test_no_damage_and_not_looked_at_differ_in_numbers_and_on_the_map(summarise):
    zones = areas([box(100 * number, 0, 100, 100) for number in range(4)])
    houses = buildings([(box(10, 10), "intact"), (box(210, 10), "collapsed")])
    layer = summarise(houses, ZONES=zones, ASSESSED=[areas([box(-10, -10, 260, 120)])])
    found = [(row["buildings"], row["n_collapse"], row["sev_share"], row["assessed"]) for row in records(layer)]
    assert found == [(1, 0, 0, 1), (0, 0, None, 1), (1, 1, 1, pytest.approx(0.5, abs=1e-3)), (None, None, None, 0)]
    assert legend_entries(layer) == [
        {"None severe or collapsed"},
        {"No buildings found"},
        {"50–100% severe or collapsed", "Partly assessed"},
        {"Not assessed, or unknown"},
    ]


def test_without_an_assessed_area_nothing_is_claimed(summarise, feedback):
    layer = summarise(buildings(VILLAGE), ZONES=areas([box(500, 0)]))
    assert records(layer)[0]["assessed"] is None
    assert legend_entries(layer) == [{"Not assessed, or unknown"}]
    assert "5 buildings lie in no zone" in feedback.textLog()


def legend_entries(layer):
    renderer, context, found = layer.renderer().clone(), QgsRenderContext(), []
    labels = {item.ruleKey(): item.label() for item in renderer.legendSymbolItems()}
    renderer.startRender(context, layer.fields())
    for feature in layer.getFeatures():
        context.expressionContext().setFeature(feature)
        found.append({labels[key] for key in renderer.legendKeysForFeature(feature, context) if key in labels})
    renderer.stopRender(context)
    return found


@pytest.mark.parametrize(
    ("first", "second", "winner"),
    [
        ({"review": "changed", "cut": True, "confidence": 0.1}, {}, "severe"),
        ({"confidence": 0.1}, {"cut": True}, "severe"),
        ({"confidence": 0.9}, {}, "severe"),
        ({"review": "rejected", "confidence": 0.1}, {}, None),
        ({"confidence": 0.1, "cut": True}, {"damage": None}, "severe"),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_a_building_in_two_orthophotos_counts_once(summarise, first, second, winner, order):
    layers = [
        buildings([(box(10, 10), "severe", first)]),
        buildings([(box(12, 12), "slight", second)], crs="EPSG:4326"),
    ]
    (row,) = records(summarise(*layers[::order], ZONES=areas([WHOLE])))
    assert (row["buildings"], row["n_severe"]) == ((1, 1) if winner else (0, 0))


def test_duplicates_in_a_merged_layer_and_at_a_seam(summarise):
    cut, other = {"cut": True}, {"source": "other"}
    halves = [(box(0, 0, 5, 10), "severe", cut), (box(5, 0, 5, 10), "severe", {**cut, **other})]
    neighbours = [(box(30, 0), "intact"), (box(39, 0), "intact", other)]
    twice = [(box(60, 0), "slight"), (box(60, 0), "slight", other)]
    (row,) = records(summarise(buildings(halves + neighbours + twice), ZONES=areas([WHOLE])))
    assert (row["n_severe"], row["n_intact"], row["n_slight"]) == (1, 2, 1)


def test_a_building_on_a_border_counts_on_one_side_but_in_nested_zones_twice(summarise):
    where = {"crs": "", "at": False}
    zones = areas([box(0, 0, 50, 50), box(50, 0, 50, 50), WHOLE], **where)
    rows = records(summarise(buildings([(box(45, 10), "severe")], **where), ZONES=zones))
    assert [row["buildings"] for row in rows] == [1, 0, 1]


def test_awkward_shapes_and_the_users_fields_survive(summarise, tmp_path):
    bow_tie = QgsGeometry.fromWkt("POLYGON((0 0, 100 100, 100 0, 0 100, 0 0))")
    values = {"fid": 1, "buildings": "many", "name": "龙头山"}
    zones = layer_of(
        "MultiPolygon", {"fid": int, "buildings": str, "name": str}, [(bow_tie, values), (QgsGeometry(), values)]
    )
    twisted = QgsGeometry.fromWkt("POLYGON((5 45, 15 55, 15 45, 5 55, 5 45))")
    houses = buildings([(twisted, " Severe"), (QgsGeometry(), "severe")])
    rows = records(summarise(houses, ZONES=zones, OUTPUT=str(tmp_path / "zones.gpkg")))
    found = [(row["zone"], row["fid"], row["buildings_1"], row["n_severe"], row["m2_severe"]) for row in rows]
    assert found == [("龙头山", 1, "many", 1, 50), ("龙头山", 1, "many", 0, 0)]


def test_selected_zones_and_unsaved_edits(summarise, project, tmp_path):
    houses = project.addMapLayer(saved(buildings(VILLAGE), tmp_path / "houses.shp"))
    zones = project.addMapLayer(areas([box(200, 0), WHOLE]))
    zones.selectByIds([2])
    houses.startEditing()
    houses.changeAttributeValue(0, houses.fields().lookupField("damage"), "collapsed")
    (row,) = records(summarise(houses, ZONES=QgsProcessingFeatureSourceDefinition(zones.id(), True)))
    assert row["n_collapse"] == 2


def test_one_geopackage_serves_as_buildings_and_assessed_area(summarise, tmp_path):
    path = tmp_path / "all.gpkg"
    for name, layer in ("assessed", areas([box(0, 0, 100, 50)])), ("buildings", buildings(VILLAGE)):
        replace_in_geopackage(layer, path, name, "")
    (row,) = records(summarise(str(path), ASSESSED=[str(path)], ZONES=areas([WHOLE])))
    assert (row["buildings"], row["assessed"]) == (5, pytest.approx(0.5, abs=1e-3))


def test_weights_can_be_edited_and_other_classes_are_not_called_undamaged(summarise, feedback):
    houses, zones = buildings([(box(10, 10), "intact"), (box(30, 10), "damaged")]), areas([WHOLE])
    (row,) = records(summarise(houses, ZONES=zones))
    assert (row["n_damaged"], row["sev_share"], row["dmg_index"]) == (1, None, None)
    assert "damaged" in feedback.textLog()
    assert records(summarise(houses, ZONES=zones, WEIGHTS=["intact", 0, "Damaged", "0.8"]))[0]["dmg_index"] == 0.4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (lambda: {"WEIGHTS": ["slight", "much"]}, "a grade and a number"),
        (lambda: {"WEIGHTS": ["slight"]}, "a grade and a number"),
        (lambda: {"INPUT": [areas([WHOLE])]}, "no field named damage"),
        (lambda: {"INPUT": [ruptures([line((0, 0), (1, 1))])]}, "layer of polygons"),
        (lambda: {"ZONES": areas([WHOLE]), "ZONE_NAME": "village"}, "no field named village"),
        (lambda: {"ASSESSED": [areas([WHOLE])], "CELL_SIZE": 0.01}, "Choose larger cells"),
    ],
)
def test_bad_input_is_named(run, options, message):
    with pytest.raises(QgsProcessingException, match=message):
        run("summary", **{"INPUT": [buildings(VILLAGE)], "OUTPUT": "memory:", **options()})


def test_names_stay_text_in_csv(summarise, tmp_path):
    summarise(buildings(VILLAGE), ZONES=areas([WHOLE], ["=1+1 村"]), OUTPUT=str(tmp_path / "zones.csv"))
    assert (tmp_path / "zones.csv").read_text("utf-8-sig").count("'=1+1 村") == 2


def test_hexagons_hold_every_building_and_all_assessed_ground(summarise, tmp_path):
    rng = np.random.default_rng(1)
    houses = buildings([(box(*corner, 2, 2), "severe") for corner in rng.uniform(0, 400, (300, 2))])
    seen = areas([box(-50, -50, 700, 500)])
    layer = QgsVectorLayer(summarise(houses, ASSESSED=[seen], CELL_SIZE=80, OUTPUT=str(tmp_path / "cells.gpkg")))
    middles = [house.geometry().centroid() for house in houses.getFeatures()]
    for cell in layer.getFeatures():
        assert cell["buildings"] == sum(cell.geometry().contains(middle) for middle in middles)
    assert sum(row["assessed"] for row in records(layer)) * 80**2 * math.sqrt(3) / 2 == pytest.approx(700 * 500, 1e-4)
    assert layer.renderer().type() == "RuleRenderer"


def test_an_empty_result_still_shows_what_was_looked_at(summarise):
    rows = records(summarise(buildings([]), ASSESSED=[areas([WHOLE])]))
    assert rows and {row["buildings"] for row in rows} == {0}
    assert records(summarise(buildings([]))) == []


@pytest.mark.parametrize("grid", [Squares(7), Hexagons(7)])
def test_a_point_lies_in_its_cell_and_cells_tile_any_shape(grid):
    points = np.random.default_rng(2).uniform(-40, 40, (300, 2))
    for point, cell in zip(points, grid.cells_of(points).tolist(), strict=True):
        assert grid.polygon(cell).contains(QgsPointXY(*point))
    flight = line((-900, -700), (0, 0), (800, 30)).buffer(4, 100)
    shares = grid.shares(Coverage([flight]), QgsFeedback())
    assert sum(shares.values()) * grid.cell_area == pytest.approx(flight.area(), 1e-5)
