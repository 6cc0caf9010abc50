"""The path aggregation neck, with or without attentional scale sequence fusion."""

import torch
from torch import Tensor, nn

from .blocks import CrossStage, enlarged, unit
from .cpam import CPAM
from .ssff import SSFF
from .tfe import TFE


class Pair(nn.Module):
    """What the plain neck has in TFE's place: it leaves the finer level out."""

    def forward(self, _large: Tensor, medium: Tensor, small: Tensor) -> Tensor:
        return torch.cat([medium, enlarged(small, medium)], 1)


class Neck(nn.Module):
    def __init__(self, asf: bool) -> None:
        super().__init__()
        joined = 3 if asf else 2
        self.narrow5, self.narrow4 = unit(512, 256), unit(256, 128)
        self.join4, self.join3 = (TFE(width) if asf else Pair() for width in (256, 128))
        self.down4, self.down3 = CrossStage(joined * 256, 256), CrossStage(joined * 128, 128)
        self.halve3, self.halve4 = unit(128, 128, 3, 2), unit(256, 256, 3, 2)
        self.up4, self.up5 = CrossStage(256, 256), CrossStage(512, 512)
        self.scales = SSFF(128) if asf else None
        self.attention = CPAM(128, 8) if asf else None

    def forward(self, levels: list[Tensor]) -> list[Tensor]:
        p2, p3, p4, p5 = levels
        narrow5 = self.narrow5(p5)
        narrow4 = self.narrow4(self.down4(self.join4(p3, p4, narrow5)))
        out3 = self.down3(self.join3(p2, p3, narrow4))
        out4 = self.up4(torch.cat([self.halve3(out3), narrow4], 1))
        out5 = self.up5(torch.cat([self.halve4(out4), narrow5], 1))
        if self.scales and self.attention:
            out3 = self.attention(out3, self.scales(p3, p4, p5))
        return [out3, out4, out5]
