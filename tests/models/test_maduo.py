"""The Maduo study's network, its loss, and its recipe's card."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from torch import nn

from aftermap.engine.feedback import Feedback
from aftermap.errors import AftermapError
from aftermap.models.files import load_model, new_model, save_model
from aftermap.models.maduo import MaduoNet
from aftermap.models.network import normalise
from aftermap.training.cracks.balance import balanced, emboldened, weighted_cross_entropy
from aftermap.training.loop import fit
from aftermap.training.recipes.maduo import FRUGAL
from aftermap.training.recipes.maduo_card import EXPERIMENTAL, judged, trained, variant
from aftermap.training.recipes.rupture_scores import OUTCROP_F1
from aftermap.training.recipes.variants import starting_model

SIDE = 32


def dark_line(rng):
    ends = [(0, int(rng.integers(SIDE))), (SIDE, int(rng.integers(SIDE)))]
    line = cv2.line(np.zeros((SIDE, SIDE), np.uint8), *ends, 1, 2) > 0
    return (rng.normal(150, 10, (SIDE, SIDE, 3)) - 100 * line[..., None]).clip(0).astype(np.uint8), line, line | True


def level_line(_):
    line = np.zeros((SIDE, SIDE), bool)
    line[10:13] = True
    return np.zeros((SIDE, SIDE, 3), np.uint8), line, np.ones_like(line)


def test_it_has_the_papers_size():
    assert sum(weight.numel() for weight in MaduoNet().parameters()) == pytest.approx(2.54e6, abs=0.005e6)


@pytest.mark.parametrize(
    ("without", "dilations"),
    [
        ([], [1, 3, 5, 6, 12, 18, 24]),
        (["hybrid"], [1, 1, 1, 6, 12, 18, 24]),
        (["pyramid"], [1, 3, 5, 1]),
        (["hybrid", "pyramid"], [1, 1, 1, 1]),
    ],
)
def test_the_ablations_travel_in_the_model_file(tmp_path, without, dilations):
    save_model(new_model(variant(without)), path := tmp_path / "model.safetensors")
    network = load_model(str(path), "ruptures").network
    convolutions = [layer for layer in network.modules() if isinstance(layer, nn.Conv2d)]
    assert [layer.dilation[0] for layer in convolutions if layer.kernel_size == (3, 3)] == [1, 1, 1, 1, *dilations]
    assert network.maps(torch.zeros(1, 3, 32, 64))[0].shape == (1, 32, 64, 1)


@pytest.mark.parametrize(("sample", "width"), [(level_line, 3), (emboldened(level_line), 9)])
def test_a_crack_weighs_the_share_of_sound_ground(sample, width):
    _, cracks, weights = balanced(sample)(None)
    assert cracks.sum() == width * SIDE
    assert weights[cracks] == pytest.approx(1 - width / SIDE)
    assert weights[~cracks] == pytest.approx(width / SIDE)


def test_the_loss_is_the_weighted_cross_entropy_of_the_softmax():
    _, cracks, weights = (torch.tensor(part)[None] for part in balanced(level_line)(None))
    logits = torch.tensor([0.3, -1.2])[None, :, None, None].expand(1, 2, SIDE, SIDE)
    alpha = 1 - 3 / SIDE
    expected = nn.functional.cross_entropy(logits, cracks.long(), torch.tensor([1 - alpha, alpha]), reduction="none")
    torch.testing.assert_close(weighted_cross_entropy(logits[..., ::2, ::2], cracks, weights), expected.mean())


def test_it_learns(tmp_path):
    torch.manual_seed(0)
    network, plan = MaduoNet(), replace(FRUGAL[0], steps=60)
    fit(network, balanced(dark_line), weighted_cross_entropy, plan, tmp_path / "checkpoint", Feedback())
    pixels, line, _ = dark_line(np.random.default_rng(99))
    with torch.no_grad():
        said = network.maps(normalise(pixels[None]))[0][0, ..., 0].numpy() > 127
    assert said[line].mean() > 0.9
    assert said[~line].mean() < 0.2


@pytest.mark.parametrize(("f1", "experimental"), [(0.799, True), (0.8, False)])
def test_it_is_experimental_below_its_target(f1, experimental):
    card = judged(replace(variant(), scores={OUTCROP_F1: f1}))
    assert ("experimental" in card.label) == (EXPERIMENTAL in card.limits) == experimental


def test_training_goes_on_from_a_model_file_and_counts_its_minutes(tmp_path):
    earlier = new_model(trained(variant(), 70, *FRUGAL, bold=False, device="cpu"))
    nn.init.ones_(earlier.network.features[0].bias)
    save_model(earlier, path := tmp_path / "maduo.safetensors")
    model, minutes = starting_model(variant(), str(path))
    assert minutes == 70
    assert (model.network.features[0].bias == 1).all()
    with pytest.raises(AftermapError, match="these options"):
        starting_model(variant(bold=True), str(path))
