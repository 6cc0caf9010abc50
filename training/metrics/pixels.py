"""Scores both layers as pixels of "object" and "background": accuracy, F1, mean IoU, kappa and the ROC curve."""

from typing import Any

import numpy as np
import shapely
from affine import Affine
from rasterio.features import rasterize

from ...engine.feedback import Feedback
from ..cells import cells_touching, squares
from .comparison import Found, defined, kappa, share

BLOCK = 512
LEVELS = 255


def compare_pixels(
    found: Found, truth: np.ndarray, area_m2: float, pixel_m: float, feedback: Feedback
) -> tuple[dict[str, float], dict[str, Any]]:
    """Both layers are polygons. A pixel's score, for the curve, is the confidence of the result that covers it."""
    counts = _count(found, truth, pixel_m, feedback)
    counts[0, 0] = max(area_m2 / pixel_m**2 - counts.sum(), 0)
    confusion = np.c_[counts[:, 0], counts[:, 1:].sum(1)]
    if not confusion.sum(1).all():
        return {}, {}
    iou = confusion.diagonal() / (confusion.sum(0) + confusion.sum(1) - confusion.diagonal())
    rates = np.c_[[0, 0], counts[:, ::-1].cumsum(1)] / counts.sum(1, keepdims=True)
    false_rate, true_rate = np.unique(rates, axis=1)
    scores = {
        "pixel_accuracy": share(confusion.trace(), confusion.sum()),
        "pixel_f1": 2 * iou[1] / (1 + iou[1]),
        "pixel_iou": iou[1],
        "pixel_miou": iou.mean(),
        "pixel_kappa": kappa(confusion),
        "pixel_auc": np.trapezoid(true_rate, false_rate),
    }
    return defined(scores), {
        "roc": {"false_positive_rate": false_rate.tolist(), "true_positive_rate": true_rate.tolist()}
    }


def _count(found: Found, truth: np.ndarray, pixel_m: float, feedback: Feedback) -> np.ndarray:
    """Pixels by (in the reference, level of confidence). Those in neither layer are not counted."""
    found = found.select(np.argsort(found.confidence))
    levels = 1 + (found.confidence.clip(0, 1) * (LEVELS - 1)).astype(int)
    layers = (shapely.STRtree(truth), np.ones(len(truth), int)), (shapely.STRtree(found.shapes), levels)
    counts = np.zeros(2 * (LEVELS + 1))
    for block in squares(cells_touching(np.r_[found.shapes, truth], BLOCK * pixel_m), BLOCK * pixel_m):
        feedback.check()
        inside, level = (_burn(tree, values, block, pixel_m) for tree, values in layers)
        codes = inside * (LEVELS + 1) + level
        counts += np.bincount(codes[codes > 0], minlength=len(counts))
    return counts.reshape(2, -1)


def _burn(tree: shapely.STRtree, values: np.ndarray, block: shapely.Polygon, pixel_m: float) -> np.ndarray:
    near = np.sort(tree.query(block))
    transform = Affine.translation(*block.bounds[:2]) @ Affine.scale(pixel_m)
    return rasterize(
        zip(tree.geometries[near], values[near], strict=True), (BLOCK, BLOCK), transform=transform, dtype="uint16"
    )
