"""What all of Aftermap's algorithms share."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingParameterDefinition,
    QgsProcessingUtils,
)
from qgis.PyQt.QtGui import QIcon

from ..errors import AftermapError, Cancelled
from ..i18n import tr
from .styling import icon

Parameters = dict[str, Any]


class Algorithm(QgsProcessingAlgorithm):
    """A subclass gives `name`, `displayName`, `shortHelpString`, `initAlgorithm` and `execute`."""

    def createInstance(self) -> Algorithm:
        return type(self)()

    def icon(self) -> QIcon:
        return icon()

    def add(self, parameter: QgsProcessingParameterDefinition, help: str = "", advanced: bool = False) -> None:
        parameter.setHelp(help)
        if advanced:
            parameter.setFlags(parameter.flags() | QgsProcessingParameterDefinition.Flag.FlagAdvanced)
        self.addParameter(parameter)

    def prepareAlgorithm(
        self, parameters: Parameters, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> bool:
        # QGIS would replace the message of a failure here with a general one.
        self.refusal: AftermapError | None = None
        try:
            self.gather(parameters, context)
        except AftermapError as error:
            self.refusal = error
        return True

    def processAlgorithm(
        self, parameters: Parameters, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Parameters:
        try:
            if self.refusal:
                raise self.refusal
            return self.execute(parameters, context, feedback)
        except (AftermapError, OSError) as error:
            raise QgsProcessingException(str(error)) from None
        except Cancelled:
            # A failure, so that no script takes the run for done.
            raise QgsProcessingException(tr("Cancelled.")) from None
        finally:
            # When this thread ends, QGIS guts each cached CRS that it made, even one that a layer still uses.
            QgsCoordinateReferenceSystem.invalidateCache()

    def gather(self, parameters: Parameters, context: QgsProcessingContext) -> None:
        """Runs first, on the main thread: the place to look at the project's layers."""

    def execute(
        self, parameters: Parameters, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Parameters:
        """Does the work, in the background."""
        raise NotImplementedError


def check_cancelled(feedback: QgsProcessingFeedback) -> None:
    if feedback.isCanceled():
        raise Cancelled


@contextmanager
def scratch_folder() -> Iterator[Path]:
    folder = mkdtemp(prefix="aftermap-", dir=QgsProcessingUtils.tempFolder())
    try:
        yield Path(folder)
    finally:
        # Windows keeps a file that QGIS still has open. QGIS removes it on leaving.
        shutil.rmtree(folder, ignore_errors=True)
