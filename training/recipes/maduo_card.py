"""What the Maduo network's card says, apart from its settings and scores."""

from collections.abc import Sequence
from dataclasses import replace

from ...cards import Card
from ..loop import Plan
from .rupture_card import CALIBRATION, CARD
from .rupture_scores import OUTCROP_F1
from .variants import MINUTES, time_spent

NAME, VERSION = "maduo", "1.0"
SWITCHES = ("hybrid", "pyramid")
TARGET = 0.8
EXPERIMENTAL = "Experimental: it is short of its target, a line F1 of 0.80 on the outcrop. Prefer the default model."
LIMITS = [
    "It misses most short or faint cracks, and may leave a whole rupture of them untraced.",
    *CARD.limits,
    "Its loss makes cracks look broad, so those a few pixels apart merge. Its probability raster is too high.",
]
CREDIT = 'Network: written from the paper "Recognition of Earthquake Surface Ruptures Using Deep Learning".'
DATA = (
    "The paper's data is not public, so these are not its weights, and **they have seen no real rupture.** The tiles "
    "held cracks drawn on photographs of sound ground and towns, drawn lookalikes, and real cracks in asphalt. The "
    "evaluation data was never trained on, but the default model's errors on it shaped the drawing."
)


def variant(without: Sequence[str] = (), bold: bool = False, as_published: bool = False) -> Card:
    """Each has a name of its own, and so its own checkpoint."""
    options = {switch: switch not in without for switch in SWITCHES}
    words = ["paper"] * as_published + ["bold"] * bold + [f"no_{switch}" for switch, on in options.items() if not on]
    return replace(
        CARD,
        name="_".join([NAME, *words]),
        version=f"{VERSION} experimental",
        architecture=NAME,
        options=options,
        credits=[CREDIT, *(line for line in CARD.credits if not line.startswith(("Namie", "Ludian")))]
        + ["For thresholds only: " + line for line in CARD.credits if line.startswith(("Namie", "Ludian"))],
        limits=[EXPERIMENTAL, *LIMITS],
    )


def trained(card: Card, minutes: float, plan: Plan, side: int, bold: bool, device: str) -> Card:
    off = " and ".join(switch for switch, on in card.options.items() if not on)
    optimiser = "Adam" if plan.optimiser else "Muon"
    story = (
        f"The rupture network of the Maduo study{f' without {off}' if off else ''}, from Xavier's random weights, "
        f"with {'bold' if bold else 'fine'} labels, the weighted cross-entropy, and {optimiser} at {plan.rate:g}. "
        f"It was trained for {time_spent(minutes, device)}, on batches of {plan.batch} tiles of {side} pixels. "
        "The paper has 12 tiles of 256 pixels, and Adam at 0.001."
    )
    scores = card.scores | {MINUTES: round(minutes, 1)}
    return replace(card, training="\n\n".join([story, DATA, CALIBRATION]), scores=scores)


def judged(card: Card) -> Card:
    """A model is experimental until its scores show that it has reached the target."""
    return replace(card, version=VERSION, limits=LIMITS) if card.scores[OUTCROP_F1] >= TARGET else card
