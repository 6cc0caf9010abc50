"""Where the engine is installed, and the variables that keep it apart from QGIS's libraries."""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path

from qgis.PyQt.QtCore import QStandardPaths

from .. import ROOT

REQUIREMENTS = ROOT / "requirements.txt"
# What QGIS's launchers set for QGIS's own Python, GDAL, PROJ and Qt.
QGIS_VARIABLES = (
    *(
        "PYTHON",
        "__PYVENV",
        "VIRTUAL_ENV",
        "CONDA_PREFIX",
        "LD_LIBRARY_PATH",
        "LD_PRELOAD",
        "DYLD_",
        "QT_",
        "MPLBACKEND",
    ),
    *("GDAL_DATA", "GDAL_DRIVER_PATH", "GDAL_FILENAME_IS_UTF8", "GEOTIFF_CSV", "PROJ_"),
)


def home() -> Path:
    """Shared by all of a user's QGIS profiles, because the engine is large."""
    data = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return Path(os.environ.get("AFTERMAP_HOME") or Path(data, "aftermap")).absolute()


def requirements() -> list[str]:
    lines = REQUIREMENTS.read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def engine_python() -> Path | None:
    """None unless a set-up for this version's requirements ran to its end."""
    try:
        record = json.loads((home() / "engine.json").read_text(encoding="utf-8"))
        python = Path(record["python"])
        return python if record["requirements"] == requirements() and python.is_file() else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def record_engine(python: Path) -> None:
    """The last step of a set-up."""
    scratch = home() / "engine.json.part"
    scratch.write_text(json.dumps({"python": str(python), "requirements": requirements()}), encoding="utf-8")
    scratch.replace(home() / "engine.json")


def child_variables() -> dict[str, str]:
    variables = {name: value for name, value in os.environ.items() if not name.upper().startswith(QGIS_VARIABLES)}
    # QGIS's Python is the last resort as a base for the engine: it goes away with the next QGIS.
    # On Windows it does not even start without QGIS's variables, and QGIS's DLLs lie beside it.
    qgis = Path(os.environ.get("OSGEO4W_ROOT") or sys.base_prefix)
    folders = os.get_exec_path()
    own = [folder for folder in folders if Path(folder).is_relative_to(qgis)]
    last = [] if sys.platform == "win32" else [*own, str(qgis / "bin")]
    path = [folder for folder in folders if folder not in own] + last
    return {**variables, "PATH": os.pathsep.join(path), "PYTHONUTF8": "1", "PYTHONNOUSERSITE": "1"}
