"""Maps an orthophoto through QGIS, and leaves a GeoPackage, a project and a picture. `./run demo` runs this."""

import argparse
import sys
from pathlib import Path

from qgis.core import (
    Qgis,
    QgsApplication,
    QgsLayoutExporter,
    QgsLayoutItem,
    QgsLayoutItemLabel,
    QgsLayoutItemLegend,
    QgsLayoutItemMap,
    QgsLayoutItemScaleBar,
    QgsLayoutSize,
    QgsPrintLayout,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProject,
    QgsRasterLayer,
    QgsReferencedRectangle,
    QgsTextFormat,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QRectF, QSize

import aftermap

TASKS = {"buildings": "Buildings", "ruptures": "Ruptures"}
SYNTHETIC = "This scene is synthetic: a generated village, not a real earthquake."


class Printer(QgsProcessingFeedback):
    def pushInfo(self, text: str) -> None:
        if not text.startswith("Results: "):
            print(f"  {text}", flush=True)

    pushWarning = pushInfo

    def reportError(self, text: str, fatalError: bool = False) -> None:
        pass


def map_tasks(ortho: QgsRasterLayer, package: Path) -> tuple[dict[str, str], list[str]]:
    """The layers that were made, by title, and why any task was left out."""
    import processing

    layers, notes = {}, []
    for task, title in TASKS.items():
        print(f"{title}:", flush=True)
        made = {"OUTPUT": task, "ASSESSED": f"assessed_{task}"}
        outputs = {key: f"{package}|layername={name}" for key, name in made.items()}
        try:
            processing.run(f"aftermap:{task}", {"INPUT": ortho, **outputs}, feedback=Printer())
            layers.update({title: outputs["OUTPUT"], f"Assessed for {task}": outputs["ASSESSED"]})
        except QgsProcessingException as error:
            if "too coarse" not in str(error):
                raise
            notes.append(f"{title} were not mapped. {error}")
    return layers, notes


def draw(project: QgsProject, ortho: QgsRasterLayer, caption: str, path: Path) -> None:
    layout = QgsPrintLayout(project)
    layout.initializeDefaults()
    layout.pageCollection().page(0).setPageSize(QgsLayoutSize(268, 200))
    view, legend = QgsLayoutItemMap(layout), QgsLayoutItemLegend(layout)
    label, scale = QgsLayoutItemLabel(layout), QgsLayoutItemScaleBar(layout)
    places: dict[QgsLayoutItem, tuple[int, ...]] = {
        view: (4, 4, 192, 192),
        legend: (198, 4, 66, 110),
        label: (200, 135, 64, 42),
        scale: (199, 182, 50, 12),
    }
    for item, place in places.items():
        layout.addLayoutItem(item)
        item.attemptSetSceneRect(QRectF(*place))
    view.setLayers(project.layerTreeRoot().layerOrder())
    view.zoomToExtent(ortho.extent())
    legend.setAutoUpdateModel(False)
    legend.model().rootGroup().removeLayer(ortho)
    text = QgsTextFormat()
    text.setSize(9)
    label.setTextFormat(text)
    label.setText(caption.replace("[%", "[ %"))
    scale.setLinkedMap(view)
    scale.applyDefaultSettings()
    scale.setUnits(Qgis.DistanceUnit.Meters)
    scale.setUnitLabel("m")
    scale.setSegmentSizeMode(Qgis.ScaleBarSegmentSizeMode.FitWidth)
    scale.setMinimumBarWidth(20)
    scale.setMaximumBarWidth(40)
    if not QgsLayoutExporter(layout).renderPageToImage(0, QSize(), 150).save(str(path)):
        raise OSError(f"Could not write {path}")


def demonstrate(folder: Path, path: Path, synthetic: bool) -> None:
    ortho = QgsRasterLayer(str(path.absolute()), path.stem)
    if not ortho.isValid():
        raise OSError(f"{path} cannot be opened as a raster.")
    package, project_file, picture = (folder / f"{path.stem}_map{suffix}" for suffix in (".gpkg", ".qgz", ".png"))
    layers, notes = map_tasks(ortho, package)
    if not layers:
        raise QgsProcessingException("\n".join(notes))
    notes += [SYNTHETIC] if synthetic else []
    project = QgsProject.instance()
    project.setCrs(ortho.crs())
    project.setEllipsoid(ortho.crs().ellipsoidAcronym())
    project.viewSettings().setDefaultViewExtent(QgsReferencedRectangle(ortho.extent(), ortho.crs()))
    project.addMapLayer(ortho)
    for title in sorted(layers, key=lambda title: title in TASKS.values()):
        project.layerTreeRoot().insertLayer(0, project.addMapLayer(QgsVectorLayer(layers[title], title), False))
    if not project.write(str(project_file)):
        raise OSError(f"Could not write {project_file}")
    draw(project, ortho, "\n".join(notes), picture)
    print("", *notes, f"Layers:  {package}", f"Project: {project_file}", f"Picture: {picture}", sep="\n")


def main() -> str | None:
    parser = argparse.ArgumentParser(prog="./run demo")
    parser.add_argument("folder", type=Path)
    parser.add_argument("ortho", type=Path)
    parser.add_argument("--synthetic", action="store_true")
    arguments = parser.parse_args()
    application = QgsApplication([], True)
    application.initQgis()
    plugin = aftermap.classFactory(None)
    plugin.initProcessing()
    try:
        demonstrate(arguments.folder, arguments.ortho, arguments.synthetic)
    except (QgsProcessingException, OSError) as error:
        return str(error)
    finally:
        plugin.unload()
        application.exitQgis()
    return None


if __name__ == "__main__":
    sys.exit(main())
