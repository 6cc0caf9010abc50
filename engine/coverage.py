"""Where in its bounding box a raster can have imagery, found without decoding it."""

import re
from itertools import product
from pathlib import Path

import numpy as np
import shapely
from affine import Affine
from rasterio.enums import Interleaving
from rasterio.io import DatasetReader

from ..errors import AftermapError
from .bands import Bands
from .grid import Window, outline
from .ground import moved

# Among fewer tiles there is nothing to gain.
FEW_TILES = 16
# A blank tile shrinks to less than this share of its pixels.
BLANK_BYTES_PER_PIXEL = 0.1
SOURCE = re.compile(r"<(\w+Source)\b.*?</\1>", re.DOTALL)
PLACE = re.compile(r'<DstRect xOff="(.+?)" yOff="(.+?)" xSize="(.+?)" ySize="(.+?)"')


def stored_area(dataset: DatasetReader, bands: Bands) -> shapely.Geometry:
    """In the raster's pixels."""
    whole = shapely.box(0, 0, dataset.width, dataset.height)
    finder = {"GTiff": _stored_tiles, "VRT": _sources}.get(dataset.driver)
    stored = finder(dataset, bands) if finder else None
    return whole if stored is None else stored.intersection(whole)


def check_whole(dataset: DatasetReader) -> None:
    """A TIFF that was cut short is refused at once, even if the overview that is needed survived."""
    if dataset.driver == "GTiff" and (path := Path(dataset.name)).is_file():
        last = np.subtract(dataset.shape, 1) // dataset.block_shapes[0]
        if _tile_tag(dataset, "OFFSET", *last) + _tile_tag(dataset, "SIZE", *last) > path.stat().st_size:
            raise AftermapError(f"{path} cannot be read to the end: the file is truncated. Copy it again.")


def _sources(dataset: DatasetReader, _: Bands) -> shapely.Geometry | None:
    places = [PLACE.search(source[0]) for source in SOURCE.finditer(dataset.tags(ns="xml:VRT").get("xml:VRT", ""))]
    if not places or not all(places):
        return None
    x, y, width, height = np.unique([np.array(place.groups(), float) for place in places if place], axis=0).T
    return shapely.union_all(shapely.box(x, y, x + width, y + height))


def _stored_tiles(dataset: DatasetReader, bands: Bands) -> shapely.Geometry | None:
    height, width = dataset.block_shapes[0]
    rows, columns = -(-dataset.height // height), -(-dataset.width // width)
    if columns == 1 or rows * columns < FEW_TILES:
        return None
    sizes = np.array([_tile_tag(dataset, "SIZE", *tile) for tile in product(range(rows), range(columns))])
    stored = sizes.reshape(rows, columns)
    if dataset.interleaving == Interleaving.pixel and Path(dataset.name).is_file():
        for row, column in _blank_tiles(dataset, bands, stored):
            stored[row, column] = 0
    return moved(outline(stored > 0, Window(0, 0, columns, rows)), Affine.scale(width, height))


def _blank_tiles(dataset: DatasetReader, bands: Bands, sizes: np.ndarray) -> list[list[int]]:
    """Most programs write empty tiles out in full. They are all the same bytes, so one of them tells for all."""
    height, width = dataset.block_shapes[0]
    small, counts = np.unique(sizes[(sizes > 0) & (sizes < BLANK_BYTES_PER_PIXEL * width * height)], return_counts=True)
    if not len(small):
        return []
    size = int(small[counts.argmax()])
    tiles = np.argwhere(sizes == size).tolist()
    first = Window(tiles[0][1] * width, tiles[0][0] * height, width, height)
    if first.overlap(Window(0, 0, dataset.width, dataset.height)) != first or not bands.is_blank(dataset, first):
        return []
    with Path(dataset.name).open("rb", buffering=0) as file:

        def content(tile: list[int]) -> bytes:
            file.seek(_tile_tag(dataset, "OFFSET", *tile))
            return file.read(size)

        blank = content(tiles[0])
        return [tile for tile in tiles if content(tile) == blank]


def _tile_tag(dataset: DatasetReader, name: str, row: int, column: int) -> int:
    return int(dataset.get_tag_item(f"BLOCK_{name}_{column}_{row}", "TIFF", 1) or 0)
