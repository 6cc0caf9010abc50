"""Show versions, the device and a self-test, to paste into a bug report."""

import argparse
import platform
from importlib.metadata import version
from typing import Any

from ..cards import bundled_models, read_card
from ..engine.feedback import Feedback
from ..schema import BUILDINGS
from .options import device

PACKAGES = ("torch", "timm", "numpy", "scipy", "rasterio", "pyogrio", "pyproj", "shapely")


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", type=device, default="auto", metavar="D", help="the device to test")


def run(arguments: argparse.Namespace, feedback: Feedback) -> dict[str, Any]:
    import cv2
    import rasterio

    from ..engine.devices import choose_device, load_predictor
    from ..engine.threads import usable_cores
    from .selftest import self_test

    chosen = choose_device(arguments.device, feedback)
    facts = {
        "System": f"{platform.platform()}, {usable_cores()} cores",
        "Python": platform.python_version(),
        **{name: version(name) for name in PACKAGES},
        "OpenCV": cv2.__version__,
        "GDAL": rasterio.__gdal_version__,
        "Models": ", ".join(read_card(path).label for path in bundled_models().values()),
        "Device": load_predictor(None, BUILDINGS, chosen).description,
        "Self-test": self_test(str(chosen), feedback),
    }
    return {"facts": facts, "text": "\n".join(f"{name}: {value}" for name, value in facts.items())}
