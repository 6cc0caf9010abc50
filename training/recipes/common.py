"""What the recipes share: their arguments, their credits, and how a finished model is written."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ...cards import WEIGHTS, Card
from ...models.files import Model, save_model

GROUND_CREDIT = (
    "Ground: Caliterra (D. Baldwin, CC0); Seneca (Ohio DOT, CC0); Garfield (OpenDroneMap, CC0); Boruszyn "
    "(A. Zaborowski, CC BY 3.0); COPR (M. Tobias and A. Mandel, CC BY-SA 4.0); Brighton (P. Toffanin, BSD-2); dry "
    "pasture (through DeepForest, MIT)."
)


def recipe_parser(description: str | None, card: Card) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, help="holds damage/, footprints/, orthos/ and rupture/")
    parser.add_argument("--output", type=Path, default=WEIGHTS / f"{card.name}.safetensors")
    parser.add_argument("--checkpoints", type=Path, default=Path("runs"), help="a run resumes from these")
    return parser


def publish(
    model: Model,
    output: Path,
    scores_of: Callable[[Path], dict[str, float]],
    judged: Callable[[Card], Card] = lambda card: card,
) -> None:
    """Writes the model and its card, with the scores that the saved file reaches and whatever follows from them."""
    save_model(model, output)
    card = judged(replace(model.card, scores=scores_of(output) | model.card.scores))
    save_model(replace(model, card=card), output)
    output.with_suffix(".md").write_text(card.markdown(), encoding="utf-8")
    print(card.markdown())
