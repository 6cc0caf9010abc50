"""Runs blocks on a dask.distributed cluster, whose workers have this Aftermap and see the imagery at the same path."""

import pickle  # nosec B403
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ..errors import AftermapError
from .blocks import BlockResult, Work
from .devices import Predictor, choose_device
from .feedback import Feedback
from .grid import Window
from .journal import code_digest
from .threads import Runner

CONNECT_SECONDS = 10
_unpacking = threading.Lock()


@contextmanager
def on_cluster(work: Work, address: str, device: str, feedback: Feedback) -> Iterator[Runner]:
    with _connect(address) as client:
        workers = client.nthreads()
        if not workers:
            raise AftermapError(f"The cluster at {address} has no workers.")
        # As a task's result, not as scattered data, this is made again if the worker that holds it dies.
        parcel = pickle.dumps((replace(work, predictor=None), work.predictor.model, work.predictor.float32, device))  # type: ignore[arg-type]
        shared = client.submit(bytes, parcel, pure=False)
        pool = client.get_executor(pure=False)
        try:
            yield (lambda block: pool.submit(_run, shared, code_digest(), block)), 4 * sum(workers.values())
        finally:
            pool.shutdown(wait=False)


def _connect(address: str) -> Any:
    from distributed import Client

    return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)


def _run(parcel: bytes, code: str, block: Window) -> BlockResult:
    with _unpacking:
        work = _unpacked(parcel)
    return work.run(block)


@lru_cache(maxsize=1)
def _unpacked(parcel: bytes) -> Work:
    work, model, float32, device = pickle.loads(parcel)  # nosec B301
    return replace(work, predictor=Predictor(model, choose_device(device, Feedback()), float32))
