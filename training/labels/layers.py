"""Reads labels from a vector layer, which may be a reviewed result, and the orthophoto around them."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError

from ...engine.feedback import Feedback
from ...engine.grid import Grid
from ...engine.imagery import Imagery, Orthophoto
from ...engine.vectors import Layer, read_area, read_layer, split_layer
from ...errors import AftermapError
from ...schema import BUILDINGS, PENDING, REJECTED, REVIEWS, RUPTURES
from ..areas import of_dimension
from ..surveys import UNGRADED, Survey
from ..tuning.holdout import shapes_in
from .rules import LabelOptions, check_count, task_of
from .spellings import ANY_OTHER, Spellings, named, plain
from .statements import BACKGROUND, NOWHERE, UNKNOWN, Labels
from .tiles import SIDE, LabelledTiles, on_imagery, plan_cores, read_tiles

MAX_TEXT_BYTES = 500_000_000
TEXT_FORMATS = (".geojson", ".json", ".geojsonl", ".kml", ".gml", ".csv")
# Fields that identify a feature, and so are known not to hold its grade.
ID_FIELDS = ("id", "fid", "uid", "osm id", "objectid")


def read_surveys(
    orthophoto: str, layer: str, pixel_m: float, options: LabelOptions | None = None, side: int = SIDE
) -> list[Survey]:
    """The labelled parts of an orthophoto, in squares of at most `side` pixels with some overlap."""
    options, feedback = options or LabelOptions(), Feedback()
    with Orthophoto(orthophoto) as imagery:
        labels = labels_on(imagery, layer, options, feedback)
        return tiles_around(labels, imagery, imagery.grid(pixel_m), feedback, side).surveys()


def labels_on(imagery: Imagery, source: str, options: LabelOptions, feedback: Feedback) -> Labels:
    """In the imagery's CRS. They are complete only where the user says so."""
    layer = read_label_layer(source)
    labels = labels_of(layer, layer.placed_on(imagery), source, options, feedback)
    if options.area:
        area = read_area(options.area, imagery)
        inside = replace(labels, shapes=shapes_in(labels.shapes, area), complete=NOWHERE if options.partial else area)
        if outside := (shapely.is_empty(inside.shapes) & labels.is_object).sum():
            feedback.info(f"{outside:,} labelled objects lie outside the area and are not used.")
        # Part of a building may reach into the area, and that part is not ground.
        crossing = shapely.is_empty(inside.shapes) & shapely.intersects(labels.shapes, area)
        shapes, kinds = np.where(crossing, labels.shapes, inside.shapes), np.where(crossing, UNKNOWN, labels.kinds)
        labels = replace(inside, shapes=shapes, kinds=kinds).select(~shapely.is_empty(shapes))
    elif options.complete:
        labels = replace(labels, complete=None)
    if labels.is_partial and (labels.kinds == UNKNOWN).all():
        raise AftermapError(f"{source} holds no labels to learn from.")
    return labels


def tiles_around(labels: Labels, imagery: Imagery, grid: Grid, feedback: Feedback, side: int = SIDE) -> LabelledTiles:
    labels = labels.moved(grid.to_pixels)
    cores = plan_cores(labels, grid.to_pixels(imagery.footprint), side)
    tiles = list(read_tiles(partial(imagery.read, grid, check=feedback.check), cores, feedback))
    return on_imagery(LabelledTiles(tiles, labels, grid.pixel_m), feedback)


def read_label_layer(source: str) -> Layer:
    """Refuses a layer that is past the limits before reading it."""
    path, name = split_layer(source)
    if path.suffix.lower() in TEXT_FORMATS and path.is_file() and path.stat().st_size > MAX_TEXT_BYTES:
        raise AftermapError(f"{path} is larger than {MAX_TEXT_BYTES / 1e6:g} MB. Save it as a GeoPackage.")
    # Any other trouble is named by the reader.
    with suppress(DataSourceError, DataLayerError):
        check_count(pyogrio.read_info(path, layer=name or 0)["features"], source)
    layer = read_layer(source)
    check_count(len(layer.geometries), source)
    return layer


