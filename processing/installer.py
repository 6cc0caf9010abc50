"""Installs or repairs the engine. A new one is built beside the old, and counts only once its self-test has passed."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

from qgis.core import QgsProcessingFeedback
from qgis.PyQt.QtCore import QLockFile

from ..errors import AftermapError
from ..i18n import tr
from . import uv
from .algorithm import check_cancelled
from .bundle import install_bundle
from .environment import engine_python, home, record_engine
from .index import configured_index, fetch_uv, uv_path
from .worker import GRACE_SECONDS, Worker, stop_idle

PREFIX = "engine-"
LOCK_POLL_MILLISECONDS = 200


@dataclass(frozen=True)
class Choices:
    python: str = ""
    bundle: str = ""
    index: str = ""
    torch: str = uv.AUTO
    afresh: bool = False


def install(choices: Choices, feedback: QgsProcessingFeedback) -> tuple[Path, str]:
    """The engine's Python, and what it says about itself."""
    with _only_installer(feedback):
        kept = None if choices.afresh else Path(choices.python).absolute() if choices.python else engine_python()
        about = kept and _works(kept, feedback)
        python, about = (kept, about) if kept and about else _build(choices, feedback)
        record_engine(python)
        _remove_others(python)
    return python, about


def self_test(python: Path, feedback: QgsProcessingFeedback) -> str:
    """A card that cannot be used is reported, but is no fault of the installation."""
    feedback.pushInfo(tr("Testing the engine."))
    worker = Worker(python)
    try:
        return worker.run(["about"], feedback, GRACE_SECONDS)["text"]
    except AftermapError as error:
        if not (uv.has_nvidia_card() and worker.process.poll() is None):
            raise
        feedback.pushWarning(str(error))
        return worker.run(["about", "--device=cpu"], feedback, GRACE_SECONDS)["text"]
    finally:
        worker.stop()


def _works(python: Path, feedback: QgsProcessingFeedback) -> str | None:
    try:
        return self_test(python, feedback)
    except (AftermapError, OSError) as error:
        message = tr("{python} cannot run the engine, so a private environment is built: {reason}")
        feedback.pushInfo(message.format(python=python, reason=str(error).splitlines()[-1]))
        return None


def _build(choices: Choices, feedback: QgsProcessingFeedback) -> tuple[Path, str]:
    folder = Path(mkdtemp(prefix=PREFIX, dir=home()))
    base = choices.python and str(Path(choices.python).absolute())
    try:
        if choices.bundle:
            install_bundle(Path(choices.bundle), folder, base, feedback)
        else:
            index = choices.index or configured_index()
            if choices.afresh or not uv_path().is_file():
                fetch_uv(index, feedback)
            uv.create_environment(folder, base or uv.PYTHONS, feedback)
            uv.install_packages(folder, index, uv.torch_build(choices.torch, index), choices.afresh, feedback)
        return uv.python_in(folder), self_test(uv.python_in(folder), feedback)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def _remove_others(python: Path) -> None:
    """Earlier engines, and what a killed set-up left."""
    for folder in home().glob(f"{PREFIX}*"):
        if folder not in python.parents:
            stop_idle()
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _only_installer(feedback: QgsProcessingFeedback) -> Iterator[None]:
    home().mkdir(parents=True, exist_ok=True)
    lock = QLockFile(str(home() / "setup.lock"))
    # However long it takes, only the death of its owner frees the lock.
    lock.setStaleLockTime(0)
    if not lock.tryLock(0):
        if lock.error() != QLockFile.LockError.LockFailedError:
            raise AftermapError(tr("Could not write {name}").format(name=home()))
        feedback.pushInfo(tr("Waiting for another set-up to finish."))
        while not lock.tryLock(LOCK_POLL_MILLISECONDS):
            check_cancelled(feedback)
    try:
        yield
    finally:
        lock.unlock()
