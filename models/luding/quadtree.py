"""The incoherence detector, and the quadtree of the points at which a coarse mask is likely to be wrong."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

from ..network import conv_unit
from ..sampling import FeatureTable, in_boxes, lattice
from .detector import Regions

# The side of a region's grid at each depth. A house is about 42 pixels wide.
SIDES = (14, 28, 56)
NODES_A_DEPTH = 48
FINE_WIDTH = 32


@dataclass(frozen=True)
class Nodes:
    """One depth of every region's tree. Cells are numbered row by row."""

    depth: int
    # The cells that were examined, and the logit that each is incoherent.
    examined: Tensor
    incoherence: Tensor

    @property
    def chosen(self) -> Tensor:
        return self.examined.gather(1, self.incoherence.topk(NODES_A_DEPTH).indices)


class IncoherenceDetector(nn.Module):
    """Examines every cell of the coarse grid, and further down only the children of chosen cells."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.roots = nn.Sequential(conv_unit(width + 1, 32), conv_unit(32, 32), nn.Conv2d(32, 1, 1))
        self.finer = nn.ModuleList(
            nn.Sequential(nn.Linear(FINE_WIDTH + 1, 32), nn.ReLU(), nn.Linear(32, 1)) for _ in SIDES[1:]
        )

    def forward(self, fine: FeatureTable, regions: Regions, features: Tensor, coarse: Tensor) -> list[Nodes]:
        logits = self.roots(torch.cat([features, coarse.sigmoid().to(features.dtype)], 1)).flatten(1).float()
        tree = [Nodes(0, torch.arange(logits.shape[1], device=logits.device).expand_as(logits), logits)]
        for depth, judge in enumerate(self.finer, 1):
            cells = children(tree[-1].chosen, SIDES[depth - 1])
            doubt = enlarged(coarse, depth).gather(1, cells).abs().neg().exp()
            inputs = torch.cat([read(fine, regions, places(cells, depth), depth), doubt[..., None]], 2)
            tree.append(Nodes(depth, cells, judge(inputs.to(features.dtype))[..., 0].float()))
        return tree


def children(cells: Tensor, side: int) -> Tensor:
    first = cells // side * 4 * side + cells % side * 2
    return (first[..., None] + cells.new_tensor([0, 1, 2 * side, 2 * side + 1])).flatten(1)


def places(cells: Tensor, depth: int) -> Tensor:
    return lattice(SIDES[depth], cells.device)[cells]


def read(fine: FeatureTable, regions: Regions, at: Tensor, depth: int) -> Tensor:
    """Each depth reads the pyramid one level finer, for as long as there is one."""
    return fine.at(in_boxes(regions.boxes, at), regions.images, (regions.levels - depth).clamp(min=0))


def enlarged(masks: Tensor, depth: int) -> Tensor:
    """From (regions, 1, side, side) to (regions, cells) at this depth."""
    return interpolate(masks, SIDES[depth], mode="bilinear").flatten(1)


def propagate(coarse: Tensor, tree: list[Nodes], refined: list[Tensor]) -> Tensor:
    """The finest masks. Each depth inherits the one above, except at its own refined nodes."""
    masks = coarse
    for nodes, logits in zip(tree, refined, strict=True):
        side = SIDES[nodes.depth]
        masks = enlarged(masks, nodes.depth).scatter(1, nodes.chosen, logits).view(-1, 1, side, side)
    return masks[:, 0]
