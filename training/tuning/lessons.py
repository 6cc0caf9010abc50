"""Decides where crops are taken: mostly at the user's labels, and partly where the parent's skill is kept."""

from dataclasses import dataclass, field, replace
from itertools import cycle, islice

import cv2
import numpy as np
import shapely

from ...errors import AftermapError
from ...schema import BUILDINGS, GRADES
from ..areas import mostly_in
from ..cracks.targets import LINE_PIXELS
from ..labels.statements import BACKGROUND, UNKNOWN, Labels
from ..labels.tiles import LabelledTiles, covered
from ..surveys import SPOT_SPACING, UNGRADED, Survey
from ..village.scenes import damaged_town, random_village
from .answers import Answers

PLACES = 8000
# Shares of the crops, among those kinds that there are.
LABELLED, COMPLETE, GUESSED, GENERATED, DRAWN_DAMAGE = 0.6, 0.35, 0.25, 0.1, 0.25
# A class with fewer labels than this is also taught from the parent's sure answers.
SCARCE = 10
SURE = 0.5
OFF_CENTRE = 40
SPOTS_AN_OBJECT = 40
VILLAGES, VILLAGE_M = 4, 130
DAMAGED_TILES = 12


@dataclass(frozen=True)
class Place(Survey):
    """A survey whose crops are all taken at one spot. It shares the survey's arrays."""

    centre: np.ndarray = field(default_factory=lambda: np.zeros(2))

    @property
    def spots(self) -> np.ndarray:
        return self.centre[None]


def lessons(labelled: LabelledTiles, held: shapely.Geometry, parent: Answers | None) -> list[Survey]:
    """Places to draw from evenly. Nothing is taught in the held-out area."""
    labels, rng = labelled.labels, np.random.default_rng(0)

    def allowed(surveys: list[Survey]) -> list[Survey]:
        return [survey.within(~covered(held, tile)) for survey, tile in zip(surveys, labelled.tiles, strict=True)]

    surveys = allowed(labelled.surveys())
    places = _at_objects(surveys, LABELLED, rng)
    places += _at_rejected(surveys, labelled, rng) if labels.is_partial else _anywhere(surveys, COMPLETE, rng)
    if not places:
        raise AftermapError("The labels leave nothing to learn from.")
    if parent and labels.is_partial:
        places += _anywhere(allowed(_with_guesses(labelled, held, parent)), GUESSED, rng)
    if parent and labels.classes == parent.classes == GRADES:
        villages = [random_village(rng, VILLAGE_M, labelled.pixel_m / 2).halved() for _ in range(VILLAGES)]
        places += _at_objects(villages, GENERATED, rng)
        if (labels.counts() < SCARCE).any():
            places += _at_objects(_damaged(surveys, labelled.pixel_m, rng), DRAWN_DAMAGE, rng)
    return places


def _damaged(surveys: list[Survey], pixel_m: float, rng: np.random.Generator) -> list[Survey]:
    """The user's intact roofs with drawn damage, or a grade that the labels lack is unlearnt for this imagery."""
    towns: list[Survey] = []
    for survey in surveys:
        intact = survey.known & (survey.classes == 0)[survey.objects]
        if len(towns) < DAMAGED_TILES and intact.any():
            known = survey.known & (intact | (survey.objects == 0))
            towns.append(replace(survey, known=known, objects=survey.objects * intact))
    return [damaged_town(town, rng, pixel_m) for town in islice(cycle(towns), DAMAGED_TILES)]


def _at_rejected(surveys: list[Survey], labelled: LabelledTiles, rng: np.random.Generator) -> list[Survey]:
    rejected = labelled.labels.kinds == BACKGROUND
    masks = (covered(labelled.labels.shapes[rejected], tile) for tile in labelled.tiles)
    spots = [_spots(survey.known & mask) for survey, mask in zip(surveys, masks, strict=True)]
    return _drawn(surveys, spots, LABELLED * np.sqrt(rejected.mean()) / 2, rng)


