"""aftermap:summary"""

from __future__ import annotations

import math
from collections.abc import Sequence

from qgis.core import (
    QgsProcessing,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputNumber,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterMatrix,
    QgsVectorLayer,
    QgsWkbTypes,
)

from ..analysis.buildings import Building, classes_of, counted, read_buildings
from ..analysis.coverage import Coverage
from ..analysis.features import word
from ..analysis.ground import Ground
from ..analysis.summary import DEFAULT_WEIGHTS, Columns, Zone, hexagon_zones, user_zones
from ..analysis.tables import memory_layer
from ..errors import AftermapError
from ..i18n import tr
from ..report.field_lists import as_text
from ..report.symbols import choropleth
from .algorithm import Algorithm, Parameters
from .delivery import Destination
from .result_inputs import POLYGON, Inputs, add_assessed, add_zones, layers, metres


class Summary(Algorithm):
    def name(self) -> str:
        return "summary"

    def displayName(self) -> str:
        return tr("Summarise damage by zone")

    def shortHelpString(self) -> str:
        return tr(
            "Counts buildings and their area by grade in each zone, or in hexagons if you give no zones. It adds the "
            "share that is severe or collapsed, a mean damage index and the share of the zone that was assessed.\n"
            "Rejected buildings do not count. A building in two overlapping orthophotos counts once: the reviewed "
            "one, else the one not cut by the edge of its imagery, else the more confident."
        )

    def initAlgorithm(self, config: Parameters | None = None) -> None:
        self.add(layers("INPUT", tr("Buildings"), POLYGON, False), tr("One or more layers of graded buildings."))
        add_assessed(self)
        add_zones(self, tr("A building belongs to the zone that holds its middle. Without zones, hexagons are used."))
        self.add(
            metres("CELL_SIZE", tr("Hexagon size (m)")), tr("Between opposite sides. By default it fits the data.")
        )
        weights = [value for pair in DEFAULT_WEIGHTS.items() for value in pair]
        self.add(
            QgsProcessingParameterMatrix(
                "WEIGHTS", tr("Weights of the damage index"), 4, False, [tr("Grade"), tr("Weight")], weights, True
            ),
            tr("The index is the mean weight of a zone's graded buildings."),
            advanced=True,
        )
        polygons = QgsProcessing.SourceType.TypeVectorPolygon
        self.add(QgsProcessingParameterFeatureSink("OUTPUT", tr("Damage by zone"), polygons))
        self.addOutput(QgsProcessingOutputNumber("BUILDINGS", tr("Buildings counted")))

    def gather(self, parameters: Parameters, context: QgsProcessingContext) -> None:
        self.inputs = Inputs(self, parameters, context)
        self.layers = self.inputs.many("INPUT", POLYGON, "buildings")
        self.assessed = self.inputs.many("ASSESSED", POLYGON, "assessed")
        self.zones = self.inputs.one("ZONES", POLYGON, "zones")
        self.ground = Ground.under(self.inputs.opened, context.transformContext())
        self.weights = {**DEFAULT_WEIGHTS, **_weights(self.parameterAsMatrix(parameters, "WEIGHTS", context))}
        self.output = Destination(self, parameters, "OUTPUT", context, "summary")

    def execute(
        self, parameters: Parameters, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Parameters:
        self.inputs.describe(feedback)
        buildings = counted(read_buildings(self.layers, self.ground, feedback))
        coverage = Coverage.read(self.assessed, self.ground, feedback)
        feedback.setProgress(50)
        if self.zones is None:
            zones = hexagon_zones(buildings, self.inputs.number("CELL_SIZE"), coverage, feedback)
        else:
            name = self.inputs.zone_name(self.zones)
            zones = user_zones(buildings, self.zones, name, self.ground, coverage, feedback)
        feedback.setProgress(80)
        self._explain(buildings, zones, feedback)
        layer = self._layer(zones, Columns(classes_of(buildings), self.weights))
        layer.setRenderer(choropleth())
        output = self.output.deliver(layer, context, feedback, tr("Damage by zone"))
        return {"OUTPUT": output, "BUILDINGS": len(buildings)}

    def _layer(self, zones: Sequence[Zone], columns: Columns) -> QgsVectorLayer:
        if self.zones is None:
            crs = self.layers[0].sourceCrs()
            restore = self.ground.to_crs(crs)
            rows = [(restore(zone.outline), columns.values(zone)) for zone in zones]
            return memory_layer("Polygon", crs, columns.types, rows)
        rows = [(z.feature.geometry(), columns.values(z) + z.feature.attributes()) for z in zones if z.feature]
        if self.output.path and self.output.path.suffix.lower() == ".csv":
            rows = [(geometry, [as_text(value) for value in values]) for geometry, values in rows]
        kind = QgsWkbTypes.displayString(QgsWkbTypes.multiType(self.zones.wkbType()))
        for geometry, _ in rows:
            geometry.convertToMultiType()
        return memory_layer(kind, self.zones.sourceCrs(), columns.types, rows, self.zones.fields())

    def _explain(self, buildings: Sequence[Building], zones: Sequence[Zone], feedback: QgsProcessingFeedback) -> None:
        left_out = sum(layer.featureCount() for layer in self.layers) - len(buildings)
        counts = tr("{count:,} buildings count. {others:,} were rejected, mapped twice or without an outline.")
        feedback.pushInfo(counts.format(count=len(buildings), others=left_out))
        if outside := len(buildings) - len({id(building) for zone in zones for building in zone.buildings}):
            feedback.pushWarning(tr("{count:,} buildings lie in no zone.").format(count=outside))
        if unweighted := set(classes_of(buildings)) - set(self.weights):
            message = tr("Zones with these classes get no damage index until you give them weights: {classes}.")
            feedback.pushWarning(message.format(classes=", ".join(sorted(unweighted))))
        if not self.assessed:
            feedback.pushWarning(
                tr("No assessed area was given, so it is unknown how much of each zone was looked at.")
            )


def _weights(cells: Sequence[object]) -> dict[str, float]:
    cells = [cell for cell in cells if word(cell or "") or cell == 0]
    try:
        weights = {word(name): float(str(weight)) for name, weight in zip(cells[::2], cells[1::2])}
    except ValueError:
        weights = {"": math.nan}
    if len(cells) % 2 or not all(map(math.isfinite, weights.values())):
        raise AftermapError(tr("Each weight needs a grade and a number, as in: slight,0.2,severe,0.7"))
    return weights
