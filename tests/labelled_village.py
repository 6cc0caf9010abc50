"""A generated village with its true outlines, as the files that a user would bring to training."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pyogrio
import pyproj
import rasterio
import shapely
from rasterio.transform import from_origin

from aftermap.engine.grid import Window, outline
from aftermap.engine.ground import moved, reproject
from aftermap.schema import GRADES
from aftermap.training.village.scenes import Village

CRS = "EPSG:32647"
WEST, NORTH, SIDE = 500_000, 3_000_000, 128
PLACE = from_origin(WEST, NORTH, 0.2, 0.2)


@dataclass(frozen=True)
class Truth:
    pixels: np.ndarray
    shapes: np.ndarray
    grades: np.ndarray


@cache
def village():
    scene = Village(np.random.default_rng(5), SIDE, 0.1)
    scene.add_road()
    scene.add_houses(70, gap=3, widths=(6, 10))
    survey = scene.survey().halved()
    whole = Window(0, 0, *survey.valid.shape)
    shapes = np.array(
        [outline(survey.objects == number, whole).simplify(1) for number in range(1, len(survey.classes))]
    )
    whole_houses = shapely.contains_properly(whole.box, shapes)
    return Truth(
        survey.pixels, moved(shapes, PLACE)[whole_houses], np.array(GRADES, object)[survey.classes[1:]][whole_houses]
    )


def write_raster(path, pixels, place=PLACE, size=None):
    """With a size, the pixels lie in the corner of a raster that is otherwise empty."""
    rows, columns = size or pixels.shape[:2]
    options = {"tiled": True, "sparse_ok": True, "photometric": "RGB", "alpha": "YES"}
    with rasterio.open(path, "w", "GTiff", columns, rows, 4, CRS, place, "uint8", **options) as raster:
        rgba = np.dstack([pixels, np.full(pixels.shape[:2], 255, np.uint8)])
        raster.write(rgba.transpose(2, 0, 1), window=((0, pixels.shape[0]), (0, pixels.shape[1])))
    return str(path)


def write_layer(path, shapes, crs=CRS, geometry_type="Unknown", **fields):
    shapes = reproject(np.array(shapes, object), pyproj.CRS(CRS), pyproj.CRS(crs))
    columns = [
        np.array(values, object if any(isinstance(v, str) for v in values) else None) for values in fields.values()
    ]
    pyogrio.raw.write(path, shapely.to_wkb(shapes), columns, list(fields), crs=crs, geometry_type=geometry_type)
    return str(path)
