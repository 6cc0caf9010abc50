"""Everything that a report says, gathered before any page is laid out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from qgis.core import QgsGeometry, QgsRasterLayer, QgsRectangle

from ..analysis.buildings import Building, classes_of, counted
from ..analysis.coverage import Coverage
from ..analysis.features import large_polygon
from ..analysis.ground import Ground, wgs84
from ..analysis.sampling import State
from ..analysis.summary import HEAVY, Tally, Zone
from ..analysis.traces import Traces
from ..cards import Card
from ..errors import AftermapError
from ..i18n import tr
from ..schema import GRADES

ZONES_LISTED = 10


class Listed(NamedTuple):
    """A damaged building. Its number is the same in the PDF, the KMZ and the CSV."""

    number: int
    building: Building
    # Longitude and latitude, unless the CRS is local.
    x: float
    y: float
    zone: str


@dataclass
class Findings:
    """None stands for what was not assessed or is not known, and never for "nothing found"."""

    title: str
    imagery: QgsRasterLayer
    ground: Ground
    # With the rejected ones.
    mapped: list[Building] | None
    traces: Traces | None
    coverage: Coverage | None
    rupture_coverage: Coverage | None
    zones: list[Zone]
    cards: Sequence[Card]

    @cached_property
    def buildings(self) -> list[Building]:
        return counted(self.mapped or [])

    @cached_property
    def classes(self) -> list[str]:
        return classes_of(self.buildings)

    @cached_property
    def tally(self) -> Tally:
        return Tally.of(self.buildings)

    @cached_property
    def states(self) -> Counter[State]:
        return Counter(State(each.predicted, each.damage, each.review, each.sample) for each in self.mapped or [])

    @cached_property
    def damaged(self) -> list[Listed]:
        """The worst first; within a grade the reviewed, then the more confident."""
        worst_first = [*GRADES[:1:-1], *self.classes[len(GRADES) :], GRADES[1]]
        rank = {name: number for number, name in enumerate(worst_first)}
        chosen = [building for building in self.buildings if building.damage in rank]
        chosen.sort(key=lambda building: (rank[building.damage], not building.reviewed, -(building.confidence or 0)))
        zone_of = {id(building): zone.name for zone in reversed(self.zones) for building in zone.buildings}
        locate = self.ground.to_crs(wgs84() if self.ground.on_earth else self.ground.crs)
        points = (locate(building.point()).asPoint() for building in chosen)
        return [
            Listed(number, building, point.x(), point.y(), zone_of.get(id(building), ""))
            for number, (building, point) in enumerate(zip(chosen, points), 1)
        ]

    @cached_property
    def worst_zones(self) -> list[Zone]:
        """Those with the most severe and collapsed buildings."""

        def rank(zone: Zone) -> tuple[int, int]:
            return -sum(building.damage in HEAVY for building in zone.buildings), -len(zone.buildings)

        return sorted(self.zones, key=rank)[:ZONES_LISTED]

    @property
    def models(self) -> list[str]:
        used = {building.model for building in self.mapped or []} | (self.traces.models if self.traces else set())
        return sorted(used - {""})

    @property
    def pixel_m(self) -> float | None:
        """None for a web service, which has no size of its own."""
        if not self.imagery.width():
            return None
        side = self.imagery.rasterUnitsPerPixelX(), self.imagery.rasterUnitsPerPixelY()
        pixel = QgsGeometry.fromRect(QgsRectangle.fromCenterAndSize(self.imagery.extent().center(), *side))
        return float(self.ground.from_crs(self.imagery.crs())(pixel).area() ** 0.5)

    @cached_property
    def extent(self) -> QgsRectangle:
        """What was assessed and found, or all of the orthophoto if that is unknown."""
        shapes = [building.outline for building in self.buildings] + (self.traces.geometries if self.traces else [])
        known = [cover.whole for cover in (self.coverage, self.rupture_coverage) if cover and cover.pieces]
        extent = bounds(shapes + known)
        if self.imagery.providerType() == "gdal" or extent.isNull():
            corners = large_polygon(QgsGeometry.fromRect(self.imagery.extent()))
            whole = self.ground.from_crs(self.imagery.crs())(corners).boundingBox()
            if not (extent.isNull() or extent.intersects(whole)):
                message = tr(
                    "The results lie outside the orthophoto {name}. Choose the one that they were mapped from."
                )
                raise AftermapError(message.format(name=self.imagery.name()))
            if not known:
                extent.combineExtentWith(whole)
        return extent


def bounds(shapes: Sequence[QgsGeometry]) -> QgsRectangle:
    extent = QgsRectangle()
    extent.setNull()
    for shape in shapes:
        extent.combineExtentWith(shape.boundingBox())
    return extent
