"""Damage per zone."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from qgis.core import QgsFeature, QgsFeatureSource, QgsFeedback, QgsGeometry, QgsPoint

from ..schema import GRADES
from .buildings import Building
from .coverage import Coverage
from .features import check, large_polygon, plain, valid
from .grids import Cell, Hexagons, fitting_size, group
from .ground import Ground

HEAVY = GRADES[2:]
DEFAULT_WEIGHTS = dict(zip(GRADES, (0.0, 0.2, 0.7, 1.0)))
UNGRADED = "ungraded"
HEXAGONS_ACROSS, SMALLEST_HEXAGON_M = 20, 50


@dataclass
class Tally:
    """Counts and areas by class. The class of a building that was not assessed is the empty string."""

    counts: Counter[str]
    areas: dict[str, float]
    reviewed: int

    @classmethod
    def of(cls, buildings: Sequence[Building]) -> Tally:
        areas: dict[str, float] = defaultdict(float)
        for building in buildings:
            areas[building.damage] += building.outline.area()
        counts = Counter(building.damage for building in buildings)
        return cls(counts, areas, sum(building.reviewed for building in buildings))

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    def mean(self, weights: Mapping[str, float]) -> float | None:
        """Over the graded buildings. None without any, or if one has a class without a weight."""
        graded = {name: count for name, count in self.counts.items() if name}
        if not graded or not graded.keys() <= weights.keys():
            return None
        return sum(weights[name] * count for name, count in graded.items()) / sum(graded.values())

    @property
    def heavy(self) -> int:
        return sum(self.counts[grade] for grade in HEAVY)

    @property
    def heavy_share(self) -> float | None:
        return self.mean({grade: float(grade in HEAVY) for grade in GRADES})


class Columns:
    """The fields of a summary and their values. Every name fits a Shapefile."""

    def __init__(self, classes: Sequence[str], weights: Mapping[str, float]) -> None:
        self.classes, self.weights = [*classes, ""], weights
        self.types: dict[str, type] = {"zone": str, "buildings": int}
        for prefix, kind in (("n_", int), ("m2_", float)):
            for number, name in enumerate(self.classes):
                short = f"{prefix}{name or UNGRADED}"[:10]
                self.types[f"{prefix}class{number}" if short in self.types else short] = kind
        self.types.update(sev_share=float, dmg_index=float, reviewed=float, assessed=float)

    def values(self, zone: Zone) -> list[Any]:
        if zone.unseen:
            # Zeros would read as "no damage".
            return [zone.name, *[None] * (len(self.types) - 2), 0.0]
        tally = Tally.of(zone.buildings)
        counts = [tally.counts[name] for name in self.classes]
        areas = [round(tally.areas[name], 1) for name in self.classes]
        reviewed = tally.reviewed / tally.total if zone.buildings else None
        shares = tally.heavy_share, tally.mean(self.weights), reviewed, zone.assessed
        return [zone.name, tally.total, *counts, *areas, *(share and round(share, 6) for share in shares)]


@dataclass
class Zone:
    name: str
    outline: QgsGeometry
    buildings: list[Building]
    # The share of its area; None if that is unknown.
    assessed: float | None
    # The user's own feature, which a hexagon does not have.
    feature: QgsFeature | None = None

    @property
    def unseen(self) -> bool:
        return self.assessed == 0 and not self.buildings


def user_zones(
    buildings: Sequence[Building],
    source: QgsFeatureSource,
    name_field: str,
    ground: Ground,
    coverage: Coverage | None,
    feedback: QgsFeedback,
) -> list[Zone]:
    features, to_ground = list(source.getFeatures()), ground.from_crs(source.sourceCrs())
    outlines = [valid(to_ground(large_polygon(feature.geometry()))) for feature in features]
    zones = []
    for feature, outline, members in zip(features, outlines, _in_zones(_positions(buildings), outlines, feedback)):
        name = plain(feature[name_field]) if name_field else feature.id()
        assessed = coverage.share_of(outline) if coverage else None
        zones.append(
            Zone("" if name is None else str(name), outline, [buildings[i] for i in members], assessed, feature)
        )
    return zones


def hexagon_zones(
    buildings: Sequence[Building], size: float | None, coverage: Coverage | None, feedback: QgsFeedback
) -> list[Zone]:
    """The cells that hold a building or were looked at, numbered from the north-west."""
    points = _positions(buildings)
    grid = Hexagons(size or fitting_size(points, coverage, HEXAGONS_ACROSS, SMALLEST_HEXAGON_M))
    cells, numbers = group(grid.cells_of(points))
    members: dict[Cell, list[Building]] = defaultdict(list)
    for building, number in zip(buildings, numbers.tolist()):
        members[cells[number]].append(building)
    shares = grid.shares(coverage, feedback) if coverage else {}
    return [
        Zone(str(number), grid.polygon(cell), members[cell], shares.get(cell, 0.0) if coverage else None)
        for number, cell in enumerate(sorted({*cells, *shares}, key=lambda cell: (-cell[1], cell[0])), 1)
    ]


def _positions(buildings: Sequence[Building]) -> np.ndarray:
    points = [building.point().asPoint() for building in buildings]
    return np.array([(point.x(), point.y()) for point in points]).reshape(-1, 2)


def _in_zones(points: np.ndarray, zones: Sequence[QgsGeometry], feedback: QgsFeedback) -> Iterator[list[int]]:
    """The numbers of each zone's points. Zones may overlap, but a point on a border goes to the first side only."""
    by_x = np.argsort(points[:, 0])
    x, y = points[by_x].T
    placed = np.zeros(len(points), bool)
    for zone in zones:
        check(feedback)
        if zone.isEmpty():
            yield []
            continue
        box, engine = zone.boundingBox(), QgsGeometry.createGeometryEngine(zone.constGet())
        engine.prepareGeometry()
        first, last = np.searchsorted(x, box.xMinimum()), np.searchsorted(x, box.xMaximum(), "right")
        near = first + np.flatnonzero((y[first:last] >= box.yMinimum()) & (y[first:last] <= box.yMaximum()))
        inside = [i for i in near if (engine.contains if placed[i] else engine.intersects)(QgsPoint(x[i], y[i]))]
        placed[inside] = True
        yield by_x[inside].tolist()
