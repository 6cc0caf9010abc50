"""The ground that was looked at, so that "no damage" is never confused with "not looked at"."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import shapely

from ..errors import AftermapError
from .blocks import BlockResult, plan_blocks
from .grid import outline
from .imagery import Imagery
from .outputs import LayerOutput
from .sweep import Sweep

FIELDS = {"area_m2": float, "model": str, "source": str}
# In grid pixels: enough to straighten a staircase.
SIMPLIFICATION = 1.0


class AssessedOutput(LayerOutput):
    def __init__(self, destination: str | Path, sweep: Sweep, source: str) -> None:
        super().__init__(destination, "assessed", FIELDS, "Polygon", sweep.imagery.crs, style="assessed")
        self._grid, self._labels = sweep.grid, {"model": sweep.card.label, "source": source}
        self._parts: list[shapely.Geometry] = []

    def take(self, block: BlockResult) -> None:
        self._parts += block.assessed

    def finish(self) -> None:
        if self._parts:
            whole = shapely.disjoint_subset_union_all(shapely.get_parts(self._parts))
            polygons = self._grid.to_crs(shapely.simplify(shapely.get_parts(whole), SIMPLIFICATION))
            labels = {name: np.full(len(polygons), text, object) for name, text in self._labels.items()}
            self.add(polygons, {"area_m2": self._grid.ground.areas(polygons).round(2), **labels})
            self._parts = []
        super().finish()


def report_coverage(sweep: Sweep) -> dict[str, float]:
    """Says how much was assessed and how much was not. If nothing was, an empty map would be a lie."""
    grid, name = sweep.grid, sweep.imagery.name
    if not sweep.assessed_pixels:
        where = "" if sweep.area is None else " inside the extent or mask"
        raise AftermapError(f"{name} has no imagery{where}: every pixel is nodata, transparent, black or white.")
    raster = grid.to_pixels(sweep.imagery.outline)
    pixel_m2 = grid.ground.areas(np.array([sweep.imagery.outline]))[0] / raster.area
    asked = raster if sweep.area is None else sweep.area
    missed = asked.area - sweep.assessed_pixels
    # Whole pixels never fit a shape exactly.
    missed = missed if missed > asked.length / 2 else 0
    assessed_m2, missed_m2 = float(sweep.assessed_pixels * pixel_m2), float(missed * pixel_m2)
    whole = "the raster" if sweep.area is None else "the extent or mask"
    if missed:
        rest = f"Not assessed, for lack of imagery: {_area(missed_m2)} ({missed / asked.area:.1%} of {whole})."
        sweep.feedback.info(f"Assessed: {_area(assessed_m2)}. {rest}")
    else:
        sweep.feedback.info(
            f"Assessed: {_area(assessed_m2)}, {min(sweep.assessed_pixels / asked.area, 1):.1%} of {whole}."
        )
    return {"assessed_m2": round(assessed_m2, 1), "not_assessed_m2": round(missed_m2, 1)}


def _area(square_metres: float) -> str:
    return f"{square_metres / 10_000:,.2f} ha" if square_metres >= 10_000 else f"{square_metres:,.0f} m²"


def imagery_area(imagery: Imagery, pixel_m: float, check: Callable[[], None] = lambda: None) -> shapely.Geometry:
    """Where there is imagery, in the CRS, traced at this pixel size. It reads the whole raster."""
    grid = imagery.grid(pixel_m)
    blocks = plan_blocks(grid.to_pixels(imagery.footprint))
    parts = [outline(imagery.read(grid, block, check)[1], block) for block in blocks]
    return grid.to_crs(shapely.disjoint_subset_union_all(shapely.get_parts(parts)))
