"""How a running job talks to whoever started it."""

import threading

from ..errors import Cancelled


class Feedback:
    """Silent by itself. The command line and the worker override the three reports."""

    def __init__(self) -> None:
        self.cancelled = threading.Event()

    def progress(self, fraction: float) -> None:
        pass

    def info(self, text: str) -> None:
        pass

    def warning(self, text: str) -> None:
        pass

    def check(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled


class Share(Feedback):
    """For one step of a longer job, which takes the progress from `start` to `end`."""

    def __init__(self, whole: Feedback, start: float, end: float) -> None:
        self.cancelled = whole.cancelled
        self._whole, self._start, self._end = whole, start, end

    def progress(self, fraction: float) -> None:
        self._whole.progress(self._start + fraction * (self._end - self._start))

    def info(self, text: str) -> None:
        self._whole.info(text)

    def warning(self, text: str) -> None:
        self._whole.warning(text)
