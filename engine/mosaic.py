"""Several orthophotos as one, in the CRS of the first. Where they overlap, the one named first is seen."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import shapely
from affine import Affine

from ..errors import AftermapError
from .cells import CellCache
from .grid import Window
from .ground import moved, reproject
from .imagery import Imagery, Orthophoto

MAX_OPEN_PARTS = 16


class Mosaic(Imagery):
    def __init__(
        self,
        paths: Sequence[str | Path],
        crs: str | None = None,
        bands: Sequence[int] | None = None,
        pixel_size: float | None = None,
    ) -> None:
        self._cache = CellCache()
        self._parts = []
        for path in paths:
            with Orthophoto(path, crs, bands, pixel_size, self._cache) as part:
                self._parts.append(part)
            if part.crs is None:
                raise AftermapError(f"{path} has no CRS, so it has no place in a mosaic.")
        self._arguments = [part.path for part in self._parts], crs, bands, pixel_size
        first = self._parts[0]
        self.name = f"{first.name} and {len(paths) - 1} more"
        self.transform, self.ground = first.transform, first.ground
        self.pixel_m = max(part.pixel_m for part in self._parts)
        self.files = [file for part in self._parts for file in part.files]
        self._near_x = first.outline.centroid.x
        self._outlines = shapely.STRtree([self._placed(part, part.outline) for part in self._parts])
        self.outline = shapely.union_all(self._outlines.geometries)
        self.footprint = shapely.union_all([self._placed(part, part.footprint) for part in self._parts])
        self._open: dict[Orthophoto, None] = {}
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Mosaic, self._arguments

    def warped(self, to_crs: Affine, size: Window, check: Callable[[], None]) -> tuple[np.ndarray, np.ndarray]:
        pixels = np.zeros((size.height, size.width, 3), np.uint8)
        valid = np.zeros(pixels.shape[:2], bool)
        for index in sorted(self._outlines.query(moved(shapely.box(0, 0, size.width, size.height), to_crs))):
            part = self._use(self._parts[index])
            colours, seen = part.warped(self._to_part(part, to_crs, size), size, check)
            np.copyto(pixels, colours, where=(seen & ~valid)[..., None])
            valid |= seen
            if valid.all():
                break
        return pixels, valid

    def close(self) -> None:
        for part in self._parts:
            part.close()

    def _placed(self, part: Orthophoto, shape: shapely.Geometry) -> shapely.Geometry:
        return reproject(shape, part.crs, self.crs, self._near_x)

    def _to_part(self, part: Orthophoto, to_crs: Affine, size: Window) -> Affine:
        """Over one window, any change of CRS is affine to within millimetres."""
        if part.crs == self.crs:
            return to_crs
        corners = moved(shapely.multipoints([(0, 0), (size.width, 0), (0, size.height)]), to_crs)
        origin, right, below = shapely.get_coordinates(reproject(corners, self.crs, part.crs, part.outline.centroid.x))
        return Affine(*np.c_[(right - origin) / size.width, (below - origin) / size.height, origin].ravel())

    def _use(self, part: Orthophoto) -> Orthophoto:
        """A survey may have more files than a process may hold open."""
        with self._lock:
            self._open.pop(part, None)
            self._open[part] = None
            if len(self._open) > MAX_OPEN_PARTS:
                oldest = next(iter(self._open))
                del self._open[oldest]
                oldest.close_files()
        return part
