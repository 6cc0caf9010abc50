"""Folds batch normalisation into the convolution before it, which saves a pass over every feature map."""

from collections import Counter
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_weights

from ..models.network import Network, normalise


def fold_batch_norms(network: Network) -> None:
    """In place. A trial run shows which convolution feeds which norm, whatever the modules are called."""
    pairs = _pairs(network)
    for conv, norm in pairs:
        assert norm.running_mean is not None and norm.running_var is not None
        conv.weight, conv.bias = fuse_conv_bn_weights(
            conv.weight, conv.bias, norm.running_mean, norm.running_var, norm.eps, norm.weight, norm.bias
        )
    folded = {norm for _, norm in pairs}
    for parent in list(network.modules()):
        for name, child in parent.named_children():
            if child in folded:
                # timm's BatchNormAct2d carries its activation with it.
                setattr(parent, name, getattr(child, "act", nn.Identity()))


def _pairs(network: Network) -> list[tuple[nn.Conv2d, nn.BatchNorm2d]]:
    """Each convolution whose every output goes straight into one norm, which takes nothing else."""
    calls: Counter[nn.Module] = Counter()
    links: Counter[tuple[nn.Conv2d, nn.BatchNorm2d]] = Counter()
    latest: list[Any] = [None, None, 0]

    def note(module: nn.Module, inputs: tuple[Tensor, ...], output: Tensor) -> None:
        calls[module] += 1
        if isinstance(module, nn.Conv2d):
            latest[:] = module, output, output._version
        elif isinstance(module, nn.BatchNorm2d) and inputs[0] is latest[1] and inputs[0]._version == latest[2]:
            links[latest[0], module] += 1

    watched = [module for module in network.modules() if isinstance(module, nn.Conv2d | nn.BatchNorm2d)]
    hooks = [module.register_forward_hook(note) for module in watched]
    with torch.no_grad():
        network.maps(normalise(torch.zeros(1, 2 * network.stride, 2 * network.stride, 3, dtype=torch.uint8)))
    for hook in hooks:
        hook.remove()
    return [(conv, norm) for (conv, norm), count in links.items() if count == calls[conv] == calls[norm]]
