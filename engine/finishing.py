"""Gives a task's objects their place on the map, their true measures and the fields that every result has."""

import hashlib

import numpy as np
import shapely

from ..schema import PENDING
from .grid import Grid
from .tasks import Objects


def within(objects: Objects, area: shapely.Geometry) -> Objects:
    """A building belongs to the area that holds its middle, so no two areas count it. A line is cut at the edge."""
    geometries = objects.geometries
    if not len(geometries):
        return objects
    shapely.prepare(area)
    if _are_polygons(geometries):
        kept = np.flatnonzero(shapely.intersects(area, shapely.point_on_surface(geometries)))
        return Objects(geometries[kept], {name: values[kept] for name, values in objects.fields.items()})
    crossing = ~shapely.covers(area, geometries)
    clipped = geometries.copy()
    clipped[crossing] = shapely.line_merge(shapely.intersection(geometries[crossing], area), directed=True)
    lines, kept = shapely.get_parts(clipped, return_index=True)
    fields = objects.fields | {"cut": objects.fields["cut"] | crossing}
    return Objects(lines, {name: values[kept] for name, values in fields.items()})


def finished(objects: Objects, grid: Grid, model: str, source: str) -> Objects:
    """From grid pixels to the CRS."""
    if not len(objects.geometries):
        return objects
    geometries = grid.to_crs(objects.geometries)
    if _are_polygons(geometries):
        measures = {"area_m2": grid.ground.areas(geometries).round(2)}
    else:
        in_metres = grid.ground.to_metres(geometries)
        measures = {"length_m": shapely.length(in_metres).round(3), "strike_deg": strikes(in_metres).round(1) % 180}
    return Objects(geometries, objects.fields | measures | common_fields(geometries, grid, model, source))


def common_fields(geometries: np.ndarray, grid: Grid, model: str, source: str) -> dict[str, np.ndarray]:
    """For geometries in the CRS. The same object from the same orthophoto gets the same uid in every run."""
    # Rounding to a power of two keeps the last bits of the arithmetic out of it.
    unit = 2.0 ** np.floor(np.log2(abs(grid.transform.determinant)) / 2)
    places = np.c_[shapely.bounds(geometries), shapely.length(geometries)] / unit
    places = np.floor(np.nan_to_num(places) + 0.37).astype("<i8")
    salt = source.encode(errors="replace")
    uids = np.array([hashlib.blake2b(salt + place.tobytes(), digest_size=8).hexdigest() for place in places], object)
    constants = {"review": PENDING, "model": model, "source": source}
    return {"uid": uids} | {name: np.full(len(geometries), value, object) for name, value in constants.items()}


def strikes(lines: np.ndarray) -> np.ndarray:
    """Degrees east of north of each line's long axis, which a zigzag or a hooked end hardly moves."""
    points, owner = shapely.get_coordinates(lines, return_index=True)
    joined = owner[1:] == owner[:-1]
    # As complex numbers, north + i east, squaring doubles an angle, and so makes opposite directions one.
    places = points[:, 1] + 1j * points[:, 0]
    steps, middles, owner = np.diff(places)[joined], ((places[1:] + places[:-1]) / 2)[joined], owner[1:][joined]
    weights = np.abs(steps)
    total, first, second = np.zeros((3, len(lines)), complex)
    for sums, values in ((total, 1), (first, middles), (second, middles**2 + steps**2 / 12)):
        np.add.at(sums, owner, weights * values)
    return np.asarray(np.degrees(np.angle(second * total - first**2)) / 2 % 180)


def _are_polygons(geometries: np.ndarray) -> bool:
    return bool(shapely.get_dimensions(geometries[0]) == 2)
