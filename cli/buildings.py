"""Find buildings and grade their damage."""

import argparse
from typing import Any

from ..engine.feedback import Feedback
from ..schema import BUILDINGS
from . import mapping


def declare(parser: argparse.ArgumentParser) -> None:
    mapping.declare(parser)
    parser.add_argument("--gradcam", dest="raster", metavar="TIF", help="also write what the model looked at")


def run(arguments: argparse.Namespace, feedback: Feedback) -> dict[str, Any]:
    return mapping.run(BUILDINGS, arguments, feedback)
