"""Boxes, scores and mask coefficients at three levels, and the prototypes that masks are mixed from."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ..anchors import anchor_grid, per_anchor
from .blocks import unit

STRIDES, WIDTHS = (8, 16, 32), (128, 256, 512)
# Widths and heights in pixels of 20 cm, from a shed to a hall.
ANCHORS = (((20, 20), (28, 48), (48, 28)), ((64, 64), (48, 96), (96, 48)), ((144, 144), (128, 256), (256, 128)))
PROTOTYPES, PROTOTYPE_STRIDE = 32, 4
PRIOR_LOGIT = -4.0


@dataclass(frozen=True)
class Predictions:
    """Shaped (batch, anchors, ...) over all levels."""

    # Each anchor's x, y, width, height and stride, for the whole batch.
    anchors: Tensor
    boxes: Tensor
    presence: Tensor
    classes: Tensor
    coefficients: Tensor
    prototypes: Tensor


class Head(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        # Apart, so that a model tuned to other classes keeps its boxes and masks.
        self.boxes, self.presence, self.classes, self.coefficients = (
            nn.ModuleList(nn.Conv2d(width, len(ANCHORS[0]) * count, 1) for width in WIDTHS)
            for count in (4, 1, classes, PROTOTYPES)
        )
        self.prototypes = nn.Sequential(
            unit(128, 128, 3), nn.Upsample(scale_factor=2), unit(128, 128, 3), unit(128, PROTOTYPES)
        )
        for conv in self.presence:
            nn.init.constant_(conv.get_parameter("bias"), PRIOR_LOGIT)

    def forward(self, levels: list[Tensor]) -> Predictions:
        steps, presence, classes, coefficients = (
            per_anchor([conv(level) for conv, level in zip(convs, levels, strict=True)], len(ANCHORS[0]))
            for convs in (self.boxes, self.presence, self.classes, self.coefficients)
        )
        anchors, steps = anchor_grid(levels, STRIDES, ANCHORS), 2 * steps.sigmoid()
        middles = anchors[:, :2] + (steps[..., :2] - 1) * anchors[:, 4:]
        halves = steps[..., 2:].square() * anchors[:, 2:4] / 2
        boxes = torch.cat([middles - halves, middles + halves], 2)
        return Predictions(anchors, boxes, presence[..., 0], classes, coefficients, self.prototypes(levels[0]))
