"""What a rupture network is taught for one crop, and its loss."""

import numpy as np
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ..surveys import Survey

# The width at which a line label is burnt into `Survey.objects`. Polygons are burnt as they are.
LINE_PIXELS = 3
# Keeps Dice calm in a batch with hardly any crack.
DICE_SMOOTHING = 100


def crack_targets(crop: Survey) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pixels, where the cracks are, and where that is known."""
    return crop.pixels * crop.valid[..., None], (crop.objects > 0) & crop.valid, crop.known & crop.valid


def crack_loss(logits: Tensor, cracks: Tensor, known: Tensor) -> Tensor:
    """Cross-entropy, which keeps probabilities honest, and Dice, which keeps thin lines from being outvoted."""
    logits, weights = logits[:, 0].float(), known.float()
    truth = cracks * weights
    entropy = binary_cross_entropy_with_logits(logits, truth, weights)
    said = logits.sigmoid() * weights
    dice = (2 * (said * truth).sum() + DICE_SMOOTHING) / (said.sum() + truth.sum() + DICE_SMOOTHING)
    return 10 * entropy + (1 - dice) / 2
