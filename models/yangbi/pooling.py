"""Stands in for pooling over the whole image, which would make a building's grade depend on its block.

The paper's tiles span 10 to 60 m. A window of five cells spans 32 m at 20 cm, and slides over the ground.
"""

import math

from torch import Tensor, nn
from torch.nn.functional import avg_pool2d

# The network's stride, so that cells lie on the same ground in every block.
CELL_PX = 32
WINDOW_CELLS = 5


def window_mean(cells: Tensor, rows: int = WINDOW_CELLS, columns: int = WINDOW_CELLS) -> Tensor:
    return avg_pool2d(cells, (rows, columns), 1, (rows // 2, columns // 2), count_include_pad=False)


class ChannelGate(nn.Module):
    """A weight for each channel of each cell, from a 1D convolution over its neighbouring channels (equation 13)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        kernel = int((math.log2(width) + 1) / 2) | 1
        self.conv = nn.Conv1d(1, 1, kernel, padding=kernel // 2, bias=False)

    def forward(self, cells: Tensor) -> Tensor:
        last = cells.permute(0, 2, 3, 1)
        return self.conv(last.reshape(-1, 1, last.shape[3])).view(last.shape).permute(0, 3, 1, 2).sigmoid()
