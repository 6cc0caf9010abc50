"""Runs the engine's commands in a worker process that stays warm between runs."""

from __future__ import annotations

import json
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from threading import Lock
from typing import Any

from qgis.core import QgsProcessingFeedback

from .. import ROOT
from ..errors import AftermapError, Cancelled, TooCoarse, Unopenable
from ..i18n import tr
from .child import Child
from .environment import engine_python

# How long the worker may take to tidy up before it is killed.
GRACE_SECONDS = 1.5
LOG_TAIL_BYTES = 1500
KINDS = {kind.__name__: kind for kind in (TooCoarse, Unopenable)}


class Worker(Child):
    def __init__(self, python: Path) -> None:
        self.python = python
        self.log = TemporaryFile()  # noqa: SIM115
        self.answered = False
        self.last_words = ""
        super().__init__([python, "-P", ROOT / "cli" / "launch.py", "worker"], self.log)

    def run(self, arguments: Sequence[object], feedback: QgsProcessingFeedback, grace_seconds: float) -> dict[str, Any]:
        self.answered = False
        self.send(json.dumps({"run": [str(argument) for argument in arguments]}))
        deadline = None
        while (line := self.next_line()) is not None:
            event = _parse(line)
            self.answered |= bool(event)
            if event.get("event") == "done":
                return event["result"]
            _report(event, feedback)
            if deadline is None and feedback.isCanceled():
                deadline = time.monotonic() + grace_seconds
                self.send(json.dumps({"cancel": True}))
            elif deadline is not None and time.monotonic() > deadline:
                break
        self.stop()
        if feedback.isCanceled() or self.dismissed:
            raise Cancelled
        raise self._death()

    def stop(self, grace_seconds: float = 0) -> None:
        super().stop(grace_seconds)
        # A second call finds the log closed.
        with suppress(ValueError), self.log:
            self.log.seek(max(0, self.log.seek(0, 2) - LOG_TAIL_BYTES))
            self.last_words = self.log.read().decode(errors="replace")

    def _death(self) -> AftermapError:
        message = tr(
            "The engine stopped before it had finished (status {status}). The computer may have run out of memory. "
            "Run again; if it keeps happening, repair the engine with aftermap:setup."
        )
        return AftermapError(f"{message.format(status=self.process.returncode)}\n{self.last_words}".strip())


def _parse(line: str) -> dict[str, Any]:
    """A Python of the user's may print a greeting of its own."""
    try:
        return json.loads(line) if line.startswith("{") else {}
    except ValueError:
        return {}


def _report(event: dict[str, Any], feedback: QgsProcessingFeedback) -> None:
    kind = event.get("event")
    if kind == "progress":
        feedback.setProgress(100 * event["fraction"])
    elif kind == "info":
        feedback.pushInfo(event["text"])
    elif kind == "warning":
        feedback.pushWarning(event["text"])
    elif kind == "error":
        raise KINDS.get(event["kind"], AftermapError)(event["text"])
    elif kind == "cancelled":
        raise Cancelled


_idle: list[Worker] = []
_idle_lock = Lock()


def run_engine(
    arguments: Sequence[object], feedback: QgsProcessingFeedback, grace_seconds: float = GRACE_SECONDS
) -> dict[str, Any]:
    """Runs a command line of the engine. Runs that overlap get a worker each."""
    python = required_python()
    with _idle_lock:
        warm = _idle.pop() if _idle else None
    if warm is not None:
        if warm.python == python and warm.process.poll() is None:
            try:
                return _run_and_keep(warm, arguments, feedback, grace_seconds)
            except AftermapError:
                # Otherwise it left for idleness just as the request came.
                if warm.answered or warm.process.returncode:
                    raise
        warm.stop()
    feedback.pushInfo(tr("Starting the engine."))
    return _run_and_keep(Worker(python), arguments, feedback, grace_seconds)


def _run_and_keep(
    worker: Worker, arguments: Sequence[object], feedback: QgsProcessingFeedback, grace_seconds: float
) -> dict[str, Any]:
    try:
        return worker.run(arguments, feedback, grace_seconds)
    except BaseException as error:
        if not isinstance(error, (AftermapError, Cancelled)):
            worker.stop()
        raise
    finally:
        with _idle_lock:
            keep = not _idle and worker.process.poll() is None
            if keep:
                _idle.append(worker)
        if not keep:
            worker.stop()


def required_python() -> Path:
    python = engine_python()
    if python is None:
        message = tr(
            "Aftermap's engine is not installed, or is out of date. Choose Plugins > Aftermap > Set up the engine, "
            "or run: qgis_process run aftermap:setup"
        )
        raise AftermapError(message)
    return python


def stop_idle() -> None:
    with _idle_lock:
        while _idle:
            _idle.pop().stop()


def stop_all() -> None:
    stop_idle()
    for child in list(Child.living):
        child.dismissed = True
        child.stop(GRACE_SECONDS)
