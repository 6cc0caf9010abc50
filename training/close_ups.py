"""What the inspector is taught: close-ups of buildings, and of ground under a building's outline."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np
import torch
from scipy.ndimage import find_objects
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from ..engine.close_ups import cover_of, frame_of
from ..models.inspector import SIDE, pooled
from .augment import relight
from .building_mix import Source, drawn_from, varied
from .surveys import UNGRADED, Survey

LONGEST_PX = 260
TYPICAL_ZOOM = 1.4
GROUND_SHARE = 0.14
PRESENCE_WEIGHT = 0.5
# Doubtful outlines fall on rough ground, so the roughest of a few places is taken.
GROUND_TRIES = 3
ALL_TRIES = 30


@dataclass(frozen=True)
class Subject:
    survey: Survey
    number: int
    centre: np.ndarray
    length: int


def subjects_of(survey: Survey) -> list[Subject]:
    """The graded buildings that may be taught."""
    subjects = []
    for number, box in enumerate(find_objects(survey.objects), 1):
        if box and survey.classes[number] != UNGRADED and survey.known[box][survey.objects[box] == number].mean() > 0.6:
            corners = np.array([(side.start, side.stop) for side in box[::-1]])
            subjects.append(Subject(survey, number, corners.mean(1), int(np.ptp(corners, axis=1).max())))
    return [subject for subject in subjects if subject.length <= LONGEST_PX]


def building_view(subject: Subject, rng: np.random.Generator) -> tuple[Survey, np.ndarray]:
    """The close-up, and an outline that is as far off as a footprint may be."""
    zoom = SIDE / frame_of(subject.length) * np.exp(rng.normal(0, 0.1))
    if rng.random() < 0.15:
        # A house that fills the frame stands in for a large building.
        zoom = SIDE / max(1.25 * subject.length, 50)
    crop = subject.survey.crop_at(subject.centre, rng, SIDE + 32, zoom)
    left, top = (16 + rng.normal(0, 10 if rng.random() < 0.3 else 2, 2)).clip(0, 32).astype(int)
    outline, moved = crop.objects[16:-16, 16:-16] == subject.number, np.s_[top : top + SIDE, left : left + SIDE]
    pixels, valid = crop.pixels[moved].copy(), crop.valid[moved].copy()
    return Survey(pixels, valid, crop.known[moved], crop.objects[moved], crop.classes), outline


def ground_view(survey_of: Callable[[], Survey], rng: np.random.Generator) -> tuple[Survey, np.ndarray] | None:
    """A close-up with an outline round what is known to be no building, if some is found."""
    box = cv2.boxPoints(((SIDE / 2, SIDE / 2), tuple(rng.uniform(22, 90, 2)), rng.uniform(0, 90)))
    outline = cv2.fillConvexPoly(np.zeros((SIDE, SIDE), np.uint8), box.astype(np.int32), 1).view(bool)
    crops, wanted = [], rng.integers(1, GROUND_TRIES + 1)
    for _ in range(ALL_TRIES):
        crop = survey_of().crop(rng, SIDE, rng.uniform(0.7, 1.5))
        if (crop.known & (crop.objects == 0))[outline].mean() > 0.9:
            crops.append(crop)
        if len(crops) == wanted:
            break
    return (max(crops, key=lambda crop: crop.pixels[..., 0][outline].std()), outline) if crops else None


def close_up_targets(crop: Survey, outline: np.ndarray, kind: int) -> tuple[np.ndarray, ...]:
    """The pixels, the cover, and the class. UNGRADED stands for ground."""
    return cv2.copyTo(crop.pixels, crop.valid.view(np.uint8)), cover_of(outline), np.array(kind, np.int64)


class CloseUpMix:
    """Close-ups from several surveys, each made to look like the others."""

    def __init__(self, sources: list[Source]) -> None:
        self.sources = [replace(source, share=source.close_ups) for source in sources]
        self.grounds = [replace(source, share=source.as_ground) for source in sources]
        self._subjects: dict[int, list[Subject]] = {}

    def __call__(self, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        source, view, kind = drawn_from(self.grounds, rng)[0], None, UNGRADED
        if rng.random() < GROUND_SHARE:
            view = ground_view(lambda: drawn_from([source], rng)[1], rng)
        while view is None:
            source, survey = drawn_from(self.sources, rng)
            if id(survey) not in self._subjects:
                self._subjects[id(survey)] = subjects_of(survey)
            if subjects := self._subjects[id(survey)]:
                subject = subjects[rng.integers(len(subjects))]
                view, kind = building_view(subject, rng), survey.classes[subject.number]
        crop, outline = view
        # The earthquakes come as chips. Without such edges on the rest too, an edge would be a sign of damage.
        valid = crop.valid if source.soft or source.plain or rng.random() < 0.5 else crop.valid & _chip(rng)
        pixels = relight(varied(source, crop, rng, TYPICAL_ZOOM), rng, 0.35)
        return close_up_targets(replace(crop, pixels=pixels, valid=valid), outline, kind)


def _chip(rng: np.random.Generator) -> np.ndarray:
    box = (tuple(rng.normal(SIDE / 2, 6, 2)), tuple(rng.uniform(95, 150, 2)), rng.choice([0, rng.uniform(0, 90)]))
    return cv2.fillConvexPoly(np.zeros((SIDE, SIDE), np.uint8), cv2.boxPoints(box).astype(np.int32), 1).view(bool)


def close_up_loss(cells: Tensor, cover: Tensor, kinds: Tensor) -> Tensor:
    classes, presence = pooled(cells, cover)
    is_building = kinds != UNGRADED
    grade = cross_entropy(classes, kinds, ignore_index=UNGRADED, reduction="sum", label_smoothing=0.02)
    found = binary_cross_entropy_with_logits(presence, torch.where(is_building, 0.995, 0.005))
    return grade / is_building.sum().clamp(min=1) + PRESENCE_WEIGHT * found
