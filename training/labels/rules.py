"""The options and limits that every source of labels shares."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from ...errors import AftermapError
from ...schema import BUILDINGS, GRADES, RUPTURES
from .spellings import Spellings

MAX_LABELS = 1_000_000
RUPTURE_CLASSES = ("rupture",)


@dataclass(frozen=True)
class LabelOptions:
    # Without a task, lines are ruptures and polygons are buildings.
    task: str | None = None
    field: str | None = None
    mapping: str = ""
    classes: Sequence[str] = ()
    # Every object in the imagery is labelled.
    complete: bool = False
    # Only some objects are labelled, even inside the area.
    partial: bool = False
    # A polygon layer. Only the labels in it are used, and they are complete there.
    area: str | None = None

    def spellings(self, task: str) -> Spellings:
        return Spellings(self.classes or GRADES if task == BUILDINGS else RUPTURE_CLASSES, self.mapping)


def check_count(count: int, where: str) -> None:
    if count > MAX_LABELS:
        raise AftermapError(f"{where} holds {count:,} objects, and the limit is {MAX_LABELS:,}. Use a part of it.")


def task_of(shapes: np.ndarray, wanted: str | None, where: str) -> str:
    """Ruptures may also be outlined as polygons, if the task says so."""
    dimensions = set(shapely.get_dimensions(shapes[~shapely.is_empty(shapes)]).tolist())
    if 0 in dimensions:
        raise AftermapError(f"{where} holds points. Buildings need outlines, and ruptures lines.")
    if 1 in dimensions and wanted == BUILDINGS:
        raise AftermapError(f"{where} holds lines, but buildings need polygons.")
    if len(dimensions) > 1 and not wanted:
        raise AftermapError(f"{where} holds both lines and polygons. Keep buildings and ruptures apart.")
    return wanted or (RUPTURES if dimensions == {1} else BUILDINGS)
