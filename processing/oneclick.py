"""aftermap:oneclick, the Model Builder graph from orthophoto to report, and the step that only it needs."""

from __future__ import annotations

from pathlib import Path

from qgis.core import QgsProcessingAlgorithm, QgsProcessingContext, QgsProcessingFeedback, QgsProcessingModelAlgorithm
from qgis.PyQt.QtGui import QIcon

from ..errors import TooCoarse
from ..i18n import tr
from .algorithm import Parameters
from .ruptures import Ruptures
from .styling import icon

GRAPH = Path(__file__).with_suffix(".model3")


class OneClick(QgsProcessingModelAlgorithm):
    """The graph as it is in the file, under a fixed id and in the user's language."""

    def __init__(self) -> None:
        super().__init__()
        self.fromFile(str(GRAPH))
        for parameter in self.parameterDefinitions():
            parameter.setDescription(tr(parameter.description()))

    def createInstance(self) -> OneClick:
        return OneClick()

    def processAlgorithm(
        self, parameters: Parameters, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Parameters:
        # Later steps need these layers, but QGIS passes nothing for an output that was left out or skipped.
        defaults = {output.name(): output.defaultValue() for output in self.destinationParameterDefinitions()}
        missing = {name: value for name, value in defaults.items() if value and not parameters.get(name)}
        results: Parameters = super().processAlgorithm({**parameters, **missing}, context, feedback)
        for name in defaults:
            if context.willLoadLayerOnCompletion(results.get(name) or ""):
                details = context.layerToLoadOnCompletionDetails(results[name])
                details.name = tr(details.name)
        return results

    def name(self) -> str:
        return "oneclick"

    def displayName(self) -> str:
        return tr("From orthophoto to report")

    def icon(self) -> QIcon:
        return icon()

    def shortHelpString(self) -> str:
        return tr(
            "Maps buildings and ruptures, summarises the damage and makes the report. If the imagery is too coarse "
            "for ruptures, the rest is still made, and the report says that ruptures were not assessed."
        )


class RupturesIfFine(Ruptures):
    """A graph stops at its first failure. This step gives no layer instead, which is not the same as an empty one."""

    def name(self) -> str:
        return "rupturesiffine"

    def displayName(self) -> str:
        return tr("Trace surface ruptures if the imagery is fine enough")

    def flags(self) -> QgsProcessingAlgorithm.Flags:
        return super().flags() | QgsProcessingAlgorithm.Flag.FlagHideFromToolbox

    def execute(
        self, parameters: Parameters, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Parameters:
        try:
            return super().execute(parameters, context, feedback)
        except TooCoarse as error:
            feedback.pushWarning(tr("Ruptures were not assessed. {reason}").format(reason=error))
            return dict.fromkeys(("OUTPUT", "ASSESSED", "COUNT"))
