"""The model that training starts from, and the card that it ends with."""

import copy
from dataclasses import dataclass, replace
from datetime import datetime

import torch

from ...cards import Card
from ...errors import AftermapError
from ...models.files import Model, load_model, new_model
from ..labels.statements import Labels
from ..labels.tiles import SIDE
from ..teaching import TEACHING
from .checks import Check
from .lessons import SCARCE

# The settings that hold only for the classes that they were chosen for.
CLASS_SETTINGS = ("temperature", "emphasis")


@dataclass(frozen=True)
class Start:
    model: Model
    parent: Model | None

    @property
    def side(self) -> int:
        """Of the tiles that the network is run on."""
        return min(SIDE, self.model.network.block)

    def outcomes(self) -> list[Model]:
        """What the trained model may be delivered as, the more careful first.

        Weights halfway back to the parent's keep most of what was learnt, and most of what the parent knew.
        """
        if not self.parent or self.parent.card.classes != self.model.card.classes:
            return [self.model]
        halfway, earlier = copy.deepcopy(self.model), self.parent.network.state_dict()
        for name, tensor in halfway.network.state_dict().items():
            if tensor.is_floating_point():
                tensor.lerp_(earlier[name].to(tensor.device), 0.5)
        return [halfway, self.model]


def from_parent(name: str | None, labels: Labels) -> Start:
    """With other classes, the layers whose size depends on them start anew."""
    parent = load_model(name, labels.task)
    card = replace(parent.card, classes=list(labels.classes))
    if card != parent.card:
        card = replace(card, settings={key: value for key, value in card.settings.items() if key not in CLASS_SETTINGS})
    torch.manual_seed(0)
    model = new_model(card)
    own = model.network.state_dict()
    fitting = {key: tensor for key, tensor in parent.network.state_dict().items() if tensor.shape == own[key].shape}
    model.network.load_state_dict(fitting, strict=False)
    return Start(model, parent)


def afresh(architecture: str, labels: Labels, pretrained: bool) -> Start:
    if labels.is_partial:
        raise AftermapError(
            "A new network has to be shown what ground looks like. Give an area in which every object is labelled "
            "(--area), or say that they all are (--complete)."
        )
    teaching = TEACHING[architecture]
    card = Card("", "", teaching.task, architecture, list(labels.classes), list(teaching.pixel_m), teaching.coarsest_m)
    torch.manual_seed(0)
    try:
        return Start(new_model(card, pretrained), None)
    except (OSError, RuntimeError) as error:
        raise AftermapError(
            "The pretrained encoder could not be downloaded from Hugging Face. Fine-tune a bundled model instead, "
            f"or start from random weights (--no-download). The cause: {error}"
        ) from error


def finished_card(
    start: Start, name: str, data: str, labels: Labels, curve: list[tuple[float, float]], check: Check
) -> Card:
    """The parent's credits and limits still hold. Its scores do not."""
    card = start.model.card
    origin = f"Fine-tuned from {start.parent.card.label}" if start.parent else "Trained afresh"
    counts = dict(zip(labels.classes, labels.counts().tolist(), strict=True))
    training = (
        f"{origin} for {curve[-1][0] / 60:.1f} minutes ({len(curve):,} steps) on {data}, with {labels.description}."
    )
    limits = [f"It is fitted to {data}, was not checked on other imagery, and its confidence was not calibrated there."]
    if scarce := [grade for grade, count in counts.items() if count < SCARCE]:
        limits.append(f"The labels held fewer than {SCARCE} examples of: {', '.join(scarce)}.")
    if check.worse or not check.after:
        limits.append(check.verdict)
    return replace(
        card,
        name=name,
        version=datetime.now().strftime("%Y-%m-%d %H:%M"),
        training=training + (f" Before that: {card.training}" if card.training else ""),
        credits=list(
            dict.fromkeys([*card.credits, f"{data}: supplied by whoever trained this model. No licence is stated."])
        ),
        scores={f"held-out {key}": round(value, 3) for key, value in check.after.scores.items()} if check.after else {},
        limits=list(dict.fromkeys([*limits, *card.limits])),
    )
