"""Modulated deformable convolution, DCNv2 (section 3.2.1, equation 4)."""

import torch
from torch import Tensor, nn

from ..sampling import FeatureTable, lattice

TAPS = 9
# Offsets sum thousands of inputs. At full gain, one step of training could move them by a whole cell.
OFFSET_GAIN = 0.1


class Deformable(nn.Module):
    """Takes the place of a 3 x 3 convolution, and starts out computing exactly what that did."""

    def __init__(self, conv: nn.Conv2d) -> None:
        super().__init__()
        self.stride = conv.stride[0]
        # An x and a y for each tap, then each tap's modulation.
        self.offsets = nn.Conv2d(conv.in_channels, 3 * TAPS, 3, self.stride, 1)
        for weight in self.offsets.parameters():
            nn.init.zeros_(weight)
        self.kernel = nn.Conv2d(TAPS * conv.in_channels, conv.out_channels, 1, bias=False)
        # Doubled, because the modulation starts at a half.
        self.kernel.weight = nn.Parameter(2 * conv.weight.detach().permute(0, 2, 3, 1).reshape_as(self.kernel.weight))

    def forward(self, features: Tensor) -> Tensor:
        learnt = OFFSET_GAIN * self.offsets(features).permute(0, 2, 3, 1).float()
        images, rows, columns = (torch.arange(count, device=features.device) for count in learnt.shape[:3])
        corners = torch.cartesian_prod(rows, columns).flip(1) * self.stride - 1
        taps = (corners[:, None] + 3 * lattice(3, features.device)).flatten(0, 1)
        points = taps + learnt[..., : 2 * TAPS].reshape(len(images), -1, 2)
        gains = learnt[..., 2 * TAPS :].sigmoid().flatten(1)
        samples = FeatureTable.of([features], [1]).at(points, images, torch.zeros_like(images), gains)
        return self.kernel(samples.to(features.dtype).view(*learnt.shape[:3], -1).permute(0, 3, 1, 2))
