"""Draws cracks as light and shade, and lays them on imagery.

A layer is four byte channels: shadow, light, growth (moss or grass) and the label.
"""

import cv2
import numpy as np
import shapely

from .shapes import Crack, direction, log_uniform, mottle, opened, wobble
from .targets import LINE_PIXELS

SHADOW, LIGHT, GROWTH, LABEL = range(4)
# Shapes are drawn this many times too large, since most cracks are only a pixel or two wide.
OVERSAMPLING = 2
FRACTION_BITS = 4
FAINTEST = 0.12
# The label of a crack that is too faint to be asked for, and too real to be taught as ground.
DOUBTFUL = 90
GROWTH_COLOURS = np.array([(95, 105, 45), (125, 125, 60), (70, 75, 45), (105, 85, 55), (140, 115, 80)])


def draw_crack(pixels: np.ndarray, polyline: np.ndarray, width: float, rng: np.random.Generator) -> np.ndarray:
    """A copy of an RGB image with a jagged crack along a polyline of (x, y). The width is in pixels."""
    line = shapely.LineString(polyline)
    path = shapely.get_coordinates(shapely.line_interpolate_point(line, np.arange(0, line.length + 1)))
    jags = sum(wobble(rng, len(path), wavelength) * wavelength for wavelength in (3, 7, 16)) * 0.11
    path = path + _normals(path) * np.asarray(jags)[:, None]
    reach = 4 * width + 16
    left, top = np.maximum(path.min(0) - reach, 0).astype(int)
    right, bottom = np.maximum(path.max(0) + reach, 0).astype(int)
    drawn = pixels.copy()
    if (near := drawn[top:bottom, left:right]).size:
        crack = opened(rng, path - [left, top], width, 0.95, 0.3)
        near[:] = lay(near, crack_layer([crack], near.shape[:2], rng, weathering=0), rng)
    return drawn


def crack_layer(
    cracks: list[Crack], shape: tuple[int, ...], rng: np.random.Generator, weathering: float = 1
) -> np.ndarray:
    """Weathered cracks are partly filled with soil and plants, and have crumbled rims."""
    opening, label = canvas(shape), canvas(shape)
    for crack in sorted(cracks, key=lambda crack: crack.depth):
        cv2.fillPoly(opening, [fixed(_outline(crack, rng))], 255 * crack.depth, shift=FRACTION_BITS)
        stroke(label, crack.path, LINE_PIXELS - 0.5, 255)
        cv2.fillPoly(label, [fixed(_sides(crack.path, *[0.35 * crack.widths] * 2))], 255, shift=FRACTION_BITS)
    hollow = shrunk(opening)
    # Soil bridges thin cracks, while wide ones stay open.
    thin = 1 - np.minimum(cv2.blur(hollow, (7, 7)) * 1.3, 1)
    filling = 0.7 * mottle(rng, shape, rng.uniform(2, 5)) + 0.5 * mottle(rng, shape, rng.uniform(6, 20))
    shadow = hollow * np.clip(1 - thin * (filling + 0.3) * rng.uniform(0.1, 0.3 + 0.8 * weathering), 0.1, 1)
    # A label where nothing shows would teach the network to carry lines on over sound ground.
    shows = cv2.dilate(cv2.blur(shadow, (2, 2)), np.ones((7, 7), np.uint8)) > FAINTEST
    labelled = shrunk(label) * np.where(shows, 1, np.float32(DOUBTFUL / 255))
    nearby = np.minimum(cv2.GaussianBlur(hollow, (0, 0), log_uniform(rng, 1.5, 7)) * 5, 1)
    relief = _sunlit(cv2.GaussianBlur(hollow, (0, 0), rng.uniform(0.7, 2)), rng) * rng.uniform(0, 1.1)
    relief += nearby * rng.normal(-0.04, 0.06)
    if rng.random() < 0.5 * weathering:
        clods = _sunlit(mottle(rng, shape, rng.uniform(2, 5)), rng)
        relief += clods * nearby * np.maximum(mottle(rng, shape, 40) + 0.5, 0) * rng.uniform(0.03, 0.17)
    growth = np.zeros_like(hollow)
    if rng.random() < 0.35 * weathering:
        tufts = np.clip(mottle(rng, shape, 60) + 0.6 * mottle(rng, shape, 3), 0, 1)
        growth = np.minimum(cv2.GaussianBlur(hollow, (0, 0), rng.uniform(1.2, 2.5)) * 4, 0.9) * tufts * thin
    return as_layer(1 - (1 - shadow) * (1 + np.minimum(relief, 0)), relief * (1 - hollow), growth, labelled)


