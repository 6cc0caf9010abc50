"""Fixtures for tests/processing and tests/ui, which run in QGIS's Python. `./run test` loads this as their conftest."""

import atexit
import gc
import os
import subprocess
import sys
import tempfile

import pytest
from qgis.core import QgsApplication, QgsProcessingContext, QgsProcessingFeedback, QgsProject

import aftermap
from aftermap.processing.environment import child_variables, engine_python

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["PROJ_NETWORK"] = "OFF"
_kept = {"status": 1}


def pytest_sessionfinish(exitstatus):
    _kept["status"] = exitstatus


@atexit.register
def leave_without_teardown():
    """pytest holds on to layers, and QGIS crashes if Python frees them after the application."""
    sys.stdout.flush()
    os._exit(_kept["status"])


@pytest.fixture(scope="session", autouse=True)
def plugin():
    """QGIS with an empty profile and the plugin loaded, as in `qgis_process`."""
    with tempfile.TemporaryDirectory() as profile:
        os.environ["QGIS_CUSTOM_CONFIG_PATH"] = profile
        _kept["application"] = QgsApplication([], True, profile)
        QgsApplication.initQgis()
        from processing.core.Processing import Processing

        Processing.initialize()
        # Spares each forced collection a walk through all of QGIS.
        gc.freeze()
        loaded = aftermap.classFactory(None)
        loaded.initProcessing()
        yield loaded
        loaded.unload()


@pytest.fixture(autouse=True)
def project(plugin):
    yield QgsProject.instance()
    QgsProject.instance().clear()


@pytest.fixture(scope="session")
def scenes(plugin, tmp_path_factory):
    """A folder with village.tif (90 m at 10 cm) and crack.tif (23 m at 3 cm), which the engine's side draws."""
    folder = tmp_path_factory.mktemp("scenes")
    script = (
        "import runpy, sys; sys.path.append(sys.argv[1] + '/tests');"
        "runpy.run_path(sys.argv[1] + '/cli/launch.py')['register_package'](); from orthophotos import *;"
        "write('village.tif'); write('crack.tif', cracked_ground(), FINE_PLACE)"
    )
    command = [engine_python(), "-P", "-c", script, aftermap.ROOT]
    subprocess.run(command, cwd=folder, env=child_variables(), check=True)
    return folder


@pytest.fixture
def context(project):
    made = QgsProcessingContext()
    made.setProject(project)
    return made


@pytest.fixture
def feedback():
    """`textLog()` gives what was reported."""
    return QgsProcessingFeedback()


@pytest.fixture
def run(feedback):
    """`run("buildings", INPUT=...)` gives the results, or raises QgsProcessingException.

    With `load=True` the outputs are added to the project, as the algorithm's dialog does.
    """
    import processing

    def run_algorithm(name, load=False, **parameters):
        runner = processing.runAndLoadResults if load else processing.run
        return runner(name if ":" in name else f"aftermap:{name}", parameters, feedback=feedback)

    return run_algorithm


@pytest.fixture(scope="session")
def reference(scenes):
    """The buildings of village.tif."""
    import processing

    parameters = {"INPUT": str(scenes / "village.tif"), "OUTPUT": str(scenes / "reference.gpkg")}
    return processing.run("aftermap:buildings", parameters)["OUTPUT"]
