"""Random crack patterns, as paths in pixels with a width at each point."""

from dataclasses import dataclass

import cv2
import numpy as np


@dataclass(frozen=True)
class Crack:
    # Points about a pixel apart, as (x, y).
    path: np.ndarray
    widths: np.ndarray
    # How much light the opening takes away, from 0 to 1.
    depth: float
    # How much its walls have crumbled, from 0 to 1.
    ragged: float = 1


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def wobble(rng: np.random.Generator, count: int, wavelength: float) -> np.ndarray:
    """Noise of about unit size along a path."""
    knots = rng.standard_normal(int(count / wavelength) + 3)
    return np.interp(np.arange(count) / wavelength + rng.random(), np.arange(len(knots)), knots)


def mottle(rng: np.random.Generator, shape: tuple[int, ...], wavelength: float) -> np.ndarray:
    """Noise of about unit size over an image."""
    knots = rng.standard_normal([int(side / wavelength) + 2 for side in shape[:2]], np.float32)
    return cv2.resize(knots, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)


def direction(angle: float | np.ndarray) -> np.ndarray:
    return np.stack([np.cos(angle), np.sin(angle)], -1)


def walk(rng: np.random.Generator, length: float, angle: float, roughness: float, bend: float) -> np.ndarray:
    """A path from the origin that is rough at every scale, as fractures are."""
    count = max(int(length), 4)
    jags = sum(wobble(rng, count, wavelength) for wavelength in (2.5, 6, 16))
    turns = roughness * jags + bend * (wobble(rng, count, 45) + wobble(rng, count, 130))
    return np.cumsum(direction(angle + np.clip(turns, -1.4, 1.4)), 0)


def kinked(rng: np.random.Generator, length: float, angle: float) -> np.ndarray:
    """A path from the origin in nearly straight runs, as rock, concrete and crusts break."""
    count = max(int(length), 4)
    runs = np.cumsum(rng.random(count) < 1 / log_uniform(rng, 7, 60))
    turns = rng.normal(0, rng.uniform(0.05, 0.25), runs[-1] + 1)[runs]
    turns += rng.uniform(0, 0.15) * wobble(rng, count, 4) + rng.uniform(0.02, 0.16) * wobble(rng, count, 110)
    return np.cumsum(direction(angle + turns), 0)


def opened(rng: np.random.Generator, path: np.ndarray, width: float, depth: float, unevenness: float) -> Crack:
    """A crack along a path, which swells, pinches and tapers to its tips."""
    count = len(path)
    swell = sum(wobble(rng, count, wavelength) for wavelength in (2 + width, 8 + 2 * width, 60)) / 1.4
    from_tip = np.minimum(np.arange(count), np.arange(count)[::-1]) + 1
    taper = np.minimum(from_tip / (width * rng.uniform(1, 5)), 1) ** 0.7
    return Crack(path, width * np.exp(unevenness * np.clip(swell, -3, 1.6)) * taper, depth, rng.uniform(0.3, 1))


def snapped(rng: np.random.Generator, path: np.ndarray, width: float) -> Crack:
    """A crack with clean walls, which narrows slowly to its tips. Little but that tells it from a pole's shadow."""
    count = len(path)
    swell = rng.uniform(0.05, 0.25) * wobble(rng, count, 8 + 2 * width) + 0.3 * wobble(rng, count, 70)
    lens = np.sin(np.linspace(0.02, np.pi - 0.02, count)) ** rng.uniform(0.3, 1)
    return Crack(path, width * np.exp(swell) * lens, _depth(rng, width), rng.uniform(0, 0.8) ** 2)


def crack_pattern(rng: np.random.Generator, size: int) -> list[Crack]:
    pattern = (_belts, _fissures, _joints)[rng.choice(3, p=[0.52, 0.13, 0.35])]
    cracks = pattern(rng, size)
    return cracks + [_branch(rng, crack) for crack in cracks for _ in range(rng.poisson(len(crack.path) / 300))]


def _depth(rng: np.random.Generator, width: float) -> float:
    """A hairline may be faint; a wide opening is always in deep shadow."""
    return rng.uniform(min(0.42 + 0.12 * width, 0.85), 1)


