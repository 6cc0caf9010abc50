"""The whole network. `dcnm`, `mefm` and `ltgm` are the switches of the paper's ablation (tables 3 and 4)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from ..instances import MAP_STRIDE, InstanceNetwork, Instances, snapped, suppress
from ..sampling import FeatureTable
from .backbone import STRIDES, backbone
from .detector import BoxHead, Proposals, Proposer, Regions, stepped
from .masks import MaskHead, Masks
from .pyramid import FPN, BiFPN

LEAST_PROPOSAL = 0.2
NMS_OVERLAP = 0.5
MASKS_AT_ONCE = 64


class Luding(InstanceNetwork):
    block = 512
    blocks_at_once = 2

    def __init__(
        self,
        classes: int,
        dcnm: bool = True,
        mefm: bool = True,
        ltgm: bool = True,
        width: int = 128,
        pretrained: bool = False,
    ) -> None:
        super().__init__()
        self.backbone, self.pyramid = backbone(dcnm, pretrained), BiFPN(width) if mefm else FPN(width)
        self.proposer, self.box_head, self.mask_head = Proposer(width), BoxHead(width, classes), MaskHead(width, ltgm)

    def forward(self, images: Tensor) -> "FirstStage":
        return self._first_stage(self.encode(images))

    def encode(self, images: Tensor) -> list[Tensor]:
        return self.pyramid(self.backbone(images))

    def detect(self, levels: list[Tensor]) -> Iterator[Instances]:
        first = self._first_stage(levels)
        height, width = first.size
        for image in range(len(levels[0])):
            boxes = first.proposals.best(image, height * width, LEAST_PROPOSAL)
            presence, classes, steps = first.judged(boxes, _all_of(image, boxes))
            boxes = stepped(boxes, steps)
            kept = suppress(boxes, presence, NMS_OVERLAP, height * width)
            boxes = snapped(boxes[kept], MAP_STRIDE, height, width)
            yield Instances(boxes, presence[kept], classes[kept], _masks(first, boxes.float(), image))

    def _first_stage(self, levels: list[Tensor]) -> "FirstStage":
        return FirstStage(self, levels, self.proposer(levels))


@dataclass(frozen=True)
class FirstStage:
    """Runs the second stage on demand, because in training the labels help to choose its regions."""

    network: Luding
    levels: list[Tensor]
    proposals: Proposals

    @property
    def size(self) -> tuple[int, int]:
        rows, columns = self.levels[0].shape[2:]
        return rows * STRIDES[0], columns * STRIDES[0]

    def judged(self, boxes: Tensor, images: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return self.network.box_head(self._table, self._regions(boxes, images))

    def masks(self, boxes: Tensor, images: Tensor) -> Masks:
        return self.network.mask_head(self._table, self._fine, self._regions(boxes, images))

    def _regions(self, boxes: Tensor, images: Tensor) -> Regions:
        return Regions(boxes, images, self.network.pyramid.level_of(boxes))

    @cached_property
    def _table(self) -> FeatureTable:
        return FeatureTable.of(self.levels, STRIDES)

    @cached_property
    def _fine(self) -> FeatureTable:
        return self.network.mask_head.fine_table(self.levels)


def _masks(first: FirstStage, boxes: Tensor, image: int) -> Iterator[np.ndarray]:
    for start in range(0, len(boxes), MASKS_AT_ONCE):
        part = boxes[start : start + MASKS_AT_ONCE]
        yield from first.masks(part, _all_of(image, part)).finest().numpy(force=True)


def _all_of(image: int, boxes: Tensor) -> Tensor:
    return torch.full((len(boxes),), image, device=boxes.device)