def labels_of(layer: Layer, shapes: np.ndarray, source: str, options: LabelOptions, feedback: Feedback) -> Labels:
    """`shapes` are the layer's geometries, made valid and put wherever the caller works."""
    present = ~shapely.is_empty(shapes)
    if not present.all():
        feedback.warning(f"{(~present).sum():,} features of {source} have no usable geometry and are left out.")
    task = task_of(shapes, options.task or (RUPTURES if "Line" in layer.geometry_type else None), source)
    spellings = options.spellings(task)
    reviews = reviews_of(layer, source)
    if len(reviews) and (reviews == PENDING).all():
        raise AftermapError(f"Nothing in {source} has been reviewed yet, so it holds only a model's own answers.")
    kinds = np.where(reviews == PENDING, UNKNOWN, BACKGROUND)
    said = present & ~np.isin(reviews, (PENDING, REJECTED))
    kinds[said] = _kinds(layer, said, spellings, source, options, feedback) if task == BUILDINGS or options.field else 0
    shapes = of_dimension(shapes, shapely.get_dimensions(shapes))
    return Labels(task, spellings.classes, shapes, kinds).select(present)


def column(layer: Layer, name: str) -> list[object] | None:
    """A field's values, in whatever letter case its name was saved."""
    names = [field for field in layer.fields if field == name] or [f for f in layer.fields if plain(f) == plain(name)]
    # A list of values cannot be looked up in a table, and is no grade anyway.
    return [str(v) if isinstance(v, np.ndarray) else v for v in layer.fields[names[0]].tolist()] if names else None


def reviews_of(layer: Layer, source: str) -> np.ndarray:
    """Each feature's state of review. It is empty for one that a person drew."""
    values = column(layer, "review") or [None] * len(layer.geometries)
    spelt = {value: plain(value) for value in dict.fromkeys(values)}
    if not set(spelt.values()) & set(REVIEWS):
        return np.full(len(values), "", object)
    if unknown := [value for value, state in spelt.items() if state not in (*REVIEWS, "")]:
        raise AftermapError(
            f"The field review of {source} has values that are none of {', '.join(REVIEWS)}: {named(unknown)}."
        )
    return np.array([spelt[value] for value in values], object)


def _kinds(
    layer: Layer, rows: np.ndarray, spellings: Spellings, source: str, options: LabelOptions, feedback: Feedback
) -> np.ndarray | int:
    field = options.field or _grade_field(layer, spellings, source, feedback)
    if field is None:
        return spellings.mapped.get(ANY_OTHER, 0 if len(spellings.classes) == 1 else UNGRADED)
    if (values := column(layer, field)) is None:
        raise AftermapError(f"{source} has no field {field!r}. Its fields are: {named(layer.fields) or 'none'}.")
    return spellings.kinds(list(compress(values, rows)), f"The field {field} of {source}")


def _grade_field(layer: Layer, spellings: Spellings, source: str, feedback: Feedback) -> str | None:
    """`damage`, or else the one field that holds nothing but grades. None if the layer has no grades."""
    if column(layer, "damage") is not None:
        return "damage"
    others = [field for field in layer.fields if plain(field) not in ID_FIELDS]
    fitting = [field for field in others if spellings.recognises(column(layer, field) or ())]
    if len(fitting) == 1:
        feedback.info(f"Grades are taken from the field {fitting[0]} of {source}.")
        return fitting[0]
    if not fitting and (not others or spellings.mapped.keys() == {ANY_OTHER} or len(spellings.classes) == 1):
        return None
    raise AftermapError(
        f"{source} has no field 'damage'. Name the one with the grades (--field), among {named(fitting or others)}. "
        f'If there is none, give the mapping "*={spellings.classes[0]}" or "*=ungraded" (--grades).'
    )
