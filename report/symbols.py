"""Map styles that are made in code, because their classes follow the data or their labels are translated."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle

import numpy as np
from qgis.core import (
    Qgis,
    QgsCentroidFillSymbolLayer,
    QgsExpression,
    QgsFeatureRenderer,
    QgsFillSymbol,
    QgsLinePatternFillSymbolLayer,
    QgsLineSymbol,
    QgsMarkerSymbol,
    QgsPalLayerSettings,
    QgsRuleBasedRenderer,
    QgsSimpleLineSymbolLayer,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsTextBufferSettings,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtGui import QColor

from ..analysis.ground import round_up
from ..i18n import tr
from ..i18n.terms import class_label
from ..processing.styling import apply_style, bundled_style
from ..schema import GRADES
from .charts import ACCENT
from .sheet import literal, text_format

# Both darken steadily, so they survive colour blindness and a grey printer.
DAMAGE_RAMP = ("#fff6d6", "#fdd08a", "#f8964a", "#d9481f", "#7f1212")
DENSITY_RAMP = ("#efdff4", "#d5a8e2", "#b366ca", "#8421a0", "#420a58")
OTHER_CLASSES = ("#7b52ab", "#009e73", "#8c564b", "#17becf")
GREY = "#8a939c"
FULLY_ASSESSED = 0.9


def fill(colour: str, opacity: float = 1, outline: str = "#ffffff", width: float = 0.15) -> QgsFillSymbol:
    symbol = QgsFillSymbol.createSimple({"outline_color": outline, "outline_width": str(width)})
    inside = QColor(colour)
    inside.setAlphaF(opacity)
    symbol.setColor(inside)
    return symbol


def hatched(opacity: float) -> QgsFillSymbol:
    """The sign for ground that was not looked at, over a white veil."""
    symbol, lines = fill("#ffffff", opacity, GREY), QgsLinePatternFillSymbolLayer()
    lines.setColor(QColor(GREY))
    lines.setLineAngle(45)
    lines.setDistance(1.8)
    lines.setLineWidth(0.15)
    symbol.appendSymbolLayer(lines)
    return symbol


def line(colour: str, width: float) -> QgsFeatureRenderer:
    return QgsSingleSymbolRenderer(QgsLineSymbol.createSimple({"color": colour, "width": str(width)}))


def rules(entries: Iterable[tuple[str, str, QgsSymbol]]) -> QgsRuleBasedRenderer:
    """From labels, filters and symbols."""
    root = QgsRuleBasedRenderer.Rule(None)
    for label, condition, symbol in entries:
        root.appendChild(QgsRuleBasedRenderer.Rule(symbol, filterExp=condition, label=label))
    return QgsRuleBasedRenderer(root)


def class_colours(classes: Sequence[str]) -> dict[str, str]:
    """Those of the buildings' own style, then the empty class for buildings that were not assessed."""
    layer = QgsVectorLayer("Polygon?field=damage:string", "", "memory")
    apply_style(layer, bundled_style("buildings"))
    known = {str(entry.value()): entry.symbol().color().name() for entry in layer.renderer().categories()}
    spare = cycle(OTHER_CLASSES)
    return {**{name: known[name] if name in GRADES else next(spare) for name in classes}, "": GREY}


def graded(colours: Mapping[str, str], as_dots: bool) -> QgsFeatureRenderer:
    """Later classes are drawn on top. Dots are for a scale at which outlines would vanish."""
    entries = []
    for level, (name, colour) in enumerate(colours.items()):
        symbol = fill(colour, 0.7, colour, 0.1)
        if as_dots:
            dot = QgsCentroidFillSymbolLayer()
            size = "0.5" if name == GRADES[0] else "0.9"
            dot.setSubSymbol(QgsMarkerSymbol.createSimple({"color": colour, "size": size, "outline_style": "no"}))
            symbol.changeSymbolLayer(0, dot)
        symbol.symbolLayer(0).setRenderingPass(level + 1 if name else 0)
        label = literal(class_label(name)) if name else tr("No grade")
        entries.append((label, f"damage = {QgsExpression.quotedString(name)}", symbol))
    return rules(entries)


def rupture() -> QgsFeatureRenderer:
    symbol = QgsLineSymbol.createSimple({"color": "#ffffff", "width": "0.55"})
    symbol.appendSymbolLayer(QgsSimpleLineSymbolLayer(QColor(ACCENT), 0.3))
    symbol.symbolLayer(1).setRenderingPass(1)
    return rules([(tr("Surface rupture"), "", symbol)])


def choropleth() -> QgsFeatureRenderer:
    edges = (0, 10, 25, 50, 100)
    classes = [(tr("None severe or collapsed"), "sev_share = 0")]
    for low, high in zip(edges, edges[1:]):
        label = tr("{low}–{high}% severe or collapsed").format(low=low, high=high)
        classes.append((label, f"sev_share > {low / 100} AND sev_share <= {high / 100}"))
    empty = "buildings = 0 AND assessed > 0"
    return rules(
        [
            *((label, condition, fill(colour, 0.85, GREY)) for (label, condition), colour in zip(classes, DAMAGE_RAMP)),
            (tr("No buildings found"), empty, fill("#ffffff", 0.25, GREY)),
            (tr("Not assessed, or unknown"), f"sev_share IS NULL AND NOT coalesce({empty}, false)", fill(GREY, 0.85)),
            (tr("Partly assessed"), f"assessed > 0 AND assessed < {FULLY_ASSESSED}", hatched(0)),
        ]
    )


def labels(field: str) -> QgsVectorLayerSimpleLabeling:
    style, halo, settings = text_format(7.5, bold=True), QgsTextBufferSettings(), QgsPalLayerSettings()
    halo.setEnabled(True)
    halo.setSize(0.6)
    style.setBuffer(halo)
    settings.fieldName = field
    settings.placement = Qgis.LabelPlacement.OverPoint
    settings.centroidInside = True
    settings.setFormat(style)
    return QgsVectorLayerSimpleLabeling(settings)


def density_classes(densities: np.ndarray) -> QgsFeatureRenderer:
    cracked = densities[densities > 0]
    edges = sorted({round_up(value) for value in np.percentile(cracked, [20, 45, 70, 90])}) if len(cracked) else []
    entries = [(tr("No cracks"), "density = 0", fill("#ffffff", 0.25, GREY, 0.1))]
    for low, high, colour in zip([0, *edges], [*edges, None], DENSITY_RAMP):
        label = f"{low:g}–{high:g} m/m²" if high else f"> {low:g} m/m²"
        condition = f"density > {low}" + (f" AND density <= {high}" if high else "")
        entries.append((label, condition, fill(colour, 0.85, "transparent")))
    return rules(entries)


def zone_outline() -> QgsFeatureRenderer:
    return QgsSingleSymbolRenderer(fill(ACCENT, 0.15, ACCENT, 0.3))
