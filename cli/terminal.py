"""Messages and a progress bar on the terminal, and Ctrl+C as a clean cancel."""

import signal
import sys
from typing import Self

from tqdm import tqdm

from ..engine.feedback import Feedback

BAR = "{percentage:3.0f}%|{bar}| {elapsed}, {remaining} left"
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class Terminal(Feedback):
    def __enter__(self) -> Self:
        self._bar: tqdm[None] | None = None
        self._handlers = {number: signal.signal(number, self._cancel) for number in STOP_SIGNALS}
        return self

    def __exit__(self, *_: object) -> None:
        self._restore_signals()
        if self._bar is not None:
            self._bar.close()

    def progress(self, fraction: float) -> None:
        if self._bar is None:
            self._bar = tqdm(total=1, bar_format=BAR, leave=False, smoothing=0.05, miniters=0, disable=None)
        self._bar.update(min(fraction, 1) - self._bar.n)

    def info(self, text: str) -> None:
        if self._bar is not None:
            self._bar.clear()
        print(text, file=sys.stderr)

    def warning(self, text: str) -> None:
        self.info(f"Warning: {text}")

    def _cancel(self, *_: object) -> None:
        """The work stops at its next safe point. A second Ctrl+C does not wait for that."""
        self.cancelled.set()
        self._restore_signals()

    def _restore_signals(self) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)
