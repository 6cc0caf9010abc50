"""The Maduo study's teaching: fine or bold labels, and a cross-entropy in which cracks weigh as much as the ground."""

import cv2
import numpy as np
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, interpolate

from ..loop import Sampler

# Makes a line of 3 pixels one of 9. The paper does not say how bold its lines were.
BOLD_PEN = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))
COUNTED_SAMPLES = 300


def emboldened(sample: Sampler) -> Sampler:
    def bold(rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        pixels, cracks, known = sample(rng)
        return pixels, cv2.dilate(cracks.view(np.uint8), BOLD_PEN).view(bool), known

    return bold


def balanced(sample: Sampler) -> Sampler:
    """Gives each pixel's weight in place of `known`: the paper's alpha, the share of sound ground, for a crack."""
    rng = np.random.default_rng(0)
    samples = (sample(rng) for _ in range(COUNTED_SAMPLES))
    sound, labelled = np.sum([((known & ~cracks).sum(), known.sum()) for _, cracks, known in samples], 0)
    # Neither class may end up without weight.
    alpha = np.float32(np.clip(sound / max(labelled, 1), 0.01, 0.99))

    def weighted(rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        pixels, cracks, known = sample(rng)
        return pixels, cracks, np.where(cracks, alpha, 1 - alpha) * known

    return weighted


def weighted_cross_entropy(logits: Tensor, cracks: Tensor, weights: Tensor) -> Tensor:
    """The softmax of ground and crack is the sigmoid of their difference."""
    odds = interpolate(logits[:, 1:2].float() - logits[:, :1].float(), cracks.shape[1:], mode="bilinear")[:, 0]
    return binary_cross_entropy_with_logits(odds, cracks.float(), weights)
