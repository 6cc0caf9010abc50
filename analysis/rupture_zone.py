"""Rupture zones: their outline, main trace and width along strike. docs/reports.md states the method."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from qgis.core import QgsGeometry, QgsLineString, QgsMultiLineString

from ..errors import AftermapError
from ..i18n import tr
from .grids import Cell, Squares, group
from .main_trace import Axis, strongest_course
from .traces import Traces

# Cracks belong to one zone while cells of this many windows connect them.
GAP_WINDOWS = 2
# Smaller groups of cracks are no zone.
SMALLEST_SHARE = 0.02
PIECES_PER_WINDOW = 10
MOST_WINDOWS = 20_000


@dataclass
class Station:
    """One window along the zone. Offsets are metres to the right of the main trace, looking along it."""

    window: int
    point: np.ndarray
    along: np.ndarray
    left: float
    right: float
    full_width: float
    crack_length: float
    # False where the main course passes no crack.
    on_cracks: bool

    @property
    def width(self) -> float:
        return self.right - self.left

    def at(self, offset: float, ahead: float = 0.0) -> np.ndarray:
        return self.point + offset * _right_of(self.along) + ahead * self.along

    def transect(self) -> QgsGeometry:
        return QgsGeometry(_line([self.at(self.left), self.at(self.right)]))


@dataclass
class Zone:
    stations: list[Station]
    window: float
    # How far the cracks reach behind the first station and beyond the last.
    tip: float

    @property
    def crack_length(self) -> float:
        return sum(station.crack_length for station in self.stations)

    @property
    def widths(self) -> np.ndarray:
        return np.array([station.width for station in self.stations])

    @property
    def length(self) -> float:
        return self.distance(self.stations[-1]) + self.tip

    def distance(self, station: Station) -> float:
        return self.tip + station.window * self.window

    def main_trace(self) -> QgsGeometry:
        lines = QgsMultiLineString()
        for run in self._runs([station for station in self.stations if station.on_cracks]):
            lines.addGeometry(_line([station.at(0, ahead) for station, ahead in run]))
        return QgsGeometry(lines)

    def outline(self) -> QgsGeometry:
        # A lone crack has no width, but must still give a polygon.
        margin = self.window / 1000
        hulls = []
        for run in self._runs(self.stations):
            sides = [[s.at(s.left - margin, ahead), s.at(s.right + margin, ahead)] for s, ahead in run]
            hulls += [QgsGeometry(_line(this + after)).convexHull() for this, after in zip(sides, sides[1:])]
        outline = QgsGeometry.unaryUnion(hulls)
        outline.convertToMultiType()
        return outline

    def _runs(self, stations: list[Station]) -> Iterator[list[tuple[Station, float]]]:
        """Unbroken stretches, as stations and distances ahead of them. Windows without cracks stay blank."""
        windows = np.array([station.window for station in stations])
        for numbers in np.split(np.arange(len(windows)), np.flatnonzero(np.diff(windows) > 1) + 1):
            run = [stations[number] for number in numbers]
            behind = self.tip if run[0] is self.stations[0] else self.window / 2
            beyond = self.tip if run[-1] is self.stations[-1] else self.window / 2
            yield [(run[0], -behind), *((station, 0.0) for station in run), (run[-1], beyond)]


def find_zones(traces: Traces, window: float, share: float) -> list[Zone]:
    """With the most cracked first. A zone's width holds this share of the crack length in each window."""
    grid = Squares(window * GAP_WINDOWS)
    Squares(window).check_count(traces.lengths.sum() / window)
    start, end = traces.pieces(window / PIECES_PER_WINDOW)
    points, weights = (start + end) / 2, np.hypot(*(end - start).T)
    cells, numbers = group(grid.cells_of(points))
    labels = _connect(cells)[numbers]
    lengths = np.bincount(labels, weights)
    ranked = np.argsort(-lengths)
    large = ranked[: max(1, int((lengths >= SMALLEST_SHARE * lengths.sum()).sum()))]
    return [_zone(start[labels == label], end[labels == label], window, share) for label in large]


def _connect(cells: list[Cell]) -> np.ndarray:
    """A label for each cell, shared by those that touch."""
    labels = dict.fromkeys(cells, -1)
    for label, seed in enumerate(cells):
        front = [seed]
        while front:
            cell = front.pop()
            if labels.get(cell) == -1:
                labels[cell] = label
                front += product(range(cell[0] - 1, cell[0] + 2), range(cell[1] - 1, cell[1] + 2))
    return np.array(list(labels.values()))


def _zone(start: np.ndarray, end: np.ndarray, window: float, share: float) -> Zone:
    points, weights = (start + end) / 2, np.hypot(*(end - start).T)
    zone = _measure(Axis.principal(np.concatenate([start, end]), np.tile(weights, 2)), points, weights, window, share)
    # The first pass is straight. Later ones follow its main trace, so that widths are taken across a bend.
    for _ in range(2):
        if len(zone.stations) > 2:
            axis = Axis.smooth(np.array([station.point for station in zone.stations]))
            zone = _measure(axis, points, weights, window, share)
    return zone


def _measure(axis: Axis, points: np.ndarray, weights: np.ndarray, window: float, share: float) -> Zone:
    along, across = axis.project(points)
    first, last = along.argmin(), along.argmax()
    low, high = along[first] - weights[first] / 2, along[last] + weights[last] / 2
    count = max(1, round((high - low) / window))
    if count > MOST_WINDOWS:
        message = tr("Windows of {size:g} m would make more than {limit:,} of them. Choose a longer window.")
        raise AftermapError(message.format(size=window, limit=MOST_WINDOWS))
    origin = (low + high - count * window) / 2
    windows = np.clip(((along - origin) // window).astype(np.int64), 0, count - 1)
    course, order, stations = strongest_course(windows, across, weights, window), np.lexsort((across, windows)), []
    for inside in np.split(order, np.flatnonzero(np.diff(windows[order])) + 1):
        number, offsets, lengths = int(windows[inside[0]]), across[inside], weights[inside]
        middle = course[number]
        for _ in range(2):
            near = abs(offsets - middle) <= window / 2
            middle = _quantiles(offsets[near], lengths[near], [0.5])[0] if near.any() else middle
        left, right = _quantiles(offsets - middle, lengths, [(1 - share) / 2, (1 + share) / 2])
        base, direction = axis.at(origin + (number + 0.5) * window)
        point = base + middle * _right_of(direction)
        totals = float(np.ptp(offsets)), float(lengths.sum())
        stations.append(Station(number, point, direction, left, right, *totals, bool(near.any())))
    return Zone(stations, window, float(origin + window / 2 - low))


def _quantiles(ascending: np.ndarray, weights: np.ndarray, shares: list[float]) -> list[float]:
    cumulative = np.cumsum(weights)
    return list(ascending[np.searchsorted(cumulative, np.multiply(shares, cumulative[-1])).clip(max=len(weights) - 1)])


def _right_of(direction: np.ndarray) -> np.ndarray:
    return np.array([direction[1], -direction[0]])


def _line(points: list[np.ndarray]) -> QgsLineString:
    return QgsLineString(*np.array(points).T.tolist())
