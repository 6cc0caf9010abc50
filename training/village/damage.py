"""Damages a roof, generated or real, to a given grade."""

import cv2
import numpy as np

from ...schema import GRADES
from .canvas import Canvas, blend, turn

DUST = [(175, 168, 155), (200, 195, 188), (150, 135, 115), (165, 130, 105), (120, 115, 108), (95, 85, 72)]
TIMBER = [(150, 125, 95), (110, 85, 60), (185, 170, 145), (80, 65, 50)]
# Roofs larger than this square may be those of concrete blocks, which come down storey upon storey.
PANCAKE_FROM_M = 10


def damage(canvas: Canvas, view: np.ndarray, roof: np.ndarray, grade: str) -> None:
    """Paints in place. `view` is the scene around the roof, with a few metres to spare for debris."""
    rng = canvas.rng
    if grade == GRADES[0] or roof.sum() < canvas.px(3) ** 2:
        return
    if grade == "slight":
        _strip(canvas, view, roof, _patches(canvas, roof, rng.uniform(0.04, 0.2)))
    elif grade == "severe" and rng.random() < 0.35:
        _strip(canvas, view, roof, _patches(canvas, roof, rng.uniform(0.3, 0.55)))
    elif grade == "severe":
        _heap(canvas, view, roof, one_side(canvas, roof, rng.uniform(0.18, 0.45)))
    elif roof.sum() > canvas.px(PANCAKE_FROM_M) ** 2 and rng.random() < 0.35:
        _pancake(canvas, view, roof)
    elif rng.random() < 0.25:
        _cave_in(canvas, view, roof)
    else:
        before = view.copy()
        _heap(canvas, view, roof, one_side(canvas, roof, min(1, rng.uniform(0.7, 1.4))))
        for _ in range(rng.integers(5)):
            drop_slab(canvas, view, before, roof, rng.uniform(0.03, 0.13))


def _lowest(field: np.ndarray, roof: np.ndarray, share: float) -> np.ndarray:
    return roof & (field <= np.quantile(field[roof], share))


def _patches(canvas: Canvas, roof: np.ndarray, share: float) -> np.ndarray:
    field = canvas.noise(roof.shape, canvas.rng.uniform(2, 8), 3)
    if canvas.rng.random() < 0.5:
        # Tiles slide off from the ridge first.
        field -= canvas.distance(~roof) * canvas.rng.uniform(1, 3)
    return _lowest(field, roof, share)


def along(canvas: Canvas, shape: tuple[int, ...], angle: float) -> np.ndarray:
    y, x = np.indices(shape, np.float32) * canvas.pixel_m
    return x * np.cos(angle) + y * np.sin(angle)


def one_side(canvas: Canvas, roof: np.ndarray, share: float) -> np.ndarray:
    field = along(canvas, roof.shape, canvas.rng.uniform(0, 2 * np.pi)) + canvas.noise(roof.shape, 3)
    return _lowest(field, roof, share)


def _strip(canvas: Canvas, view: np.ndarray, roof: np.ndarray, bare: np.ndarray) -> None:
    """Fallen tiles show the rafters and the dark below."""
    rng = canvas.rng
    angle = np.radians(cv2.minAreaRect(cv2.findNonZero(roof.view(np.uint8)))[2]) + rng.integers(2) * np.pi / 2
    rafters = along(canvas, roof.shape, angle) / rng.uniform(0.2, 0.7) % 1 < rng.uniform(0.25, 0.6)
    purlins = along(canvas, roof.shape, angle + np.pi / 2) / rng.uniform(1, 2.5) % 1 < 0.1
    timber = canvas.colour(TIMBER)
    paint = np.where((rafters | purlins)[..., None], timber, timber * rng.uniform(0.1, 0.75))
    paint = cv2.GaussianBlur(
        paint * (1 + 0.15 * canvas.noise(roof.shape, 0.6)[..., None]), (0, 0), rng.uniform(0.3, 1.2)
    )
    blend(view, paint, cv2.blur(bare * rng.uniform(0.7, 1), (3, 3)))
    edge = cv2.morphologyEx(bare.view(np.uint8), cv2.MORPH_GRADIENT, np.ones((canvas.px(0.5),) * 2)) > 0
    scatter(canvas, view, edge, [view[roof].mean(0), canvas.colour(DUST)], size=0.1, cover=rng.random() ** 2 * 0.25)


