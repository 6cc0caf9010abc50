"""DB-Transfiner's loss. The paper states none, so this is a two-stage detector's with a term for each mask step."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d, binary_cross_entropy_with_logits, cross_entropy, l1_loss
from torchvision.ops import box_iou

from ...models.luding.detector import Proposals, stepped, steps_to
from ...models.luding.masks import Masks
from ...models.luding.network import FirstStage
from ...models.luding.quadtree import SIDES
from ..surveys import UNGRADED
from .targets import Targets, mean

# Overlaps with a building: above the first an anchor is one, below the second it is none. Regions part at the third.
ANCHOR_HIT, ANCHOR_MISS, REGION_HIT = 0.6, 0.35, 0.5
# How many regions are drawn from a batch. Fixed numbers let compiled kernels be used again.
PIXELS_A_HIT, PIXELS_A_MISS, PIXELS_A_MASK = 2048, 1536, 12288
JITTERED_COPIES, JITTER = 2, 0.1
STEP_WEIGHT, INCOHERENCE_WEIGHT, REFINED_WEIGHT = 4.0, 0.5, 0.5


@dataclass(frozen=True)
class Matched:
    """Boxes, each with its image, the row of the building that it overlaps most, and that overlap."""

    boxes: Tensor
    images: Tensor
    rows: Tensor
    overlaps: Tensor

    def drawn(self, among: Tensor, count: int) -> "Matched":
        """None comes twice before all have come once."""
        indices = torch.nonzero(among)[:, 0]
        order = torch.randperm(len(indices), device=among.device)
        chosen = indices[order.repeat(count // max(len(order), 1) + 1)[:count]]
        return Matched(self.boxes[chosen], self.images[chosen], self.rows[chosen], self.overlaps[chosen])


def luding_loss(first: FirstStage, *columns: Tensor) -> Tensor:
    targets, like = Targets(*columns), first.levels[0]
    pixels, regions = targets.known.numel(), _regions(first, targets)
    is_hit = regions.overlaps >= REGION_HIT
    is_miss = ~is_hit & targets.known_at(regions.images, _middles(regions.boxes))
    hits, misses = regions.drawn(is_hit, pixels // PIXELS_A_HIT), regions.drawn(is_miss, pixels // PIXELS_A_MISS)
    loss = _proposal_loss(first.proposals, targets)
    # The second stage runs in the precision that the first did.
    with torch.autocast(like.device.type, torch.bfloat16, enabled=like.dtype == torch.bfloat16):
        judged = first.judged(torch.cat([hits.boxes, misses.boxes]), torch.cat([hits.images, misses.images]))
        # A mask is asked for only once its box has been fitted, so it is taught on close boxes.
        close = regions.drawn(regions.overlaps >= ANCHOR_HIT, max(pixels // PIXELS_A_MASK, 2))
        masks = first.masks(close.boxes, close.images) if len(close.boxes) else None
    loss = loss + _box_loss(*judged, hits, targets)
    return loss + _mask_loss(masks, close, targets) if masks else loss


def _proposal_loss(proposals: Proposals, targets: Targets) -> Tensor:
    anchors, hits, misses, wanted = proposals.anchors, [], [], []
    for boxes in targets.boxes:
        overlaps = _overlaps(anchors, boxes)
        best, rows = overlaps.max(1)
        # Every building has at least its nearest anchor.
        hits.append((best >= ANCHOR_HIT) | ((best == overlaps.amax(0)[rows]) & (best > 0)))
        misses.append((best < ANCHOR_MISS) & ~hits[-1])
        wanted.append(steps_to(anchors[hits[-1]], boxes[rows[hits[-1]]]))
    images = torch.arange(len(hits), device=anchors.device)[:, None]
    hit, miss = torch.stack(hits), torch.stack(misses) & targets.known_at(images, _middles(anchors))
    presence = _entropy(proposals.presence[hit], 1) / 4 + _entropy(proposals.presence[miss], 0) * 2
    return presence + mean(l1_loss(proposals.steps[hit], torch.cat(wanted), reduction="none")) * STEP_WEIGHT / 2


def _regions(first: FirstStage, targets: Targets) -> Matched:
    """The proposals, and boxes around the true ones, which teach from the first step on."""
    parts = []
    for image, boxes in enumerate(targets.boxes):
        true = boxes[boxes[:, 2] > 0].repeat(JITTERED_COPIES, 1)
        proposed = first.proposals.best(image, targets.known[image].numel(), least=0)
        regions = torch.cat([proposed, stepped(true, JITTER * torch.randn_like(true))])
        overlaps, rows = _overlaps(regions, boxes).max(1)
        parts.append((regions, torch.full_like(rows, image), rows, overlaps))
    return Matched(*map(torch.cat, zip(*parts, strict=True)))


def _box_loss(presence: Tensor, classes: Tensor, steps: Tensor, hits: Matched, targets: Targets) -> Tensor:
    """The hits come first."""
    count, grades = len(hits.boxes), targets.classes[hits.images, hits.rows]
    is_hit = torch.arange(len(presence), device=presence.device) < count
    grade = cross_entropy(classes[:count][grades != UNGRADED], grades[grades != UNGRADED], reduction="none")
    misfit = l1_loss(steps[:count], steps_to(hits.boxes, targets.boxes[hits.images, hits.rows]), reduction="none")
    return _entropy(presence, is_hit) + mean(grade) + STEP_WEIGHT * mean(misfit)


def _mask_loss(masks: Masks, regions: Matched, targets: Targets) -> Tensor:
    """A cell is incoherent if it is partly covered: at its size, something of the outline is lost."""
    truth = targets.masks(regions.images, regions.rows, regions.boxes, 2 * SIDES[-1])[:, None]
    covers = [avg_pool2d(truth, truth.shape[-1] // side).flatten(1) for side in SIDES]
    loss = _entropy(masks.coarse.flatten(1), covers[0])
    for nodes, refined, cover in zip(masks.tree, masks.refined, covers, strict=True):
        incoherence = _entropy(nodes.incoherence, ((cover > 0) & (cover < 1)).gather(1, nodes.examined))
        refinement = _entropy(refined, cover.gather(1, nodes.chosen))
        loss = loss + (INCOHERENCE_WEIGHT * incoherence + REFINED_WEIGHT * refinement) / len(SIDES)
    return loss


def _overlaps(boxes: Tensor, buildings: Tensor) -> Tensor:
    """In an image without buildings, one column of zeros."""
    return box_iou(boxes, buildings[: max(int(buildings[:, 2].count_nonzero()), 1)])


def _middles(boxes: Tensor) -> Tensor:
    return (boxes[:, :2] + boxes[:, 2:]) / 2


def _entropy(logits: Tensor, wanted: Tensor | int) -> Tensor:
    return mean(binary_cross_entropy_with_logits(logits, torch.zeros_like(logits) + wanted, reduction="none"))
