"""Chooses a building model's thresholds, and calibrates its confidence, on held-out parts of the training data."""

from dataclasses import asdict, dataclass, replace
from itertools import product

import numpy as np
import shapely
import torch
from scipy.ndimage import find_objects
from scipy.optimize import minimize
from scipy.special import expit

from ...cards import Card
from ...engine.building_evidence import Settings, class_probabilities, presence, realness, realness_features
from ...engine.buildings import Buildings
from ...engine.devices import Predictor
from ...engine.grid import Window, outline
from ...engine.tasks import Inspect, Tile
from ...errors import AftermapError
from ...models.files import Model
from ..metrics.matching import Overlaps
from ..surveys import Survey

BUILDING_THRESHOLDS, CORE_THRESHOLDS = (0.4, 0.5), (0.5, 0.6)
EMPHASIS = 0.5
SHRINKAGE = 0.02
# Held-out surveys are run in strips of this many rows, to bound the memory.
STRIP_ROWS = 1536


@dataclass(frozen=True)
class Trial:
    """A held-out survey with the network's maps of it."""

    tile: Tile
    maps: tuple[np.ndarray, ...]
    inspect: Inspect | None
    truth: np.ndarray
    classes: np.ndarray


@dataclass(frozen=True)
class Candidates:
    shapes: np.ndarray
    evidence: np.ndarray
    # The class of the building that each matches, or -1.
    true: np.ndarray
    references: int

    def best_cut(self, settings: Settings) -> tuple[float, float]:
        """The best F1, and the realness above which it is reached."""
        real = realness(self.shapes, self.evidence, settings)
        order = np.argsort(-real)
        hits, kept = (self.true[order] >= 0).cumsum(), np.arange(1, len(order) + 1)
        scores = 2 * hits / (self.references + kept)
        return float(scores.max()), float(real[order[scores.argmax()]])


def trial(predict: Predictor, survey: Survey) -> Trial:
    halo = Buildings.halo
    margins = [(halo, halo + -side % predict.stride) for side in survey.valid.shape]
    tile = Tile(np.pad(survey.pixels, [*margins, (0, 0)]), np.pad(survey.valid, margins), -halo, -halo, halo)
    objects = survey.objects * survey.valid
    boxes = {number: box for number, box in enumerate(find_objects(objects), 1) if box}
    truth = [
        outline(objects[box] == number, Window(box[1].start, box[0].start, *objects[box].shape[::-1]))
        for number, box in boxes.items()
    ]
    return Trial(tile, predict(tile.pixels), predict.inspect, shapely.simplify(truth, 1), survey.classes[list(boxes)])


def calibrated(model: Model, surveys: list[Survey], device: torch.device) -> Model:
    predict = Predictor(model, device)
    settings = calibrate(model.card, [trial(predict, strip) for survey in surveys for strip in _strips(survey)])
    return replace(model, card=replace(model.card, settings=asdict(settings)))


def calibrate(card: Card, trials: list[Trial]) -> Settings:
    options = []
    for building, core in product(BUILDING_THRESHOLDS, CORE_THRESHOLDS):
        settings = Settings(building, core, emphasis=EMPHASIS)
        found = candidates(replace(card, settings=asdict(settings)), trials)
        settings = replace(settings, realness=_fit_realness(found))
        score, real = found.best_cut(settings)
        options.append((score, _fit_temperature(found, replace(settings, real=round(real, 3)))))
    return max(options, key=lambda option: option[0])[1]


def candidates(card: Card, trials: list[Trial]) -> Candidates:
    task, columns = Buildings(card, card.pixel_m[0]), []
    for one in trials:
        shapes, evidence = task.smoothed(*task.candidates(one.tile, one.maps, one.inspect)[:2])
        columns.append((shapes, evidence, np.append(one.classes, -1)[Overlaps(shapes, one.truth).match()]))
    shapes, evidence, true = map(np.concatenate, zip(*columns, strict=True))
    if not (true >= 0).any():
        raise AftermapError(
            "The model finds none of the held-out buildings, so it cannot be calibrated. Train it longer."
        )
    return Candidates(shapes, evidence, true, sum(len(one.truth) for one in trials))


def _strips(survey: Survey) -> list[Survey]:
    planes = survey.pixels, survey.valid, survey.known, survey.objects
    cuts = np.arange(STRIP_ROWS, len(survey.valid), STRIP_ROWS)
    parts = zip(*(np.split(plane, cuts) for plane in planes), strict=True)
    strips = [Survey(pixels, valid, known, objects, survey.classes) for pixels, valid, known, objects in parts]
    return [strip for strip in strips if strip.objects[strip.valid].any()]


def _fit_realness(found: Candidates) -> list[float]:
    features, present = realness_features(found.shapes, found.evidence), presence(found.evidence)

    def cost(weights: np.ndarray) -> float:
        real = (expit(features @ weights) * present).clip(1e-6, 1 - 1e-6)
        return -np.log(np.where(found.true >= 0, real, 1 - real)).sum() + SHRINKAGE * weights[1:] @ weights[1:]

    return minimize(cost, np.zeros(features.shape[1])).x.round(3).tolist()


def _fit_temperature(found: Candidates, settings: Settings) -> Settings:
    evidence, true = found.evidence[found.true >= 0], found.true[found.true >= 0]

    def cost(values: np.ndarray) -> float:
        probabilities = class_probabilities(evidence, replace(settings, temperature=values[0]))
        return -np.log(probabilities[np.arange(len(true)), true]).mean()

    return replace(settings, temperature=round(float(minimize(cost, [1.0], bounds=[(0.3, 3)]).x[0]), 3))
