"""Files that reach their destination whole or not at all."""

import os
import re
import shutil
import socket
import sqlite3
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

import psutil
from pyogrio.errors import DataLayerError, DataSourceError

from ..errors import AftermapError
from .vectors import split_layer

# A shared drive may hold the scratch folders of other machines, whose processes cannot be seen from here.
SCRATCH_PREFIX = f".aftermap-{zlib.crc32(socket.gethostname().encode()):08x}-"


class Output:
    """A file in the making, in a hidden folder beside its destination. Leaving the `with` block removes that folder."""

    # Set for a layer that shares its file with others.
    table: str | None = None

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        with self.writing():
            if self.path.is_dir() or (self.path.exists() and not os.access(self.path, os.W_OK)):
                raise PermissionError("it is a folder" if self.path.is_dir() else "it is read-only")
            self.path.parent.mkdir(parents=True, exist_ok=True)
            _remove_abandoned(self.path.parent)
            self.scratch = Path(tempfile.mkdtemp(prefix=f"{SCRATCH_PREFIX}{os.getpid()}-", dir=self.path.parent))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self.scratch, ignore_errors=True)

    @contextmanager
    def writing(self, *also: type[Exception]) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error, DataSourceError, DataLayerError, *also) as error:
            cause = str(error)
            if self.path.parent.is_dir() and shutil.disk_usage(self.path.parent).free < 1 << 20:
                cause = "the disk is full"
            elif "is locked" in cause or getattr(error, "winerror", None) in (5, 32):
                cause = "it is locked by another program. Close it there, or save its edits"
            raise AftermapError(f"{self.path} cannot be written: {cause}.") from error

    def move_in(self, files: list[Path], stale: Iterable[Path] = ()) -> None:
        """Puts these scratch files in place: all of them, or none."""
        stale = [file for file in stale if file.is_file()]
        if len(files) == 1 and not stale:
            files[0].replace(self.path.with_name(files[0].name))
            return
        earlier = self.scratch / "earlier"
        earlier.mkdir()
        targets = [self.path.with_name(file.name) for file in files]
        olds = [old for old in {*targets, *stale} if old.is_file()]
        done = []
        try:
            for source, target in [*((old, earlier / old.name) for old in olds), *zip(files, targets, strict=True)]:
                source.replace(target)
                done.append((source, target))
        except OSError:
            for source, target in reversed(done):
                target.replace(source)
            raise


def check_distinct(outputs: Iterable[Output], rasters: Iterable[str], *vectors: str | None) -> None:
    """Refuses outputs that would replace each other, or an input."""
    inputs = [(Path(file), None) for file in rasters] + [split_layer(source) for source in vectors if source]
    taken = {(path.resolve(), name and name.lower()) for path, name in inputs}
    for output in outputs:
        if (place := (output.path.resolve(), output.table and output.table.lower())) in taken:
            raise AftermapError(f"{output.path} is an input or another output of this run. Choose a different name.")
        taken.add(place)


def _remove_abandoned(folder: Path) -> None:
    """What a killed run left behind. One that died while swapping files still holds the earlier output, and stays."""
    for scratch in folder.glob(f"{SCRATCH_PREFIX}*"):
        owner = re.match(r"\d+", scratch.name.removeprefix(SCRATCH_PREFIX))
        if owner and not psutil.pid_exists(int(owner[0])) and not (scratch / "earlier").exists():
            shutil.rmtree(scratch, ignore_errors=True)
