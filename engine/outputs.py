"""Writes result layers. Features gather in a scratch file, and only a complete layer reaches the destination."""

import os
import shutil
import sqlite3
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import CRS

from ..errors import AftermapError
from ..schema import PENDING, REVIEWS
from . import geopackage
from .ground import reproject
from .vectors import split_layer

STYLES = Path(__file__).parents[1] / "styles"
DRIVERS = {".gpkg": "GPKG", ".shp": "ESRI Shapefile", ".geojson": "GeoJSON", ".json": "GeoJSON", ".fgb": "FlatGeobuf"}
# What an earlier Shapefile may have left that would not fit the new one.
SHAPEFILE_LEFTOVERS = (".qix", ".sbn", ".sbx", ".prj", ".qpj")
BATCH = 20_000

warnings.filterwarnings("ignore", "'crs' was not provided")


class Output:
    """A file in the making, in a hidden folder beside its destination. Leaving the `with` block removes that folder."""

    # Set for a layer that shares its file with others.
    table: str | None = None

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        with self.writing():
            if self.path.is_dir() or (self.path.exists() and not os.access(self.path, os.W_OK)):
                raise PermissionError("it is a folder" if self.path.is_dir() else "it is read-only")
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.scratch = Path(tempfile.mkdtemp(prefix=".aftermap-", dir=self.path.parent))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self.scratch, ignore_errors=True)

    @contextmanager
    def writing(self, *also: type[Exception]) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error, DataSourceError, DataLayerError, *also) as error:
            cause = str(error)
            if self.path.parent.is_dir() and shutil.disk_usage(self.path.parent).free < 1 << 20:
                cause = "the disk is full"
            elif "is locked" in cause or getattr(error, "winerror", None) in (5, 32):
                cause = "it is locked by another program. Close it there, or save its edits"
            raise AftermapError(f"{self.path} cannot be written: {cause}.") from error

    def move_in(self, files: list[Path], stale: Iterable[Path] = ()) -> None:
        """Puts these scratch files in place: all of them, or none."""
        stale = [file for file in stale if file.is_file()]
        if len(files) == 1 and not stale:
            files[0].replace(self.path.with_name(files[0].name))
            return
        earlier = self.scratch / "earlier"
        earlier.mkdir()
        targets = [self.path.with_name(file.name) for file in files]
        olds = [old for old in {*targets, *stale} if old.is_file()]
        done = []
        try:
            for source, target in [*((old, earlier / old.name) for old in olds), *zip(files, targets, strict=True)]:
                source.replace(target)
                done.append((source, target))
        except OSError:
            for source, target in reversed(done):
                target.replace(source)
            raise


