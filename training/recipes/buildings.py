"""Trains, calibrates and scores the default building model: python -m aftermap.training.recipes.buildings DATA"""

from dataclasses import replace

import torch

from ...engine.devices import choose_device
from ...engine.feedback import Feedback
from ...engine.memory import tune_memory
from ...models.files import new_model
from ..building_targets import building_loss
from ..close_ups import CloseUpMix, close_up_loss
from ..loop import Loss, Plan, Sampler, fit
from .building_calibration import calibrated
from .building_card import CARD
from .building_data import held_out, read_labelled, training_mix, with_ruins
from .building_scores import evaluation_scores
from .common import publish, recipe_parser

# The network starts to learn Ludian by heart about halfway. A long average does better than any one checkpoint.
MAPS_PLAN = Plan(steps=15_000, rate=1.5e-3, averaged=0.5)
INSPECTOR_PLAN = Plan(steps=5_000, batch=48, rate=4e-4, averaged=0.15, decay=0.8)
RUINS_PLAN = Plan(steps=700, rate=2e-3, averaged=0.2, decay=0.9, keep_statistics=True)
# Only these learn from fallen blocks. Where the whole network does, it grades more sound roofs as damaged.
OUTLINE_LAYERS = ("narrow8.", "outline.")


def main() -> None:
    parser = recipe_parser(__doc__, CARD)
    parser.add_argument("--length", type=float, default=1.0, help="the share of the full number of steps to train for")
    parser.add_argument("--without-yushu", action="store_true", help="so that its score is that of an unseen event")
    arguments = parser.parse_args()
    arguments.checkpoints.mkdir(parents=True, exist_ok=True)
    tune_memory()
    torch.manual_seed(0)
    model, device = new_model(CARD, pretrained=True), choose_device("auto", Feedback())
    surveys = read_labelled(arguments.folder)
    mix = training_mix(arguments.folder, surveys, not arguments.without_yushu)

    def train(stage: str, network: torch.nn.Module, sample: Sampler, loss: Loss, plan: Plan) -> None:
        plan = replace(plan, steps=round(plan.steps * arguments.length))
        print(f"{stage}: {plan.steps:,} steps on {device}", flush=True)
        name = f"buildings_{stage}{'_without_yushu' * arguments.without_yushu}.checkpoint"
        fit(network, sample, loss, plan, arguments.checkpoints / name, Feedback(), str(device))

    train("maps", model.network, mix, building_loss, MAPS_PLAN)
    train("inspector", model.network.get_submodule("inspector"), CloseUpMix(mix.sources), close_up_loss, INSPECTOR_PLAN)
    for name, weight in model.network.named_parameters():
        weight.requires_grad_(name.startswith(OUTLINE_LAYERS))
    train("ruins", model.network, with_ruins(mix, surveys, not arguments.without_yushu), building_loss, RUINS_PLAN)
    model = calibrated(model, [held_out(surveys.ludian), held_out(surveys.banepa)], device)
    publish(model, arguments.output, lambda path: evaluation_scores(path, arguments.folder))


if __name__ == "__main__":
    main()
