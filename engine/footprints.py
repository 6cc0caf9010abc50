"""From imagery and a user's footprints to the same layer with grades."""

import hashlib
from collections.abc import Iterable
from contextlib import ExitStack, closing
from itertools import count
from typing import Any

import numpy as np
import shapely

from ..errors import AftermapError
from ..schema import BUILDINGS, building_fields
from .assessed import AssessedOutput
from .delivery import check_distinct
from .feedback import Feedback
from .finishing import common_fields
from .grading import Grading
from .imagery import Imagery
from .outputs import LayerOutput
from .pipeline import Destinations, deliver
from .sweep import Options, Sweep
from .vectors import Layer, read_layer

NAME_LENGTH = 10


def grade_footprints(
    imagery: Imagery,
    footprints: str,
    destinations: Destinations,
    options: Options | None = None,
    feedback: Feedback | None = None,
    source: str | None = None,
) -> dict[str, Any]:
    """Every feature comes out, in its order and its own CRS, whether or not it could be graded."""
    sweep = Sweep(imagery, BUILDINGS, options or Options(), feedback or Feedback())
    source = source or imagery.name
    layer = read_layer(footprints)
    placed = layer.placed_on(imagery)
    wanted = _wanted(placed, sweep, footprints)
    task = Grading(sweep.card, sweep.grid.pixel_m, wanted, sweep.options.confidence)
    ours = building_fields(sweep.card.classes)
    theirs = _beside(ours, layer, sweep.feedback)
    # Ours come first, so that a Shapefile shortens the user's long names and not these.
    types = ours | {name: values.dtype for name, values in theirs.items()}
    with ExitStack() as stack:
        kind, crs = _geometry_type(layer), layer.crs or imagery.crs
        output = stack.enter_context(LayerOutput(destinations.output, BUILDINGS, types, kind, crs, style=BUILDINGS))
        assessed = [
            stack.enter_context(AssessedOutput(path, sweep, source)) for path in [destinations.assessed] if path
        ]
        check_distinct([*assessed, output], imagery.files, footprints, sweep.options.mask)
        near = shapely.geometrycollections(wanted[~shapely.is_missing(wanted)])
        for _, block in stack.enter_context(closing(sweep.run(task, near, with_assessed=bool(assessed)))):
            for area in assessed:
                area.take(block)
        if not task.with_imagery.any():
            raise AftermapError(f"{imagery.name} has no imagery under any footprint of {footprints}.")
        fields = task.fields() | _measures(placed, sweep, source)
        output.add(layer.geometries, fields | theirs)
        deliver([*assessed, output], sweep)
    ungraded = sum(grade is None for grade in fields["damage"])
    _report(sweep.feedback, output.count, ungraded, int((~task.with_imagery).sum()))
    written = {"output": output.source} | ({"assessed": assessed[0].source} if assessed else {})
    return {**written, "count": output.count, "not_assessed": ungraded, "model": sweep.card.label}


def _wanted(placed: np.ndarray, sweep: Sweep, name: str) -> np.ndarray:
    """In grid pixels, with None for each footprint that is not to be graded."""
    polygons = shapely.area(placed) > 0
    if not polygons.any():
        raise AftermapError(f"{name} holds no polygons. Footprints are the outlines of buildings.")
    shapes = sweep.grid.to_pixels(placed)
    asked = polygons & shapely.intersects(sweep.grid.to_pixels(sweep.imagery.outline), shapes)
    if sweep.area is not None:
        shapely.prepare(sweep.area)
        asked &= shapely.intersects(sweep.area, shapely.point_on_surface(shapes))
    if not asked.any():
        where = "" if sweep.area is None else " inside the extent or mask"
        raise AftermapError(f"No footprint of {name} lies on {sweep.imagery.name}{where}. Check the CRS of both.")
    return np.where(asked, shapes, np.array(None))


def _beside(ours: Iterable[str], layer: Layer, feedback: Feedback) -> dict[str, np.ndarray]:
    """The user's fields, renamed where a name is one of ours. Vector formats ignore letter case."""
    taken = {name.lower() for name in (*ours, *layer.fields)}
    fields = {}
    for name, values in layer.fields.items():
        free = name
        if name.lower() in ours:
            numbered = (f"{name[: NAME_LENGTH - 1 - len(str(number))]}_{number}" for number in count(1))
            free = next(candidate for candidate in numbered if candidate.lower() not in taken)
            taken.add(free.lower())
            feedback.info(f"The footprints' own field {name} is kept as {free}.")
        fields[free] = values
    return fields


def _geometry_type(layer: Layer) -> str:
    """A Shapefile declares polygons, and holds multipolygons too."""
    multipart = (shapely.get_type_id(layer.geometries) == shapely.GeometryType.MULTIPOLYGON).any()
    return (
        f"Multi{layer.geometry_type}"
        if multipart and layer.geometry_type.startswith("Polygon")
        else layer.geometry_type
    )


def _measures(placed: np.ndarray, sweep: Sweep, source: str) -> dict[str, np.ndarray]:
    fields = common_fields(placed, sweep.grid, sweep.card.label, source)
    # Copies of one shape, and features without any, still need an id each.
    seen: set[str] = set()
    for index, uid in enumerate(fields["uid"]):
        if uid in seen:
            fields["uid"][index] = hashlib.blake2b(f"{uid}{index}".encode(), digest_size=8).hexdigest()
        seen.add(uid)
    areas, shaped = np.full(len(placed), np.nan), ~shapely.is_empty(placed)
    areas[shaped] = sweep.grid.ground.areas(placed[shaped]).round(2)
    return fields | {"area_m2": areas}


def _report(feedback: Feedback, total: int, ungraded: int, without_imagery: int) -> None:
    feedback.info(f"Footprints graded: {total - ungraded:,} of {total:,}.")
    if without_imagery:
        feedback.warning(
            f"Not assessed, for lack of imagery or of a polygon in the area asked for: {without_imagery:,}."
        )
    if ungraded > without_imagery:
        feedback.warning(
            f"Not assessed, because no building could be made out there: {ungraded - without_imagery:,}. "
            "Look at these: they may be under trees, or gone."
        )
