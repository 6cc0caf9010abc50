"""What training and evaluation share: the parameters that say how labels are read."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from qgis.core import (
    QgsFeatureSource,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterString,
)

from ..errors import AftermapError
from ..i18n import tr
from ..schema import BUILDINGS, RUPTURES
from .algorithm import Algorithm, Parameters, scratch_folder
from .result_inputs import LINE, POLYGON, SOURCE_TYPES, Inputs
from .staging import stage_vector


def objects_layer(name: str, title: str, optional: bool = False) -> QgsProcessingParameterFeatureSource:
    return QgsProcessingParameterFeatureSource(name, title, list(SOURCE_TYPES.values()), optional=optional)


def open_objects(inputs: Inputs, name: str) -> QgsFeatureSource | None:
    """Buildings, or else ruptures."""
    with suppress(AftermapError):
        return inputs.one(name, POLYGON, BUILDINGS)
    return inputs.one(name, LINE, RUPTURES)


class Labelled(Algorithm):
    # The layers that go to the engine, by their parameters. `gather` opens them.
    sources: dict[str, QgsFeatureSource | None]

    def add_spellings(self, layer: str) -> None:
        self.add(
            QgsProcessingParameterField("FIELD", tr("Field with the grades"), None, layer, optional=True),
            tr("By default the field called damage. Grades may be in English, in any letter case, or in Chinese."),
        )
        self.add(
            QgsProcessingParameterString("GRADES", tr("What other values mean"), optional=True),
            tr("For example 1=intact, 2=slight, 3=severe, 4=collapsed. A value may also be ungraded or background."),
        )
        self.add(
            QgsProcessingParameterString("CLASSES", tr("Your own classes"), optional=True),
            tr("Names with commas between them, instead of the four grades."),
            advanced=True,
        )

    def text(self, parameters: Parameters, name: str, context: QgsProcessingContext) -> str:
        """QGIS by itself reads a script's NULL as "0"."""
        return self.parameterAsString(parameters, name, context) if parameters.get(name) else ""

    def options(self, parameters: Parameters, context: QgsProcessingContext, *switches: str) -> list[str]:
        texts = {name: self.text(parameters, name, context) for name in ("FIELD", "GRADES", "CLASSES")}
        chosen = [f"--{name.lower()}" for name in switches if self.parameterAsBoolean(parameters, name, context)]
        return [*(f"--{name.lower()}={text}" for name, text in texts.items() if text), *chosen]

    @contextmanager
    def staged(self, feedback: QgsProcessingFeedback) -> Iterator[tuple[Path, dict[str, Path]]]:
        """A scratch folder, and copies of the layers in it. An error names the layer, and not its copy."""
        sources = {name: source for name, source in self.sources.items() if source is not None}
        with scratch_folder() as folder:
            copies = {name: stage_vector(sources[name], folder / f"{name.lower()}.gpkg", feedback) for name in sources}
            try:
                yield folder, copies
            except AftermapError as error:
                text = str(error)
                for name, copy in copies.items():
                    text = text.replace(str(copy), sources[name].sourceName())
                raise AftermapError(text) from None
