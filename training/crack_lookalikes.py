"""Draws the things that resemble cracks and are not, with the same brush, so that the brush gives nothing away."""

import cv2
import numpy as np

from .crack_drawing import FRACTION_BITS, as_layer, canvas, fixed, shifted, shrunk, stroke
from .crack_shapes import direction, log_uniform, mottle, walk


def lookalike_layer(random: np.random.Generator, size: int) -> np.ndarray:
    kinds = (_wires, _ruts, _crops, _stones, _bushes, _straw, _shadows, _stains)
    layer = kinds[random.choice(len(kinds), p=[0.09, 0.1, 0.1, 0.3, 0.12, 0.07, 0.08, 0.14])](random, size)
    # On rough ground even a straight shadow has a frayed edge.
    fraying = np.float32(random.uniform(0, 0.15))
    y, x = (axis + fraying * mottle(random, axis.shape, 3) for axis in np.indices((size, size), np.float32))
    return cv2.remap(layer, x, y, cv2.INTER_LINEAR)


def _smooth_path(random: np.random.Generator, size: int, length: float) -> np.ndarray:
    angles = random.uniform(0, np.pi) + np.arange(0, length, 4) * random.normal(0, 0.002) * random.integers(2)
    path = np.cumsum(direction(angles) * 4, 0)
    return path - path.mean(0) + random.uniform(0.1, 0.9, 2) * size


def _sun(random: np.random.Generator) -> np.ndarray:
    return direction(random.uniform(0, 2 * np.pi))


def _wires(random: np.random.Generator, size: int) -> np.ndarray:
    """Wires, pipes, and the shadows of poles and fences: even in width and in tone."""
    dark, light = canvas((size, size)), canvas((size, size))
    for _ in range(random.integers(3, 7)):
        path, width = _smooth_path(random, size, log_uniform(random, 40, 3 * size)), log_uniform(random, 0.6, 7)
        tone, step = random.uniform(70, 240), _sun(random) * random.uniform(6, 30)
        for copy in range(random.choice([1, 1, 1, 3])):
            stroke(dark, path + copy * step, width, tone)
        if random.random() < 0.3:
            stroke(light, path + _sun(random) * width, width, random.uniform(60, 200))
    return as_layer(shrunk(dark), shrunk(light))


def _rows(random: np.random.Generator, size: int, count: int) -> np.ndarray:
    grooves = canvas((size, size))
    path, width = _smooth_path(random, size, 2 * size), log_uniform(random, 1.5, 9)
    across = (path[-1] - path[0])[::-1] * [-1, 1] / np.linalg.norm(path[-1] - path[0])
    spacing = width * random.uniform(2, 6)
    for row in range(count):
        place = row - count / 2 + random.normal(0, 0.08)
        stroke(grooves, path + across * spacing * place, width * random.lognormal(0, 0.25), random.uniform(90, 255))
    return shrunk(grooves)


def _crops(random: np.random.Generator, size: int) -> np.ndarray:
    """Stubble and ploughland in hard light: ragged shadows, strung out in rows."""
    rows = cv2.GaussianBlur(_rows(random, size, random.choice([12, 60, 60])), (0, 0), 1)
    blotches = mottle(random, rows.shape, random.uniform(1.5, 3)) + 0.7 * mottle(random, rows.shape, 6)
    relief = (blotches * random.uniform(0.3, 0.7) - rows * random.uniform(0.4, 1.1) + 0.2) * random.uniform(0.4, 0.9)
    return as_layer(np.minimum(-relief, 0.85), relief / 2)


def _ruts(random: np.random.Generator, size: int) -> np.ndarray:
    """Wheel tracks and furrows: parallel, evenly spaced and grainy."""
    counts = [2, 2] if random.random() < 0.35 else [40]
    grooves = np.max([_rows(random, size, count) for count in counts], 0)
    depth = cv2.GaussianBlur(grooves, (0, 0), random.uniform(1, 2.2))
    depth *= np.maximum(1 + random.uniform(0.1, 0.4) * mottle(random, depth.shape, random.uniform(2, 6)), 0)
    depth *= random.uniform(0.15, 0.55)
    return as_layer(depth, (shifted(depth, _sun(random) * 3) - depth) * random.random())


