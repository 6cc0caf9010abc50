"""The options that every command on an orthophoto shares."""

import argparse
import math
import re
from typing import TYPE_CHECKING

from ..schema import DEVICES

if TYPE_CHECKING:
    from ..engine.imagery import Imagery
    from ..engine.sweep import Options


def declare_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", required=True, metavar="OUT", help="a .gpkg, .shp, .geojson or .fgb file")
    add("--layer", metavar="NAME", help="the layer's name in a GeoPackage")
    add("--assessed", metavar="VECTOR", help="also write the area that was assessed")
    add("--extent", nargs=4, type=number, metavar=("XMIN", "YMIN", "XMAX", "YMAX"), help="in the orthophoto's CRS")
    add("--mask", metavar="VECTOR", help="map only inside these polygons")
    add("--confidence", type=share, metavar="C", help="leave out objects below this, from 0 to 1")
    add("--model", metavar="M", help="a bundled model's name, or a model file")
    add("--source", metavar="NAME", help="what the source field holds (default: the orthophoto's name)")
    declare_imagery(parser)
    add = parser.add_argument_group("where it runs").add_argument
    add("--device", type=device, default="auto", metavar="D", help=f"{', '.join(DEVICES)} or cuda:N (default: auto)")
    add("--float32", action="store_true", help="use full precision, even where half is faster")
    add("--scheduler", metavar="ADDRESS", help="run on this dask.distributed cluster")


def declare_imagery(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("when the orthophoto does not say, or is wrong").add_argument
    add("--crs", help="its CRS, such as EPSG:32647")
    add("--bands", nargs=3, type=int, metavar=("R", "G", "B"), help="its colour bands, counted from 1")
    add("--pixel-size", type=positive, metavar="M", help="metres on the ground per pixel")


def open_imagery(paths: list[str], arguments: argparse.Namespace) -> "Imagery":
    from ..engine.imagery import Orthophoto
    from ..engine.mosaic import Mosaic

    overrides = arguments.crs, arguments.bands, arguments.pixel_size
    return Mosaic(paths, *overrides) if len(paths) > 1 else Orthophoto(paths[0], *overrides)


def sweep_options(arguments: argparse.Namespace) -> "Options":
    from ..engine.sweep import Options

    names = "model", "device", "float32", "confidence", "extent", "mask", "scheduler"
    return Options(**{name: getattr(arguments, name) for name in names})


def destination(arguments: argparse.Namespace) -> str:
    path = arguments.output.partition("|layername=")[0]
    return f"{path}|layername={arguments.layer}" if arguments.layer else str(arguments.output)


def number(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise argparse.ArgumentTypeError(f"{text} is not a finite number")
    return value


def positive(text: str) -> float:
    if (value := number(text)) <= 0:
        raise argparse.ArgumentTypeError(f"{text} is not above zero")
    return value


def share(text: str) -> float:
    if not 0 <= (value := number(text)) <= 1:
        raise argparse.ArgumentTypeError(f"{text} is not between 0 and 1")
    return value


def device(text: str) -> str:
    if text not in DEVICES and not re.fullmatch(r"cuda:\d+", text):
        raise argparse.ArgumentTypeError(f"{text} is not one of {', '.join(DEVICES)} or cuda:N")
    return text
