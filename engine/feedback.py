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