def _stones(random: np.random.Generator, size: int) -> np.ndarray:
    """Gravel and boulders, whose shadows are thin dark crescents."""
    typical = log_uniform(random, 1.5, 22)
    count = min(int(log_uniform(random, 0.01, 0.4) * (size / typical) ** 2) + 8, 3000)
    radii = typical * np.sort(random.lognormal(0, 0.5, count))
    corners = direction((np.arange(8) + random.random((count, 8))) * np.pi / 4) * random.uniform(
        0.7, 1.2, (count, 8, 1)
    )
    outlines = corners @ (np.eye(2) + random.normal(0, 0.25, (count, 2, 2))) * radii[:, None, None]
    outlines += random.uniform(0, size, (count, 1, 2))
    shadows = outlines + _sun(random) * (1 + radii * random.uniform(0.05, 0.5))[:, None, None]
    # Half-way grey leaves the ground as it is.
    drawing, shade = canvas((size, size)) + np.uint8(128), random.uniform(10, 70)
    tones = random.normal(128 + random.choice([-1, 1, 1, 1]) * random.uniform(15, 45), 18, count)
    for outline, shadow, tone in zip(fixed(outlines), fixed(shadows), tones, strict=True):
        cv2.fillPoly(drawing, [shadow], shade, shift=FRACTION_BITS)
        cv2.fillPoly(drawing, [outline], tone, shift=FRACTION_BITS)
    gain = 2 * shrunk(drawing)
    return as_layer(1 - gain, gain - 1)


def _bushes(random: np.random.Generator, size: int) -> np.ndarray:
    """Bare shrubs and tussocks: crooked twigs that spread from one root, and their shadows."""
    twigs = canvas((size, size))
    typical = log_uniform(random, 7, 45)
    for _ in range(int(random.uniform(150, 500) / typical) + 2):
        root, reach = random.uniform(0, size, 2), typical * random.lognormal(0, 0.3)
        for _ in range(random.integers(8, 30)):
            path = walk(random, reach * random.uniform(0.4, 1), random.uniform(0, 2 * np.pi), 0.15, 0.3)
            stroke(twigs, root + random.normal(0, reach / 5, 2) + path, random.uniform(0.4, 1.6), 255)
    bushes = shrunk(twigs)
    cast = cv2.GaussianBlur(shifted(bushes, _sun(random) * typical / 3), (0, 0), random.uniform(0.5, 2))
    tone = bushes * random.uniform(-0.7, 0.4)
    shadow = cast * (1 - bushes) * random.uniform(0.4, 0.9) - np.minimum(tone, 0)
    return as_layer(shadow, tone, cv2.blur(bushes, (5, 5)) * random.uniform(-0.5, 0.9))


def _straw(random: np.random.Generator, size: int) -> np.ndarray:
    """Stalks and sticks, each lying on its own shadow."""
    stalks = canvas((size, size))
    typical, lean, scatter = log_uniform(random, 6, 35), random.uniform(0, np.pi), log_uniform(random, 0.15, 2)
    for _ in range(int(log_uniform(random, 400, 15000) / typical)):
        start, along = random.uniform(0, size, 2), direction(random.normal(lean, scatter))
        stroke(
            stalks,
            np.array([start, start + along * typical * random.lognormal(0, 0.4)]),
            log_uniform(random, 0.5, 2),
            255,
        )
    straw = shrunk(stalks)
    cast = shifted(straw, _sun(random) * random.uniform(1, 2.5)) * (1 - straw)
    return as_layer(cast * random.uniform(0.3, 0.8), straw * random.uniform(0, 0.6))


def _shadows(random: np.random.Generator, size: int) -> np.ndarray:
    """The ragged shadows of trees and banks."""
    scale = log_uniform(random, 25, 120)
    field = sum(mottle(random, (size, size), scale / 3**octave) / 2.3**octave for octave in range(3))
    shade = np.clip((np.asarray(field) - random.uniform(0.6, 1.4)) * log_uniform(random, 4, 30), 0, 1)
    return as_layer(shade * random.uniform(0.4, 0.9))


def _stains(random: np.random.Generator, size: int) -> np.ndarray:
    """Damp streaks, dry rills and animal trails: they wander as cracks do, but are soft or pale."""
    dark, light = canvas((size, size)), canvas((size, size))
    for drawing, widths in ((dark, (3, 30)), (dark, (3, 8)), (light, (1, 8))) * 2:
        path = walk(random, random.uniform(60, size), random.uniform(0, 2 * np.pi), 0.15, 0.3)
        stroke(drawing, path + random.uniform(0, size, 2), log_uniform(random, *widths), random.uniform(30, 100))
    grain = 1 + 0.3 * mottle(random, (size, size), 4)
    return as_layer(cv2.GaussianBlur(shrunk(dark), (0, 0), random.uniform(1.6, 4)) * grain, shrunk(light) * grain)
