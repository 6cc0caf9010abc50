"""Settings that belong to the whole process, made before any library loads."""

import io
import os
import sys

from ..engine.memory import tune_memory


def prepare_process() -> None:
    _use_utf8()
    tune_memory()
    # Otherwise torch's threads spin while they wait, and starve each other on a busy machine.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def _use_utf8() -> None:
    """GDAL takes paths as UTF-8 whatever the locale says, so Python has to agree with it."""
    if os.name == "posix" and sys.getfilesystemencoding() != "utf-8":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])  # nosec B606
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
