"""Drawn cracks, the samples made of them, and calibration."""

from dataclasses import replace

import numpy as np
import pytest
import shapely
import torch
from scipy.special import expit

from aftermap.engine.feedback import Feedback
from aftermap.models.cracknet import CrackNet
from aftermap.models.network import normalise
from aftermap.training.cracks.drawing import LABEL, SHADOW, crack_layer, draw_crack
from aftermap.training.cracks.lookalikes import lookalike_layer
from aftermap.training.cracks.mix import Ground, RuptureMix, Scene
from aftermap.training.cracks.shapes import crack_pattern
from aftermap.training.cracks.targets import crack_loss, crack_targets
from aftermap.training.loop import Plan, fit
from aftermap.training.recipes import rupture_mining
from aftermap.training.recipes.rupture_calibration import ALLOWED_ALARMS, Trial
from aftermap.training.recipes.rupture_mining import Miner
from aftermap.training.surveys import bare

PLAIN = np.full((300, 400, 3), 160, np.uint8)


@pytest.fixture(scope="module")
def mix():
    return RuptureMix([Ground([bare(PLAIN)], share=1, cracked=1, altered=0)], [bare(PLAIN)], 6, seed=0, size=64)


@pytest.mark.parametrize("path", [[(20, 30), (200, 150), (380, 160)], [(-200, 100), (600, 200)]])
def test_a_drawn_crack_follows_its_polyline(path):
    pixels = draw_crack(PLAIN, np.array(path), 5, np.random.default_rng(0))
    dark = shapely.multipoints(np.argwhere(pixels[..., 1] < 90)[:, ::-1])
    line = shapely.LineString(path).intersection(shapely.box(0, 0, 400, 300))
    assert dark.hausdorff_distance(line) < 15
    assert (PLAIN == 160).all()


def test_a_crack_off_the_image_draws_nothing():
    assert (draw_crack(PLAIN, np.array([(-900, 0), (-700, 50)]), 5, np.random.default_rng(0)) == 160).all()


@pytest.mark.parametrize("seed", range(6))
def test_labels_lie_on_the_dark_lines_and_lookalikes_have_none(seed):
    rng = np.random.default_rng(seed)
    layer = crack_layer(crack_pattern(rng, 192), (192, 192), rng)
    labelled = layer[..., LABEL] > 127
    assert layer[labelled, SHADOW].mean() > 5 * layer[~labelled, SHADOW].mean()
    lookalike = lookalike_layer(rng, 192)
    assert lookalike[..., SHADOW].any() and not lookalike[..., LABEL].any()


def test_no_crack_is_drawn_on_a_roof(mix):
    rng, crop = np.random.default_rng(0), bare(PLAIN[:64, :64].copy())
    crop.objects[:, :32] = 1
    cracks = sum(mix.cracked(Scene(crop, 1), rng).objects for _ in range(30))
    assert cracks[:, 32:].any() and not cracks[:, :32].any()


def test_unlabelled_ground_teaches_nothing():
    crop = bare(PLAIN[:8, :8])
    _, cracks, known = crack_targets(replace(crop, known=np.tri(8, dtype=bool)))
    logits = torch.zeros(1, 1, 8, 8, requires_grad=True)
    crack_loss(logits, torch.tensor(cracks)[None], torch.tensor(known)[None]).backward()
    np.testing.assert_array_equal(logits.grad[0, 0] > 0, np.tri(8))


def test_only_the_scene_with_a_false_alarm_is_kept(mix, monkeypatch):
    monkeypatch.setattr(rupture_mining, "ROAD_SHARE", 0)
    miner, rng = Miner(mix), np.random.default_rng(0)
    for alarmed, kept in ((False, 0), (True, 1)):
        _, cracks, known = (
            torch.tensor(np.stack(part)) for part in zip(*(miner.sample(rng) for _ in range(3)), strict=True)
        )
        scenes, logits = miner.fresh[:], cracks[:, None] * 10.0 - 5
        logits[1] += 10 * alarmed
        miner.loss(logits, cracks, known)
        assert len(miner.hard) == kept
    assert miner.hard[0].crop is scenes[1].crop


def test_the_network_learns(mix, tmp_path):
    torch.manual_seed(0)
    network, miner = CrackNet(1), Miner(mix)
    fit(network, miner.sample, miner.loss, Plan(steps=60, batch=8, rate=1e-2), tmp_path / "checkpoint", Feedback())
    rng = np.random.default_rng(99)
    pixels, cracks, _ = (np.stack(part) for part in zip(*(mix(rng) for _ in range(32)), strict=True))
    with torch.no_grad():
        probability = network(normalise(pixels))[:, 0].sigmoid().numpy()
    assert probability[cracks].mean() > 5 * probability[~cracks].mean()


def test_calibration_recovers_the_odds_and_keeps_sound_ground_quiet():
    rng, weights = np.random.default_rng(0), [-1, 2, 0.5]
    terms = np.c_[np.ones(5000), rng.normal(size=(5000, 2))]
    real = rng.random(5000) < expit(terms @ weights)
    trial = Trial(0.3, 0.6, terms, np.full(5000, 30), real.astype(float), ~real, sound_megapixels=50)
    settings = trial.settings()
    assert settings.weights == pytest.approx(weights, abs=0.15)
    assert trial.calibration_error(settings) < 0.02
    assert trial.calibration_error(replace(settings, weights=(1, 2, 0.5))) > 0.2
    alarms = 30 * (~real & (expit(terms @ settings.weights) >= settings.confidence)).sum()
    assert 0.7 < alarms / (ALLOWED_ALARMS * 50) <= 1
