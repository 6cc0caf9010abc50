"""Builds the wheel and, from its files, the plugin's two ZIPs. `./run package` runs this, with uv's path."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from aftermap import ROOT, version
from aftermap.schema import BUILDINGS, RUPTURES

DIST = ROOT.resolve() / "dist"
# The limit of plugins.qgis.org.
MAX_BYTES = 25_000_000


def write_zip(path: Path, files: dict[str, bytes]) -> None:
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=9) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
            archive.getinfo(name).external_attr = 0o100644 << 16


def is_extra_model(name: str) -> bool:
    return Path(name).parent.name == "weights" and Path(name).stem not in (BUILDINGS, RUPTURES)


def check(path: Path) -> None:
    if path.stat().st_size > MAX_BYTES:
        sys.exit(f"{path} has {path.stat().st_size:,} bytes, and plugins.qgis.org takes {MAX_BYTES:,}.")
    with ZipFile(path) as archive, TemporaryDirectory() as folder:
        for task in (BUILDINGS, RUPTURES):
            if f"aftermap/models/weights/{task}.safetensors" not in archive.namelist():
                sys.exit(f"{path} lacks the default model for {task}.")
        archive.extractall(folder)
        bandit = [sys.executable, "-P", "-m", "bandit", "--quiet", "--recursive", "aftermap"]
        if subprocess.run(bandit, cwd=folder, stderr=subprocess.DEVNULL).returncode:
            sys.exit(f"Bandit has findings in {path}.")


def main(uv: str) -> None:
    subprocess.run(
        [uv, "build", "--system-certs", "--wheel", f"--python={sys.executable}"], cwd=DIST.parent, check=True
    )
    wheel = DIST / f"aftermap-{version()}-py3-none-any.whl"
    with ZipFile(wheel) as archive:
        files = {name: archive.read(name) for name in archive.namelist() if name.startswith("aftermap/")}
    plugin, full = DIST / f"aftermap-{version()}.zip", DIST / f"aftermap-{version()}-full.zip"
    write_zip(plugin, {name: content for name, content in files.items() if not is_extra_model(name)})
    write_zip(full, files)
    check(plugin)
    for path in (plugin, full, wheel):
        print(f"{path}: {path.stat().st_size:,} bytes")


if __name__ == "__main__":
    main(sys.argv[1])
