"""Faults and awkward hosts. The worker is the real one."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from osgeo import gdal
from qgis.core import QgsProcessingException, QgsProcessingFeedback
from qgis.PyQt.QtCore import Qt
from qgis_layers import assert_same

import aftermap
from aftermap.processing import worker
from aftermap.processing.child import Child


@pytest.fixture(scope="module")
def large(scenes):
    """Takes long enough to be interrupted."""
    path = scenes / "large.vrt"
    gdal.Translate(str(path), str(scenes / "village.tif"), outputBounds=[500_000, 3_320_000, 500_440, 3_319_560])
    return str(path)


def midway(feedback, action):
    """Acts once, at the first report of progress."""
    pending = [action]
    feedback.progressChanged.connect(
        lambda percent: 0 < percent < 100 and pending and pending.pop()(), Qt.ConnectionType.DirectConnection
    )


def pids():
    return {child.process.pid for child in Child.living}


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


def map_village(run, scenes, output="TEMPORARY_OUTPUT"):
    return run("buildings", INPUT=str(scenes / "village.tif"), OUTPUT=str(output))["OUTPUT"]


def test_the_worker_stays_warm_through_a_refusal_and_a_cancel(run, scenes, reference, large, tmp_path, feedback):
    map_village(run, scenes)
    warm = pids()
    (tmp_path / "foreign.safetensors").write_bytes(b"not a model")
    with pytest.raises(QgsProcessingException, match=r"foreign\.safetensors is not an Aftermap model"):
        run("buildings", INPUT=large, MODEL=str(tmp_path / "foreign.safetensors"), OUTPUT="TEMPORARY_OUTPUT")
    with pytest.raises(QgsProcessingException, match="too coarse"):
        run("ruptures", INPUT=large, OUTPUT="TEMPORARY_OUTPUT")
    assert pids() == warm and len(warm) == 1
    midway(feedback, feedback.cancel)
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run("buildings", INPUT=large, OUTPUT=str(tmp_path / "out.gpkg"))
    assert not (tmp_path / "out.gpkg").exists()


def test_a_worker_that_ignores_cancel_is_killed(feedback):
    worker.run_engine(["about"], feedback)
    [pid] = pids()
    os.kill(pid, signal.SIGSTOP)
    feedback.cancel()
    with pytest.raises(worker.Cancelled):
        worker.run_engine(["about"], feedback, grace_seconds=0.1)
    assert not is_alive(pid)


def test_after_a_killed_worker_the_next_starts_on_a_hostile_host(
    run, scenes, reference, large, tmp_path, feedback, monkeypatch
):
    folder = tmp_path / "results"
    midway(feedback, lambda: [os.kill(pid, signal.SIGKILL) for pid in pids()])
    with pytest.raises(QgsProcessingException, match="stopped before it had finished"):
        run("buildings", INPUT=large, OUTPUT=str(folder / "out.gpkg"))
    assert not (folder / "out.gpkg").exists()
    for package in ("numpy", "cv2"):
        (tmp_path / f"{package}.py").write_text("raise ImportError('the wrong one')")
    for name in ("PYTHONHOME", "PYTHONPATH", "GDAL_DATA", "PROJ_DATA", "PROJ_LIB"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("LC_ALL", "C")
    monkeypatch.chdir(tmp_path)
    for name, value in {"executable": "/opt/qgis", "stdout": None, "stderr": None}.items():
        monkeypatch.setattr(sys, name, value)
    result = map_village(run, scenes, folder / "地震.gpkg")
    monkeypatch.undo()
    assert_same(result, reference)
    assert [file.name for file in folder.iterdir()] == ["地震.gpkg"]


def test_two_runs_at_once(scenes, reference, tmp_path):
    def run(name):
        return worker.run_engine(["buildings", scenes / "village.tif", "-o", tmp_path / name], QgsProcessingFeedback())

    with ThreadPoolExecutor(2) as pool:
        for result in pool.map(run, ["a.gpkg", "b.gpkg"]):
            assert_same(result["output"], reference)
    assert len(pids()) == 1


def test_unloading_the_plugin_midway_ends_the_run_and_its_worker(plugin, large, tmp_path, feedback):
    started = []
    midway(feedback, lambda: started.extend(pids()) or plugin.unload())
    try:
        with pytest.raises(worker.Cancelled):
            worker.run_engine(["buildings", large, "-o", tmp_path / "out.gpkg"], feedback)
    finally:
        plugin.initProcessing()
    assert started and not any(map(is_alive, started))
    assert not (tmp_path / "out.gpkg").exists()


def test_a_killed_qgis_leaves_no_worker_and_no_output(large, tmp_path):
    plugins = tmp_path / "profiles/default/python/plugins"
    plugins.mkdir(parents=True)
    (plugins / "aftermap").symlink_to(aftermap.ROOT)
    (plugins.parents[1] / "QGIS").mkdir()
    (plugins.parents[1] / "QGIS/QGIS3.ini").write_text("[PythonPlugins]\naftermap=true\n")
    command = ["qgis_process", "run", "aftermap:buildings", f"--INPUT={large}", f"--OUTPUT={tmp_path}/out/a.gpkg"]
    variables = {**os.environ, "QGIS_CUSTOM_CONFIG_PATH": str(tmp_path)}
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as qgis:
        assert any("CPU" in line.upper() or "CUDA" in line.upper() for line in qgis.stdout)
        processes = subprocess.run(["ps", "-Ao", "ppid=,pid="], capture_output=True, text=True).stdout.splitlines()
        children = [line.split()[1] for line in processes if int(line.split()[0]) == qgis.pid]
        qgis.kill()
    deadline = time.monotonic() + 60
    while any(map(is_alive, children)) and time.monotonic() < deadline:
        time.sleep(0.2)
    assert children and not any(map(is_alive, children))
    assert not (tmp_path / "out/a.gpkg").exists()
