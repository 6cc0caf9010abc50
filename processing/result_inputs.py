"""Parameters that take mapped results, shared by the summary, the rupture statistics and the report."""

from __future__ import annotations

from pathlib import Path

from qgis.core import (
    Qgis,
    QgsFeatureRequest,
    QgsFeatureSource,
    QgsProcessing,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterNumber,
    QgsProcessingUtils,
    QgsProviderRegistry,
    QgsWkbTypes,
)

from ..errors import AftermapError
from ..i18n import tr
from .algorithm import Algorithm, Parameters

POLYGON, LINE = Qgis.GeometryType.Polygon, Qgis.GeometryType.Line
SOURCE_TYPES = {
    POLYGON: QgsProcessing.SourceType.TypeVectorPolygon,
    LINE: QgsProcessing.SourceType.TypeVectorLine,
}


def one_layer(name: str, title: str, kind: Qgis.GeometryType, optional: bool) -> QgsProcessingParameterFeatureSource:
    return QgsProcessingParameterFeatureSource(name, title, [SOURCE_TYPES[kind]], optional=optional)


def layers(name: str, title: str, kind: Qgis.GeometryType, optional: bool) -> QgsProcessingParameterMultipleLayers:
    return QgsProcessingParameterMultipleLayers(name, title, SOURCE_TYPES[kind], optional=optional)


def metres(name: str, title: str) -> QgsProcessingParameterNumber:
    """Not QGIS's distance parameter, which would follow the units of a layer's CRS."""
    return QgsProcessingParameterNumber(name, title, QgsProcessingParameterNumber.Type.Double, None, True, 0.01)


def add_assessed(algorithm: Algorithm, name: str = "ASSESSED", title: str = "", advanced: bool = False) -> None:
    help = tr("The assessed area that mapping gave. It tells ground without damage from ground that was not looked at.")
    algorithm.add(layers(name, title or tr("Assessed area"), POLYGON, True), help, advanced)


def add_zones(algorithm: Algorithm, help: str) -> None:
    algorithm.add(one_layer("ZONES", tr("Zones, such as villages"), POLYGON, True), help)
    algorithm.add(
        QgsProcessingParameterField("ZONE_NAME", tr("Field with the zones' names"), None, "ZONES", optional=True),
        tr("By default a field called zone or name, or else the first field of text."),
    )


class Inputs:
    """Opens layers, refusing those that are missing or of the wrong kind instead of going on without them."""

    def __init__(
        self, algorithm: QgsProcessingAlgorithm, parameters: Parameters, context: QgsProcessingContext
    ) -> None:
        self.algorithm, self.parameters, self.context = algorithm, parameters, context
        self.opened: list[QgsFeatureSource] = []
        # While a graph holds a GeoPackage open, QGIS does not see the layers that the engine adds to it.
        for layer in context.temporaryLayerStore().mapLayers().values():
            if layer.providerType() == "ogr":
                layer.reload()

    def one(self, name: str, kind: Qgis.GeometryType, usual: str) -> QgsFeatureSource | None:
        sources = self.many(name, kind, usual)
        if len(sources) > 1:
            message = tr("The file given as {parameter} holds several layers. Name one, as in FILE|layername=NAME.")
            raise AftermapError(message.format(parameter=name))
        return sources[0] if sources else None

    def many(self, name: str, kind: Qgis.GeometryType, usual: str) -> list[QgsFeatureSource]:
        """Of a file with several layers: the one with the usual name, or else all of the right kind."""
        given = self.parameters.get(name)
        values = [value for value in (given if isinstance(given, list) else [given]) if value not in (None, "")]
        return [self._open(layer, name, kind) for value in values for layer in _layers_in(value, kind, usual)]

    def number(self, name: str) -> float | None:
        return self.algorithm.parameterAsDouble(self.parameters, name, self.context) or None

    def zone_name(self, zones: QgsFeatureSource) -> str:
        fields, chosen = zones.fields(), self.algorithm.parameterAsString(self.parameters, "ZONE_NAME", self.context)
        if chosen and fields.lookupField(chosen) < 0:
            raise AftermapError(
                tr("{layer} has no field named {field}.").format(layer=zones.sourceName(), field=chosen)
            )
        likely = [chosen, "zone", "name", *(field.name() for field in fields if not field.isNumeric())]
        return next((name for name in likely if fields.lookupField(name) >= 0), "")

    def describe(self, feedback: QgsProcessingFeedback) -> None:
        for source in self.opened:
            name = source.sourceName()
            feedback.pushInfo(tr("Objects in {layer}: {count:,}.").format(count=source.featureCount(), layer=name))
            if not source.sourceCrs().isValid():
                feedback.pushWarning(
                    tr("{layer} has no CRS. Its scale is taken from area_m2 or length_m, or else as metres.").format(
                        layer=name
                    )
                )

    def _open(self, value: object, name: str, kind: Qgis.GeometryType) -> QgsFeatureSource:
        source = QgsProcessingUtils.variantToSource(value, self.context)
        if source is None:
            raise AftermapError(self.algorithm.invalidSourceError({name: value}, name))
        # Invalid outlines are repaired later. Skipping them, as QGIS may be set to, would lose buildings.
        source.setInvalidGeometryCheck(QgsFeatureRequest.InvalidGeometryCheck.GeometryNoCheck)
        actual = QgsWkbTypes.geometryType(source.wkbType())
        # An empty GeoJSON file has no type.
        if actual != kind and source.featureCount():
            polygons = tr("{parameter} needs a layer of polygons, which {layer} is not.")
            message = polygons if kind == POLYGON else tr("{parameter} needs a layer of lines, which {layer} is not.")
            raise AftermapError(message.format(parameter=name, layer=source.sourceName()))
        self.opened.append(source)
        return source


def _layers_in(value: object, kind: Qgis.GeometryType, usual: str) -> list[object]:
    """QGIS by itself would open the first layer of the file, whatever that is."""
    if not (isinstance(value, str) and value.lower().endswith(".gpkg") and Path(value).is_file()):
        return [value]
    found = QgsProviderRegistry.instance().providerMetadata("ogr").querySublayers(value)
    fitting = [layer for layer in found if QgsWkbTypes.geometryType(layer.wkbType()) == kind]
    chosen = [layer for layer in fitting if layer.name() == usual] or fitting
    return [layer.uri() for layer in chosen] if chosen and len(found) > 1 else [value]
