"""Tracing, from probability maps whose right lines are known."""

import pickle
from dataclasses import replace

import cv2
import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage.morphology import thin

from aftermap.cards import Card
from aftermap.engine.crack_thinning import thinned
from aftermap.engine.ruptures import Ruptures
from aftermap.engine.tasks import Tile
from aftermap.training.cracks.drawing import LABEL, crack_layer
from aftermap.training.cracks.shapes import crack_pattern

CARD = Card("test", "1", "ruptures", "cracknet", ["crack"], [0.01, 0.1], 0.12)
WEIGHED = replace(CARD, settings={"weights": [-4.5, 1, 0.2, 0.8]})
PIXEL = 0.02
SIDE = 384


def drawn(*paths, width=3, value=240, shape=(SIDE, SIDE)):
    return cv2.polylines(np.zeros(shape, np.uint8), [np.array(path, np.int32) for path in paths], False, value, width)


def trace(probability, block=SIDE, offset=0, valid=None, grey=None, task=None, held=None):
    """Runs blocks row by row as the pipeline does. Gives the lines, longest first, and their fields."""
    task = task or Ruptures(CARD, PIXEL)
    valid = np.ones(probability.shape, bool) if valid is None else valid
    grey = 200 - probability // 2 if grey is None else grey
    margin = task.halo + block
    planes = [np.pad(plane, margin) for plane in (probability, valid, grey * valid)]
    found, pieces = [], []
    for y in range(-offset, len(valid), block):
        for x in range(-offset, valid.shape[1], block):
            window = np.s_[y + block : y + 2 * margin, x + block : x + 2 * margin]
            cracks, shown, tones = (plane[window].copy() for plane in planes)
            tile = Tile(np.dstack([tones] * 3), shown, x - task.halo, y - task.halo, task.halo)
            objects, more = task.find(tile, (cracks[..., None],))
            found.append(objects)
            pieces += pickle.loads(pickle.dumps(more))
        objects, pieces = task.join(pieces, y + block if y + block < len(valid) else np.inf)
        found.append(objects)
        if held is not None:
            held.append(len(pickle.dumps(pieces)))
    assert not pieces
    found = [objects for objects in found if len(objects.geometries)]
    if not found:
        return [], {}
    lines = np.concatenate([objects.geometries for objects in found])
    order = np.argsort(-shapely.length(lines))
    return list(lines[order]), {
        name: np.concatenate([o.fields[name] for o in found])[order] for name in found[0].fields
    }


def assert_follow(lines, *paths, within=3):
    assert len(lines) == len(paths)
    for path in paths:
        assert shapely.hausdorff_distance(lines, shapely.LineString(np.add(path, 0.5))).min() <= within


def test_empty_ground_gives_nothing():
    assert trace(np.full((SIDE, SIDE), 20, np.uint8)) == ([], {})


@pytest.mark.parametrize("degrees", [0, 10, 22.5, 45, 70, 90, 135])
def test_a_line_has_its_true_length_and_no_staircase(degrees):
    path = (192 + np.outer((-150, 150), (np.cos(np.radians(degrees)), np.sin(np.radians(degrees))))).round()
    lines, fields = trace(drawn(path))
    assert_follow(lines, path)
    assert lines[0].length == pytest.approx(300, rel=0.015)
    assert fields["confidence"] == pytest.approx(240 / 255, abs=0.01)
    assert not fields["cut"][0]


