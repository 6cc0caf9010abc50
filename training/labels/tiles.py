"""The imagery around a user's labels, and the surveys that are made of it. Coordinates are pixels of one grid."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
import shapely
from affine import Affine
from rasterio.features import rasterize

from ...engine.feedback import Feedback
from ...engine.grid import ANCHOR, Window, outline
from ...engine.tasks import Tile
from ...errors import AftermapError
from ...schema import RUPTURES
from ..areas import clipped, overlap, size
from ..cells import cells_touching, squares
from ..cracks.targets import LINE_PIXELS
from ..surveys import UNGRADED, Survey
from .statements import BACKGROUND, UNKNOWN, Labels

# Gives a window's pixels, and where they are imagery.
Read = Callable[[Window], tuple[np.ndarray, np.ndarray]]

SIDE = 1024
HALO = 128
# How far round a label the imagery is mapped, so that what is found there is whole.
SURROUNDINGS = 64
MAX_PIXELS = 500_000_000
# Whoever draws an outline also says that the ground next to it is not that object.
MARGIN_KERNEL = np.ones((5, 5), np.uint8)
LINE_MARGIN_KERNEL = np.ones((13, 13), np.uint8)


@dataclass(frozen=True)
class LabelledTiles:
    # Their cores do not overlap.
    tiles: list[Tile]
    labels: Labels
    pixel_m: float

    @cached_property
    def imagery(self) -> shapely.Geometry:
        return shapely.union_all([outline(tile.valid[tile.core], window_of(tile).grown(-HALO)) for tile in self.tiles])

    def surveys(self) -> list[Survey]:
        tree = shapely.STRtree(self.labels.shapes)
        return [survey_of(tile, self.labels.select(np.sort(tree.query(window_of(tile).box)))) for tile in self.tiles]


def window_of(tile: Tile) -> Window:
    return Window(tile.x, tile.y, *tile.valid.shape[::-1])


def plan_cores(labels: Labels, extent: shapely.Geometry, side: int = SIDE) -> np.ndarray:
    """The (left, top, right, bottom) of what is labelled in each square of the grid, within the imagery's extent."""
    near = shapely.buffer(labels.shapes[labels.kinds != UNKNOWN], SURROUNDINGS, quad_segs=1)
    complete = extent if labels.complete is None else labels.complete
    check_size(shapely.area(shapely.intersection(complete, extent)))
    wanted = clipped(np.append(near, complete), extent)
    boxes = squares(cells_touching(wanted, side), side)
    cell, shape = shapely.STRtree(wanted).query(boxes, "intersects")
    inside = shapely.intersection(boxes[cell], wanted[shape])
    cell, bounds = cell[shapely.area(inside) > 0], shapely.bounds(inside[shapely.area(inside) > 0])
    starts = np.flatnonzero(np.diff(cell, prepend=-1))
    low = np.floor(np.minimum.reduceat(bounds[:, :2], starts) / ANCHOR)
    high = np.ceil(np.maximum.reduceat(bounds[:, 2:], starts) / ANCHOR)
    return (np.c_[low, high] * ANCHOR).astype(int)


def pixels_in(cores: np.ndarray) -> int:
    return int((cores[:, 2:] - cores[:, :2] + 2 * HALO).prod(1).sum())


def check_size(pixels: float) -> None:
    if pixels > MAX_PIXELS:
        raise AftermapError(
            f"The labelled area has {pixels / 1e6:,.0f} megapixels or more at the model's resolution, and training "
            f"holds at most {MAX_PIXELS / 1e6:g}. Use a part of it."
        )


def read_tiles(read: Read, cores: np.ndarray, feedback: Feedback) -> Iterator[Tile]:
    check_size(pixels_in(cores))
    for left, top, right, bottom in (cores + np.array([-HALO, -HALO, HALO, HALO])).tolist():
        feedback.check()
        tile = Tile(*read(Window(left, top, right - left, bottom - top)), left, top, HALO)
        if tile.valid[tile.core].any():
            yield tile


def on_imagery(labelled: LabelledTiles, feedback: Feedback) -> LabelledTiles:
    """Cuts the labels to the imagery, and leaves out objects that lie mostly off it."""
    labels = labelled.labels
    shapes = clipped(labels.shapes, labelled.imagery)
    # A long crack is still a crack where it leaves the picture; a sliver of a building cannot be graded.
    needed = np.where(labels.is_object & (shapely.get_dimensions(labels.shapes) == 2), size(labels.shapes) / 4, 0)
    kept = size(shapes) > needed
    lost = int((labels.is_object & ~kept).sum())
    complete = labelled.imagery if labels.complete is None else overlap(labels.complete, labelled.imagery)
    if not labelled.tiles or (lost and lost == labels.is_object.sum()):
        raise AftermapError("The labels do not lie on the imagery. Check that both are of one place, and their CRS.")
    if lost:
        feedback.warning(f"{lost} of {labels.is_object.sum()} labelled objects lie off the imagery and are left out.")
    slivers = (size(shapes) > 0) & ~kept
    labels = replace(labels, shapes=shapes, kinds=np.where(slivers, UNKNOWN, labels.kinds), complete=complete)
    return replace(labelled, labels=labels.select(kept | slivers))


def covered(shapes: np.ndarray | shapely.Geometry, tile: Tile) -> np.ndarray:
    """Where on the tile any of the shapes lies."""
    shapes = np.atleast_1d(np.array(shapes, object))
    near = shapes[shapely.intersects(window_of(tile).box, shapely.envelope(shapes))]
    return _burn(near, np.ones(len(near), int), tile) > 0


def _burn(shapes: np.ndarray, values: np.ndarray, tile: Tile) -> np.ndarray:
    """Later shapes lie on top."""
    shapes, lines = shapes.copy(), shapely.get_dimensions(shapes) == 1
    shapes[lines] = shapely.buffer(shapes[lines], LINE_PIXELS / 2, quad_segs=2)
    parts = shapely.clip_by_rect(shapes, *window_of(tile).bounds)
    pairs = [(part, value) for part, value in zip(parts, values.tolist(), strict=True) if part.area]
    return rasterize(pairs, tile.valid.shape, transform=Affine.translation(tile.x, tile.y), dtype="uint16")


def survey_of(tile: Tile, labels: Labels) -> Survey:
    # Small objects lie on top, or a porch would vanish under its house.
    objects = labels.select(labels.is_object)
    objects = objects.select(np.argsort(-shapely.area(objects.shapes), kind="stable"))
    if len(objects.kinds) > np.iinfo(np.uint16).max:
        raise AftermapError(f"{len(objects.kinds):,} labels lie on top of each other. Remove the copies.")
    numbers = _burn(objects.shapes, np.arange(len(objects.kinds)) + 1, tile)
    rejected = covered(labels.shapes[labels.kinds == BACKGROUND], tile)
    kernel = LINE_MARGIN_KERNEL if labels.task == RUPTURES else MARGIN_KERNEL
    known = cv2.dilate(((numbers > 0) | rejected).view(np.uint8), kernel).view(bool)
    known |= True if labels.complete is None else covered(labels.complete, tile)
    unknown = covered(labels.shapes[labels.kinds == UNKNOWN], tile)
    unknown = cv2.dilate(unknown.view(np.uint8), kernel).view(bool) & (numbers == 0)
    return Survey(tile.pixels, tile.valid, known & ~unknown & tile.valid, numbers, np.r_[UNGRADED, objects.kinds])
