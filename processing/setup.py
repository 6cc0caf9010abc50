"""aftermap:setup"""

from __future__ import annotations

from pathlib import Path

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputString,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFile,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterString,
)

from ..i18n import tr
from .algorithm import Algorithm, Parameters
from .bundle import write_bundle
from .installer import Choices, install
from .uv import AUTO, TORCH_BUILDS


class Setup(Algorithm):
    def name(self) -> str:
        return "setup"

    def displayName(self) -> str:
        return tr("Set up the engine")

    def shortHelpString(self) -> str:
        return tr(
            "Installs the engine that runs the models, or repairs one that is broken or out of date. It goes into a "
            "private folder, and QGIS's own Python is left alone. An engine that works is kept.\n"
            "For a computer without a network, write an offline bundle on a computer of the same kind that has the "
            "engine, and install from that."
        )

    def initAlgorithm(self, config: Parameters | None = None) -> None:
        zips = tr("ZIP files") + " (*.zip)"
        self.add(
            QgsProcessingParameterFile("BUNDLE", tr("Install from this offline bundle"), optional=True, fileFilter=zips)
        )
        self.add(
            QgsProcessingParameterBoolean("AFRESH", tr("Install afresh, even if the engine works"), False),
            tr("Everything is downloaded again."),
        )
        self.add(
            QgsProcessingParameterFile(
                "PYTHON", tr("Use this Python"), optional=True, fileFilter=tr("All files") + " (*)"
            ),
            tr("Python 3.11 to 3.13. It is used as it is if it has the packages, and is never changed."),
            advanced=True,
        )
        self.add(
            QgsProcessingParameterString("INDEX", tr("Package index"), optional=True),
            tr("The address of a mirror of PyPI. By default the one that uv or pip is set to use."),
            advanced=True,
        )
        self.add(
            QgsProcessingParameterEnum("TORCH", tr("Build of PyTorch"), list(TORCH_BUILDS), False, AUTO, True, True),
            tr("auto: CUDA if there is an NVIDIA card. cpu: the smallest. standard: the package index's own."),
            advanced=True,
        )
        self.add(
            QgsProcessingParameterFileDestination("OUTPUT", tr("Write an offline bundle"), zips, None, True, False)
        )
        self.addOutput(QgsProcessingOutputString("ENGINE", tr("The engine's Python")))

    def execute(
        self, parameters: Parameters, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Parameters:
        python, bundle, index = (
            self.parameterAsString(parameters, name, context) for name in ("PYTHON", "BUNDLE", "INDEX")
        )
        torch = self.parameterAsEnumString(parameters, "TORCH", context) or AUTO
        afresh = self.parameterAsBoolean(parameters, "AFRESH", context)
        engine, about = install(Choices(python, bundle, index, torch, afresh), feedback)
        for line in about.splitlines():
            feedback.pushInfo(line)
        results = {"ENGINE": str(engine)}
        if output := self.parameterAsFileOutput(parameters, "OUTPUT", context):
            write_bundle(engine, Path(output), feedback)
            results["OUTPUT"] = output
        feedback.setProgress(100)
        return results
