"""Times the summary, rupture statistics, report and review panel on generated results.

    ./run qgis_python benchmarks/results.py [COUNT...]

Prints a Markdown table of CPU and wall-clock seconds for each number of objects given (10,000 and 100,000 by default).
"""

import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from qgis.core import QgsApplication, QgsProject

import aftermap

sys.path.append(str(Path(__file__).parents[1] / "tests"))
KEYS = 40
timings = {}


@contextmanager
def timed(name, repeats=1):
    cpu, wall = time.process_time(), time.perf_counter()
    yield
    seconds = (time.process_time() - cpu) / repeats, (time.perf_counter() - wall) / repeats
    timings.setdefault(name, []).append("{:.3g} / {:.3g}".format(*seconds))


def generate(count, folder):
    """Buildings 20 m apart with 17 vertices each, and cracks of 10 vertices along the diagonal."""
    from result_layers import areas, box, buildings, line, orthophoto, ruptures, saved

    from aftermap.schema import GRADES

    rng, across = np.random.default_rng(0), int(np.ceil(count**0.5))
    side = 20 * across
    grades, sure = rng.choice(GRADES, count, p=[0.55, 0.2, 0.15, 0.1]).tolist(), rng.random(count).tolist()
    houses = [
        (box(20 * (n % across), 20 * (n // across)).densifyByCount(3), grades[n], {"confidence": sure[n]})
        for n in range(count)
    ]
    starts = rng.uniform(0, side, (count, 1)) + rng.normal(0, side / 40, (count, 2))
    cracks = [line(*points) for points in (starts[:, None] + rng.normal(0.3, 0.2, (count, 10, 2)).cumsum(1)).tolist()]
    tiles = [box(x * side / 30, y * side / 30, side / 30, side / 30) for x in range(30) for y in range(30)]
    return {
        "ortho": orthophoto(folder / "ortho.tif", side, side / 4000),
        "buildings": saved(buildings(houses), folder / "buildings.gpkg"),
        "half": saved(buildings(houses[::2]), folder / "half.gpkg"),
        "ruptures": saved(ruptures(cracks), folder / "ruptures.gpkg"),
        "assessed": saved(areas([box(0, 0, side, side).densifyByCount(500)]), folder / "assessed.gpkg"),
        "zones": saved(areas(tiles), folder / "zones.gpkg"),
    }


def time_algorithms(layers, folder):
    import processing

    def run(title, name, **parameters):
        with timed(title):
            processing.run(f"aftermap:{name}", {"ASSESSED": [layers["assessed"]], **parameters})

    out = str(folder / "out.gpkg")
    run("summary, hexagons", "summary", INPUT=[layers["buildings"]], OUTPUT=out)
    run("summary, 900 zones", "summary", INPUT=[layers["buildings"]], ZONES=layers["zones"], OUTPUT=out)
    run("summary, every building in two layers", "summary", INPUT=[layers["half"], layers["half"].source()], OUTPUT=out)
    sinks = dict.fromkeys(("DENSITY", "ZONE", "MAIN_TRACE", "WIDTHS"), out)
    run("rupturestats, all outputs", "rupturestats", INPUT=layers["ruptures"], OUTPUT=str(folder / "out.html"), **sinks)
    files = {
        name: str(folder / f"out.{suffix}") for name, suffix in [("OUTPUT", "pdf"), ("KMZ", "kmz"), ("CSV", "csv")]
    }
    run(
        "report of buildings, with KMZ and CSV", "report", INPUT=layers["ortho"], BUILDINGS=layers["buildings"], **files
    )
    run("report of ruptures", "report", INPUT=layers["ortho"], RUPTURES=layers["ruptures"], OUTPUT=files["OUTPUT"])


def time_review(layer):
    from review_window import Window

    window = Window()
    with timed("review, starting"):
        window.review(layer)
    with timed("review, one key, saved", KEYS):
        window.press(*["3"] * KEYS)
    with timed("review, undo", KEYS):
        window.press(*["Z"] * KEYS)
    with timed("review, drawing a building"):
        window.press("D")
        window.draw((50, 50), (150, 50), (150, 100))
    with timed("review, starting a random sample"):
        window.panel.order.setCurrentIndex(2)
    window.shut()


def main(counts):
    with tempfile.TemporaryDirectory() as root:
        application = QgsApplication([], True, root)
        application.initQgis()
        from processing.core.Processing import Processing

        Processing.initialize()
        plugin = aftermap.classFactory(None)
        plugin.initProcessing()
        for count in counts:
            folder = Path(tempfile.mkdtemp(dir=root))
            layers = generate(count, folder)
            time_algorithms(layers, folder)
            time_review(layers.pop("buildings"))
            layers.clear()
            QgsProject.instance().clear()
        print("| CPU / wall-clock seconds |", *(f"{count:,} objects |" for count in counts))
        print("| --- " * (len(counts) + 1) + "|")
        for name, cells in timings.items():
            print(f"| {name} |", *(f"{cell} |" for cell in cells), flush=True)
        plugin.unload()
        application.exitQgis()


if __name__ == "__main__":
    main([int(count) for count in sys.argv[1:]] or [10_000, 100_000])
