"""Undamaged roofs, drawn upright."""

import cv2
import numpy as np

from .canvas import Canvas, blend, turn

TILES = [(170, 90, 65), (200, 115, 85), (190, 60, 55), (105, 103, 98), (70, 72, 78), (130, 122, 105), (95, 75, 65)]
METAL = [
    (225, 228, 230),
    (170, 178, 182),
    (120, 128, 132),
    (70, 120, 190),
    (175, 65, 65),
    (90, 140, 120),
    (165, 105, 115),
]
CONCRETE = [(200, 195, 185), (160, 158, 152), (125, 125, 120), (225, 220, 205), (135, 150, 135)]
FITTINGS = [(235, 235, 235), (40, 50, 80), (30, 30, 32), (170, 172, 175), (90, 95, 100), (70, 110, 180)]
RUST = np.array([130, 80, 55])


def draw_roof(canvas: Canvas, length: float, width: float, angle: float) -> tuple[np.ndarray, np.ndarray]:
    """The patch and its mask. The angle is needed for the light alone."""
    rng = canvas.rng
    shape = canvas.px(width), canvas.px(length)
    style = rng.choice(
        ["gable", "hip", "flat", "metal"], p=[0, 0.3, 0.3, 0.4] if width > 18 else [0.22, 0.38, 0.2, 0.2]
    )
    height = _height(canvas, shape, hipped=style == "hip")
    mask = height > 0
    shadow = turn(-angle) @ canvas.shadow
    patch = _flat(canvas, mask) if style == "flat" else _pitched(canvas, height, shadow, metal=style == "metal")
    if rng.random() < (0.75 if style == "flat" else 0.3):
        _add_fittings(
            canvas, patch, shadow, int(length * width * rng.uniform(0.01, 0.15) / max(1, width / 10) ** 2) + 1
        )
    if width < 14 and rng.random() < 0.2:
        # A lean-to of other sheets belongs to the same house.
        lean_to = _pitched(canvas, height[::-1].copy(), shadow, metal=True)
        edge = int(shape[1] * rng.uniform(0.12, 0.3))
        patch[:, :edge] = lean_to[:, :edge]
    return patch.clip(0, 255).astype(np.uint8), mask


def _height(canvas: Canvas, shape: tuple[int, int], hipped: bool) -> np.ndarray:
    """A main ridge and, on some roofs, a wing across it. Nothing is built where the height is not positive."""
    y, x = np.indices(shape, np.float32) + 0.5
    winged = canvas.rng.random() < 0.3 and shape[0] > canvas.px(8)
    depth = shape[0] * (canvas.rng.uniform(0.55, 0.8) if winged else 1)
    height = np.minimum(y, depth - y)
    if winged:
        breadth = min(depth, shape[1] * canvas.rng.uniform(0.35, 0.6))
        left = canvas.rng.choice([0, (shape[1] - breadth) / 2])
        height = np.maximum(height, np.minimum(np.minimum(x - left, left + breadth - x), y))
    if hipped:
        height = np.minimum(height, np.minimum(np.minimum(x, shape[1] - x), shape[0] - y))
    return height.astype(np.float32)


def _pitched(canvas: Canvas, height: np.ndarray, shadow: np.ndarray, metal: bool) -> np.ndarray:
    rng, shape = canvas.rng, height.shape
    slope_y, slope_x = np.gradient(height)
    y, x = np.indices(shape, np.float32) * canvas.pixel_m
    across = np.where(np.abs(slope_y) > np.abs(slope_x), x, y)
    light = 1 + (slope_x * shadow[0] + slope_y * shadow[1]) * rng.uniform(0.05, 0.25 if metal else 0.8)
    light += np.sin(across * 2 * np.pi / rng.uniform(0.25, 0.9 if metal else 0.5)) * rng.uniform(
        0, 0.12 if metal else 0.25
    )
    light += canvas.noise(shape, 3) * rng.uniform(0.005, 0.06)
    light += canvas.noise(shape, 0.2, 1) * rng.random() ** 2 * (0.02 if metal else 0.14)
    light += (cv2.Laplacian(cv2.blur(height, (3, 3)), -1) < -0.3) * rng.uniform(-0.2, 0.4)
    patch = canvas.colour(METAL if metal else TILES) * light[..., None].astype(np.float32)
    if metal and rng.random() < 0.5:
        sheets = rng.random((3, 200))[(y * 3 / (y.max() + 1)).astype(int), (x / rng.uniform(0.8, 3)).astype(int) % 200]
        blend(patch, RUST if rng.random() < 0.5 else canvas.colour(METAL), sheets**3 * rng.uniform(0.2, 0.9))
    return patch


def _flat(canvas: Canvas, mask: np.ndarray) -> np.ndarray:
    stains = canvas.noise(mask.shape, 4, 4) * canvas.rng.uniform(0.01, 0.09)
    patch = canvas.colour(CONCRETE) * (1 + stains[..., None])
    inside = cv2.distanceTransform(np.pad(mask, 1).view(np.uint8), cv2.DIST_C, 3)[1:-1, 1:-1]
    patch[inside <= canvas.px(0.55)] *= canvas.rng.uniform(0.6, 1)
    patch[inside <= canvas.px(0.3)] = canvas.colour(CONCRETE)
    return patch


def _add_fittings(canvas: Canvas, patch: np.ndarray, shadow: np.ndarray, count: int) -> None:
    """Water tanks, solar panels, vents and stairheads: clutter that is not damage."""
    rng = canvas.rng
    tilt = 0 if rng.random() < 0.6 else rng.uniform(0, 90)
    for _ in range(count):
        centre = rng.uniform(0.15, 0.85, 2) * patch.shape[1::-1]
        size = rng.uniform(0.6, 2.0 if rng.random() < 0.85 else 4.0, 2) / canvas.pixel_m
        shade = patch[int(centre[1]), int(centre[0])] * (1 - canvas.shade)
        is_round = rng.random() < 0.25
        for at, colour in ((centre + shadow / canvas.pixel_m, shade), (centre, canvas.colour(FITTINGS))):
            if is_round:
                cv2.circle(patch, at.astype(int).tolist(), canvas.px(0.5), colour.tolist(), -1)
            else:
                cv2.fillConvexPoly(
                    patch, cv2.boxPoints((tuple(at), tuple(size), tilt)).astype(np.int32), colour.tolist()
                )
