import numpy as np
import pytest
import torch

from aftermap.engine.feedback import Feedback
from aftermap.errors import Cancelled
from aftermap.models.network import conv_unit, normalise
from aftermap.models.roofnet import RoofNet
from aftermap.training.building_mix import BuildingMix, Source
from aftermap.training.building_targets import building_loss, building_targets
from aftermap.training.loop import Plan, fit
from aftermap.training.surveys import UNGRADED, Survey, bare
from aftermap.training.village.scenes import random_village


def terrace():
    """Two houses that share a wall, of which only the first has a grade."""
    objects = np.zeros((64, 64), np.uint16)
    objects[16:48, 8:32], objects[16:48, 32:56] = 1, 2
    pixels = np.array([(40, 90, 40), (200, 60, 60), (220, 220, 220)], np.uint8)[objects]
    everywhere = np.ones((64, 64), bool)
    return Survey(pixels, everywhere, everywhere, objects, np.array([UNGRADED, 3, UNGRADED]))


def test_targets_part_neighbours_and_teach_only_known_grades():
    _, (building, core, weight), classes, class_weight = building_targets(terrace().within(np.arange(64) < 60))
    assert building[16, 15] == building[16, 16] == 1
    assert core[16, 15] == core[16, 16] == 0
    assert core[16, 10] == core[16, 22] == 1
    assert not weight[:, 30:].any()
    assert classes[4].tolist() == [-1, 3, 3, 3, -1, -1, -1, -1]
    assert ((class_weight > 0) == (classes == 3)).all()


def test_a_crop_keeps_labels_on_their_pixels():
    rng = np.random.default_rng(0)
    for zoom in (0.7, 1, 1.5):
        crop = terrace().crop(rng, 96, zoom)
        assert (crop.pixels[crop.objects == 1] == (200, 60, 60)).all(1).mean() > 0.8
        assert not (crop.known & ~crop.valid).any()


def test_the_mix_teaches_nothing_where_it_shows_nothing():
    rng = np.random.default_rng(0)
    village = random_village(rng, 60, 0.1).halved()
    mix = BuildingMix([Source([village], 1, soft=True)], [Source([bare(village.pixels)], 1)])
    holes = 0
    for _ in range(20):
        pixels, outlines, _, _ = mix(rng)
        black = ~pixels.reshape(32, 8, 32, 8, 3).any((1, 3, 4))
        assert not outlines[2, 2::4, 2::4][black].any()
        holes += black.sum()
    assert holes


def test_the_building_network_learns(tmp_path):
    torch.manual_seed(0)
    network, sample = RoofNet(4, width=32), building_targets(terrace())
    fit(network, lambda _: sample, building_loss, Plan(steps=40, batch=2, rate=1e-2), tmp_path / "run", Feedback())
    outlines, grades = network.maps(normalise(sample[0][None]))
    assert ((outlines[0, ..., 0].numpy() > 127) == sample[1][0]).mean() > 0.95
    assert grades[0, 4, 2].argmax() == 3


def test_a_cancelled_run_resumes_where_it_stopped(tmp_path):
    class Impatient(Feedback):
        def progress(self, fraction):
            if fraction >= 0.5:
                self.cancelled.set()

    steps = []

    def run(feedback):
        def loss(output):
            steps.append(1)
            return output.float().mean()

        plan = Plan(steps=10, batch=2)
        network = torch.nn.Sequential(conv_unit(3, 16), conv_unit(16, 16))
        return fit(network, lambda _: (terrace().pixels,), loss, plan, tmp_path / "run", feedback)

    with pytest.raises(Cancelled):
        run(Impatient())
    assert len(steps) == 5
    assert len(run(Feedback())) == len(steps) == 10
