"""aftermap:ruptures"""

from __future__ import annotations

from pathlib import Path

from qgis.core import (
    QgsProcessing,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingParameterRasterDestination,
)

from ..errors import AftermapError
from ..i18n import tr
from ..schema import RUPTURES
from .algorithm import Parameters
from .delivery import show
from .mapping import Mapping
from .styling import bundled_style


class Ruptures(Mapping):
    command = task = RUPTURES
    geometry = QgsProcessing.SourceType.TypeVectorLine

    def displayName(self) -> str:
        return tr("Trace surface ruptures")

    def result_title(self) -> str:
        return tr("Ruptures")

    def shortHelpString(self) -> str:
        return tr(
            "Traces open cracks in the ground as lines, each with its length, strike, width and confidence. "
            "The pixels must be 10 cm or finer.\n"
            "Cracks from any cause are traced, and those under plants or in shadow can be missed. "
            "Check the result with the review panel before you hand it on.\n"
            "The assessed area shows which ground was looked at."
        )

    def initAlgorithm(self, config: Parameters | None = None) -> None:
        super().initAlgorithm(config)
        self.add(
            QgsProcessingParameterRasterDestination("PROBABILITY", tr("Crack probability"), None, True, False),
            tr("A GeoTIFF with values from 0 to 1, for tracing faint cracks by eye."),
        )

    def gather(self, parameters: Parameters, context: QgsProcessingContext) -> None:
        super().gather(parameters, context)
        self.probability = self.parameterAsOutputLayer(parameters, "PROBABILITY", context)
        if self.probability and Path(self.probability).suffix.lower() not in (".tif", ".tiff"):
            raise AftermapError(tr("The crack probability is a GeoTIFF, so end its name in .tif."))

    def arguments(self, parameters: Parameters, context: QgsProcessingContext, staged: dict[str, Path]) -> list[str]:
        probability = [f"--probability={Path(self.probability).absolute()}"] if self.probability else []
        return [*super().arguments(parameters, context, staged), *probability]

    def execute(
        self, parameters: Parameters, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Parameters:
        results = super().execute(parameters, context, feedback)
        if self.probability:
            style = bundled_style("probability")
            Path(self.probability).with_suffix(".qml").write_text(style, encoding="utf-8")
            show(context, self.probability, f"{tr('Crack probability')} ({self.raster.name})", style)
            results["PROBABILITY"] = self.probability
        return results
