import numpy as np
import pytest
import rasterio
from labelled_village import village, write_raster
from rasterio.features import geometry_mask

from aftermap.engine.imagery import Orthophoto
from aftermap.engine.pipeline import Destinations, map_imagery
from aftermap.engine.sweep import Options
from aftermap.errors import AftermapError


def view(folder, name="view.tif", **options):
    ortho = write_raster(folder / "village.tif", village().pixels[:384, :512], size=(448, 512))
    with Orthophoto(ortho) as imagery:
        places = Destinations(folder / "found.gpkg", raster=folder / name)
        result = map_imagery(imagery, "buildings", places, Options(**options))
    with rasterio.open(result["gradcam"]) as raster:
        roofs = geometry_mask(village().shapes, raster.shape, raster.transform, invert=True)
        return raster.read(1, masked=True) * raster.scales[0], roofs


def test_the_default_model_looks_at_roofs_wherever_the_blocks_fall(tmp_path):
    (heat, roofs), (in_parts, _) = view(tmp_path), view(tmp_path, block=256)
    assert heat.count() == 384 * 512
    assert heat[roofs].mean() > 0.2
    assert heat[roofs].mean() > 3 * heat[~roofs].mean()
    assert np.abs(heat - in_parts).mean() < 0.01


def test_the_view_must_be_a_geotiff(tmp_path):
    with pytest.raises(AftermapError, match="Grad-CAM view is written as a GeoTIFF"):
        view(tmp_path, "view.png")
