"""Triple feature encoding (section 2.4.2)."""

import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, max_pool2d

from .blocks import enlarged, unit


class TFE(nn.Module):
    """Joins a level with the finer and the coarser one. The neck has already narrowed the coarser to `width`."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.widen = unit(width // 2, width)

    def forward(self, large: Tensor, medium: Tensor, small: Tensor) -> Tensor:
        large = self.widen(large)
        return torch.cat([max_pool2d(large, 2) + avg_pool2d(large, 2), medium, enlarged(small, medium)], 1)
