"""Mixed local channel attention (section 2.4.1)."""

from torch import Tensor, nn
from torch.nn.functional import avg_pool2d

from .blocks import enlarged
from .pooling import CELL_PX, ChannelGate, window_mean

GLOBAL_SHARE = 0.5


class MLCA(nn.Module):
    def __init__(self, width: int, stride: int) -> None:
        super().__init__()
        self.cell = CELL_PX // stride
        self.local, self.wide = ChannelGate(width), ChannelGate(width)

    def forward(self, features: Tensor) -> Tensor:
        cells = avg_pool2d(features, self.cell)
        weights = GLOBAL_SHARE * self.wide(window_mean(cells)) + (1 - GLOBAL_SHARE) * self.local(cells)
        return features * enlarged(weights, features)
