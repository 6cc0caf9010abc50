"""What is not a building, much of which looks like one. Each is an upright patch with its mask and height."""

import cv2
import numpy as np

from .canvas import Canvas, blend

SOILS = [(165, 140, 110), (185, 165, 130), (140, 120, 95), (170, 160, 145), (160, 120, 90)]
GREENS = [(85, 115, 55), (110, 130, 70), (55, 85, 45), (130, 135, 85)]
PAVINGS = [(120, 120, 122), (90, 92, 95), (145, 143, 140), (175, 170, 160), (105, 108, 115)]
PAINTS = [(240, 240, 240), (235, 235, 240), (30, 32, 38), (170, 175, 180), (170, 40, 40), (50, 70, 140)]
TARPAULINS = [(50, 110, 210), (35, 85, 190), (70, 140, 220), (225, 130, 50)]
MUDS = [(62, 58, 58), (80, 72, 62), (70, 78, 74), (100, 92, 80)]
LINE_WHITE = (215, 215, 215)

Item = tuple[np.ndarray, np.ndarray, float]


def ground(canvas: Canvas) -> np.ndarray:
    shape = canvas.pixels.shape
    soil = np.broadcast_to(canvas.colour(SOILS), shape).copy()
    blend(soil, canvas.colour(GREENS), (canvas.noise(shape, 35, 5) * 0.8 + canvas.rng.uniform(-0.6, 0.6)).clip(0, 0.9))
    return _mottled(canvas, soil, 0.03)


def road(canvas: Canvas, length: float, width: float) -> Item:
    paved = canvas.rng.random() < 0.7
    patch = _surface(canvas, length, width, PAVINGS if paved else SOILS)
    patch = (patch * (1 + 0.04 * canvas.noise((len(patch), 1), 1.2, 1)[..., None])).clip(0, 255).astype(np.uint8)
    if paved and width > 5:
        line_px, dash_px, middle = canvas.px(0.15), canvas.px(4), len(patch) // 2
        patch[canvas.px(0.5) :][:line_px] = patch[: -canvas.px(0.5)][-line_px:] = LINE_WHITE
        patch[middle : middle + line_px, np.arange(patch.shape[1]) // dash_px % 2 == 0] = LINE_WHITE
    return _solid(patch, 0)


def car_park(canvas: Canvas, length: float, width: float) -> Item:
    patch = _surface(canvas, length, width, PAVINGS)
    marked, occupied = canvas.rng.random() < 0.6, canvas.rng.uniform(-0.2, 0.7)
    for top in range(canvas.px(0.5), len(patch) - canvas.px(5), canvas.px(11)):
        for left in range(canvas.px(1), patch.shape[1] - canvas.px(3), canvas.px(2.5)):
            if marked:
                patch[top : top + canvas.px(5), left : left + canvas.px(0.12)] = LINE_WHITE
            if canvas.rng.random() < occupied:
                parked = car(canvas, 4.3, 1.8)[0].transpose(1, 0, 2)
                patch[top + 1 :, left + canvas.px(0.4) :][: len(parked), : parked.shape[1]] = parked
    return _solid(patch, 0)


def field(canvas: Canvas, length: float, width: float) -> Item:
    patch = _surface(canvas, length, width, SOILS + GREENS)
    rows = np.sin(np.arange(len(patch)) * canvas.pixel_m * 2 * np.pi / canvas.rng.uniform(0.6, 2)) > 0
    blend(patch, canvas.colour(GREENS), (rows[:, None] * (0.4 + 0.25 * canvas.noise(patch.shape, 1))).clip(0, 1))
    return _solid(patch, 0)


def paddies(canvas: Canvas, length: float, width: float) -> Item:
    """Smooth, dark plots between banks, much like flat roofs."""
    patch = _surface(canvas, length, width, GREENS + SOILS)
    bank, step_y, step_x = (canvas.px(canvas.rng.uniform(*span)) for span in ((0.4, 1.2), (7, 20), (10, 35)))
    for top in range(bank, len(patch) - 2 * bank, step_y):
        for left in range(bank, patch.shape[1] - 2 * bank, step_x):
            plot = patch[top:-bank, left:-bank][: step_y - bank, : step_x - bank]
            plot[:] = _mottled(canvas, np.broadcast_to(canvas.colour(MUDS + GREENS[:2]), plot.shape), 0.04)
    return _solid(patch, 0)


def greenhouse(canvas: Canvas, length: float, width: float) -> Item:
    """Tunnels of film over hoops, with the crop showing through."""
    patch = field(canvas, length, width)[0]
    tunnels = max(1, round(width / 6))
    arch = np.abs(np.sin(np.linspace(0, tunnels * np.pi, len(patch))))[:, None]
    hoops = np.arange(patch.shape[1]) % canvas.px(canvas.rng.uniform(0.8, 2)) == 0
    film = (arch > 0.25) * (canvas.rng.uniform(0.35, 0.6) + 0.2 * arch**8 + 0.15 * hoops)
    blend(patch, np.array([225, 232, 235]), film)
    return _solid(patch, 1)


def tent(canvas: Canvas, length: float, width: float) -> Item:
    patch = _mottled(canvas, _surface(canvas, length, width, TARPAULINS), 0.05)
    patch[: len(patch) // 2] = patch[: len(patch) // 2] * canvas.rng.uniform(0.75, 0.95)
    return _solid(patch, 1.8)


def car(canvas: Canvas, length: float, width: float) -> Item:
    patch = _surface(canvas, length, width, PAINTS)
    for start, end in ((0.22, 0.36), (0.76, 0.86)):
        patch[1:-1, canvas.px(length * start) : canvas.px(length * end)] = (40, 48, 58)
    return _solid(patch, 1.2)


def tree(canvas: Canvas, length: float, width: float) -> Item:
    shape = canvas.px(width), canvas.px(length)
    y, x = np.meshgrid(np.linspace(-1, 1, shape[0]), np.linspace(-1, 1, shape[1]), indexing="ij")
    crown = np.hypot(x, y) + 0.1 * canvas.noise(shape, 1.2) < 0.8
    leaves = canvas.colour(GREENS) * (0.85 + 0.2 * canvas.noise(shape, 0.9)[..., None])
    return leaves.clip(0, 255).astype(np.uint8), crown, 2.4


def _surface(canvas: Canvas, length: float, width: float, palette: list[tuple[int, int, int]]) -> np.ndarray:
    plain = np.broadcast_to(canvas.colour(palette), (canvas.px(width), canvas.px(length), 3))
    return _mottled(canvas, plain, canvas.rng.uniform(0.01, 0.04))


def _mottled(canvas: Canvas, colour: np.ndarray, amount: float) -> np.ndarray:
    return cv2.convertScaleAbs(colour * (1 + amount * canvas.noise(colour.shape, 6, 5)[..., None]))


def _solid(patch: np.ndarray, height: float) -> Item:
    return patch, np.ones(patch.shape[:2], bool), height
