"""Rupture traces as arrays of straight segments, with their strikes, lengths and density."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from qgis.core import QgsFeatureSource, QgsFeedback, QgsGeometry

from ..schema import PENDING, REJECTED
from .features import rows, word
from .grids import Cell, Squares, group
from .ground import Ground, round_up

WKB_LINE_HEADER = 9


@dataclass
class Traces:
    """Rows of x and y on the ground. Each part of a multipart line is a trace."""

    ground: Ground
    geometries: list[QgsGeometry]
    start: np.ndarray
    end: np.ndarray
    # The number of each segment's trace, rising from 0.
    trace: np.ndarray
    reviews: Counter[str]
    models: set[str]

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.hypot(*(self.end - self.start).T)

    @cached_property
    def trace_lengths(self) -> np.ndarray:
        return np.bincount(self.trace, self.lengths)

    def strikes(self, whole_traces: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Strikes and the length that has each: of every segment, or of every trace from tip to tip."""
        if not whole_traces:
            return self.ground.strike(self.start, self.end), self.lengths
        numbers = np.arange(len(self.trace_lengths))
        first, last = np.searchsorted(self.trace, numbers), np.searchsorted(self.trace, numbers, "right") - 1
        return self.ground.strike(self.start[first], self.end[last]), self.trace_lengths

    def pieces(self, longest: float) -> tuple[np.ndarray, np.ndarray]:
        """The starts and ends of the segments, each divided evenly into pieces no longer than this."""
        counts = np.ceil(self.lengths / longest).astype(np.int64)
        segment = np.repeat(np.arange(len(counts)), counts)
        step = ((self.end - self.start) / counts[:, None])[segment]
        rank = np.arange(len(segment)) - (np.cumsum(counts) - counts)[segment]
        start = self.start[segment] + step * rank[:, None]
        return start, start + step


def read_traces(sources: Sequence[QgsFeatureSource], ground: Ground, feedback: QgsFeedback) -> Traces:
    """Without the rejected ones."""
    geometries, reviews, models = [], Counter[str](), set()
    for source in sources:
        for geometry, (review, model) in rows(source, ("review", "model"), ground, feedback):
            reviews[word(review) or PENDING] += 1
            models.add(str(model or ""))
            if word(review) != REJECTED:
                geometries.append(geometry)
    lines = [line for geometry in geometries for line in vertices(geometry)]
    points = np.concatenate([np.empty((0, 2)), *lines])
    line = np.repeat(np.arange(len(lines)), [len(line) for line in lines])
    real = (line[:-1] == line[1:]) & (points[:-1] != points[1:]).any(axis=1)
    trace = np.unique(line[:-1][real], return_inverse=True)[1]
    return Traces(ground, geometries, points[:-1][real], points[1:][real], trace, reviews, models - {""})


def vertices(geometry: QgsGeometry) -> list[np.ndarray]:
    """Rows of x and y for each part of a line. Reading the WKB is many times faster than asking for each vertex."""
    parts = []
    for part in geometry.constParts():
        line = part.curveToLine()
        numbers = np.frombuffer(line.asWkb().data(), offset=WKB_LINE_HEADER)
        parts.append(numbers.reshape(-1, 2 + line.is3D() + line.isMeasure())[:, :2])
    return parts


@dataclass
class Rose:
    """The length in each equal bin of strike from 0 to 180 degrees."""

    lengths: np.ndarray
    mean_strike: float
    # 1 when all strikes agree, 0 when no direction is preferred.
    alignment: float

    @classmethod
    def of(cls, strikes: np.ndarray, lengths: np.ndarray, bins: int = 18) -> Rose:
        # Doubled angles make 1 and 179 degrees neighbours.
        resultant = np.average(np.exp(2j * np.radians(strikes)), weights=lengths)
        histogram = np.histogram(strikes, bins, (0, 180), weights=lengths)[0]
        return cls(histogram, math.degrees(np.angle(resultant)) / 2 % 180, float(abs(resultant)))

    @property
    def edges(self) -> np.ndarray:
        return np.linspace(0, 180, len(self.lengths) + 1)


def length_classes(lengths: np.ndarray) -> tuple[list[float], list[int]]:
    """Edges at 0 and then 1, 2, 5, 10 and so on, and the number of traces from each edge up to the next."""
    edges = [0.0, round_up(max(float(np.percentile(lengths, 1)), 0.01) * 1.001)]
    while edges[-1] <= lengths.max():
        edges.append(round_up(edges[-1] * 1.5))
    return edges, np.histogram(lengths, edges)[0].tolist()


def length_per_cell(traces: Traces, grid: Squares) -> dict[Cell, float]:
    """Exact: each segment is cut where it crosses the side of a cell."""
    grid.check_count(traces.lengths.sum() / grid.size)
    start, end = traces.pieces(grid.size)
    step, first, last = end - start, grid.cells_of(start), grid.cells_of(end)
    # A piece this short crosses at most one side in x and one in y.
    crossings = np.divide((first + last) / 2 * grid.size - start, step, out=np.ones_like(step), where=first != last)
    cuts = np.column_stack([np.zeros(len(start)), np.sort(crossings, axis=1), np.ones(len(start))])
    lengths = np.diff(cuts) * np.hypot(*step.T)[:, None]
    piece, part = np.nonzero(lengths > 1e-9)
    middles = start[piece] + step[piece] * ((cuts[piece, part] + cuts[piece, part + 1]) / 2)[:, None]
    cells, numbers = group(grid.cells_of(middles))
    return dict(zip(cells, np.bincount(numbers, lengths[piece, part]).tolist()))
