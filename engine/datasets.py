"""GDAL datasets that threads can share, and whose every failed read is an error."""

import logging
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import rasterio
from rasterio._err import CPLE_BaseError
from rasterio.env import set_gdal_config
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.io import DatasetReader

from ..errors import AftermapError, Unopenable

# The engine keeps decoded pixels itself, so GDAL's own cache can be small.
GDAL_CACHE_BYTES = 24 << 20
# Decoders fill in what they cannot read, and GDAL passes their complaints on as mere warnings.
DAMAGE = re.compile(r"premature end|corrupt|truncat|not enough data|read error|no such file", re.IGNORECASE)

set_gdal_config("GDAL_CACHEMAX", GDAL_CACHE_BYTES)
warnings.filterwarnings("ignore", category=NotGeoreferencedWarning)


class _Complaints(logging.Handler):
    """Collects GDAL's reports of damage for the thread that caused them."""

    local = threading.local()

    def emit(self, record: logging.LogRecord) -> None:
        if hasattr(self.local, "texts") and DAMAGE.search(text := record.getMessage()):
            self.local.texts.append(text)


logging.getLogger("rasterio").addHandler(_Complaints(logging.WARNING))


class Datasets:
    """Handles on one raster, or on one of its overviews. A handle serves one thread at a time."""

    def __init__(self, path: str, overview: int | None = None) -> None:
        self.path = path
        self._options = {} if overview is None else {"overview_level": overview}
        self._idle: list[DatasetReader] = []

    @contextmanager
    def borrow(self) -> Iterator[DatasetReader]:
        idle = self._idle
        with rasterio.Env(GDAL_ERROR_ON_LIBJPEG_WARNING=True):
            try:
                dataset = idle.pop()
            except IndexError:
                dataset = self._open()
            complaints: list[str] = []
            _Complaints.local.texts = complaints
            try:
                yield dataset
                if complaints:
                    raise RasterioError(complaints[0])
            except (RasterioError, CPLE_BaseError) as error:
                dataset.close()
                raise AftermapError(f"{self.path} cannot be read to the end: {_root_cause(error)}") from error
            idle.append(dataset)

    def close(self) -> None:
        """Lets go of the file. Handles that are in use close when they come back, and a later read opens anew."""
        self._idle = []

    def _open(self) -> DatasetReader:
        try:
            return rasterio.open(self.path, sharing=False, **self._options)
        except RasterioError as error:
            raise Unopenable(f"{self.path} cannot be opened as a raster: {_root_cause(error)}") from error


def source_files(dataset: DatasetReader) -> list[str]:
    """Every file that the pixels come from, through any depth of VRTs. A server has none."""
    if dataset.driver in ("WMS", "WMTS", "WCS"):
        return []
    files = list(dataset.files)
    for file in files:
        if file.lower().endswith(".vrt") and file != dataset.name:
            with rasterio.open(file) as inner:
                files += [name for name in inner.files if name not in files]
    return files


def _root_cause(error: BaseException) -> BaseException:
    return _root_cause(error.__cause__) if error.__cause__ else error
