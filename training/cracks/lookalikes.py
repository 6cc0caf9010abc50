"""Draws the things that resemble cracks and are not, with the same brush, so that the brush gives nothing away."""

import cv2
import numpy as np

from .drawing import FRACTION_BITS, as_layer, canvas, fixed, shifted, shrunk, stroke
from .shapes import direction, log_uniform, mottle, walk


def lookalike_layer(rng: np.random.Generator, size: int) -> np.ndarray:
    kinds = (_wires, _posts, _ruts, _crops, _stones, _rubble, _bushes, _straw, _shadows, _stains)
    layer = kinds[rng.choice(len(kinds), p=[0.09, 0.06, 0.11, 0.08, 0.18, 0.11, 0.12, 0.06, 0.07, 0.12])](rng, size)
    # On rough ground even a straight shadow has a frayed edge.
    fraying = np.float32(rng.uniform(0, 0.15))
    y, x = (axis + fraying * mottle(rng, axis.shape, 3) for axis in np.indices((size, size), np.float32))
    return cv2.remap(layer, x, y, cv2.INTER_LINEAR)


def _smooth_path(rng: np.random.Generator, size: int, length: float) -> np.ndarray:
    angles = rng.uniform(0, np.pi) + np.arange(0, length, 4) * rng.normal(0, 0.002) * rng.integers(2)
    path = np.cumsum(direction(angles) * 4, 0)
    return path - path.mean(0) + rng.uniform(0.1, 0.9, 2) * size


def _sun(rng: np.random.Generator) -> np.ndarray:
    return direction(rng.uniform(0, 2 * np.pi))


def _wires(rng: np.random.Generator, size: int) -> np.ndarray:
    """Wires, pipes, and the shadows of poles and fences: even in width and in tone."""
    dark, light = canvas((size, size)), canvas((size, size))
    for _ in range(rng.integers(3, 7)):
        path, width = _smooth_path(rng, size, log_uniform(rng, 120, 3 * size)), log_uniform(rng, 0.6, 7)
        tone, step = rng.uniform(70, 240), _sun(rng) * rng.uniform(6, 30)
        for copy in range(rng.choice([1, 1, 1, 3])):
            stroke(dark, path + copy * step, width, tone)
        if rng.random() < 0.3:
            stroke(light, path + _sun(rng) * width, width, rng.uniform(60, 200))
    return as_layer(shrunk(dark), shrunk(light))


def _posts(rng: np.random.Generator, size: int) -> np.ndarray:
    """Fence posts and stakes, which all lean one way in the picture and cast the same shadow."""
    dark, light = canvas((size, size)), canvas((size, size))
    height, width, tone = log_uniform(rng, 12, 70), log_uniform(rng, 1, 4), rng.uniform(70, 220)
    cast, lean = _sun(rng) * height, _sun(rng) * height * rng.uniform(0.1, 0.5)
    for _ in range(3):
        for foot in _smooth_path(rng, size, 2 * size)[:: rng.integers(6, 22)]:
            stroke(dark, np.array([foot, foot + cast + rng.normal(0, height / 20, 2)]), width, tone)
            stroke(light, np.array([foot, foot + lean]), width + 1, rng.uniform(80, 220))
    posts = shrunk(light)
    return as_layer(shrunk(dark) * (posts == 0), posts)


def _rows(rng: np.random.Generator, size: int, count: int) -> np.ndarray:
    grooves = canvas((size, size))
    path, width = _smooth_path(rng, size, 2 * size), log_uniform(rng, 1.5, 9)
    across = (path[-1] - path[0])[::-1] * [-1, 1] / np.linalg.norm(path[-1] - path[0])
    spacing = width * rng.uniform(2, 6)
    for row in range(count):
        place = row - count / 2 + rng.normal(0, 0.08)
        stroke(grooves, path + across * spacing * place, width * rng.lognormal(0, 0.25), rng.uniform(90, 255))
    return shrunk(grooves)


def _crops(rng: np.random.Generator, size: int) -> np.ndarray:
    """Stubble and ploughland in hard light: ragged shadows, strung out in rows."""
    rows = cv2.GaussianBlur(_rows(rng, size, rng.choice([12, 60, 60])), (0, 0), 1)
    blotches = mottle(rng, rows.shape, rng.uniform(1.5, 3)) + 0.7 * mottle(rng, rows.shape, 6)
    relief = (blotches * rng.uniform(0.3, 0.7) - rows * rng.uniform(0.4, 1.1) + 0.2) * rng.uniform(0.4, 0.9)
    return as_layer(np.minimum(-relief, 0.85), relief / 2)


def _ruts(rng: np.random.Generator, size: int) -> np.ndarray:
    """Wheel tracks and furrows: parallel, evenly spaced and grainy."""
    counts = [2, 2] if rng.random() < 0.35 else [40]
    grooves = np.max([_rows(rng, size, count) for count in counts], 0)
    depth = cv2.GaussianBlur(grooves, (0, 0), rng.uniform(1, 2.2))
    depth *= np.maximum(1 + rng.uniform(0.1, 0.4) * mottle(rng, depth.shape, rng.uniform(2, 6)), 0)
    depth *= rng.uniform(0.15, 0.55)
    return as_layer(depth, (shifted(depth, _sun(rng) * 3) - depth) * rng.random())


def _stones(rng: np.random.Generator, size: int) -> np.ndarray:
    """Gravel and boulders, whose shadows are thin dark crescents."""
    typical = log_uniform(rng, 1.5, 22)
    count = min(int(log_uniform(rng, 0.01, 0.4) * (size / typical) ** 2) + 8, 3000)
    return _blocks(rng, size, rng.uniform(0, size, (count, 2)), typical, rim=0)


