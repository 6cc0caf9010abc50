"""What `buildings` and `ruptures` share: one orthophoto, a mosaic, or a batch that outlives a bad file."""

import argparse
import traceback
from pathlib import Path
from typing import Any

from ..engine.feedback import Feedback, Share
from ..errors import AftermapError, Cancelled
from .options import declare_options, destination, open_imagery, sweep_options


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("orthos", nargs="+", metavar="ORTHO", help="each gets an output of its own, OUT_<name>")
    parser.add_argument("--mosaic", action="store_true", help="treat the orthophotos as one, with one output")
    declare_options(parser)


def run(task: str, arguments: argparse.Namespace, feedback: Feedback) -> dict[str, Any]:
    places = [destination(arguments), arguments.assessed, arguments.raster]
    orthos = list(dict.fromkeys(arguments.orthos))
    if arguments.mosaic or len(orthos) == 1:
        return _map(task, orthos, places, arguments.source, arguments, feedback)
    results, failed = {}, {}
    for index, (ortho, name) in enumerate(zip(orthos, distinct_names(orthos), strict=True)):
        feedback.info(f"{index + 1} of {len(orthos)}: {ortho}")
        own = [place and _with_name(place, name) for place in places]
        try:
            share = Share(feedback, index / len(orthos), (index + 1) / len(orthos))
            results[ortho] = _map(task, [ortho], own, arguments.source or name, arguments, share)
        except Cancelled:
            raise
        except Exception as error:
            failed[ortho] = str(error) if isinstance(error, AftermapError) else traceback.format_exc()
            feedback.warning(failed[ortho])
    feedback.info(f"Mapped {len(results)} of {len(orthos)} orthophotos.")
    for ortho, cause in failed.items():
        feedback.warning(f"Not mapped: {ortho}. {cause}")
    return {"results": results, "failed": failed}


def distinct_names(paths: list[str]) -> list[str]:
    """File names, with as many of their folders as it takes: OpenDroneMap calls every orthophoto the same."""
    parts = [Path(path).absolute().with_suffix("").parts[1:] for path in paths]
    for depth in range(1, max(map(len, parts)) + 1):
        names = ["_".join(part[-depth:]) for part in parts]
        if len({name.casefold() for name in names}) == len(names):
            return names
    return [f"{part[-1]}_{number}" for number, part in enumerate(parts, 1)]


def _with_name(place: str, name: str) -> str:
    file, mark, layer = place.partition("|layername=")
    path = Path(file)
    return f"{path.parent / path.stem}_{name}{path.suffix}{mark}{layer}"


def _map(
    task: str, orthos: list[str], places: list[Any], source: str, arguments: argparse.Namespace, feedback: Feedback
) -> dict[str, Any]:
    from ..engine.pipeline import Destinations, map_imagery

    with open_imagery(orthos, arguments) as imagery:
        result = map_imagery(imagery, task, Destinations(*places), sweep_options(arguments), feedback, source)
    feedback.info(f"Written to {result['output']}")
    return result
