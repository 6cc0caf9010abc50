import numpy as np
import pytest
import shapely
from labelled_village import NORTH, SIDE, WEST, village, write_layer, write_raster
from orthophotos import Log

from aftermap.engine.footprints import grade_footprints
from aftermap.engine.imagery import Orthophoto
from aftermap.engine.pipeline import Destinations
from aftermap.engine.sweep import Options
from aftermap.engine.vectors import read_layer
from aftermap.errors import AftermapError

FAR_AWAY = shapely.box(WEST - 900, NORTH, WEST - 890, NORTH + 10)


@pytest.fixture(scope="module")
def ortho(tmp_path_factory):
    return write_raster(tmp_path_factory.mktemp("grade") / "village.tif", village().pixels, size=(900, 900))


@pytest.fixture
def graded(ortho, tmp_path):
    def grade(footprints, output="graded.gpkg", feedback=None, **options):
        with Orthophoto(ortho) as imagery:
            result = grade_footprints(
                imagery, footprints, Destinations(tmp_path / output), Options(**options), feedback
            )
        return read_layer(result["output"])

    return grade


def test_grades_are_mostly_right_and_survive_a_shift_of_two_metres(graded, tmp_path):
    truth = village()
    exact = graded(write_layer(tmp_path / "exact.gpkg", truth.shapes)).fields["damage"]
    moved = shapely.transform(truth.shapes, lambda xy: xy + np.sqrt(2))
    shifted = graded(write_layer(tmp_path / "moved.gpkg", moved)).fields["damage"]
    assert (exact == truth.grades).mean() >= 0.75
    assert (exact == shifted).mean() >= 0.85


def test_blocks_do_not_change_the_grades(graded, tmp_path):
    footprints = write_layer(tmp_path / "in.gpkg", village().shapes)
    whole, cut = graded(footprints), graded(footprints, "cut.gpkg", block=256, offset=96)
    np.testing.assert_allclose(cut.fields["p_collapse"], whole.fields["p_collapse"], atol=0.06)


@pytest.mark.parametrize("suffix", [".gpkg", ".shp", ".geojson", ".fgb"])
def test_geometry_order_and_clashing_fields_are_kept(graded, tmp_path, suffix):
    shapes = [shapely.union(*village().shapes[:2]), *village().shapes[2:5]]
    theirs = {"Damage": ["a", "b", "c", "地震"], "confidence": [1, 2, 3, 4], "damage_1": [5.5] * 4}
    footprints = write_layer(tmp_path / "in.shp", shapes, "EPSG:4326", "Polygon", fid=[7] * 4, **theirs)
    before, after = read_layer(footprints), graded(footprints, f"out{suffix}")
    assert after.crs.to_epsg() == 4326
    assert (shapely.hausdorff_distance(before.geometries, after.geometries) < 1e-9).all()
    kept = {"Damage_2": "Damage", "confiden_1": "confidence", "damage_1": "damage_1", "fid": "fid"}
    for new, old in kept.items():
        assert after.fields[new].tolist() == before.fields[old].tolist()
    np.testing.assert_allclose(after.fields["area_m2"], shapely.area(shapes), rtol=0.005)
    assert set(after.fields["damage"]) <= {"intact", "slight", "severe", "collapsed"}


def test_what_has_no_imagery_or_shape_is_not_assessed(graded, tmp_path):
    house = village().shapes[0]
    over_nodata = shapely.box(WEST + SIDE + 10, NORTH - 20, WEST + SIDE + 20, NORTH - 10)
    shapes = [house, house, over_nodata, FAR_AWAY, None, shapely.Polygon(), house.centroid]
    log = Log()
    fields = graded(write_layer(tmp_path / "in.gpkg", shapes), feedback=log).fields
    assert [grade is None for grade in fields["damage"]] == [False, False, *[True] * 5]
    assert np.isnan(fields["p_intact"][2:]).all()
    assert np.isnan(fields["confidence"][2:]).all()
    assert len(set(fields["uid"])) == len(shapes)
    assert log.warnings[0].endswith(": 5.")


def test_open_ground_is_never_intact(graded, tmp_path):
    houses = shapely.union_all(village().shapes).buffer(6)
    free = shapely.box(WEST + 20, NORTH - SIDE + 20, WEST + SIDE - 20, NORTH - 20).difference(houses)
    middle = shapely.get_point(shapely.maximum_inscribed_circle(free), 0)
    layer = graded(write_layer(tmp_path / "in.gpkg", [middle.buffer(3), village().shapes[0]]))
    assert layer.fields["damage"][0] is None


def test_odd_polygons_get_the_plain_ones_grade(graded, tmp_path):
    house = village().shapes[village().grades == "collapsed"][0]
    left, bottom, right, top = house.centroid.buffer(3).bounds
    bow_tie = shapely.Polygon([(left, bottom), (right, top), (right, bottom), (left, top)])
    with_spike = shapely.GeometryCollection([house, shapely.LineString([(left, top), (right, top)])])
    shapes = [house, shapely.force_3d(house, 9), house.difference(house.centroid.buffer(1)), bow_tie, with_spike]
    layer = graded(write_layer(tmp_path / "in.gpkg", shapes))
    assert layer.fields["damage"].tolist() == ["collapsed"] * 5
    assert layer.geometries[1].has_z
    assert not layer.geometries[3].is_valid


def test_footprints_outside_the_extent_are_kept_ungraded(graded, tmp_path):
    shapes, middle = village().shapes, WEST + SIDE / 2
    layer = graded(write_layer(tmp_path / "in.gpkg", shapes), extent=(WEST, NORTH - SIDE, middle, NORTH))
    east = shapely.get_x(shapely.point_on_surface(shapes)) > middle
    assert [grade is None for grade in layer.fields["damage"]] == east.tolist()


@pytest.mark.parametrize(
    ("shapes", "cause"),
    [
        ([FAR_AWAY], "No footprint .* lies on"),
        ([shapely.Point(WEST + 5, NORTH - 5)], "holds no polygons"),
        ([shapely.box(WEST + 150, NORTH - 20, WEST + 160, NORTH - 10)], "no imagery under any footprint"),
    ],
)
def test_a_layer_with_nothing_to_grade_is_refused(graded, tmp_path, shapes, cause):
    with pytest.raises(AftermapError, match=cause):
        graded(write_layer(tmp_path / "in.gpkg", shapes))
    assert not (tmp_path / "graded.gpkg").exists()


@pytest.mark.parametrize("name", ["buildings.gpkg", "buildings.shp"])
def test_the_footprints_are_never_overwritten(graded, tmp_path, name):
    footprints = write_layer(tmp_path / name, village().shapes)
    with pytest.raises(AftermapError):
        graded(footprints, name)
    assert "damage" not in read_layer(footprints).fields