def _rubble(rng: np.random.Generator, size: int) -> np.ndarray:
    """Heaps of scree or debris, with dark gaps that wind between the blocks."""
    typical = log_uniform(rng, 3, 16)
    count = min(int(rng.uniform(0.15, 0.4) * (size / typical) ** 2), 2500)
    heaps = rng.uniform(0.2, 0.8, (3, 2)) * size
    return _blocks(rng, size, heaps[rng.integers(3, size=count)] + rng.normal(0, size / 6, (count, 2)), typical, 0.15)


def _blocks(rng: np.random.Generator, size: int, centres: np.ndarray, typical: float, rim: float) -> np.ndarray:
    """Each has a lit and a shaded face. Without them its shadow would be a crack in level ground."""
    count, sun = len(centres), _sun(rng)
    radii = typical * np.sort(rng.lognormal(0, 0.5, count))[:, None, None]
    corners = direction((np.arange(7) + rng.random((count, 7))) * np.pi / 3.5) * rng.uniform(0.7, 1.2, (count, 7, 1))
    shapes = corners @ (np.eye(2) + rng.normal(0, 0.25, (count, 2, 2))) * radii
    outlines = centres[:, None] + shapes
    shadows = outlines + shapes * rim * rng.random((count, 7, 1)) * 2 + sun * (1 + radii * rng.uniform(0.05, 0.4))
    tops = outlines - shapes * rng.uniform(0.05, 0.45, (count, 7, 1)) - sun * radii * 0.15
    # Half-way grey leaves the ground as it is.
    drawing, shade = canvas((size, size)) + np.uint8(128), rng.uniform(10, 70)
    tones = rng.normal(128 + rng.choice([-1, 1, 1, 1]) * rng.uniform(20, 50), 20, count)
    sides = tones * rng.uniform(0.6, 0.95, count)
    for shadow, outline, top, side, tone in zip(*map(fixed, (shadows, outlines, tops)), sides, tones, strict=True):
        for face, value in ((shadow, shade), (outline, side), (top, tone)):
            cv2.fillPoly(drawing, [face], value, shift=FRACTION_BITS)
    gain = 2 * shrunk(drawing)
    return as_layer(1 - gain, gain - 1)


def _bushes(rng: np.random.Generator, size: int) -> np.ndarray:
    """Bare shrubs and tussocks: crooked twigs that spread from one root, and their shadows."""
    twigs = canvas((size, size))
    typical = log_uniform(rng, 7, 45)
    for _ in range(int(rng.uniform(150, 500) / typical) + 2):
        root, reach = rng.uniform(0, size, 2), typical * rng.lognormal(0, 0.3)
        for _ in range(rng.integers(8, 30)):
            path = walk(rng, reach * rng.uniform(0.4, 1), rng.uniform(0, 2 * np.pi), 0.15, 0.3)
            stroke(twigs, root + rng.normal(0, reach / 5, 2) + path, rng.uniform(0.4, 1.6), 255)
    bushes = shrunk(twigs)
    cast = cv2.GaussianBlur(shifted(bushes, _sun(rng) * typical / 3), (0, 0), rng.uniform(0.5, 2))
    tone = bushes * rng.uniform(-0.7, 0.4)
    shadow = cast * (1 - bushes) * rng.uniform(0.4, 0.9) - np.minimum(tone, 0)
    return as_layer(shadow, tone, cv2.blur(bushes, (5, 5)) * rng.uniform(-0.5, 0.9))


def _straw(rng: np.random.Generator, size: int) -> np.ndarray:
    """Stalks and sticks, each lying on its own shadow."""
    stalks = canvas((size, size))
    typical, lean, scatter = log_uniform(rng, 6, 35), rng.uniform(0, np.pi), log_uniform(rng, 0.15, 2)
    for _ in range(int(log_uniform(rng, 400, 15000) / typical)):
        start, along = rng.uniform(0, size, 2), direction(rng.normal(lean, scatter))
        stroke(
            stalks,
            np.array([start, start + along * typical * rng.lognormal(0, 0.4)]),
            log_uniform(rng, 0.5, 2),
            255,
        )
    straw = shrunk(stalks)
    cast = shifted(straw, _sun(rng) * rng.uniform(1, 2.5)) * (1 - straw)
    return as_layer(cast * rng.uniform(0.3, 0.8), straw * rng.uniform(0, 0.6))


def _shadows(rng: np.random.Generator, size: int) -> np.ndarray:
    """The ragged shadows of trees and banks."""
    scale = log_uniform(rng, 25, 120)
    field = sum(mottle(rng, (size, size), scale / 3**octave) / 2.3**octave for octave in range(3))
    shade = np.clip((np.asarray(field) - rng.uniform(0.6, 1.4)) * log_uniform(rng, 4, 30), 0, 1)
    return as_layer(shade * rng.uniform(0.4, 0.9))


def _stains(rng: np.random.Generator, size: int) -> np.ndarray:
    """Damp streaks, dry rills and animal trails: they wander as cracks do, but are soft or pale."""
    dark, light = canvas((size, size)), canvas((size, size))
    for drawing, widths in ((dark, (3, 30)), (dark, (3, 8)), (light, (1, 8))) * 2:
        path = walk(rng, rng.uniform(60, size), rng.uniform(0, 2 * np.pi), 0.15, 0.3)
        stroke(drawing, path + rng.uniform(0, size, 2), log_uniform(rng, *widths), rng.uniform(30, 100))
    grain = 1 + 0.3 * mottle(rng, (size, size), 4)
    return as_layer(cv2.GaussianBlur(shrunk(dark), (0, 0), rng.uniform(1.6, 4)) * grain, shrunk(light) * grain)
