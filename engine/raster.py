"""A task's raster, the crack probability or Grad-CAM, as a GeoTIFF on the working grid."""

from pathlib import Path

import rasterio
from rasterio.errors import RasterioError

from ..errors import AftermapError
from ..schema import BUILDINGS, RUPTURES
from .blocks import BlockResult
from .datasets import Datasets
from .delivery import Output
from .grid import Grid

TILE = 256
DESCRIPTIONS = {BUILDINGS: "Grad-CAM view", RUPTURES: "crack probability"}


class RasterOutput(Output):
    """Bytes with a scale of 1/255, so that GIS programs show 0 to 1. Zero is nodata: not assessed."""

    def __init__(self, destination: str | Path, grid: Grid, task: str) -> None:
        if Path(destination).suffix.lower() not in (".tif", ".tiff"):
            raise AftermapError(f"The {DESCRIPTIONS[task]} is written as a GeoTIFF, so {destination} must end in .tif.")
        super().__init__(Path(destination))
        self.source = str(self.path)
        self._grid, self._staged = grid, self.scratch / self.path.name
        layout = {"tiled": True, "blockxsize": TILE, "blockysize": TILE, "sparse_ok": True, "bigtiff": "IF_SAFER"}
        crs = grid.ground.crs and grid.ground.crs.to_wkt()
        with self.writing():
            self._raster = rasterio.open(
                self._staged, "w", "GTiff", grid.width, grid.height, 1, crs, grid.transform, "uint8", nodata=0,
                compress="deflate", zlevel=1, **layout,
            )  # fmt: skip
        self._raster.scales, self._raster.descriptions = (1 / 255,), (DESCRIPTIONS[task],)
        self._places: list[tuple[tuple[int, int], tuple[int, int]]] = []
        self._total = 0

    def __exit__(self, *_: object) -> None:
        self._raster.close()
        super().__exit__()

    def take(self, block: BlockResult) -> None:
        for window, values in block.raster:
            left, top, right, bottom = (inside := window.overlap(self._grid.window)).bounds
            self._places.append(((top, bottom), (left, right)))
            self._total += int(values[inside.inside(window)].sum())
            with self.writing(RasterioError):
                self._raster.write(values[inside.inside(window)], 1, window=self._places[-1])

    def finish(self) -> None:
        """GDAL writes the last tiles on closing, and cannot report a failure then."""
        self._raster.close()
        with self.writing(AftermapError), Datasets(str(self._staged)).borrow() as written:
            if sum(int(written.read(1, window=place).sum()) for place in self._places) != self._total:
                raise OSError("it came out incomplete")

    def deliver(self) -> None:
        with self.writing():
            self.move_in([self._staged], [Path(f"{self.path}{suffix}") for suffix in (".aux.xml", ".ovr")])
