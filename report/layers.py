"""The layers behind a report's maps: copies of what was counted, stored inside the project file.

So the maps go on agreeing with the totals, and outlive temporary results.
"""

from __future__ import annotations

import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from qgis.core import (
    QgsFeatureRenderer,
    QgsGeometry,
    QgsMapLayer,
    QgsProject,
    QgsRectangle,
    QgsSingleSymbolRenderer,
    QgsVectorLayer,
)

from ..analysis.coverage import Coverage
from ..analysis.summary import DEFAULT_WEIGHTS, Columns
from ..analysis.tables import Row, memory_layer
from ..i18n import tr
from ..processing.writing import write_layer
from . import symbols
from .findings import Findings, Listed

# Past this many objects a layer is printed as a picture, or the PDF would take minutes to open.
MOST_VECTORS = 5000


class ReportLayers:
    """They go into one switched-off group, so that the user's own map stays as it is."""

    def __init__(self, project: QgsProject, findings: Findings, written: dict[str, str]) -> None:
        self.project, self.findings = project, findings
        # Files by layer name, which a second project copies instead of making them again.
        self.written = written
        self.to_map = findings.ground.to_crs(findings.ground.crs)
        self.group = project.layerTreeRoot().addGroup(tr("Report: {title}").format(title=findings.title))
        self.group.setItemVisibilityChecked(False)
        self.group.setExpanded(False)
        self.imagery = project.mapLayer(findings.imagery.id()) or self._add(findings.imagery.clone())

    def buildings(self, colours: Mapping[str, str], as_dots: bool) -> QgsVectorLayer:
        rows = ((each.outline, [each.damage, each.uid]) for each in self.findings.buildings)
        shown = {name: colour for name, colour in colours.items() if name or self.findings.tally.counts[name]}
        renderer = symbols.graded(shown, as_dots)
        return self._stored(tr("Buildings"), "MultiPolygon", dict.fromkeys(("damage", "uid"), str), rows, renderer)

    def outlines(self, pictured: Sequence[Listed]) -> QgsVectorLayer:
        rows = ((listed.building.outline, [listed.number]) for listed in pictured)
        renderer = QgsSingleSymbolRenderer(symbols.fill("#ffffff", 0, "#ffffff", 0.3))
        return self._stored(tr("Worst buildings"), "MultiPolygon", {"number": int}, rows, renderer)

    def ruptures(self) -> QgsVectorLayer:
        lines = self.findings.traces.geometries if self.findings.traces else []
        rows = ((line, [round(line.length(), 2)]) for line in lines)
        return self._stored(tr("Surface rupture"), "MultiLineString", {"length_m": float}, rows, symbols.rupture())

    def zones(self) -> QgsVectorLayer:
        columns = Columns(self.findings.classes, DEFAULT_WEIGHTS)
        listed = {id(zone): zone.name for zone in self.findings.worst_zones}
        rows = ((zone.outline, [*columns.values(zone), listed.get(id(zone))]) for zone in self.findings.zones)
        types = {**columns.types, "label": str}
        layer = self._stored(tr("Damage by zone"), "MultiPolygon", types, rows, symbols.choropleth())
        layer.setLabeling(symbols.labels("label"))
        layer.setLabelsEnabled(True)
        return layer

    def unseen(self, coverage: Coverage | None) -> list[QgsVectorLayer]:
        """A veil over everything else, reaching well past the map. None where the assessed area is unknown."""
        if coverage is None:
            return []
        extent = self.findings.extent
        around = QgsGeometry.fromRect(extent.buffered(2 * max(extent.width(), extent.height(), 50)))
        rows: list[Row] = [(around.difference(coverage.whole) if coverage.pieces else around, [])]
        return [
            self._stored(
                tr("Not assessed"),
                "MultiPolygon",
                {},
                rows,
                symbols.rules([(tr("Not assessed"), "", symbols.hatched(0.7))]),
            )
        ]

    def on_map(self, extent: QgsRectangle) -> QgsRectangle:
        return self.to_map(QgsGeometry.fromRect(extent)).boundingBox()

    def _stored(
        self, name: str, kind: str, types: Mapping[str, type], rows: Iterable[Row], renderer: QgsFeatureRenderer
    ) -> QgsVectorLayer:
        path = self.project.createAttachedFile("report.gpkg")
        if name in self.written:
            shutil.copyfile(self.written[name], path)
        else:
            moved = ((self.to_map(geometry), values) for geometry, values in rows)
            write_layer(memory_layer(kind, self.findings.ground.crs, types, moved), Path(path), "report")
            self.written[name] = path
        # Named apart from the results, and read-only, so that nobody reviews a copy by mistake.
        layer = QgsVectorLayer(path, tr("Report: {title}").format(title=name), "ogr")
        layer.setReadOnly()
        layer.setCrs(self.findings.ground.crs)
        renderer.setForceRasterRender(layer.featureCount() > MOST_VECTORS)
        layer.setRenderer(renderer)
        return self._add(layer)

    def _add(self, layer: QgsMapLayer) -> QgsMapLayer:
        self.project.addMapLayer(layer, False)
        self.group.insertLayer(0, layer)
        return layer