@pytest.mark.parametrize("width", [2, 5, 12, 24])
def test_width_is_that_of_the_dark_band(width):
    grey = np.full((SIDE, SIDE), 180, np.uint8)
    grey[100 - width // 2 :][:width] = 40
    _, fields = trace(drawn([(30, 100), (350, 100)], width=max(2, round(0.7 * width))), grey=grey)
    assert fields["width_m"] == pytest.approx([width * PIXEL], rel=0.1)


def test_width_is_empty_where_nothing_is_dark():
    _, fields = trace(drawn([(30, 100), (350, 100)]), grey=np.full((SIDE, SIDE), 180, np.uint8))
    assert np.isnan(fields["width_m"]).all()


@pytest.mark.parametrize("width", [2, 8])
@pytest.mark.parametrize("rise", [60, 100, 160])
def test_lines_go_straight_through_a_crossing(rise, width):
    paths = [(30, 190), (350, 194)], [(80, 192 - rise), (304, 192 + rise)]
    assert_follow(trace(drawn(*paths, width=width))[0], *paths, within=3 + width / 2)


def test_a_branch_ends_on_the_line_that_it_leaves():
    paths = [(30, 100), (350, 110)], [(190, 105), (290, 250)]
    lines, _ = trace(drawn(*paths))
    assert_follow(lines, *paths, within=4)
    assert lines[0].distance(lines[1]) < 1.5


def test_spurs_pinholes_and_specks_leave_no_line():
    path = [(30, 100), (350, 100)]
    probability = drawn(path, width=10) | drawn(
        *([(x, 100), (x + 2, 110)] for x in range(60, 330, 25)), [(50, 300), (55, 300)]
    )
    probability[99:102, 70:330:30] = 0
    assert_follow(trace(probability)[0], path, within=5)


def test_small_gaps_are_crossed_and_wide_ones_are_not():
    lines, _ = trace(drawn([(20, 100), (100, 100)], [(112, 101), (200, 100)], [(240, 100), (350, 100)]))
    assert_follow(lines, [(20, 100), (200, 100)], [(240, 100), (350, 100)])


def test_a_line_loses_its_doubtful_tips_and_keeps_its_doubtful_middle():
    probability = np.maximum(
        drawn([(48, 100), (312, 100)], value=120), drawn([(60, 100), (150, 100)], [(220, 100), (300, 100)])
    )
    lines, _ = trace(probability, 128, task=Ruptures(replace(CARD, settings={"tip": 0.7}), PIXEL))
    assert_follow(lines, [(60, 100), (300, 100)])


def test_close_cracks_are_not_merged_by_their_skirts():
    paths = [(30, 100), (350, 100)], [(30, 106), (350, 106)]
    assert_follow(trace(np.maximum(drawn(*paths, width=2), drawn(*paths, width=4, value=120)))[0], *paths, within=2.9)


def test_a_jagged_crack_is_surer_than_a_straight_one():
    zigzag = [(x, 200 + 5 * (x // 10 % 2)) for x in range(30, 300, 10)]
    task = Ruptures(replace(CARD, settings={"weights": [0, 0, 0, 0, 0, 1]}), PIXEL, 0)
    straight, jagged = trace(drawn([(20, 20), (370, 110)], zigzag), task=task)[1]["confidence"]
    assert jagged > straight + 0.2


def test_a_crack_that_swells_and_pinches_is_surer_than_an_even_one():
    grey = np.full((SIDE, SIDE), 180, np.uint8)
    grey[99:102], grey[200], grey[198:203, np.arange(SIDE) % 20 < 10] = 40, 40, 40
    task = Ruptures(replace(CARD, settings={"weights": [0, 0, 0, 0, 3]}), PIXEL, 0)
    _, fields = trace(drawn([(20, 100), (370, 100)], [(30, 200), (300, 200)]), grey=grey, task=task)
    assert fields["confidence"] == pytest.approx([0.5, 0.92], abs=0.02)


def test_cracks_in_echelon_stay_apart():
    paths = [[(20 + 70 * step, 100 + 9 * step), (95 + 70 * step, 100 + 9 * step)] for step in range(4)]
    assert_follow(trace(drawn(*paths))[0], *paths)


@pytest.mark.parametrize("block", [SIDE, 96])
def test_a_ring_is_one_line(block):
    lines, _ = trace(cv2.circle(np.zeros((SIDE, SIDE), np.uint8), (192, 192), 120, 240, 3), block)
    assert [line.length for line in lines] == pytest.approx([2 * np.pi * 120], rel=0.02)


def test_the_edge_of_the_imagery_is_no_crack_and_cuts_those_that_reach_it():
    valid = np.ones((SIDE, SIDE), bool)
    valid[:, 300:] = False
    probability = drawn([(295, 150), (295, 370)], [(330, 20), (330, 370)], [(100, 60), (383, 60)])
    lines, fields = trace(probability, valid=valid)
    assert_follow(lines, [(100, 60), (296, 60)])
    assert fields["cut"].tolist() == [True]


def test_confidence_comes_from_the_card_unless_given():
    probability = drawn([(30, 100), (350, 100)]) | drawn([(30, 200), (300, 200)], value=150)
    card = replace(CARD, settings={"confidence": 0.8})
    assert len(trace(probability, task=Ruptures(card, PIXEL))[0]) == 1
    assert len(trace(probability, task=Ruptures(card, PIXEL, 0))[0]) == 2


@pytest.mark.parametrize(
    "path",
    [
        [(10, 20), (370, 360)],
        [(10, 10), (374, 374)],
        [(95, 10), (96, 130), (95, 250), (96, 370)],
        [(10, 191), (370, 192)],
        [(20, 20), (60, 360), (190, 350), (200, 30), (330, 40), (360, 360)],
    ],
)
def test_a_crack_longer_than_a_block_is_one_line(path):
    assert_follow(trace(drawn(path), 96)[0], path, within=4)


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(0, 10_000), st.sampled_from([96, 128, 192]), st.integers(0, 95))
def test_blocks_do_not_show(seed, block, offset):
    rng = np.random.default_rng(seed)
    probability = crack_layer(crack_pattern(rng, SIDE), (SIDE, SIDE), rng)[..., LABEL].copy()
    task = Ruptures(WEIGHED, PIXEL, 0)
    (whole, fields), (parts, part_fields) = trace(probability, task=task), trace(probability, block, offset, task=task)
    twins = [shapely.hausdorff_distance(line, parts) for line in whole]
    same = [(index, distances.argmin()) for index, distances in enumerate(twins) if distances.min() < 1]
    # Two lines that cross exactly on an edge may swap their halves.
    assert len(same) >= max(len(whole), len(parts)) - 2
    assert shapely.length(parts).sum() == pytest.approx(shapely.length(whole).sum(), rel=0.02)
    for index, twin in same:
        assert part_fields["confidence"][twin] == pytest.approx(fields["confidence"][index], abs=0.01)


def test_blocks_that_disagree_by_a_pixel_still_join():
    task, pieces = Ruptures(CARD, PIXEL), []
    for x, y in ((0, 100), (128, 102)):
        probability = drawn([(-x + 84, y), (-x + 300, y)], shape=(256, 256))
        tile = Tile(np.full((256, 256, 3), 150, np.uint8), np.ones((256, 256), bool), x, 0, task.halo)
        pieces += task.find(tile, (probability[..., None],))[1]
    objects, waiting = task.join(pieces, np.inf)
    assert not waiting
    assert_follow(objects.geometries, [(84, 101), (300, 101)])


def test_a_connected_net_of_cracks_is_not_held_whole():
    peaks = []
    for rows in (800, 3200):
        held, rungs = [], [[(0, y), (255, y + 60)] for y in range(10, rows - 70, 40)]
        lines, _ = trace(drawn([(128, 5), (128, rows - 5)], *rungs, shape=(rows, 256)), 256, held=held)
        assert len(lines) == 1 + len(rungs)
        peaks.append(max(held))
    # Only the one long line grows, by six numbers a row. The rungs would add six times as much.
    assert peaks[1] - peaks[0] < 1.3 * 2400 * 6 * 8


def test_a_faint_crack_is_surer_in_a_belt_than_alone():
    faint = drawn([(50, 100), (110, 100)], [(50, 700), (110, 700)], value=150, shape=(768, 256))
    belt = drawn([(20, 200), (240, 210)], [(20, 260), (240, 280)], shape=(768, 256))
    lines, fields = trace(faint | belt, 128, task=Ruptures(WEIGHED, PIXEL, 0))
    confidence = {round(line.centroid.y, -2): value for line, value in zip(lines, fields["confidence"], strict=True)}
    assert confidence[100] > confidence[700] + 0.15


@pytest.mark.parametrize("seed", range(3))
def test_thinning_agrees_with_scikit_image(seed):
    mask = cv2.blur(np.random.default_rng(seed).random((90, 120)), (1 + 3 * seed,) * 2) > 0.5
    np.testing.assert_array_equal(thinned(mask), np.argwhere(thin(mask))[:, ::-1])
