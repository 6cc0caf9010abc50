"""The two stages of the base detector: regions are proposed from anchors, then judged and fitted."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ..anchors import anchor_grid, per_anchor
from ..instances import suppress
from ..network import conv_unit
from ..sampling import FeatureTable, in_boxes, lattice
from .backbone import STRIDES

# For N3 to N5, in pixels of 20 cm. N2 would cost more than the three together, for sheds that N3 finds too.
SIDES, STRETCHES = ((22, 40), (64, 100), (160, 256)), (0.7, 1.0, 1.43)
ANCHORS = [[(side * stretch, side / stretch) for side in sides for stretch in STRETCHES] for sides in SIDES]
PROPOSAL_OVERLAP, PIXELS_A_PROPOSAL = 0.7, 512
POOLED = 7
PRIOR_LOGIT = -4.0
# A box grows by no more than e to this power.
LARGEST_STEP = 3.0
# The second stage's steps are small, so it gives them magnified.
FINE_STEP = 0.2


@dataclass(frozen=True)
class Proposals:
    # Left, top, right and bottom.
    anchors: Tensor
    # Shaped (batch, anchors, ...).
    presence: Tensor
    steps: Tensor

    def best(self, image: int, pixels: int, least: float) -> Tensor:
        boxes = stepped(self.anchors, self.steps[image].detach())
        kept = suppress(boxes, self.presence[image], PROPOSAL_OVERLAP, pixels, least)
        return boxes[kept[: pixels // PIXELS_A_PROPOSAL]]


class Proposer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.trunks = nn.ModuleList(conv_unit(width, width) for _ in SIDES)
        self.output = nn.Conv2d(width, len(ANCHORS[0]) * 5, 1)
        for weight in self.output.parameters():
            nn.init.normal_(weight, std=0.01)

    def forward(self, levels: list[Tensor]) -> Proposals:
        outputs = [self.output(trunk(level)) for trunk, level in zip(self.trunks, levels[1:], strict=True)]
        values, grid = per_anchor(outputs, len(ANCHORS[0])), anchor_grid(outputs, STRIDES[1:], ANCHORS)
        return Proposals(_corners(grid[:, :2], grid[:, 2:4]), values[..., 0] + PRIOR_LOGIT, values[..., 1:])


@dataclass(frozen=True)
class Regions:
    boxes: Tensor
    images: Tensor
    levels: Tensor

    def pooled(self, table: FeatureTable, size: int) -> Tensor:
        """RoIAlign with one sample to a bin, shaped (regions, bins, channels)."""
        return table.at(in_boxes(self.boxes, lattice(size, self.boxes.device)), self.images, self.levels)


class _Norm(nn.LayerNorm):
    """Out of training its scale has no gradient. With one, the evidence that Grad-CAM adds up would cancel exactly."""

    def forward(self, features: Tensor) -> Tensor:
        if self.training:
            return super().forward(features)
        centred = features - features.mean(-1, keepdim=True)
        return centred * (centred.detach().square().mean(-1, keepdim=True) + self.eps).rsqrt() * self.weight + self.bias


class BoxHead(nn.Module):
    """Presence and class are judged apart, so that a building without a grade can teach the first."""

    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        hidden = 3 * width
        self.trunk = nn.Sequential(
            nn.Linear(width * POOLED**2, hidden), _Norm(hidden), nn.ReLU(), nn.Linear(hidden, hidden), nn.ReLU()
        )
        self.presence, self.classes, self.steps = (nn.Linear(hidden, count) for count in (1, classes, 4))
        nn.init.constant_(self.presence.bias, PRIOR_LOGIT)

    def forward(self, table: FeatureTable, regions: Regions) -> tuple[Tensor, Tensor, Tensor]:
        """The logits of presence and of the classes, and the steps to a closer box."""
        hidden = self.trunk(regions.pooled(table, POOLED).flatten(1).to(self.steps.weight.dtype))
        return self.presence(hidden).float()[:, 0], self.classes(hidden).float(), FINE_STEP * self.steps(hidden).float()


def stepped(boxes: Tensor, steps: Tensor) -> Tensor:
    middles, sizes = _middles(boxes)
    return _corners(middles + steps[:, :2] * sizes, sizes * steps[:, 2:].clamp(-LARGEST_STEP, LARGEST_STEP).exp())


def steps_to(boxes: Tensor, wanted: Tensor) -> Tensor:
    (middles, sizes), (new_middles, new_sizes) = _middles(boxes), _middles(wanted)
    return torch.cat([(new_middles - middles) / sizes, (new_sizes / sizes).log()], 1)


def _middles(boxes: Tensor) -> tuple[Tensor, Tensor]:
    return (boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]


def _corners(middles: Tensor, sizes: Tensor) -> Tensor:
    return torch.cat([middles - sizes / 2, middles + sizes / 2], 1)
