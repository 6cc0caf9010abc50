"""Reads any orthophoto as RGB bytes on a working grid. Safe to share between threads."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Self

import cv2
import numpy as np
import shapely
from affine import Affine
from pyproj import CRS
from pyproj.exceptions import CRSError
from rasterio.features import rasterize
from rasterio.io import DatasetReader

from ..cards import Card
from ..errors import AftermapError, TooCoarse
from . import collars
from .bands import AMBIGUOUS_NODATA, choose_bands
from .cells import CellCache, Level
from .coverage import check_whole, stored_area
from .datasets import Datasets, source_files
from .grid import TOLERANCE, Grid, Window, working_grid
from .ground import Ground, moved

MAX_SIDE = 4_000_000
JPEG_BLOCK = 16
STRETCH_SAMPLES, STRETCH_SAMPLE_SIDE = 150, 64


class Imagery:
    """What one orthophoto and a mosaic of several have in common."""

    name: str
    ground: Ground
    # From the raster's own pixels to the CRS, and the longer side of such a pixel on the ground.
    transform: Affine
    pixel_m: float
    # In the CRS: the raster's corners, and the part of them that can hold imagery.
    outline: shapely.Geometry
    footprint: shapely.Geometry
    files: list[str]

    @property
    def crs(self) -> CRS | None:
        return self.ground.crs

    def grid(self, pixel_m: float | Sequence[float]) -> Grid:
        """A grid of this pixel size, or of the one in this range that is nearest to the imagery's own."""
        return working_grid(self.transform, self.outline, self.ground, np.ravel(pixel_m).tolist())

    def grid_for(self, card: Card) -> Grid:
        if self.pixel_m > card.coarsest_m * TOLERANCE:
            raise TooCoarse(
                f"{self.name} is too coarse: its pixels are {self.pixel_m * 100:,.1f} cm on the ground, and mapping "
                f"{card.task} needs {card.coarsest_m * 100:g} cm or finer. If that size is wrong, so is the CRS."
            )
        return self.grid(card.pixel_m)

    def read(
        self, grid: Grid, window: Window | None = None, check: Callable[[], None] = lambda: None
    ) -> tuple[np.ndarray, np.ndarray]:
        """RGB bytes, black where the second array is false. `check` is called often, and may raise to stop."""
        window = Window(*map(int, window or grid.window))
        pixels, valid = self.warped(grid.transform @ Affine.translation(window.x, window.y), window, check)
        if not valid.all():
            pixels = cv2.copyTo(pixels, valid.view(np.uint8))
        return pixels, valid

    def warped(self, to_crs: Affine, size: Window, check: Callable[[], None]) -> tuple[np.ndarray, np.ndarray]:
        raise NotImplementedError

    def close(self) -> None:
        """Lets go of files and cached pixels. A later read opens them again."""
        raise NotImplementedError

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Orthophoto(Imagery):
    """`crs`, `bands` (red, green, blue, from 1) and `pixel_size` (metres) override what the file says."""

    def __init__(
        self,
        path: str | Path,
        crs: str | None = None,
        bands: Sequence[int] | None = None,
        pixel_size: float | None = None,
        cache: CellCache | None = None,
    ) -> None:
        self.path = str(Path(path).absolute() if os.path.lexists(path) else path)
        self.name = Path(path).stem
        self._overrides = crs, bands, pixel_size
        self._cache = cache or CellCache()
        self._datasets = Datasets(self.path)
        self._levels: dict[tuple[float, ...], tuple[Level, Affine]] = {}
        self._lock = threading.Lock()
        with self._datasets.borrow() as dataset:
            _check_size(dataset)
            check_whole(dataset)
            self._size = dataset.width, dataset.height
            self._bands = choose_bands(dataset, bands)
            self.transform, self.ground = _georeferencing(dataset, crs, pixel_size)
            self._overviews = dataset.overviews(self._bands.indexes[0])
            self.files = source_files(dataset)
            stored = stored_area(dataset, self._bands)
            self._bands = self._bands.stretched(dataset, _samples(stored, Window(0, 0, *self._size)))
        self.outline = moved(shapely.box(0, 0, *self._size), self.transform)
        self.footprint = moved(stored, self.transform)
        self.pixel_m = self._ground_pixel()

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Orthophoto, (self.path, *self._overrides)

    def warped(self, to_crs: Affine, size: Window, check: Callable[[], None]) -> tuple[np.ndarray, np.ndarray]:
        level, level_to_crs = self._level(~self.transform @ to_crs)
        to_level = ~level_to_crs @ to_crs
        reach = shapely.bounds(moved(shapely.box(0, 0, size.width, size.height), to_level))
        finder = self._collars(level, level_to_crs, check)
        source = Window.around(reach + np.multiply((-1, -1, 1, 1), finder.ringing + 2 * collars.STEP), collars.STEP)
        pixels, valid = level.read(source, check)
        finder.remove(source, pixels, valid)
        return _resampled(pixels, valid, Affine.translation(-source.x, -source.y) @ to_level, size)

    def close(self) -> None:
        self.close_files()
        self._cache.clear()

    def close_files(self) -> None:
        self._datasets.close()
        for level, _ in list(self._levels.values()):
            level.datasets.close()

    def _ground_pixel(self) -> float:
        jacobian = self.ground.jacobians(shapely.get_coordinates(self.outline.centroid))[0]
        sides = np.linalg.norm(jacobian @ np.reshape(self.transform[:6], (2, 3))[:, :2], axis=0)
        if not np.isfinite(sides).all() or not sides.all():
            raise AftermapError(f"The coordinates of {self.path} lie outside its CRS, so that CRS must be wrong.")
        return float(sides.max())

    def _level(self, to_native: Affine) -> tuple[Level, Affine]:
        """The coarsest level that is still as fine as the grid, and its transform to the CRS."""
        a, b, _, d, e, _ = to_native[:6]
        shrink = np.array([np.hypot(a, b), np.hypot(d, e)]) * TOLERANCE
        with self._lock:
            if (key := tuple(np.round(shrink, 2))) not in self._levels:
                fitting = [(factor, index) for index, factor in enumerate(self._overviews) if factor <= shrink.min()]
                datasets = Datasets(self.path, max(fitting)[1]) if fitting else self._datasets
                with datasets.borrow() as dataset:
                    factors = np.divide(self._size, (dataset.width, dataset.height))
                level = Level(datasets, self._bands, shrink / factors, self._cache)
                self._levels[key] = level, self.transform @ Affine.scale(*factors) @ level.to_source
            return self._levels[key]

    def _collars(self, level: Level, level_to_crs: Affine, check: Callable[[], None]) -> collars.Collars:
        coarsening = np.sqrt(abs(level_to_crs.determinant / self.transform.determinant))
        nodata = self._bands.nodata
        declared = (255 if nodata else 0) if nodata in AMBIGUOUS_NODATA else None
        ringing = int(np.ceil(JPEG_BLOCK / coarsening))
        read = partial(level.read, check=check)
        return collars.Collars(read, level.window, self.pixel_m * coarsening, ringing, declared)


