"""Blocks of flats that have come down. Each is a wide field of rubble, and all of that counts as the building."""

from collections.abc import Sequence

import cv2
import numpy as np

from ...schema import GRADES
from ..surveys import Survey
from .canvas import Canvas, blend, turn
from .damage import DUST, TIMBER, along, drop_slab, lay_askew, one_side, real_rubble, scatter
from .roofs import CONCRETE, FITTINGS, draw_roof

WIDTHS_M = (9, 30)
LONGEST_SPREAD_M = 12
TRIES_A_HECTARE = 14
# A house with more than this share under a heap goes with it. The others stand clear of it.
BURIED_SHARE = 0.3
PALE_DUST = [*DUST[:3], (215, 200, 190), (190, 170, 160), (185, 185, 182)]


def with_fallen_blocks(town: Survey, rng: np.random.Generator, pixel_m: float, rubble: Sequence[np.ndarray]) -> Survey:
    canvas = Canvas(town.pixels.copy(), pixel_m, rng, rubble)
    objects, known, classes = town.objects.copy(), town.known.copy(), town.classes.tolist()
    for _ in range(round(TRIES_A_HECTARE * objects.size * pixel_m**2 / 10_000)):
        width = np.exp(rng.uniform(*np.log(WIDTHS_M)))
        length, angle = width * rng.uniform(1, 1.6), rng.uniform(0, np.pi)
        side = canvas.px(np.hypot(length, width) + LONGEST_SPREAD_M)
        top, left = rng.integers(0, np.subtract(objects.shape, side))
        window = np.s_[top : top + side, left : left + side]
        view, owners = canvas.pixels[window], objects[window]
        roof, before = _roof(canvas, side, length, width, angle)
        heap = canvas.distance(roof) <= (rng.uniform(0.5, 3.5) + canvas.noise(roof.shape, 7)).clip(0)
        if (owners[heap] >= len(town.classes)).any() or town.valid[window][heap].mean() < 0.6:
            continue
        standing = (owners > 0) & ~_buried(owners[heap], owners, objects)[owners]
        heap, theirs = (heap | (owners > 0)) & ~standing, view[standing]
        _bring_down(canvas, view, before, roof, heap)
        view[standing] = theirs
        owners[heap], known[window][heap] = len(classes), True
        classes.append(GRADES.index("collapsed"))
    pixels = cv2.copyTo(canvas.pixels, town.valid.view(np.uint8))
    return Survey(pixels, town.valid, known & town.valid, objects, np.array(classes))


def _buried(under: np.ndarray, near: np.ndarray, everywhere: np.ndarray) -> np.ndarray:
    """For each object's number, whether it goes with the heap. One that reaches beyond the drawing cannot."""
    whole = np.bincount(everywhere.ravel())
    covered, shown = (np.bincount(part.ravel(), minlength=len(whole)) for part in (under, near))
    return np.asarray((covered > BURIED_SHARE * whole) & (shown == whole))


def _roof(canvas: Canvas, side: int, length: float, width: float, angle: float) -> tuple[np.ndarray, np.ndarray]:
    """The mask and the picture of the roof as it was, in the middle of a square."""
    patch, mask = draw_roof(canvas, length, width, angle)
    matrix = np.c_[turn(angle), side / 2 - turn(angle) @ mask.shape[::-1] / 2]
    roof = cv2.warpAffine(mask.view(np.uint8), matrix, (side, side)).view(bool)
    return roof, cv2.warpAffine(patch, matrix, (side, side), borderMode=cv2.BORDER_REPLICATE)


