"""True metres and true north for coordinates in any CRS."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely
from affine import Affine
from pyproj import CRS, Transformer
from pyproj.exceptions import ProjError

from ..errors import AftermapError

# An array of shapely geometries, or a single one.
Shapes = Any


@dataclass(frozen=True)
class Ground:
    crs: CRS | None
    # Metres per unit of a plane that is not tied to the Earth: a local CRS, or a photo of known pixel size.
    unit_m: float | None = None

    @cached_property
    def _geodetic(self) -> tuple[Transformer, float]:
        assert self.crs and self.crs.geodetic_crs  # nosec B101
        degrees_per_unit = np.degrees(self.crs.geodetic_crs.axis_info[0].unit_conversion_factor)
        return Transformer.from_crs(self.crs, self.crs.geodetic_crs, always_xy=True), degrees_per_unit

    def jacobians(self, points: np.ndarray) -> np.ndarray:
        """At each point, the matrix that turns a step in the CRS into metres east and north."""
        if self.unit_m:
            return np.tile(np.eye(2) * self.unit_m, (len(points), 1, 1))
        geod = self.crs and self.crs.get_geod()
        assert self.crs and geod  # nosec B101
        transformer, degrees_per_unit = self._geodetic
        step = 1e-5 if self.crs.is_geographic else 1.0
        here, *beside = (
            np.multiply(transformer.transform(*(points + offset).T), degrees_per_unit)
            for offset in ((0, 0), (step, 0), (0, step))
        )
        azimuths, _, metres = np.stack([geod.inv(*here, *there) for there in beside], axis=-1)
        return np.stack([np.sin(np.radians(azimuths)), np.cos(np.radians(azimuths))], 1) * metres[:, None] / step

    def to_metres(self, geometries: np.ndarray) -> np.ndarray:
        """For measuring: each geometry in metres east and north of its own middle."""
        middles = shapely.bounds(geometries).reshape(-1, 2, 2).mean(1)
        points, owner = shapely.get_coordinates(geometries, return_index=True)
        metres = np.einsum("nij,nj->ni", self.jacobians(middles)[owner], points - middles[owner])
        return shapely.set_coordinates(shapely.force_2d(geometries), metres)

    def areas(self, geometries: np.ndarray) -> np.ndarray:
        middles = shapely.bounds(geometries).reshape(-1, 2, 2).mean(1)
        (a, b), (c, d) = self.jacobians(middles).transpose(1, 2, 0)
        return shapely.area(geometries) * np.abs(a * d - b * c)


def moved(geometries: Shapes, transform: Affine) -> Shapes:
    a, b, c, d, e, f = transform[:6]
    return shapely.transform(geometries, lambda xy: xy[:, :1] * (a, d) + xy[:, 1:] * (b, e) + (c, f))


def reproject(geometries: Shapes, source: CRS | None, target: CRS | None, near_x: float = 0) -> Shapes:
    """Without either CRS, coordinates stay. Longitudes come out within half a turn of `near_x`."""
    if source is None or target is None:
        return geometries
    if not source.equals(target, ignore_axis_order=True):
        try:
            transformer = Transformer.from_crs(source, target, always_xy=True)
        except ProjError as error:
            raise AftermapError(f"Coordinates in {source.name} cannot be turned into {target.name}.") from error
        geometries = shapely.transform(geometries, transformer.transform, interleaved=False)
    if target.is_geographic:
        return shapely.transform(geometries, lambda xy: xy - np.round((xy - near_x) / 360) * (360, 0))
    return geometries
