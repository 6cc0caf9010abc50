"""The whole network. `mlca` and `asf` are the switches of the paper's ablation (table 7)."""

from collections.abc import Iterator

import numpy as np
from torch import Tensor

from ..instances import InstanceNetwork, Instances, snapped, suppress
from .backbone import Backbone
from .head import PROTOTYPE_STRIDE, Head, Predictions
from .neck import Neck

NMS_OVERLAP = 0.7
# Focal loss leaves the classes' probabilities too even, and a model that a user trains is not calibrated.
SHARPENING = 2.0


class Yangbi(InstanceNetwork):
    """There are no pretrained weights for it."""

    block = 1024

    def __init__(self, classes: int, mlca: bool = True, asf: bool = True, pretrained: bool = False) -> None:
        super().__init__()
        self.backbone, self.neck, self.head = Backbone(mlca), Neck(asf), Head(classes)

    def forward(self, images: Tensor) -> Predictions:
        return self.head(self.encode(images))

    def encode(self, images: Tensor) -> list[Tensor]:
        return self.neck(self.backbone(images))

    def detect(self, levels: list[Tensor]) -> Iterator[Instances]:
        found: Predictions = self.head(levels)
        height, width = (side * PROTOTYPE_STRIDE for side in found.prototypes.shape[2:])
        for image, prototypes in enumerate(found.prototypes):
            kept = suppress(found.boxes[image], found.presence[image], NMS_OVERLAP, height * width)
            boxes = snapped(found.boxes[image, kept], PROTOTYPE_STRIDE, height, width)
            masks = _masks(prototypes, found.coefficients[image, kept], boxes)
            yield Instances(boxes, found.presence[image, kept], SHARPENING * found.classes[image, kept], masks)


def _masks(prototypes: Tensor, coefficients: Tensor, boxes: Tensor) -> Iterator[np.ndarray]:
    """Mixed only inside each box: whole masks would take memory for every building times every pixel."""
    cells = prototypes.permute(1, 2, 0).float().numpy(force=True)
    windows = (boxes // PROTOTYPE_STRIDE).tolist()
    for (left, top, right, bottom), mix in zip(windows, coefficients.numpy(force=True), strict=True):
        yield cells[top:bottom, left:right] @ mix