def _bring_down(canvas: Canvas, view: np.ndarray, before: np.ndarray, roof: np.ndarray, heap: np.ndarray) -> None:
    rng, dust, outside = canvas.rng, canvas.colour(PALE_DUST), canvas.distance(heap)
    blend(view, dust * 0.85, (1 - outside / rng.uniform(2, 6)).clip(0) * rng.uniform(0.3, 1))
    ruin = view.copy()
    _wreckage(canvas, ruin, heap, dust, before[roof].mean(0))
    blend(ruin, dust * (0.85 + 0.08 * canvas.noise(heap.shape, 4))[..., None], _dusting(canvas, heap.shape))
    fate = rng.random()
    if fate < 0.25:
        _storeys(canvas, ruin, one_side(canvas, roof, rng.uniform(0.3, 0.8)), dust)
    for _ in range(rng.integers(4)):
        drop_slab(canvas, ruin, before, roof, rng.uniform(0.01, 0.08))
    if fate > 0.7 or fate < 0.1:
        whole = one_side(canvas, roof, min(1, rng.uniform(0.25, 1.1))).astype(np.float32)
        lay_askew(canvas, ruin, before, whole, np.divide(roof.shape, 2), 0.2, 1.5)
    # A heap is a hill, with a light side and a dark one.
    height = np.sqrt(canvas.distance(~heap)) * rng.uniform(0.3, 2) + 0.25 * canvas.noise(heap.shape, 5, 2)
    slope_y, slope_x = np.gradient(cv2.GaussianBlur(height, (0, 0), canvas.px(0.6)), canvas.pixel_m)
    light = (1 + 0.6 * (slope_x * canvas.shadow[0] + slope_y * canvas.shadow[1])).clip(0.45, 1.2)
    ruin = cv2.GaussianBlur(ruin, (0, 0), rng.uniform(0.06, 0.22) / canvas.pixel_m)
    blend(view, ruin * light[..., None], (1 - outside / rng.uniform(0.8, 2.5)).clip(0))
    if rng.random() < 0.25:
        # The shadow of a block that still stands.
        shadow = one_side(canvas, np.ones_like(heap), rng.uniform(0.2, 0.5)) & (outside < 3)
        blend(view, view * (1 - np.maximum(canvas.shade, 0.45)), cv2.blur(shadow.astype(np.float32), (5, 5)))


def _wreckage(canvas: Canvas, view: np.ndarray, heap: np.ndarray, dust: np.ndarray, roofing: np.ndarray) -> None:
    rng, real = canvas.rng, bool(canvas.rubble) and canvas.rng.random() < 0.6
    grain = real_rubble(canvas, view).mean(2) if real else 12 * canvas.noise(heap.shape, 1.5)
    blend(view, dust * rng.uniform(0.7, 1) + 1.2 * (grain - grain.mean())[..., None], np.ones(heap.shape))
    hollow = dust * rng.uniform(0.25, 0.6)
    colours = [dust, dust * 1.15, dust * 1.3, dust * 0.8, canvas.colour(CONCRETE), (roofing + dust) / 2, hollow]
    amount = rng.random() ** 2 if real else 1
    for size, cover in ((1.4, 0.25), (0.7, 0.5), (0.35, 0.5), (0.18, 0.3)):
        thick = heap & (canvas.noise(heap.shape, 6, 2) > rng.uniform(-1.5, 0.3))
        scatter(canvas, view, thick, colours, size, cover * amount * rng.uniform(0.1, 1))
    scatter(canvas, view, heap, [hollow], 0.3, rng.uniform(0, 0.08), stretch=3)
    scatter(canvas, view, heap, [dust * 1.25, canvas.colour(TIMBER)], 0.2, rng.uniform(0, 0.08), stretch=8)
    scatter(canvas, view, heap, [canvas.colour(FITTINGS), roofing], 0.35, rng.uniform(0, 0.02))


def _dusting(canvas: Canvas, shape: tuple[int, ...]) -> np.ndarray:
    return (canvas.rng.uniform(-0.1, 0.35) + 0.2 * canvas.noise(shape, 6, 2)).clip(0, 0.85)


def _storeys(canvas: Canvas, view: np.ndarray, area: np.ndarray, dust: np.ndarray) -> None:
    """Floors that have slid off one another like a pack of cards."""
    rng = canvas.rng
    steps = (along(canvas, area.shape, rng.uniform(0, np.pi)) + 0.2 * canvas.noise(area.shape, 4)) / rng.uniform(1.2, 3)
    light = np.where(steps % 1 < rng.uniform(0.15, 0.35), rng.uniform(0.2, 0.6), 1.1)
    blend(view, dust * light[..., None], area * (canvas.noise(area.shape, 2) + 1).clip(0, 0.85))
