"""Serves the commands to QGIS as JSON lines, keeping imports and models warm between runs.

In: {"run": [argv...]} and {"cancel": true}. Out: "ready" once; then for each run any number of "progress", "info" and
"warning" events, and one of "done", "error" and "cancelled".
"""

import json
import os
import queue
import sys
import threading
import time
import traceback
from contextlib import suppress
from typing import Any, BinaryIO, NoReturn

from ..engine.feedback import Feedback
from ..errors import AftermapError, Cancelled
from .commands import parse

IDLE_SECONDS = 600
# How long a run gets to tidy up once QGIS has gone.
GRACE_SECONDS = 5
PROGRESS_SECONDS = 0.1


class Channel(Feedback):
    """One run's reports."""

    _lock = threading.Lock()

    def __init__(self, output: BinaryIO) -> None:
        super().__init__()
        self._output = output
        self._reported = 0.0

    def send(self, event: str, **values: Any) -> None:
        line = json.dumps({"event": event, **values}, default=str).encode() + b"\n"
        with self._lock, suppress(OSError):
            self._output.write(line)
            self._output.flush()

    def progress(self, fraction: float) -> None:
        if fraction >= 1 or time.monotonic() - self._reported > PROGRESS_SECONDS:
            self._reported = time.monotonic()
            self.send("progress", fraction=float(fraction))

    def info(self, text: str) -> None:
        self.send("info", text=text)

    def warning(self, text: str) -> None:
        self.send("warning", text=text)


Runs = queue.SimpleQueue[tuple[list[str], Channel] | None]


def serve() -> NoReturn:
    requests, output = _take_standard_streams()
    runs = Runs()
    threading.Thread(target=_listen, args=(requests, output, runs), daemon=True).start()
    Channel(output).send("ready")
    with suppress(queue.Empty):
        while run := runs.get(timeout=IDLE_SECONDS):
            _answer(*run)
    # Nothing is left to save, and a cancelled network may still be running in its thread.
    os._exit(0)


def _take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Keeps them for the protocol alone. Whatever a library prints, from Python or from C, goes to standard error."""
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return streams


def _listen(requests: BinaryIO, output: BinaryIO, runs: Runs) -> None:
    channels = [Channel(output)]
    try:
        for line in filter(bytes.strip, requests):
            request = json.loads(line)
            if "run" in request:
                channels.append(Channel(output))
                runs.put((request["run"], channels[-1]))
            elif request.get("cancel"):
                channels[-1].cancelled.set()
    finally:
        for channel in channels:
            channel.cancelled.set()
        runs.put(None)
        time.sleep(GRACE_SECONDS)
        os._exit(1)


def _answer(argv: list[str], channel: Channel) -> None:
    try:
        channel.check()
        arguments = parse(argv)
        channel.send("done", result=arguments.run(arguments, channel))
    except Cancelled:
        channel.send("cancelled")
    except AftermapError as error:
        channel.send("error", text=str(error), kind=type(error).__name__)
    except (Exception, SystemExit) as error:
        text = f"Aftermap failed unexpectedly. Please report this:\n{traceback.format_exc()}"
        channel.send("error", text=text, kind=type(error).__name__)
