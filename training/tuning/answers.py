"""Maps labelled tiles with the engine's own tasks, so that scores in training are those of real use."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from ...engine.devices import Predictor
from ...engine.feedback import Feedback
from ...engine.grading import Grading
from ...engine.pipeline import TASKS
from ...engine.tasks import Objects, Task, Tile
from ..metrics.comparison import Found
from ..surveys import UNGRADED

# Below this probability of an object, and away from anything above it, a model is sure that it sees ground.
SURE_GROUND = 0.05
DOUBT_KERNEL = np.ones((9, 9), np.uint8)


@dataclass(frozen=True)
class Answers:
    classes: tuple[str, ...]
    found: Found
    # For each tile, where the model is sure that there is nothing.
    ground: list[np.ndarray]
    # The class of each footprint that was given.
    footprint_kinds: np.ndarray


def answers_of(
    predict: Predictor, tiles: list[Tile], pixel_m: float, feedback: Feedback, footprints: Sequence[Any] = ()
) -> Answers:
    card = predict.card
    task: Task[Any] = TASKS[card.task](card, pixel_m, None)
    grading = Grading(card, pixel_m, np.array(footprints, object)) if len(footprints) else None
    batches, pieces, ground = [], [], []
    for tile in tiles:
        feedback.check()
        maps = predict(tile.pixels)
        objects, open_ended = task.find(tile, maps, predict.inspect)
        batches.append(objects)
        pieces += open_ended
        ground.append(_sure_ground(maps[0][..., 0], tile))
        if grading:
            grading.join(grading.find(tile, maps, predict.inspect)[1], np.inf)
    batches.append(task.join(pieces, np.inf)[0])
    graded = _kinds(grading.fields()["damage"] if grading else (), card.classes)
    return Answers(tuple(card.classes), _found(batches, card.classes), ground, graded)


def _sure_ground(probability: np.ndarray, tile: Tile) -> np.ndarray:
    probability = cv2.resize(np.ascontiguousarray(probability), tile.valid.shape[::-1])
    return cv2.dilate(probability, DOUBT_KERNEL) < 255 * SURE_GROUND


def _found(batches: list[Objects], classes: list[str]) -> Found:
    shapes = np.concatenate([batch.geometries for batch in batches])
    confidence = np.concatenate([batch.fields.get("confidence", np.empty(0)) for batch in batches])
    names = [name for batch in batches for name in batch.fields.get("damage", classes[:1] * len(batch.geometries))]
    return Found(shapes, _kinds(names, classes), confidence)


def _kinds(names: Any, classes: list[str]) -> np.ndarray:
    return np.array([UNGRADED if name is None else classes.index(name) for name in names], int)
