"""Score a result layer against a reference."""

import argparse
import json
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ..engine.feedback import Feedback
from ..errors import AftermapError
from ..schema import BUILDINGS
from .labels import declare_labels, label_options
from .options import declare_imagery, open_imagery, positive

ERROR_FIELDS = {"error": str, "reference": str, "result": str, "confidence": float}
FINEST_TOLERANCE = 0.005


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("result", metavar="RESULT", help="buildings or ruptures that were mapped")
    add("reference", metavar="REFERENCE", help="the truth: polygons, lines or a reviewed result")
    add("-o", "--output", required=True, type=Path, metavar="HTML", help="the page of scores")
    add("--scores", type=Path, metavar="JSON", help="the same figures as JSON (default: beside the page)")
    add("--errors", metavar="VECTOR", help="misses, false alarms and wrong grades (default: <page>_errors.gpkg)")
    add("--within", metavar="ORTHO", help="compare only where this orthophoto has imagery")
    add("--tolerance", type=positive, default=0.15, metavar="M", help="how near lines must be (default: 0.15 m)")
    add("--result-name", metavar="NAME", help="what the page calls the result (default: its file's name)")
    add("--reference-name", metavar="NAME", help="and the reference")
    declare_labels(parser)
    declare_imagery(parser)


def run(arguments: argparse.Namespace, listener: Feedback) -> dict[str, Any]:
    from ..engine.delivery import Output, check_distinct
    from ..engine.outputs import LayerOutput
    from ..training.evaluation import compare_pair, error_rows, read_pair, report_of
    from ..training.notes import Notes
    from ..training.pages.evaluation import evaluation_page
    from ..training.pages.figures import shown, title_of
    from ..training.pages.files import deliver_text

    feedback, places = Notes(listener), _destinations(arguments)
    with ExitStack() as stack:
        page, scores = (stack.enter_context(Output(Path(place))) for place in places[:2])
        imagery = stack.enter_context(open_imagery([arguments.within], arguments)) if arguments.within else None
        pair = read_pair(arguments.result, arguments.reference, label_options(arguments), imagery, feedback)
        kind = "MultiPolygon" if pair.labels.task == BUILDINGS else "MultiLineString"
        errors = stack.enter_context(
            LayerOutput(places[2], "errors", ERROR_FIELDS, kind, pair.crs, f"{pair.labels.task}_errors")
        )
        inputs = arguments.result, arguments.reference, arguments.area
        check_distinct([page, scores, errors], imagery.files if imagery else (), *inputs)
        feedback.progress(0.3)
        comparison = compare_pair(pair, arguments.tolerance, feedback)
        names = [
            arguments.result_name or Path(arguments.result).name,
            arguments.reference_name or Path(arguments.reference).name,
        ]
        report = report_of(pair, comparison, names, feedback.notes)
        errors.add(*error_rows(pair, comparison))
        errors.deliver()
        deliver_text(scores, json.dumps(report, indent=2))
        deliver_text(page, evaluation_page(report))
    feedback.info(f"Written to {page.path}")
    return {
        "output": str(page.path),
        "json": str(scores.path),
        "errors": errors.source,
        **{key: report[key] for key in ("task", "headline", "scores")},
        "text": "\n".join(f"{shown(name, value):>10}  {title_of(name)}" for name, value in comparison.scores.items()),
    }


def _destinations(arguments: argparse.Namespace) -> list[str]:
    page = arguments.output
    if page.suffix.lower() not in (".html", ".htm"):
        raise AftermapError(f"The output is a web page, so its name ends in .html, and {page} does not.")
    if arguments.tolerance < FINEST_TOLERANCE:
        raise AftermapError(f"The tolerance is in metres, and at least {FINEST_TOLERANCE:g}.")
    places = [
        page,
        arguments.scores or page.with_suffix(".json"),
        arguments.errors or page.with_name(f"{page.stem}_errors.gpkg"),
    ]
    return [str(place) for place in places]
