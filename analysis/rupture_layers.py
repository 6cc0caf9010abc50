"""The layers that the rupture statistics give."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from qgis.core import QgsCoordinateReferenceSystem, QgsFeedback, QgsVectorLayer

from .coverage import Coverage
from .grids import Squares
from .rupture_zone import Zone
from .tables import memory_layer
from .traces import Traces, length_per_cell

# Dividing by a sliver of assessed ground would give any density at all.
SMALLEST_SHARE = 0.05
ZONE_FIELDS = {"zone": int, "length_m": float, "strike_deg": float, "width_med": float, "width_max": float}


class RuptureLayers:
    def __init__(self, traces: Traces, zones: Sequence[Zone], crs: QgsCoordinateReferenceSystem) -> None:
        self.traces, self.zones, self.crs = traces, zones, crs
        self.restore = traces.ground.to_crs(crs)

    def density(self, grid: Squares, coverage: Coverage | None, feedback: QgsFeedback) -> QgsVectorLayer:
        """A cell without cracks appears only where the ground is known to have been looked at."""
        lengths = length_per_cell(self.traces, grid)
        shares = grid.shares(coverage, feedback) if coverage else {}
        rows = []
        for cell in sorted({*lengths, *shares}):
            metres, share = lengths.get(cell, 0.0), shares.get(cell, 0.0) if coverage else None
            seen = grid.cell_area * (max(share, SMALLEST_SHARE) if share else 1)
            rows.append((self.restore(grid.polygon(cell)), [metres / seen, metres, share and round(share, 4)]))
        return memory_layer("Polygon", self.crs, {"density": float, "length_m": float, "assessed": float}, rows)

    def outlines(self) -> QgsVectorLayer:
        rows = []
        for number, zone in enumerate(self.zones, 1):
            outline = zone.outline()
            values = [*self._facts(number, zone), round(zone.crack_length, 2), round(outline.area(), 1)]
            rows.append((self.restore(outline), values))
        return memory_layer("MultiPolygon", self.crs, {**ZONE_FIELDS, "cracks_m": float, "area_m2": float}, rows)

    def main_traces(self) -> QgsVectorLayer:
        rows = [(self.restore(zone.main_trace()), self._facts(n, zone)) for n, zone in enumerate(self.zones, 1)]
        return memory_layer("MultiLineString", self.crs, ZONE_FIELDS, rows)

    def widths(self) -> QgsVectorLayer:
        rows = []
        for number, zone in enumerate(self.zones, 1):
            for station in zone.stations:
                metres = zone.distance(station), station.width, station.full_width, station.crack_length
                rows.append((self.restore(station.transect()), [number, *(round(value, 2) for value in metres)]))
        types = {"zone": int, "along_m": float, "width_m": float, "spread_m": float, "cracks_m": float}
        return memory_layer("LineString", self.crs, types, rows)

    def _facts(self, number: int, zone: Zone) -> list[float]:
        ends = zone.stations[0].at(0, -zone.tip), zone.stations[-1].at(0, zone.tip)
        strike = self.traces.ground.strike(ends[0][None], ends[1][None]).item()
        measures = zone.length, strike, np.median(zone.widths), zone.widths.max()
        return [number, *(round(float(value), 2) for value in measures)]
