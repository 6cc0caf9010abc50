"""aftermap:evaluate"""

from __future__ import annotations

from pathlib import Path

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputNumber,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterRasterLayer,
    QgsProcessingUtils,
    QgsVectorLayer,
    QgsWkbTypes,
)

from ..errors import AftermapError
from ..i18n import tr
from ..schema import RUPTURES
from .algorithm import Parameters
from .delivery import Destination
from .labels import Labelled, objects_layer, open_objects
from .result_inputs import LINE, POLYGON, Inputs, metres, one_layer
from .staging import RasterInput
from .styling import bundled_style
from .worker import required_python, run_engine


class Evaluate(Labelled):
    def name(self) -> str:
        return "evaluate"

    def displayName(self) -> str:
        return tr("Score a result against a reference")

    def shortHelpString(self) -> str:
        return tr(
            "Compares mapped buildings or ruptures with a reference that you trust, which may be a reviewed result. "
            "It gives a page of scores, the same figures as JSON, and a layer of the misses, false alarms and wrong "
            "grades.\n"
            "If the reference covers only part of the result, give that area, or say that it is partial."
        )

    def initAlgorithm(self, config: Parameters | None = None) -> None:
        self.add(objects_layer("INPUT", tr("Result")))
        self.add(objects_layer("REFERENCE", tr("Reference")))
        self.add(one_layer("AREA", tr("Only inside these polygons"), POLYGON, True), tr("Such as the assessed area."))
        self.add(
            QgsProcessingParameterBoolean("PARTIAL", tr("Only some objects are labelled"), False),
            tr("Results away from the reference are then not judged, and its outlines may lie off their roofs."),
        )
        self.add_spellings("REFERENCE")
        self.add(metres("TOLERANCE", tr("Tolerance for lines (m)")), tr("By default 0.15 m."))
        within = QgsProcessingParameterRasterLayer(
            "WITHIN", tr("Only where this orthophoto has imagery"), optional=True
        )
        self.add(within, advanced=True)
        self.add(QgsProcessingParameterFileDestination("OUTPUT", tr("Scores"), tr("Web pages") + " (*.html)"))
        self.add(QgsProcessingParameterFileDestination("JSON", tr("Scores as JSON"), "JSON (*.json)", None, True))
        self.add(QgsProcessingParameterFeatureSink("ERRORS", tr("Misses and false alarms"), optional=True))
        self.addOutput(QgsProcessingOutputNumber("SCORE", tr("Main score")))

    def gather(self, parameters: Parameters, context: QgsProcessingContext) -> None:
        required_python()
        inputs = Inputs(self, parameters, context)
        reference = open_objects(inputs, "REFERENCE")
        # One GeoPackage may hold both kinds of result.
        lines = reference is not None and QgsWkbTypes.geometryType(reference.wkbType()) == LINE
        result = inputs.one("INPUT", LINE, RUPTURES) if lines else open_objects(inputs, "INPUT")
        if result is None or reference is None:
            raise AftermapError(tr("Give a result and a reference."))
        self.sources = {"RESULT": result, "REFERENCE": reference, "AREA": inputs.one("AREA", POLYGON, "assessed")}
        self.names, self.tolerance = (result.sourceName(), reference.sourceName()), inputs.number("TOLERANCE")
        within = self.parameterAsRasterLayer(parameters, "WITHIN", context)
        self.raster = None if within is None else RasterInput(within)
        self.errors = Destination(self, parameters, "ERRORS", context, "errors")
        earlier = self.errors.earlier()
        if earlier is not None and earlier.fields().lookupField("error") < 0:
            message = tr("{name} is no layer of errors, and is not replaced. Choose another output or layer name.")
            raise AftermapError(message.format(name=self.errors.path or self.errors.layer_name))

    def execute(
        self, parameters: Parameters, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Parameters:
        page = Path(self.parameterAsFileOutput(parameters, "OUTPUT", context)).absolute()
        scores = self.parameterAsFileOutput(parameters, "JSON", context)
        with self.staged(feedback) as (folder, copies):
            values = {
                "output": page,
                "scores": Path(scores or QgsProcessingUtils.generateTempFilename("scores.json")).absolute(),
                "errors": folder / "errors.gpkg",
                "area": copies.get("AREA"),
                "tolerance": self.tolerance,
                "result-name": self.names[0],
                "reference-name": self.names[1],
            }
            command = ["evaluate", copies["RESULT"], copies["REFERENCE"], *self.options(parameters, context, "PARTIAL")]
            command += [f"--{name}={value}" for name, value in values.items() if value]
            if self.raster is None:
                result = run_engine(command, feedback)
            else:
                result = self.raster.run(lambda path: [*command, f"--within={path}"], None, 0.2, folder, feedback)
            feedback.pushInfo(result["text"])
            results = {
                "OUTPUT": result["output"],
                "JSON": result["json"],
                "SCORE": result["scores"][result["headline"]],
            }
            if self.errors:
                shown = tr("Misses and false alarms"), bundled_style(f"{result['task']}_errors")
                results["ERRORS"] = self.errors.deliver(QgsVectorLayer(result["errors"]), context, feedback, *shown)
        return results
