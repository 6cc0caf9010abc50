"""What the algorithms that map an orthophoto share: their parameters, and the way to the engine and back."""

from __future__ import annotations

from pathlib import Path

from qgis.core import (
    QgsFeatureRequest,
    QgsFeatureSource,
    QgsGeometry,
    QgsProcessing,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProcessingOutputNumber,
    QgsProcessingParameterBand,
    QgsProcessingParameterEnum,
    QgsProcessingParameterExtent,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFile,
    QgsProcessingParameterNumber,
    QgsProcessingParameterRasterLayer,
    QgsProcessingParameterString,
    QgsVectorLayer,
)

from ..cards import bundled_models, model_path, read_card
from ..errors import AftermapError
from ..i18n import tr
from ..schema import DEVICES
from .algorithm import Algorithm, Parameters, scratch_folder
from .delivery import Destination
from .result_inputs import POLYGON, Inputs, metres, one_layer
from .staging import RasterInput, stage_vector
from .styling import bundled_style
from .worker import required_python

# The engine writes these itself. QGIS copies to any other destination.
ENGINE_FORMATS = (".gpkg", ".shp", ".geojson", ".fgb")
# Finer imagery is not asked of a server, even for a model that could use it.
FINEST_SERVED_M = 0.03


def device_parameter() -> QgsProcessingParameterEnum:
    return QgsProcessingParameterEnum("DEVICE", tr("Device"), list(DEVICES), False, DEVICES[0], True, True)


