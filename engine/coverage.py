"""Where in its bounding box a raster can have imagery, found without decoding it."""

import shapely
from rasterio.io import DatasetReader

from .bands import Bands


def stored_area(dataset: DatasetReader, bands: Bands) -> shapely.Geometry:
    """In the raster's pixels."""
    return shapely.box(0, 0, dataset.width, dataset.height)
