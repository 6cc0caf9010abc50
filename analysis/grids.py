"""Regular grids on the ground. A cell is its column and row."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
from qgis.core import QgsFeedback, QgsGeometry, QgsLineString, QgsPolygon, QgsRectangle

from ..errors import AftermapError
from ..i18n import tr
from .coverage import Coverage
from .features import check
from .ground import round_up

MAX_CELLS = 1_000_000
Cell = tuple[int, int]


class Squares:
    """Also the base of the hexagons, which differ only in these three numbers and in how a point finds its cell."""

    row_height = 1.0
    odd_row_shift = 0.0
    corners = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5), (-0.5, -0.5)])

    def __init__(self, size: float) -> None:
        self.size = size
        self.cell_area = size * size * self.row_height

    def cells_of(self, points: np.ndarray) -> np.ndarray:
        return np.floor(points / self.size + 0.5).astype(np.int64)

    def polygon(self, cell: Cell) -> QgsGeometry:
        column, row = cell
        centre = column + self.odd_row_shift * (row % 2), row * self.row_height
        x, y = ((self.corners + centre) * self.size).T.tolist()
        return QgsGeometry(QgsPolygon(QgsLineString(x, y)))

    def shares(self, coverage: Coverage, feedback: QgsFeedback) -> dict[Cell, float]:
        """The covered share of every cell that has any. Time follows the covered ground, not its bounding box."""
        self.check_count(coverage.whole.area() / self.cell_area)
        shares = {}
        for cell in {cell for piece in coverage.pieces for cell in self._near(piece)}:
            check(feedback)
            shares[cell] = coverage.share_of(self.polygon(cell))
        return {cell: share for cell, share in shares.items() if share}

    def check_count(self, cells: float) -> None:
        if cells > MAX_CELLS:
            message = tr("Cells of {size:g} m would make more than {limit:,} of them. Choose larger cells.")
            raise AftermapError(message.format(size=self.size, limit=MAX_CELLS))

    def _near(self, piece: QgsGeometry) -> Iterator[Cell]:
        box, pitch, reach = piece.boundingBox(), self.size * self.row_height, self.size * self.corners[:, 1].max()
        for row in range(math.ceil((box.yMinimum() - reach) / pitch), math.floor((box.yMaximum() + reach) / pitch) + 1):
            band = piece.clipped(QgsRectangle(box.xMinimum(), row * pitch - reach, box.xMaximum(), row * pitch + reach))
            for part in band.constParts():
                span, shift = part.boundingBox(), 0.5 - self.odd_row_shift * (row % 2)
                first, last = (math.floor(x / self.size + shift) for x in (span.xMinimum(), span.xMaximum()))
                yield from ((column, row) for column in range(first, last + 1))


class Hexagons(Squares):
    """With a corner to the north. The size is the distance between opposite sides."""

    row_height = math.sqrt(3) / 2
    odd_row_shift = 0.5
    corners = np.array([(0, -2), (1, -1), (1, 1), (0, 2), (-1, 1), (-1, -1), (0, -2)]) * (0.5, math.sqrt(3) / 6)

    def cells_of(self, points: np.ndarray) -> np.ndarray:
        x, y = (points / self.size).T
        # The nearest centre lies in the row just below the point or in the one just above.
        rows = np.floor(y / self.row_height) + np.array([[0], [1]])
        columns = np.round(x - rows % 2 / 2)
        nearest = np.hypot(columns + rows % 2 / 2 - x, rows * self.row_height - y).argmin(axis=0)
        return np.stack([np.choose(nearest, columns), np.choose(nearest, rows)], axis=1).astype(np.int64)


def fitting_size(points: np.ndarray, coverage: Coverage | None, cells_across: int, smallest: float) -> float:
    """A round cell size that gives at most this many cells across the points, stray ones apart, and the coverage."""
    low, high = np.percentile(points, [1, 99], axis=0) if len(points) else np.zeros((2, 2))
    span = max(float((high - low).max()), math.sqrt(max(coverage.whole.area(), 0)) if coverage else 0)
    return round_up(max(span / cells_across, smallest))


def group(cells: np.ndarray) -> tuple[list[Cell], np.ndarray]:
    """The distinct cells, and for each row the number of its cell among them."""
    _, first, numbers = np.unique(cells[:, 0] * 2**32 + cells[:, 1], return_index=True, return_inverse=True)
    return [(column, row) for column, row in cells[first].tolist()], numbers
