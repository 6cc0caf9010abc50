"""The protocol, against a real process."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from orthophotos import SIDE, village, write, write_vrt

import aftermap
from aftermap.cli.main import main

# Starts the worker with an `about` that misbehaves as libraries do.
START = """
import os, runpy, sys
runpy.run_path(sys.argv[1])["register_package"]()
from aftermap.cli import about, main, worker

def noisy(arguments, feedback):
    print("from Python")
    os.write(1, b"from C")
    return {"read": sys.stdin.read()} if arguments.device == "cpu" else 1 / 0

about.run, worker.IDLE_SECONDS = noisy, float(sys.argv[2])
sys.argv[1:] = ["worker"]
main.main()
"""


class Worker(subprocess.Popen):
    def __init__(self, idle_seconds=600):
        launch = Path(aftermap.__file__).parent / "cli" / "launch.py"
        super().__init__([sys.executable, "-P", "-c", START, launch, str(idle_seconds)], stdin=-1, stdout=-1, text=True)
        assert self.until("ready")["event"] == "ready"

    def send(self, **request):
        print(json.dumps(request, default=str), file=self.stdin, flush=True)

    def until(self, *kinds):
        return next(
            event for event in map(json.loads, self.stdout) if event["event"] in (*kinds, "done", "error", "cancelled")
        )

    def run(self, *argv):
        self.send(run=argv)
        return self.until()


@pytest.fixture(scope="module")
def long_job(tmp_path_factory):
    part = write(tmp_path_factory.mktemp("long") / "part.tif", tiled=True)
    sources = [(part, x * SIDE, y * SIDE, SIDE, SIDE) for x in range(40) for y in range(40)]
    return write_vrt(part.with_name("long.vrt"), 40 * SIDE, sources)


def test_prints_bugs_and_mistakes_leave_the_protocol_whole():
    with Worker() as worker:
        assert "ZeroDivisionError" in worker.run("about")["text"]
        assert worker.run("nonsense")["kind"] == "UsageError"
        worker.send(cancel=True)
        assert worker.run("about", "--device=cpu") == {"event": "done", "result": {"read": ""}}
    assert worker.returncode == 0


def test_it_leaves_when_idle():
    with Worker(idle_seconds=0.1) as worker:
        assert worker.wait(30) == 0


def test_it_outlives_a_cancel_and_tidies_up_when_qgis_goes(long_job, tmp_path):
    small, output = write(long_job.with_name("small.tif"), village()[:, :400, :400]), tmp_path / "a.gpkg"
    with Worker() as worker:
        worker.send(run=["buildings", long_job, "-o", output])
        worker.until("progress")
        worker.send(cancel=True)
        assert worker.until() == {"event": "cancelled"}
        assert not list(tmp_path.iterdir())
        assert worker.run("buildings", small, "-o", output)["result"]["count"] > 0
        earlier = output.read_bytes()
        worker.send(run=["buildings", long_job, "-o", output])
        assert worker.until("progress")["event"] == "progress"
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [earlier]


def test_a_killed_worker_leaves_no_output_and_the_next_run_clears_up(long_job, tmp_path):
    with Worker() as worker:
        worker.send(run=["buildings", long_job, "-o", output := tmp_path / "a.gpkg"])
        assert worker.until("progress")["event"] == "progress"
        worker.kill()
    assert not output.exists()
    assert main(["buildings", str(long_job.with_name("part.tif")), "-o", str(output)]) == 0
    assert list(tmp_path.iterdir()) == [output]
