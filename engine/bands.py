"""Which bands hold the colours, how they become bytes, and which pixels the file itself calls imagery."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.io import DatasetReader

from ..errors import AftermapError
from .grid import Window

# White in the usual encodings: float, 8, 12 and 16 bits.
FULL_SCALES = (1, 255, 4095, 65535)
# Nodata values that shadows and white roofs have too. Their pixels are judged by where they lie, as a collar is.
AMBIGUOUS_NODATA = (0, *FULL_SCALES[1:])
# A picture whose median stays below this share of white is a sensor's raw counts.
DARK = 0.2
COLOURS = ("red", "green", "blue")


@dataclass(frozen=True)
class Bands:
    indexes: tuple[int, ...]
    alpha: int | None
    has_mask: bool
    nodata: float | None
    palette: np.ndarray | None = None
    # The values that become 0 and 255, for each band or for all.
    black: np.ndarray | float = 0.0
    white: np.ndarray | float = 255.0

    def read(self, dataset: DatasetReader, window: Window) -> tuple[np.ndarray, np.ndarray | None]:
        """RGB bytes, and a mask of 0 and 255 unless every pixel is imagery."""
        values, valid = self._values(dataset, window)
        if self.palette is not None:
            colours = self.palette[values[..., 0]]
            values, valid = np.ascontiguousarray(colours[..., :3]), _both(valid, colours[..., 3] > 127)
        elif values.dtype != np.uint8:
            scaled = (values.astype(np.float32) - np.float32(self.black)) * np.float32(255 / (self.white - self.black))
            values = cv2.convertScaleAbs(np.fmin(np.fmax(scaled, 0), 255))
        return values, None if valid is None or valid.all() else valid.view(np.uint8) * np.uint8(255)

    def is_blank(self, dataset: DatasetReader, window: Window) -> bool:
        """Whether the stored values alone, whatever a separate mask says, make this window empty."""
        values, valid = replace(self, has_mask=False)._values(dataset, window)
        white = np.iinfo(values.dtype).max if values.dtype.kind == "u" else None
        flat = self.palette is None and values.min() == values.max() and values.flat[0] in (0, white)
        return bool(flat or (valid is not None and not valid.any()))

    def stretched(self, dataset: DatasetReader, samples: Iterable[Window]) -> "Bands":
        """With one stretch for the whole raster: that of its encoding, unless the picture would then be dark."""
        if self.palette is not None or dataset.dtypes[self.indexes[0] - 1] == "uint8":
            return self
        found = [np.empty((0, 3))]
        for window in samples:
            values, valid = self._values(dataset, window)
            # Collars say nothing of the exposure.
            found.append(values[_both(valid, ~np.isin(values.max(2), (0, FULL_SCALES[-1])))])
        if not len(pooled := np.concatenate(found)):
            return self
        median, high = np.percentile(pooled.max(1), (50, 99.9))
        full = next((scale for scale in FULL_SCALES if high <= scale * 1.05), np.inf)
        if full == 255 or median > full * DARK:
            return replace(self, white=full)
        black, white = np.percentile(pooled, (0.1, 99), axis=0)
        return replace(self, black=black, white=white) if (white > black).all() else replace(self, white=2 * high)

    def _values(self, dataset: DatasetReader, window: Window) -> tuple[np.ndarray, np.ndarray | None]:
        left, top, right, bottom = window.bounds
        place = ((top, bottom), (left, right))
        values = np.empty((window.height, window.width, len(self.indexes)), dataset.dtypes[self.indexes[0] - 1])
        dataset.read(self.indexes, window=place, out=values.transpose(2, 0, 1))
        valid = dataset.read_masks(self.indexes[0], window=place) > 0 if self.has_mask else None
        if self.alpha:
            valid = _both(valid, dataset.read(self.alpha, window=place) > 0)
        if values.dtype.kind == "f":
            valid = _both(valid, np.asarray(np.isfinite(values).all(axis=2)))
        if self.nodata is not None and (self.palette is not None or self.nodata not in AMBIGUOUS_NODATA):
            valid = _both(valid, np.asarray((values != self.nodata).any(axis=2)))
        return values, valid


def choose_bands(dataset: DatasetReader, chosen: Sequence[int] | None) -> Bands:
    meanings = dataset.colorinterp
    alpha = meanings.index(ColorInterp.alpha) + 1 if ColorInterp.alpha in meanings else None
    palette = _palette(dataset) if meanings[0] == ColorInterp.palette and not chosen else None
    indexes = (1,) if palette is not None else tuple(chosen or _colour_bands(dataset))
    if not all(1 <= index <= dataset.count for index in indexes):
        raise AftermapError(f"{dataset.name} has {dataset.count} bands, so bands {indexes} cannot be its colours.")
    if palette is None and len(set(indexes)) < 3:
        raise AftermapError(f"{dataset.name} needs three different bands as red, green and blue, not {indexes}.")
    flags = set(dataset.mask_flag_enums[indexes[0] - 1])
    has_mask = not flags & {MaskFlags.all_valid, MaskFlags.alpha, MaskFlags.nodata}
    return Bands(indexes, None if alpha in indexes else alpha, has_mask, dataset.nodatavals[indexes[0] - 1], palette)


def _colour_bands(dataset: DatasetReader) -> list[int]:
    meanings = [meaning.name for meaning in dataset.colorinterp]
    descriptions = [(text or "").strip().lower() for text in dataset.descriptions]
    # Writers mark the first three bands red, green and blue unasked; a description is always meant.
    for names in (descriptions, meanings):
        if all(colour in names for colour in COLOURS):
            return [names.index(colour) + 1 for colour in COLOURS]
    count = dataset.count - meanings.count("alpha")
    if count < 3:
        raise AftermapError(
            f"{dataset.name} is not an RGB image: it has {'a single band' if count == 1 else 'two bands'}, "
            "as an elevation model or a grey image does. Use the colour orthophoto."
        )
    if count > 4 or "cyan" in meanings:
        raise AftermapError(
            f"{dataset.name} has {count} bands and does not say which are red, green and blue. "
            "Name them with --bands, or in QGIS with the layer's multiband colour style."
        )
    return [1, 2, 3]


def _palette(dataset: DatasetReader) -> np.ndarray:
    palette = np.zeros((65536, 4), np.uint8)
    for index, colour in dataset.colormap(1).items():
        palette[index] = colour
    return palette


def _both(valid: np.ndarray | None, also: np.ndarray) -> np.ndarray:
    return also if valid is None else valid & also
