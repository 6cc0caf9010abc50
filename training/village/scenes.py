"""Lays out whole villages, and damages the roofs of real towns."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
import shapely
from scipy.ndimage import find_objects

from ...schema import GRADES
from ..surveys import UNGRADED, Survey
from . import surroundings
from .canvas import Canvas, turn
from .damage import damage
from .roofs import draw_roof

# A centre and an angle.
Site = tuple[np.ndarray, float]
Draw = Callable[[Canvas, float, float], surroundings.Item]

GRADE_SHARES = (0.52, 0.14, 0.14, 0.2)
# What is drawn, how many are tried on a hectare, and the ranges of their length and width.
EXTRAS: list[tuple[Draw, float, tuple[float, float], tuple[float, float]]] = [
    (surroundings.car_park, 7, (10, 50), (8, 30)),
    (surroundings.field, 2, (15, 45), (10, 25)),
    (surroundings.greenhouse, 1.5, (15, 45), (5, 18)),
    (surroundings.tent, 6, (3, 5), (2.8, 3.8)),
    (surroundings.car, 14, (3.8, 6), (1.7, 2.1)),
]


class Village:
    """A square scene. Each method adds to it, on ground that is still free."""

    def __init__(self, rng: np.random.Generator, side: float, pixel_m: float, ground: np.ndarray | None = None) -> None:
        side_px = round(side / pixel_m)
        self.canvas = Canvas(np.empty((side_px, side_px, 3), np.uint8), pixel_m, rng)
        self.canvas.pixels[:] = surroundings.ground(self.canvas) if ground is None else ground
        self.rng, self.side = rng, side
        self.angle = rng.uniform(0, np.pi)
        self.objects = np.zeros((side_px, side_px), np.uint16)
        self.classes = [UNGRADED]
        self.taken: list[shapely.Geometry] = []

    def add_road(self) -> None:
        centre, angle = self._anywhere()
        length, width = 2 * self.side, self.rng.uniform(3, 10)
        patch, mask, _ = surroundings.road(self.canvas, length, width)
        self.canvas.place(patch, mask, centre, angle)
        self.taken.append(_plot(centre, angle, length, width))

    def add_building(self, length: float, width: float, grade: str, gap: float = 0, site: Site | None = None) -> None:
        if site := site or self._claim(length, width, gap):
            patch, mask = draw_roof(self.canvas, length, width, site[1])
            height = self.rng.uniform(0, 1) if grade == "collapsed" else self.rng.uniform(2.5, 8)
            window, roof = self.canvas.place(patch, mask, *site, height)
            _damage_alone(self.canvas, window, self.objects, roof, grade)
            self.objects[window][roof] = len(self.classes)
            self.classes.append(GRADES.index(grade))

    def add_houses(self, count: int, gap: float = 0, widths: tuple[float, float] = (3.5, 17)) -> None:
        for _ in range(count):
            width = np.exp(self.rng.uniform(*np.log(widths)))
            self.add_building(width * self.rng.uniform(1, 2), width, self.rng.choice(GRADES, p=GRADE_SHARES), gap)

    def add_sheds(self, count: int) -> None:
        for width in self.rng.uniform(2, 3.5, count):
            self.add_building(width * self.rng.uniform(1, 1.6), width, "intact")

    def add_extras(self, density: float = 1) -> None:
        for draw, per_hectare, lengths, widths in EXTRAS:
            for _ in range(self.rng.poisson(density * per_hectare * self.side**2 / 10_000)):
                self.add_extra(draw, self.rng.uniform(*lengths), self.rng.uniform(*widths))

    def add_extra(self, draw: Draw, length: float, width: float) -> None:
        if site := self._claim(length, width, 0):
            patch, mask, height = draw(self.canvas, length, width)
            self.canvas.place(patch, mask, *site, height)

    def add_trees(self, count: int) -> None:
        for across in self.rng.uniform(3, 11, count):
            # Crowns overhang their neighbours a little.
            if site := self._claim(across * 0.5, across * 0.5, 0):
                patch, mask, height = surroundings.tree(self.canvas, across, across)
                self.canvas.place(patch, mask, *site, height)

    def survey(self) -> Survey:
        everywhere = np.ones(self.objects.shape, bool)
        return Survey(self.canvas.pixels, everywhere, everywhere, self.objects, np.array(self.classes))

    def _anywhere(self) -> Site:
        angle = self.angle + self.rng.integers(2) * np.pi / 2 + self.rng.normal(0, 0.06)
        return self.rng.uniform(0.03, 0.97, 2) * self.side, angle

    def _claim(self, length: float, width: float, gap: float) -> Site | None:
        for _ in range(8):
            site = self._anywhere()
            plot = _plot(*site, length, width)
            if not shapely.dwithin(plot, np.array(self.taken, object), gap).any():
                self.taken.append(plot)
                return site
        return None


def random_village(
    rng: np.random.Generator,
    side: float,
    pixel_m: float,
    ground: np.ndarray | None = None,
    rubble: Sequence[np.ndarray] = (),
) -> Survey:
    village = Village(rng, side, pixel_m, ground)
    village.canvas.rubble = rubble
    for _ in range(rng.integers(1, 4)):
        village.add_road()
    for _ in range(rng.integers(3)):
        length, width = rng.uniform(30, 90), rng.uniform(18, 50)
        village.add_building(length, width, "intact" if rng.random() < 0.8 else "collapsed")
    if rng.random() < 0.5:
        village.add_extra(surroundings.paddies, rng.uniform(30, 70), rng.uniform(20, 50))
    village.add_houses(12)
    village.add_extras()
    village.add_houses(int(rng.integers(30, 90)))
    village.add_sheds(int(rng.integers(20)))
    village.add_trees(int(rng.integers(40)))
    return village.survey()


def damaged_town(town: Survey, rng: np.random.Generator, pixel_m: float, rubble: Sequence[np.ndarray] = ()) -> Survey:
    """Real roofs with drawn damage, so that sharp imagery is not always intact."""
    canvas, classes = Canvas(town.pixels.copy(), pixel_m, rng, rubble), town.classes.copy()
    margin = canvas.px(5)
    for number, box in enumerate(find_objects(town.objects), 1):
        if box is None:
            continue
        window = tuple(slice(max(side.start - margin, 0), side.stop + margin) for side in box)
        roof = town.objects[window] == number
        if 15 < roof.sum() * pixel_m**2 < 1200:
            classes[number] = rng.choice(len(GRADES), p=GRADE_SHARES)
            _damage_alone(canvas, window, town.objects, roof, GRADES[classes[number]])
    return Survey(cv2.copyTo(canvas.pixels, town.valid.view(np.uint8)), town.valid, town.known, town.objects, classes)


def _damage_alone(canvas: Canvas, window: tuple[slice, ...], objects: np.ndarray, roof: np.ndarray, grade: str) -> None:
    """Debris does not climb onto the neighbours' roofs."""
    view, neighbours = canvas.pixels[window], (objects[window] > 0) & ~roof
    theirs = view[neighbours]
    damage(canvas, view, roof, grade)
    view[neighbours] = theirs


def _plot(centre: np.ndarray, angle: float, length: float, width: float) -> shapely.Polygon:
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * [length / 2, width / 2]
    return shapely.Polygon(corners @ turn(angle).T + centre)
