"""How the two published building networks are trained, calibrated, scored and written."""

import argparse
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import torch

from ...engine.devices import Predictor, choose_device
from ...engine.feedback import Feedback
from ...engine.memory import tune_memory
from ...models.files import Model, new_model, save_model
from ..building_mix import SIZE, BuildingMix, drawn_from
from ..instances.targets import instance_targets
from ..loop import Plan, Sampler, fit, load_unfinished
from ..surveys import Survey
from ..teaching import TEACHING
from .building_calibration import calibrate, trial
from .building_data import held_out, read_labelled, training_mix
from .building_scores import evaluation_scores
from .common import publish, recipe_parser
from .instance_cards import Paper, judged

HOURS = 2.0
# Held-out surveys are run in strips of this many rows, to bound the memory.
STRIP_ROWS = 1536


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
    parser = recipe_parser(description, recipe.paper.card([]))
    add = parser.add_argument
    add("--without", nargs="+", default=[], choices=recipe.paper.switches, help="the paper's ablations")
    add("--paper", action="store_true", help="the paper's own settings, which need a graphics card")
    add("--hours", type=float, help=f"of one CPU core or a graphics card (default: {HOURS:g}, or --paper's epochs)")
    add("--as-it-stands", action="store_true", help="write the model from its checkpoint, without training further")
    parser.set_defaults(output=None)
    return parser.parse_args()


def run(recipe: Recipe, arguments: argparse.Namespace) -> None:
    tune_memory()
    torch.manual_seed(0)
    card, device = recipe.paper.card(arguments.without, arguments.paper), choose_device("auto", Feedback())
    checkpoint, plan = arguments.checkpoints / f"{card.name}.checkpoint", _plan(recipe, arguments, device)
    model, surveys = new_model(card, pretrained=not arguments.as_it_stands), read_labelled(arguments.folder)
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    if arguments.as_it_stands:
        curve = load_unfinished(model.network, checkpoint)
    else:
        sample = _sampler(recipe, training_mix(arguments.folder, surveys), arguments.paper)
        print(f"Training {card.name} on {device}, with {checkpoint}", flush=True)
        curve = fit(model.network, sample, TEACHING[card.architecture].loss, plan, checkpoint, Feedback(), str(device))
    side = recipe.side if arguments.paper else SIZE
    training = recipe.paper.training(card, curve, plan.batch, side, device.type)
    model = replace(model, card=replace(card, training=training))
    model = calibrated(model, [held_out(surveys.ludian), held_out(surveys.banepa)], device)
    output = arguments.output or recipe.paper.default_output(card, arguments.checkpoints)
    _write(model, output, lambda path: evaluation_scores(path, arguments.folder))


def calibrated(model: Model, surveys: list[Survey], device: torch.device) -> Model:
    predict = Predictor(model, device)
    settings = calibrate(model.card, [trial(predict, strip) for survey in surveys for strip in _strips(survey)])
    return replace(model, card=replace(model.card, settings=asdict(settings)))


def _plan(recipe: Recipe, arguments: argparse.Namespace, device: torch.device) -> Plan:
    plan = recipe.published if arguments.paper else recipe.frugal
    hours = arguments.hours or (np.inf if arguments.paper else HOURS)
    return replace(plan, seconds=hours * 3600, clock=time.process_time if device.type == "cpu" else time.monotonic)


def _sampler(recipe: Recipe, mix: BuildingMix, as_published: bool) -> Sampler:
    def published(rng: np.random.Generator) -> Survey:
        crop = drawn_from(mix.sources, rng)[1].crop(rng, recipe.side, 1)
        gain = 1 + rng.uniform(-recipe.brightness, recipe.brightness)
        return replace(crop, pixels=cv2.convertScaleAbs(crop.pixels, alpha=gain))

    return lambda rng: instance_targets(published(rng) if as_published else mix.crop(rng))


def _strips(survey: Survey) -> list[Survey]:
    planes = survey.pixels, survey.valid, survey.known, survey.objects
    cuts = np.arange(STRIP_ROWS, len(survey.valid), STRIP_ROWS)
    parts = zip(*(np.split(plane, cuts) for plane in planes), strict=True)
    strips = [Survey(pixels, valid, known, objects, survey.classes) for pixels, valid, known, objects in parts]
    return [strip for strip in strips if strip.objects[strip.valid].any()]


def _write(model: Model, output: Path, scores_of: Callable[[Path], dict[str, float]]) -> None:
    save_model(model, output)
    scores = scores_of(output)
    publish(replace(model, card=judged(model.card, scores)), output, lambda _: scores)
