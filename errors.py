"""The failures that users are told about. Any other exception is a bug."""


class AftermapError(Exception):
    """A failure whose message names the cause in the user's terms."""


class TooCoarse(AftermapError):
    """The imagery is sound, but its pixels are too large for this model."""


class Unopenable(AftermapError):
    """The engine cannot open this raster at all. QGIS, which knows more formats, may."""


class Cancelled(Exception):
    """The user stopped the run."""
