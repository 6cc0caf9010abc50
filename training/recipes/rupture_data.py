"""Reads the rupture recipe's data, and splits it by site so that thresholds are chosen on unseen ground."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
import pyogrio.raw
import rasterio
import rasterio.features
import rasterio.warp
import shapely

from ...errors import AftermapError
from ..surveys import SPOT_SPACING, Survey, bare

HELD_OUT_SITES = ("brighton", "garfield")
# These hold bedrock with real joints, so they are neither sound ground nor labelled.
JOINTED = ("brighton_02", "brighton_03")
# One pavement frame in this many is held out, and this share of each town, in the east.
HELD_OUT_FRAMES = 7
HELD_OUT_SHARE = 0.15
MAPPED_TOWNS = ("footprints/banepa", "footprints/zanzibar")
OTHER_TOWNS = ("orthos/banepa_east", "orthos/namie", "damage/ludian_train")
# Only this many rows and columns of the other towns are used, about their middles.
LARGEST_TOWN = 4096
MARGIN = 48


@dataclass(frozen=True)
class RuptureData:
    ground: list[Survey]
    pavement: list[Survey]
    # Towns whose roofs are their objects, and towns without outlines.
    mapped_towns: list[Survey]
    other_towns: list[Survey]


class _Picture(Survey):
    """A small image. Crops centred at its very edge would be mostly black."""

    @cached_property
    def spots(self) -> np.ndarray:
        return (
            np.argwhere(self.known[MARGIN:-MARGIN:SPOT_SPACING, MARGIN:-MARGIN:SPOT_SPACING])[:, ::-1] * SPOT_SPACING
            + MARGIN
        )


def read_data(folder: Path, held_out: bool) -> RuptureData:
    grounds = sorted(path for path in (folder / "rupture" / "ground").glob("*.jpg") if path.stem not in JOINTED)
    roads = sorted((folder / "rupture" / "pavement").glob("*.jpg"))
    if not grounds or not roads:
        raise AftermapError(f"{folder} has no images in rupture/ground or in rupture/pavement.")
    return RuptureData(
        [_picture(path) for path in grounds if path.name.startswith(HELD_OUT_SITES) == held_out],
        [_road(path) for path in roads if (int(path.stem.split("_")[1]) % HELD_OUT_FRAMES == 0) == held_out],
        [_part(_mapped_town(folder / name), held_out) for name in MAPPED_TOWNS],
        [_part(_other_town(folder / name), held_out) for name in OTHER_TOWNS],
    )


def _rgb(path: Path) -> np.ndarray:
    return np.asarray(cv2.imread(str(path), cv2.IMREAD_COLOR_RGB))


def _picture(path: Path) -> Survey:
    return _Picture(**vars(bare(_rgb(path))))


def _road(path: Path) -> Survey:
    cracks = _rgb(path.with_suffix(".png"))[..., 0] > 127
    return replace(_picture(path), objects=cracks.astype(np.uint16))


def _town(source: rasterio.DatasetReader, window: rasterio.windows.Window | None = None) -> Survey:
    valid = source.dataset_mask(window=window) > 0
    pixels = np.ascontiguousarray(source.read((1, 2, 3), window=window).transpose(1, 2, 0)) * valid[..., None]
    return replace(bare(pixels), valid=valid, known=valid)


def _mapped_town(stem: Path) -> Survey:
    meta, _, outlines, _ = pyogrio.raw.read(stem.with_suffix(".geojson"), columns=[])
    with rasterio.open(stem.with_suffix(".tif")) as source:
        roofs = rasterio.warp.transform_geom(meta["crs"], source.crs, list(shapely.from_wkb(outlines)))
        objects = rasterio.features.rasterize(roofs, source.shape, transform=source.transform, dtype="uint16")
        return replace(_town(source), objects=objects)


def _other_town(stem: Path) -> Survey:
    with rasterio.open(stem.with_suffix(".tif")) as source:
        rows, columns = (
            slice(max(side - LARGEST_TOWN, 0) // 2, min((side + LARGEST_TOWN) // 2, side)) for side in source.shape
        )
        return _town(source, rasterio.windows.Window.from_slices(rows, columns))


def _part(town: Survey, held_out: bool) -> Survey:
    from_west = np.cumsum(town.valid.sum(0))
    split = np.searchsorted(from_west, from_west[-1] * (1 - HELD_OUT_SHARE))
    part = np.s_[:, split:] if held_out else np.s_[:, :split]
    pixels, valid, known, objects = (
        np.ascontiguousarray(plane[part]) for plane in (town.pixels, town.valid, town.known, town.objects)
    )
    return Survey(pixels, valid, known, objects, town.classes)
