"""Takes a drawn village with a crack through the whole of both pipelines."""

import tempfile
from pathlib import Path

import numpy as np
import rasterio
from affine import Affine

from ..engine.feedback import Feedback
from ..engine.imagery import Orthophoto
from ..engine.pipeline import TASKS, Destinations, map_imagery
from ..engine.sweep import Options
from ..errors import AftermapError
from ..training.cracks.drawing import draw_crack
from ..training.village.scenes import Village

SIDE_M, PIXEL_M = 50, 0.08


def self_test(device: str, feedback: Feedback) -> str:
    silent = Feedback()
    silent.cancelled = feedback.cancelled
    with tempfile.TemporaryDirectory() as folder, Orthophoto(_draw_scene(Path(folder) / "scene.tif")) as scene:
        destinations = Destinations(Path(folder) / "found.gpkg")
        counts = {
            task: map_imagery(scene, task, destinations, Options(device=device), silent)["count"] for task in TASKS
        }
    found = ", ".join(f"{task}: {count}" for task, count in counts.items())
    if not all(counts.values()):
        raise AftermapError(f"The self-test failed on {device}: in a scene that has both, it found {found}.")
    return f"passed ({found})"


def _draw_scene(path: Path) -> Path:
    rng = np.random.default_rng(0)
    village = Village(rng, SIDE_M, PIXEL_M)
    village.add_houses(8, gap=3, widths=(6, 10))
    side = len(village.canvas.pixels)
    pixels = village.canvas.pixels
    for ends in ([(0.05, 0.3), (0.95, 0.4)], [(0.05, 0.8), (0.95, 0.6)]):
        pixels = draw_crack(pixels, np.multiply(ends, side), 5, rng)
    place = Affine(PIXEL_M, 0, 500_000, 0, -PIXEL_M, 3_000_000)
    with rasterio.open(path, "w", "GTiff", side, side, 3, "EPSG:32647", place, "uint8") as raster:
        raster.write(pixels.transpose(2, 0, 1))
    return path
