"""Fine-tune a model on your own labels, or train a network afresh.

A run that was stopped goes on when the same command is given again.
"""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..cards import Card, model_path, read_card
from ..engine.feedback import Feedback
from ..errors import AftermapError
from ..schema import BUILDINGS, RUPTURES
from .labels import declare_labels, label_options
from .options import declare_imagery, device, open_imagery, positive

if TYPE_CHECKING:
    from ..training.labels.rules import LabelOptions
    from ..training.labels.statements import Labels
    from ..training.labels.tiles import LabelledTiles
    from ..training.tuning.starts import Start

SUFFIX = ".safetensors"


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("imagery", metavar="ORTHO", help="an orthophoto, or a labelme or COCO folder (with --pixel-size)")
    add("labels", metavar="LABELS", nargs="?", help="the orthophoto's polygons or lines, or a reviewed result")
    add("-o", "--output", required=True, type=Path, metavar="MODEL", help=f"the new model, a {SUFFIX} file")
    add("--report", type=Path, metavar="HTML", help="the page of scores (default: beside the model)")
    add("--minutes", type=positive, default=5, help="how long to train (default: 5)")
    add("--task", choices=(BUILDINGS, RUPTURES), help="by default, polygons are buildings and lines are ruptures")
    add("--device", type=device, default="auto", metavar="D", help="as for mapping (default: auto)")
    add("--source", metavar="NAME", help="what the card calls the imagery (default: its file's name)")
    add("--dry-run", action="store_true", help="only read the labels, and say what they hold")
    start = parser.add_mutually_exclusive_group().add_argument
    start("--model", metavar="M", help="the model to fine-tune (default: the task's bundled one)")
    start("--architecture", metavar="NAME", help="train this network afresh")
    add("--no-download", action="store_true", help="with --architecture: random weights, not a pretrained encoder")
    declare_labels(parser)
    declare_imagery(parser)


def run(arguments: argparse.Namespace, listener: Feedback) -> dict[str, Any]:
    from ..engine.delivery import Output, check_distinct
    from ..engine.devices import choose_device
    from ..training.notes import Notes
    from ..training.tuning.runs import TrainingRun

    feedback = Notes(listener)
    if arguments.dry_run:
        return {"text": _read(arguments, feedback)[1].labels.description}
    if arguments.output.suffix.lower() != SUFFIX:
        raise AftermapError(f"A model's file name ends in {SUFFIX}, and {arguments.output} does not.")
    page = arguments.report or arguments.output.with_suffix(".html")
    with Output(arguments.output) as output, Output(page) as report:
        parent = model_path(arguments.model) if arguments.model else ""
        check_distinct([output, report], [arguments.imagery], arguments.labels, arguments.area, str(parent))
        chosen = choose_device(arguments.device, feedback)
        start, labelled = _read(arguments, feedback)
        assumed = not (arguments.labels or arguments.complete)
        source = arguments.source or Path(arguments.imagery).resolve().name
        training = TrainingRun(start, source, arguments.minutes, chosen, feedback, assumed)
        result = training.run(labelled, output, report)
    feedback.info(f"Written to {output.path}, with its scores in {report.path}")
    return result


def _read(arguments: argparse.Namespace, feedback: Feedback) -> tuple["Start", "LabelledTiles"]:
    from ..training.labels.folders.reading import Folder
    from ..training.labels.layers import labels_on, tiles_around

    options = _options(arguments)
    if arguments.labels:
        with open_imagery([arguments.imagery], arguments) as imagery:
            labels = labels_on(imagery, arguments.labels, options, feedback)
            start = _start(arguments, labels)
            return start, tiles_around(labels, imagery, imagery.grid_for(start.model.card), feedback, start.side)
    folder = Folder(_folder_path(arguments), feedback)
    labels = folder.labels(options)
    start = _start(arguments, labels)
    return start, folder.tiles(
        labels, arguments.pixel_size, _working_pixel(arguments.pixel_size, start.model.card), start.side
    )


def _options(arguments: argparse.Namespace) -> "LabelOptions":
    """The model or architecture, if one is named, settles the task and the classes."""
    from ..training.teaching import TEACHING

    if arguments.architecture and arguments.architecture not in TEACHING:
        raise AftermapError(f"There is no architecture {arguments.architecture}. Choose from: {', '.join(TEACHING)}.")
    card = read_card(model_path(arguments.model)) if arguments.model else None
    task = card.task if card else TEACHING[arguments.architecture].task if arguments.architecture else arguments.task
    if arguments.task not in (None, task):
        raise AftermapError(f"{arguments.model or arguments.architecture} is for {task}, not for {arguments.task}.")
    return label_options(arguments, task, card.classes if card else ())


def _start(arguments: argparse.Namespace, labels: "Labels") -> "Start":
    from ..training.tuning.starts import afresh, from_parent

    if arguments.architecture:
        return afresh(arguments.architecture, labels, not (arguments.no_download or arguments.dry_run))
    return from_parent(arguments.model, labels)


def _folder_path(arguments: argparse.Namespace) -> Path:
    path = Path(arguments.imagery)
    if not (path.is_dir() or (path.suffix.lower() == ".json" and path.is_file())):
        raise AftermapError(f"{path} is no labelme or COCO folder. An orthophoto needs a layer of labels after it.")
    if not arguments.pixel_size:
        raise AftermapError(
            f"The pictures in {path} have no scale. Give the size of a pixel on the ground (--pixel-size)."
        )
    if arguments.area:
        raise AftermapError("An area cannot be laid over a folder of pictures. Leave it out.")
    return path


def _working_pixel(pixel_m: float, card: Card) -> float:
    if pixel_m > card.coarsest_m:
        raise AftermapError(f"Pixels of {pixel_m:g} m are too coarse: {card.task} need {card.coarsest_m:g} m or finer.")
    return min(max(pixel_m, card.pixel_m[0]), card.pixel_m[-1])
