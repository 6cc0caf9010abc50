"""Folds what follows a convolution into it. Each fold saves a pass over a feature map."""

from collections import Counter
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_weights

from ..models.network import Network, normalise

# As oneDNN names them, with their arguments.
ACTIVATIONS: dict[type[nn.Module], tuple[str, list[float], str]] = {
    nn.ReLU: ("relu", [], ""),
    nn.GELU: ("gelu", [], "none"),
}


def fold_batch_norms(network: Network) -> None:
    """In place, in full precision."""
    pairs = _pairs(network, nn.BatchNorm2d)
    for conv, norm in pairs.items():
        conv.weight, conv.bias = fuse_conv_bn_weights(
            conv.weight, conv.bias, norm.running_mean, norm.running_var, norm.eps, norm.weight, norm.bias
        )
    # timm's BatchNormAct2d carries its activation with it.
    _swap(network, {norm: getattr(norm, "act", nn.Identity()) for norm in pairs.values()})


def pack_convolutions(network: Network) -> None:
    """In place, for an x86 CPU, once the network has its final precision."""
    activations = _pairs(network, *ACTIVATIONS)
    plain = [
        module
        for module in network.modules()
        if type(module) is nn.Conv2d and module.padding_mode == "zeros" and not isinstance(module.padding, str)
    ]
    _swap(network, {activations[conv]: nn.Identity() for conv in plain if conv in activations})
    _swap(network, {conv: PackedConv(conv, activations.get(conv)) for conv in plain})


class PackedConv(nn.Module):
    """oneDNN's convolution with its activation, on weights that are already in the order that it reads them."""

    def __init__(self, conv: nn.Conv2d, activation: nn.Module | None) -> None:
        super().__init__()
        self.weight, self.bias = conv.weight, conv.bias
        self._layout = conv.padding, conv.stride, conv.dilation, conv.groups
        self._activation = ("none", [], "") if activation is None else ACTIVATIONS[type(activation)]
        self._latest: tuple[torch.Size | None, Tensor | None] = None, None

    def forward(self, features: Tensor) -> Any:
        shape, packed = self._latest
        if shape != features.shape:
            # The order depends on the input's shape, and changing from a wrong one can take 60 times the convolution.
            packed = torch.ops.mkldnn._reorder_convolution_weight(self.weight, *self._layout, features.shape)
            self._latest = features.shape, packed
        fused = torch.ops.mkldnn._convolution_pointwise.default
        return fused(features, packed, self.bias, *self._layout, *self._activation)


def _pairs(network: Network, *kinds: type[nn.Module]) -> dict[nn.Conv2d, Any]:
    """Each convolution whose every output goes straight into one module of these kinds, which takes nothing else.

    A trial run shows that, whatever the modules are called and however they are nested.
    """
    calls: Counter[nn.Module] = Counter()
    links: Counter[tuple[nn.Conv2d, nn.Module]] = Counter()
    latest: list[Any] = [None, None, 0]

    def after_conv(conv: nn.Module, _: object, output: Tensor) -> None:
        calls[conv] += 1
        latest[:] = conv, output, output._version

    def before_follower(follower: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        calls[follower] += 1
        if inputs[0] is latest[1] and inputs[0]._version == latest[2]:
            links[latest[0], follower] += 1

    hooks = [conv.register_forward_hook(after_conv) for conv in network.modules() if isinstance(conv, nn.Conv2d)]
    hooks += [
        other.register_forward_pre_hook(before_follower) for other in network.modules() if isinstance(other, kinds)
    ]
    trial = torch.zeros(1, 2 * network.stride, 2 * network.stride, 3, dtype=torch.uint8)
    with torch.no_grad():
        images = normalise(trial, next(network.parameters()).dtype)
        network.maps(images)
        if network.inspector:
            network.inspector(images)
    for hook in hooks:
        hook.remove()
    return {conv: follower for (conv, follower), count in links.items() if count == calls[conv] == calls[follower]}


def _swap(network: Network, replacements: dict[nn.Module, nn.Module]) -> None:
    for parent in list(network.modules()):
        for name, child in list(parent.named_children()):
            if child in replacements:
                setattr(parent, name, replacements[child])
