"""The CSP backbone at the size "s": depth 0.33 and width 0.5."""

from torch import Tensor, nn

from .blocks import CrossStage, PyramidPooling, unit
from .mlca import MLCA

# The stride, width and number of bottlenecks of P2 to P5.
STAGES = ((4, 64, 1), (8, 128, 2), (16, 256, 3), (32, 512, 1))


class Backbone(nn.Module):
    def __init__(self, mlca: bool) -> None:
        super().__init__()
        self.stem = unit(3, 32, 6, 2)
        self.stages = nn.ModuleList(_stage(*stage, mlca) for stage in STAGES)
        self.pooling = PyramidPooling(512)

    def forward(self, images: Tensor) -> list[Tensor]:
        features, levels = self.stem(images), []
        for stage in self.stages:
            features = stage(features)
            levels.append(features)
        return [*levels[:-1], self.pooling(features)]


def _stage(stride: int, width: int, depth: int, mlca: bool) -> nn.Sequential:
    block = CrossStage(width, width, depth, residual=True)
    for bottleneck in block.bottlenecks if mlca else ():
        bottleneck.add_module("attention", MLCA(width // 2, stride))
    return nn.Sequential(unit(width // 2, width, 3, 2), block)
