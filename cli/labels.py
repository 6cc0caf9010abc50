"""The options that say how labels are read, for `train` and `evaluate`."""

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..training.labels.rules import LabelOptions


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
    from ..training.labels.rules import LabelOptions
    from ..training.labels.spellings import split_list

    return LabelOptions(
        task=task,
        field=arguments.field,
        mapping=arguments.grades,
        classes=split_list(arguments.classes) or classes,
        complete=arguments.complete,
        partial=arguments.partial,
        area=arguments.area,
    )
