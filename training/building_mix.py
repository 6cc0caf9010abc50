"""Mixes earthquakes, towns and open ground in each crop, so that a survey's look says nothing about its damage."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from .augment import coarsen, colour_matrix, refocus, relight
from .building_targets import building_targets
from .surveys import UNGRADED, Survey

SIZE = 256
ROOF_COLOURS = np.array([(200, 70, 60), (190, 105, 80), (170, 95, 110), (60, 110, 190), (80, 140, 110), (70, 70, 75)])


@dataclass(frozen=True)
class Source:
    surveys: list[Survey]
    share: float
    zoom: tuple[float, float] = (0.75, 1.35)
    # Pale, blurred imagery, which is sharpened and given contrast more often than it is softened.
    soft: bool = False
    # The share of intact roofs that teach their grade. Towns have so many that doubt would settle on intact.
    intact_taught: float = 1.0
    # Shown nearly as it is. Neighbouring grades differ in fine detail, which strong changes wipe out.
    plain: bool = False
    # Its shares of the inspector's close-ups: of those of buildings, and of those of ground.
    close_ups: float = 0
    as_ground: float = 0
    # How many scenes of fallen blocks are drawn on it.
    under_ruins: int = 0


@dataclass(frozen=True)
class BuildingMix:
    sources: list[Source]
    # What shows through the holes of a source. Left black, they would give away where the buildings are.
    backdrops: list[Source]

    def __call__(self, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        return building_targets(self.crop(rng))

    def crop(self, rng: np.random.Generator) -> Survey:
        crop = _varied_crop(self.sources, rng)
        if rng.random() < 0.75 and not crop.valid.all():
            crop = _over(crop, _varied_crop(self.backdrops, rng))
        if rng.random() < 0.3:
            # Chips leave out the neighbours that their edges cut, but a cut building is still a building.
            valid = crop.valid & ~_gaps(rng)
            crop = replace(crop, valid=valid, known=crop.known & valid)
        return replace(crop, pixels=relight(crop.pixels, rng, 0.35))


def drawn_from(sources: list[Source], rng: np.random.Generator) -> tuple[Source, Survey]:
    shares = np.array([source.share for source in sources])
    source = sources[rng.choice(len(sources), p=shares / shares.sum())]
    return source, source.surveys[rng.integers(len(source.surveys))]


def _varied_crop(sources: list[Source], rng: np.random.Generator) -> Survey:
    source, survey = drawn_from(sources, rng)
    crop = survey.crop(rng, SIZE, np.exp(rng.uniform(*np.log(source.zoom))))
    untaught = (crop.classes == 0) & (rng.random(len(crop.classes)) > source.intact_taught)
    return replace(crop, pixels=varied(source, crop, rng), classes=np.where(untaught, UNGRADED, crop.classes))


def varied(source: Source, crop: Survey, rng: np.random.Generator, zoom: float = 1) -> np.ndarray:
    """The crop's pixels as another survey might have them."""
    if source.plain:
        # An overexposed survey should get the same grades.
        return cv2.convertScaleAbs(crop.pixels, alpha=rng.uniform(1.05, 1.3)) if rng.random() < 0.3 else crop.pixels
    pixels = _repaint_roofs(crop, rng) if rng.random() < 0.3 else crop.pixels
    if source.soft and rng.random() < 0.45:
        pixels = _clear_haze(pixels, crop.valid, rng)
    elif source.soft:
        # Pale roofs would burn out under any more light, and their damage with them.
        pixels = cv2.convertScaleAbs(pixels, alpha=rng.uniform(0.72, 1))
    if rng.random() < 0.25:
        return refocus(relight(coarsen(pixels, rng, zoom), rng, 0.7), rng, 0.1, 0.3)
    return refocus(relight(pixels, rng, 0.7), rng, *((0.05, 0.4) if source.soft else (0.35, 0.2)))


def _clear_haze(pixels: np.ndarray, valid: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    if not valid[::4, ::4].any():
        return pixels
    dark, light = np.percentile(pixels[::4, ::4][valid[::4, ::4]], (rng.uniform(1, 8), 99.5), axis=0)
    dark = dark * rng.uniform(0.6, 1)
    levels = ((np.arange(256)[:, None] - dark) / (light - dark + 1)).clip(0, 1) ** rng.uniform(1, 1.7)
    return cv2.LUT(pixels, (levels * rng.uniform(195, 250)).astype(np.uint8)[:, None])


def _repaint_roofs(crop: Survey, rng: np.random.Generator) -> np.ndarray:
    """Gives some roofs, or bands of them, a colour that the surveys lack. Rubble keeps its own."""
    chosen = (rng.random(len(crop.classes)) < 0.4) & (crop.classes < 2)
    chosen[0] = False
    colour = ROOF_COLOURS[rng.integers(len(ROOF_COLOURS))] * rng.uniform(0.8, 1.2, 3)
    painted = cv2.transform(crop.pixels, colour_matrix(0, 0.3) * colour[:, None] / 170)
    where = chosen[crop.objects]
    if rng.random() < 0.4:
        # Mended and extended roofs are a patchwork, and still one building.
        where[np.arange(len(where)) // rng.integers(15, 45) % 2 == 0] = False
    alpha = cv2.blur(where.astype(np.float32), (3, 3)) ** 2
    return cv2.blendLinear(painted, crop.pixels, alpha, 1 - alpha)


def _over(front: Survey, back: Survey) -> Survey:
    # Pixels at the edge of the imagery are mixed with black.
    shown = cv2.erode(front.valid.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
    alpha = cv2.blur(shown.astype(np.float32), (3, 3)) * shown
    # What is left of a mostly hidden building cannot be judged.
    whole, left = (
        np.bincount(part, minlength=len(back.classes)) for part in (back.objects.ravel(), back.objects[~shown])
    )
    remnant = left < 0.4 * whole
    remnant[0] = False
    behind = np.where(back.objects > 0, back.objects + len(front.classes), 0).astype(np.uint16)
    return Survey(
        cv2.blendLinear(front.pixels, back.pixels, alpha, 1 - alpha),
        shown | back.valid,
        np.where(shown, front.known, back.known & ~remnant[back.objects]),
        np.where(shown, front.objects, behind),
        np.concatenate([front.classes, back.classes]),
    )


def _gaps(rng: np.random.Generator) -> np.ndarray:
    gaps = np.zeros((SIZE, SIZE), np.uint8)
    angle = rng.choice([0, rng.uniform(0, 90)])
    for _ in range(rng.integers(1, 4)):
        box = (tuple(rng.uniform(0, SIZE, 2)), tuple(rng.permutation([rng.uniform(12, 70), 300])), angle)
        cv2.fillConvexPoly(gaps, cv2.boxPoints(box).astype(np.int32), 1)
    return gaps.view(bool)