def _placed(rng: np.random.Generator, path: np.ndarray, centre: np.ndarray, width: float, uneven: float) -> Crack:
    """Soil cracks are deep for their width."""
    return opened(rng, path - path.mean(0) + centre, width, _depth(rng, width + 1), uneven)


def _belts(rng: np.random.Generator, size: int) -> list[Crack]:
    """Short cracks in echelon along a fault."""
    cracks = []
    for _ in range(rng.integers(2, 4)):
        strike, centre = rng.uniform(0, np.pi), rng.uniform(0.15, 0.85, 2) * size
        skew, spread = rng.normal(0, 0.45), log_uniform(rng, 4, 35)
        length, width, roughness = (
            log_uniform(rng, 16, 70),
            log_uniform(rng, 0.8, 2.6),
            rng.uniform(0.15, 0.45),
        )
        for along in np.arange(-0.6 * size, 0.6 * size, length * rng.uniform(0.35, 1.1)):
            place = centre + along * direction(strike) + rng.normal(0, spread, 2)
            scale = rng.lognormal(0, 0.4)
            path = walk(rng, max(length * scale, 13), strike + skew + rng.normal(0, 0.15), roughness, 0.2)
            cracks.append(_placed(rng, path, place, width * scale, rng.uniform(0.25, 0.75)))
    return cracks


def _fissures(rng: np.random.Generator, size: int) -> list[Crack]:
    """A few long cracks in soil, some of them gaping."""
    cracks = []
    for _ in range(rng.integers(3, 6)):
        width = log_uniform(rng, 1, 5 if rng.random() < 0.65 else 40)
        roughness = rng.uniform(0.15, 0.45) / max(width / 5, 1) ** 0.5
        path = walk(rng, rng.uniform(0.3, 1.4) * size, rng.uniform(0, np.pi), roughness, 0.25)
        cracks.append(_placed(rng, path, rng.uniform(0, size, 2), width, rng.uniform(0.25, 0.5)))
    return cracks


def _joints(rng: np.random.Generator, size: int) -> list[Crack]:
    """Straighter cracks in two crossing sets, from hairlines to clefts."""
    strikes = rng.uniform(0, np.pi) + np.array([0, rng.uniform(0.7, 1.6)])
    cracks = []
    for _ in range(rng.integers(5, 9)):
        width = log_uniform(rng, *((0.7, 2), (2, 7), (7, 28))[rng.choice(3, p=[0.57, 0.33, 0.1])])
        length = log_uniform(rng, 0.2 if width < 4 else 0.7, 1.6) * size
        angle, centre = rng.choice(strikes) + rng.normal(0, 0.2), rng.uniform(0, size, 2)
        path = kinked(rng, length, angle)
        cracks.append(snapped(rng, path - path.mean(0) + centre, width))
        # Joints often run side by side, as wires and ruts do.
        for _ in range(rng.poisson(0.7)):
            path = kinked(rng, rng.uniform(0.15, 0.6) * min(length, size), angle + rng.normal(0, 0.08))
            aside = direction(angle + np.pi / 2) * rng.choice([-1, 1]) * (width / 2 + rng.uniform(6, 24))
            beside = centre + aside + direction(angle) * rng.normal(0, length / 6)
            cracks.append(snapped(rng, path - path.mean(0) + beside, log_uniform(rng, 0.8, 2.8)))
    return cracks


def _branch(rng: np.random.Generator, parent: Crack) -> Crack:
    at = rng.integers(len(parent.path))
    dx, dy = parent.path[-1] - parent.path[0]
    angle = np.arctan2(dy, dx) + rng.choice([-1, 1]) * rng.uniform(0.3, 1.4) + rng.integers(2) * np.pi
    length = log_uniform(rng, 20, 120)
    width = float(np.clip(parent.widths.mean() * rng.uniform(0.3, 0.8), 0.8, 4))
    path = kinked(rng, length, angle) if parent.ragged < 0.4 else walk(rng, length, angle, rng.uniform(0.1, 0.35), 0.15)
    return opened(rng, parent.path[at] + path, width, _depth(rng, width), 0.35)
