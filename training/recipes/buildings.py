"""Trains, calibrates and scores the default building model: python -m aftermap.training.recipes.buildings DATA"""

from dataclasses import asdict, replace

import torch

from ...engine.devices import Predictor, choose_device
from ...engine.feedback import Feedback
from ...models.files import Model, new_model
from ..building_targets import building_loss
from ..loop import Plan, fit
from ..surveys import Survey
from .building_calibration import calibrate, trial
from .building_card import CARD
from .building_data import held_out, read_labelled, training_mix
from .building_scores import evaluation_scores
from .common import publish, recipe_parser

# The network starts to learn Ludian by heart about halfway. A long average does better than any one checkpoint.
PLAN = Plan(steps=10_500, rate=1.5e-3, averaged=0.5)


def calibrated(model: Model, surveys: list[Survey], device: torch.device) -> Model:
    predict = Predictor(model, device)
    settings = calibrate(model.card, [trial(predict, survey) for survey in surveys])
    return replace(model, card=replace(model.card, settings=asdict(settings)))


def main() -> None:
    parser = recipe_parser(__doc__, CARD)
    parser.add_argument("--steps", type=int, default=PLAN.steps)
    parser.add_argument("--without-yushu", action="store_true", help="so that its score is that of an unseen event")
    arguments = parser.parse_args()
    arguments.checkpoints.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    model, device = new_model(CARD, pretrained=True), choose_device("auto", Feedback())
    surveys = read_labelled(arguments.folder)
    mix = training_mix(arguments.folder, surveys, not arguments.without_yushu)
    print(f"{arguments.steps:,} steps on {device}", flush=True)
    checkpoint = arguments.checkpoints / f"buildings{'_without_yushu' * arguments.without_yushu}.checkpoint"
    fit(model.network, mix, building_loss, replace(PLAN, steps=arguments.steps), checkpoint, Feedback(), str(device))
    model = calibrated(model, [held_out(surveys.ludian), held_out(surveys.banepa)], device)
    publish(model, arguments.output, lambda path: evaluation_scores(path, arguments.folder))


if __name__ == "__main__":
    main()
