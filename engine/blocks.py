"""Cuts a grid into blocks, and does one block's work: read, network, objects. Blocks know nothing of each other."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np
import shapely
from affine import Affine
from rasterio.features import rasterize

from .devices import Predictor
from .grid import ANCHOR, Grid, Window, outline
from .imagery import Imagery
from .tasks import Objects, Task, Tile

BLOCK = 1024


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


@dataclass
class BlockResult:
    objects: Objects = field(default_factory=Objects)
    pieces: list[Any] = field(default_factory=list)
    assessed_pixels: int = 0
    # On request: the assessed part in grid pixels, and where the first map lies, with 0 for "not assessed".
    assessed: shapely.Geometry | None = None
    probability: tuple[Window, np.ndarray] | None = None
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
    with_probability: bool = False

    def run(self, block: Window, check: Callable[[], None] = lambda: None) -> BlockResult:
        clock = [time.perf_counter()]
        tile = self._read(block, check)
        clock.append(time.perf_counter())
        if tile is None:
            return BlockResult(seconds={"read": clock[1] - clock[0]})
        check()
        maps = self.predictor(tile.pixels)
        clock.append(time.perf_counter())
        check()
        result = BlockResult(*self.task.find(tile, maps))
        self._describe(result, tile, maps[0])
        clock.append(time.perf_counter())
        result.seconds = dict(zip(("read", "network", "objects"), np.diff(clock).tolist(), strict=True))
        return result

    def _read(self, block: Window, check: Callable[[], None]) -> Tile | None:
        """The block with its halo, shrunk to the imagery in it."""
        halo = self.task.halo
        window = block.grown(halo)
        pixels, valid = self.imagery.read(self.grid, window, check)
        if self.reach is not None:
            valid &= _covered(self.reach, window)
        x, y, width, height = cv2.boundingRect(valid[block.inside(window)].view(np.uint8))
        if not width:
            return None
        core = Window.around(Window(block.x + x, block.y + y, width, height).bounds, ANCHOR)
        part = core.grown(halo).inside(window)
        return Tile(np.ascontiguousarray(pixels[part]), valid[part].copy(), core.x - halo, core.y - halo, halo)

    def _describe(self, result: BlockResult, tile: Tile, first_map: np.ndarray) -> None:
        core = Window(tile.x, tile.y, *tile.valid.shape[::-1]).grown(-tile.halo)
        assessed = tile.valid[tile.core]
        if self.area is not None:
            assessed = assessed & _covered(self.area, core)
        result.assessed_pixels = int(np.count_nonzero(assessed))
        if self.with_assessed and result.assessed_pixels:
            result.assessed = outline(assessed, core)
        if self.with_probability:
            probability = cv2.resize(first_map[..., 0], tile.valid.shape[::-1])[tile.core]
            result.probability = core, np.maximum(probability, 1) * assessed


def _covered(shape: shapely.Geometry, window: Window) -> np.ndarray:
    part = shapely.clip_by_rect(shape, *window.grown(1).bounds)
    if part.area in (0, window.grown(1).box.area):
        return np.full((window.height, window.width), part.area > 0)
    corner = Affine.translation(window.x, window.y)
    return np.asarray(rasterize([part], (window.height, window.width), transform=corner, dtype="uint8") > 0)
