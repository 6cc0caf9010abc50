"""aftermap:buildings"""

from ..i18n import tr
from ..schema import BUILDINGS
from .mapping import Mapping


class Buildings(Mapping):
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
