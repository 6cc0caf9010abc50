"""Training samples for ruptures: drawn cracks and lookalikes on real ground, real road cracks, and towns."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..augment import LUMA, refocus, relight
from ..loop import Sampler
from ..surveys import Survey
from .drawing import DOUBTFUL, LABEL, SHADOW, as_layer, crack_layer, lay
from .lookalikes import lookalike_layer
from .shapes import crack_pattern, log_uniform, mottle
from .targets import crack_targets

SIZE = 160
ROAD_SHARE = 0.12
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
        rng = np.random.default_rng(seed)
        side = max(LAYER_SIZE, size)
        self.cracks = [crack_layer(crack_pattern(rng, side), (side, side), rng) for _ in range(patterns)]
        self.lookalikes = [lookalike_layer(rng, side) for _ in range(patterns)]

    def __call__(self, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        if rng.random() < ROAD_SHARE:
            return self.finished(self.road(rng), rng)
        return self.finished(self.cracked(self.scene(rng), rng), rng)

    def scene(self, rng: np.random.Generator) -> Scene:
        shares = np.array([ground.share for ground in self.grounds])
        ground = self.grounds[rng.choice(len(shares), p=shares / shares.sum())]
        crop = self.crop(ground.surveys, rng, ground.zoom)
        pixels = crop.pixels
        if rng.random() < ground.altered:
            pixels = _as_soil(crop, rng)
            if rng.random() < 0.35:
                pixels = _textured(pixels, self.crop(ground.surveys, rng, (0.3, 0.8)), rng.uniform(0.7, 2))
        if rng.random() < ground.altered * (0.6 if _is_green(pixels) else 0.12):
            pixels = lay(pixels, _as_trails(self._turned(self.cracks, rng), _is_green(pixels), rng), rng)
        return Scene(replace(crop, pixels=self.cluttered(pixels, rng, 0.6 * ground.altered)), ground.cracked)

    def cluttered(self, pixels: np.ndarray, rng: np.random.Generator, mean_layers: float) -> np.ndarray:
        for _ in range(rng.poisson(mean_layers)):
            pixels = lay(pixels, self._turned(self.lookalikes, rng), rng)
        return pixels

    def cracked(self, scene: Scene, rng: np.random.Generator) -> Survey:
        crop = scene.crop
        if rng.random() >= scene.cracked:
            return replace(crop, objects=np.zeros_like(crop.objects))
        layer = self._turned(self.cracks, rng)
        lit = cv2.blur(cv2.cvtColor(crop.pixels, cv2.COLOR_RGB2GRAY), (9, 9)) > DARKEST_GROUND
        layer = cv2.bitwise_and(layer, layer, mask=(lit & (crop.objects == 0)).view(np.uint8))
        if _is_green(crop.pixels):
            pixels = _torn(lay(crop.pixels, layer, rng), layer)
        else:
            pixels = lay(crop.pixels, layer, rng, rng.uniform(0.8, 1))
        cracks, doubtful = layer[..., LABEL] > 127, layer[..., LABEL] > 0.8 * DOUBTFUL
        return replace(crop, pixels=pixels, objects=cracks.astype(np.uint16), known=crop.known & (cracks | ~doubtful))

    def finished(self, crop: Survey, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        """Crack and ground pass through the same lens and codec, so that sharpness gives nothing away."""
        pixels = relight(refocus(_resampled(crop.pixels, rng), rng, 0.12, 0.45), rng, 0.6)
        if rng.random() < 0.15:
            pixels = _reprojected(pixels, rng)
        valid = crop.valid & _collar(rng, self.size) if rng.random() < 0.05 else crop.valid
        return crack_targets(replace(crop, pixels=pixels, valid=valid))

    def road(self, rng: np.random.Generator) -> Survey:
        """Real cracks, often printed on open ground so that they are not tied to asphalt."""
        road = self.crop(self.pavement, rng, (0.45, 1.2))
        if rng.random() < 0.4:
            return road
        ground = self.crop(self.grounds[0].surveys, rng, (0.8, 1.6))
        pixels = _textured(_as_soil(ground, rng, 0.6), road, rng.uniform(1, 1.7))
        return replace(road, pixels=pixels, valid=road.valid & ground.valid)

    def crop(self, surveys: list[Survey], rng: np.random.Generator, zoom: tuple[float, float]) -> Survey:
        crop = surveys[rng.integers(len(surveys))].crop(rng, self.size, log_uniform(rng, *zoom))
        # Pixels at the edge of the imagery are mixed with black.
        return replace(crop, valid=cv2.erode(crop.valid.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool))

    def _turned(self, layers: list[np.ndarray], rng: np.random.Generator) -> np.ndarray:
        layer = layers[rng.integers(len(layers))]
        centre = rng.uniform(0.27, 0.73, 2) * len(layer)
        matrix = cv2.getRotationMatrix2D(tuple(centre), rng.uniform(0, 360), rng.uniform(0.75, 1.15))
        matrix[:, 2] = matrix[:, 2] + self.size / 2 - centre
        return cv2.warpAffine(layer, matrix, (self.size, self.size), borderMode=cv2.BORDER_REFLECT)


def _as_soil(crop: Survey, rng: np.random.Generator, contrast: float = 1) -> np.ndarray:
    """The ground's own texture in another colour and contrast, sometimes under the grain of gravel or rock."""
    mean = np.array(cv2.mean(crop.pixels, crop.valid.view(np.uint8))[:3])
    colour = rng.choice(GRASS_COLOURS if rng.random() < 0.17 else SOIL_COLOURS) * rng.uniform(0.85, 1.1)
    grey = np.tile(LUMA, (3, 1))
    matrix = (grey + rng.uniform(0.2, 1) * (np.eye(3) - grey)) * colour[:, None] / (mean.mean() + 25)
    # In negative, pale tracks and stalks become dark lines that are no cracks.
    matrix *= contrast * log_uniform(rng, 0.6, 2.2) * (-1 if rng.random() < 0.12 else 1)
    pixels = cv2.transform(crop.pixels, np.c_[matrix, colour - matrix @ mean])
    if rng.random() < 0.55:
        grain = 1 + mottle(rng, pixels.shape, log_uniform(rng, 1, 2.6)) * np.float32(rng.uniform(0.02, 0.11))
        pixels = cv2.multiply(pixels, cv2.merge([grain] * 3), dtype=cv2.CV_8U)
    return pixels


