"""Fixtures for tests/processing and tests/ui, which run in QGIS's Python. `./run test` loads this as their conftest."""

import gc
import os
import tempfile

import pytest
from qgis.core import QgsApplication, QgsProcessingContext, QgsProcessingFeedback, QgsProject

import aftermap

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["PROJ_NETWORK"] = "OFF"


@pytest.fixture(scope="session", autouse=True)
def plugin():
    """QGIS with an empty profile and the plugin loaded, as in `qgis_process`."""
    with tempfile.TemporaryDirectory() as profile:
        os.environ["QGIS_CUSTOM_CONFIG_PATH"] = profile
        application = QgsApplication([], True, profile)
        application.initQgis()
        from processing.core.Processing import Processing

        Processing.initialize()
        loaded = aftermap.classFactory(None)
        loaded.initProcessing()
        yield loaded
        loaded.unload()
        gc.collect()
        application.exitQgis()


@pytest.fixture(autouse=True)
def project(plugin):
    yield QgsProject.instance()
    QgsProject.instance().clear()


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
