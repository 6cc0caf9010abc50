"""Grades footprints that the user brings, in place of the outlines that the network would draw."""

from dataclasses import dataclass

import cv2
import numpy as np
import shapely

from ..cards import Card
from ..schema import GRADES
from .building_evidence import (
    PIXELS,
    STRIDE,
    Settings,
    graded_fields,
    mean_building,
    no_evidence,
    presence,
    sum_evidence,
)
from .buildings import LEAST_RUIN, Buildings
from .close_ups import LONGEST_PX, Sitter, look_again
from .tasks import Inspect, Objects, Tile

# Footprints lie metres off their roofs, so pixels have more say the further inside they are, up to this depth.
FULL_SAY_M = 4.0
LEAST_COVER = 0.5
# With less roof than this in sight, a footprint may hold trees, a landslide or bare ground.
LEAST_BUILDING = 0.1
SURE_BUILDING = 0.4


@dataclass(frozen=True)
class Sighting:
    """What one block saw of some footprints."""

    indices: np.ndarray
    evidence: np.ndarray


class Grading:
    """A task that makes no objects: it collects evidence, and `fields` answers for every footprint at the end."""

    halo = Buildings.halo

    def __init__(self, card: Card, pixel_m: float, footprints: np.ndarray, confidence: float | None = None) -> None:
        """The footprints are valid polygons in grid pixels. They may overlap, or be empty or None."""
        self.classes = card.classes
        self.settings = Settings(**card.settings)
        self.least_confidence = confidence or 0
        self.full_say = FULL_SAY_M / pixel_m / STRIDE
        self.footprints = shapely.STRtree(footprints)
        self.evidence = no_evidence(len(footprints), len(card.classes))

    def find(
        self, tile: Tile, maps: tuple[np.ndarray, ...], inspect: Inspect | None = None
    ) -> tuple[Objects, list[Sighting]]:
        height, width = tile.valid.shape
        indices = self.footprints.query(shapely.box(tile.x, tile.y, tile.x + width, tile.y + height))
        if not len(indices):
            return Objects(), []
        counted = np.zeros_like(tile.valid)
        counted[tile.core] = tile.valid[tile.core]
        shapes = shapely.transform(self.footprints.geometries[indices], lambda xy: xy - (tile.x, tile.y) - 0.5)
        halved = shapely.transform(shapes, lambda xy: xy / STRIDE)
        cells = [self._cells(shape, counted[::STRIDE, ::STRIDE]) for shape in halved]
        owners = np.repeat(np.arange(len(cells)), [len(rows) for rows, _, _ in cells])
        rows, columns, say = (np.concatenate(column) for column in zip(*cells, strict=True))
        evidence = sum_evidence(owners, len(indices), rows * STRIDE, columns * STRIDE, tile, maps, self.settings, say)
        if inspect:
            look_again(evidence, _sitters(shapes, evidence[:, PIXELS] > 0), tile, inspect)
        return Objects(), [Sighting(indices, evidence)]

    def join(self, pieces: list[Sighting], done_above: float) -> tuple[Objects, list[Sighting]]:
        for piece in pieces:
            self.evidence[piece.indices] += piece.evidence
        return Objects(), []

    @property
    def with_imagery(self) -> np.ndarray:
        """Whether enough of each footprint was seen to grade it."""
        area = np.nan_to_num(shapely.area(self.footprints.geometries)).clip(1)
        return self.evidence[:, PIXELS] * STRIDE**2 / area >= LEAST_COVER

    def fields(self) -> dict[str, np.ndarray]:
        """One row for each footprint. One that was not assessed has no grade, probabilities or confidence."""
        fields = graded_fields(self.evidence, self.classes, self.settings)
        building, second_look = mean_building(self.evidence), presence(self.evidence, 0)
        building = np.maximum(building, SURE_BUILDING * second_look * (second_look > 0.5))
        fields["confidence"] = (fields["confidence"] * (building / SURE_BUILDING).clip(max=1)).round(3)
        ruin = np.isin(fields["damage"], GRADES[2:]) & (presence(self.evidence) >= LEAST_RUIN)
        nothing_in_sight = (building < LEAST_BUILDING) & ~ruin
        ungraded = ~self.with_imagery | nothing_in_sight | (fields["confidence"] < self.least_confidence)
        for name in fields.keys() - {"cut"}:
            fields[name][ungraded] = None
        return fields

    def _cells(self, shape: shapely.Geometry, counted: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows and columns of the counted cells under a shape, and the say of each."""
        bounds = shapely.bounds(shape)
        left, top = (np.floor(bounds[:2]) - 1).clip(0).astype(int)
        right, bottom = np.minimum(np.ceil(bounds[2:]) + 2, counted.shape[::-1]).astype(int)
        mask = _filled(shape, left, top, right, bottom)
        depth = cv2.distanceTransform(mask, cv2.DIST_L2, 3)
        rows, columns = np.nonzero(mask & counted[top:bottom, left:right])
        return rows + top, columns + left, (depth[rows, columns] / self.full_say).clip(max=1)


def _sitters(shapes: np.ndarray, seen: np.ndarray) -> list[Sitter]:
    bounds = shapely.bounds(shapes).round().astype(int) + np.array([0, 0, 1, 1])
    rows = np.flatnonzero(seen & ((bounds[:, 2:] - bounds[:, :2]).max(1) <= LONGEST_PX))
    return [Sitter(row, _filled(shapes[row], *bounds[row]).view(bool), *bounds[row, :2]) for row in rows.tolist()]


def _filled(shape: shapely.Geometry, left: int, top: int, right: int, bottom: int) -> np.ndarray:
    mask = np.zeros((max(bottom - top, 1), max(right - left, 1)), np.uint8)
    rings = shapely.get_rings(shapely.get_parts(shapely.get_parts(shape)))
    points = [((shapely.get_coordinates(ring) - (left, top)) * 8).round().astype(np.int32) for ring in rings]
    return cv2.fillPoly(mask, points, 1, shift=3)
