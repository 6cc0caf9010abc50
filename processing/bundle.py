"""An installed engine as one ZIP file, for computers without a network."""

from __future__ import annotations

import json
import platform
import sys
from collections.abc import Iterator
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from qgis.core import QgsProcessingFeedback

from ..errors import AftermapError
from ..i18n import tr
from .algorithm import check_cancelled
from .environment import home, requirements
from .index import store_uv, uv_path
from .uv import create_environment

MANIFEST = "aftermap-bundle.json"


def write_bundle(python: Path, path: Path, feedback: QgsProcessingFeedback) -> None:
    """Holds the packages, uv, and Python itself if uv downloaded it. Compressing would gain little for its time."""
    environment = python.parents[1]
    if environment.parent != home():
        raise AftermapError(tr("A bundle can be made only from an engine that Aftermap installed itself."))
    files = [*_files(_packages(environment), "packages"), *_files(home() / "python", "python"), (uv_path(), "uv")]
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f"{path.name}.part")
    try:
        with ZipFile(scratch, "w", strict_timestamps=False) as archive:
            archive.writestr(MANIFEST, json.dumps({**_fit(), "python": _python_version(environment)}))
            for done, (file, name) in enumerate(files):
                check_cancelled(feedback)
                feedback.setProgress(100 * done / len(files))
                archive.write(file, name)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def install_bundle(path: Path, environment: Path, python: str, feedback: QgsProcessingFeedback) -> None:
    try:
        with ZipFile(path) as archive:
            version = _check(archive, path)
            store_uv(archive.read("uv"))
            if not any((home() / "python").glob(f"cpython-{version}.*")):
                _extract(archive, "python", environment / "unpacked", feedback)
                for unpacked in (environment / "unpacked").glob("cpython-*"):
                    (home() / "python").mkdir(exist_ok=True)
                    if not (home() / "python" / unpacked.name).exists():
                        unpacked.replace(home() / "python" / unpacked.name)
            feedback.pushInfo(tr("This bundle needs Python {version}.").format(version=version))
            create_environment(environment, python or version, feedback, offline=True)
            _extract(archive, "packages", _packages(environment), feedback)
    except (BadZipFile, KeyError, ValueError) as error:
        raise AftermapError(tr("{name} is no Aftermap bundle, or is damaged.").format(name=path)) from error


def _fit() -> dict[str, object]:
    return {"platform": f"{sys.platform} {platform.machine()}", "requirements": requirements()}


def _check(archive: ZipFile, path: Path) -> str:
    manifest = json.loads(archive.read(MANIFEST))
    if manifest["platform"] != _fit()["platform"]:
        message = tr("{name} was made for another kind of computer: {platform}.")
        raise AftermapError(message.format(name=path, platform=manifest["platform"]))
    if manifest["requirements"] != requirements():
        raise AftermapError(tr("{name} was made by another version of Aftermap.").format(name=path))
    return manifest["python"]


def _packages(environment: Path) -> Path:
    return next(environment.glob("Lib/site-packages" if sys.platform == "win32" else "lib/python3*/site-packages"))


def _python_version(environment: Path) -> str:
    lines = (environment / "pyvenv.cfg").read_text(encoding="utf-8").splitlines()
    full = next(line.partition("=")[2].strip() for line in lines if line.startswith("version_info"))
    return ".".join(full.split(".")[:2])


def _files(folder: Path, prefix: str) -> Iterator[tuple[Path, str]]:
    """Compiled files would be out of date after unpacking."""
    for file in folder.rglob("*"):
        if file.is_file() and file.parent.name != "__pycache__":
            yield file, f"{prefix}/{file.relative_to(folder).as_posix()}"


def _extract(archive: ZipFile, prefix: str, folder: Path, feedback: QgsProcessingFeedback) -> None:
    members = [member for member in archive.infolist() if member.filename.startswith(f"{prefix}/")]
    for done, member in enumerate(members):
        check_cancelled(feedback)
        feedback.setProgress(90 * done / len(members))
        member.filename = member.filename.removeprefix(f"{prefix}/")
        file = Path(archive.extract(member, folder))
        if member.external_attr >> 16 & 0o100:
            file.chmod(0o755)
