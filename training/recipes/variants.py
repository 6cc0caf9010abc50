"""What the recipes of the papers' networks share: ablations, a budget in hours, and going on from earlier work."""

import argparse
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from ...cards import WEIGHTS, Card
from ...engine.feedback import Feedback
from ...errors import AftermapError
from ...models.files import Model, load_model, new_model
from ..loop import Loss, Plan, Sampler, fit, load_unfinished
from .common import recipe_parser

HOURS = 2.0
# A line of the card's scores.
MINUTES = "Minutes of training"


def variant_parser(description: str | None, card: Card, switches: Sequence[str]) -> argparse.ArgumentParser:
    parser = recipe_parser(description, card)
    add = parser.add_argument
    add("--without", nargs="+", default=[], choices=switches, help="the paper's ablations")
    add("--paper", action="store_true", help="the paper's own crops, batch, optimiser and number of steps")
    add("--hours", type=float, help=f"of one CPU core or a graphics card (default: {HOURS:g}, or --paper's steps)")
    add("--start", metavar="MODEL", help="go on from a model that this recipe made, for --hours more")
    add("--as-it-stands", action="store_true", help="write the model from its checkpoint, without training further")
    parser.set_defaults(output=None)
    return parser


def starting_model(card: Card, start: str | None, pretrained: bool = False) -> tuple[Model, float]:
    """With the minutes for which it has been trained."""
    torch.manual_seed(0)
    model = new_model(card, pretrained)
    if not start:
        return model, 0
    earlier = load_model(start, card.task)
    if earlier.card.name != card.name or MINUTES not in earlier.card.scores:
        raise AftermapError(f"{start} was not made by this recipe with these options.")
    model.network.load_state_dict(earlier.network.state_dict())
    return model, earlier.card.scores[MINUTES]


def train_variant(
    card: Card,
    plan: Plan,
    sampler: Callable[[int], Sampler],
    loss: Loss,
    arguments: argparse.Namespace,
    device: torch.device,
) -> tuple[Model, float]:
    """The model, and all the minutes that have gone into it. `sampler` takes a seed."""
    model, earlier = starting_model(card, arguments.start, pretrained=not arguments.as_it_stands)
    hours = arguments.hours or (np.inf if arguments.paper else HOURS)
    clock = time.process_time if device.type == "cpu" else time.monotonic
    plan = replace(plan, seconds=hours * 3600, clock=clock, seed=round(earlier * 10))
    arguments.checkpoints.mkdir(parents=True, exist_ok=True)
    checkpoint = arguments.checkpoints / f"{card.name}{f'_from_{earlier}' if earlier else ''}.checkpoint"
    if arguments.as_it_stands:
        curve = load_unfinished(model.network, checkpoint)
    else:
        print(f"Training {card.name} on {device}, with {checkpoint}", flush=True)
        curve = fit(model.network, sampler(plan.seed), loss, plan, checkpoint, Feedback(), str(device))
    return model, earlier + curve[-1][0] / 60


def output_of(card: Card, arguments: argparse.Namespace) -> Path:
    """Whatever lies among the weights counts as bundled, which a variant should not."""
    folder = WEIGHTS if card.name == card.architecture else arguments.checkpoints
    return arguments.output or folder / f"{card.name}.safetensors"


def time_spent(minutes: float, device: str) -> str:
    return f"{minutes:.0f} minutes of {'one CPU core' if device == 'cpu' else 'a graphics card'}"
