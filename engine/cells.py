"""A raster at a reduced resolution, decoded once in cells that neighbouring blocks and threads share."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future
from functools import partial
from itertools import product

import cv2
import numpy as np
from affine import Affine

from .bands import Bands
from .datasets import Datasets
from .grid import Window

# RGB bytes and a mask of 0 and 255, which is None where every pixel is imagery.
Cell = tuple[np.ndarray, np.ndarray | None]

CACHE_BYTES = 64 << 20
MAX_CACHE_BYTES = 1 << 30
STRIP_PIXELS = 4 << 20


class CellCache:
    def __init__(self) -> None:
        self.budget = CACHE_BYTES
        self._cells: OrderedDict[Hashable, Future[Cell]] = OrderedDict()
        self._sizes: dict[Hashable, int] = {}
        self._held = 0
        self._lock = threading.Lock()

    def claim(self, key: Hashable, size: int, decode: Callable[[], Cell]) -> Future[Cell]:
        """Decodes the cell, unless another thread has done so or is at it."""
        with self._lock:
            if key in self._cells:
                self._cells.move_to_end(key)
                return self._cells[key]
            cell = self._cells[key] = Future()
            self._sizes[key] = size
            self._held += size
            while self._held > self.budget:
                self._held -= self._sizes.pop(self._cells.popitem(last=False)[0])
        try:
            cell.set_result(decode())
        except BaseException as error:
            cell.set_exception(error)
            raise
        return cell

    def clear(self) -> None:
        with self._lock:
            self._cells.clear()
            self._sizes.clear()
            self._held = 0


class Level:
    """One overview, or the raster itself, halved as often as `shrink` allows along each axis."""

    def __init__(self, datasets: Datasets, bands: Bands, shrink: np.ndarray, cache: CellCache) -> None:
        self.datasets, self._bands, self._cache = datasets, bands, cache
        self._across, self._down = (1 << max(int(np.log2(factor)), 0) for factor in shrink)
        with datasets.borrow() as dataset:
            self._source = Window(0, 0, dataset.width, dataset.height)
            block_rows, block_columns = dataset.block_shapes[0]
        self.window = Window(0, 0, -(-dataset.width // self._across), -(-dataset.height // self._down))
        self.to_source = Affine.scale(self._across, self._down)
        self._striped = block_columns >= dataset.width > block_rows
        if self._striped:
            rows = max(min(STRIP_PIXELS // dataset.width, 512), block_rows)
            self._cell = self.window.width, -(-rows // self._down)
        else:
            self._cell = _cell_side(block_columns, self._across), _cell_side(block_rows, self._down)

    def read(self, window: Window, check: Callable[[], None]) -> tuple[np.ndarray, np.ndarray]:
        """RGB bytes and a mask of 0 and 255. The window may reach beyond the raster."""
        if self._striped:
            # Every block of a row needs the same strips.
            row_bytes = 4 * self.window.width * (window.height + 2 * self._cell[1])
            self._cache.budget = max(self._cache.budget, min(row_bytes, MAX_CACHE_BYTES))
        cells = {}
        for place in self._places(window):
            check()
            size = 4 * place.width * place.height
            cells[place] = self._cache.claim((self, place), size, partial(self._decode, place))
        pixels = np.zeros((window.height, window.width, 3), np.uint8)
        valid = np.zeros(pixels.shape[:2], np.uint8)
        for place, cell in cells.items():
            shared = place.overlap(window)
            colours, mask = cell.result()
            pixels[shared.inside(window)] = colours[shared.inside(place)]
            valid[shared.inside(window)] = 255 if mask is None else mask[shared.inside(place)]
        return pixels, valid

    def _places(self, window: Window) -> Iterator[Window]:
        if not (inside := window.overlap(self.window)).empty:
            left, top, right, bottom = inside.bounds
            width, height = self._cell
            for y, x in product(range(top - top % height, bottom, height), range(left - left % width, right, width)):
                yield Window(x, y, width, height).overlap(self.window)

    def _decode(self, place: Window) -> Cell:
        whole = Window(*np.multiply(place, (self._across, self._down) * 2).tolist())
        with self.datasets.borrow() as dataset:
            pixels, valid = self._bands.read(dataset, whole.overlap(self._source))
        if valid is not None:
            valid = cv2.threshold(self._reduced(valid, place), 254, 255, cv2.THRESH_BINARY)[1]
        return self._reduced(pixels, place), valid

    def _reduced(self, image: np.ndarray, place: Window) -> np.ndarray:
        below, right = place.height * self._down - image.shape[0], place.width * self._across - image.shape[1]
        if below or right:
            image = cv2.copyMakeBorder(image, 0, below, 0, right, cv2.BORDER_REPLICATE)
        # OpenCV averages by twos several times as fast as by any other factor.
        while image.shape[:2] != (place.height, place.width):
            size = max(image.shape[1] // 2, place.width), max(image.shape[0] // 2, place.height)
            image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
        return image


def _cell_side(tile: int, factor: int) -> int:
    """Whole tiles of the file, so that none is decoded twice, and enough pixels to be worth a call."""
    return max(min(max(tile, 512), 4096) // factor, 64 if factor > 8 else 256)
