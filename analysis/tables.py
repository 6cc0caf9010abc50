"""Rows of values as a layer in memory."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote

import numpy as np
from qgis.core import QgsCoordinateReferenceSystem, QgsFeature, QgsField, QgsGeometry, QgsVectorLayer

from ..errors import AftermapError

TYPE_NAMES = {str: "string(0)", int: "integer", float: "double"}
Row = tuple[QgsGeometry, list[Any]]


def memory_layer(
    geometry_type: str,
    crs: QgsCoordinateReferenceSystem,
    types: Mapping[str, type],
    rows: Iterable[Row],
    kept: Iterable[QgsField] = (),
) -> QgsVectorLayer:
    """The `kept` fields are the user's and come last. One whose name is taken gets a number."""
    # A URI names the types in the same way under Qt 5 and Qt 6, which QgsField does not.
    declared = "&".join(f"field={quote(name, safe='')}:{TYPE_NAMES[kind]}" for name, kind in types.items())
    layer = QgsVectorLayer(f"{geometry_type}?{declared}", "", "memory")
    layer.setCrs(crs)
    provider = layer.dataProvider()
    for field in map(QgsField, kept):
        name, number = field.name(), 0
        while provider.fields().lookupField(field.name()) >= 0:
            number += 1
            field.setName(f"{name}_{number}")
        provider.addAttributes([field])
    layer.updateFields()
    for geometry, values in rows:
        feature = QgsFeature()
        feature.setGeometry(geometry)
        # QGIS 3.34 cannot store numpy's numbers.
        feature.setAttributes([value.item() if isinstance(value, np.generic) else value for value in values])
        if not provider.addFeature(feature):
            raise AftermapError(provider.lastError())
    layer.updateExtents()
    return layer
