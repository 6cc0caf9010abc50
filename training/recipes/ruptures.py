"""Trains, calibrates and scores the default rupture model: python -m aftermap.training.recipes.ruptures DATA_FOLDER"""

from dataclasses import asdict, replace
from itertools import product

import torch

from ...engine.devices import Predictor, choose_device
from ...engine.feedback import Feedback
from ...models.files import Model, new_model
from ..cracks.mix import LAYER_SIZE, Ground, RuptureMix
from ..loop import Plan, fit
from .common import publish, recipe_parser
from .rupture_calibration import Levels, best_settings, run_trials
from .rupture_card import CARD
from .rupture_data import RuptureData, read_data
from .rupture_mining import Miner
from .rupture_scores import evaluation_scores

PLAN = Plan(steps=10_000, batch=12, rate=3e-3)
PATTERNS = 600
CALIBRATION_SCENES = 900
CALIBRATION_SEED = 100
# The pairs of floor and tip that are tried.
LEVELS = tuple(product((0.2, 0.3, 0.4), (0.4, 0.5, 0.6, 0.7)))


def training_mix(data: RuptureData, seed: int, patterns: int = PATTERNS) -> RuptureMix:
    grounds = [
        Ground(data.ground, share=0.78, cracked=0.7, altered=0.75),
        Ground(data.mapped_towns, share=0.12, cracked=0.3, altered=0.2, zoom=(0.8, 2)),
        Ground(data.other_towns, share=0.1, cracked=0, altered=0.2, zoom=(0.8, 2.2)),
    ]
    return RuptureMix(grounds, data.pavement, patterns, seed)


def held_out_mix(data: RuptureData, patterns: int) -> RuptureMix:
    """Larger scenes. Most are sound, as in a survey, and those are left as they are so that alarms are real ones."""
    grounds = [
        Ground(data.ground, share=0.3, cracked=1, altered=0.75, zoom=(0.7, 1.5)),
        Ground(data.ground, share=0.45, cracked=0, altered=0, zoom=(0.7, 1.5)),
        Ground(data.mapped_towns + data.other_towns, share=0.25, cracked=0, altered=0, zoom=(1, 2)),
    ]
    return RuptureMix(grounds, data.pavement, patterns, CALIBRATION_SEED, LAYER_SIZE)


def calibrated(model: Model, data: RuptureData, device: torch.device, scenes: int, levels: tuple[Levels, ...]) -> Model:
    """With settings from one set of held-out scenes, and their calibration error on a second."""
    predict, mix = Predictor(model, device), held_out_mix(data, scenes // 4)
    settings = best_settings(run_trials(predict, mix, scenes, CALIBRATION_SEED, levels))
    (check,) = run_trials(predict, mix, scenes // 2, CALIBRATION_SEED + 1, ((settings.floor, settings.tip),))
    scores = {"Held-out scenes: mean calibration error": round(check.calibration_error(settings), 3)}
    return replace(model, card=replace(model.card, settings=asdict(settings), scores=model.card.scores | scores))


def main() -> None:
    arguments = recipe_parser(__doc__, CARD).parse_args()
    arguments.checkpoints.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    model, device = new_model(CARD), choose_device("auto", Feedback())
    miner = Miner(training_mix(read_data(arguments.folder, held_out=False), PLAN.seed))
    print(f"Training for {PLAN.steps:,} steps on {device}", flush=True)
    fit(
        model.network,
        miner.sample,
        miner.loss,
        PLAN,
        arguments.checkpoints / "ruptures.checkpoint",
        Feedback(),
        str(device),
    )
    model = calibrated(model, read_data(arguments.folder, held_out=True), device, CALIBRATION_SCENES, LEVELS)
    publish(model, arguments.output, lambda path: evaluation_scores(path, arguments.folder))


if __name__ == "__main__":
    main()
