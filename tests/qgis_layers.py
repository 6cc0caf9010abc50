"""Ways to look at the layers that the mapping algorithms give."""

from qgis.core import QgsCoordinateReferenceSystem, QgsFeatureRequest, QgsProject, QgsRenderContext, QgsVectorLayer


def utm():
    """Not a constant: a CRS that is made before QGIS has started spoils every later one in 3.34."""
    return QgsCoordinateReferenceSystem("EPSG:32647")


WEST, NORTH, SIDE = 500_000, 3_320_000, 89.6


def opened(result):
    return result if isinstance(result, QgsVectorLayer) else QgsVectorLayer(str(result))


def features(result):
    request = QgsFeatureRequest().setDestinationCrs(utm(), QgsProject.instance().transformContext())
    return list(opened(result).getFeatures(request))


def assert_same(result, reference, iou=0.99):
    """The same buildings in the same places, with the same grades."""
    found, wanted = features(result), features(reference)
    assert len(wanted) >= 10

    def matches(one, other):
        common = one.geometry().intersection(other.geometry()).area()
        return common >= iou * one.geometry().combine(other.geometry()).area() and one["damage"] == other["damage"]

    slack = 0 if iou > 0.9 else len(wanted) // 10
    assert abs(len(found) - len(wanted)) <= slack
    assert sum(not any(matches(one, other) for other in found) for one in wanted) <= slack


def colour_of(layer, feature):
    """None if the layer's style does not draw this feature."""
    renderer, context = layer.renderer().clone(), QgsRenderContext()
    context.expressionContext().setFields(layer.fields())
    context.expressionContext().setFeature(feature)
    renderer.startRender(context, layer.fields())
    symbol = renderer.symbolForFeature(feature, context)
    colour = symbol and symbol.symbolLayer(symbol.symbolLayerCount() - 1).color().name()
    renderer.stopRender(context)
    return colour
