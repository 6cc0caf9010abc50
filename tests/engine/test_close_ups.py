from dataclasses import replace

import cv2
import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from aftermap.cards import model_path, read_card
from aftermap.engine.buildings import Buildings
from aftermap.engine.close_ups import LONGEST_PX, Sitter
from aftermap.engine.grading import Grading
from aftermap.engine.tasks import Objects, Tile
from aftermap.models.inspector import CELLS, SIDE

CARD = replace(read_card(model_path("buildings")), settings={})
SCENE, HALO = 512, Buildings.halo
HOUSE = shapely.box(100, 100, 160, 140)
SOUND, DOUBTFUL = (250, 5, 0, 0), (150, 105, 0, 0)


class Inspector:
    """Gives one answer, and keeps what it was shown."""

    def __init__(self, classes=(0, 0, 0, 1), presence=1.0):
        self.answer, self.shown = (classes, presence), []

    def __call__(self, close_ups):
        close_ups = list(close_ups)
        self.shown += close_ups
        return tuple(np.array([part] * len(close_ups), float) for part in self.answer)


def swept(task, roof, first_look, inspector, block=SCENE):
    """Runs a task over a white roof on black ground, of which the first network is sure."""
    y, x = np.indices((SCENE + 2 * HALO,) * 2) + 0.5 - HALO
    masks = np.dstack([shapely.contains_xy(shape, x, y) for shape in (roof, roof.buffer(-3))]) * np.uint8(255)
    maps = cv2.resize(masks, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    span, found, pieces = block + 2 * HALO, Objects(), []
    for top in range(0, SCENE, block):
        for left in range(0, SCENE, block):
            pixels = masks[top:, left:][:span, :span, [0, 0, 0]].copy()
            tile = Tile(pixels, np.ones((span, span), bool), left - HALO, top - HALO, HALO)
            classes = np.full((span // 8, span // 8, 4), first_look, np.uint8)
            outlines = maps[top // 2 :, left // 2 :][: span // 2, : span // 2].copy()
            objects, cut = task.find(tile, (outlines, classes), inspector)
            found, pieces = found + objects, pieces + cut
    return found + task.join(pieces, np.inf)[0]


def mapped(*arguments, **options):
    return swept(Buildings(CARD, 0.2), *arguments, **options)


def graded(footprint, *arguments, **options):
    task = Grading(CARD, 0.2, np.array([footprint]))
    swept(task, *arguments, **options)
    return task.fields()


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(12, LONGEST_PX), st.integers(12, LONGEST_PX))
def test_a_close_up_has_its_building_in_the_middle_and_under_its_cover(width, height):
    pixels = np.zeros((500, 500, 3), np.uint8)
    pixels[150 : 150 + height, 170 : 170 + width] = 255
    sitter = Sitter(0, np.ones((height, width), bool), 170, 150)
    picture, cover = sitter.close_up(Tile(pixels, np.ones((500, 500), bool), 0, 0, HALO))
    assert np.argwhere(picture[..., 0] > 127).mean(0) == pytest.approx([(SIDE - 1) / 2] * 2, abs=0.6)
    assert not picture[[0, -1]].any()
    shown = cv2.resize(picture[..., 0] / 255, (CELLS, CELLS), interpolation=cv2.INTER_AREA)
    np.testing.assert_allclose(cover, shown, atol=0.07)


@settings(max_examples=12, derandomize=True, deadline=None)
@given(st.integers(60, 250), st.integers(60, 250), st.integers(30, LONGEST_PX - 6), st.integers(30, LONGEST_PX - 6))
def test_a_building_on_a_seam_gets_the_same_close_up_and_grade(left, top, width, height):
    roof = shapely.box(left, top, left + width, top + height)
    whole, cut = Inspector(), Inspector()
    before, after = mapped(roof, DOUBTFUL, whole), mapped(roof, DOUBTFUL, cut, block=256)
    assert before.fields["damage"].tolist() == after.fields["damage"].tolist() == ["collapsed"]
    assert after.fields["p_collapse"] == pytest.approx(before.fields["p_collapse"], abs=0.002)
    assert all(np.array_equal(picture, whole.shown[0][0]) for picture, _ in cut.shown)
    given_grade = graded(roof, roof, DOUBTFUL, Inspector(), block=256)
    assert given_grade["p_collapse"] == pytest.approx(before.fields["p_collapse"], abs=0.002)


def test_a_plainly_sound_roof_gets_a_second_look_only_as_a_footprint():
    inspector = Inspector()
    assert mapped(HOUSE, SOUND, inspector).fields["damage"].tolist() == ["intact"]
    assert not inspector.shown
    assert graded(HOUSE, HOUSE, SOUND, inspector)["damage"].tolist() == ["collapsed"]


@pytest.mark.parametrize("block", [SCENE, 256])
def test_a_building_too_long_for_a_close_up_keeps_the_first_grade(block):
    hall, inspector = shapely.box(100, 100, 400, 160), Inspector()
    assert mapped(hall, DOUBTFUL, inspector, block=block).fields["damage"].tolist() == ["intact"]
    assert graded(hall, hall, DOUBTFUL, inspector, block=block)["damage"].tolist() == ["intact"]
    assert not inspector.shown


def test_what_the_second_look_is_sure_is_ground_is_left_out_and_a_ruin_has_the_benefit_of_a_doubt():
    ruin = (0, 0, 0, 255)
    assert not len(mapped(HOUSE, ruin, Inspector(presence=0.01)).geometries)
    assert not len(mapped(HOUSE, DOUBTFUL, Inspector((1, 0, 0, 0), 0.15)).geometries)
    doubted = mapped(HOUSE, ruin, Inspector(presence=0.15)).fields
    assert doubted["damage"].tolist() == ["collapsed"]
    assert doubted["confidence"][0] <= 0.15


def test_a_footprint_that_only_the_second_look_makes_out_is_graded():
    elsewhere = shapely.box(300, 300, 340, 340)
    assert graded(HOUSE, elsewhere, SOUND, Inspector((1, 0, 0, 0), 0.9))["damage"].tolist() == ["intact"]
    assert graded(HOUSE, elsewhere, SOUND, Inspector((1, 0, 0, 0), 0.3))["damage"].tolist() == [None]
