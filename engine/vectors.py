"""Reads vector layers, given as `path` or `path|layername=NAME`."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import CRS

from ..errors import AftermapError
from .ground import reproject
from .imagery import Imagery

MAX_FEATURES = 5_000_000
ZONE = re.compile(r"T.*[Z+-]")


@dataclass(frozen=True)
class Layer:
    # As stored: None where a feature has no geometry, and not always valid.
    geometries: np.ndarray
    # Whole numbers and booleans with nulls among them are masked arrays.
    fields: dict[str, np.ndarray]
    crs: CRS | None
    geometry_type: str

    def placed_on(self, imagery: Imagery) -> np.ndarray:
        return self.placed_in(imagery.crs, imagery.outline.centroid.x)

    def placed_in(self, crs: CRS | None, near_x: float = 0) -> np.ndarray:
        """Flat, valid geometries in this CRS. One that cannot be placed there is empty."""
        placed = reproject(shapely.force_2d(self.geometries), self.crs, crs, near_x)
        placed = np.where(np.isfinite(shapely.bounds(placed)).all(1), placed, shapely.Polygon())
        broken = ~shapely.is_valid(placed)
        placed[broken] = shapely.make_valid(placed[broken], method="structure", keep_collapsed=False)
        return placed


def split_layer(source: str | Path) -> tuple[Path, str | None]:
    path, _, layer = str(source).partition("|layername=")
    return Path(path), layer or None


def read_layer(source: str | Path) -> Layer:
    path, name = split_layer(source)
    try:
        name = name or _only_layer(path)
        if pyogrio.read_info(path, layer=name, force_feature_count=True)["features"] > MAX_FEATURES:
            raise AftermapError(f"{source} has more than {MAX_FEATURES:,} features. Cut out the surveyed area.")
        meta, _, wkb, columns = pyogrio.raw.read(path, layer=name, datetime_as_string=True)
    except (DataSourceError, DataLayerError) as error:
        raise AftermapError(f"{source} cannot be read as a vector layer: {error}") from error
    if wkb is None:
        raise AftermapError(f"{source} is a table without geometries.")
    fields = {
        str(field): _restored(values, dtype, partial(_without_nulls, path, name, field))
        for field, values, dtype in zip(meta["fields"], columns, meta["dtypes"], strict=True)
    }
    crs = CRS(meta["crs"]) if meta["crs"] else None
    return Layer(shapely.from_wkb(wkb, on_invalid="fix"), fields, crs, meta["geometry_type"])


def read_area(source: str | Path, imagery: Imagery) -> shapely.Geometry:
    """A layer's polygons as one, in the imagery's CRS."""
    parts = shapely.get_parts(read_layer(source).placed_on(imagery))
    polygons = parts[shapely.area(parts) > 0]
    if not len(polygons):
        raise AftermapError(f"{source} holds no polygons, so it marks no area.")
    return shapely.union_all(polygons)


def _only_layer(path: Path) -> str:
    names = [name for name, geometry_type in pyogrio.list_layers(path) if geometry_type]
    if len(names) != 1:
        raise AftermapError(
            f"{path} holds several layers ({', '.join(names)}). Name one, as in {path}|layername={names[0]}"
            if names
            else f"{path} holds no layer with geometries."
        )
    return str(names[0])


def _restored(values: np.ndarray, dtype: str, without_nulls: Callable[[], np.ndarray]) -> np.ndarray:
    """A column that any format can take again with nothing lost. What has no common type becomes text."""
    if values.dtype.kind == "f" and np.dtype(dtype).kind in "ib":
        # pyogrio gives floats for any column that holds a null, and they round long identifiers.
        nulls, whole = np.isnan(values), np.zeros(len(values), dtype)
        whole[~nulls] = without_nulls() if (np.abs(values) >= 2**53).any() else values[~nulls]
        return np.ma.masked_array(whole, nulls)
    if dtype.startswith("datetime") and not any(isinstance(text, str) and ZONE.search(text) for text in values):
        return values.astype(dtype)
    if values.dtype == object and not set(map(type, values)) <= {str, type(None)}:
        return np.array([_as_text(value) for value in values], object)
    return values


def _without_nulls(path: Path, layer: str, field: str) -> np.ndarray:
    present = '"' + field.replace('"', '""') + '" IS NOT NULL'
    return np.asarray(pyogrio.raw.read(path, layer=layer, columns=[field], where=present, read_geometry=False)[3][0])


def _as_text(value: object) -> str | None:
    if isinstance(value, np.ndarray):
        return json.dumps(value.tolist(), ensure_ascii=False)
    return None if value is None else value.hex() if isinstance(value, bytes) else str(value)
