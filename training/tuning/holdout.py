"""Sets squares of ground aside, so that a model is never checked on the neighbours of what it learnt from."""

from dataclasses import replace

import numpy as np
import shapely

from ...schema import BUILDINGS
from ..areas import clipped, mostly_in, overlap, size
from ..cells import cells_touching, squares
from ..labels.statements import BACKGROUND, NOWHERE, UNKNOWN, Labels
from ..labels.tiles import SIDE

HELD_SHARE = 0.2
FEWEST_OBJECTS = 5
ENOUGH_SQUARES = 15
SMALLEST_SIDE = 128
LINE_STEP = 32
TRIES = 300


def held_out_area(labels: Labels) -> shapely.Geometry:
    """About a fifth of each kind of label. With too few labels it is empty. The same labels give the same area."""
    said = labels.select(labels.kinds != UNKNOWN)
    points, kinds = _anchors(said)
    if 0 < len(points) < FEWEST_OBJECTS:
        return NOWHERE
    side = SIDE
    while side > SMALLEST_SIDE and len(np.unique(points // side, axis=0)) < ENOUGH_SQUARES:
        side //= 2
    ground = cells_touching(shapely.get_parts(shapely.buffer(labels.complete, -1)), side)
    cells, owner = np.unique(np.r_[(points // side).astype(int), ground], axis=0, return_inverse=True)
    if len(np.unique(owner[: len(points)] if len(points) else owner)) < 2:
        return NOWHERE
    # The first column counts completely labelled ground, and the others each kind of label.
    counts = np.zeros((len(cells), len(labels.classes) - BACKGROUND + 1))
    np.add.at(counts, (owner, np.r_[kinds - BACKGROUND + 1, np.zeros(len(ground), int)]), 1)
    area = shapely.union_all(squares(cells[_fairest(counts)], side))
    return _with_whole_buildings(area, said.shapes) if labels.task == BUILDINGS else area


def held_out(labels: Labels, area: shapely.Geometry) -> Labels:
    """The labels in the area. Where some are complete, only those are judged."""
    if not labels.is_partial:
        area = overlap(area, labels.complete)
    labels = replace(labels, shapes=shapes_in(labels.shapes, area), complete=NOWHERE if labels.is_partial else area)
    return labels.select(size(labels.shapes) > 0)


def shapes_in(shapes: np.ndarray, area: shapely.Geometry) -> np.ndarray:
    """Lines are cut at the area's edge. A polygon stays whole, or becomes empty."""
    lines = shapely.get_dimensions(shapes) == 1
    return np.where(lines, clipped(shapes, area), np.where(mostly_in(shapes, area), shapes, NOWHERE))


def _anchors(labels: Labels) -> tuple[np.ndarray, np.ndarray]:
    """A point in each building, and points along each crack, with their kinds."""
    if labels.task == BUILDINGS:
        return shapely.get_coordinates(shapely.point_on_surface(labels.shapes)), labels.kinds
    steps = (shapely.length(labels.shapes) // LINE_STEP).astype(int) + 1
    owner = np.repeat(np.arange(len(steps)), steps)
    along = (np.arange(len(owner)) - (steps.cumsum() - steps)[owner] + 0.5) / steps[owner]
    paths = np.where(shapely.get_dimensions(labels.shapes) == 2, shapely.boundary(labels.shapes), labels.shapes)
    return shapely.get_coordinates(shapely.line_interpolate_point(paths[owner], along, normalized=True)), labels.kinds[
        owner
    ]


def _fairest(counts: np.ndarray) -> np.ndarray:
    """The rows, among some random choices, that come nearest to the held share of every column."""
    counts = counts[:, counts.any(0)]
    rng = np.random.default_rng(0)
    choices = [rng.permutation(len(counts))[: max(1, round(HELD_SHARE * len(counts)))] for _ in range(TRIES)]
    shares = np.array([counts[rows].sum(0) for rows in choices]) / counts.sum(0)
    return choices[((shares - HELD_SHARE) ** 2).sum(1).argmin()]


def _with_whole_buildings(area: shapely.Geometry, shapes: np.ndarray) -> shapely.Geometry:
    """Moves the edge round each building that it crosses."""
    crossed = shapes[shapely.STRtree(shapes).query(area.boundary, "intersects")]
    inside = shapely.intersects(area, shapely.point_on_surface(crossed))
    return area.union(shapely.union_all(crossed[inside])).difference(shapely.union_all(crossed[~inside]))
