"""aftermap:ruptures"""

from qgis.core import QgsProcessing

from ..i18n import tr
from ..schema import RUPTURES
from .raster_mapping import RasterMapping


class Ruptures(RasterMapping):
    command = task = RUPTURES
    geometry = QgsProcessing.SourceType.TypeVectorLine

    def displayName(self) -> str:
        return tr("Trace surface ruptures")

    def result_title(self) -> str:
        return tr("Ruptures")

    def shortHelpString(self) -> str:
        return tr(
            "Traces open cracks in the ground as lines, each with its length, strike, width and confidence. "
            "The pixels must be 10 cm or finer.\n"
            "Cracks from any cause are traced, and those under plants or in shadow can be missed. "
            "Check the result with the review panel before you hand it on.\n"
            "The assessed area shows which ground was looked at."
        )

    def raster_title(self) -> str:
        return tr("Crack probability")

    def raster_help(self) -> str:
        return tr("A GeoTIFF with values from 0 to 1, for tracing faint cracks by eye.")
