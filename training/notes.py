"""Keeps what a run says, so that its page can repeat it."""

from ..engine.feedback import Feedback, Share


class Notes(Share):
    def __init__(self, listener: Feedback) -> None:
        super().__init__(listener, 0, 1)
        self.notes: list[str] = []

    def info(self, text: str) -> None:
        self.notes.append(text)
        super().info(text)

    def warning(self, text: str) -> None:
        self.notes.append(text)
        super().warning(text)
