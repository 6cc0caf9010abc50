"""Makes one survey look like another: light, colour, sharpness and compression."""

import cv2
import numpy as np

LUMA = np.array([0.299, 0.587, 0.114])


def colour_matrix(hue: float, saturation: float) -> np.ndarray:
    """Turns colours about the grey axis by `hue` radians, and scales their distance from it."""
    grey = np.tile(LUMA, (3, 1))
    return (grey + saturation * (np.eye(3) - grey)) @ cv2.Rodrigues(np.full(3, hue / np.sqrt(3)))[0]


def relight(pixels: np.ndarray, rng: np.random.Generator, strength: float = 1.0) -> np.ndarray:
    """Another exposure, contrast, haze and white balance, about the image's own mean."""
    hue, saturation, contrast, exposure, gamma = rng.normal(0, strength, 5) * [0.15, 0.3, 0.22, 0.18, 0.18]
    gains = np.exp(exposure + rng.normal(0, 0.04 * strength, 3))
    lit = pixels[::8, ::8][pixels[::8, ::8].any(2)]
    mean = lit.mean() if len(lit) else 0.0
    matrix = colour_matrix(hue, np.exp(saturation)) * np.exp(contrast)
    pixels = cv2.transform(pixels, np.c_[matrix, np.full(3, mean * (1 - np.exp(contrast)))] * gains[:, None])
    return cv2.LUT(pixels, (np.linspace(0, 1, 256) ** np.exp(gamma) * 255).round().astype(np.uint8))


def coarsen(pixels: np.ndarray, rng: np.random.Generator, zoom: float = 1) -> np.ndarray:
    """As a higher flight or a satellite gives it, once that is resampled to the same pixels."""
    shrink = rng.uniform(0.38, 0.7) / zoom
    coarse = cv2.resize(pixels, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    method = cv2.INTER_LINEAR if rng.random() < 0.5 else cv2.INTER_CUBIC
    return cv2.resize(coarse, pixels.shape[1::-1], interpolation=method)


def refocus(pixels: np.ndarray, rng: np.random.Generator, blur: float = 0.4, sharpen: float = 0.25) -> np.ndarray:
    """Another lens and codec. `blur` and `sharpen` are the chances of each."""
    choice = rng.random()
    if choice < blur:
        pixels = cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.4, 1.3))
    elif choice < blur + sharpen:
        amount = rng.uniform(0.4, 2.0)
        pixels = cv2.addWeighted(
            pixels, 1 + amount, cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.7, 1.6)), -amount, 0
        )
    if rng.random() < 0.25:
        grain = rng.standard_normal((*pixels.shape[:2], 1), np.float32) * rng.uniform(1, 5)
        pixels = (pixels + grain).clip(0, 255).astype(np.uint8)
    if rng.random() < 0.3:
        encoded = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 95))])[1]
        pixels = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
    return pixels


def gently_varied(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For a model that is meant for imagery like this."""
    return refocus(relight(pixels, rng, 0.6), rng, 0.2, 0.2)
