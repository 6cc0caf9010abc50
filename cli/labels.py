"""The options that say how labels are read, for `train` and `evaluate`."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import AftermapError

if TYPE_CHECKING:
    from ..training.label_rules import LabelOptions


def declare_labels(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the labels")
    add = group.add_argument
    add("--area", metavar="VECTOR", help="use only the labels in these polygons; they are complete there")
    add("--field", metavar="NAME", help="the field that holds the grade (default: damage)")
    add("--grades", default="", metavar="MAPPING", help='what values mean, as in "1=intact,2=slight,tree=background"')
    add("--classes", default="", metavar="A,B", help="your own classes, instead of the four grades")
    add = group.add_mutually_exclusive_group().add_argument
    add("--complete", action="store_true", help="every object is labelled")
    add("--partial", action="store_true", help="only some objects are labelled")


def label_options(
    arguments: argparse.Namespace, task: str | None = None, classes: Sequence[str] = ()
) -> "LabelOptions":
    from ..training.label_rules import LabelOptions
    from ..training.spellings import split_list

    return LabelOptions(
        task=task,
        field=arguments.field,
        mapping=arguments.grades,
        classes=split_list(arguments.classes) or classes,
        complete=arguments.complete,
        partial=arguments.partial,
        area=arguments.area,
    )


def refuse_overwriting(outputs: Sequence[str | Path | None], inputs: Sequence[str | Path | None]) -> None:
    """Only layers of different names may share a file."""
    from ..engine.vectors import split_layer

    seen = [split_layer(source) for source in inputs if source]
    for path, layer in (split_layer(output) for output in outputs if output):
        for other, name in seen:
            apart = path.suffix.lower() == ".gpkg" and layer and name and layer.lower() != name.lower()
            if path.resolve() == other.resolve() and not apart:
                raise AftermapError(f"{path} is also an input or another output of this run. Choose another name.")
        seen.append((path, layer))
