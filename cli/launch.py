"""Runs the command line from a plugin folder or a checkout of any name: `python -P cli/launch.py ARGS`."""

import importlib
import importlib.util
import sys
from pathlib import Path


def register_package() -> None:
    """Makes the root importable as `aftermap`, without putting it or its neighbours on the path."""
    spec = importlib.util.spec_from_file_location("aftermap", Path(__file__).resolve().parents[1] / "__init__.py")
    assert spec and spec.loader  # nosec B101
    sys.modules["aftermap"] = package = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)


if __name__ == "__main__":
    register_package()
    sys.exit(importlib.import_module("aftermap.cli.main").main())
