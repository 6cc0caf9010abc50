from dataclasses import replace

import numpy as np
import pytest
import shapely
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from labelled_village import village, write_layer, write_raster

from aftermap.engine.devices import load_predictor
from aftermap.engine.feedback import Feedback
from aftermap.engine.imagery import Orthophoto
from aftermap.schema import BUILDINGS, GRADES
from aftermap.training.labels.layers import labels_on, tiles_around
from aftermap.training.labels.rules import LabelOptions
from aftermap.training.labels.statements import NOWHERE, Labels
from aftermap.training.labels.tiles import covered
from aftermap.training.tuning.answers import answers_of
from aftermap.training.tuning.holdout import held_out, held_out_area
from aftermap.training.tuning.lessons import lessons
from aftermap.training.tuning.offsets import common_shift, shifted


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    folder, truth = tmp_path_factory.mktemp("village"), village()
    layer = write_layer(folder / "labels.gpkg", truth.shapes, damage=list(truth.grades))
    with Orthophoto(write_raster(folder / "village.tif", truth.pixels)) as imagery:
        labels = labels_on(imagery, layer, LabelOptions(complete=True), Feedback())
        return tiles_around(labels, imagery, imagery.grid(0.2), Feedback())


@pytest.fixture(scope="module")
def parent(labelled):
    return answers_of(load_predictor(None, BUILDINGS, torch.device("cpu")), labelled.tiles, 0.2, Feedback())


def on_users_imagery(places, labelled):
    return list({id(place.known): place for place in places if place.pixels is labelled.tiles[0].pixels}.values())


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(0, 999), st.sampled_from([600, 3000, 50_000]))
def test_a_fifth_of_each_grade_is_held_out_whole(seed, side):
    rng = np.random.default_rng(seed)
    corners = np.unique(rng.integers(0, side // 50, (120, 2)), axis=0) * 50
    labels = Labels(
        BUILDINGS, GRADES, shapely.box(*corners.T, *(corners + 40).T), rng.choice([0, 0, 0, 3], len(corners))
    )
    area = held_out_area(labels)
    assert set((shapely.area(shapely.intersection(labels.shapes, area)) / 1600).round(6)) == {0, 1}
    assert held_out(labels, area).counts()[[0, 3]] / labels.counts()[[0, 3]] == pytest.approx([0.2, 0.2], abs=0.07)


def test_a_handful_of_labels_is_all_learnt_from(labelled):
    assert held_out_area(labelled.labels.select(np.arange(4))).is_empty


@pytest.mark.parametrize("partial", [False, True])
def test_nothing_is_taught_in_the_held_out_area(labelled, parent, partial):
    labelled = replace(labelled, labels=replace(labelled.labels, complete=NOWHERE)) if partial else labelled
    area = held_out_area(labelled.labels)
    held = covered(area, labelled.tiles[0])
    surveys = on_users_imagery(lessons(labelled, area, parent), labelled)
    assert held.mean() > 0.05
    assert [(survey.known & held).any() for survey in surveys] == [False] * (1 + partial)


def test_unlabelled_buildings_are_not_taught_as_ground_and_other_grades_stay(labelled, parent):
    collapsed = labelled.labels.kinds == 3
    few = replace(labelled, labels=replace(labelled.labels.select(collapsed), complete=NOWHERE))
    roofs = covered(shapely.buffer(labelled.labels.shapes[~collapsed], -2), labelled.tiles[0])
    own, guessed = on_users_imagery(lessons(few, NOWHERE, parent), labelled)
    ground = guessed.known & (guessed.objects == 0)
    assert not (own.known & roofs).any()
    assert (ground & roofs).sum() < 0.02 * roofs.sum()
    assert ground.sum() > 0.3 * guessed.valid.sum()
    assert {0, 3} <= set(guessed.classes)


def test_grades_that_the_labels_lack_are_drawn_on_the_users_own_roofs(labelled, parent):
    intact = replace(labelled, labels=replace(labelled.labels.select(labelled.labels.kinds == 0), complete=NOWHERE))
    area, tile = held_out_area(intact.labels), labelled.tiles[0]
    places = {id(place.pixels): place for place in lessons(intact, area, parent) if place.valid is tile.valid}
    drawn = [place for place in places.values() if place.pixels is not tile.pixels]
    assert {kind for place in drawn for kind in place.classes[np.unique(place.objects[place.known])]} >= {1, 2, 3}
    assert not any((place.known & covered(area, tile)).any() for place in drawn)


def test_a_common_offset_is_found_and_labels_that_fit_are_left_alone(labelled, parent):
    shapes = labelled.labels.shapes
    assert common_shift(shifted(shapes, np.array([10, -6])), parent.found.shapes) == pytest.approx([-10, 6], abs=1.5)
    assert common_shift(shapes, parent.found.shapes) is None
