"""Each case yields rows of the table: what ran, its figures, and how that compares with the target."""

import argparse
import json
import shlex
import subprocess
import sys
from collections.abc import Iterable, Iterator
from itertools import product, zip_longest
from pathlib import Path
from typing import Any

import pyogrio.raw
import torch

from ..cards import bundled_models, read_card
from ..schema import BUILDINGS, RUPTURES
from . import yardsticks
from .inputs import PATCH, Inputs

Run = dict[str, Any]
Rows = Iterator[tuple[str, Run | None, str]]
SUFFIXES = {"evaluate": ".html", "train": ".safetensors"}
# Of training itself. The rest of its time is what the case shows.
MINUTES = 0.1


class Cases:
    NAMES = ("peer", "cuda", "formats", "ruptures", "scale", "sparse", "qgis", "others", "models")

    def __init__(self, arguments: argparse.Namespace, outputs: Path) -> None:
        self._arguments, self._outputs = arguments, outputs
        self._inputs = Inputs(arguments.data, arguments.inputs)

    def peer(self) -> Rows:
        for name in ("orthos/namie.tif", "footprints/banepa.tif"):
            ortho = self._arguments.data / name
            theirs = self._peer(ortho, "cpu")
            for precision, options in (("fastest precision", []), ("float32", ["--float32"])):
                ours = self._run("buildings", ortho, *options)
                yield f"buildings, {ortho.stem}, {precision}", ours, _faster(ours, theirs, "the peer", 10)

    def cuda(self) -> Rows:
        if not torch.cuda.is_available():
            yield "buildings, CUDA", None, "not measured: no card"
            return
        ours = self._run("buildings", ortho := self._inputs.gigapixel(), "--device=cuda")
        rate = f"{(31 * PATCH) ** 2 / 1e9 / ours['wall'] * 60:.1f} Gpx a minute"
        yield "buildings, CUDA, 1 Gpx", ours, f"{rate}; {_faster(ours, self._peer(ortho, 'cuda:0'), 'the peer', 20)}"

    def formats(self) -> Rows:
        for compression, layout in product(("JPEG", "deflate"), ("strips", "tiles", "tiles with overviews")):
            yield self._format("buildings", compression, layout)
        for compression, layout in (("JPEG", "tiles"), ("deflate", "strips")):
            yield self._format("ruptures", compression, layout, rows=3 * PATCH)

    def ruptures(self) -> Rows:
        ortho = self._inputs.fine("JPEG", "tiles", 6)
        theirs = yardsticks.maduo((6 * PATCH) ** 2)
        for precision, options in (("fastest precision", []), ("float32", ["--float32"])):
            ours = self._run("ruptures", ortho, *options)
            yield f"ruptures, 38 Mpx, {precision}", ours, _faster(ours, theirs, "the Maduo network", 20)

    def scale(self) -> Rows:
        shapes = (4, 4), (16, 10, 10), (16, 10)
        small, thin, large = (self._run("buildings", self._inputs.town(*shape)) for shape in shapes)
        yield "a town of 17 Mpx", small, ""
        yield "168 Mpx, a tenth of it town", thin, ""
        yield "168 Mpx of town", large, f"against the small town, {_growth(large, small)}"
        yield "the same", None, f"against a tenth of the town, {_growth(large, thin)}"

    def sparse(self) -> Rows:
        sparse, packed = (self._run("buildings", ortho) for ortho in self._inputs.corridor())
        yield "409 Mpx, packed", packed, ""
        yield "the same across 200,704 px square", sparse, f"{sparse['wall'] / packed['wall']:.1f} times the time"

    def qgis(self) -> Rows:
        if not self._arguments.qgis_python:
            yield "through QGIS", None, "not measured: no --qgis-python"
            return
        small, large = self._inputs.town(1, 1), self._inputs.town(*self._arguments.qgis_patches)
        jobs = [("buildings", {"INPUT": ortho, "DEVICE": "cpu"}) for ortho in (small, small, large)]
        (_, second, inside), ours = self._in_qgis(jobs), self._run("buildings", large)
        through, stall = inside["wall"], inside["stall"]
        slower = f"{through:.1f} s through QGIS, {through / ours['wall'] - 1:+.0%} (target: +10% at most)"
        yield "many buildings", ours, f"{slower}; the main thread stalls for {stall:.2f} s at most"
        yield "1 Mpx, again in the same QGIS", None, f"{second['wall']:.2f} s in all (target: under 1 s)"

    def others(self) -> Rows:
        """The engine's other commands, on the buildings that were mapped in a small town and in a large one."""
        jobs = [job for patches in (1, 8) for job in self._other_jobs(self._inputs.town(patches, patches))]
        # Each is run once before, to start the engine and import what it needs.
        inside = self._in_qgis([job[1:3] for job in jobs[:3] + jobs])[3:] if self._arguments.qgis_python else []
        for (title, name, _, arguments), through in zip_longest(jobs, inside):
            output = self._outputs / f"ours{SUFFIXES.get(name, '.gpkg')}"
            output.unlink(missing_ok=True)
            ours = _measured(name, *arguments, "-o", output)
            against = through and f"{through['wall']:.1f} s through QGIS, which stalls for {through['stall']:.2f} s"
            yield title, ours, against or "not compared: no --qgis-python"

    def models(self) -> Rows:
        orthos = {BUILDINGS: "footprints/banepa.tif", RUPTURES: "rupture/outcrop.tif"}
        for name, path in bundled_models().items():
            task = read_card(path).task
            ours = self._run(task, self._arguments.data / orthos[task], f"--model={name}")
            yield f"{name}, {orthos[task]}", ours, f"a file of {path.stat().st_size / 1e6:.1f} MB"

    def _other_jobs(self, ortho: Path) -> list[tuple[str, str, dict[str, object], list[object]]]:
        """Each with its title, its name, its parameters in QGIS, and its arguments on the command line."""
        found = self._outputs / f"{ortho.stem}.gpkg"
        count = _measured("buildings", ortho, "-o", found)["count"]
        # A result counts as labels only once it is reviewed, unless it is a plain layer of grades.
        labels = self._outputs / f"{ortho.stem}_labels.gpkg"
        meta, _, shapes, fields = pyogrio.raw.read(found, BUILDINGS, columns=["damage"])
        pyogrio.raw.write(labels, shapes, fields, ["damage"], geometry_type="Polygon", crs=meta["crs"])
        jobs = {
            "grade": ({"INPUT": ortho, "FOOTPRINTS": labels}, [ortho, labels]),
            "evaluate": ({"INPUT": found, "REFERENCE": labels}, [found, labels]),
            "train": ({"INPUT": ortho, "LABELS": labels, "MINUTES": MINUTES}, [ortho, labels, "--minutes", MINUTES]),
        }
        return [(f"{name}, {count:,} buildings", name, *job) for name, job in jobs.items()]

    def _in_qgis(self, jobs: Iterable[tuple[str, dict[str, object]]]) -> list[Run]:
        command = [*shlex.split(self._arguments.qgis_python), "-m", f"{__package__}.in_qgis", sys.executable]
        jobs = [
            (name, parameters | {"OUTPUT": self._outputs / f"{name}_{number}{SUFFIXES.get(name, '.gpkg')}"})
            for number, (name, parameters) in enumerate(jobs)
        ]
        return _last_line([*command, json.dumps(jobs, default=str)])

    def _format(self, task: str, compression: str, layout: str, rows: int | None = None) -> tuple[str, Run, str]:
        ortho = self._inputs.fine(compression, layout)
        extent = ["--extent", 500_000, 3_000_000 - rows * 0.03, 500_000 + 16 * PATCH * 0.03, 3_000_000] if rows else []
        read = yardsticks.bare_read(ortho, rows)
        ours = self._run(task, ortho, *extent)
        network = yardsticks.network_alone(task, ortho, ours["assessed_m2"])
        ratio = f"{ours['wall'] / max(read, network):.2f} times the larger"
        against = f"bare read {read:.1f} s, network alone {network:.1f} s: {ratio} (target: 1.5 at most)"
        return f"{task}, 3 cm, {compression}, {layout}", ours, against

    def _run(self, task: str, ortho: Path, *options: object) -> Run:
        output = self._outputs / "ours.gpkg"
        output.unlink(missing_ok=True)
        return _measured(task, ortho, "-o", output, "--device=cpu", *options)

    def _peer(self, ortho: Path, device: str) -> float | None:
        script, python = self._arguments.peer, self._arguments.peer_python
        return script and yardsticks.peer(python, script, ortho, self._outputs / "peer.gpkg", device)


def _measured(*arguments: object) -> Run:
    return _last_line([sys.executable, "-P", "-m", f"{__package__}.measure", *arguments])


def _last_line(command: list[Any]) -> Any:
    printed = subprocess.run([*map(str, command)], check=True, stdout=subprocess.PIPE, text=True).stdout
    return json.loads(printed.splitlines()[-1])


def _faster(ours: Run, theirs: float | None, name: str, target: int) -> str:
    if theirs is None:
        return "not compared: no --peer"
    return f"{theirs / ours['wall']:.1f} times as fast as {name} at {theirs:.1f} s (target: {target})"


def _growth(large: Run, small: Run) -> str:
    time, memory = (large[figure] / small[figure] for figure in ("wall", "peak_mb"))
    return f"{time:.1f} times the time (target: 11 at most) and {memory - 1:+.0%} memory (target: +20% at most)"
