"""Prints a Markdown table. Run it on an idle machine; the first run also makes about 2 GB of inputs."""

import argparse
import sys
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

from ..engine.memory import tune_memory
from .cases import Cases, Run

STAGES = ("read", "network", "objects", "write")


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m aftermap.benchmarks", description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="the sample data, with orthos/, footprints/ and rupture/")
    add("--cases", nargs="+", choices=Cases.NAMES, default=Cases.NAMES)
    add("--peer", type=Path, help="the peer's script")
    add("--peer-python", default=sys.executable, help="a Python that has the peer's dependencies")
    add("--qgis-python", metavar="COMMAND", help="a command that starts QGIS's Python")
    add("--qgis-patches", nargs=2, type=int, default=(18, 18), help="rows and columns of 1 Mpx in QGIS's large case")
    add("--inputs", type=Path, default=user_cache_path("aftermap") / "benchmarks", help="where made inputs are kept")
    return parser.parse_args()


def cells(run: Run | None) -> list[str]:
    if run is None:
        return [""] * 5
    split = ", ".join(f"{run['seconds'].get(stage, 0):.1f}" for stage in STAGES) if "seconds" in run else ""
    count = f"{run['count']:,}" if "count" in run else ""
    return [count, f"{run['wall']:.1f}", f"{run['cpu']:.1f}", split, f"{run['peak_mb']:,.0f}"]


def main() -> None:
    arguments = parse()
    tune_memory()
    print(f"| Case | Objects | Seconds | CPU seconds | {', '.join(STAGES).capitalize()} | Peak MB | Comparison |")
    print("| --- " * 7 + "|")
    with tempfile.TemporaryDirectory() as outputs:
        cases = Cases(arguments, Path(outputs))
        for name in arguments.cases:
            for title, run, comparison in getattr(cases, name)():
                print(f"| {' | '.join([title, *cells(run), comparison])} |", flush=True)


if __name__ == "__main__":
    main()