def _is_green(pixels: np.ndarray) -> bool:
    red, green, blue, _ = cv2.mean(pixels)
    return green > red and green > 1.25 * blue


def _torn(pixels: np.ndarray, layer: np.ndarray) -> np.ndarray:
    """A crack in turf shows the soil beneath, which tells it from a trail."""
    cover = np.minimum(layer[..., SHADOW] * np.float32(1 / 200), layer[..., LABEL] * np.float32(0.8 / 255))
    return cv2.blendLinear(np.full_like(pixels, DAMP_SOIL), pixels, cover, 1 - cover)


def _as_trails(cracks: np.ndarray, in_grass: bool, rng: np.random.Generator) -> np.ndarray:
    """The shapes of cracks, too faint and soft to be open: trails, rills and the rims of puddles."""
    shadow = cv2.GaussianBlur(np.minimum(cracks[..., SHADOW], 200), (0, 0), rng.uniform(0.7 if in_grass else 1.2, 2))
    return as_layer(shadow * np.float32(rng.uniform(0.2, 0.65 if in_grass else 0.45) / 255))


def _textured(pixels: np.ndarray, other: Survey, strength: float) -> np.ndarray:
    """With the fine light and shade of another crop printed on them."""
    grey = cv2.cvtColor(other.pixels, cv2.COLOR_RGB2GRAY) * other.valid.astype(np.float32)
    level = cv2.blur(grey, (25, 25)) / (cv2.blur(other.valid.astype(np.float32), (25, 25)) + 1e-3)
    gain = cv2.pow(np.where(other.valid, (grey + 1) / (level + 1), np.float32(1)), strength)
    return cv2.multiply(pixels, cv2.merge([gain] * 3), dtype=cv2.CV_8U)


def _resampled(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Orthophotos are often delivered at a finer pixel than the camera resolved."""
    if rng.random() > 0.2:
        return pixels
    scale = rng.uniform(0.55, 0.9)
    small = cv2.resize(pixels, [round(side * scale) for side in pixels.shape[:2]], interpolation=cv2.INTER_LINEAR)
    return cv2.resize(small, pixels.shape[:2], interpolation=rng.choice([cv2.INTER_NEAREST_EXACT, cv2.INTER_CUBIC]))


def _reprojected(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Reprojection takes the nearest pixel unless told otherwise, which breaks thin lines into steps."""
    matrix = cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 90), rng.uniform(0.65, 1))
    places = np.dstack([*np.indices(pixels.shape[:2], np.float32)[::-1]])
    places = cv2.transform(np.rint(cv2.transform(places, matrix)), cv2.invertAffineTransform(matrix))
    return cv2.remap(pixels, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _collar(rng: np.random.Generator, size: int) -> np.ndarray:
    hole = np.zeros((size, size), np.uint8)
    box = (tuple(rng.uniform(0, size, 2)), (log_uniform(rng, 8, 2 * size), 2 * size), rng.uniform(0, 180))
    return cv2.fillConvexPoly(hole, cv2.boxPoints(box).astype(np.int32), 1) == 0


def sampler(surveys: list[Survey], seed: int = 0) -> Sampler:
    """Samples of a user's labelled imagery. Some get drawn cracks or lookalikes too, so that neither is forgotten."""
    mix = RuptureMix([], [], FINE_TUNING_PATTERNS, seed)

    def sample(rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        crop = mix.crop(surveys, rng, (0.75, 1.35))
        drawn = mix.cracked(Scene(replace(crop, pixels=mix.cluttered(crop.pixels, rng, 0.15)), 0.2), rng)
        return mix.finished(replace(drawn, objects=drawn.objects | crop.objects), rng)

    return sample
