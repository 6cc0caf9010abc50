"""The Yangbi network's loss: focal for the grade (equation 21), with YOLOv5's box, objectness and mask terms."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from torchvision.ops import complete_box_iou_loss

from ...models.sampling import FeatureTable, in_boxes, lattice
from ...models.yangbi.head import PROTOTYPE_STRIDE, Predictions
from ..surveys import UNGRADED
from .targets import Targets, mean

GAMMA = 2.0
# A class's alpha is its count in the batch to this power, scaled so that the mean is 1.
BALANCE = -0.25
# An anchor answers for a building if neither side differs by more than this factor.
SIZE_RATIO = 3.0
MASK_POINTS = 16
CLASS_WEIGHT, MASK_WEIGHT = 2.0, 1.5


def yangbi_loss(found: Predictions, *columns: Tensor) -> Tensor:
    targets = Targets(*columns)
    images, rows = targets.buildings()
    building, anchor = _matches(found.anchors, targets.boxes[images, rows])
    answers, truths = (images[building], anchor), (images[building], rows[building])
    misfit = complete_box_iou_loss(found.boxes[answers], targets.boxes[truths])
    masks = _mask_loss(found.prototypes, found.coefficients[answers], targets, building)
    classes = focal_loss(found.classes[answers], targets.classes[truths])
    presence = _presence_loss(found, targets, answers, 1 - misfit.detach())
    return mean(misfit) + presence + CLASS_WEIGHT * classes + MASK_WEIGHT * masks


def focal_loss(logits: Tensor, classes: Tensor) -> Tensor:
    logits, classes = logits[classes != UNGRADED], classes[classes != UNGRADED]
    surprise = cross_entropy(logits, classes, reduction="none")
    alpha = torch.bincount(classes)[classes].float() ** BALANCE
    return mean(alpha / mean(alpha) * (1 - torch.exp(-surprise)) ** GAMMA * surprise)


def _matches(anchors: Tensor, boxes: Tensor) -> tuple[Tensor, Tensor]:
    """Pairs of a building and an anchor of about its size, in the cell of its middle or the two nearest beside it."""
    buildings, chosen = [], []
    for first in range(0, max(len(boxes), 1), 256):
        part = boxes[first : first + 256, None]
        across, down = (((part[..., axis] + part[..., axis + 2]) / 2 - anchors[:, axis]).abs() for axis in (0, 1))
        near = (across.maximum(down) < anchors[:, 4]) & (across.minimum(down) <= anchors[:, 4] / 2)
        building, anchor = torch.nonzero(near, as_tuple=True)
        buildings.append(building + first)
        chosen.append(anchor)
    building, anchor = torch.cat(buildings), torch.cat(chosen)
    ratios = (boxes[building, 2:] - boxes[building, :2]) / anchors[anchor, 2:4]
    alike = ratios.maximum(1 / ratios).amax(1) < SIZE_RATIO
    return building[alike], anchor[alike]


def _presence_loss(found: Predictions, targets: Targets, answers: tuple[Tensor, Tensor], fit: Tensor) -> Tensor:
    """An anchor learns how well its box fits, so that the best of a building's boxes comes first."""
    wanted = torch.zeros_like(found.presence).index_put_(answers, fit.clamp(min=0))
    images = torch.arange(len(wanted), device=wanted.device)[:, None]
    taught = targets.known_at(images, found.anchors[:, :2]) | (wanted > 0)
    losses = binary_cross_entropy_with_logits(found.presence, wanted, taught.float(), reduction="sum")
    return losses / max(len(fit), 20 * len(wanted))


def _mask_loss(prototypes: Tensor, coefficients: Tensor, targets: Targets, building: Tensor) -> Tensor:
    """At a lattice of points over each box, and over the margin that a predicted box is rounded out to."""
    images, rows = targets.buildings()
    boxes = targets.boxes[images, rows] + PROTOTYPE_STRIDE * coefficients.new_tensor([-1, -1, 1, 1])
    points = in_boxes(boxes, lattice(MASK_POINTS, boxes.device))
    bases = FeatureTable.of([prototypes], [PROTOTYPE_STRIDE]).at(points, images, torch.zeros_like(images))
    logits = (bases.index_select(0, building) * coefficients[:, None]).sum(2)
    wanted = targets.masks(images, rows, boxes, MASK_POINTS).flatten(1)[building]
    return mean(binary_cross_entropy_with_logits(logits, wanted, reduction="none"))
