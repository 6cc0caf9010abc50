"""Cuts and filters geometries by areas, through an index, so that an intricate area stays cheap."""

import numpy as np
import shapely


def unions_near(shapes: np.ndarray, areas: np.ndarray) -> np.ndarray:
    """For each shape, the union of the areas that it touches."""
    shape, area = shapely.STRtree(areas).query(shapes, "intersects")
    groups = np.split(areas[area], np.bincount(shape, minlength=len(shapes)).cumsum())[:-1]
    return np.array([group[0] if len(group) == 1 else shapely.union_all(group) for group in groups], object)


def clipped(shapes: np.ndarray, area: shapely.Geometry) -> np.ndarray:
    """Each shape's part in the area, with its dimension kept: where a polygon only touches, it is empty."""
    parts = shapely.get_parts(area)
    crosses = np.ones(len(shapes), bool)
    crosses[shapely.STRtree(shapes).query(parts, "contains_properly")[1]] = False
    result = shapes.copy()
    cuts = shapely.intersection(shapes[crosses], unions_near(shapes[crosses], parts))
    result[crosses] = of_dimension(cuts, shapely.get_dimensions(shapes[crosses]))
    return result


def of_dimension(shapes: np.ndarray, dimensions: np.ndarray) -> np.ndarray:
    """Without the stray points and lines that overlays and some editors leave among lines and polygons."""
    mixed = (shapely.get_type_id(shapes) == shapely.GeometryType.GEOMETRYCOLLECTION) | (
        shapely.get_dimensions(shapes) != dimensions
    )
    result = shapes.copy()
    for index in np.flatnonzero(mixed):
        parts = shapely.get_parts(shapes[index])
        result[index] = shapely.union_all(parts[shapely.get_dimensions(parts) == dimensions[index]])
    return result


def size(shapes: np.ndarray) -> np.ndarray:
    """A polygon's area, and a line's length."""
    return np.where(shapely.get_dimensions(shapes) == 2, shapely.area(shapes), shapely.length(shapes))


def mostly_in(shapes: np.ndarray, area: shapely.Geometry) -> np.ndarray:
    return size(clipped(shapes, area)) > size(shapes) / 2


def overlap(one: shapely.Geometry, other: shapely.Geometry) -> shapely.Geometry:
    return of_dimension(np.array([one.intersection(other)]), np.array([2]))[0]
