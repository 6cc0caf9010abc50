"""aftermap:report"""

from __future__ import annotations

from pathlib import Path

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputString,
    QgsProcessingParameterFile,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterRasterLayer,
    QgsProcessingParameterString,
    QgsProject,
)

from ..analysis.buildings import counted, read_buildings
from ..analysis.coverage import Coverage
from ..analysis.features import check
from ..analysis.ground import Ground, wgs84
from ..analysis.summary import user_zones
from ..analysis.traces import read_traces
from ..cards import bundled_models, model_path, read_card
from ..errors import AftermapError
from ..i18n import tr
from ..report.field_lists import write_csv, write_kmz
from ..report.files import replacing
from ..report.findings import Findings
from ..report.pages import Pages
from ..report.sheet import unprintable
from ..report.wording import gaps
from .algorithm import Algorithm, Parameters
from .result_inputs import LINE, POLYGON, Inputs, add_assessed, add_zones, one_layer

FileDestination = QgsProcessingParameterFileDestination


class Report(Algorithm):
    def name(self) -> str:
        return "report"

    def displayName(self) -> str:
        return tr("Make a report")

    def shortHelpString(self) -> str:
        return tr(
            "Makes a PDF to hand on: the map over the orthophoto, totals, pictures of the worst buildings, the rose "
            "of strikes, the share reviewed, and the model's limits. Give buildings, ruptures or both; the report "
            "says which of them was not assessed.\n"
            "Its print layout is added to the project (Project ▸ Layouts), where you can edit and export it again. "
            "The KMZ and the CSV list the damaged buildings for field teams, the worst first."
        )

    def flags(self) -> QgsProcessingAlgorithm.Flags:
        # Print layouts belong on the main thread.
        return super().flags() | QgsProcessingAlgorithm.Flag.FlagNoThreading

    def initAlgorithm(self, config: Parameters | None = None) -> None:
        self.add(QgsProcessingParameterRasterLayer("INPUT", tr("Orthophoto")))
        self.add(one_layer("BUILDINGS", tr("Buildings"), POLYGON, True))
        self.add(one_layer("RUPTURES", tr("Ruptures"), LINE, True))
        add_assessed(self)
        self.add(QgsProcessingParameterString("TITLE", tr("Title"), optional=True))
        add_zones(self, tr("Adds a map and a table of damage by zone. The output of the summary serves too."))
        add_assessed(self, "RUPTURES_ASSESSED", tr("Area assessed for ruptures, if it differs"), advanced=True)
        self.add(
            QgsProcessingParameterFile("MODEL", tr("Your own model"), optional=True, fileFilter="*.safetensors"),
            tr("If it made these layers, the report lists its limits. Those of the bundled models are known."),
            advanced=True,
        )
        self.add(FileDestination("OUTPUT", tr("Report"), "PDF (*.pdf)"))
        self.add(FileDestination("KMZ", tr("Damaged buildings (KMZ)"), "KMZ (*.kmz)", optional=True))
        self.add(FileDestination("CSV", tr("Damaged buildings (CSV)"), "CSV (*.csv)", optional=True))
        self.add(
            FileDestination("PROJECT", tr("Project with the layout"), "QGZ (*.qgz)", None, True, False),
            tr("A project of its own that holds the layout and its layers, apart from the orthophoto."),
        )
        self.addOutput(QgsProcessingOutputString("LAYOUT", tr("Name of the layout")))

    def execute(
        self, parameters: Parameters, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Parameters:
        given = {
            name: self.parameterAsFileOutput(parameters, name, context) for name in ("OUTPUT", "KMZ", "CSV", "PROJECT")
        }
        paths = {name: Path(path) for name, path in given.items() if path}
        _check_project_path(paths.get("PROJECT"), context.project())
        findings = self._findings(parameters, context, feedback)
        for gap in gaps(findings):
            feedback.pushWarning(gap)
        if missing := unprintable(findings.title + "".join(zone.name for zone in findings.zones)):
            feedback.pushWarning(tr("No installed font has these characters: {text}").format(text=missing))
        feedback.setProgress(40)
        check(feedback)
        own = QgsProject()
        own.setCrs(findings.imagery.crs())
        own.setTransformContext(context.transformContext())
        with replacing(paths["OUTPUT"]) as draft:
            pages = Pages(own, findings)
            feedback.setProgress(60)
            pages.export(draft)
            feedback.setProgress(80)
            check(feedback)
            results = {"OUTPUT": given["OUTPUT"], **_write_lists(findings, pages, paths, feedback)}
            if "PROJECT" in paths:
                results["PROJECT"] = _write_project(own, paths["PROJECT"])
        # Only now, so that a failed run leaves nothing in the user's project.
        if context.project():
            pages = Pages(context.project(), findings, pages)
        return {**results, "LAYOUT": pages.layout.name()}

    def _findings(
        self, parameters: Parameters, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Findings:
        imagery = self.parameterAsRasterLayer(parameters, "INPUT", context)
        if imagery is None:
            raise AftermapError(self.invalidRasterError(parameters, "INPUT"))
        inputs = Inputs(self, parameters, context)
        buildings, ruptures = inputs.many("BUILDINGS", POLYGON, "buildings"), inputs.many("RUPTURES", LINE, "ruptures")
        if not (buildings or ruptures):
            raise AftermapError(tr("Give buildings, ruptures or both."))
        assessed = inputs.many("ASSESSED", POLYGON, "assessed")
        searched = inputs.many("RUPTURES_ASSESSED", POLYGON, "assessed") or assessed
        zones = inputs.one("ZONES", POLYGON, "zones") if buildings else None
        inputs.describe(feedback)
        ground = Ground.under(inputs.opened, context.transformContext(), imagery)
        mapped = read_buildings(buildings, ground, feedback) if buildings else None
        coverage = Coverage.read(assessed, ground, feedback)
        model = self.parameterAsFile(parameters, "MODEL", context)
        return Findings(
            self.parameterAsString(parameters, "TITLE", context).strip() or tr("Earthquake damage from the air"),
            imagery,
            ground,
            mapped,
            read_traces(ruptures, ground, feedback) if ruptures else None,
            coverage,
            coverage if searched is assessed else Coverage.read(searched, ground, feedback),
            []
            if zones is None
            else user_zones(counted(mapped or []), zones, inputs.zone_name(zones), ground, coverage, feedback),
            [read_card(path) for path in [*bundled_models().values(), *([model_path(model)] if model else [])]],
        )


def _write_lists(
    findings: Findings, pages: Pages, paths: dict[str, Path], feedback: QgsProcessingFeedback
) -> dict[str, str]:
    wanted, ground = [name for name in ("CSV", "KMZ") if name in paths], findings.ground
    if wanted and findings.mapped is None:
        # An empty list would read as "no damage".
        feedback.pushWarning(tr("Without buildings, no KMZ or CSV is written."))
        return {}
    if "KMZ" in wanted and not ground.on_earth:
        feedback.pushWarning(tr("No KMZ is written, because the CRS is local."))
        wanted.remove("KMZ")
    for name in wanted:
        with replacing(paths[name]) as draft:
            if name == "CSV":
                write_csv(draft, findings.damaged, ground.on_earth)
            else:
                write_kmz(draft, findings.title, findings.damaged, pages.colours, ground.to_crs(wgs84()))
    return {name: str(paths[name]) for name in wanted}


def _check_project_path(path: Path | None, current: QgsProject | None) -> None:
    if path and path.suffix.lower() != ".qgz":
        raise AftermapError(tr("The project must be a .qgz file, which can hold the layout's layers."))
    if path and current and current.fileName() and Path(current.fileName()).resolve() == path.resolve():
        raise AftermapError(tr("{name} is the open project. Choose another file.").format(name=path))


def _write_project(project: QgsProject, path: Path) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    project.layerTreeRoot().setItemVisibilityCheckedRecursive(True)
    if not project.write(str(path)):
        raise AftermapError(project.error())
    return str(path)
