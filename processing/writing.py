"""Writes vector files from QGIS so that a failure leaves the earlier file as it was."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from osgeo import gdal
from qgis.core import QgsProviderRegistry, QgsVectorFileWriter, QgsVectorLayer

from ..errors import AftermapError
from ..i18n import tr
from .algorithm import scratch_folder
from .styling import apply_style

# These describe the earlier Shapefile, and would hide or misplace the new features.
STALE_SIDECARS = (".qix", ".sbn", ".sbx", ".prj", ".qpj", ".cpg")


def layer_names(path: Path | None) -> list[str]:
    return [sublayer.name() for sublayer in QgsProviderRegistry.instance().querySublayers(str(path))]


def write_layer(layer: QgsVectorLayer, path: Path, layer_name: str) -> None:
    """Writes a new file, in the format that its suffix names."""
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName = QgsVectorFileWriter.driverForExtension(path.suffix)
    options.fileEncoding = "UTF-8"
    options.layerName = layer_name
    if not options.driverName:
        raise AftermapError(tr("{suffix} is no vector format that QGIS writes.").format(suffix=path.suffix))
    options.datasourceOptions = QgsVectorFileWriter.defaultDatasetOptions(options.driverName)
    options.layerOptions = QgsVectorFileWriter.defaultLayerOptions(options.driverName)
    if options.driverName == "GPKG":
        options.layerOptions = [f"FID={key_column(layer)}"]
    elif options.driverName == "FlatGeobuf":
        # Its index drops features without a geometry.
        options.layerOptions = ["SPATIAL_INDEX=NO"]
    elif options.driverName == "CSV":
        # Without the mark, Excel takes UTF-8 for the local code page.
        options.layerOptions = ["WRITE_BOM=YES"]
    status, message, *_ = QgsVectorFileWriter.writeAsVectorFormatV3(layer, str(path), layer.transformContext(), options)
    if status != QgsVectorFileWriter.WriterError.NoError:
        raise AftermapError(f"{tr('Could not write {name}').format(name=path.name)}: {message}")


def key_column(layer: QgsVectorLayer) -> str:
    """A GeoPackage takes `fid` for its key, which a user's field of that name may not be fit for."""
    keys = [layer.fields()[index].name() for index in layer.primaryKeyAttributes()]
    if len(keys) == 1 and layer.storageType() == "GPKG" and not layer.isModified():
        return keys[0]
    name = "fid"
    while layer.fields().lookupField(name) >= 0:
        name += "_"
    return name


def replace_file(layer: QgsVectorLayer, path: Path, style: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".aftermap-", dir=path.parent) as folder:
        made = Path(folder, path.name)
        write_layer(layer, made, path.stem)
        _check_complete(made, layer.featureCount())
        made.with_suffix(".qml").write_text(style, encoding="utf-8")
        files = sorted(Path(folder).iterdir(), key=lambda file: file != made)
        # The main file goes first: if it is locked, nothing has changed yet.
        for file in files:
            file.replace(path.with_name(file.name))
    if path.suffix.lower() == ".shp":
        for suffix in set(STALE_SIDECARS) - {file.suffix for file in files}:
            path.with_suffix(suffix).unlink(missing_ok=True)


def _check_complete(path: Path, count: int) -> None:
    """Some drivers run out of room without a word."""
    with gdal_errors(tr("Could not write {name}").format(name=path.name)) as checked:
        if count:
            dataset = checked(gdal.OpenEx(str(path), gdal.OF_VECTOR))
            written = sum(1 for index in range(dataset.GetLayerCount()) for _ in dataset.GetLayer(index))
            dataset = None
            if written < count:
                raise RuntimeError(tr("it came out incomplete"))


def replace_in_geopackage(layer: QgsVectorLayer, path: Path, layer_name: str, style: str) -> None:
    if path.exists() and path.stat().st_size:
        with scratch_folder() as folder:
            write_layer(layer, folder / path.name, layer_name)
            _copy_in_one_transaction(folder / path.name, path, key_column(layer))
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".aftermap-", dir=path.parent) as folder:
            write_layer(layer, Path(folder, path.name), layer_name)
            Path(folder, path.name).replace(path)
    written = QgsVectorLayer(f"{path}|layername={layer_name}", layer_name, "ogr")
    apply_style(written, style)
    # The newer call came with QGIS 3.44.
    save = getattr(written, "saveStyleToDatabaseV2", written.saveStyleToDatabase)
    save(layer_name, "", True, "")


def _copy_in_one_transaction(source: Path, path: Path, key: str) -> None:
    with gdal_errors(tr("Could not write {name}").format(name=path)) as checked:
        package = checked(gdal.OpenEx(str(path), gdal.OF_VECTOR | gdal.OF_RASTER | gdal.OF_UPDATE, ["GPKG"]))
        try:
            options = ["-overwrite", "-ds_transaction", "-gt", "unlimited", "-lco", f"FID={key}"]
            checked(gdal.VectorTranslate(package, str(source), options=options))
        finally:
            # GDAL closes a file when its last reference goes, and a traceback would keep this one.
            del package


@contextmanager
def gdal_errors(what: str) -> Iterator[Callable[[Any], Any]]:
    """Gives a check for GDAL's results: whether it raises or returns its errors is a switch that other plugins flip."""

    def checked(result: Any) -> Any:
        if not result:
            raise RuntimeError(gdal.GetLastErrorMsg())
        return result

    try:
        yield checked
    except RuntimeError as error:
        raise AftermapError(f"{what}: {error}") from None