def _heap(canvas: Canvas, view: np.ndarray, roof: np.ndarray, fallen: np.ndarray) -> None:
    rng = canvas.rng
    distance = canvas.distance(fallen)
    spill = (rng.uniform(0.3, 1.8) + 0.6 * canvas.noise(roof.shape, 3) - distance).clip(0, 1) * ~roof
    if canvas.rubble and rng.random() < 0.55:
        blend(view, real_rubble(canvas, view), cv2.blur(np.maximum(fallen, spill), (5, 5)))
        return
    dust = canvas.colour(DUST)
    colours = [dust, dust * 1.2, dust * 0.75, view[roof].mean(0), canvas.colour(DUST), dust * rng.uniform(0.15, 0.6)]
    mound = 1 + rng.uniform(0.04, 0.16) * canvas.noise(roof.shape, 2.5, 4)
    blend(view, dust * rng.uniform(0.7, 1) * mound[..., None], np.maximum(fallen, spill * 0.8))
    debris = fallen | (spill > 0.2)
    for size, cover in (
        (0.1, rng.uniform(0.1, 0.5)),
        (0.25, rng.uniform(0.05, 0.4)),
        (0.6, rng.random() ** 2 * 0.3),
    ):
        scatter(canvas, view, debris, colours, size, cover)
    scatter(canvas, view, fallen, [canvas.colour(TIMBER), dust * 1.2], 0.07, rng.random() ** 2 * 0.08, stretch=20)
    # Dust and the camera soften some heaps far more than others.
    softened = cv2.GaussianBlur(view, (0, 0), rng.uniform(0.05, 0.2) / canvas.pixel_m)
    dusty = rng.uniform(0, 0.4)
    blend(view, softened * (1 - dusty) + dust * mound[..., None] * dusty, cv2.blur(debris * rng.random(), (5, 5)))


