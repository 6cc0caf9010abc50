"""Names and styles results as QGIS loads them."""

from __future__ import annotations

import re

from qgis.core import (
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
)
from qgis.PyQt.QtGui import QIcon
from qgis.PyQt.QtXml import QDomDocument

from .. import ROOT
from ..i18n import tr

STYLES = ROOT / "styles"


def icon(name: str = "icon") -> QIcon:
    return QIcon(str(STYLES / f"{name}.svg"))


def bundled_style(name: str) -> str:
    """With its legend in the user's language."""
    style = (STYLES / f"{name}.qml").read_text(encoding="utf-8")
    return re.sub(r'label="([^"]+)"', lambda found: f'label="{tr(found[1])}"', style)


def style_of(layer: QgsMapLayer) -> str:
    document = QDomDocument()
    layer.exportNamedStyle(document)
    return document.toString()


def apply_style(layer: QgsMapLayer, style: str) -> None:
    document = QDomDocument()
    document.setContent(style)
    layer.importNamedStyle(document)
    layer.triggerRepaint()


class Styler(QgsProcessingLayerPostProcessorInterface):
    def __init__(self, style: str) -> None:
        super().__init__()
        self.style = style
        _waiting.add(self)

    def postProcessLayer(
        self, layer: QgsMapLayer, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> None:
        apply_style(layer, self.style)
        # Copies of an earlier result at this path are out of date now.
        for other in context.project().mapLayers().values() if context.project() else ():
            if other.source() == layer.source() and not other.isEditable():
                other.reload()
                other.triggerRepaint()
        _waiting.discard(self)


# QGIS keeps only the C++ half of a post-processor alive.
_waiting: set[Styler] = set()
