"""Compares a result layer with a reference layer."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import shapely
from pyproj import CRS

from ..engine.assessed import imagery_area
from ..engine.feedback import Feedback
from ..engine.ground import reproject
from ..engine.imagery import Imagery
from ..engine.vectors import Layer
from ..errors import AftermapError
from ..schema import BUILDINGS, REJECTED, RUPTURES
from .areas import clipped, of_dimension, overlap, size
from .labels.layers import column, labels_of, read_label_layer, reviews_of
from .labels.rules import LabelOptions, task_of
from .labels.statements import NOWHERE, UNKNOWN, Labels
from .metrics.comparison import Comparison, Found
from .metrics.pixels import compare_pixels
from .metrics.scoring import compare
from .surveys import UNGRADED

SLIVER_M2 = 1
BUILDING_PIXEL_M = 0.2
EDGE_PIXEL_M = 0.05
FAR_M = 10_000


@dataclass(frozen=True)
class Plane:
    """Coordinates in metres around the layers that are compared."""

    crs: CRS | None
    unit_m: float = 1

    @classmethod
    def around(cls, *layers: Layer) -> "Plane":
        """A local projection, since a layer's own CRS may be in degrees or may stretch the ground."""
        for layer in layers:
            points = shapely.get_coordinates(layer.geometries)
            if layer.crs and not layer.crs.geodetic_crs:
                return cls(layer.crs, layer.crs.axis_info[0].unit_conversion_factor)
            if layer.crs and len(points):
                middle = shapely.points(points[[len(points) // 2]])
                x, y = shapely.get_coordinates(reproject(middle, layer.crs, CRS(4326)))[0].tolist()
                if not abs(y) <= 90:
                    raise AftermapError(
                        f"A layer's coordinates lie outside its CRS, {layer.crs.name}, so that is wrong."
                    )
                return cls(CRS(proj="laea", lon_0=x, lat_0=y, datum="WGS84"))
        return cls(None)

    def place(self, layer: Layer) -> np.ndarray:
        return shapely.transform(layer.placed_in(self.crs), lambda points: points * self.unit_m)

    def restore(self, shapes: np.ndarray, crs: CRS | None) -> np.ndarray:
        return reproject(shapely.transform(shapes, lambda points: points / self.unit_m), self.crs, crs)


@dataclass(frozen=True)
class Pair:
    """Both layers on one plane, cut to the area that is compared if there is one."""

    found: Found
    labels: Labels
    area: shapely.Geometry | None
    plane: Plane
    # The result's CRS, in which the errors are written.
    crs: CRS | None


def read_pair(result: str, reference: str, options: LabelOptions, imagery: Imagery | None, feedback: Feedback) -> Pair:
    """The reference is taken to be complete, unless it is said to be partial or is still under review."""
    said, true = read_label_layer(result), read_label_layer(reference)
    areas = [read_label_layer(options.area)] if options.area else []
    if bool(said.crs) != bool(true.crs):
        raise AftermapError(
            f"{reference if said.crs else result} has no CRS, so it cannot be laid over the other layer."
        )
    if not true.crs:
        feedback.warning("The layers have no CRS, so their coordinates are taken to be metres.")
    if imagery:
        areas.append(
            Layer(
                np.array([imagery_area(imagery, max(imagery.pixel_m, EDGE_PIXEL_M), feedback.check)]),
                {},
                imagery.crs,
                "",
            )
        )
    plane = Plane.around(true, said, *areas)
    shapes = plane.place(said), plane.place(true)
    task = _common_task((said, true), shapes, (result, reference))
    labels = labels_of(true, shapes[1], reference, replace(options, task=task), feedback)
    labels = _graded(labels, true, options, feedback)
    if (labels.kinds == UNKNOWN).any() and not (options.partial or options.complete or options.area):
        feedback.info("Part of the reference has not been judged, so it is taken to be partial.")
        options = replace(options, partial=True)
    labels = replace(labels, complete=NOWHERE if options.partial else None)
    pair = Pair(_found(said, shapes[0], result, replace(options, task=task), feedback), labels, None, plane, said.crs)
    for layer in areas:
        pair = _within(pair, shapely.union_all(of_dimension(placed := plane.place(layer), np.full(len(placed), 2))))
    _refuse_strangers(pair)
    return pair


def compare_pair(pair: Pair, tolerance: float, feedback: Feedback) -> Comparison:
    comparison = compare(pair.found, pair.labels, tolerance)
    feedback.progress(0.6)
    feedback.check()
    if pair.area is not None:
        comparison.scores["hectares"] = pair.area.area / 10_000
    if pair.labels.is_partial:
        feedback.info("The reference is partial, so results that touch none of it are not judged.")
        return comparison
    found, truth, pixel_m = pair.found, pair.labels.shapes[pair.labels.is_object], BUILDING_PIXEL_M
    if pair.labels.task == RUPTURES:
        feedback.info(f"Lines match within {tolerance:g} m, and for pixel scores they are drawn twice that wide.")
        found, truth = replace(found, shapes=shapely.buffer(found.shapes, tolerance)), shapely.buffer(truth, tolerance)
        pixel_m = tolerance / 2
    area = pair.area or shapely.convex_hull(shapely.geometrycollections(np.r_[found.shapes, truth]))
    if pair.area is None:
        feedback.info("No area was given, so pixel scores count background inside the convex hull of both layers.")
    scores, details = compare_pixels(found, truth, shapely.area(area) if area else 0, pixel_m, feedback)
    return replace(comparison, scores=comparison.scores | scores, details=comparison.details | details)


def report_of(pair: Pair, comparison: Comparison, names: list[str], notes: list[str]) -> dict[str, Any]:
    """What goes into the JSON file, and from there into the page."""
    return {
        "task": pair.labels.task,
        "result": names[0],
        "reference": names[1],
        "classes": pair.labels.classes,
        "notes": notes,
        "headline": comparison.headline,
        "scores": comparison.scores,
        "errors": {mistake.error: len(mistake.shapes) for mistake in comparison.mistakes},
        **comparison.details,
    }


def error_rows(pair: Pair, comparison: Comparison) -> tuple[np.ndarray, dict[str, Any]]:
    """The geometries and fields of the layer of errors."""
    mistakes, names = comparison.mistakes, dict(enumerate(pair.labels.classes))

    def listed(values: np.ndarray | None, shapes: np.ndarray) -> list[Any]:
        return [None] * len(shapes) if values is None else values.tolist()

    fields = {
        "error": np.array([one.error for one in mistakes for _ in one.shapes], object),
        "reference": np.array([names.get(kind) for one in mistakes for kind in listed(one.true, one.shapes)], object),
        "result": np.array([names.get(kind) for one in mistakes for kind in listed(one.said, one.shapes)], object),
        "confidence": np.array([value for one in mistakes for value in listed(one.confidence, one.shapes)], float),
    }
    return pair.plane.restore(np.concatenate([one.shapes for one in mistakes]), pair.crs), fields


def _common_task(layers: tuple[Layer, Layer], shapes: tuple[np.ndarray, np.ndarray], names: tuple[str, str]) -> str:
    tasks = {
        task_of(own, None, name) if len(own) else RUPTURES if "Line" in layer.geometry_type else None
        for layer, own, name in zip(layers, shapes, names, strict=True)
    } - {None}
    if len(tasks) > 1:
        raise AftermapError(
            f"One of {names[0]} and {names[1]} holds lines and the other polygons, so they cannot be compared."
        )
    return tasks.pop() or BUILDINGS if tasks else BUILDINGS


def _graded(labels: Labels, layer: Layer, options: LabelOptions, feedback: Feedback) -> Labels:
    no_grades = (
        len(labels.kinds) and (labels.kinds == UNGRADED).all() and column(layer, options.field or "damage") is None
    )
    if not no_grades or options.mapping or "intact" not in labels.classes:
        return labels
    feedback.warning("The reference has no grades, so every building in it is taken to be intact.")
    return replace(labels, kinds=np.full(len(labels.kinds), labels.classes.index("intact")))


def _found(layer: Layer, shapes: np.ndarray, source: str, options: LabelOptions, feedback: Feedback) -> Found:
    kinds = np.zeros(len(shapes), int)
    if options.task == BUILDINGS and len(shapes):
        if (grades := column(layer, "damage")) is None:
            raise AftermapError(
                f"{source} has no field 'damage', so it is no result. The result comes before the reference."
            )
        kinds = options.spellings(BUILDINGS).kinds(grades, f"The field damage of {source}").clip(UNGRADED)
    confidence = column(layer, "confidence")
    if confidence is None and len(shapes):
        feedback.warning(f"{source} has no field 'confidence', so its objects are ranked in their order.")
    try:
        ranks = np.nan_to_num(np.array(confidence or [1] * len(shapes), float))
    except ValueError as error:
        raise AftermapError(f"The field confidence of {source} must hold numbers: {error}.") from error
    if (rejected := reviews_of(layer, source) == REJECTED).any():
        feedback.info(f"{rejected.sum():,} rejected objects of the result are left out.")
    return Found(of_dimension(shapes, shapely.get_dimensions(shapes)), kinds, ranks).select(
        ~rejected & ~shapely.is_empty(shapes)
    )


def _within(pair: Pair, area: shapely.Geometry) -> Pair:
    area = area if pair.area is None else overlap(area, pair.area)
    if not area.area:
        raise AftermapError("The area to compare in is empty. It needs polygons that lie on the imagery.")
    found = replace(pair.found, shapes=clipped(pair.found.shapes, area))
    labels = replace(pair.labels, shapes=clipped(pair.labels.shapes, area))
    if len(labels.kinds) and not size(labels.shapes).any() and not size(found.shapes).any():
        raise AftermapError("Neither layer has anything in the area to compare in. Check its place and its CRS.")
    least = SLIVER_M2 if labels.task == BUILDINGS else 0
    return replace(
        pair,
        found=found.select(size(found.shapes) > least),
        labels=labels.select(size(labels.shapes) > least),
        area=area,
    )


def _refuse_strangers(pair: Pair) -> None:
    """Scores of zero would blame the model for a wrong file or CRS."""
    if len(pair.found.shapes) and len(pair.labels.shapes):
        one, other = (shapely.box(*shapely.total_bounds(layer.shapes)) for layer in (pair.found, pair.labels))
        if one.distance(other) > FAR_M:
            raise AftermapError(
                f"The layers lie {one.distance(other) / 1000:,.0f} km apart. Check the files, and their CRS."
            )
