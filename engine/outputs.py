"""Writes result layers. Features gather in a scratch file, and only a complete layer reaches the destination."""

import shutil
import sqlite3
import warnings
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import CRS

from ..errors import AftermapError
from ..schema import PENDING, REVIEWS
from . import geopackage
from .delivery import Output
from .ground import reproject
from .vectors import split_layer

STYLES = Path(__file__).parents[1] / "styles"
DRIVERS = {".gpkg": "GPKG", ".shp": "ESRI Shapefile", ".geojson": "GeoJSON", ".json": "GeoJSON", ".fgb": "FlatGeobuf"}
# What an earlier file may have left beside it that would not fit the new one.
LEFTOVERS = {"ESRI Shapefile": (".qix", ".sbn", ".sbx", ".prj", ".qpj"), "GPKG": ("-wal", "-shm", "-journal")}
# By these an earlier result is told from a layer of the user's that happens to have the default name.
OWN_FIELDS = {"uid", "review", "model", "source"}
SHAPEFILE_TEXT = 254
BATCH = 20_000

warnings.filterwarnings("ignore", "'crs' was not provided")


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
        self._named = bool(named)
        self._driver = DRIVERS[path.suffix.lower()]
        self.table = self.layer if self._driver == "GPKG" else None
        self._types = {name: np.dtype(object if kind is str else kind) for name, kind in fields.items()}
        self._geometry_type, self._crs = geometry_type, crs
        self._style = STYLES / f"{style}.qml" if style else None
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
                base = self.path.with_suffix("") if self._driver == "ESRI Shapefile" else self.path
                self.move_in(self._files, [Path(f"{base}{ending}") for ending in LEFTOVERS.get(self._driver, ())])

    def _exists(self) -> bool:
        return self.path.is_file() and self.path.stat().st_size > 0

    def _check_destination(self) -> None:
        if self._exists() and self._driver == "GPKG":
            with geopackage.connect(self.path) as database:
                database.execute("BEGIN IMMEDIATE")
                self._check_table(database)
        elif self._exists():
            try:
                columns = pyogrio.raw.read(self.path, columns=["review"], read_geometry=False)[3]
            except (DataSourceError, DataLayerError):
                return
            self._refuse_reviews({value for column in columns for value in column})

    def _check_table(self, database: sqlite3.Connection) -> None:
        geopackage.check_replaceable(database, self.path, self.layer)
        names = geopackage.field_names(database, self.layer)
        if names and not self._named and not names >= {name.lower() for name in self._types} & OWN_FIELDS:
            raise AftermapError(
                f"{self.path} already has a layer called {self.layer}, which Aftermap did not make. "
                "Choose another layer name (--layer)."
            )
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
        if self._driver == "ESRI Shapefile":
            self._check_text(columns)
        crs = self._stored_crs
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

    def _check_text(self, columns: list[np.ma.MaskedArray]) -> None:
        for name, column in zip(self._types, columns, strict=True):
            if column.dtype == object and any(len(str(text).encode()) > SHAPEFILE_TEXT for text in set(column.data)):
                raise AftermapError(f"The field {name} has text too long for a Shapefile. Write a GeoPackage instead.")

    @cached_property
    def _stored_crs(self) -> CRS | None:
        """A CRS without a code may come back as another: WGS 84 from GeoJSON, or UTM in metres for UTM in feet."""
        if not self._crs or not self._crs.geodetic_crs or "id" in self._crs.to_json_dict():
            return self._crs
        trial, nothing = self.scratch / f"trial{self.path.suffix.lower()}", np.empty(0, object)
        with self.writing():
            pyogrio.raw.write(trial, nothing, [], [], geometry_type="Point", crs=self._crs.to_wkt())
            stored = CRS(pyogrio.read_info(trial)["crs"] or self._crs)
        return self._crs if stored.equals(self._crs, ignore_axis_order=True) else stored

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
                crs=self._stored_crs.to_wkt() if self._stored_crs else None,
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
