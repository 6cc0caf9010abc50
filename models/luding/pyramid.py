"""The enhanced BiFPN with its rule for a region's level (section 3.2.2), and the plain FPN that it replaces."""

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate, max_pool2d

from ..network import conv_unit
from .backbone import WIDTHS

FINEST_LEVEL, CANONICAL_LEVEL = 2, 4


class Pyramid(nn.Module):
    # The side in pixels from which a region is read at the canonical level.
    canonical: int

    def __init__(self, width: int) -> None:
        super().__init__()
        self.laterals = nn.ModuleList(conv_unit(inputs, width, 1) for inputs in WIDTHS)

    def narrowed(self, levels: list[Tensor]) -> list[Tensor]:
        return [lateral(level) for lateral, level in zip(self.laterals, levels, strict=True)]

    def level_of(self, boxes: Tensor) -> Tensor:
        """Equation 5, as an index from 0 for N2 to 3 for N5."""
        side = (boxes[:, 2:] - boxes[:, :2]).prod(1).clamp(min=1).sqrt()
        level = torch.floor(CANONICAL_LEVEL + torch.log2(side / self.canonical))
        return (level.long() - FINEST_LEVEL).clamp(0, len(WIDTHS) - 1)


class FPN(Pyramid):
    canonical = 224

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.outputs = nn.ModuleList(conv_unit(width, width) for _ in WIDTHS)

    def forward(self, levels: list[Tensor]) -> list[Tensor]:
        levels = self.narrowed(levels)
        for index in reversed(range(len(levels) - 1)):
            levels[index] = levels[index] + interpolate(levels[index + 1], scale_factor=2.0)
        return [output(level) for output, level in zip(self.outputs, levels, strict=True)]


class BiFPN(Pyramid):
    canonical = 320

    def __init__(self, width: int) -> None:
        super().__init__(width)
        # The second path takes C3 to C5 once more: the paper's three lateral connections.
        self.top_down, self.bottom_up = Pathway(width, inputs=2), Pathway(width, inputs=3)

    def forward(self, levels: list[Tensor]) -> list[Tensor]:
        inputs = self.narrowed(levels)
        fused = list(inputs)
        for index in reversed(range(len(fused) - 1)):
            fused[index] = self.top_down(index, inputs[index], interpolate(fused[index + 1], scale_factor=2.0))
        for index in range(1, len(fused)):
            fused[index] = self.bottom_up(index - 1, inputs[index], fused[index], max_pool2d(fused[index - 1], 2))
        return fused


class Pathway(nn.Module):
    """Its steps share one kernel. Each has its own normalisation, and learns how much each of its inputs counts."""

    def __init__(self, width: int, inputs: int) -> None:
        super().__init__()
        steps = len(WIDTHS) - 1
        self.importance = nn.Parameter(torch.zeros(steps, inputs))
        self.conv = nn.Conv2d(width, width, 3, padding=1, bias=False)
        self.norms = nn.ModuleList(nn.BatchNorm2d(width) for _ in range(steps))

    def forward(self, step: int, *inputs: Tensor) -> Tensor:
        first, *others = (share * one for share, one in zip(self.importance[step].softmax(0), inputs, strict=True))
        return self.norms[step](self.conv(sum(others, first))).relu_()