def _with_guesses(labelled: LabelledTiles, held: shapely.Geometry, parent: Answers) -> list[Survey]:
    """Where the user has said nothing, the parent's sure answers stand. What it doubts stays unknown."""
    labels = labelled.labels
    surveys = replace(labelled, labels=_merged(labels, held, parent)).surveys()
    for survey, tile, ground in zip(surveys, labelled.tiles, parent.ground, strict=True):
        survey.known[ground & tile.valid & ~covered(labels.shapes[labels.kinds == UNKNOWN], tile)] = True
    return surveys


def _merged(labels: Labels, held: shapely.Geometry, parent: Answers) -> Labels:
    said = shapely.buffer(labels.shapes[labels.kinds != UNKNOWN], 0 if labels.task == BUILDINGS else 2 * LINE_PIXELS)
    free = np.ones(len(parent.found.kinds), bool)
    free[shapely.STRtree(parent.found.shapes).query(said, "intersects")[1]] = False
    guesses = parent.found.select(free)
    kinds = np.full(len(guesses.kinds), UNGRADED)
    if labels.classes == parent.classes:
        scarce = labels.select(~mostly_in(labels.shapes, held)).counts() < SCARCE
        kinds = np.where(scarce[guesses.kinds] & (guesses.confidence >= SURE), guesses.kinds, kinds)
    return replace(labels, shapes=np.r_[guesses.shapes, labels.shapes], kinds=np.r_[kinds, labels.kinds])


def _at_objects(surveys: list[Survey], share: float, rng: np.random.Generator) -> list[Survey]:
    """A rare class gets more than its share of the crops, by the square root."""
    spots = [_object_spots(survey, rng) for survey in surveys]
    kinds = [survey.classes[survey.objects[at[:, 1], at[:, 0]]] for survey, at in zip(surveys, spots, strict=True)]
    present, amounts = np.unique(np.concatenate([np.empty(0, int), *kinds]), return_counts=True)
    places: list[Survey] = []
    for kind, weight in zip(present, np.sqrt(amounts) / np.sqrt(amounts).sum(), strict=True):
        places += _drawn(surveys, [at[of == kind] for at, of in zip(spots, kinds, strict=True)], share * weight, rng)
    return places


def _object_spots(survey: Survey, rng: np.random.Generator) -> np.ndarray:
    """A warehouse gets no more of them than a house."""
    spots = _spots(survey.known & (survey.objects > 0))
    owners = survey.objects[spots[:, 1], spots[:, 0]]
    return spots[rng.random(len(spots)) * np.bincount(owners)[owners] < SPOTS_AN_OBJECT]


def _anywhere(surveys: list[Survey], share: float, rng: np.random.Generator) -> list[Survey]:
    return _drawn(surveys, [survey.spots for survey in surveys], share, rng)


def _spots(mask: np.ndarray) -> np.ndarray:
    """Some (x, y) of the mask's pixels, however thin it is."""
    points = cv2.findNonZero(mask.view(np.uint8))
    return np.empty((0, 2), int) if points is None else points.reshape(-1, 2)[::SPOT_SPACING].copy()


def _drawn(surveys: list[Survey], spots: list[np.ndarray], share: float, rng: np.random.Generator) -> list[Survey]:
    amounts = np.array([len(at) for at in spots])
    if not amounts.any():
        return []
    places: list[Survey] = []
    for index in rng.choice(len(surveys), round(share * PLACES), p=amounts / amounts.sum()):
        survey, spot = surveys[index], rng.choice(spots[index])
        centre = (spot + rng.uniform(-OFF_CENTRE, OFF_CENTRE, 2)).clip(0, survey.valid.shape[::-1])
        places.append(Place(survey.pixels, survey.valid, survey.known, survey.objects, survey.classes, centre))
    return places
