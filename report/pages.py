"""The report, section by section."""

from __future__ import annotations

from pathlib import Path

from qgis.core import Qgis, QgsLayoutExporter, QgsPrintLayout, QgsProject
from qgis.PyQt.QtCore import QRectF

from .. import version
from ..analysis.sampling import sample_size
from ..analysis.traces import Rose
from ..errors import AftermapError
from ..i18n import tr
from ..i18n.terms import class_label
from . import wording
from .charts import MUTED, bar_chart, rose_chart
from .findings import Findings
from .layers import ReportLayers
from .maps import fitted, frame, full_map
from .rupture_page import rose_caption, rupture_facts
from .sheet import BOTTOM, LEFT, ROW, WIDTH, Sheet, elided
from .symbols import class_colours

PICTURES, PICTURES_ACROSS = 12, 4
# Beyond this many metres to a millimetre, a house is too small to show its colour.
DOTS_FROM = 10
DPI = 200


class Pages:
    """Adds itself to the project as a print layout. `first` is the same report in another project."""

    def __init__(self, project: QgsProject, findings: Findings, first: Pages | None = None) -> None:
        self.findings, self.sheet = findings, Sheet(project)
        self.store: ReportLayers = ReportLayers(project, findings, first.store.written if first else {})
        self.colours = class_colours(findings.classes)
        self.ruptures = [self.store.ruptures()] if findings.traces and findings.traces.geometries else []
        for section in (self._front, self._worst, self._ruptures, self._zones, self._reliability, self._footers):
            section()
        self.layout: QgsPrintLayout = self.sheet.layout
        self.layout.renderContext().setDpi(DPI)
        self.layout.undoStack().stack().clear()
        taken = {layout.name() for layout in project.layoutManager().layouts()}
        names = [findings.title, *(f"{findings.title} ({number + 2})" for number in range(len(taken)))]
        self.layout.setName(next(name for name in names if name not in taken))
        project.layoutManager().addLayout(self.layout)

    def export(self, path: Path) -> None:
        settings = QgsLayoutExporter.PdfExportSettings()
        settings.dpi = DPI
        settings.textRenderFormat = Qgis.TextRenderFormat.AlwaysText
        # The metadata would name the computer's user.
        settings.exportMetadata = settings.appendGeoreference = False
        exporter = QgsLayoutExporter(self.layout)
        if exporter.exportToPdf(str(path), settings) != QgsLayoutExporter.ExportResult.Success:
            raise AftermapError(tr("Could not write {name}.").format(name=path.name))

    def _front(self) -> None:
        findings, sheet = self.findings, self.sheet
        sheet.paragraph(findings.title, 19, bold=True).setId("title")
        sheet.paragraph(wording.subtitle(findings), 8, MUTED)
        figures = wording.key_figures(findings)
        for number, (figure, name) in enumerate(figures):
            sheet.label(figure, LEFT + WIDTH * number / len(figures), sheet.y + 3, WIDTH / len(figures), 14, bold=True)
            sheet.label(name, LEFT + WIDTH * number / len(figures), sheet.y + 9.5, WIDTH / len(figures), 8, MUTED)
        sheet.y += 16
        for gap in wording.gaps(findings):
            sheet.paragraph(gap, bold=True)
        totals = wording.totals(findings)
        below = 12 if findings.mapped is None else 24 + max(44, ROW * len(totals))
        box = QRectF(LEFT, sheet.y + 1, WIDTH, min(max(BOTTOM - sheet.y - below, 80), WIDTH))
        layers = [*self.ruptures]
        if findings.mapped is not None:
            as_dots = fitted(findings.extent, box).width() / WIDTH > DOTS_FROM
            layers.insert(0, self.store.buildings(self.colours, as_dots))
        coverage = findings.rupture_coverage if findings.mapped is None else findings.coverage
        full_map(sheet, self.store, layers + self.store.unseen(coverage), box, "map")
        if findings.mapped is not None:
            self._totals(totals)

    def _totals(self, rows: list[list[str]]) -> None:
        sheet, classes = self.sheet, self.findings.classes
        sheet.heading(tr("Buildings by grade"), 42)
        height = sheet.table(rows, LEFT, sheet.y, (30, 20, 18, 24))
        counts = [self.findings.tally.counts[name] for name in classes]
        chart = bar_chart([class_label(name) for name in classes], counts, [self.colours[name] for name in classes])
        sheet.picture(chart, QRectF(LEFT + 102, sheet.y - 2, 78, 40), "grades chart")
        sheet.y += max(height, 40)

    def _worst(self) -> None:
        sheet, pictured = self.sheet, self.findings.damaged[:PICTURES]
        if not pictured:
            return
        pitch, outlines = (WIDTH + 3) / PICTURES_ACROSS, self.store.outlines(pictured)
        sheet.heading(tr("The worst buildings"), pitch + 16)
        order = tr("Positions are latitude and longitude (WGS 84). The numbers are those of the KMZ and the CSV.")
        sheet.paragraph(order if self.findings.ground.on_earth else tr("Positions are in the local CRS."), 8, MUTED)
        for first in range(0, len(pictured), PICTURES_ACROSS):
            sheet.need(pitch + 10)
            for column, listed in enumerate(pictured[first : first + PICTURES_ACROSS]):
                box = QRectF(LEFT + column * pitch, sheet.y + 1, pitch - 3, pitch - 8)
                view = fitted(listed.building.outline.boundingBox().buffered(4), box, 1.15)
                frame(sheet, self.store, [outlines], view, box, f"building {listed.number}")
                title = f"{listed.number}  {class_label(listed.building.damage)}"
                sheet.label(elided(title, 9.5, box.width()), box.x(), box.bottom() + 1, box.width(), 8.5, bold=True)
                details = wording.caption(listed, self.findings.ground.on_earth)
                sheet.label(details, box.x(), box.bottom() + 5, box.width() + 2, 7, MUTED)
            sheet.y += pitch + 7

    def _zones(self) -> None:
        sheet, findings = self.sheet, self.findings
        if not findings.zones:
            return
        sheet.heading(tr("Damage by zone"), 135)
        full_map(sheet, self.store, [self.store.zones()], QRectF(LEFT, sheet.y, WIDTH, 120), "zones map")
        rows = wording.worst_zones(findings)
        sheet.y += 3
        sheet.need(ROW * len(rows) + 8)
        sheet.paragraph(wording.zone_note(findings), 8, MUTED)
        sheet.y += sheet.table(rows, LEFT, sheet.y, (75, 21, 21, 21, 21, 21))

    def _ruptures(self) -> None:
        sheet, findings, traces = self.sheet, self.findings, self.findings.traces
        if traces is None:
            return
        found = bool(len(traces.lengths))
        sheet.heading(tr("Surface ruptures"), 72 if found else 6)
        if not found:
            sheet.paragraph(tr("No ruptures were found. Cracks that are narrow, closed or covered can be missed."))
            sheet.paragraph(wording.assessed(findings.rupture_coverage), 8, MUTED)
            return
        rose = Rose.of(*traces.strikes())
        sheet.paragraph(rose_caption(), 8, MUTED)
        sheet.picture(rose_chart(rose), QRectF(LEFT + 5, sheet.y, 66, 66), "rose")
        bottom = sheet.y + 8 + sheet.table(rupture_facts(traces, rose), LEFT + 90, sheet.y + 8, (55, 35), header=False)
        sheet.label(wording.assessed(findings.rupture_coverage), LEFT + 90, bottom + 2, 90, 8, MUTED)
        sheet.y += 66

    def _reliability(self) -> None:
        sheet, findings = self.sheet, self.findings
        sheet.heading(tr("How far to trust this map"), 30 + 45 * len(findings.models[:2]))
        for line in [*wording.gaps(findings), *wording.review_status(findings)]:
            sheet.paragraph(line)
        if corrected := wording.corrected_totals(findings):
            text = tr(
                "A random sample of {count:,} buildings was reviewed. These totals are corrected for the errors that "
                "it found, but not for buildings that the model missed."
            )
            sheet.need(ROW * len(corrected) + 10)
            sheet.paragraph(text.format(count=sample_size(findings.states)))
            sheet.y += sheet.table(corrected, LEFT, sheet.y, (35, 25, 25, 35)) + 1
        cards = {card.label: card for card in findings.cards}
        for model in findings.models:
            sheet.y += 2
            sheet.need(12)
            sheet.paragraph(tr("Model: {name}").format(name=model), bold=True)
            unknown = [tr("Its limits are not known here. Give the model's file to the report to list them.")]
            for limit in cards[model].limits if model in cards else unknown:
                sheet.paragraph(f"– {tr(limit).replace('`', '')}", 8)
        if not findings.models:
            sheet.paragraph(tr("The layers do not name the model that made them."))

    def _footers(self) -> None:
        sheet = self.sheet
        caution = tr("Damage visible from above, and no safety inspection: a pancaked building can look intact.")
        for page in range(sheet.page + 1):
            sheet.page = page
            sheet.label(f"Aftermap {version()}  ·  {caution}", LEFT, BOTTOM + 5, WIDTH - 12, 7, MUTED)
            number = sheet.label("1", LEFT + WIDTH - 9, BOTTOM + 5, 12, 7, MUTED)
            number.setText("[% @layout_page %] / [% @layout_numpages %]")
