"""The working grid: the pixels that a network sees, square on the ground, laid out in the orthophoto's own CRS."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely
from affine import Affine
from rasterio.features import shapes

from .ground import Ground, Shapes, moved

# The grid's corner is a multiple of this many pixels from the CRS's origin. Every network's stride divides it,
# so a network meets the same ground in the same phase whatever part of a survey it is given.
ANCHOR = 64
# Scales are rounded to this ratio, so that a crop, whose centre lies elsewhere, still gets the same grid.
SCALE_STEP = 1.01
# Pixels this close to what is asked for are taken as they are.
TOLERANCE = 1.02
# Axes of the CRS are kept when they are this near to east and north, which saves a rotation.
MAX_TURN = np.tan(np.radians(10))


class Window(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @classmethod
    def around(cls, bounds: Sequence[float], multiple: int = 1) -> "Window":
        """The smallest window with edges on this multiple that holds (left, top, right, bottom)."""
        scaled = np.round(np.divide(bounds, multiple), 6)
        left, top, right, bottom = (int(edge) * multiple for edge in (*np.floor(scaled[:2]), *np.ceil(scaled[2:])))
        return cls(left, top, right - left, bottom - top)

    @property
    def bounds(self) -> tuple[int, int, int, int]:
        return self.x, self.y, self.x + self.width, self.y + self.height

    @property
    def box(self) -> shapely.Polygon:
        return shapely.box(*self.bounds)

    @property
    def empty(self) -> bool:
        return self.width <= 0 or self.height <= 0

    def grown(self, margin: int) -> "Window":
        return Window(self.x - margin, self.y - margin, self.width + 2 * margin, self.height + 2 * margin)

    def overlap(self, other: "Window") -> "Window":
        x, y = max(self.x, other.x), max(self.y, other.y)
        right, bottom = min(self.bounds[2], other.bounds[2]), min(self.bounds[3], other.bounds[3])
        return Window(x, y, max(right - x, 0), max(bottom - y, 0))

    def inside(self, outer: "Window") -> tuple[slice, slice]:
        """The rows and columns that this window takes in an array of the outer one."""
        x, y = self.x - outer.x, self.y - outer.y
        return slice(y, y + self.height), slice(x, x + self.width)


@dataclass(frozen=True)
class Grid:
    # From grid pixels to the CRS.
    transform: Affine
    width: int
    height: int
    pixel_m: float
    ground: Ground

    @property
    def window(self) -> Window:
        return Window(0, 0, self.width, self.height)

    def to_crs(self, geometries: Shapes) -> Shapes:
        return moved(geometries, self.transform)

    def to_pixels(self, geometries: Shapes) -> Shapes:
        return moved(geometries, ~self.transform)


def working_grid(native: Affine, outline: shapely.Geometry, ground: Ground, pixel_m: Sequence[float]) -> Grid:
    """A grid over the outline, as near to the native pixels as the range of sizes allows."""
    to_metres = _steady(ground.jacobians(shapely.get_coordinates(outline.envelope.centroid))[0])
    axes = np.reshape(native[:6], (2, 3))[:, :2]
    (east, skew_x), (skew_y, north) = to_metres @ axes
    size = float(np.sqrt(abs(east * north - skew_x * skew_y)))
    square = skew_x == skew_y == 0 and east > 0 and 1 / TOLERANCE < -north / east < TOLERANCE
    if square and pixel_m[0] / TOLERANCE <= size <= pixel_m[-1] * TOLERANCE:
        # Any fraction would do, except those on which round origins fall.
        whole = np.floor(np.linalg.solve(axes, (native.c, native.f)) + 0.37)
        lattice = native @ Affine.translation(*-(whole % ANCHOR))
    else:
        size = float(np.clip(size, pixel_m[0], pixel_m[-1]))
        (a, b), (d, e) = np.linalg.inv(to_metres) * (size, -size)
        lattice = Affine(a, b, 0, d, e, 0)
    window = Window.around(shapely.bounds(moved(outline, ~lattice)), ANCHOR)
    return Grid(lattice @ Affine.translation(window.x, window.y), window.width, window.height, size, ground)


def outline(mask: np.ndarray, window: Window) -> shapely.Geometry:
    """Along the edges of the pixels, so that the outlines of neighbouring windows meet."""
    if mask.all():
        return window.box
    found = shapes(mask.astype(np.uint8), mask, transform=Affine.translation(window.x, window.y))
    return shapely.MultiPolygon([shapely.geometry.shape(polygon) for polygon, _ in found])


def _steady(jacobian: np.ndarray) -> np.ndarray:
    """The Jacobian with its scales and directions rounded."""
    lengths = SCALE_STEP ** np.round(np.log(np.linalg.norm(jacobian, axis=0)) / np.log(SCALE_STEP))
    east, north = directions = jacobian / np.linalg.norm(jacobian, axis=0)
    upright = east[0] > 0 and north[1] > 0 and abs(north[0]) < MAX_TURN * east[0]
    if upright and abs(directions[:, 0] @ directions[:, 1]) < TOLERANCE - 1:
        return np.diag(lengths)
    return np.round(directions, 2) * lengths
