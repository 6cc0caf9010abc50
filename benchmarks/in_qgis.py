"""Runs inside QGIS's Python: a JSON list of algorithms with their parameters, each as the toolbox would run it."""

import gc
import json
import os
import sys
import tempfile
import time
from pathlib import Path

from qgis.core import (
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProject,
)
from qgis.PyQt.QtCore import QEvent, QEventLoop, QTimer

from .. import classFactory
from ..processing.environment import record_engine


def timed_run(name: str, parameters: dict[str, object]) -> dict[str, float]:
    """Seconds for the run, and the longest that the main thread went without handling events."""
    algorithm = QgsApplication.processingRegistry().createAlgorithmById(f"aftermap:{name}")
    context, feedback = QgsProcessingContext(), QgsProcessingFeedback()
    context.setProject(QgsProject.instance())
    ticks, succeeded = [time.perf_counter()], []
    loop, timer = QEventLoop(), QTimer()
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start(10)
    task = QgsProcessingAlgRunnerTask(algorithm, parameters, context, feedback)
    task.executed.connect(lambda success, _: (succeeded.append(success), loop.quit()))
    QgsApplication.taskManager().addTask(task)
    loop.exec()
    ticks.append(time.perf_counter())
    if succeeded != [True]:
        raise RuntimeError(feedback.textLog())
    return {"wall": ticks[-1] - ticks[0], "stall": max(ticks[i + 1] - ticks[i] for i in range(len(ticks) - 1))}


def measure(engine_python: str, jobs: str) -> None:
    record_engine(Path(engine_python))
    plugin = classFactory(None)
    plugin.initProcessing()
    print(json.dumps([timed_run(*job) for job in json.loads(jobs)]))
    plugin.unload()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(AFTERMAP_HOME=home, QT_QPA_PLATFORM="offscreen")
        application = QgsApplication([], False, home)
        application.initQgis()
        measure(*sys.argv[1:])
        # QGIS's objects have to go before the application does.
        application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect()
        application.exitQgis()
