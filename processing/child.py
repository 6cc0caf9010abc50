"""A program beside QGIS whose output can be awaited without missing a click on Cancel."""

from __future__ import annotations

import subprocess  # nosec B404
from collections.abc import Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO, ClassVar

from .environment import child_variables

POLL_SECONDS = 0.1


class Child:
    living: ClassVar[set[Child]] = set()

    def __init__(
        self,
        command: Sequence[object],
        errors: IO[bytes] | int = subprocess.STDOUT,
        variables: dict[str, str] | None = None,
    ) -> None:
        self.process = subprocess.Popen(  # nosec B603
            [str(word) for word in command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            env={**child_variables(), **(variables or {})},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self.living.add(self)
        # Whether it was stopped because the plugin is going away.
        self.dismissed = False
        self.lines: SimpleQueue[str | None] = SimpleQueue()
        Thread(target=self._read, daemon=True).start()

    def next_line(self) -> str | None:
        """Empty if nothing has come for a moment, and None once the program has ended."""
        try:
            return self.lines.get(timeout=POLL_SECONDS)
        except Empty:
            # Its own children may keep the pipe open after its death.
            return "" if self.process.poll() is None else self._last_line()

    def send(self, line: str) -> None:
        # A dead program is noticed by the reader.
        with suppress(OSError, ValueError):
            if self.process.stdin:
                self.process.stdin.write(f"{line}\n".encode())
                self.process.stdin.flush()

    def stop(self, grace_seconds: float = 0) -> None:
        """Closes the program's input, and kills it unless that ends it in time."""
        with suppress(OSError):
            if self.process.stdin:
                self.process.stdin.close()
        try:
            self.process.wait(grace_seconds)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        self.living.discard(self)

    def _last_line(self) -> str | None:
        try:
            return self.lines.get(timeout=1)
        except Empty:
            return None

    def _read(self) -> None:
        if self.process.stdout:
            with self.process.stdout as output:
                for line in output:
                    self.lines.put(line.decode(errors="replace").strip())
        self.process.wait()
        self.lines.put(None)
