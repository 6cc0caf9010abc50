"""Grad-CAM (section 4.3 of the Luding paper): where a building network found the evidence for its grades.

Grad-CAM averages each channel's gradient over a picture of one object. A block holds hundreds, so the average here is
over a building's width, and the scale is fixed. Blocks then agree along their edges.
"""

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d, interpolate

from .network import Network, Verdicts, as_bytes

WINDOW_PX = 48
# Evidence is in logits. This much is drawn as 0.76, and no amount above 1.
STRONG = 2.0


def grad_cam(network: Network, image: Tensor) -> Tensor:
    """Bytes shaped (rows, columns), for a batch of one image."""
    with torch.no_grad():
        levels = [level.requires_grad_() for level in network.encode(image)]
    with torch.enable_grad():
        gradients = torch.autograd.grad(_evidence(network.verdicts(levels)), levels, materialize_grads=True)
    shares = [_share(level.detach(), gradient, image) for level, gradient in zip(levels, gradients, strict=True)]
    return as_bytes(torch.tanh(torch.stack(shares).sum(0).relu() / STRONG))[0, ..., 0]


def _evidence(verdicts: Verdicts) -> Tensor:
    """How far each building's likeliest class leads, summed over its pixels. A single class leads the ground."""
    classes = verdicts.classes
    lead = classes.amax(1) - classes.mean(1) if classes.shape[1] > 1 else verdicts.presence
    return (lead * verdicts.areas * verdicts.presence.detach().sigmoid()).sum()


def _share(level: Tensor, gradient: Tensor, image: Tensor) -> Tensor:
    stride = image.shape[2] // level.shape[2]
    reach = WINDOW_PX // stride // 2
    weights = avg_pool2d(avg_pool2d(gradient, (2 * reach + 1, 1), 1, (reach, 0)), (1, 2 * reach + 1), 1, (0, reach))
    return interpolate((weights * level).sum(1, keepdim=True) / stride**2, image.shape[2:], mode="bilinear")
