"""A scheduler and workers in separate processes, on the loopback interface."""

import socket
from pathlib import Path

import psutil
import pytest
from orthophotos import Log, assert_identical, mapped, write

import aftermap
from aftermap.engine import cluster, remote
from aftermap.errors import AftermapError

distributed = pytest.importorskip("distributed")

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}


@pytest.fixture(scope="module")
def ortho(tmp_path_factory):
    return write(tmp_path_factory.mktemp("scene") / "village.tif", tiled=True)


@pytest.fixture(scope="module")
def workers(tmp_path_factory):
    (installed := tmp_path_factory.mktemp("installed") / "aftermap").symlink_to(Path(aftermap.__file__).parent)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(installed.parent)
        with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as running:
            yield running


class KillsAWorker(Log):
    def __init__(self, pid):
        super().__init__()
        self.victim = psutil.Process(pid)

    def progress(self, fraction):
        if not self.fractions:
            self.victim.kill()
        super().progress(fraction)


def test_the_output_equals_one_process_even_if_a_worker_is_killed(workers, ortho, tmp_path):
    alone, _ = mapped(ortho, tmp_path / "a.gpkg", block=128, device="cpu")
    options = {"block": 128, "device": "cpu", "scheduler": workers.scheduler_address}
    assert_identical(mapped(ortho, tmp_path / "b.gpkg", feedback=(log := Log()), **options)[0], alone)
    assert "has 2 workers" in log.text and "Device in the cluster: CPU" in log.text
    killer = KillsAWorker(workers.workers[0].pid)
    assert_identical(mapped(ortho, tmp_path / "c.gpkg", feedback=killer, **options)[0], alone)
    assert not killer.victim.is_running()


def test_a_worker_with_other_code_is_refused(workers, ortho, tmp_path, monkeypatch):
    monkeypatch.setattr(remote, "CODE_DIGEST", "another version")
    with pytest.raises(AftermapError, match="another version of Aftermap"):
        mapped(ortho, tmp_path / "a.gpkg", scheduler=workers.scheduler_address)


def test_a_cluster_without_workers_is_an_error_and_not_a_hang(ortho, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "DESERTED_SECONDS", 0)
    with distributed.LocalCluster(n_workers=0, **LOOPBACK) as empty, pytest.raises(AftermapError, match="no workers"):
        mapped(ortho, tmp_path / "a.gpkg", scheduler=empty.scheduler_address)


def test_a_scheduler_that_does_not_answer_is_named(ortho, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(AftermapError, match=f"no dask scheduler at {address}"):
            mapped(ortho, tmp_path / "a.gpkg", scheduler=address)
