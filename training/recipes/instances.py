"""How the two published building networks are trained, calibrated, scored and written."""

import argparse
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ...engine.devices import choose_device
from ...engine.feedback import Feedback
from ...engine.memory import tune_memory
from ..building_mix import SIZE, BuildingMix, drawn_from
from ..instances.targets import instance_targets
from ..loop import Plan, Sampler
from ..surveys import Survey
from ..teaching import TEACHING
from .building_calibration import calibrated
from .building_data import held_out, read_labelled, training_mix
from .building_scores import evaluation_scores
from .common import publish
from .instance_cards import Paper, judged
from .variants import output_of, train_variant, variant_parser


@dataclass(frozen=True)
class Recipe:
    paper: Paper
    # For a few hours of one CPU core, on the default model's crops.
    frugal: Plan
    # The paper's own settings, the side of its crops, and by how much their brightness varies.
    published: Plan
    side: int
    brightness: float = 0.0


def parse(description: str | None, recipe: Recipe) -> argparse.Namespace:
    return variant_parser(description, recipe.paper.card([]), recipe.paper.switches).parse_args()


def run(recipe: Recipe, arguments: argparse.Namespace) -> None:
    tune_memory()
    card, device = recipe.paper.card(arguments.without, arguments.paper), choose_device("auto", Feedback())
    plan, side = (recipe.published, recipe.side) if arguments.paper else (recipe.frugal, SIZE)
    surveys = read_labelled(arguments.folder)

    def sampler(_: int) -> Sampler:
        return _sampler(recipe, training_mix(arguments.folder, surveys), arguments.paper)

    model, minutes = train_variant(card, plan, sampler, TEACHING[card.architecture].loss, arguments, device)
    model = replace(model, card=recipe.paper.trained(card, minutes, plan.batch, side, device.type))
    model = calibrated(model, [held_out(surveys.ludian), held_out(surveys.banepa)], device)
    publish(model, output_of(card, arguments), lambda path: evaluation_scores(path, arguments.folder), judged)


def _sampler(recipe: Recipe, mix: BuildingMix, as_published: bool) -> Sampler:
    def published(rng: np.random.Generator) -> Survey:
        crop = drawn_from(mix.sources, rng)[1].crop(rng, recipe.side, 1)
        gain = 1 + rng.uniform(-recipe.brightness, recipe.brightness)
        return replace(crop, pixels=cv2.convertScaleAbs(crop.pixels, alpha=gain))

    return lambda rng: instance_targets(published(rng) if as_published else mix.crop(rng))
