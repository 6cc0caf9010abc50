"""The layers that YOLOv5 is built from."""

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate, max_pool2d


def unit(inputs: int, outputs: int, kernel: int = 1, stride: int = 1) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.SiLU(inplace=True))


def enlarged(features: Tensor, like: Tensor) -> Tensor:
    return interpolate(features, like.shape[2:], mode="nearest")


class CrossStage(nn.Module):
    """C3: half of the channels pass through bottlenecks, and the other half go round them."""

    def __init__(self, inputs: int, outputs: int, depth: int = 1, residual: bool = False) -> None:
        super().__init__()
        half, self.residual = outputs // 2, residual
        self.through, self.around, self.merge = unit(inputs, half), unit(inputs, half), unit(outputs, outputs)
        self.bottlenecks = nn.ModuleList(nn.Sequential(unit(half, half), unit(half, half, 3)) for _ in range(depth))

    def forward(self, features: Tensor) -> Tensor:
        through = self.through(features)
        for bottleneck in self.bottlenecks:
            through = through + bottleneck(through) if self.residual else bottleneck(through)
        return self.merge(torch.cat([through, self.around(features)], 1))


class PyramidPooling(nn.Module):
    """SPPF: the maxima of ever wider windows, side by side."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.narrow, self.merge = unit(width, width // 2), unit(2 * width, width)

    def forward(self, features: Tensor) -> Tensor:
        pooled = [self.narrow(features)]
        for _ in range(3):
            pooled.append(max_pool2d(pooled[-1], 5, 1, 2))
        return self.merge(torch.cat(pooled, 1))
