"""The anchor boxes of a detector's levels, in one list."""

from collections.abc import Sequence

import torch
from torch import Tensor


def anchor_grid(levels: Sequence[Tensor], strides: Sequence[int], sizes: Sequence[Sequence[Sequence[float]]]) -> Tensor:
    """The x, y, width, height and stride of each anchor, by level, row, column and size."""
    parts = []
    for level, stride, own in zip(levels, strides, sizes, strict=True):
        rows, columns = ((torch.arange(side, device=level.device) + 0.5) * stride for side in level.shape[2:])
        middles = torch.cartesian_prod(rows, columns).flip(1)
        shapes = middles.new_tensor([(*size, stride) for size in own])
        parts.append(torch.cat([middles.repeat_interleave(len(own), 0), shapes.repeat(len(middles), 1)], 1))
    return torch.cat(parts)


def per_anchor(outputs: Sequence[Tensor], sizes: int) -> Tensor:
    """Each level's output as (batch, anchors, values), in the order of `anchor_grid` and in full precision."""
    parts = [output.permute(0, 2, 3, 1).reshape(len(output), -1, output.shape[1] // sizes) for output in outputs]
    return torch.cat(parts, 1).float()