class LayerOutput(Output):
    """Make it before the work starts, so that a bad destination is refused at once. Then `add`, and `deliver`.

    `destination` may be `path|layername=NAME`; `layer` is the name otherwise. A field's type is a Python type or a
    numpy dtype. Nulls are None, NaN or masked. `style` names a file in styles/.
    """

    def __init__(
        self,
        destination: str | Path,
        layer: str,
        fields: Mapping[str, Any],
        geometry_type: str,
        crs: CRS | None,
        style: str | None = None,
    ) -> None:
        path, named = split_layer(destination)
        if path.suffix.lower() not in DRIVERS:
            raise AftermapError(f"{path} has no known format. End its name in one of {', '.join(DRIVERS)}.")
        self.path, self.layer, self.count = path, named or layer, 0
        self._driver = DRIVERS[path.suffix.lower()]
        self.table = self.layer if self._driver == "GPKG" else None
        self._types = {name: np.dtype(object if kind is str else kind) for name, kind in fields.items()}
        self._geometry_type, self._crs = geometry_type, crs
        self._style = STYLES / f"{style}.qml" if style and (STYLES / f"{style}.qml").exists() else None
        self._batch: list[tuple[np.ndarray, Mapping[str, np.ndarray]]] = []
        self._written = 0
        self._files: list[Path] = []
        with self.writing():
            self._check_destination()
        super().__init__(path)
        self._staged = self.scratch / "staged.gpkg"

    @property
    def source(self) -> str:
        """How to name the delivered layer to QGIS or to another command."""
        return f"{self.path}|layername={self.layer}" if self._driver == "GPKG" else str(self.path)

    def add(self, geometries: np.ndarray, fields: Mapping[str, np.ndarray]) -> None:
        if len(geometries):
            self._batch.append((geometries, fields))
            self.count += len(geometries)
        if self.count - self._written >= BATCH:
            self._flush()

    def finish(self) -> None:
        """Does all that takes room on the disk, short of touching the destination. `deliver` calls it if need be."""
        if not self._files:
            self._flush()
            with self.writing():
                self._files = self._convert()

    def deliver(self) -> None:
        self.finish()
        with self.writing():
            if self._driver == "GPKG" and self._exists():
                self._merge()
            else:
                self._check_destination()
                leftovers = SHAPEFILE_LEFTOVERS if self._driver == "ESRI Shapefile" else ()
                self.move_in(self._files, map(self.path.with_suffix, leftovers))

    def _exists(self) -> bool:
        return self.path.is_file() and self.path.stat().st_size > 0

    def _check_destination(self) -> None:
        if self._exists() and self._driver == "GPKG":
            with geopackage.connect(self.path) as database:
                self._check_table(database)
        elif self._exists():
            try:
                columns = pyogrio.raw.read(self.path, columns=["review"], read_geometry=False)[3]
            except (DataSourceError, DataLayerError):
                return
            self._refuse_reviews({value for column in columns for value in column})

    def _check_table(self, database: sqlite3.Connection) -> None:
        geopackage.check_replaceable(database, self.path, self.layer)
        self._refuse_reviews(geopackage.values(database, self.layer, "review"))

    def _refuse_reviews(self, states: set[Any]) -> None:
        if states & (set(REVIEWS) - {PENDING}):
            raise AftermapError(f"{self.source} holds reviews, and is never replaced. Choose another output.")

    def _flush(self) -> None:
        if self._staged.exists() and not self._batch:
            return
        geometries = np.concatenate([np.empty(0, object), *(geometries for geometries, _ in self._batch)])
        columns = [
            np.ma.concatenate([np.empty(0, dtype), *(fields[name] for _, fields in self._batch)]).astype(dtype)
            for name, dtype in self._types.items()
        ]
        crs = self._stored_crs()
        with self.writing():
            pyogrio.raw.write(
                self._staged,
                shapely.to_wkb(geometries if crs is self._crs else reproject(geometries, self._crs, crs)),
                [column.data for column in columns],
                list(self._types),
                field_mask=[column.mask if np.ma.is_masked(column) else None for column in columns],
                layer=self.layer,
                driver="GPKG",
                geometry_type=self._geometry_type,
                crs=crs.to_wkt() if crs else None,
                promote_to_multi=self._geometry_type.startswith("Multi"),
                append=self._staged.exists(),
                # QGIS 3.34 warns of newer versions.
                dataset_options={"VERSION": "1.2"},
                layer_options={"FID": self._unused("fid"), "GEOMETRY_NAME": self._unused("geom")},
            )
        self._batch, self._written = [], self.count

    def _stored_crs(self) -> CRS | None:
        """GeoJSON can name a CRS only by its code, and without one is read as WGS 84."""
        if self._driver != "GeoJSON" or not self._crs or not self._crs.geodetic_crs:
            return self._crs
        return self._crs if "id" in self._crs.to_json_dict() else CRS(4326)

    def _unused(self, name: str) -> str:
        return self._unused(f"{name}_") if name in map(str.lower, self._types) else name

    def _convert(self) -> list[Path]:
        folder = self.scratch / "new"
        folder.mkdir()
        target = folder / self.path.name
        if self._driver != "GPKG":
            self._translate(target)
            if self._style:
                shutil.copyfile(self._style, target.with_suffix(".qml"))
            return sorted(folder.iterdir())
        if self._style:
            with geopackage.connect(self._staged) as database:
                geopackage.set_style(database, self.layer, self._style.read_text("utf-8"))
        return [self._staged.replace(target)]

    def _translate(self, target: Path) -> None:
        with pyogrio.open_arrow(self._staged, batch_size=BATCH) as (meta, stream):
            pyogrio.write_arrow(
                stream,
                target,
                layer=target.stem,
                driver=self._driver,
                geometry_name=meta["geometry_name"],
                geometry_type=self._geometry_type,
                crs=meta["crs"],
                # FlatGeobuf's index reorders features and drops those without a geometry.
                layer_options={"SPATIAL_INDEX": "NO"} if self._driver == "FlatGeobuf" else None,
            )
        # These drivers can run out of room without a word.
        if len(pyogrio.read_bounds(target)[0]) != self.count:
            raise OSError("it came out incomplete")

    def _merge(self) -> None:
        with geopackage.connect(self.path) as database:
            database.execute("ATTACH ? AS new", (str(self._files[0]),))
            database.execute("BEGIN IMMEDIATE")
            self._check_table(database)
            geopackage.replace_layer(database, self.layer)
            if self._style:
                geopackage.set_style(database, self.layer, self._style.read_text("utf-8"))
            database.execute("COMMIT")


def check_distinct(outputs: Iterable[Output], rasters: Iterable[str], *vectors: str | None) -> None:
    """Refuses outputs that would replace each other, or an input."""
    inputs = [(Path(file), None) for file in rasters] + [split_layer(source) for source in vectors if source]
    taken = {(path.resolve(), name and name.lower()) for path, name in inputs}
    for output in outputs:
        if (place := (output.path.resolve(), output.table and output.table.lower())) in taken:
            raise AftermapError(f"{output.path} is an input or another output of this run. Choose a different name.")
        taken.add(place)
