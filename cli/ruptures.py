"""Trace surface ruptures."""

import argparse
from typing import Any

from ..engine.feedback import Feedback
from ..schema import RUPTURES
from . import mapping


def declare(parser: argparse.ArgumentParser) -> None:
    mapping.declare(parser)
    parser.add_argument(
        "--probability", dest="raster", metavar="TIF", help="also write the crack probability as a GeoTIFF"
    )


def run(arguments: argparse.Namespace, feedback: Feedback) -> dict[str, Any]:
    return mapping.run(RUPTURES, arguments, feedback)
