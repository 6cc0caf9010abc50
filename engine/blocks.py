"""Cuts a grid into blocks, and does one block's work: read, network, objects. Blocks know nothing of each other."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import cv2
import numpy as np
import shapely
from affine import Affine
from rasterio.features import rasterize

from ..schema import BUILDINGS
from .devices import Predictor
from .grid import ANCHOR, Grid, Window, outline
from .imagery import Imagery
from .tasks import Inspect, Objects, Task, Tile

BLOCK = 1024
# What one more run of a network costs, in pixels.
RUN_PIXELS = 150_000
_ORIGIN = Window(0, 0, 0, 0)


def plan_blocks(wanted: shapely.Geometry, side: int = BLOCK, offset: int = 0) -> list[Window]:
    """Equal blocks of at most this side, in rows, that cover a shape given in grid pixels."""
    if wanted.is_empty:
        return []
    whole = Window.around(wanted.bounds - np.array([offset, offset, 0, 0]), ANCHOR)
    counts = np.ceil(np.divide(whole[2:], side))
    width, height = (np.ceil(whole[2:] / counts / ANCHOR).astype(int) * ANCHOR).tolist()
    shape = -(-whole.height // height), -(-whole.width // width)
    lattice = Affine(width, 0, whole.x, 0, height, whole.y)
    touched = np.argwhere(rasterize([wanted], shape, transform=lattice, all_touched=True)).tolist()
    return [Window(whole.x + column * width, whole.y + row * height, width, height) for row, column in touched]


def cover(filled: np.ndarray, within: Window, halo: int) -> list[Window]:
    """Windows around the filled cells of a block, counted in cells of ANCHOR pixels.

    A survey's edge or a flight along a fault leaves much of a block empty, so it is cut wherever that saves work.
    """
    core = _shrunk(filled, within)
    if core.empty or filled[core.inside(_ORIGIN)].all():
        return [] if core.empty else [core]
    x, y, width, height = core
    halves = [(Window(x, y, cut, height), Window(x + cut, y, width - cut, height)) for cut in range(1, width)]
    halves += [(Window(x, y, width, cut), Window(x, y + cut, width, height - cut)) for cut in range(1, height)]

    def cost(parts: Iterable[Window]) -> int:
        sizes = (_shrunk(filled, part)[2:] for part in parts)
        return sum((across * ANCHOR + 2 * halo) * (down * ANCHOR + 2 * halo) + RUN_PIXELS for across, down in sizes)

    best = min(halves, key=cost)
    return [window for half in best for window in cover(filled, half, halo)] if cost(best) < cost([core]) else [core]


def _shrunk(filled: np.ndarray, window: Window) -> Window:
    x, y, width, height = cv2.boundingRect(filled[window.inside(_ORIGIN)])
    return Window(window.x + x, window.y + y, width, height)


@dataclass
class BlockResult:
    objects: Objects = field(default_factory=Objects)
    pieces: list[Any] = field(default_factory=list)
    assessed_pixels: int = 0
    # On request: the assessed parts in grid pixels, and the task's raster with its place and 0 for "not assessed".
    assessed: list[shapely.Geometry] = field(default_factory=list)
    raster: list[tuple[Window, np.ndarray]] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Work:
    """All that a block needs, here or in another process. Shapes are in grid pixels; None is everywhere."""

    imagery: Imagery
    grid: Grid
    predictor: Predictor
    task: Task[Any]
    # What the user asked about, and what is looked at so that objects along its edge are seen whole.
    area: shapely.Geometry | None = None
    reach: shapely.Geometry | None = None
    with_assessed: bool = False
    with_raster: bool = False

    def run(self, block: Window, check: Callable[[], None] = lambda: None) -> BlockResult:
        result = BlockResult()
        with timing(result.seconds, "read"):
            tiles = self._read(block, check)
        inspect = self.predictor.inspect and partial(_inspect_timed, self.predictor.inspect, result.seconds)
        for tile in tiles:
            check()
            with timing(result.seconds, "network"):
                maps = self.predictor(tile.pixels)
            check()
            with timing(result.seconds, "objects"):
                objects, pieces = self.task.find(tile, maps, inspect)
                result.objects += objects
                result.pieces += pieces
                self._describe(result, tile, maps[0])
        return result

    def _read(self, block: Window, check: Callable[[], None]) -> list[Tile]:
        """The parts of the block that have imagery, each with its halo."""
        halo = self.task.halo
        window = block.grown(halo)
        pixels, valid = self.imagery.read(self.grid, window, check)
        if self.reach is not None:
            valid &= _covered(self.reach, window)
        rows, columns = block.height // ANCHOR, block.width // ANCHOR
        filled = valid[block.inside(window)].reshape(rows, ANCHOR, -1).any(1).reshape(rows, columns, ANCHOR).any(2)
        tiles = []
        for cells in cover(np.asarray(filled, np.uint8), Window(0, 0, columns, rows), halo):
            x, y, width, height = (count * ANCHOR for count in cells)
            place = Window(block.x + x, block.y + y, width, height).grown(halo)
            part = place.inside(window)
            tiles.append(Tile(np.ascontiguousarray(pixels[part]), valid[part].copy(), place.x, place.y, halo))
        return tiles

    def _describe(self, result: BlockResult, tile: Tile, first_map: np.ndarray) -> None:
        core = Window(tile.x, tile.y, *tile.valid.shape[::-1]).grown(-tile.halo)
        assessed = tile.valid[tile.core]
        if self.area is not None:
            assessed = assessed & _covered(self.area, core)
        result.assessed_pixels += int(np.count_nonzero(assessed))
        if self.with_assessed and assessed.any():
            result.assessed.append(outline(assessed, core))
        if self.with_raster:
            result.raster.append((core, np.maximum(self._raster(tile, first_map)[tile.core], 1) * assessed))

    def _raster(self, tile: Tile, first_map: np.ndarray) -> np.ndarray:
        if self.predictor.card.task == BUILDINGS:
            return self.predictor.grad_cam(tile.pixels)
        return cv2.resize(first_map[..., 0], tile.valid.shape[::-1])


@contextmanager
def timing(seconds: dict[str, float], stage: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    seconds[stage] = seconds.get(stage, 0) + time.perf_counter() - start


def _inspect_timed(
    inspect: Inspect, seconds: dict[str, float], close_ups: Iterable[tuple[np.ndarray, np.ndarray]]
) -> tuple[np.ndarray, np.ndarray]:
    """A second look is taken while objects are made, and counts as the network's time."""
    before = seconds["network"]
    with timing(seconds, "network"):
        answers = inspect(close_ups)
    seconds["objects"] = seconds.get("objects", 0) - (seconds["network"] - before)
    return answers


def _covered(shape: shapely.Geometry, window: Window) -> np.ndarray:
    part = shapely.clip_by_rect(shape, *window.grown(1).bounds)
    if part.area in (0, window.grown(1).box.area):
        return np.full((window.height, window.width), part.area > 0)
    corner = Affine.translation(window.x, window.y)
    return np.asarray(rasterize([part], (window.height, window.width), transform=corner, dtype="uint8") > 0)
