from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
import rasterio
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from orthophotos import PLACE, mapped, write
from scipy.ndimage import gaussian_filter

from aftermap.cards import model_path, read_card
from aftermap.engine.buildings import Buildings
from aftermap.engine.grid import Window, outline
from aftermap.engine.ground import moved
from aftermap.engine.tasks import Tile
from aftermap.training.village.fallen_blocks import with_fallen_blocks
from aftermap.training.village.scenes import Village, random_village

SHARED = Path(__file__).parents[3] / "shared" / "data"
SIDE = 256
HALO = Buildings.halo


def outlines_of(building, core, block=SIDE, valid=None, grades=(255, 0, 0, 0), confidence=0.0):
    """Runs the task over full-size maps, block by block, and gives the outlines and fields."""
    task = Buildings(replace(read_card(model_path("buildings")), settings={}), 0.2, confidence)
    valid = np.pad(np.ones((SIDE, SIDE), bool) if valid is None else valid, HALO)
    halved = cv2.resize(
        np.dstack([building, core]).astype(np.float32), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA
    )
    maps = np.pad((halved * 255).astype(np.uint8), ((HALO // 2,) * 2, (HALO // 2,) * 2, (0, 0)))
    span, batches, pieces = block + 2 * HALO, [], []
    for y in range(0, SIDE, block):
        for x in range(0, SIDE, block):
            tile = Tile(np.zeros((span, span, 3), np.uint8), valid[y:, x:][:span, :span], x - HALO, y - HALO, HALO)
            classes = np.full((span // 8, span // 8, 4), grades, np.uint8)
            objects, cut = task.find(tile, (maps[y // 2 :, x // 2 :][: span // 2, : span // 2].copy(), classes))
            batches.append(objects)
            pieces += cut
        objects, pieces = task.join(pieces, y + block if y + block < SIDE else np.inf)
        batches.append(objects)
    assert not pieces
    found = [batch for batch in batches if len(batch.geometries)]
    fields = {name: np.concatenate([batch.fields[name] for batch in found]) for name in (found or batches)[0].fields}
    return np.concatenate([batch.geometries for batch in batches]), fields


def maps_of(shape):
    y, x = np.indices((SIDE, SIDE)) + 0.5
    return shapely.contains_xy(shape, x, y), shapely.contains_xy(shape.buffer(-3), x, y)


def best_overlaps(wanted, found):
    """For each wanted shape, its best IoU and with which found one."""
    common = shapely.area(shapely.intersection(wanted[:, None], found))
    overlaps = common / (shapely.area(wanted)[:, None] + shapely.area(found) - common)
    return overlaps.max(1), overlaps.argmax(1)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.sampled_from([2, 4, 9]), st.sampled_from([32, 64, 128]))
def test_any_maps_give_valid_polygons_that_neither_overlap_nor_depend_on_blocks(seed, blur, block):
    fields = gaussian_filter(np.random.default_rng(seed).standard_normal((2, SIDE, SIDE)), (0, blur, blur))
    building, core = fields[0] > -0.5 * fields.std(), fields[1] > 0.3 * fields.std()
    whole, cut = outlines_of(building, core)[0], outlines_of(building, core, block)[0]
    for shapes in (whole, cut):
        assert (shapely.get_type_id(shapes) == shapely.GeometryType.POLYGON).all()
        assert shapely.is_valid(shapes).all()
        assert shapely.area(shapes).sum() - shapely.union_all(shapes).area < 1e-6
    assert abs(len(whole) - len(cut)) <= 0.02 * len(whole)
    assert (best_overlaps(whole, cut)[0] > 0.9).mean() >= 0.95


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.floats(0, 90), st.floats(30, 120), st.floats(25, 80))
def test_a_rectangle_at_any_angle_comes_back_without_a_staircase(angle, length, width):
    roof = shapely.affinity.rotate(shapely.box(70, 90, 70 + length, 90 + width), angle)
    (found,), _ = outlines_of(*maps_of(roof), block=64)
    assert shapely.hausdorff_distance(found, roof) < 3
    assert found.area == pytest.approx(roof.area, rel=0.05)
    assert shapely.get_num_coordinates(found) <= 20


def test_a_courtyard_stays_open_across_blocks():
    ring = shapely.box(20, 20, 230, 230).difference(shapely.box(70, 70, 180, 180))
    (found,), _ = outlines_of(*maps_of(ring), block=64)
    assert found.symmetric_difference(ring).area < 0.02 * ring.area


def test_only_a_building_at_the_imagerys_edge_is_cut():
    valid = np.ones((SIDE, SIDE), bool)
    valid[:, 200:] = False
    shapes, fields = outlines_of(*maps_of(shapely.box(40, 40, 90, 90) | shapely.box(170, 140, 230, 190)), 64, valid)
    assert dict(zip(shapely.bounds(shapes)[:, 2].round(), fields["cut"], strict=True)) == {90: False, 200: True}


def test_a_sure_building_with_an_unsure_grade_is_kept_by_default():
    maps, unsure = maps_of(shapely.box(40, 40, 90, 90)), (63, 63, 63, 66)
    _, fields = outlines_of(*maps, grades=unsure, confidence=None)
    assert fields["damage"].tolist() == ["collapsed"]
    assert fields["confidence"][0] < 0.3
    assert not len(outlines_of(*maps, grades=unsure, confidence=0.5)[0])


def test_a_ruin_that_shows_only_faintly_is_kept():
    building, core = maps_of(shapely.box(40, 40, 90, 90))
    _, fields = outlines_of(building * 0.65, core * 0.35, grades=(0, 0, 55, 200), confidence=None)
    assert fields["damage"].tolist() == ["collapsed"]
    assert not len(outlines_of(building * 0.65, core * 0.35, confidence=None)[0])


def test_a_faint_link_does_not_merge_two_clear_buildings():
    building, link = maps_of(shapely.box(40, 40, 140, 90))
    cores = maps_of(shapely.box(40, 40, 90, 90))[1] | maps_of(shapely.box(90, 40, 140, 90))[1]
    assert len(outlines_of(building, np.maximum(cores, link * 0.4))[0]) == 2


def test_a_porch_joins_the_house_with_the_longer_wall_and_a_shed_stands_alone():
    house, other = shapely.box(40, 40, 90, 100), shapely.box(100, 80, 150, 130)
    porch, shed = shapely.box(90, 56, 110, 80), shapely.box(180, 180, 200, 200)
    building, core = np.any([maps_of(shape) for shape in (house, other, porch, shed)], 0)
    for block in (SIDE, 32):
        found, _ = outlines_of(building, core, block)
        assert len(found) == 3
        assert best_overlaps(np.array([house | porch, other, shed]), found)[0].min() > 0.9


def test_intact_must_be_likelier_than_all_damage_together():
    _, fields = outlines_of(*maps_of(shapely.box(40, 40, 90, 90)), grades=(100, 20, 75, 60))
    assert fields["damage"].tolist() == ["severe"]


def test_a_warehouse_longer_than_a_block_is_one_building(tmp_path):
    scene = Village(np.random.default_rng(4), 160, 0.1)
    scene.add_building(110, 28, "intact", site=(np.array([80.0, 80.0]), 0.4))
    ortho = write(tmp_path / "warehouse.tif", scene.canvas.pixels.transpose(2, 0, 1))
    layer, _ = mapped(ortho, tmp_path / "out.gpkg", block=256)
    roof = moved(outline(scene.objects > 0, Window(0, 0, *scene.objects.shape)), PLACE)
    (found,) = layer.geometries[shapely.intersects(layer.geometries, roof.buffer(-1))]
    assert found.intersection(roof).area / found.union(roof).area > 0.93


def test_the_rubble_of_fallen_blocks_is_found_collapsed(tmp_path):
    rng = np.random.default_rng(11)
    scene = with_fallen_blocks(Village(rng, 160, 0.1).survey(), rng, 0.1, [])
    layer, _ = mapped(write(tmp_path / "ruins.tif", scene.pixels.transpose(2, 0, 1)), tmp_path / "out.gpkg")
    whole = Window(0, 0, *scene.objects.shape)
    heaps = moved(np.array([outline(scene.objects == number, whole) for number in range(1, len(scene.classes))]), PLACE)
    found = shapely.union_all(layer.geometries[layer.fields["damage"] == "collapsed"])
    assert len(heaps) >= 8
    assert (shapely.area(shapely.intersection(heaps, found)) > shapely.area(heaps) / 2).mean() >= 0.85


@pytest.fixture(params=["generated", "ludian"])
def town(request, tmp_path):
    if request.param == "generated":
        rows = [[random_village(np.random.default_rng([y, x]), 100, 0.1).pixels for x in range(2)] for y in range(2)]
        return write(tmp_path / "town.tif", np.vstack([np.hstack(row) for row in rows]).transpose(2, 0, 1))
    if not SHARED.exists():
        pytest.skip("needs the real imagery")
    return SHARED / "damage" / "ludian_val.tif"


def test_moving_the_block_grid_keeps_grades_and_outlines(town, tmp_path):
    before, _ = mapped(town, tmp_path / "before.gpkg")
    after, _ = mapped(town, tmp_path / "after.gpkg", block=512, offset=224)
    overlaps, twins = best_overlaps(before.geometries, after.geometries)
    assert len(overlaps) > 80
    assert ((overlaps >= 0.9) & (after.fields["damage"][twins] == before.fields["damage"])).mean() >= 0.98


@pytest.mark.skipif(not SHARED.exists(), reason="needs the real imagery")
def test_the_rubble_heap_of_hatay_is_found_collapsed(tmp_path):
    path = SHARED / "damage" / "real" / "turkey_hatay.tif"
    layer, _ = mapped(path, tmp_path / "out.gpkg")
    with rasterio.open(path) as raster:
        heap = shapely.Point(raster.xy(190, 660))
    assert layer.fields["damage"][shapely.intersects(layer.geometries, heap)].tolist() in (["severe"], ["collapsed"])