class Mapping(Algorithm):
    # The engine's command, and the task of its model.
    command: str
    task: str
    geometry = QgsProcessing.SourceType.TypeVectorPolygon
    # Parameters that take polygons.
    vectors: tuple[str, ...] = ("MASK",)

    def name(self) -> str:
        return self.command

    def result_title(self) -> str:
        raise NotImplementedError

    def initAlgorithm(self, config: Parameters | None = None) -> None:
        self.add(QgsProcessingParameterRasterLayer("INPUT", tr("Orthophoto")), tr("A colour image, seen from above."))
        self.add_inputs()
        self.add(
            QgsProcessingParameterExtent("EXTENT", tr("Only this extent"), optional=True),
            tr("An XYZ or WMS layer needs an extent or a mask."),
        )
        self.add(one_layer("MASK", tr("Only inside these polygons"), POLYGON, True))
        self.add_confidence()
        self._add_advanced()
        self.add(QgsProcessingParameterFeatureSink("OUTPUT", self.result_title(), self.geometry))
        polygons = QgsProcessing.SourceType.TypeVectorPolygon
        self.add(
            QgsProcessingParameterFeatureSink("ASSESSED", tr("Assessed area"), polygons, None, True, True),
            tr("The ground that was looked at. Outside it, finding nothing means nothing."),
        )
        self.addOutput(QgsProcessingOutputNumber("COUNT", tr("Number of objects")))

    def add_inputs(self) -> None:
        pass

    def add_confidence(self) -> None:
        double = QgsProcessingParameterNumber.Type.Double
        self.add(
            QgsProcessingParameterNumber("CONFIDENCE", tr("Least confidence"), double, None, True, 0, 1),
            tr("From 0 to 1. A lower value finds more, with more false alarms. By default the model's own."),
            advanced=True,
        )

    def _add_advanced(self) -> None:
        # QGIS refuses a value that matches no filter, and a bundled model's name has no suffix.
        models = f"{tr('Aftermap models')} (*.safetensors);;{tr('All files')} (*)"
        advanced = [
            (
                QgsProcessingParameterFile("MODEL", tr("Model"), optional=True, fileFilter=models),
                tr("A model file that you have trained, or one of these names: {names}.").format(
                    names=", ".join(name for name, path in bundled_models().items() if self._suits(path))
                ),
            ),
            (device_parameter(), tr("By default a graphics card if there is one, or else the processor.")),
            (
                QgsProcessingParameterBand("BANDS", tr("Red, green and blue bands"), None, "INPUT", True, True),
                tr("In this order. By default those that the layer is drawn with, or that the file names."),
            ),
            (
                metres("PIXEL_SIZE", tr("Pixel size in metres")),
                tr("For a photo without georeferencing, or the resolution to ask of an XYZ or WMS server."),
            ),
            (
                QgsProcessingParameterString("SCHEDULER", tr("Dask scheduler"), optional=True),
                tr("The address of a dask.distributed cluster whose workers can read the orthophoto."),
            ),
        ]
        for parameter, help in advanced:
            self.add(parameter, help, advanced=True)

    def _suits(self, model: Path) -> bool:
        try:
            return read_card(model).task == self.task
        except AftermapError:
            return False

    def gather(self, parameters: Parameters, context: QgsProcessingContext) -> None:
        required_python()
        layer = self.parameterAsRasterLayer(parameters, "INPUT", context)
        if layer is None or not layer.isValid():
            raise AftermapError(tr("{name} cannot be opened as a raster.").format(name=parameters.get("INPUT")))
        bands = self.parameterAsInts(parameters, "BANDS", context) if parameters.get("BANDS") else []
        if len(bands) not in (0, 3):
            raise AftermapError(tr("Choose exactly three bands: red, green and blue."))
        inputs = Inputs(self, parameters, context)
        self.raster = RasterInput(layer, bands, inputs.number("PIXEL_SIZE"))
        self.extent = self.parameterAsExtent(parameters, "EXTENT", context, layer.crs())
        self.sources = {name: inputs.one(name, POLYGON, name.lower()) for name in self.vectors}
        self.output = Destination(self, parameters, "OUTPUT", context, self.task)
        self.assessed = Destination(self, parameters, "ASSESSED", context, "assessed")
        self._protect(parameters, context)

    def _protect(self, parameters: Parameters, context: QgsProcessingContext) -> None:
        """The engine sees only copies of the input layers, so it cannot tell that an output would replace one."""
        for name in self.vectors:
            given = parameters.get(name)
            if isinstance(given, QgsProcessingFeatureSourceDefinition):
                given = given.source
            layer = self.parameterAsVectorLayer({name: given}, name, context)
            if layer is not None and (self.output.holds(layer) or self.assessed.holds(layer)):
                message = tr("The output would replace the input {name}. Choose another output.")
                raise AftermapError(message.format(name=layer.name()))
        earlier = self.output.earlier() if self.output.in_geopackage else None
        if earlier is not None and earlier.fields().lookupField("uid") < 0:
            message = tr("{name} is a layer that Aftermap did not make. Choose another output or layer name.")
            raise AftermapError(message.format(name=self.output.uri))

    def execute(
        self, parameters: Parameters, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Parameters:
        # Not parameterAsFile, which would take a bundled model's name for a path.
        model = model_path(self.parameterAsString(parameters, "MODEL", context) or self.task).absolute()
        pixel_m = max(read_card(model).pixel_m[0], FINEST_SERVED_M)
        wanted = {"OUTPUT": (self.output, self.result_title(), self.task)}
        if self.assessed:
            wanted["ASSESSED"] = self.assessed, tr("Assessed area"), "assessed"
        with scratch_folder() as folder:
            staged = {
                name: stage_vector(source, folder / f"{name.lower()}.gpkg", feedback)
                for name, source in self.sources.items()
                if source is not None
            }
            places = {
                name: destination.uri if _engine_writes(destination) else str(folder / f"{name}.gpkg")
                for name, (destination, _, _) in wanted.items()
            }
            arguments = [f"--{name.lower()}={place}" for name, place in places.items()]
            arguments += [f"--model={model}", *self.arguments(parameters, context, staged)]
            area = self._area(context) if self.raster.service or not self.extent.isNull() else None
            result = self.raster.run(lambda path: [self.command, path, *arguments], area, pixel_m, folder, feedback)
            results = {"COUNT": result["count"]}
            for name, (destination, title, style) in wanted.items():
                shown = f"{title} ({self.raster.name})", bundled_style(style)
                if _engine_writes(destination):
                    results[name] = destination.delivered(context, *shown)
                else:
                    results[name] = destination.deliver(QgsVectorLayer(places[name]), context, feedback, *shown)
        return results

    def arguments(self, parameters: Parameters, context: QgsProcessingContext, staged: dict[str, Path]) -> list[str]:
        values = {
            "source": self.raster.name,
            "mask": staged.get("MASK"),
            "device": self.parameterAsEnumString(parameters, "DEVICE", context),
            "scheduler": self.parameterAsString(parameters, "SCHEDULER", context),
        }
        arguments = [f"--{name}={value}" for name, value in values.items() if value]
        if self.parameterDefinition("CONFIDENCE") and self.parameterAsString(parameters, "CONFIDENCE", context):
            arguments.append(f"--confidence={self.parameterAsDouble(parameters, 'CONFIDENCE', context)}")
        if not self.extent.isNull():
            box = self.extent
            arguments += [
                "--extent",
                *(f"{x:.12f}" for x in (box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum())),
            ]
        return arguments

    def _area(self, context: QgsProcessingContext) -> QgsGeometry | None:
        """Where imagery is needed, in the raster's CRS."""
        area = None if self.extent.isNull() else QgsGeometry.fromRect(self.extent)
        for source in self.sources.values() if self.raster.service else ():
            if source is not None:
                polygons = self._union(source, context)
                area = polygons if area is None else area.intersection(polygons)
        return area

    def _union(self, source: QgsFeatureSource, context: QgsProcessingContext) -> QgsGeometry:
        request = QgsFeatureRequest().setNoAttributes().setDestinationCrs(self.raster.crs, context.transformContext())
        features = source.getFeatures(request)
        return QgsGeometry.unaryUnion([feature.geometry().makeValid() for feature in features if feature.hasGeometry()])


def _engine_writes(destination: Destination) -> bool:
    return (
        destination.path is not None and not destination.appends and destination.path.suffix.lower() in ENGINE_FORMATS
    )
