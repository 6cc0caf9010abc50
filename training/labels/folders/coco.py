"""COCO's format: one JSON file for many pictures, with outlines as polygons or as run lengths."""

from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ..spellings import plain
from .pictures import MAX_PICTURE_PIXELS, Picture, points_of, polygon_of, stated_size


def read_coco(document: dict[str, Any], path: Path) -> list[Picture]:
    names = _by_id(document["categories"], "categories")
    pictures = {
        key: Picture(path, str(image["file_name"]), stated_size(image.get("width"), image.get("height")))
        for key, image in _by_id(document["images"], "images").items()
    }
    for annotation in document["annotations"]:
        picture, category = pictures.get(plain(annotation["image_id"])), names.get(plain(annotation["category_id"]))
        if picture is None or category is None:
            raise ValueError(f"annotation {annotation.get('id')} refers to an image or category that is not listed")
        if not annotation.get("segmentation"):
            raise ValueError(f"annotation {annotation.get('id')} has no outline, and a box is not enough")
        shape = _geometry(annotation["segmentation"])
        # Some tools flag every painted mask as a crowd, so one connected region is still one object.
        crowd = plain(annotation.get("iscrowd")) in ("1", "true") and shapely.get_num_geometries(shape) > 1
        picture.shapes.append(shape)
        picture.names.append(None if crowd else str(category["name"] or ""))
    return list(pictures.values())


def _by_id(entries: list[dict[str, Any]], what: str) -> dict[str, dict[str, Any]]:
    listed = {plain(entry["id"]): entry for entry in entries}
    if len(listed) < len(entries):
        raise ValueError(f"two of its {what} have the same id")
    return listed


def _geometry(segmentation: Any) -> shapely.Geometry:
    if isinstance(segmentation, dict):
        counts = segmentation["counts"]
        runs = np.array(_unpack(counts) if isinstance(counts, str) else counts, np.int64)
        return _run_outline(runs, *map(int, segmentation["size"]))
    rings = segmentation if isinstance(segmentation[0], list) else [segmentation]
    return shapely.union_all([polygon_of(points_of(ring)) for ring in rings])


def _run_outline(runs: np.ndarray, rows: int, columns: int) -> shapely.Geometry:
    """Runs go down each column in turn, starting with background. No mask of the whole picture is made."""
    if rows * columns > MAX_PICTURE_PIXELS or (runs < 0).any() or sum(runs.tolist()) != rows * columns:
        raise ValueError("the run lengths of a mask do not add up to its size")
    ends = runs.cumsum().tolist()
    strips = [
        (column, max(start - column * rows, 0), column + 1, min(end - column * rows, rows))
        for start, end in zip(ends[::2], ends[1::2], strict=False)
        if end > start
        for column in range(start // rows, (end - 1) // rows + 1)
    ]
    return shapely.union_all(shapely.box(*np.reshape(strips, (-1, 4)).T)).simplify(0)


def _unpack(text: str) -> list[int]:
    """Each number is signed, five bits a letter, and from the fourth on is a difference from the last but one."""
    runs: list[int] = []
    value = shift = 0
    for letter in text:
        bits = ord(letter) - 48
        value, shift = value | (bits & 31) << shift, shift + 5
        if shift > 40:
            raise ValueError("a run length of a mask is too long")
        if not bits & 32:
            signed = value - (1 << shift) if bits & 16 else value
            runs.append(signed + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    return runs
