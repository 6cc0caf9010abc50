"""Result layers whose right totals are known, for the tests that run in QGIS. Shapes are given in metres."""

import numpy as np
from osgeo import gdal
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsFeature,
    QgsGeometry,
    QgsPointXY,
    QgsProject,
    QgsRasterLayer,
    QgsRectangle,
    QgsVectorLayer,
)

from aftermap.analysis.features import plain
from aftermap.processing.writing import write_layer
from aftermap.schema import RUPTURE_FIELDS, building_fields

TYPES = {str: "string", float: "double", bool: "boolean", int: "integer"}


def site(latitude=27.13, longitude=103.32):
    """True metres east and north of a place, in another projection than the one that the code measures in."""
    return QgsCoordinateReferenceSystem.fromProj(f"+proj=tmerc +lat_0={latitude} +lon_0={longitude} +datum=WGS84")


def box(x, y, width=10, height=10):
    return QgsGeometry.fromRect(QgsRectangle(x, y, x + width, y + height))


def line(*points):
    return QgsGeometry.fromPolylineXY([QgsPointXY(*point) for point in points])


def layer_of(kind, fields, rows, crs="EPSG:32648", at=None):
    """From (shape, values) pairs. With `at=False` the shapes are taken as they are."""
    layer = QgsVectorLayer(
        f"{kind}?" + "&".join(f"field={n}:{TYPES[t]}" for n, t in fields.items()), "result", "memory"
    )
    layer.setCrs(QgsCoordinateReferenceSystem(crs))
    transform = None if at is False else QgsCoordinateTransform(at or site(), layer.crs(), QgsProject.instance())
    features = []
    for shape, values in rows:
        feature, moved = QgsFeature(layer.fields()), QgsGeometry(shape)
        if transform and not moved.isNull():
            moved.transform(transform)
        feature.setGeometry(moved)
        feature.setAttributes([values.get(name) for name in fields])
        features.append(feature)
    assert layer.dataProvider().addFeatures(features)[0] or not features
    layer.updateExtents()
    return layer


def buildings(rows, **where):
    """From (shape, grade) or (shape, grade, other values)."""
    filled = []
    for number, (shape, grade, *others) in enumerate(rows):
        values = {"damage": grade, "predicted": grade, "confidence": 0.8, "review": "pending", "uid": f"b{number}"}
        values.update({"cut": False, "source": "ortho", "model": "test 1", f"p_{grade}"[:10]: 0.8}, **dict(*others))
        filled.append((shape, values))
    return layer_of("MultiPolygon", building_fields(), filled, **where)


def ruptures(rows, kind="MultiLineString", **where):
    """From shapes or (shape, other values)."""
    pairs = [row if isinstance(row, tuple) else (row, {}) for row in rows]
    defaults = {"confidence": 0.8, "review": "pending", "source": "ortho", "model": "test 1"}
    filled = [
        (shape, {**defaults, "uid": f"r{number}", "length_m": shape.length(), **values})
        for number, (shape, values) in enumerate(pairs)
    ]
    return layer_of(kind, RUPTURE_FIELDS, filled, **where)


def areas(shapes, names=None, **where):
    rows = [(shape, {"name": name}) for shape, name in zip(shapes, names or [None] * len(shapes), strict=True)]
    return layer_of("MultiPolygon", {"name": str}, rows, **where)


def saved(layer, path):
    write_layer(layer, path, path.stem)
    return QgsVectorLayer(str(path), path.stem)


def records(layer):
    layer = QgsVectorLayer(layer) if isinstance(layer, str) else layer
    return [{name: plain(value) for name, value in feature.attributeMap().items()} for feature in layer.getFeatures()]


def orthophoto(path, side_m=200, pixel_m=0.5):
    """Plain green, north-east of the site."""
    size = round(side_m / pixel_m)
    raster = gdal.GetDriverByName("GTiff").Create(str(path), size, size, 3, options=["COMPRESS=DEFLATE"])
    raster.SetProjection(site().toWkt())
    raster.SetGeoTransform([0, pixel_m, 0, side_m, 0, -pixel_m])
    for band, value in enumerate((40, 140, 40), 1):
        raster.GetRasterBand(band).WriteArray(np.full((size, size), value, np.uint8))
    del raster
    return QgsRasterLayer(str(path), path.stem)
