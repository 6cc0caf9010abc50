"""One clean scene, ways to store it, and how to tell that two results are the same."""

from functools import cache
from pathlib import Path

import numpy as np
import rasterio
import shapely
from affine import Affine
from pyproj import CRS

from aftermap.engine.feedback import Feedback
from aftermap.engine.ground import reproject
from aftermap.engine.imagery import Orthophoto
from aftermap.engine.pipeline import Destinations, map_imagery
from aftermap.engine.sweep import Options
from aftermap.engine.vectors import read_layer
from aftermap.training.cracks.drawing import draw_crack
from aftermap.training.village.scenes import Village

UTM = CRS("EPSG:32647")
PIXEL, SIDE = 0.1, 896
PLACE = Affine(PIXEL, 0, 500_000, 0, -PIXEL, 3_320_000)
FINE_PLACE = Affine(0.03, 0, 500_000, 0, -0.03, 3_320_000)


@cache
def village():
    """RGB bytes shaped (3, rows, columns), with no value at either end of the range."""
    scene = Village(np.random.default_rng(5), SIDE * PIXEL, PIXEL)
    for _ in range(22):
        scene.add_building(*scene.rng.uniform((9, 6), (14, 9)), "intact", gap=4)
    return scene.canvas.pixels.clip(8, 247).transpose(2, 0, 1)


@cache
def cracked_ground():
    """A crack 21 m long that strikes 070, at 3 cm."""
    rng = np.random.default_rng(1)
    ground = Village(rng, 768 * 0.03, 0.03).canvas.pixels
    ends = 384 + np.outer((-350, 350), (np.sin(np.radians(70)), -np.cos(np.radians(70))))
    return draw_crack(ground, ends, 6, rng).clip(8, 247).transpose(2, 0, 1)


def write(path, pixels=None, transform=PLACE, crs=UTM, driver="GTiff", mask=None, edit=None, **options):
    pixels = village() if pixels is None else pixels
    count, height, width = pixels.shape
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with rasterio.open(path, "w", driver, width, height, count, crs, transform, pixels.dtype, **options) as raster:
        if edit:
            edit(raster)
        raster.write(pixels)
        if mask is not None:
            raster.write_mask(mask)
    return path


def write_vrt(path, size, sources, transform=PLACE):
    """Each source is (file, x, y, width, height)."""
    bands = "".join(
        f'<VRTRasterBand dataType="Byte" band="{band}">'
        + "".join(
            f"<SimpleSource><SourceFilename>{file}</SourceFilename><SourceBand>{band}</SourceBand>"
            f'<SrcRect xOff="0" yOff="0" xSize="{w}" ySize="{h}"/>'
            f'<DstRect xOff="{x}" yOff="{y}" xSize="{w}" ySize="{h}"/></SimpleSource>'
            for file, x, y, w, h in sources
        )
        + "</VRTRasterBand>"
        for band in (1, 2, 3)
    )
    place = f"<SRS>{UTM}</SRS><GeoTransform>{', '.join(map(str, transform.to_gdal()))}</GeoTransform>"
    path.write_text(f'<VRTDataset rasterXSize="{size}" rasterYSize="{size}">{place}{bands}</VRTDataset>')
    return path


class Log(Feedback):
    def __init__(self):
        super().__init__()
        self.text, self.warnings, self.fractions = "", [], []

    def progress(self, fraction):
        self.fractions.append(fraction)

    def info(self, text):
        self.text += text + "\n"

    def warning(self, text):
        self.warnings.append(text)


def mapped(path, output, task="buildings", feedback=None, overrides=None, **options):
    """The layer, and the run's summary."""
    with Orthophoto(path, **overrides or {}) as imagery:
        summary = map_imagery(imagery, task, Destinations(output), Options(**options), feedback)
    return read_layer(summary["output"]), summary


def assert_same(layer, reference, iou=0.8, share=0.85):
    """The same buildings in the same places, with the same grades and true areas, up to resampling."""
    shapes, wanted = reproject(layer.geometries, layer.crs, reference.crs), reference.geometries
    assert len(wanted) >= 10
    assert abs(len(shapes) - len(wanted)) <= (1 - share) * len(wanted)
    common = shapely.area(shapely.intersection(wanted[:, None], shapes))
    overlaps = common / (shapely.area(wanted)[:, None] + shapely.area(shapes) - common)
    twins = overlaps.argmax(1)
    # A grade that hangs in the balance may tip either way.
    unsure = np.minimum(reference.fields["confidence"], layer.fields["confidence"][twins]) < 0.5
    kept = (overlaps.max(1) >= iou) & (unsure | (layer.fields["damage"][twins] == reference.fields["damage"]))
    assert kept.mean() >= share
    np.testing.assert_allclose(layer.fields["area_m2"], shapely.area(shapes), rtol=0.005, atol=0.01)


def assert_identical(layer, reference):
    assert len(reference.geometries)
    assert shapely.equals_exact(layer.geometries, reference.geometries, 1e-6).all()
    for name, values in reference.fields.items():
        np.testing.assert_array_equal(layer.fields[name], values, name)
