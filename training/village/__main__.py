"""Writes the demo's synthetic orthophoto: `python -m aftermap.training.village OUT.tif`."""

import argparse

import numpy as np
import rasterio
import shapely
from rasterio.transform import from_origin

from ..cracks.drawing import draw_crack
from .scenes import Village

SIDE_M = 120
PIXEL_M = 0.05


def demo_village(seed: int) -> np.ndarray:
    rng = np.random.default_rng(seed)
    village = Village(rng, SIDE_M, PIXEL_M)
    village.angle = 0.3
    village.add_road()
    fault = shapely.LineString(np.array([(0.02, 0.86), (0.98, 0.3)]) * SIDE_M)
    _add_rupture(village, fault)
    village.taken.append(fault.buffer(6))
    village.add_houses(70, gap=2.5, widths=(6, 12))
    village.add_extras(0.3)
    village.add_trees(30)
    return village.canvas.pixels


def _add_rupture(village: Village, fault: shapely.LineString) -> None:
    """Cracks in echelon, each turned from the fault's strike as strike-slip tears them."""
    rng = village.rng
    for along in np.arange(4, fault.length - 4, 3.5):
        middle = shapely.get_coordinates(fault.interpolate(along))[0] + rng.normal(0, 0.5, 2)
        angle = rng.normal(-0.95, 0.08)
        half = rng.uniform(2.5, 5) * np.array([np.cos(angle), np.sin(angle)])
        ends = np.array([middle - half, middle + half]) / PIXEL_M
        left, top = (ends.min(0) - 30).clip(0).astype(int)
        right, bottom = (ends.max(0) + 30).astype(int)
        near = village.canvas.pixels[top:bottom, left:right]
        near[:] = draw_crack(near.copy(), ends - (left, top), rng.uniform(3, 6), rng)


def main() -> None:
    parser = argparse.ArgumentParser(description="Write a synthetic orthophoto of a village with a surface rupture.")
    parser.add_argument("output")
    parser.add_argument("--seed", type=int, default=3)
    arguments = parser.parse_args()
    pixels = demo_village(arguments.seed)
    rows, columns, _ = pixels.shape
    place = from_origin(500_000, 3_000_000, PIXEL_M, PIXEL_M)
    with rasterio.open(arguments.output, "w", "COG", columns, rows, 3, "EPSG:32647", place, "uint8") as raster:
        raster.write(pixels.transpose(2, 0, 1))


if __name__ == "__main__":
    main()
