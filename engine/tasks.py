"""What the pipeline asks of a mapping task. All coordinates here are pixels of the working grid.

The grid is square on the ground, x runs east and y south, and the pixel at (0, 0) has its centre at (0.5, 0.5).
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

import numpy as np

# Runs `Network.maps` on one tile's pixels, on whichever device is in use. The maps have no batch axis.
Predict = Callable[[np.ndarray], tuple[np.ndarray, ...]]
# Runs a network's inspector on close-ups with their covers. Gives the probabilities of classes, and of a building.
Inspect = Callable[[Iterable[tuple[np.ndarray, np.ndarray]]], tuple[np.ndarray, np.ndarray]]
# The part of an object that one block saw. It must survive pickling.
Piece = TypeVar("Piece")


@dataclass(frozen=True)
class Tile:
    """A block with its halo. The corner and the sides are multiples of the network's stride."""

    # RGB bytes, black wherever `valid` is false.
    pixels: np.ndarray
    valid: np.ndarray
    x: int
    y: int
    halo: int

    @property
    def core(self) -> tuple[slice, slice]:
        """The rows and columns that this tile answers for."""
        rows, columns = self.valid.shape
        return slice(self.halo, rows - self.halo), slice(self.halo, columns - self.halo)


@dataclass(frozen=True)
class Objects:
    """Finished shapely geometries, with the fields that only the task knows. Without objects there are no fields."""

    geometries: np.ndarray = field(default_factory=lambda: np.empty(0, object))
    fields: dict[str, np.ndarray] = field(default_factory=dict)

    def __add__(self, other: "Objects") -> "Objects":
        if not len(self.geometries) or not len(other.geometries):
            return self if len(self.geometries) else other
        fields = {name: np.concatenate([values, other.fields[name]]) for name, values in self.fields.items()}
        return Objects(np.concatenate([self.geometries, other.geometries]), fields)


class Task(Protocol[Piece]):
    """Built as `Task(card, pixel_m, confidence)`; without a confidence, the card's own threshold applies."""

    # Context needed on each side of a block, a multiple of the network's stride.
    halo: int

    def find(self, tile: Tile, maps: tuple[np.ndarray, ...], inspect: Inspect | None) -> tuple[Objects, list[Piece]]:
        """The objects that lie wholly in this block, and pieces of the others. Blocks run in any order."""

    def join(self, pieces: list[Piece], done_above: float) -> tuple[Objects, list[Piece]]:
        """The objects that are whole now that every block above this y is in, and the pieces that must wait."""
