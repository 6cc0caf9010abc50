"""Scale sequence feature fusion (section 2.4.2)."""

import torch
from torch import Tensor, nn

from .blocks import enlarged, unit


class SSFF(nn.Module):
    """Stacks P3 to P5 as a sequence of scales at P3's size, and keeps each feature's strongest scale."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.from4, self.from5 = unit(2 * width, width), unit(4 * width, width)
        # A 1 x 1 x 1 convolution with 3D batch normalisation is exactly this, with the scales along the batch.
        self.sequence = unit(width, width)

    def forward(self, p3: Tensor, p4: Tensor, p5: Tensor) -> Tensor:
        scales = torch.cat([p3, enlarged(self.from4(p4), p3), enlarged(self.from5(p5), p3)])
        fine, middle, coarse = self.sequence(scales).chunk(3)
        return fine.maximum(middle).maximum(coarse)
