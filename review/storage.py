"""Moves a layer to where a review is safe."""

from __future__ import annotations

from itertools import count
from pathlib import Path

from qgis.core import QgsDataProvider, QgsProcessingUtils, QgsProviderRegistry, QgsVectorLayer

from ..processing.styling import apply_style, style_of
from ..processing.writing import layer_names, replace_in_geopackage


def file_of(layer: QgsVectorLayer) -> Path | None:
    path = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source()).get("path")
    return Path(path) if path else None


def is_temporary(layer: QgsVectorLayer) -> bool:
    """QGIS deletes Processing's folder when it closes."""
    path = file_of(layer)
    scratch = Path(QgsProcessingUtils.tempFolder()).resolve()
    return layer.providerType() == "memory" or (path is not None and scratch in path.resolve().parents)


def needs_saving(layer: QgsVectorLayer) -> bool:
    """Other file formats are rewritten whole, or renumber their objects, at every edit."""
    return is_temporary(layer) or (file_of(layer) is not None and layer.storageType() != "GPKG")


def save_for_review(layer: QgsVectorLayer, path: Path, name: str) -> None:
    """Writes the layer into a GeoPackage, beside any that it holds, and points the layer there."""
    taken = {existing.lower() for existing in layer_names(path)} if path.exists() else set()
    free = next(each for n in count(1) if (each := name if n == 1 else f"{name}_{n}") not in taken)
    style, crs = style_of(layer), layer.crs()
    # What a filter hides is saved too.
    shown = layer.subsetString()
    layer.setSubsetString("")
    try:
        replace_in_geopackage(layer, path, free, style)
        layer.rollBack()
        layer.setDataSource(f"{path}|layername={free}", layer.name(), "ogr", QgsDataProvider.ProviderOptions())
    finally:
        layer.setSubsetString(shown)
    layer.setCrs(crs)
    apply_style(layer, style)
