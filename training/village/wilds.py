"""Stony ground and scrub, which are as rough as rubble and hold no building."""

import cv2
import numpy as np

from .canvas import Canvas, blend
from .surroundings import GREENS, SOILS

ROCKS = [*SOILS, (150, 148, 145), (110, 105, 100), (200, 190, 175), (175, 135, 110)]
SCRUB = [*GREENS, (95, 90, 70), (120, 115, 95), (60, 58, 48)]


def strew(canvas: Canvas) -> None:
    """Covers the canvas with patches of stones, boulders and bushes."""
    rng, rock = canvas.rng, canvas.colour(ROCKS)
    grey = canvas.pixels.mean(2, keepdims=True)
    blend(canvas.pixels, canvas.colour(SOILS) * grey / grey.mean(), np.full(grey.shape[:2], rng.uniform(0.3, 1)))
    for size in (0.2, 0.45, 1.0, 2.2):
        _lumps(canvas, rock, size * rng.uniform(0.7, 1.4), rng.uniform(0.05, 0.9), roughness=0.05)
    for size in (0.5, 1.4):
        _lumps(canvas, canvas.colour(SCRUB), size * rng.uniform(0.7, 1.4), rng.random() ** 2 * 0.5, roughness=0.25)


def _lumps(canvas: Canvas, colour: np.ndarray, size: float, cover: float, roughness: float) -> None:
    """Rounded things of about this radius, lit from one side, and thick in some places."""
    rng, shape = canvas.rng, canvas.pixels.shape[:2]
    thickness = canvas.noise(shape, rng.uniform(8, 30), 2)
    places = rng.integers(0, shape, (int(cover * np.prod(shape) * canvas.pixel_m**2 / (3 * size**2)), 2))
    places = places[thickness[tuple(places.T)] > rng.normal(0.4, 0.5, len(places))]
    mask, tones = np.zeros(shape, np.uint8), np.ones(shape, np.float32)
    for y, x in places.tolist():
        ellipse = (x, y), tuple(2 * size / canvas.pixel_m * rng.lognormal(0, 0.3, 2)), rng.uniform(0, 180)
        cv2.ellipse(mask, ellipse, (0,), 2)
        cv2.ellipse(mask, ellipse, (1,), -1)
        cv2.ellipse(tones, ellipse, (rng.uniform(0.8, 1.2),), -1)
    sigma = size / canvas.pixel_m / 3
    height = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), sigma) + 0.1 * canvas.noise(shape, size, 2)
    alpha = ((height - 0.5) * 8 + 0.5).clip(0, 1)
    slope_y, slope_x = np.gradient(height * sigma)
    light = tones * (1 + 1.2 * (slope_x * canvas.shadow[0] + slope_y * canvas.shadow[1]))
    light += roughness * canvas.noise(shape, 0.25, 1)
    blend(canvas.pixels, canvas.pixels * (1 - canvas.shade), canvas.swept(alpha, canvas.shadow * size * 1.5))
    blend(canvas.pixels, colour * light[..., None], alpha)
