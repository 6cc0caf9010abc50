"""Training samples for ruptures: drawn cracks and lookalikes on real ground, real road cracks, and towns."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from .augment import LUMA, refocus, relight
from .crack_drawing import LABEL, SHADOW, as_layer, crack_layer, lay
from .crack_lookalikes import lookalike_layer
from .crack_shapes import crack_pattern, log_uniform, mottle
from .crack_targets import crack_targets
from .loop import Sampler
from .surveys import Survey

SIZE = 160
ROAD_SHARE = 0.1
LAYER_SIZE = 384
FINE_TUNING_PATTERNS = 100
SOIL_COLOURS = np.array(
    [(190, 165, 130), (150, 130, 100), (125, 115, 85), (175, 175, 172), (165, 125, 95), (105, 95, 85), (205, 195, 175)]
)
GRASS_COLOURS = np.array([(135, 155, 70), (95, 125, 65), (150, 155, 95)])
DAMP_SOIL = (45, 36, 28)
# No crack can be seen on ground darker than this.
DARKEST_GROUND = 35


@dataclass(frozen=True)
class Ground:
    """Imagery without cracks. Its objects, if any, are roofs, on which no crack is drawn."""

    surveys: list[Survey]
    share: float
    # The chances that a crop gets cracks, and that it gets another soil and lookalikes.
    cracked: float
    altered: float
    zoom: tuple[float, float] = (0.45, 1.5)


@dataclass(frozen=True)
class Scene:
    """A crop that is ready for its cracks, and the chance that it gets any."""

    crop: Survey
    cracked: float


class RuptureMix:
    """Drawing is slow next to the network, so patterns are drawn once and turned and scaled for each sample."""

    def __init__(self, grounds: list[Ground], pavement: list[Survey], patterns: int, seed: int, size: int = SIZE):
        self.grounds, self.pavement, self.size = grounds, pavement, size
        random = np.random.default_rng(seed)
        side = max(LAYER_SIZE, size)
        self.cracks = [crack_layer(crack_pattern(random, side), (side, side), random) for _ in range(patterns)]
        self.lookalikes = [lookalike_layer(random, side) for _ in range(patterns)]

    def __call__(self, random: np.random.Generator) -> tuple[np.ndarray, ...]:
        if random.random() < ROAD_SHARE:
            return self.finished(self.road(random), random)
        return self.finished(self.cracked(self.scene(random), random), random)

    def scene(self, random: np.random.Generator) -> Scene:
        shares = np.array([ground.share for ground in self.grounds])
        ground = self.grounds[random.choice(len(shares), p=shares / shares.sum())]
        crop = self.crop(ground.surveys, random, ground.zoom)
        pixels = crop.pixels
        if random.random() < ground.altered:
            pixels = _as_soil(crop, random)
            if random.random() < 0.35:
                pixels = _textured(pixels, self.crop(ground.surveys, random, (0.3, 0.8)), random.uniform(0.7, 2))
        if random.random() < ground.altered * (0.6 if _is_green(pixels) else 0.12):
            pixels = lay(pixels, _as_trails(self._turned(self.cracks, random), _is_green(pixels), random), random)
        return Scene(replace(crop, pixels=self.cluttered(pixels, random, 0.6 * ground.altered)), ground.cracked)

    def cluttered(self, pixels: np.ndarray, random: np.random.Generator, mean_layers: float) -> np.ndarray:
        for _ in range(random.poisson(mean_layers)):
            pixels = lay(pixels, self._turned(self.lookalikes, random), random)
        return pixels

    def cracked(self, scene: Scene, random: np.random.Generator) -> Survey:
        crop = scene.crop
        if random.random() >= scene.cracked:
            return replace(crop, objects=np.zeros_like(crop.objects))
        layer = self._turned(self.cracks, random)
        lit = cv2.blur(cv2.cvtColor(crop.pixels, cv2.COLOR_RGB2GRAY), (9, 9)) > DARKEST_GROUND
        layer = cv2.bitwise_and(layer, layer, mask=(lit & (crop.objects == 0)).view(np.uint8))
        if _is_green(crop.pixels):
            pixels = _torn(lay(crop.pixels, layer, random), layer)
        else:
            pixels = lay(crop.pixels, layer, random, random.uniform(0.8, 1))
        return replace(crop, pixels=pixels, objects=(layer[..., LABEL] > 127).astype(np.uint16))

    def finished(self, crop: Survey, random: np.random.Generator) -> tuple[np.ndarray, ...]:
        """Crack and ground pass through the same lens and codec, so that sharpness gives nothing away."""
        pixels = relight(refocus(_resampled(crop.pixels, random), random, 0.15, 0.3), random, 0.6)
        valid = crop.valid & _collar(random, self.size) if random.random() < 0.05 else crop.valid
        return crack_targets(replace(crop, pixels=pixels, valid=valid))

    def road(self, random: np.random.Generator) -> Survey:
        """Real cracks, often printed on open ground so that they are not tied to asphalt."""
        road = self.crop(self.pavement, random, (0.55, 1.2))
        if random.random() < 0.4:
            return road
        ground = self.crop(self.grounds[0].surveys, random, (0.8, 1.6))
        pixels = _textured(_as_soil(ground, random, 0.6), road, random.uniform(1, 1.7))
        return replace(road, pixels=pixels, valid=road.valid & ground.valid)

    def crop(self, surveys: list[Survey], random: np.random.Generator, zoom: tuple[float, float]) -> Survey:
        crop = surveys[random.integers(len(surveys))].crop(random, self.size, log_uniform(random, *zoom))
        # Pixels at the edge of the imagery are mixed with black.
        return replace(crop, valid=cv2.erode(crop.valid.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool))

    def _turned(self, layers: list[np.ndarray], random: np.random.Generator) -> np.ndarray:
        layer = layers[random.integers(len(layers))]
        centre = random.uniform(0.27, 0.73, 2) * len(layer)
        matrix = cv2.getRotationMatrix2D(tuple(centre), random.uniform(0, 360), random.uniform(0.85, 1.2))
        matrix[:, 2] = matrix[:, 2] + self.size / 2 - centre
        return cv2.warpAffine(layer, matrix, (self.size, self.size), borderMode=cv2.BORDER_REFLECT)


def _as_soil(crop: Survey, random: np.random.Generator, contrast: float = 1) -> np.ndarray:
    """The ground's own texture in another colour and contrast, sometimes under the grain of gravel or rock."""
    mean = np.array(cv2.mean(crop.pixels, crop.valid.view(np.uint8))[:3])
    colour = random.choice(GRASS_COLOURS if random.random() < 0.17 else SOIL_COLOURS) * random.uniform(0.85, 1.1)
    grey = np.tile(LUMA, (3, 1))
    matrix = (grey + random.uniform(0.2, 1) * (np.eye(3) - grey)) * colour[:, None] / (mean.mean() + 25)
    # In negative, pale tracks and stalks become dark lines that are no cracks.
    matrix *= contrast * log_uniform(random, 0.6, 2.2) * (-1 if random.random() < 0.12 else 1)
    pixels = cv2.transform(crop.pixels, np.c_[matrix, colour - matrix @ mean])
    if random.random() < 0.4:
        grain = 1 + mottle(random, pixels.shape, random.uniform(1.3, 3)) * np.float32(random.uniform(0.02, 0.1))
        pixels = cv2.multiply(pixels, cv2.merge([grain] * 3), dtype=cv2.CV_8U)
    return pixels


