"""How each architecture is taught from a user's labels. A new network adds one row."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..schema import BUILDINGS, RUPTURES
from .augment import gently_varied
from .building_targets import building_loss, building_targets
from .cracks.balance import balanced, weighted_cross_entropy
from .cracks.mix import sampler as crack_sampler
from .cracks.targets import crack_loss
from .instances.luding_loss import luding_loss
from .instances.targets import instance_targets
from .instances.yangbi_loss import yangbi_loss
from .loop import FUSED_ADAM, Loss, Optimiser, Sampler
from .surveys import Survey

ZOOM = (0.65, 1.3)


@dataclass(frozen=True)
class Teaching:
    task: str
    sampler: Callable[[list[Survey]], Sampler]
    loss: Loss
    # For the card of a model that has no parent.
    pixel_m: tuple[float, float]
    coarsest_m: float
    batch: int = 12
    fresh_rate: float = 2e-3
    tuning_rate: float = 3e-4
    optimiser: Optimiser | None = None


def crops(targets: Callable[[Survey], tuple[np.ndarray, ...]], size: int, surveys: list[Survey]) -> Sampler:
    def sample(rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        crop = surveys[rng.integers(len(surveys))].crop(rng, size, np.exp(rng.uniform(*np.log(ZOOM))))
        return targets(replace(crop, pixels=gently_varied(crop.pixels, rng)))

    return sample


TEACHING = {
    "roofnet": Teaching(BUILDINGS, partial(crops, building_targets, 192), building_loss, (0.2, 0.25), 0.55),
    "yangbi": Teaching(BUILDINGS, partial(crops, instance_targets, 192), yangbi_loss, (0.2, 0.25), 0.55),
    "luding": Teaching(
        BUILDINGS, partial(crops, instance_targets, 192), luding_loss, (0.2, 0.25), 0.55, 6, 5e-4, 1e-4, FUSED_ADAM
    ),
    "cracknet": Teaching(RUPTURES, crack_sampler, crack_loss, (0.008, 0.1), 0.12),
    "maduo": Teaching(
        RUPTURES,
        lambda surveys: balanced(crack_sampler(surveys)),
        weighted_cross_entropy,
        (0.008, 0.1),
        0.12,
        4,
        5e-4,
        2e-4,
        FUSED_ADAM,
    ),
}
