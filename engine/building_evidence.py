"""Sums of a network's maps over each building, and the grade and confidence that follow from them.

Sums from different blocks add up, so a building gets the same answer wherever the blocks' edges fall.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import shapely
from scipy.special import expit, softmax

from ..schema import GRADES, probability_field
from .tasks import Tile

# Columns of the evidence. LOOKED counts the pixels that had a second look, and PRESENT those it took for a building.
# Last come the classes' probabilities: those of the maps, weighted by the core map, and then those of the second look.
PIXELS, BUILDING, CORE, CORE_SQUARED, AT_EDGE, LOOKED, PRESENT, CLASSES = range(8)
STRIDE = 2
# Rubble that the core map misses must still outvote a corner of the neighbour's roof.
LEAST_SAY = 0.1
EDGE_KERNEL = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Settings:
    """The `settings` of a building model's card. The defaults suit a model that has not been calibrated."""

    building: float = 0.5
    core: float = 0.5
    faint_core: float = 0.3
    real: float = 0.4
    # A logistic regression over `realness_features`.
    realness: Sequence[float] = (-12.0, 6.0, 9.0, 0.0, 0.0, 0.0)
    temperature: float = 1.0
    # For classes in order of damage: each step up multiplies a pixel's say by e to this power. A fallen wing is then
    # not outvoted by the rest of a large roof.
    emphasis: float = 0.0
    # The say of the second look in a grade, where there was one.
    second_say: float = 0.5


def gather(labels: np.ndarray, count: int, tile: Tile, maps: tuple[np.ndarray, ...], settings: Settings) -> np.ndarray:
    """One row of evidence for each number in `labels`, a raster of the tile's core."""
    rows, columns = np.nonzero(labels[::STRIDE, ::STRIDE])
    owners = labels[rows * STRIDE, columns * STRIDE] - 1
    return sum_evidence(owners, count, rows * STRIDE + tile.halo, columns * STRIDE + tile.halo, tile, maps, settings)


def sum_evidence(
    owners: np.ndarray,
    count: int,
    rows: np.ndarray,
    columns: np.ndarray,
    tile: Tile,
    maps: tuple[np.ndarray, ...],
    settings: Settings,
    say: np.ndarray | float = 1.0,
) -> np.ndarray:
    """Adds the evidence at each of the tile's given pixels to its owner's row. `say` weighs their grades."""

    def sample(image: np.ndarray) -> np.ndarray:
        stride = len(tile.valid) // len(image)
        cells = rows // stride * image.shape[1] + columns // stride
        return image.reshape(-1, *image.shape[2:]).take(cells, axis=0).T

    inland = cv2.erode(tile.valid[::STRIDE, ::STRIDE].astype(np.uint8), EDGE_KERNEL)
    building, core = sample(maps[0]) / np.float32(255)
    classes = sample(maps[1]) / np.float32(255)
    mean_step = np.einsum("c,cp->p", np.arange(len(classes), dtype=np.float32), classes)
    classes *= (core + LEAST_SAY) * say * np.exp(settings.emphasis * mean_step)
    evidence = no_evidence(count, len(classes))
    for column, weights in [
        *enumerate([None, building, core, core * core, 1 - sample(inland)]),
        *enumerate(classes, CLASSES),
    ]:
        evidence[:, column] = np.bincount(owners, weights, count)
    return evidence


def no_evidence(count: int, classes: int) -> np.ndarray:
    return np.zeros((count, CLASSES + 2 * classes))


def second_classes(evidence: np.ndarray) -> np.ndarray:
    return np.hsplit(evidence[:, CLASSES:], 2)[1]


def class_probabilities(evidence: np.ndarray, settings: Settings) -> np.ndarray:
    first, second = (sums / sums.sum(1, keepdims=True).clip(1e-9) for sums in np.hsplit(evidence[:, CLASSES:], 2))
    # The inspector was taught no class for bare ground.
    say = settings.second_say * presence(evidence, 0)[:, None]
    return softmax(np.log(first + say * (second - first) + 1e-3) / settings.temperature, axis=1)


def presence(evidence: np.ndarray, unseen: np.ndarray | float = 1.0) -> np.ndarray:
    """The second look's probability that there is a building, or `unseen` where there was none."""
    return np.where(evidence[:, LOOKED] > 0, evidence[:, PRESENT] / evidence[:, LOOKED].clip(1e-9), unseen)


def graded_fields(evidence: np.ndarray, classes: Sequence[str], settings: Settings) -> dict[str, np.ndarray]:
    """The confidence here is that of the grade alone."""
    probabilities = class_probabilities(evidence, settings)
    # Damage of an uncertain degree is still damage: intact has to be likelier than all the rest together.
    chosen = np.where((np.array(classes) == GRADES[0]) & (probabilities < 0.5), 0, probabilities).argmax(1)
    grades = np.array(classes, object)[chosen]
    return {
        "damage": grades,
        "predicted": grades.copy(),
        **{probability_field(name): column.round(3) for name, column in zip(classes, probabilities.T, strict=True)},
        "confidence": probabilities[np.arange(len(chosen)), chosen].round(3),
        "cut": evidence[:, AT_EDGE] > 0,
    }


def mean_building(evidence: np.ndarray) -> np.ndarray:
    return evidence[:, BUILDING] / evidence[:, PIXELS].clip(1)


def realness_features(shapes: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    """A constant; how sure the building and core maps are; convexity; size; how much of the outline is core."""
    pixels, area = evidence[:, PIXELS].clip(1), shapely.area(shapes)
    return np.column_stack(
        [
            np.ones(len(shapes)),
            mean_building(evidence),
            evidence[:, CORE_SQUARED] / evidence[:, CORE].clip(1e-9),
            area / shapely.area(shapely.convex_hull(shapes)),
            np.log(area.clip(max=1500)),
            evidence[:, CORE] / pixels,
        ]
    )


def realness(shapes: np.ndarray, evidence: np.ndarray, settings: Settings) -> np.ndarray:
    """The probability that each outline is one real building."""
    return expit(realness_features(shapes, evidence) @ np.asarray(settings.realness)) * presence(evidence)
