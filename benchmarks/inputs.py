"""Large inputs, made once from the sample data by repeating it."""

import os
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import product
from pathlib import Path

import cv2
import numpy as np
import rasterio
from affine import Affine
from rasterio.enums import Resampling

from ..engine.blocks import plan_blocks
from ..engine.imagery import Orthophoto

PATCH = 1024
JPEG = {"compress": "jpeg", "photometric": "ycbcr", "jpeg_quality": 85}
DEFLATE = {"compress": "deflate", "zlevel": 1, "predictor": 2}
TILED = {"tiled": True, "blockxsize": 512, "blockysize": 512}
# Rows and columns of patches.
Place = tuple[int, int]


class Inputs:
    def __init__(self, data: Path, folder: Path) -> None:
        self.data, self.folder = data, folder
        folder.mkdir(parents=True, exist_ok=True)

    def town(self, rows: int, columns: int, built_every: int = 1) -> Path:
        """At 20 cm. One patch in `built_every` is a dense town, and the others are open ground."""

        def patch(place: Place) -> np.ndarray:
            return self._town if (place[0] * columns + place[1]) % built_every == 0 else self._ground

        return self._raster(f"town_{rows}x{columns}_{built_every}", 0.2, (rows, columns), patch, **JPEG, **TILED)

    def fine(self, compression: str, layout: str, patches: int = 16) -> Path:
        """At 3 cm, in "strips", "tiles" or "tiles with overviews"."""
        if layout == "tiles with overviews":
            return self._with_overviews(self.fine(compression, "tiles", patches))
        options = {"JPEG": JPEG, "deflate": DEFLATE}[compression] | (TILED if layout == "tiles" else {"blockysize": 16})
        return self._raster(f"fine_{compression}_{layout}_{patches}", 0.03, (patches, patches), self._fine, **options)

    def corridor(self) -> tuple[Path, Path]:
        """A mosaic of 200,000 pixels square at 10 cm with 1% imagery along its diagonal, and that imagery packed."""
        side, town = 196, cv2.resize(self._town[: PATCH // 2, : PATCH // 2], (PATCH, PATCH))
        diagonal = [(row, row + step) for row in range(side - 1) for step in (0, 1)]
        options = JPEG | TILED | {"sparse_ok": True}
        sparse = self._raster("corridor", 0.1, (side, side), lambda _: town, diagonal, **options)
        return sparse, self._raster("corridor_packed", 0.1, (15, 26), lambda _: town, **options)

    def gigapixel(self) -> Path:
        with rasterio.open(self.data / "orthos" / "namie.tif") as namie:
            pixels = (namie.read() * (namie.read_masks(1) > 0)).transpose(1, 2, 0)
        rows, columns = np.array(pixels.shape[:2]) // PATCH

        def patch(place: Place) -> np.ndarray:
            return pixels[place[0] % rows * PATCH :, place[1] % columns * PATCH :][:PATCH, :PATCH]

        return self._raster("gigapixel", 0.237, (31, 31), patch, **JPEG, **TILED)

    @cached_property
    def _town(self) -> np.ndarray:
        with Orthophoto(self.data / "footprints" / "banepa.tif") as banepa:
            grid = banepa.grid(0.2)
            reads = (banepa.read(grid, block) for block in plan_blocks(grid.window.box, PATCH // 2))
            whole = [cv2.resize(pixels, (PATCH // 2,) * 2) for pixels, valid in reads if valid.all()]
        return np.vstack([np.hstack(whole[:2]), np.hstack(whole[-2:])])

    @cached_property
    def _ground(self) -> np.ndarray:
        return self._photo("rupture/ground/drypasture_00.jpg")

    @cached_property
    def _photos(self) -> list[np.ndarray]:
        return [self._photo(f"rupture/ground/caliterra_{number:02}.jpg") for number in range(12)]

    def _fine(self, place: Place) -> np.ndarray:
        return self._photos[(5 * place[0] + place[1]) % len(self._photos)]

    def _photo(self, name: str) -> np.ndarray:
        pixels = cv2.imread(str(self.data / name), cv2.IMREAD_COLOR_RGB)[:PATCH, :PATCH]
        return np.pad(pixels, ((0, PATCH - pixels.shape[0]), (0, PATCH - pixels.shape[1]), (0, 0)), "symmetric")

    def _raster(
        self,
        name: str,
        pixel_m: float,
        shape: Place,
        patch: Callable[[Place], np.ndarray],
        places: Iterable[Place] = (),
        **options: object,
    ) -> Path:
        path = self.folder / f"{name}.tif"
        if not path.exists():
            scratch, place = path.with_suffix(".part"), Affine(pixel_m, 0, 500_000, 0, -pixel_m, 3_000_000)
            size = shape[1] * PATCH, shape[0] * PATCH
            with (
                rasterio.Env(GDAL_CACHEMAX=256 << 20),
                rasterio.open(scratch, "w", "GTiff", *size, 3, "EPSG:32647", place, "uint8", **options) as raster,
            ):
                for row, column in places or product(*map(range, shape)):
                    window = rasterio.windows.Window(column * PATCH, row * PATCH, PATCH, PATCH)
                    raster.write(patch((row, column)).transpose(2, 0, 1), window=window)
            scratch.replace(path)
        return path

    def _with_overviews(self, plain: Path) -> Path:
        path = plain.with_stem(f"{plain.stem}_overviews")
        if not path.exists():
            scratch = path.with_suffix(".part")
            scratch.unlink(missing_ok=True)
            os.link(plain, scratch)
            with rasterio.Env(TIFF_USE_OVR=True), rasterio.open(scratch, "r+") as raster:
                raster.build_overviews([2, 4, 8], Resampling.average)
            Path(f"{scratch}.ovr").replace(f"{path}.ovr")
            scratch.replace(path)
        return path
