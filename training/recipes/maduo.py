"""Trains, calibrates and scores the Maduo network: python -m aftermap.training.recipes.maduo DATA_FOLDER"""

import argparse
from dataclasses import replace
from itertools import product

import torch

from ...engine.devices import choose_device
from ...engine.feedback import Feedback
from ...engine.memory import tune_memory
from ...models.files import Model
from ..cracks.balance import balanced, emboldened, weighted_cross_entropy
from ..cracks.mix import Ground, RuptureMix
from ..loop import FUSED_ADAM, Plan, Sampler
from .common import publish
from .maduo_card import SWITCHES, judged, trained, variant
from .rupture_data import RuptureData, read_data
from .rupture_scores import evaluation_scores
from .ruptures import calibrated
from .variants import output_of, train_variant, variant_parser

# Each plan with the side of its tiles.
FRUGAL = Plan(batch=4, rate=1.2e-3), 128
# 26 epochs of 480 tiles.
PUBLISHED = Plan(steps=26 * 480 // 12, batch=12, rate=1e-3, optimiser=FUSED_ADAM, decay=0), 256
PATTERNS = 400
CALIBRATION_SCENES = 160
# The weighted loss raises the odds of a crack about twentyfold, so the floors and tips that are tried are high.
LEVELS = tuple(product((0.6, 0.7, 0.8, 0.9), (0.8, 0.9, 0.95)))


def parse() -> argparse.Namespace:
    parser = variant_parser(__doc__, variant(), SWITCHES)
    parser.add_argument("--bold", action="store_true", help="labels 9 pixels wide instead of 3")
    return parser.parse_args()


def tiles(data: RuptureData, side: int, bold: bool, seed: int) -> Sampler:
    """The paper keeps only tiles with cracks. A few are left without, as a survey has little else."""
    grounds = [
        Ground(data.ground, share=0.92, cracked=0.9, altered=0.75),
        Ground(data.mapped_towns, share=0.08, cracked=0.5, altered=0.2, zoom=(0.8, 2)),
    ]
    mix = RuptureMix(grounds, data.pavement, PATTERNS, seed, side)
    return balanced(emboldened(mix) if bold else mix)


def trained_model(arguments: argparse.Namespace, device: torch.device) -> Model:
    card = variant(arguments.without, arguments.bold, arguments.paper)
    plan, side = PUBLISHED if arguments.paper else FRUGAL

    def sampler(seed: int) -> Sampler:
        return tiles(read_data(arguments.folder, held_out=False), side, arguments.bold, seed)

    model, minutes = train_variant(card, plan, sampler, weighted_cross_entropy, arguments, device)
    return replace(model, card=trained(model.card, minutes, plan, side, arguments.bold, device.type))


def main() -> None:
    arguments = parse()
    tune_memory()
    device = choose_device("auto", Feedback())
    model = trained_model(arguments, device)
    model = calibrated(model, read_data(arguments.folder, held_out=True), device, CALIBRATION_SCENES, LEVELS)
    publish(model, output_of(model.card, arguments), lambda path: evaluation_scores(path, arguments.folder), judged)


if __name__ == "__main__":
    main()
