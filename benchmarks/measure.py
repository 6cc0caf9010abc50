"""Runs one command in a fresh process, and prints its figures. The clock starts after the imports."""

import json
import resource
import sys
import time
from importlib import import_module
from pathlib import Path

from ..cli.commands import parse
from ..cli.process import prepare_process
from ..engine.feedback import Feedback

MAPPING = ("engine.pipeline", "engine.mosaic")
IMPORTS = {
    "grade": (*MAPPING, "engine.footprints"),
    "evaluate": ("training.evaluation", "training.pages.evaluation"),
    "train": (*MAPPING, "training.tuning.runs"),
}


def peak_megabytes() -> float:
    """Linux's getrusage would count the parent's memory too."""
    if sys.platform == "linux":
        return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1e3
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


if __name__ == "__main__":
    prepare_process()
    for module in IMPORTS.get(sys.argv[1], MAPPING):
        import_module(f"..{module}", __package__)
    arguments = parse(sys.argv[1:])
    start, cpu = time.perf_counter(), time.process_time()
    result = arguments.run(arguments, Feedback())
    figures = {"wall": time.perf_counter() - start, "cpu": time.process_time() - cpu, "peak_mb": peak_megabytes()}
    print(json.dumps(result | figures))
