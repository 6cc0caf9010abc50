"""Makes the engine's environment with uv, and follows its downloads."""

from __future__ import annotations

import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from qgis.core import QgsProcessingFeedback

from ..errors import AftermapError
from ..i18n import tr
from .algorithm import check_cancelled
from .child import Child
from .environment import REQUIREMENTS, home
from .index import proxy_variables, uv_path

PYTHONS = ">=3.11,<3.14"
# uv's choices of PyTorch's own index, and the build that the package index has.
AUTO, CPU, STANDARD = TORCH_BUILDS = ("auto", "cpu", "standard")
CUDA_GIGABYTES, CPU_GIGABYTES = 3.0, 0.4
DOWNLOADING = re.compile(r"Downloading (\S+) \(([\d.]+)([KMG])iB\)")
UNITS = {"K": 2**10, "M": 2**20, "G": 2**30}
LOG_TAIL_LINES = 12


def torch_build(choice: str, index: str) -> str:
    """Someone who has configured an index may not reach any other."""
    return STANDARD if sys.platform == "darwin" or (index and choice == AUTO) else choice


def has_nvidia_card() -> bool:
    return shutil.which("nvidia-smi") is not None


def download_gigabytes(build: str) -> float:
    """Roughly. The standard build has CUDA on Linux only."""
    with_cuda = {AUTO: has_nvidia_card(), CPU: False, STANDARD: sys.platform == "linux"}[build]
    return CUDA_GIGABYTES if with_cuda else CPU_GIGABYTES


def python_in(environment: Path) -> Path:
    return environment / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def create_environment(folder: Path, python: str, feedback: QgsProcessingFeedback, offline: bool = False) -> None:
    """uv takes a suitable Python that is there already, and otherwise downloads one into Aftermap's folder."""
    _run(
        ["venv", "--no-project", "--allow-existing", f"--python={python}", *(["--offline"] if offline else []), folder],
        feedback,
    )


def install_packages(folder: Path, index: str, build: str, afresh: bool, feedback: QgsProcessingFeedback) -> None:
    command = ["pip", "install", f"--python={python_in(folder)}", "--only-binary=:all:", "--compile-bytecode"]
    command += [f"--requirements={REQUIREMENTS.name}", *(["--no-cache"] if afresh else [])]
    # uv reads a space in this argument's path as a separator.
    shutil.copyfile(REQUIREMENTS, home() / REQUIREMENTS.name)
    size = tr("Installing the engine's packages: a download of up to about {size:g} GB.")
    if build != STANDARD:
        feedback.pushInfo(size.format(size=download_gigabytes(build)))
        try:
            return _run([*command, f"--torch-backend={build}"], feedback, index)
        except AftermapError as error:
            feedback.pushInfo(str(error))
            feedback.pushWarning(tr("PyTorch's own index did not work, so the standard build is installed instead."))
    if sys.platform == "win32" and has_nvidia_card():
        feedback.pushWarning(tr("On Windows the standard build of PyTorch cannot use the graphics card."))
    feedback.pushInfo(size.format(size=download_gigabytes(STANDARD)))
    return _run(command, feedback, index)


def _run(arguments: Sequence[object], feedback: QgsProcessingFeedback, index: str = "") -> None:
    # The index goes in a variable because its address may hold a password, and other users can read arguments.
    variables = {"UV_PYTHON_INSTALL_DIR": str(home() / "python"), **proxy_variables()}
    variables.update({"UV_DEFAULT_INDEX": index} if index else {})
    # In a folder of our own, no other project's settings apply.
    child = Child(
        [uv_path(), "--color=never", "--system-certs", "--directory", home(), *arguments], variables=variables
    )
    downloads, log = Downloads(feedback), []
    try:
        while (line := child.next_line()) is not None:
            check_cancelled(feedback)
            if line:
                log.append(line)
                downloads.follow(line)
    finally:
        child.stop()
    if child.process.returncode:
        raise AftermapError("\n".join([tr("The engine could not be installed:"), *log[-LOG_TAIL_LINES:]]))


class Downloads:
    def __init__(self, feedback: QgsProcessingFeedback) -> None:
        self.feedback = feedback
        self.sizes: dict[str, float] = {}
        self.done = 0.0

    def follow(self, line: str) -> None:
        if started := DOWNLOADING.match(line):
            self.sizes[started[1]] = float(started[2]) * UNITS[started[3]]
        elif line.startswith("Downloaded "):
            self.done += self.sizes.get(line.split()[1], 0)
        elif line.startswith(("+ ", "Activate with")):
            return
        if self.sizes:
            self.feedback.setProgress(90 * self.done / sum(self.sizes.values()))
        self.feedback.pushConsoleInfo(line)
