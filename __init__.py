"""Aftermap: damaged buildings and surface ruptures from orthophotos."""

from __future__ import annotations

from configparser import ConfigParser
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent


def version() -> str:
    metadata = ConfigParser()
    metadata.read(ROOT / "metadata.txt", encoding="utf-8")
    return metadata["general"]["version"]


def classFactory(iface: Any) -> Any:
    """QGIS's entry point. The import waits until now because the engine imports this package without QGIS."""
    from .plugin import Plugin

    return Plugin(iface)
