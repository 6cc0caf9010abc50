"""Runs blocks on a dask.distributed cluster."""

import operator
import pickle  # nosec B403
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, InvalidStateError
from contextlib import contextmanager, suppress
from typing import Any

from ..errors import AftermapError
from .blocks import BlockResult, Work
from .feedback import Feedback
from .grid import Window
from .remote import RemoteWork
from .threads import Runner, in_background

CONNECT_SECONDS = 10
# How long a cluster may be without workers, as when one is being restarted.
DESERTED_SECONDS = 60
WATCH_SECONDS = 1


@contextmanager
def on_cluster(work: Work, address: str, device: str, feedback: Feedback) -> Iterator[Runner]:
    with in_background(lambda: _connect(address), feedback) as client:
        threads = client.nthreads()
        feedback.info(f"The cluster at {address} has {len(threads)} workers, with {sum(threads.values())} threads.")
        run = _Run(client, address, RemoteWork(work, device), feedback)
        threading.Thread(target=run.watch, daemon=True).start()
        try:
            yield run.submit, 4 * max(sum(threads.values()), 2)
        finally:
            run.over.set()


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise AftermapError("A cluster needs the package `distributed` in the engine's environment.") from error
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise AftermapError(f"There is no dask scheduler at {address}: {error}") from error


class _Run:
    def __init__(self, client: Any, address: str, remote: RemoteWork, feedback: Feedback) -> None:
        self._client, self._address, self._feedback = client, address, feedback
        # As a task's result this is made again if its worker dies, and as bytes the scheduler needs no Aftermap.
        self._remote = client.submit(pickle.loads, pickle.dumps(remote), pure=False)
        self._open: dict[Any, Future[BlockResult]] = {}
        self._told: set[tuple[str, str]] = set()
        self.over = threading.Event()

    def submit(self, block: Window) -> Future[BlockResult]:
        try:
            task = self._client.submit(operator.call, self._remote, *block, pure=False)
        except Exception as error:
            raise self._failure(error) from error
        answer = self._open[task] = Future()
        task.add_done_callback(self._collect)
        return answer

    def watch(self) -> None:
        """Dask would wait for ever for a worker."""
        seen = time.monotonic()
        while not self.over.wait(WATCH_SECONDS):
            with suppress(Exception):
                seen = time.monotonic() if self._client.nthreads() else seen
            if time.monotonic() - seen > DESERTED_SECONDS:
                for answer in list(self._open.values()):
                    with suppress(InvalidStateError):
                        answer.set_exception(self._failure(RuntimeError("it has no workers")))

    def _collect(self, task: Any) -> None:
        answer = self._open.pop(task)
        with suppress(InvalidStateError):
            try:
                result, notes = task.result()
            except BaseException as error:
                answer.set_exception(error if isinstance(error, AftermapError) else self._failure(error))
                return
            for kind, text in set(notes) - self._told:
                getattr(self._feedback, kind)(text)
            self._told.update(notes)
            answer.set_result(result)

    def _failure(self, cause: BaseException) -> AftermapError:
        hint = "Install Aftermap on every worker." if isinstance(cause, ImportError) else "Run again to resume."
        return AftermapError(f"The cluster at {self._address} failed: {cause or type(cause).__name__}. {hint}")
