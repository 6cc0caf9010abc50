import pytest
import torch
from torch import nn
from torchvision.ops import deform_conv2d

from aftermap.models.files import new_model, save_model
from aftermap.models.luding.deformable import OFFSET_GAIN, Deformable
from aftermap.models.luding.network import Luding
from aftermap.models.luding.pyramid import BiFPN
from aftermap.models.luding.quadtree import NODES_A_DEPTH, SIDES, Nodes, children, places, propagate
from aftermap.training.recipes.luding import PAPER


@pytest.mark.parametrize("stride", [1, 2])
def test_a_deformable_convolution_starts_plain_and_is_dcnv2(stride):
    torch.manual_seed(0)
    conv, features = nn.Conv2d(4, 6, 3, stride, 1, bias=False), torch.randn(2, 4, 8, 10)
    deformable = Deformable(conv)
    torch.testing.assert_close(deformable(features), conv(features))
    nn.init.normal_(deformable.offsets.weight, std=2)
    offsets, gains = (OFFSET_GAIN * deformable.offsets(features)).split(18, 1)
    y_first = offsets.unflatten(1, (9, 2)).flip(2).flatten(1, 2)
    expected = deform_conv2d(features, y_first, 2 * conv.weight, None, (stride, stride), (1, 1), mask=gains.sigmoid())
    torch.testing.assert_close(deformable(features), expected, atol=1e-4, rtol=0)


def test_a_regions_level_is_the_papers():
    boxes = torch.tensor([(0, 0, side, side) for side in (0, 20, 159, 160, 319, 320, 639, 640, 5000)]).float()
    assert (BiFPN(8).level_of(boxes) + 2).tolist() == [2, 2, 2, 3, 3, 4, 4, 5, 5]


def test_a_nodes_children_are_its_quarters():
    cells = torch.arange(SIDES[0] ** 2)[:, None]
    quarters = places(children(cells, SIDES[0]), 1) - places(cells, 0)
    expected = torch.tensor([(-1, -1), (1, -1), (-1, 1), (1, 1)]) / 4 / SIDES[0]
    torch.testing.assert_close(quarters, expected.expand_as(quarters))


def test_refined_nodes_change_the_mask_and_the_rest_stays_coarse():
    first = torch.arange(NODES_A_DEPTH)[None]
    tree = [Nodes(depth, first, torch.zeros(1, NODES_A_DEPTH)) for depth in range(3)]
    refined = [torch.full((1, NODES_A_DEPTH), logit) for logit in (5.0, 6.0, 7.0)]
    (mask,) = propagate(torch.full((1, 1, 14, 14), -5.0), tree, refined)
    assert [mask[0, 0], mask[1, 0], mask[8, 0], mask[40, 0]] == pytest.approx([7, 6, 5, -5], abs=0.3)


@pytest.mark.parametrize(("on", "deformed", "heads"), [(True, 4 + 6 + 3, [8]), (False, 0, [4, 4, 4])])
def test_the_switches_give_db_transfiner_or_its_baseline(on, deformed, heads):
    network = Luding(1, dcnm=on, mefm=on, ltgm=on).eval()
    assert sum(isinstance(module, Deformable) for module in network.modules()) == deformed
    assert [module.num_heads for module in network.modules() if isinstance(module, nn.MultiheadAttention)] == heads
    assert isinstance(network.pyramid, BiFPN) == on
    with torch.no_grad():
        masks = network(torch.zeros(1, 3, 64, 96)).masks(torch.tensor([[4.0, 4, 40, 30]]), torch.tensor([0]))
    assert masks.finest().shape == (1, 56, 56)


def test_its_file_is_at_most_60_megabytes(tmp_path):
    save_model(new_model(PAPER.card([])), tmp_path / "luding.safetensors")
    assert (tmp_path / "luding.safetensors").stat().st_size <= 60e6
