import pytest
import torch

from aftermap.models.yangbi.cpam import CPAM
from aftermap.models.yangbi.mlca import MLCA
from aftermap.models.yangbi.network import Yangbi


@pytest.mark.parametrize("mlca", [False, True])
@pytest.mark.parametrize(("asf", "millions"), [(False, 7.42), (True, 7.66)])
def test_each_ablation_has_the_papers_size_and_runs(mlca, asf, millions):
    network = Yangbi(4, mlca, asf).eval()
    assert round(sum(weight.numel() for weight in network.parameters()) / 1e6, 2) == millions
    assert any(isinstance(module, MLCA) for module in network.modules()) == mlca
    assert [tuple(one.shape) for one in network.maps(torch.zeros(2, 3, 64, 96))] == [(2, 32, 48, 2), (2, 32, 48, 4)]


@pytest.mark.parametrize(("module", "inputs"), [(MLCA, 1), (CPAM, 2)])
def test_attention_sees_its_surroundings_but_not_the_whole_block(module, inputs):
    torch.manual_seed(0)
    attend, features = module(32, stride=8).eval(), torch.randn(1, 32, 48, 48)
    near, far = features.clone(), features.clone()
    near[..., 8:12] += 1
    far[..., 24:] += 1
    far[..., 24:, :] += 1
    plain, with_near, with_far = (attend(*[one] * inputs)[..., :4, :4] for one in (features, near, far))
    assert not torch.allclose(plain, with_near)
    torch.testing.assert_close(plain, with_far)
