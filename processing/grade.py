"""aftermap:grade"""

from __future__ import annotations

from pathlib import Path

from qgis.core import QgsProcessingContext

from ..i18n import tr
from ..schema import BUILDINGS
from .algorithm import Parameters
from .mapping import Mapping
from .result_inputs import POLYGON, one_layer


class Grade(Mapping):
    command = "grade"
    task = BUILDINGS
    vectors = ("FOOTPRINTS", "MASK")

    def displayName(self) -> str:
        return tr("Grade existing footprints")

    def result_title(self) -> str:
        return tr("Graded buildings")

    def shortHelpString(self) -> str:
        return tr(
            "Grades the buildings of a layer that you have, such as OpenStreetMap or a cadastre, as intact, slight, "
            "severe or collapsed. Their shapes and fields are kept. The pixels may be from 1 to 50 cm.\n"
            "A footprint without imagery is left not assessed, with an empty grade.\n"
            "The grades describe damage that is visible from above, and are no safety inspection."
        )

    def add_inputs(self) -> None:
        self.add(one_layer("FOOTPRINTS", tr("Building footprints"), POLYGON, False), tr("Polygons in any CRS."))

    def add_confidence(self) -> None:
        """Every footprint is kept, however unsure its grade."""

    def arguments(self, parameters: Parameters, context: QgsProcessingContext, staged: dict[str, Path]) -> list[str]:
        return [*super().arguments(parameters, context, staged), str(staged["FOOTPRINTS"])]