def _is_green(pixels: np.ndarray) -> bool:
    red, green, blue, _ = cv2.mean(pixels)
    return green > red and green > 1.25 * blue


def _torn(pixels: np.ndarray, layer: np.ndarray) -> np.ndarray:
    """A crack in turf shows the soil beneath, which tells it from a trail."""
    cover = np.minimum(layer[..., SHADOW] * np.float32(1 / 200), layer[..., LABEL] * np.float32(0.8 / 255))
    return cv2.blendLinear(np.full_like(pixels, DAMP_SOIL), pixels, cover, 1 - cover)


def _as_trails(cracks: np.ndarray, in_grass: bool, random: np.random.Generator) -> np.ndarray:
    """The shapes of cracks, too faint and soft to be open: trails, rills and the rims of puddles."""
    shadow = cv2.GaussianBlur(np.minimum(cracks[..., SHADOW], 200), (0, 0), random.uniform(0.7 if in_grass else 1.2, 2))
    return as_layer(shadow * np.float32(random.uniform(0.2, 0.65 if in_grass else 0.45) / 255))


def _textured(pixels: np.ndarray, other: Survey, strength: float) -> np.ndarray:
    """With the fine light and shade of another crop printed on them."""
    grey = cv2.cvtColor(other.pixels, cv2.COLOR_RGB2GRAY) * other.valid.astype(np.float32)
    level = cv2.blur(grey, (25, 25)) / (cv2.blur(other.valid.astype(np.float32), (25, 25)) + 1e-3)
    gain = cv2.pow(np.where(other.valid, (grey + 1) / (level + 1), np.float32(1)), strength)
    return cv2.multiply(pixels, cv2.merge([gain] * 3), dtype=cv2.CV_8U)


def _resampled(pixels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Orthophotos are often delivered at a finer pixel than the camera resolved."""
    if random.random() > 0.2:
        return pixels
    scale = random.uniform(0.55, 0.9)
    small = cv2.resize(pixels, [round(side * scale) for side in pixels.shape[:2]], interpolation=cv2.INTER_LINEAR)
    return cv2.resize(small, pixels.shape[:2], interpolation=random.choice([cv2.INTER_NEAREST_EXACT, cv2.INTER_CUBIC]))


def _collar(random: np.random.Generator, size: int) -> np.ndarray:
    hole = np.zeros((size, size), np.uint8)
    box = (tuple(random.uniform(0, size, 2)), (log_uniform(random, 8, 2 * size), 2 * size), random.uniform(0, 180))
    return cv2.fillConvexPoly(hole, cv2.boxPoints(box).astype(np.int32), 1) == 0


def sampler(surveys: list[Survey], seed: int = 0) -> Sampler:
    """Samples of a user's labelled imagery. Some get drawn cracks or lookalikes too, so that neither is forgotten."""
    mix = RuptureMix([], [], FINE_TUNING_PATTERNS, seed)

    def sample(random: np.random.Generator) -> tuple[np.ndarray, ...]:
        crop = mix.crop(surveys, random, (0.75, 1.35))
        drawn = mix.cracked(Scene(replace(crop, pixels=mix.cluttered(crop.pixels, random, 0.15)), 0.2), random)
        return mix.finished(replace(drawn, objects=drawn.objects | crop.objects), random)

    return sample
