"""The channel and position attention mechanism (section 2.4.2, equations 15 to 20)."""

import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d

from .blocks import enlarged, unit
from .pooling import CELL_PX, ChannelGate, window_mean

REDUCTION = 16


class CPAM(nn.Module):
    def __init__(self, width: int, stride: int) -> None:
        super().__init__()
        self.cell = CELL_PX // stride
        self.channels = ChannelGate(width)
        self.narrow = unit(width, width // REDUCTION)
        self.rows, self.columns = (nn.Conv2d(width // REDUCTION, width, 1, bias=False) for _ in range(2))

    def forward(self, detail: Tensor, scales: Tensor) -> Tensor:
        """Takes the outputs of the TFE branch and of SSFF."""
        mixed = detail * enlarged(self.channels(window_mean(avg_pool2d(detail, self.cell))), detail) + scales
        rows = window_mean(avg_pool2d(mixed, (1, self.cell)), rows=1)
        columns = window_mean(avg_pool2d(mixed, (self.cell, 1)), columns=1)
        first, second = self.narrow(torch.cat([rows.flatten(2), columns.flatten(2)], 2)[..., None]).chunk(2, 2)
        by_row = self.rows(first).reshape(rows.shape).sigmoid()
        by_column = self.columns(second).reshape(columns.shape).sigmoid()
        return mixed * enlarged(by_row, mixed) * enlarged(by_column, mixed)
