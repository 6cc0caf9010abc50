"""Tunes a network's inspector in the same steps as the network, on close-ups of the buildings at the same places."""

from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch import Tensor

from ...models.inspector import Inspector
from ...models.network import normalise
from ..augment import gently_varied
from ..close_ups import GROUND_SHARE, Subject, building_view, close_up_loss, close_up_targets, ground_view, subjects_of
from ..loop import Loss, Sampler
from ..surveys import UNGRADED, Survey

CLOSE_UPS_A_CROP = 3
NEAR_PX = 96


def with_second_look(
    inspector: Inspector | None, places: list[Survey], sample: Sampler, loss_of: Loss
) -> tuple[Sampler, Loss]:
    if inspector is None or not (subjects := _nearest_subjects(places)):
        return sample, loss_of

    def sample_both(rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        close_ups = [_close_up(subjects, places, rng) for _ in range(CLOSE_UPS_A_CROP)]
        return *sample(rng), *map(np.stack, zip(*close_ups, strict=True))

    return sample_both, partial(_loss_of_both, inspector, loss_of)


def _loss_of_both(inspector: Inspector, loss_of: Loss, output: tuple[Tensor, ...], *targets: Tensor) -> Tensor:
    pixels, cover, kinds = (target.flatten(0, 1) for target in targets[-3:])
    with torch.autocast(pixels.device.type, torch.bfloat16, enabled=output[0].dtype == torch.bfloat16):
        cells = inspector(normalise(pixels))
    return loss_of(output, *targets[:-3]) + close_up_loss(cells, cover, kinds)


def _nearest_subjects(places: list[Survey]) -> list[Subject]:
    """A building is listed once for each place at it, so the places' balance of classes carries over."""
    sharing: dict[tuple[int, int], list[Survey]] = {}
    for place in places:
        sharing.setdefault((id(place.objects), id(place.known)), []).append(place)
    nearest = []
    for group in sharing.values():
        if subjects := subjects_of(group[0]):
            centres = np.array([subject.centre for subject in subjects])
            distances = (np.hypot(*(centres - place.spots[0]).T) for place in group)
            nearest += [subjects[away.argmin()] for away in distances if away.min() < NEAR_PX]
    return nearest


def _close_up(subjects: list[Subject], places: list[Survey], rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    view, kind = None, UNGRADED
    if rng.random() < GROUND_SHARE:
        view = ground_view(lambda: places[rng.integers(len(places))], rng)
    if view is None:
        subject = subjects[rng.integers(len(subjects))]
        view, kind = building_view(subject, rng), subject.survey.classes[subject.number]
    crop, outline = view
    return close_up_targets(replace(crop, pixels=gently_varied(crop.pixels, rng)), outline, kind)
