"""Fine-tunes on what has been reviewed, then maps the rest again, as background tasks."""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsApplication,
    QgsProcessing,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ..errors import AftermapError
from ..i18n import tr
from ..schema import BUILDINGS, RUPTURES
from .remap import pending_footprints, regrade_pending, replace_pending
from .session import Session
from .storage import file_of

# Yields an algorithm with its parameters, is sent its results, and returns what to tell the user.
Steps = Generator[tuple[str, dict[str, Any]], Any, str]


@dataclass
class Choices:
    imagery: QgsRasterLayer
    minutes: float
    keep_outlines: bool = False
    area: QgsVectorLayer | None = None
    parent_model: str = ""


class _Feedback(QgsProcessingFeedback):
    error = ""

    def reportError(self, error: str, fatalError: bool = False) -> None:
        self.error = self.error or error


class Tuning(QObject):
    """The review can go on meanwhile: whatever is reviewed by the end is left alone."""

    stage = pyqtSignal(str)
    ended = pyqtSignal(str)

    def __init__(self, session: Session, choices: Choices) -> None:
        super().__init__()
        self.session, self.choices = session, choices
        self.feedback, self.context = _Feedback(), QgsProcessingContext()
        self.context.setProject(QgsProject.instance())
        self.steps = self._steps()

    def start(self) -> None:
        _running.add(self)
        self._next(True, None)

    def _steps(self) -> Steps:
        session, choices = self.session, self.choices
        session.absorb()
        self.stage.emit(tr("Fine-tuning…"))
        labels = {"LABELS": session.layer, "MINUTES": choices.minutes, "MODEL": choices.parent_model or None}
        trained = yield "train", {"INPUT": choices.imagery, **labels, "OUTPUT": str(self._model_path())}
        if trained["WORSE"]:
            return tr("Fine-tuning made the model worse, so nothing was changed. Review more objects and try again.")
        self.stage.emit(tr("Mapping the rest again…"))
        common = {"INPUT": choices.imagery, "MODEL": trained["OUTPUT"], "OUTPUT": QgsProcessing.TEMPORARY_OUTPUT}
        common["MASK"] = choices.area
        if choices.keep_outlines:
            footprints = pending_footprints(session)
            graded = yield "grade", {**common, "FOOTPRINTS": footprints}
            count = regrade_pending(session, self.context.getMapLayer(graded["OUTPUT"]))
        else:
            task = BUILDINGS if session.objects.are_buildings else RUPTURES
            mapped = yield task, {**common, "ASSESSED": QgsProcessing.TEMPORARY_OUTPUT}
            count = replace_pending(session, *(self.context.getMapLayer(mapped[key]) for key in ("OUTPUT", "ASSESSED")))
        session.set_order(session.order)
        text = tr("{count:,} objects were mapped again; Undo takes that back. The new model is {path}")
        return text.format(count=count, path=trained["OUTPUT"])

    def _next(self, succeeded: bool, results: dict[str, Any] | None) -> None:
        if self.feedback.isCanceled() or not succeeded:
            self._end(tr("Cancelled.") if self.feedback.isCanceled() else self.feedback.error)
            return
        try:
            name, parameters = self.steps.send(results)
        except StopIteration as done:
            self._end(done.value)
        except (AftermapError, RuntimeError) as error:
            # The second is what a layer raises that was removed from the project meanwhile.
            self._end(str(error))
        else:
            algorithm = QgsApplication.processingRegistry().algorithmById(f"aftermap:{name}")
            self.task = QgsProcessingAlgRunnerTask(algorithm, parameters, self.context, self.feedback)
            # A task that fails to prepare cancels itself, and would never report.
            if self.task.isCanceled():
                self._end(self.feedback.error)
                return
            self.task.executed.connect(self._next)
            QgsApplication.taskManager().addTask(self.task)

    def _end(self, message: str) -> None:
        self.ended.emit(message)
        _running.discard(self)

    def _model_path(self) -> Path:
        beside = file_of(self.session.layer) or Path(QgsProject.instance().homePath() or Path.home(), "aftermap")
        return beside.with_name(f"{beside.stem}-{datetime.now():%Y%m%d-%H%M%S}.safetensors")


# A task uses its context and feedback until it ends, even if the panel is gone by then.
_running: set[Tuning] = set()
