"""From a region to its mask: first coarse, then refined where it is incoherent."""

from dataclasses import dataclass

from torch import Tensor, nn

from ..network import conv_unit
from ..sampling import FeatureTable
from .backbone import STRIDES
from .detector import Regions
from .quadtree import FINE_WIDTH, SIDES, IncoherenceDetector, Nodes, propagate
from .transformer import Refiner

WIDTH = 64


@dataclass(frozen=True)
class Masks:
    """Logits."""

    coarse: Tensor
    tree: list[Nodes]
    refined: list[Tensor]

    def finest(self) -> Tensor:
        return propagate(self.coarse, self.tree, self.refined)


class MaskHead(nn.Module):
    def __init__(self, width: int, lightweight: bool) -> None:
        super().__init__()
        self.trunk = nn.Sequential(conv_unit(width, WIDTH), *(conv_unit(WIDTH, WIDTH) for _ in range(3)))
        self.coarse, self.narrow = nn.Conv2d(WIDTH, 1, 1), nn.Conv2d(width, FINE_WIDTH, 1)
        self.incoherence, self.refiner = IncoherenceDetector(WIDTH), Refiner(WIDTH, lightweight)

    def fine_table(self, levels: list[Tensor]) -> FeatureTable:
        """A narrow copy of the pyramid, for the many single points that are read."""
        return FeatureTable.of([self.narrow(level) for level in levels], STRIDES)

    def forward(self, table: FeatureTable, fine: FeatureTable, regions: Regions) -> Masks:
        pooled = regions.pooled(table, SIDES[0]).unflatten(1, (SIDES[0], SIDES[0])).permute(0, 3, 1, 2)
        features = self.trunk(pooled.to(self.refiner.node.weight.dtype))
        coarse = self.coarse(features).float()
        tree = self.incoherence(fine, regions, features, coarse.detach())
        return Masks(coarse, tree, self.refiner(fine, regions, features, coarse.detach(), tree))
