"""aftermap:rupturestats"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from qgis.core import (
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputNumber,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterNumber,
    QgsVectorLayer,
)

from ..analysis.coverage import Coverage
from ..analysis.features import check
from ..analysis.grids import Squares, fitting_size
from ..analysis.ground import Ground
from ..analysis.rupture_layers import RuptureLayers
from ..analysis.rupture_zone import Zone, find_zones
from ..analysis.traces import Rose, Traces, read_traces
from ..i18n import tr
from ..report import symbols
from ..report.charts import ACCENT, INK
from ..report.files import replacing
from ..report.rupture_page import rupture_page
from .algorithm import Algorithm, Parameters
from .delivery import Destination
from .result_inputs import LINE, POLYGON, SOURCE_TYPES, Inputs, add_assessed, layers, metres, one_layer

CELLS_ACROSS, WINDOWS_ALONG, SMALLEST_M = 100, 60, 1
Number = QgsProcessingParameterNumber


class RuptureStatistics(Algorithm):
    def name(self) -> str:
        return "rupturestats"

    def displayName(self) -> str:
        return tr("Rupture statistics")

    def shortHelpString(self) -> str:
        return tr(
            "Gives a page with a length-weighted, equal-area rose of strikes, the distribution of lengths and the "
            "width along strike, and layers of crack density, the rupture zone and its main trace.\n"
            "The zone is divided along strike into windows. Its main trace passes the most cracks with the least "
            "turning, and its width spans the central 95% of each window's crack length. Where two ruptures cross, "
            "select one at a time. Rejected traces do not count."
        )

    def initAlgorithm(self, config: Parameters | None = None) -> None:
        self.add(one_layer("INPUT", tr("Ruptures"), LINE, False), tr("Traced by Aftermap, or mapped by hand."))
        self.add(layers("MORE", tr("Further layers of ruptures"), LINE, True))
        add_assessed(self)
        self.add(metres("CELL_SIZE", tr("Cell size of the density grid (m)")), tr("By default it fits the data."))
        self.add(metres("WINDOW", tr("Window along strike (m)")), tr("By default it fits the data."))
        share = tr("Share of the crack length inside the zone (%)")
        self.add(Number("SHARE", share, Number.Type.Double, 95, True, 50, 100), advanced=True)
        self.add(Number("BINS", tr("Petals in half of the rose"), Number.Type.Integer, 18, True, 2, 180), advanced=True)
        self.add(
            QgsProcessingParameterBoolean(
                "WHOLE_TRACES", tr("One strike for each trace, from tip to tip"), False, True
            ),
            tr("Otherwise each straight segment counts with its own strike, which suits curved traces."),
            advanced=True,
        )
        self.add(QgsProcessingParameterFileDestination("OUTPUT", tr("Rupture statistics"), "HTML (*.html)"))
        for name, title in _titles().items():
            kind = SOURCE_TYPES[POLYGON if name in ("DENSITY", "ZONE") else LINE]
            self.add(QgsProcessingParameterFeatureSink(name, title, kind, optional=True))
        self.addOutput(QgsProcessingOutputNumber("TRACES", tr("Traces")))
        self.addOutput(QgsProcessingOutputNumber("TOTAL_LENGTH", tr("Total length")))
        self.addOutput(QgsProcessingOutputNumber("MEAN_STRIKE", tr("Mean strike")))

    def gather(self, parameters: Parameters, context: QgsProcessingContext) -> None:
        self.inputs = Inputs(self, parameters, context)
        self.layers = self.inputs.many("INPUT", LINE, "ruptures") + self.inputs.many("MORE", LINE, "ruptures")
        self.assessed = self.inputs.many("ASSESSED", POLYGON, "assessed")
        self.ground = Ground.under(self.inputs.opened, context.transformContext())
        self.outputs = {name: Destination(self, parameters, name, context, name.lower()) for name in _titles()}

    def execute(
        self, parameters: Parameters, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Parameters:
        self.inputs.describe(feedback)
        traces = read_traces(self.layers, self.ground, feedback)
        feedback.setProgress(50)
        rose, zones, share = None, [], self.parameterAsDouble(parameters, "SHARE", context) / 100
        if len(traces.lengths):
            strikes = traces.strikes(self.parameterAsBoolean(parameters, "WHOLE_TRACES", context))
            rose = Rose.of(*strikes, self.parameterAsInt(parameters, "BINS", context))
            window = self.inputs.number("WINDOW") or fitting_size(_ends(traces), None, WINDOWS_ALONG, SMALLEST_M)
            zones = find_zones(traces, window, share)
        else:
            feedback.pushWarning(tr("The layer holds no rupture traces."))
        made = self._layers(traces, zones, feedback)
        check(feedback)
        page = Path(self.parameterAsFileOutput(parameters, "OUTPUT", context))
        with replacing(page) as draft:
            name = ", ".join(layer.sourceName() for layer in self.layers)
            draft.write_text(rupture_page(name, traces, rose, zones, share), encoding="utf-8")
            results = {key: self.outputs[key].deliver(made[key], context, feedback, _titles()[key]) for key in made}
        totals = {"TRACES": len(traces.trace_lengths), "TOTAL_LENGTH": float(traces.lengths.sum())}
        return {"OUTPUT": str(page), **results, **totals, "MEAN_STRIKE": rose and rose.mean_strike}

    def _layers(
        self, traces: Traces, zones: Sequence[Zone], feedback: QgsProcessingFeedback
    ) -> dict[str, QgsVectorLayer]:
        """Those that were asked for, styled."""
        layers = RuptureLayers(traces, zones, self.layers[0].sourceCrs())
        made = {"ZONE": layers.outlines(), "MAIN_TRACE": layers.main_traces(), "WIDTHS": layers.widths()}
        made["ZONE"].setRenderer(symbols.zone_outline())
        made["MAIN_TRACE"].setRenderer(symbols.line(INK, 0.7))
        made["WIDTHS"].setRenderer(symbols.line(ACCENT, 0.3))
        if self.outputs["DENSITY"]:
            coverage = Coverage.read(self.assessed, traces.ground, feedback)
            size = self.inputs.number("CELL_SIZE") or fitting_size(_ends(traces), coverage, CELLS_ACROSS, SMALLEST_M)
            feedback.pushInfo(tr("The density grid has cells of {size:g} m.").format(size=size))
            density = made["DENSITY"] = layers.density(Squares(size), coverage, feedback)
            density.setRenderer(symbols.density_classes(np.array([cell["density"] for cell in density.getFeatures()])))
        return {name: layer for name, layer in made.items() if self.outputs[name]}


def _ends(traces: Traces) -> np.ndarray:
    return np.concatenate([traces.start, traces.end])


def _titles() -> dict[str, str]:
    return {
        "DENSITY": tr("Crack density"),
        "ZONE": tr("Rupture zone"),
        "MAIN_TRACE": tr("Main trace"),
        "WIDTHS": tr("Width along strike"),
    }
