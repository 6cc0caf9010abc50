"""aftermap:buildings"""

from ..i18n import tr
from ..schema import BUILDINGS
from .raster_mapping import RasterMapping


class Buildings(RasterMapping):
    command = task = BUILDINGS

    def displayName(self) -> str:
        return tr("Map damaged buildings")

    def result_title(self) -> str:
        return tr("Buildings")

    def shortHelpString(self) -> str:
        return tr(
            "Outlines each building in an orthophoto and grades it as intact, slight, severe or collapsed. "
            "The pixels may be from 1 to 50 cm.\n"
            "The grades describe damage that is visible from above. They are no safety inspection: a building whose "
            "floors have pancaked can look intact. Check the result with the review panel before you hand it on.\n"
            "The assessed area shows which ground was looked at."
        )

    def raster_title(self) -> str:
        return tr("Grad-CAM view")

    def raster_help(self) -> str:
        return tr("A GeoTIFF from 0 to 1 of where the model found the evidence for its grades. It slows the run.")
