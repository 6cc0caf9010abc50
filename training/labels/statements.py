"""What a user has said about some imagery, in whichever form it came."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import shapely

from ..surveys import UNGRADED

# A shape's kind is a class's number, UNGRADED or one of these.
UNKNOWN, BACKGROUND = -2, -3
NOWHERE = shapely.Polygon()


@dataclass(frozen=True)
class Labels:
    task: str
    classes: tuple[str, ...]
    shapes: np.ndarray
    kinds: np.ndarray
    # Where every object is labelled: None for everywhere, NOWHERE if only the shapes themselves are known.
    complete: shapely.Geometry | None = NOWHERE

    @property
    def is_object(self) -> np.ndarray:
        return self.kinds >= UNGRADED

    @property
    def is_partial(self) -> bool:
        return self.complete is not None and self.complete.is_empty

    @property
    def description(self) -> str:
        names = {**dict(enumerate(self.classes)), UNGRADED: "ungraded", BACKGROUND: "rejected", UNKNOWN: "not judged"}
        counts = [f"{count:,} {name}" for kind, name in names.items() if (count := (self.kinds == kind).sum())]
        return f"{'partial' if self.is_partial else 'complete'} labels of {self.task} ({', '.join(counts) or 'none'})"

    def counts(self) -> np.ndarray:
        """The number of objects in each class."""
        return np.bincount(self.kinds[self.kinds >= 0], minlength=len(self.classes))

    def select(self, chosen: np.ndarray) -> "Labels":
        return replace(self, shapes=self.shapes[chosen], kinds=self.kinds[chosen])

    def moved(self, move: Callable[[np.ndarray], np.ndarray]) -> "Labels":
        """The same labels after a function of shapely geometries, such as a change of coordinates."""
        complete = None if self.complete is None else move(np.array([self.complete]))[0]
        return replace(self, shapes=move(self.shapes), complete=complete)
