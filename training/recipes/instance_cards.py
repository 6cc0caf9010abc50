"""What the cards of the two published building networks say."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...cards import Card
from .building_card import CARD
from .variants import MINUTES, time_spent

TARGET_SCORE, TARGET = "Ludian: mask mAP50 over four grades", 0.5
VERSION = "1.0"
EXPERIMENTAL = "Experimental: it is short of its target, a mask mAP50 of 0.50 on Ludian. Prefer the default model."
LIMITS = [
    CARD.limits[0],
    "It has seen real damage only on low-rise houses in western China. On a new event, review a sample and fine-tune.",
    "It was trained on crops about 50 m wide, so larger buildings may be missed or split.",
    "`confidence` was calibrated on Ludian and Banepa, and is too high on imagery unlike them.",
]
DATA = """\
The paper's data is not public, so these are not its weights. The crops were the default building model's: real damage \
from Ludian 2014 and Yushu 2010, undamaged towns with and without drawn damage, open ground and generated villages. \
The Ludian and Yushu grades are their authors'. Their outlines, and Namie's, are model-labelled.

Thresholds and the calibration of `confidence` were fitted on the eastern tenth of the Ludian and Banepa training \
data, which was held out. The evaluation data was never trained on."""


@dataclass(frozen=True)
class Paper:
    architecture: str
    # The network, and the weights that it starts from.
    description: str
    switches: tuple[str, ...]
    credits: tuple[str, ...]

    def card(self, without: Sequence[str], as_published: bool = False) -> Card:
        """Each variant has a name of its own, and so its own checkpoint."""
        options = {switch: switch not in without for switch in self.switches}
        words = ["paper"] * as_published + [f"no_{switch}" for switch, on in options.items() if not on]
        return Card(
            name="_".join([self.architecture, *words]),
            version=f"{VERSION} experimental",
            task=CARD.task,
            architecture=self.architecture,
            classes=CARD.classes,
            pixel_m=CARD.pixel_m,
            coarsest_m=CARD.coarsest_m,
            options=options,
            credits=[*self.credits, *(line for line in CARD.credits if not line.startswith("Encoder"))],
            limits=[EXPERIMENTAL, *LIMITS],
        )

    def trained(self, card: Card, minutes: float, batch: int, side: int, device: str) -> Card:
        off = ", ".join(switch.upper() for switch, on in card.options.items() if not on)
        story = f"{self.description} Switched off: {off}." if off else self.description
        story += f" It was trained for {time_spent(minutes, device)}, on batches of {batch} crops of {side} pixels."
        return replace(card, training=f"{story}\n\n{DATA}", scores={MINUTES: round(minutes, 1)})


def judged(card: Card) -> Card:
    """A model is experimental until its scores show that it has reached the target."""
    return replace(card, version=VERSION, limits=LIMITS) if card.scores[TARGET_SCORE] >= TARGET else card
