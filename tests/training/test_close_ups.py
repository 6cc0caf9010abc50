from dataclasses import replace

import numpy as np
import pytest
import torch

from aftermap.engine.feedback import Feedback
from aftermap.models.inspector import CELLS, SIDE, Inspector, pooled
from aftermap.models.network import normalise
from aftermap.training.building_mix import Source
from aftermap.training.close_ups import CloseUpMix, close_up_loss, subjects_of
from aftermap.training.loop import Plan, fit
from aftermap.training.surveys import UNGRADED, Survey
from aftermap.training.village.fallen_blocks import with_fallen_blocks
from aftermap.training.village.scenes import damaged_town


@pytest.fixture
def street():
    """Red roofs are of class 0 and blue ones of class 1, on green ground."""
    pixels, objects = np.full((600, 600, 3), (40, 200, 40), np.uint8), np.zeros((600, 600), np.uint16)
    classes = [UNGRADED]
    for top in range(100, 500, 150):
        for left in range(100, 500, 150):
            roof, kind = np.s_[top : top + 50, left : left + 70], len(classes) % 2
            pixels[roof], objects[roof] = [(220, 30, 30), (30, 30, 220)][kind], len(classes)
            classes.append(kind)
    everywhere = np.ones(objects.shape, bool)
    return Survey(pixels, everywhere, everywhere, objects, np.array(classes))


def batch(survey, count):
    sample, rng = CloseUpMix([Source([survey], 1, plain=True, close_ups=1, as_ground=1)]), np.random.default_rng(1)
    return sample, *map(np.stack, zip(*(sample(rng) for _ in range(count)), strict=True))


def test_the_cover_lies_on_a_roof_of_the_class_taught_or_on_ground(street):
    _, pixels, covers, kinds = batch(street, 150)
    cells = pixels.reshape(-1, CELLS, SIDE // CELLS, CELLS, SIDE // CELLS, 3).mean((2, 4))
    colours = np.einsum("nyxc,nyx->nc", cells, covers).argmax(1)
    assert set(kinds) == {0, 1, UNGRADED}
    assert (np.array([0, UNGRADED, 1])[colours] == kinds).mean() > 0.95


def test_held_out_and_ungraded_buildings_are_never_shown(street):
    survey = replace(street, classes=np.where(np.arange(10) == 1, UNGRADED, street.classes))
    assert [subject.number for subject in subjects_of(survey.within(np.arange(600) < 240))] == [4, 7]


def test_the_inspector_learns_classes_and_ground(street, tmp_path):
    torch.manual_seed(0)
    inspector, (sample, pixels, covers, kinds) = Inspector(2), batch(street, 40)
    fit(inspector, sample, close_up_loss, Plan(steps=25, batch=8, rate=5e-4), tmp_path / "checkpoint", Feedback())
    with torch.inference_mode():
        classes, presence = pooled(inspector(normalise(pixels)), torch.from_numpy(covers))
    is_building = kinds != UNGRADED
    assert (classes.argmax(1).numpy() == kinds)[is_building].mean() > 0.9
    assert presence[is_building].median() > presence[~is_building].max()


def test_drawn_debris_stays_off_the_neighbours_roofs(street):
    next_door = np.roll(street.objects, 72, 1)
    objects = np.where(next_door > 0, next_door + 9, street.objects)
    town = replace(street, objects=objects.astype(np.uint16), classes=np.zeros(19, int))
    damaged = damaged_town(town, np.random.default_rng(0), 0.2)
    changed = (damaged.pixels != town.pixels).any(2)
    grades = np.where(objects > 0, damaged.classes[objects], UNGRADED)
    assert changed[grades == 3].mean() > 0.5
    assert (grades == 0).any()
    assert not changed[grades == 0].any()


@pytest.mark.parametrize("seed", range(3))
def test_a_fallen_block_is_labelled_collapsed_and_buries_a_house_whole_or_not_at_all(street, seed):
    ruined = with_fallen_blocks(street, np.random.default_rng(seed), 0.2, [])
    changed, heaps = (ruined.pixels != street.pixels).any(2), ruined.objects >= len(street.classes)
    assert heaps.any() and changed[heaps].mean() > 0.99
    assert set(ruined.classes[len(street.classes) :]) == {3}
    for number in range(1, len(street.classes)):
        roof = street.objects == number
        assert heaps[roof].all() or ((ruined.objects[roof] == number).all() and not changed[roof].any())
