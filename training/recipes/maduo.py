"""Trains, calibrates and scores the Maduo network: python -m aftermap.training.recipes.maduo DATA_FOLDER"""

import argparse
import time
from dataclasses import replace
from itertools import product

import numpy as np
import torch

from ...cards import WEIGHTS
from ...engine.devices import choose_device
from ...engine.feedback import Feedback
from ...engine.memory import tune_memory
from ...errors import AftermapError
from ...models.files import Model, load_model, new_model
from ..cracks.balance import balanced, emboldened, weighted_cross_entropy
from ..cracks.mix import Ground, RuptureMix
from ..loop import FUSED_ADAM, Plan, Sampler, fit, load_unfinished
from .common import publish, recipe_parser
from .maduo_card import MINUTES, NAME, SWITCHES, judged, trained, variant
from .rupture_data import RuptureData, read_data
from .rupture_scores import evaluation_scores
from .ruptures import calibrated

HOURS = 2.0
# Each plan with the side of its tiles. The rate is constant, so a run may be stopped or prolonged at any time.
FRUGAL = Plan(batch=4, rate=5e-4, optimiser=FUSED_ADAM, decay=0), 128
# 26 epochs of 480 tiles.
PUBLISHED = Plan(steps=26 * 480 // 12, batch=12, rate=1e-3, optimiser=FUSED_ADAM, decay=0), 256
PATTERNS = 400
CALIBRATION_SCENES = 160
# The weighted loss raises the odds of a crack about twentyfold, so the floors and tips that are tried are high.
LEVELS = tuple(product((0.6, 0.7, 0.8, 0.9), (0.8, 0.9, 0.95)))


def parse() -> argparse.Namespace:
    parser = recipe_parser(__doc__, variant())
    add = parser.add_argument
    add("--without", nargs="+", default=[], choices=SWITCHES, help="the paper's ablations")
    add("--bold", action="store_true", help="labels 9 pixels wide instead of 3")
    add("--paper", action="store_true", help="the paper's own tiles, batch, rate and number of steps")
    add("--hours", type=float, help=f"of one CPU core or a graphics card (default: {HOURS:g}, or --paper's steps)")
    add("--start", metavar="MODEL", help="go on from a model that this recipe made, for --hours more")
    add("--as-it-stands", action="store_true", help="write the model from its checkpoint, without training further")
    parser.set_defaults(output=None)
    return parser.parse_args()


def tiles(data: RuptureData, side: int, bold: bool, seed: int) -> Sampler:
    """The paper keeps only tiles with cracks. A few are left without, as a survey has little else."""
    grounds = [
        Ground(data.ground, share=0.92, cracked=0.9, altered=0.75),
        Ground(data.mapped_towns, share=0.08, cracked=0.5, altered=0.2, zoom=(0.8, 2)),
    ]
    mix = RuptureMix(grounds, data.pavement, PATTERNS, seed, side)
    return balanced(emboldened(mix) if bold else mix)


def starting_model(arguments: argparse.Namespace) -> tuple[Model, float]:
    """With the minutes for which it has been trained."""
    torch.manual_seed(0)
    model = new_model(variant(arguments.without, arguments.bold, arguments.paper))
    if not arguments.start:
        return model, 0
    earlier = load_model(arguments.start, model.card.task)
    if earlier.card.name != model.card.name or MINUTES not in earlier.card.scores:
        raise AftermapError(f"{arguments.start} was not made by this recipe with these options.")
    return replace(model, network=earlier.network), earlier.card.scores[MINUTES]


def trained_model(arguments: argparse.Namespace, device: torch.device) -> Model:
    model, earlier = starting_model(arguments)
    plan, side = PUBLISHED if arguments.paper else FRUGAL
    hours = arguments.hours or (np.inf if arguments.paper else HOURS)
    clock = time.process_time if device.type == "cpu" else time.monotonic
    plan = replace(plan, seconds=hours * 3600, clock=clock, seed=round(earlier * 10))
    checkpoint = arguments.checkpoints / f"{model.card.name}{f'_from_{earlier}' if earlier else ''}.checkpoint"
    if arguments.as_it_stands:
        curve = load_unfinished(model.network, checkpoint)
    else:
        sample = tiles(read_data(arguments.folder, held_out=False), side, arguments.bold, plan.seed)
        print(f"Training {model.card.name} on {device}, with {checkpoint}", flush=True)
        curve = fit(model.network, sample, weighted_cross_entropy, plan, checkpoint, Feedback(), str(device))
    minutes = earlier + curve[-1][0] / 60
    return replace(model, card=trained(model.card, minutes, plan, side, arguments.bold, device.type))


def main() -> None:
    arguments = parse()
    tune_memory()
    arguments.checkpoints.mkdir(parents=True, exist_ok=True)
    device = choose_device("auto", Feedback())
    model = trained_model(arguments, device)
    model = calibrated(model, read_data(arguments.folder, held_out=True), device, CALIBRATION_SCENES, LEVELS)
    # Whatever lies among the weights counts as bundled, which a variant should not.
    folder = WEIGHTS if model.card.name == NAME else arguments.checkpoints
    output = arguments.output or folder / f"{model.card.name}.safetensors"
    publish(model, output, lambda path: evaluation_scores(path, arguments.folder), judged)


if __name__ == "__main__":
    main()
