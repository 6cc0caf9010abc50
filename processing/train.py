"""aftermap:train"""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsCoordinateTransform,
    QgsCsException,
    QgsGeometry,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputBoolean,
    QgsProcessingOutputNumber,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFile,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterNumber,
    QgsProcessingParameterRasterLayer,
    QgsProcessingUtils,
    QgsWkbTypes,
)

from ..cards import model_path, read_card
from ..errors import AftermapError
from ..i18n import tr
from ..schema import ARCHITECTURES, BUILDINGS, RUPTURES
from .algorithm import Parameters
from .labels import Labelled, objects_layer, open_objects
from .mapping import FINEST_SERVED_M, device_parameter
from .result_inputs import LINE, POLYGON, Inputs, metres, one_layer
from .staging import RasterInput
from .worker import required_python, run_engine

# A cancelled run finishes its step and saves a checkpoint.
GRACE_SECONDS = 10


class Train(Labelled):
    def name(self) -> str:
        return "train"

    def displayName(self) -> str:
        return tr("Train a model on your labels")

    def shortHelpString(self) -> str:
        return tr(
            "Adapts a model to your imagery in minutes. The labels are polygons of buildings, lines of ruptures or a "
            "reviewed result. You need not label everything: ground is taught only where you say that the labels are "
            "complete.\n"
            "A fifth of the labels is set aside to score the model before and after, and you are told if it got "
            "worse. Give the new file as the model of any other algorithm.\n"
            "After Cancel, running again with the same inputs goes on from where it stopped."
        )

    def initAlgorithm(self, config: Parameters | None = None) -> None:
        self.add(QgsProcessingParameterRasterLayer("INPUT", tr("Orthophoto"), optional=True))
        self.add(objects_layer("LABELS", tr("Labels"), True), tr("Polygons, lines or a reviewed result."))
        self.add(
            one_layer("AREA", tr("Area in which every object is labelled"), POLYGON, True),
            tr("Only the labels in it are used, and whatever has no label there is taught as ground."),
        )
        self.add(QgsProcessingParameterBoolean("COMPLETE", tr("Every object in the imagery is labelled"), False))
        self.add_spellings("LABELS")
        double = QgsProcessingParameterNumber.Type.Double
        self.add(QgsProcessingParameterNumber("MINUTES", tr("Minutes of training"), double, 5, False, 0.01))
        self._add_advanced()
        self.add(QgsProcessingParameterFileDestination("OUTPUT", tr("New model"), _model_files()))
        pages = tr("Web pages") + " (*.html)"
        self.add(QgsProcessingParameterFileDestination("REPORT", tr("Scores and learning curve"), pages, None, True))
        self.addOutput(QgsProcessingOutputNumber("BEFORE", tr("Score before")))
        self.addOutput(QgsProcessingOutputNumber("AFTER", tr("Score after")))
        self.addOutput(QgsProcessingOutputBoolean("WORSE", tr("The model got worse")))

    def _add_advanced(self) -> None:
        folder = QgsProcessingParameterFile.Behavior.Folder
        architectures = list(ARCHITECTURES)
        # QGIS refuses a value that matches no filter, and a bundled model's name has no suffix.
        names_too = f"{_model_files()};;{tr('All files')} (*)"
        advanced = [
            (
                QgsProcessingParameterFile("MODEL", tr("Model to start from"), optional=True, fileFilter=names_too),
                tr("A model file, or a bundled model's name. By default the one for the kind of labels."),
            ),
            (
                QgsProcessingParameterEnum("ARCHITECTURE", tr("Train afresh"), architectures, False, None, True, True),
                tr("A new network needs complete labels, thousands of them, and hours."),
            ),
            (
                QgsProcessingParameterFile("FOLDER", tr("labelme or COCO folder"), folder, optional=True),
                tr("Instead of an orthophoto and labels. It needs the pixel size."),
            ),
            (
                QgsProcessingParameterBoolean("PARTIAL", tr("Only some objects are labelled"), False),
                tr("For a folder or an area, whose labels are otherwise taken to be complete."),
            ),
            (metres("PIXEL_SIZE", tr("Pixel size in metres")), tr("For a folder, or a photo without georeferencing.")),
            (device_parameter(), tr("By default a graphics card if there is one, or else the processor.")),
        ]
        for parameter, help in advanced:
            self.add(parameter, help, advanced=True)

    def gather(self, parameters: Parameters, context: QgsProcessingContext) -> None:
        required_python()
        inputs = Inputs(self, parameters, context)
        self.sources = {"LABELS": open_objects(inputs, "LABELS"), "AREA": inputs.one("AREA", POLYGON, "area")}
        self.pictures = self.text(parameters, "FOLDER", context)
        self.pixel_size = inputs.number("PIXEL_SIZE")
        layer = self.parameterAsRasterLayer(parameters, "INPUT", context)
        if {layer is None, self.sources["LABELS"] is None} != {bool(self.pictures)}:
            raise AftermapError(tr("Give an orthophoto with its labels, or else a labelme or COCO folder."))
        self.raster = None if layer is None else RasterInput(layer, (), self.pixel_size)

    def execute(
        self, parameters: Parameters, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Parameters:
        model = self.text(parameters, "MODEL", context)
        output = Path(self.parameterAsFileOutput(parameters, "OUTPUT", context)).absolute()
        report = self.parameterAsFileOutput(parameters, "REPORT", context)
        with self.staged(feedback) as (folder, copies):
            values = {
                "output": output,
                "report": report and Path(report).absolute(),
                "model": model and model_path(model).absolute(),
                "architecture": self.text(parameters, "ARCHITECTURE", context),
                "minutes": self.parameterAsDouble(parameters, "MINUTES", context),
                "device": self.parameterAsEnumString(parameters, "DEVICE", context),
                "area": copies.get("AREA"),
            }
            options = [f"--{name}={value}" for name, value in values.items() if value]
            options += self.options(parameters, context, "COMPLETE", "PARTIAL")
            if self.raster is None:
                result = self._from_pictures(options, feedback)
            else:
                options = [str(copies["LABELS"]), f"--source={self.raster.name}", *options]
                area, pixel_m = self._imagery_needed(self.raster, model, "--complete" in options, context)
                result = self.raster.run(
                    lambda path: ["train", path, *options], area, pixel_m, folder, feedback, GRACE_SECONDS
                )
        if Path(QgsProcessingUtils.tempFolder()) in output.parents:
            feedback.pushWarning(tr("The model is a temporary file. Copy it elsewhere before you close QGIS."))
        return {name.upper(): result[name] for name in ("output", "report", "before", "after", "worse")}

    def _from_pictures(self, options: list[str], feedback: QgsProcessingFeedback) -> dict[str, Any]:
        scale = [f"--pixel-size={self.pixel_size}"] if self.pixel_size else []
        return run_engine(["train", Path(self.pictures).absolute(), *scale, *options], feedback, GRACE_SECONDS)

    def _imagery_needed(
        self, raster: RasterInput, model: str, complete: bool, context: QgsProcessingContext
    ) -> tuple[QgsGeometry | None, float]:
        """The area and pixel size to copy, if the engine cannot open the raster itself."""
        labels, area = self.sources["LABELS"], self.sources["AREA"]
        assert labels is not None  # nosec B101
        task = RUPTURES if QgsWkbTypes.geometryType(labels.wkbType()) == LINE else BUILDINGS
        pixel_m = max(read_card(model_path(model or task)).pixel_m[0], FINEST_SERVED_M)
        if complete and area is None and raster.service is None:
            return None, pixel_m
        source = labels if area is None else area
        extent = QgsGeometry.fromRect(source.sourceExtent())
        with suppress(QgsCsException):
            extent.transform(QgsCoordinateTransform(source.sourceCrs(), raster.crs, context.transformContext()))
        return extent, pixel_m


def _model_files() -> str:
    return tr("Aftermap models") + " (*.safetensors)"
