"""Keeps the finished blocks of a run, so that after an interruption it goes on where it stopped."""

import hashlib
import pickle  # nosec B403
import shutil
import time
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from platformdirs import user_cache_path

from .blocks import BlockResult, Work
from .grid import Window

KEEP_SECONDS = 14 * 24 * 3600
_ROOT = Path(__file__).parents[1]
_CODE = sorted([*_ROOT.glob("engine/*.py"), *_ROOT.glob("models/**/*.py")], key=Path.as_posix)
CODE_DIGEST = hashlib.sha256(b"".join(file.read_bytes().replace(b"\r", b"") for file in _CODE)).hexdigest()


class Journal:
    """It lies in the user's own cache, never beside an output where others could write: entries are pickles.

    It only ever saves time, so an entry that cannot be written or read is done without.
    """

    def __init__(self, work: Work, *choices: object) -> None:
        root = user_cache_path("aftermap", appauthor=False) / "runs"
        self._folder: Path | None = None
        with suppress(OSError):
            root.mkdir(0o700, parents=True, exist_ok=True)
            _prune(root)
            # Imagery that is no local file may change unseen. It fails here, and gets no journal.
            self._folder = root / _fingerprint(work, choices)
            self._folder.mkdir(exist_ok=True)

    def holds(self, block: Window) -> bool:
        return self._folder is not None and (self._folder / _name(block)).exists()

    def load(self, block: Window) -> BlockResult | None:
        if self._folder:
            with suppress(OSError, zlib.error):
                result: BlockResult = pickle.loads(zlib.decompress((self._folder / _name(block)).read_bytes()))  # nosec
                return result
        return None

    def save(self, block: Window, result: BlockResult) -> None:
        if self._folder:
            with suppress(OSError):
                # zlib's checksum exposes an entry that was cut short.
                (self._folder / _name(block)).write_bytes(zlib.compress(pickle.dumps(replace(result, seconds={})), 1))

    def discard(self) -> None:
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)


def _name(block: Window) -> str:
    return "_".join(map(str, block))


def _fingerprint(work: Work, choices: tuple[object, ...]) -> str:
    """Changes with the imagery, the model, the options and the engine's own code."""
    if not work.imagery.files:
        raise FileNotFoundError
    stats = {file: Path(file).stat() for file in work.imagery.files}
    files = [(file, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for file, stat in stats.items()]
    shapes = [shape and shape.wkb for shape in (work.area, work.reach)]
    wishes = work.with_assessed, work.with_raster, type(work.task).__name__, choices
    model = work.predictor.digest, work.predictor.description
    return hashlib.sha256(
        repr((files, work.imagery.__reduce__(), shapes, wishes, model, CODE_DIGEST)).encode()
    ).hexdigest()


def _prune(root: Path) -> None:
    for folder in root.iterdir():
        if folder.stat().st_mtime < time.time() - KEEP_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
