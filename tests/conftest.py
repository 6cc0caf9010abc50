"""Shared by the engine's tests and QGIS's, so it imports neither."""

import runpy
import sys
from pathlib import Path

import pytest

if "aftermap" not in sys.modules:
    runpy.run_path(str(Path(__file__).parents[1] / "cli" / "launch.py"))["register_package"]()


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Interrupted runs leave their journals here, and not in the developer's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield
