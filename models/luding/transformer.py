"""The transformer that refines a quadtree's nodes (section 3.2.3)."""

import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d

from ..sampling import FeatureTable, lattice
from .detector import Regions
from .quadtree import FINE_WIDTH, NODES_A_DEPTH, SIDES, Nodes, enlarged, places, read

CONTEXT = 3


class Refiner(nn.Module):
    """`lightweight` is one encoder with eight heads. Mask Transfiner has three with four."""

    def __init__(self, width: int, lightweight: bool) -> None:
        super().__init__()
        layers, heads = (1, 8) if lightweight else (3, 4)
        # A node: the features in and around it, the coarse mask there, and its place and depth.
        self.node = nn.Linear(CONTEXT**2 * FINE_WIDTH + 1, width)
        self.position = nn.Sequential(nn.Linear(3, width), nn.ReLU(), nn.Linear(width, width))
        self.encoder = nn.Sequential(
            *(
                nn.TransformerEncoderLayer(width, heads, 2 * width, 0.0, batch_first=True, norm_first=True)
                for _ in range(layers)
            )
        )
        self.decoder = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 1))

    def forward(
        self, fine: FeatureTable, regions: Regions, features: Tensor, coarse: Tensor, tree: list[Nodes]
    ) -> list[Tensor]:
        """The mask's logit at each depth's chosen nodes."""
        priors = [enlarged(coarse, nodes.depth).gather(1, nodes.chosen) for nodes in tree]
        tokens = [self._tokens(fine, regions, nodes, prior) for nodes, prior in zip(tree, priors, strict=True)]
        # The nodes lie along the outline. These tell them what the rest of the region looks like.
        overview = avg_pool2d(features, 2).flatten(2).mT + self._placed(lattice(SIDES[0] // 2, coarse.device), -1)
        encoded = self.encoder(torch.cat([*tokens, overview], 1))[:, : len(tree) * NODES_A_DEPTH]
        corrections = self.decoder(encoded)[..., 0].float().chunk(len(tree), 1)
        return [prior + correction for prior, correction in zip(priors, corrections, strict=True)]

    def _tokens(self, fine: FeatureTable, regions: Regions, nodes: Nodes, prior: Tensor) -> Tensor:
        middles = places(nodes.chosen, nodes.depth)
        around = (lattice(CONTEXT, prior.device) - 0.5) * CONTEXT / SIDES[nodes.depth]
        context = read(fine, regions, (middles[:, :, None] + around).flatten(1, 2), nodes.depth)
        inputs = torch.cat([context.view(*prior.shape, -1), prior.sigmoid()[..., None]], 2)
        return self.node(inputs.to(self.node.weight.dtype)) + self._placed(middles, nodes.depth)

    def _placed(self, middles: Tensor, depth: int) -> Tensor:
        code = torch.cat([4 * middles - 2, torch.full_like(middles[..., :1], depth)], -1)
        return self.position(code.to(self.node.weight.dtype))
