"""An annotated picture, and what the two formats share."""

import base64
import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from PIL import Image, ImageOps

from ....errors import AftermapError

MAX_PICTURE_PIXELS = 80_000_000


@dataclass(frozen=True)
class Picture:
    """Shapes are in the picture's own pixels. A shape named None covers objects that were not told apart."""

    # The file that holds the annotations.
    annotated_in: Path
    file_name: str
    stated_size: tuple[int, int] | None
    shapes: list[shapely.Geometry] = field(default_factory=list)
    names: list[str | None] = field(default_factory=list)
    embedded: str | None = None


def stated_size(width: Any, height: Any) -> tuple[int, int] | None:
    return (int(width), int(height)) if width and height else None


def points_of(values: Any) -> np.ndarray:
    points = np.array(values, float).reshape(-1, 2)
    if not np.isfinite(points).all():
        raise ValueError("a coordinate is not a number")
    return points


def polygon_of(points: np.ndarray) -> shapely.Geometry:
    if len(points) < 3:
        return shapely.Polygon()
    return shapely.make_valid(shapely.polygons(points), method="structure", keep_collapsed=False)


def open_image(source: Path | str) -> Image.Image:
    """A file, or base64 text. Only the header is read here."""
    image = Image.open(source if isinstance(source, Path) else io.BytesIO(base64.b64decode(source)))
    if image.width * image.height > MAX_PICTURE_PIXELS:
        image.close()
        raise Image.DecompressionBombError(f"it has more than {MAX_PICTURE_PIXELS / 1e6:g} megapixels")
    return image


def read_pixels(picture: Picture, source: Path | str) -> np.ndarray:
    """RGBA bytes, turned as the annotator saw them."""
    name = f"The picture {picture.file_name} of {picture.annotated_in}"
    try:
        with open_image(source) as image:
            if image.mode not in ("RGB", "RGBA", "P", "CMYK", "YCbCr"):
                raise AftermapError(f"{name} is not in colour.")
            upright = ImageOps.exif_transpose(image)
            # Tools differ on whether they honour a camera's orientation tag; the stated size tells.
            seen = image if picture.stated_size == image.size != upright.size else upright
            if picture.stated_size not in (None, seen.size):
                raise AftermapError(f"{name} has {seen.size} pixels, but was annotated at {picture.stated_size}.")
            return np.asarray(seen.convert("RGBA"))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise AftermapError(f"{name} cannot be read: {error}.") from error
