"""Brings a finished layer to any Processing destination, without harming what is there already."""

from __future__ import annotations

import re
from pathlib import Path

from qgis.core import (
    QgsDataSourceUri,
    QgsExpression,
    QgsFeatureRequest,
    QgsFeatureSink,
    QgsProcessing,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
    QgsProviderRegistry,
    QgsVectorLayer,
)

from ..errors import AftermapError
from ..i18n import tr
from ..schema import PENDING
from .algorithm import Parameters, check_cancelled
from .styling import Styler, apply_style, style_of
from .writing import layer_names, replace_file, replace_in_geopackage

# Two letters at least, which a Windows drive is not.
PROVIDER_PREFIX = re.compile(r"(\w{2,}):(?://)?(.*)", re.DOTALL)


class Destination:
    """Where a feature-sink parameter points. Make it in `gather`, so that a refusal comes before the work.

    `layer_name` is used in a GeoPackage unless the user named a layer. An optional output that was skipped is false.
    """

    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        parameters: Parameters,
        name: str,
        context: QgsProcessingContext,
        layer_name: str,
    ) -> None:
        self.algorithm, self.parameters, self.name = algorithm, parameters, name
        value = parameters.get(name)
        self.definition = value if isinstance(value, QgsProcessingOutputLayerDefinition) else None
        self.target = algorithm.parameterAsOutputLayer(parameters, name, context)
        # That call has put the bare destination on the list of layers to load.
        loading = context.layersToLoadOnCompletion()
        context.setLayersToLoadOnCompletion({key: details for key, details in loading.items() if key != self.target})
        self.appends = bool(self.definition and self.definition.useRemapping())
        self.provider, self.path, self.layer_name = _decode(self.target, layer_name)
        if self and not self.appends:
            self._refuse_edited(context.project())
            self._refuse_reviewed()

    def __bool__(self) -> bool:
        return bool(self.target)

    @property
    def in_geopackage(self) -> bool:
        return self.path is not None and self.path.suffix.lower() == ".gpkg"

    @property
    def uri(self) -> str:
        if self.path is not None:
            return f"{self.path}|layername={self.layer_name}" if self.in_geopackage else str(self.path)
        return PROVIDER_PREFIX.sub(r"\2", self.target)

    def deliver(
        self,
        layer: QgsVectorLayer,
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
        title: str,
        style: str | None = None,
    ) -> str:
        """Writes the layer, with its own style unless given one, and returns the value for the algorithm's results."""
        check_cancelled(feedback)
        style = style or style_of(layer)
        if self.path is None or self.appends:
            return self._fill_sink(layer, context, title, style)
        self._refuse_reviewed()
        if self.in_geopackage:
            replace_in_geopackage(layer, self.path, self.layer_name, style)
        else:
            replace_file(layer, self.path, style)
        return self.delivered(context, title, style)

    def delivered(self, context: QgsProcessingContext, title: str, style: str) -> str:
        """As `deliver`, for a file that is written already."""
        if self.definition and self.definition.destinationProject:
            details = context.LayerDetails(title, self.definition.destinationProject, self.name)
            context.addLayerToLoadOnCompletion(self.uri, details)
        show(context, self.uri, self.title(title), style)
        return self.uri if self.in_geopackage and len(layer_names(self.path)) > 1 else str(self.path)

    def title(self, default: str) -> str:
        return (self.definition and self.definition.destinationName) or default

    def _fill_sink(self, layer: QgsVectorLayer, context: QgsProcessingContext, title: str, style: str) -> str:
        # A graph leaves out an output that no step uses.
        parameters = self.parameters if self else {self.name: QgsProcessing.TEMPORARY_OUTPUT}
        sink, result = self.algorithm.parameterAsSink(
            parameters, self.name, context, layer.fields(), layer.wkbType(), layer.crs()
        )
        if not (sink.addFeatures(layer.getFeatures(), QgsFeatureSink.Flag.FastInsert) and sink.flushBuffer()):
            raise AftermapError(tr("Could not write the result: {error}").format(error=sink.lastError()))
        if self.provider == "memory":
            # Scripts get this layer without its being loaded.
            made = context.getMapLayer(result)
            made.setName(self.title(title))
            apply_style(made, style)
        if not self.appends:
            show(context, result, self.title(title), style)
        return result

    def _refuse_edited(self, project: QgsProject | None) -> None:
        for layer in project.mapLayers().values() if project and self.path else ():
            if isinstance(layer, QgsVectorLayer) and layer.isEditable() and self.holds(layer):
                message = tr("The output would replace the layer {name}, which is being edited. Choose another output.")
                raise AftermapError(message.format(name=layer.name()))

    def holds(self, layer: QgsVectorLayer) -> bool:
        parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
        if self.path is None or Path(parts.get("path") or "").resolve() != self.path.resolve():
            return False
        if not self.in_geopackage:
            return True
        return (parts.get("layerName") or layer_names(self.path)[0]).lower() == self.layer_name.lower()

    def earlier(self) -> QgsVectorLayer | None:
        """The layer that delivery would replace."""
        if self.provider == "memory" or self.appends or (self.path is not None and not self.path.exists()):
            return None
        if self.in_geopackage and self.layer_name.lower() not in map(str.lower, layer_names(self.path)):
            return None
        layer = QgsVectorLayer(self.uri, "", self.provider)
        return layer if layer.isValid() else None

    def _refuse_reviewed(self) -> None:
        earlier = self.earlier()
        if earlier is not None and holds_reviews(earlier):
            message = tr("{name} holds reviewed work, which is never replaced. Choose another output.")
            raise AftermapError(message.format(name=QgsDataSourceUri.removePassword(self.uri)))


def _decode(target: str, layer_name: str) -> tuple[str, Path | None, str]:
    """The provider of a destination and, if it is a file, its path and layer."""
    if not target or target == QgsProcessing.TEMPORARY_OUTPUT:
        return "memory", None, layer_name
    prefixed = PROVIDER_PREFIX.fullmatch(target)
    if prefixed is None:
        path, _, named = target.partition("|layername=")
    elif prefixed[1] == "ogr":
        uri = QgsDataSourceUri(prefixed[2])
        path, named = uri.database(), uri.table()
    else:
        return prefixed[1].replace("postgis", "postgres"), None, layer_name
    file = Path(path).absolute()
    return "ogr", file if file.suffix else file.with_suffix(".gpkg"), named or layer_name


def holds_reviews(layer: QgsVectorLayer) -> bool:
    if layer.fields().lookupField("review") < 0:
        return False
    reviewed = f"\"review\" NOT IN ('', {QgsExpression.quotedString(PENDING)})"
    return any(True for _ in layer.getFeatures(QgsFeatureRequest().setFilterExpression(reviewed).setLimit(1)))


def show(context: QgsProcessingContext, result: str, title: str, style: str) -> None:
    """Names and styles a result, if it is going to be loaded."""
    if context.willLoadLayerOnCompletion(result):
        details = context.layerToLoadOnCompletionDetails(result)
        details.name, details.forceName = title, True
        details.setPostProcessor(Styler(style))