def _check_size(dataset: DatasetReader) -> None:
    if not dataset.count:
        parts = ", ".join(dataset.subdatasets) or "none"
        raise AftermapError(f"{dataset.name} is not a single image. Name one of those that it holds: {parts}.")
    if max(dataset.shape) > MAX_SIDE:
        raise AftermapError(f"{dataset.name} is more than {MAX_SIDE:,} pixels across. Cut out the surveyed area.")


def _georeferencing(dataset: DatasetReader, crs: str | None, pixel_size: float | None) -> tuple[Affine, Ground]:
    placed = not dataset.transform.is_identity and not dataset.transform.is_degenerate
    # QGIS draws a bare photo below the x axis, one unit to a pixel, and the results must lie on it.
    transform = dataset.transform if placed else Affine.scale(1, -1)
    try:
        system = (
            CRS(crs or dataset.crs.to_wkt(version="WKT2_2019")).to_2d() if placed and (crs or dataset.crs) else None
        )
    except CRSError as error:
        raise AftermapError(f"{crs or dataset.crs} is not a known CRS.") from error
    if pixel_size:
        return transform, Ground(system, pixel_size / np.sqrt(abs(transform.determinant)))
    if not placed:
        raise AftermapError(
            f"{dataset.name} has no georeferencing{', only control points' if dataset.gcps[0] else ''}. "
            "Use an orthophoto, or give the size of a pixel on the ground (--pixel-size)."
        )
    if system is None:
        raise AftermapError(
            f"{dataset.name} has no CRS, so its georeferencing is incomplete. "
            "Set the CRS (--crs), or give the size of a pixel on the ground (--pixel-size)."
        )
    return transform, Ground(system, None if system.geodetic_crs else system.axis_info[0].unit_conversion_factor)


def _samples(stored: shapely.Geometry, raster: Window) -> Iterator[Window]:
    """Small windows spread over the imagery, from top to bottom."""
    if stored.is_empty:
        return
    spacing = max(STRETCH_SAMPLE_SIDE, int(np.sqrt(stored.area / STRETCH_SAMPLES)))
    shape = -(-raster.height // spacing), -(-raster.width // spacing)
    for row, column in np.argwhere(rasterize([stored], shape, transform=Affine.scale(spacing), all_touched=True)):
        square = Window(int(column) * spacing, int(row) * spacing, spacing, spacing).box
        if (part := square.intersection(stored)).area:
            x, y = shapely.get_coordinates(part.point_on_surface())[0].astype(int).tolist()
            yield Window(x, y, 0, 0).grown(STRETCH_SAMPLE_SIDE // 2).overlap(raster)


def _resampled(pixels: np.ndarray, valid: np.ndarray, to_source: Affine, size: Window) -> tuple[np.ndarray, np.ndarray]:
    x, y = round(to_source.c), round(to_source.f)
    if to_source.almost_equals(Affine.translation(x, y), 1e-5):
        part = np.s_[y : y + size.height, x : x + size.width]
        return np.ascontiguousarray(pixels[part]), valid[part] > 0
    # OpenCV counts from the centres of pixels.
    matrix = np.reshape((Affine.translation(-0.5, -0.5) @ to_source @ Affine.translation(0.5, 0.5))[:6], (2, 3))
    warp = partial(
        cv2.warpAffine, M=matrix, dsize=(size.width, size.height), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    )
    if valid.all():
        return warp(pixels), np.ones((size.height, size.width), bool)
    # Along the edge, weigh only the pixels that are imagery, or a dark rim would be drawn there.
    colours, share = warp(cv2.copyTo(pixels, valid)), warp(valid)
    rim = np.divmod(np.flatnonzero(cv2.inRange(share, np.array(128), np.array(254)) > 0), size.width)
    colours[rim] = np.minimum(colours[rim] * (255 / share[rim][:, None]), 255)
    return colours, share > 127
