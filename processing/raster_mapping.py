"""A mapping algorithm that can also write a raster of what its network saw."""

from __future__ import annotations

from pathlib import Path

from qgis.core import QgsProcessingContext, QgsProcessingFeedback, QgsProcessingParameterRasterDestination

from ..errors import AftermapError
from ..i18n import tr
from ..schema import RASTERS
from .algorithm import Parameters
from .delivery import show
from .mapping import Mapping
from .styling import bundled_style


class RasterMapping(Mapping):
    def raster_title(self) -> str:
        raise NotImplementedError

    def raster_help(self) -> str:
        raise NotImplementedError

    @property
    def _kind(self) -> str:
        """The name of the engine's option and of the style, and in capitals of the parameter."""
        return RASTERS[self.task]

    def initAlgorithm(self, config: Parameters | None = None) -> None:
        super().initAlgorithm(config)
        parameter = QgsProcessingParameterRasterDestination(self._kind.upper(), self.raster_title(), None, True, False)
        self.add(parameter, self.raster_help())

    def gather(self, parameters: Parameters, context: QgsProcessingContext) -> None:
        super().gather(parameters, context)
        self.view = self.parameterAsOutputLayer(parameters, self._kind.upper(), context)
        if self.view and Path(self.view).suffix.lower() not in (".tif", ".tiff"):
            raise AftermapError(tr("{name} is a GeoTIFF, so end its name in .tif.").format(name=self.raster_title()))

    def arguments(self, parameters: Parameters, context: QgsProcessingContext, staged: dict[str, Path]) -> list[str]:
        view = [f"--{self._kind}={Path(self.view).absolute()}"] if self.view else []
        return [*super().arguments(parameters, context, staged), *view]

    def execute(
        self, parameters: Parameters, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Parameters:
        results = super().execute(parameters, context, feedback)
        if self.view:
            style = bundled_style(self._kind)
            Path(self.view).with_suffix(".qml").write_text(style, encoding="utf-8")
            show(context, self.view, f"{self.raster_title()} ({self.raster.name})", style)
            results[self._kind.upper()] = self.view
        return results
