"""Scores a rupture model on the evaluation data, through the same pipeline as a user's run."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ...engine.feedback import Feedback
from ...engine.imagery import Orthophoto
from ...engine.pipeline import Destinations, map_imagery
from ...engine.sweep import Options
from ...engine.vectors import read_layer
from ...schema import RUPTURES
from ..evaluation import read_pair
from ..labels.rules import LabelOptions
from ..metrics.scoring import compare

OUTCROP_F1 = "Bedrock outcrop, 0.85 cm: line F1 within 4 cm"


def evaluation_scores(model: Path, folder: Path) -> dict[str, float]:
    data = folder / "rupture"
    sound = [*sorted((data / "ground_unseen").glob("*.tif")), folder / "orthos" / "tanzania_sample.tif"]
    with TemporaryDirectory() as scratch:

        def traced(path: Path) -> str:
            with Orthophoto(path) as imagery:
                output = Destinations(Path(scratch) / f"{path.stem}.gpkg")
                return str(map_imagery(imagery, RUPTURES, output, Options(str(model)))["output"])

        outcrop = _compared(traced(data / "outcrop.tif"), data / "outcrop.geojson", 0.04)
        west = traced(data / "ridgecrest_west.tif")
        clear, every = (_compared(west, data / f"ridgecrest_west_{name}.gpkg", 0.15) for name in ("clear", "all"))
        false_metres = sum(np.sum(read_layer(traced(path)).fields["length_m"]) for path in sound)
    scores = {
        OUTCROP_F1: outcrop["f1"],
        "Bedrock outcrop: length found over length mapped": outcrop["length_ratio"],
        "Bedrock outcrop: lines for each mapped trace": outcrop["found"] / outcrop["reference"],
        "Ridgecrest rupture, 2.7 cm: recall of the clear traces within 15 cm": clear["recall"],
        "Ridgecrest rupture: recall of all traces": every["recall"],
        "Ridgecrest rupture: precision against all traces": every["precision"],
    }
    rounded = {name: round(value, 3) for name, value in scores.items()}
    return rounded | {"Unseen sound ground and town, 1.5 ha: metres of false line": round(float(false_metres), 1)}


def _compared(result: str, reference: Path, tolerance: float) -> dict[str, float]:
    pair = read_pair(result, str(reference), LabelOptions(), None, Feedback())
    return compare(pair.found, pair.labels, tolerance).scores
