"""Grade existing footprints, keeping their geometry and fields.

A footprint without imagery, outside the extent or mask, or below --confidence is kept with an empty grade.
"""

import argparse
from typing import Any

from ..engine.feedback import Feedback
from .options import declare_options, destination, open_imagery, sweep_options


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ortho", metavar="ORTHO")
    parser.add_argument("footprints", metavar="FOOTPRINTS", help="a polygon layer in any CRS")
    declare_options(parser)


def run(arguments: argparse.Namespace, feedback: Feedback) -> dict[str, Any]:
    from ..engine.footprints import grade_footprints
    from ..engine.pipeline import Destinations

    places = Destinations(destination(arguments), arguments.assessed)
    with open_imagery([arguments.ortho], arguments) as imagery:
        options = sweep_options(arguments)
        result = grade_footprints(imagery, arguments.footprints, places, options, feedback, arguments.source)
    feedback.info(f"Written to {result['output']}")
    return result
