"""What runs on a cluster's workers, which have this Aftermap and see the imagery at the same path."""

import pickle  # nosec B403
import threading
from dataclasses import fields
from pathlib import Path

import cv2
import torch

from ..errors import AftermapError
from .blocks import BlockResult, Work
from .devices import Predictor, choose_device
from .feedback import Feedback
from .grid import Window
from .journal import CODE_DIGEST
from .memory import tune_memory


class Notes(Feedback):
    """A worker's reports, which travel back with its results."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[tuple[str, str]] = []

    def info(self, text: str) -> None:
        self.lines.append(("info", text))

    def warning(self, text: str) -> None:
        self.lines.append(("warning", text))


class RemoteWork:
    """Travels packed. Each worker opens the imagery and sets up its own device when it gets its first block."""

    _unpacking = threading.Lock()

    def __init__(self, work: Work, device: str) -> None:
        parts = {part.name: getattr(work, part.name) for part in fields(work) if part.name != "predictor"}
        self._parcel = pickle.dumps((parts, work.predictor.model, work.predictor.float32, device))
        self._code, self._sizes = CODE_DIGEST, _sizes(work)
        self._unpacked: tuple[Work, Notes] | None = None

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"_unpacked": None}

    def __call__(self, *block: int) -> tuple[BlockResult, list[tuple[str, str]]]:
        with self._unpacking:
            work, notes = self._unpacked = self._unpacked or self._unpack()
        # The worker's own threads already fill its cores.
        torch.set_num_threads(1)
        return work.run(Window(*block)), notes.lines

    def _unpack(self) -> tuple[Work, Notes]:
        if self._code != CODE_DIGEST:
            raise AftermapError("A worker of the cluster has another version of Aftermap. Install the same on all.")
        tune_memory()
        cv2.setNumThreads(1)
        try:
            parts, model, float32, device = pickle.loads(self._parcel)  # nosec B301
        except AftermapError as error:
            raise AftermapError(f"Every worker of the cluster must see the imagery at the same path. {error}") from None
        notes = Notes()
        work = Work(predictor=Predictor(model, choose_device(device, notes), float32), **parts)
        if _sizes(work) != self._sizes:
            raise AftermapError(f"A worker of the cluster has a different file at the path of {work.imagery.name}.")
        notes.info(f"Device in the cluster: {work.predictor.description}.")
        return work, notes


def _sizes(work: Work) -> list[int]:
    return [path.stat().st_size for path in map(Path, work.imagery.files) if path.is_file()]