def lay(pixels: np.ndarray, layer: np.ndarray, rng: np.random.Generator, strength: float = 1) -> np.ndarray:
    """Shadows are lit by the sky, or glow with the colour of the soil."""
    shadow, light, growth, _ = cv2.split(layer)
    warmth = rng.normal(0.03, 0.06)
    loss = np.minimum(rng.uniform(0.8, 1) + np.array([-warmth, 0, warmth]), 1) * strength
    # In 128ths, so that the gain fits a byte.
    gains = [cv2.addWeighted(shadow, -share / 2, light, strength / 2, 128) for share in loss]
    pixels = cv2.multiply(pixels, cv2.merge(gains), scale=1 / 128)
    if not growth.any():
        return pixels
    colour = GROWTH_COLOURS[rng.integers(len(GROWTH_COLOURS))] * rng.uniform(0.7, 1.3)
    plants = cv2.merge([np.full(growth.shape, value, np.uint8) for value in colour])
    cover = growth * np.float32(1 / 255)
    return cv2.blendLinear(plants, pixels, cover, 1 - cover)


def as_layer(*channels: np.ndarray) -> np.ndarray:
    """Channels from 0 to 1, in the layer's order. The rest stay empty."""
    layer = np.zeros((*channels[0].shape, 4), np.uint8)
    for index, channel in enumerate(channels):
        layer[..., index] = np.clip(channel, 0, 1) * 255
    return layer


def canvas(shape: tuple[int, ...]) -> np.ndarray:
    return np.zeros((shape[0] * OVERSAMPLING, shape[1] * OVERSAMPLING), np.uint8)


def shrunk(drawing: np.ndarray) -> np.ndarray:
    """A canvas at its true size, from 0 to 1."""
    small = cv2.resize(drawing, None, fx=1 / OVERSAMPLING, fy=1 / OVERSAMPLING, interpolation=cv2.INTER_AREA)
    return small * np.float32(1 / 255)


def fixed(points: np.ndarray) -> np.ndarray:
    """Points as OpenCV's fixed-point coordinates on a canvas."""
    return ((points * OVERSAMPLING - 0.5) * 2**FRACTION_BITS).round().astype(np.int32)


def stroke(drawing: np.ndarray, path: np.ndarray, width: float, value: float) -> None:
    cv2.polylines(drawing, [fixed(path)], False, value, max(round(width * OVERSAMPLING), 1), shift=FRACTION_BITS)


def shifted(image: np.ndarray, offset: np.ndarray) -> np.ndarray:
    return cv2.warpAffine(image, np.c_[np.eye(2), offset], image.shape[::-1], borderMode=cv2.BORDER_REPLICATE)


def _sunlit(heights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return shifted(heights, direction(rng.uniform(0, 2 * np.pi)) * 1.5) - heights


def _normals(path: np.ndarray) -> np.ndarray:
    steps = cv2.blur(np.gradient(path, axis=0), (1, 9))
    return steps[:, ::-1] * [-1, 1] / np.maximum(np.hypot(*steps.T), 1e-6)[:, None]


def _sides(path: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    normals = _normals(path)
    return np.concatenate([path + normals * left[:, None], (path - normals * right[:, None])[::-1]])


def _outline(crack: Crack, rng: np.random.Generator) -> np.ndarray:
    # A filled polygon includes its own edge, which adds a pixel of the canvas.
    half = np.maximum(crack.widths - 1 / OVERSAMPLING, 0) / 2
    left, right = (np.abs(half + 0.25 * crack.ragged * np.sqrt(half) * wobble(rng, len(half), 2.5)) for _ in range(2))
    return _sides(crack.path, left, right)
