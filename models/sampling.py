"""Reads feature maps between their cells, for deformable convolutions, regions of interest and single points.

A bilinear sample is a weighted sum of four rows of a table, which `embedding_bag` does for all channels at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag


@dataclass(frozen=True)
class FeatureTable:
    """The cells of a batch's maps at several levels, one to a row."""

    rows: Tensor
    # For each level: its first row, height, width and stride.
    layout: Tensor

    @classmethod
    def of(cls, levels: Sequence[Tensor], strides: Sequence[int]) -> "FeatureTable":
        parts = [level.permute(0, 2, 3, 1).flatten(0, 2).float() for level in levels]
        starts = accumulate(map(len, parts), initial=0)
        layout = [(next(starts), *level.shape[2:], stride) for level, stride in zip(levels, strides, strict=True)]
        return cls(torch.cat(parts) if len(parts) > 1 else parts[0], torch.tensor(layout, device=parts[0].device))

    def at(self, points: Tensor, images: Tensor, levels: Tensor, gains: Tensor | None = None) -> Tensor:
        """Features shaped (groups, points, channels) at (x, y) pixels. Each group has one image and one level.

        The middle of the first cell is half a stride from the corner, and beyond the edge everything is zero.
        """
        start, height, width, stride = self.layout[levels].T[..., None, None]
        columns, across = _neighbours(points[..., :1] / stride - 0.5, width)
        rows, down = _neighbours(points[..., 1:] / stride - 0.5, height)
        rows = start + (images[:, None, None] * height + rows) * width
        down = down if gains is None else down * gains[..., None]
        cells, weights = rows[..., None] + columns[..., None, :], down[..., None] * across[..., None, :]
        sums = embedding_bag(cells.reshape(-1, 4), self.rows, mode="sum", per_sample_weights=weights.reshape(-1, 4))
        return sums.view(*points.shape[:2], self.rows.shape[1])


def lattice(size: int, device: torch.device) -> Tensor:
    """The (x, y) middles of a unit square's size x size cells, row by row."""
    steps = (torch.arange(size, device=device) + 0.5) / size
    return torch.cartesian_prod(steps, steps).flip(1)


def in_boxes(boxes: Tensor, places: Tensor) -> Tensor:
    """From places in the unit square to pixels in each (left, top, right, bottom) box."""
    return boxes[:, None, :2] + places * (boxes[:, None, 2:] - boxes[:, None, :2])


def _neighbours(places: Tensor, count: Tensor) -> tuple[Tensor, Tensor]:
    before = places.detach().floor()
    cells, share = torch.cat([before, before + 1], -1).long(), places - before
    inside = cells.clamp(min=0).minimum(count - 1)
    return inside, torch.cat([1 - share, share], -1) * (inside == cells)
