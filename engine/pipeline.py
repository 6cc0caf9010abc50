"""From imagery to a delivered layer of buildings or ruptures."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..cards import Card
from ..schema import BUILDINGS, RASTERS, RUPTURE_FIELDS, RUPTURES, building_fields
from .assessed import AssessedOutput, report_coverage
from .buildings import Buildings
from .delivery import check_distinct
from .feedback import Feedback
from .finishing import finished, within
from .imagery import Imagery
from .outputs import LayerOutput
from .raster import RasterOutput
from .ruptures import Ruptures
from .sweep import Options, Sweep
from .tasks import Task

TASKS: dict[str, Callable[[Card, float, float | None], Task[Any]]] = {BUILDINGS: Buildings, RUPTURES: Ruptures}


@dataclass(frozen=True)
class Destinations:
    output: str | Path
    assessed: str | Path | None = None
    raster: str | Path | None = None


def map_imagery(
    imagery: Imagery,
    task_name: str,
    destinations: Destinations,
    options: Options | None = None,
    feedback: Feedback | None = None,
    source: str | None = None,
) -> dict[str, Any]:
    """Says what was written where, how many objects and square metres that was, and where the time went."""
    sweep = Sweep(imagery, task_name, options or Options(), feedback or Feedback())
    source = source or imagery.name
    task = TASKS[task_name](sweep.card, sweep.grid.pixel_m, sweep.options.confidence)
    with ExitStack() as stack:
        layer = stack.enter_context(_layer(destinations.output, sweep))
        extras: dict[str, AssessedOutput | RasterOutput] = {}
        if destinations.assessed:
            extras["assessed"] = stack.enter_context(AssessedOutput(destinations.assessed, sweep, source))
        if destinations.raster:
            extras[RASTERS[task_name]] = stack.enter_context(RasterOutput(destinations.raster, sweep.grid, task_name))
        outputs = {**extras, "output": layer}
        check_distinct(outputs.values(), imagery.files, sweep.options.mask)
        results = sweep.run(task, with_assessed="assessed" in extras, with_raster=bool(destinations.raster))
        for objects, block in stack.enter_context(closing(results)):
            with sweep.timing("write"):
                objects = objects if sweep.area is None else within(objects, sweep.area)
                objects = finished(objects, sweep.grid, sweep.card.label, source)
                layer.add(objects.geometries, objects.fields)
                for extra in extras.values():
                    extra.take(block)
        coverage = report_coverage(sweep)
        deliver(list(outputs.values()), sweep)
    found = f"{task_name.capitalize()} found in {source}: {layer.count:,}."
    sweep.feedback.info(found if layer.count else f"No {task_name} were found in {source}, so the layer is empty.")
    written = {name: output.source for name, output in outputs.items()}
    return {**written, "count": layer.count, **coverage, "model": sweep.card.label, "seconds": dict(sweep.seconds)}


def deliver(outputs: Sequence[LayerOutput | RasterOutput], sweep: Sweep) -> None:
    """The result layer comes last in the list."""
    with sweep.timing("write"):
        for output in outputs:
            output.finish()
            sweep.feedback.check()
        # The layer first: it is the one that can still be refused, if it was reviewed in the meantime.
        for output in reversed(outputs):
            output.deliver()
    sweep.forget()
    sweep.feedback.progress(1)


def _layer(destination: str | Path, sweep: Sweep) -> LayerOutput:
    task = sweep.card.task
    fields, kind = (
        (building_fields(sweep.card.classes), "Polygon") if task == BUILDINGS else (RUPTURE_FIELDS, "LineString")
    )
    return LayerOutput(destination, task, fields, kind, sweep.imagery.crs, style=task)