def real_rubble(canvas: Canvas, view: np.ndarray) -> np.ndarray:
    """A patchwork of real heaps. Shrunk and given contrast, they are as sharp as the town around them."""
    rng, paint = canvas.rng, np.zeros(view.shape, np.float32)
    tone = canvas.colour(DUST) * np.clip(view.mean() / 150, 0.55, 0.9)
    contrast, zoom = rng.uniform(22, 55), rng.uniform(0.1, 0.2) / canvas.pixel_m
    for layer in range(3):
        sample: np.ndarray = canvas.rubble[int(rng.integers(len(canvas.rubble)))].astype(np.float32)
        sample -= sample.mean((0, 1))
        matrix = np.c_[turn(rng.uniform(0, 2 * np.pi)) * zoom, rng.uniform(0, 50, 2)]
        sample = cv2.warpAffine(sample, matrix, view.shape[1::-1], flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
        shown = (canvas.noise(view.shape, 4) * 3).clip(0, 1) if layer else np.ones(view.shape[:2])
        blend(paint, tone + sample * contrast / (sample.std() + 1), shown)
    return paint


def _pancake(canvas: Canvas, view: np.ndarray, roof: np.ndarray) -> None:
    """Most of the roof is whole, and lies askew on a heap that spreads beyond the walls."""
    rng, before = canvas.rng, view.copy()
    outside = canvas.distance(roof)
    _heap(canvas, view, roof, outside <= (rng.uniform(1, 2.5) + 0.8 * canvas.noise(roof.shape, 7, 2)).clip(0))
    whole = one_side(canvas, roof, min(1, rng.uniform(0.55, 1.2))).astype(np.float32)
    lay_askew(canvas, view, before, whole, np.argwhere(roof).mean(0)[::-1], 0.15, 1.8)


def _cave_in(canvas: Canvas, view: np.ndarray, roof: np.ndarray) -> None:
    """The roof is still there, in pieces, round a hole."""
    before = view.copy()
    _heap(canvas, view, roof, roof)
    for _ in range(14):
        drop_slab(canvas, view, before, roof, canvas.rng.uniform(0.02, 0.08))
    depth = canvas.distance(~roof)
    hole = _lowest(canvas.noise(roof.shape, 2) - depth, roof, canvas.rng.uniform(0.06, 0.3))
    blend(view, view * canvas.rng.uniform(0.15, 0.45), hole)
    scatter(canvas, view, hole, [canvas.colour(TIMBER)], 0.08, 0.25, stretch=16)


def drop_slab(canvas: Canvas, view: np.ndarray, before: np.ndarray, roof: np.ndarray, share: float) -> None:
    rng = canvas.rng
    centre = rng.choice(np.argwhere(roof[::4, ::4]))[::-1] * 4.0
    side_px = np.sqrt(roof.sum() * share)
    corners = cv2.boxPoints((tuple(centre), tuple(side_px * rng.uniform(0.7, 1.4, 2)), rng.uniform(0, 90)))
    slab = cv2.fillPoly(
        np.zeros(roof.shape, np.float32), [(corners + rng.normal(0, side_px / 8, (4, 2))).astype(np.int32)], 1
    )
    lay_askew(canvas, view, before, slab * roof, centre, 0.3, 0.4)


def lay_askew(
    canvas: Canvas, view: np.ndarray, before: np.ndarray, part: np.ndarray, centre: np.ndarray, skew: float, slip: float
) -> None:
    """Puts a part of the earlier picture back, turned by about `skew` radians and moved by about `slip`."""
    rng = canvas.rng
    tilt = turn(rng.normal(0, skew))
    matrix = np.c_[tilt, centre - tilt @ centre + rng.normal(0, slip / canvas.pixel_m, 2)]
    alpha, moved = (cv2.warpAffine(image, matrix, part.shape[::-1]) for image in (part, before))
    blend(view, view * (1 - canvas.shade), canvas.swept(alpha, canvas.shadow * rng.uniform(0.3, 1.2)))
    blend(view, moved * rng.uniform(0.7, 1.2), alpha)


def scatter(
    canvas: Canvas,
    view: np.ndarray,
    area: np.ndarray,
    colours: list[np.ndarray],
    size: float,
    cover: float,
    stretch: float = 1,
) -> None:
    """Angular fragments about `size` from centre to edge, each with a shadow, over this share of the area."""
    rng, places = canvas.rng, np.argwhere(area)[:, ::-1]
    count = int(cover * len(places) * canvas.pixel_m**2 / (3 * size**2 * stretch))
    if not count:
        return
    square = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j]) + rng.normal(0, 0.3, (count, 4, 2)) @ [1, 1j]
    shapes = (square.real * stretch + square.imag * 0.6j) * size * rng.lognormal(-0.1, 0.35, (count, 1))
    shapes *= np.exp(1j * rng.uniform(0, np.pi, (count, 1))) / canvas.pixel_m
    fragments = np.dstack([shapes.real, shapes.imag]) + rng.choice(places, count)[:, None]
    shadow_px = canvas.shadow * (0.1 + size) / canvas.pixel_m
    for group in np.array_split(fragments, min(count, 16)):
        colour = colours[rng.integers(len(colours))] * rng.uniform(0.85, 1.2)
        for offset, paint in ((shadow_px, colour * (1 - canvas.shade) * 0.8), (0, colour)):
            cv2.fillPoly(
                view, list(((group + offset) * 8).astype(np.int32)), paint.clip(0, 255).tolist(), cv2.LINE_8, 3
            )
