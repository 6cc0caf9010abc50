"""labelme's format: one JSON file for each picture."""

from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ....engine.grid import Window, outline
from .pictures import Picture, open_image, points_of, polygon_of, stated_size


def read_labelme(document: dict[str, Any], path: Path) -> list[Picture]:
    """Shapes with the same label and group are one object."""
    groups: dict[tuple[str, object], list[shapely.Geometry]] = {}
    for number, shape in enumerate(document["shapes"]):
        group = shape.get("group_id")
        label = "" if shape["label"] is None else str(shape["label"])
        groups.setdefault((label, number if group is None else str(group)), []).append(_geometry(shape))
    size = stated_size(document.get("imageWidth"), document.get("imageHeight"))
    shapes = [shapely.union_all(parts) for parts in groups.values()]
    file_name = str(document.get("imagePath") or "")
    return [Picture(path, file_name, size, shapes, [label for label, _ in groups], document.get("imageData"))]


def _geometry(shape: dict[str, Any]) -> shapely.Geometry:
    points, kind = points_of(shape["points"]), str(shape.get("shape_type") or "polygon").strip().lower()
    if kind in ("polygon", "rotation", "oriented_rectangle"):
        return polygon_of(points)
    if kind == "rectangle":
        return shapely.box(*points.min(0), *points.max(0))
    if kind == "circle":
        return shapely.Point(points[0]).buffer(np.hypot(*(points[1] - points[0])))
    if kind in ("line", "linestrip"):
        return shapely.LineString(points if len(points) > 1 else None)
    if kind == "mask":
        with open_image(str(shape["mask"])) as mask:
            left, top = points.min(0).astype(int).tolist()
            return outline(np.asarray(mask.convert("L")) > 0, Window(left, top, *mask.size))
    raise ValueError(f"the shape {shape['label']!r} is a {kind!r}, where an outline or a line is needed")
