"""Scores a building model on the evaluation data, through the same pipeline as a user's run."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import rasterio
import shapely
from rasterio.enums import Resampling

from ...engine.feedback import Feedback
from ...engine.footprints import grade_footprints
from ...engine.imagery import Orthophoto
from ...engine.outputs import LayerOutput
from ...engine.pipeline import Destinations, map_imagery
from ...engine.sweep import Options
from ...engine.vectors import read_layer
from ...schema import BUILDINGS
from ..evaluation import read_pair
from ..labels.rules import LabelOptions
from ..metrics.matching import Overlaps
from ..metrics.scoring import compare

SHIFT_M = 2.0


def evaluation_scores(model: Path, folder: Path) -> dict[str, float]:
    ludian, yushu = folder / "damage/ludian_val.gpkg", folder / "damage/yushu_val.gpkg"
    turkey, philippines = folder / "damage/turkey_a.geojson", folder / "footprints/philippines.geojson"
    with TemporaryDirectory() as scratch:
        run = _Runs(Options(str(model)), Path(scratch))
        mapped = run.mapped(_ortho(ludian))
        found, town = _compared(mapped, ludian), _compared(run.mapped(_ortho(philippines)), philippines)
        city = _compared(run.mapped(_ortho(turkey)), turkey, partial=True)
        ground = sorted((folder / "rupture/ground_unseen").glob("*.tif"))
        scores = {
            "Ludian: mask mAP50 over four grades": found["map50"],
            "Ludian: building F1": found["building_f1"],
            "Ludian: mean calibration error of `confidence`": found["calibration_error"],
            "Ludian, footprints given: grade accuracy": _accuracy(*run.graded(ludian)),
            "Ludian, footprints 2 m off: grade accuracy": _accuracy(*run.graded(ludian, SHIFT_M)),
            "Ludian at half the resolution: grades kept": run.kept(mapped, _ortho(ludian), shrink=2),
            "Ludian 20% brighter: grades kept": run.kept(mapped, _ortho(ludian), gain=1.2),
            "Ludian 20% darker: grades kept": run.kept(mapped, _ortho(ludian), gain=0.8),
            "Yushu, footprints given: grade accuracy": _accuracy(*run.graded(yushu)),
            "Islahiye (unseen event, satellite), footprints given: F1 of collapsed": _collapsed_f1(*run.graded(turkey)),
            "Islahiye, no footprints: F1 of collapsed": city["collapsed_f1"],
            "Philippines (unseen, undamaged): building F1": town["building_f1"],
            "Philippines: share called severe or collapsed": town["called_severe_or_collapsed"],
            "Unseen open ground, 0.9 ha: false buildings": sum(
                len(read_layer(run.mapped(p)).geometries) for p in ground
            ),
        }
    return {name: round(float(value), 3) for name, value in scores.items()}


@dataclass(frozen=True)
class _Runs:
    options: Options
    scratch: Path

    def mapped(self, ortho: Path) -> str:
        with Orthophoto(ortho) as imagery:
            output = Destinations(self.scratch / f"{ortho.stem}.gpkg")
            return str(map_imagery(imagery, BUILDINGS, output, self.options)["output"])

    def graded(self, reference: Path, shift: float = 0) -> tuple[np.ndarray, np.ndarray]:
        """The grades given and the true ones. Each footprint is first moved this far, in a direction of its own."""
        truth, footprints = read_layer(reference), self.scratch / "footprints.gpkg"
        steps = shift * np.exp(2j * np.pi * np.random.default_rng(0).random(len(truth.geometries)))
        with Orthophoto(_ortho(reference)) as imagery:
            shapes = truth.placed_on(imagery)
            step = np.repeat(steps, shapely.get_num_coordinates(shapes))
            with LayerOutput(footprints, "footprints", {"uid": str}, "Unknown", imagery.crs) as layer:
                moved = shapely.transform(shapes, lambda xy: xy + np.c_[step.real, step.imag])
                layer.add(moved, {"uid": np.arange(len(shapes)).astype(str)})
                layer.deliver()
            result = grade_footprints(
                imagery, str(footprints), Destinations(self.scratch / "graded.gpkg"), self.options
            )
        return read_layer(result["output"]).fields["damage"], truth.fields["damage"]

    def kept(self, result: str, ortho: Path, shrink: int = 1, gain: float = 1) -> float:
        """Of the buildings found in both the orthophoto and an altered copy, the share with the same grade."""
        with rasterio.open(ortho) as source:
            shape = source.height // shrink, source.width // shrink
            pixels = (source.read(out_shape=shape, resampling=Resampling.average) * float(gain)).clip(0, 255)
            place, copy = source.transform @ rasterio.Affine.scale(shrink), self.scratch / "altered.tif"
            with rasterio.open(copy, "w", "GTiff", *shape[::-1], 3, source.crs, place, "uint8") as altered:
                altered.write(pixels.round().astype(np.uint8))
                altered.write_mask(source.read_masks(1, out_shape=shape, resampling=Resampling.average) == 255)
        before, after = read_layer(result), read_layer(self.mapped(copy))
        twins = Overlaps(before.geometries, after.geometries).match()
        return _accuracy(before.fields["damage"][twins >= 0], after.fields["damage"][twins[twins >= 0]])


def _ortho(reference: Path) -> Path:
    return reference.with_suffix(".tif")


def _compared(result: str, reference: Path, partial: bool = False) -> dict[str, float]:
    with Orthophoto(_ortho(reference)) as imagery:
        pair = read_pair(
            result, str(reference), LabelOptions(partial=partial), None if partial else imagery, Feedback()
        )
    return compare(pair.found, pair.labels, 0).scores


def _accuracy(said: np.ndarray, true: np.ndarray) -> float:
    return float((said == true).mean())


def _collapsed_f1(said: np.ndarray, true: np.ndarray) -> float:
    said, true = said == "collapsed", true == "collapsed"
    return float(2 * (said & true).sum() / (said.sum() + true.sum()))
