"""From building and core maps to polygons that are smooth and never overlap. Coordinates are pixels."""

import cv2
import numpy as np
import shapely

SQUARE = np.ones((3, 3), np.uint8)
CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
# Cores are trained three pixels inside their outlines. The rest reaches corners and narrow wings.
GROWTH_PX = 7
# Neighbours' contours lie three pixels apart, and smoothing moves each by at most the sum of these two.
TOLERANCE_PX = 1.0
HALF_PIXEL = 0.5


def lift_faint_cores(core: np.ndarray, faint: int, clear: int) -> np.ndarray:
    """The higher threshold parts neighbours. A faint core that holds no two clear ones has none to part, and counts."""
    count, faint_labels = cv2.connectedComponents((core > faint).view(np.uint8), connectivity=4)
    is_clear = cv2.morphologyEx((core > clear).view(np.uint8), cv2.MORPH_OPEN, SQUARE)
    clear_count, clear_labels = cv2.connectedComponents(is_clear, connectivity=4)
    holder, inside = np.zeros(clear_count, int), is_clear.view(bool)
    holder[clear_labels[inside]] = faint_labels[inside]
    lift = np.where(np.bincount(holder, minlength=count) < 2, clear - faint, 0).astype(np.uint8)
    lift[0] = 0
    return cv2.add(core, lift.take(faint_labels.astype(np.intp)))


def separate(building: np.ndarray, core: np.ndarray, largest_annex: float) -> np.ndarray:
    """A mask in which each core has grown into its building, with a two-pixel gap wherever two meet."""
    seeds = cv2.morphologyEx(cv2.bitwise_and(core, building), cv2.MORPH_OPEN, SQUARE)
    labels = cv2.connectedComponents(seeds, connectivity=4)[1].astype(np.uint16)
    for step in range(GROWTH_PX):
        free = building & (labels == 0)
        cv2.copyTo(cv2.dilate(labels, CROSS if step % 2 else SQUARE), free, labels)
    labels = _with_annexes(labels, largest_annex)
    territory = cv2.copyTo(labels, (labels > 0).view(np.uint8), cv2.dilate(labels, SQUARE))
    # Subtracting one wraps "no building" round to the largest number, so that erosion passes over it.
    uncontested = cv2.dilate(territory, SQUARE) - 1 == cv2.erode(territory - 1, SQUARE)
    return cv2.morphologyEx((uncontested & (labels > 0)).view(np.uint8), cv2.MORPH_OPEN, SQUARE)


def _with_annexes(labels: np.ndarray, largest: float) -> np.ndarray:
    """A porch or a stair tower is no building of its own. It joins the house with which it shares the longest wall."""
    flat, pairs = labels.ravel(), []
    for step in (1, labels.shape[1]):
        one, other = flat[:-step], flat[step:]
        wall = np.flatnonzero((one != other) & (one > 0) & (other > 0))
        # The end of a row does not touch the start of the next.
        wall = wall[(wall + step) % labels.shape[1] >= wall % labels.shape[1]]
        pairs += [(one[wall], other[wall]), (other[wall], one[wall])]
    parts, neighbours = np.concatenate(pairs, 1).astype(np.int64)
    count = int(flat.max()) + 1
    small = cv2.calcHist([labels], [0], None, [count], [0, count]).ravel() <= largest
    walls, lengths = np.unique((parts * count + neighbours)[small[parts] & ~small[neighbours]], return_counts=True)
    annexes, houses = np.divmod(walls[np.argsort(lengths, kind="stable")], count)
    owners = np.arange(count, dtype=labels.dtype)
    owners[annexes] = houses
    return owners.take(labels)


def trace(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each region's outline through the centres of its edge pixels, and a raster of their numbers from 1."""
    count, labels = cv2.connectedComponents(mask, connectivity=8)
    contours, hierarchy = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    outlines = np.full(count - 1, shapely.Polygon(), object)
    kept = [index for index, contour in enumerate(contours) if len(contour) > 2]
    if kept:
        points = np.concatenate([contours[index] for index in kept])[:, 0]
        lengths = np.array([len(contours[index]) for index in kept])
        rings = shapely.linearrings(points + HALF_PIXEL, indices=np.repeat(np.arange(len(kept)), lengths))
        x, y = points[np.cumsum(lengths) - 1].T
        owners, is_hole = labels[y, x] - 1, hierarchy[0, kept, 3] >= 0
        order = np.lexsort((is_hole, owners))
        shapely.polygons(rings[order], indices=owners[order], out=outlines)
    return shapely.make_valid(outlines, method="structure", keep_collapsed=False), labels


def smooth(outlines: np.ndarray, smallest_hole: float) -> np.ndarray:
    """Single polygons without the pixel staircase, moved out from the centres of their edge pixels to the edges."""
    outlines = outlines.copy()
    # Parts that meet at a corner become one polygon, and stay inside their own pixels.
    parted = shapely.get_type_id(outlines) != shapely.GeometryType.POLYGON
    outlines[parted] = [_largest_part(shape.buffer(0.01, join_style="bevel")) for shape in outlines[parted]]
    holed = shapely.get_num_interior_rings(outlines) > 0
    outlines[holed] = [_without_small_holes(shape, smallest_hole) for shape in outlines[holed]]
    # The first vertex steers simplification, so it must not depend on where a block's edge fell.
    simple = shapely.simplify(shapely.normalize(outlines), TOLERANCE_PX)
    return shapely.buffer(simple, HALF_PIXEL, join_style="mitre", mitre_limit=2)


def _largest_part(shape: shapely.Geometry) -> shapely.Polygon:
    return max(shapely.get_parts(shape), key=shapely.area)


def _without_small_holes(shape: shapely.Polygon, smallest: float) -> shapely.Polygon:
    return shapely.Polygon(shape.exterior, [ring for ring in shape.interiors if shapely.Polygon(ring).area >= smallest])
