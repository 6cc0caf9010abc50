"""Moves a finished layer into a GeoPackage that holds others, in one transaction.

GDAL would delete the old layer before writing the new one, and a new file would cut off a QGIS that has it open.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

from ..errors import AftermapError

LOCK_SECONDS = 5
# The tables with rows that describe a layer, and their columns that name it. The one that others refer to is first.
REGISTERS = {
    "gpkg_contents": "table_name",
    "gpkg_geometry_columns": "table_name",
    "gpkg_ogr_contents": "table_name",
    "gpkg_extensions": "table_name",
    "gpkg_data_columns": "table_name",
    "gpkg_metadata_reference": "table_name",
}
STYLES_TABLE = """CREATE TABLE IF NOT EXISTS main.layer_styles (
    id INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, f_table_catalog TEXT(256), f_table_schema TEXT(256),
    f_table_name TEXT(256), f_geometry_column TEXT(256), styleName TEXT(30), styleQML TEXT, styleSLD TEXT,
    useAsDefault BOOLEAN, description TEXT, owner TEXT(30), ui TEXT(30),
    update_time DATETIME DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ', 'now')))"""


def connect(path: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(path, timeout=LOCK_SECONDS, isolation_level=None))


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def set_style(database: sqlite3.Connection, layer: str, qml: str) -> None:
    """Makes this the layer's default style. Styles that the user has saved under other names stay."""
    database.execute(STYLES_TABLE)
    database.execute(
        "INSERT OR IGNORE INTO main.gpkg_contents (table_name, data_type, identifier, srs_id) "
        "VALUES ('layer_styles', 'attributes', 'layer_styles', 0)"
    )
    database.execute("DELETE FROM main.layer_styles WHERE f_table_name = ? AND styleName = 'Aftermap'", (layer,))
    database.execute("UPDATE main.layer_styles SET useAsDefault = 0 WHERE f_table_name = ?", (layer,))
    database.execute(
        "INSERT INTO main.layer_styles (f_table_catalog, f_table_schema, f_table_name, f_geometry_column, styleName, "
        "styleQML, styleSLD, useAsDefault, description, owner) SELECT '', '', table_name, column_name, 'Aftermap', "
        "?, '', 1, '', '' FROM main.gpkg_geometry_columns WHERE table_name = ?",
        (qml, layer),
    )


def check_replaceable(database: sqlite3.Connection, path: Path, layer: str) -> None:
    query = "SELECT data_type FROM main.gpkg_contents WHERE lower(table_name) = lower(?)"
    if any(kind != "features" for (kind,) in database.execute(query, (layer,))):
        raise AftermapError(f"{path} already has a raster or table called {layer}. Choose another layer name.")


def field_names(database: sqlite3.Connection, layer: str) -> set[str]:
    return {name.lower() for name in _columns(database, "main", layer)}


def values(database: sqlite3.Connection, layer: str, field: str) -> set[object]:
    if field not in field_names(database, layer):
        return set()
    return {value for (value,) in database.execute(f"SELECT DISTINCT {field} FROM main.{quoted(layer)}")}  # nosec B608


def replace_layer(database: sqlite3.Connection, layer: str) -> None:
    """Copies the layer from the database attached as `new`, inside the caller's transaction."""
    _drop(database, layer)
    (column, old_id), *_ = database.execute("SELECT column_name, srs_id FROM new.gpkg_geometry_columns")
    srs_id = _register_crs(database, old_id)
    if srs_id != old_id:
        _renumber_crs(database, layer, column, srs_id)
    for table in (layer, f"rtree_{layer}_{column}"):
        _copy_table(database, table)
    for register, key in REGISTERS.items():
        if columns := ", ".join(_columns(database, "new", register)):
            if not _columns(database, "main", register):
                _create(database, register)
            rows = f"SELECT {columns} FROM new.{register} WHERE {key} = ?"  # nosec B608
            database.execute(f"INSERT INTO main.{register} ({columns}) {rows}", (layer,))
    # Last, because the triggers call functions that only GDAL provides.
    triggers = database.execute("SELECT sql FROM new.sqlite_master WHERE type = 'trigger' AND tbl_name = ?", (layer,))
    for (statement,) in triggers.fetchall():
        database.execute(statement)


def _drop(database: sqlite3.Connection, layer: str) -> None:
    if not field_names(database, layer):
        return
    query = "SELECT table_name, column_name FROM main.gpkg_geometry_columns WHERE lower(table_name) = lower(?)"
    for table, column in database.execute(query, (layer,)).fetchall():
        database.execute(f"DROP TABLE IF EXISTS main.{quoted(f'rtree_{table}_{column}')}")
        database.execute(f"DROP TABLE IF EXISTS main.{quoted(table)}")
        for register, key in reversed(REGISTERS.items()):
            if _columns(database, "main", register):
                database.execute(f"DELETE FROM main.{register} WHERE {key} = ?", (table,))  # nosec B608


def _register_crs(database: sqlite3.Connection, srs_id: int) -> int:
    """The destination's number for the new layer's CRS. Each file numbers those without a code in its own way."""
    same = database.execute(
        "SELECT old.srs_id FROM main.gpkg_spatial_ref_sys old, new.gpkg_spatial_ref_sys own WHERE own.srs_id = ? AND "
        "upper(old.organization) = upper(own.organization) AND (own.organization = 'NONE' AND old.srs_name = "
        "own.srs_name AND old.definition = own.definition OR own.organization != 'NONE' AND "
        "old.organization_coordsys_id = own.organization_coordsys_id)",
        (srs_id,),
    ).fetchone()
    if same:
        return int(same[0])
    taken = {number for (number,) in database.execute("SELECT srs_id FROM main.gpkg_spatial_ref_sys")}
    free = max(*taken, 100_000) + 1 if srs_id in taken else srs_id
    database.execute("UPDATE new.gpkg_spatial_ref_sys SET srs_id = ? WHERE srs_id = ?", (free, srs_id))
    own, theirs = (_columns(database, schema, "gpkg_spatial_ref_sys") for schema in ("new", "main"))
    shared = [name for name in theirs if name in own or name == "definition_12_063"]
    values = ", ".join(name if name in own else "'undefined'" for name in shared)
    rows = f"SELECT {values} FROM new.gpkg_spatial_ref_sys WHERE srs_id = ?"  # nosec B608
    database.execute(f"INSERT INTO main.gpkg_spatial_ref_sys ({', '.join(shared)}) {rows}", (free,))
    return free


def _renumber_crs(database: sqlite3.Connection, layer: str, column: str, srs_id: int) -> None:
    """Every geometry repeats the number in its header."""

    def renumbered(blob: bytes | None) -> bytes | None:
        return blob and blob[:4] + srs_id.to_bytes(4, "little" if blob[3] & 1 else "big", signed=True) + blob[8:]

    database.create_function("renumbered", 1, renumbered)
    for register in ("gpkg_contents", "gpkg_geometry_columns"):
        database.execute(f"UPDATE new.{register} SET srs_id = ?", (srs_id,))  # nosec B608
    query = "SELECT name, sql FROM new.sqlite_master WHERE type = 'trigger' AND tbl_name = ?"
    triggers = database.execute(query, (layer,)).fetchall()
    for name, _ in triggers:
        database.execute(f"DROP TRIGGER new.{quoted(name)}")
    database.execute(f"UPDATE new.{quoted(layer)} SET {quoted(column)} = renumbered({quoted(column)})")  # nosec B608
    for _, statement in triggers:
        database.execute(statement.replace("CREATE TRIGGER ", "CREATE TRIGGER new.", 1))


def _copy_table(database: sqlite3.Connection, table: str) -> None:
    if _columns(database, "new", table):
        _create(database, table)
        database.execute(f"INSERT INTO main.{quoted(table)} SELECT * FROM new.{quoted(table)}")  # nosec B608


def _create(database: sqlite3.Connection, table: str) -> None:
    database.execute(database.execute("SELECT sql FROM new.sqlite_master WHERE name = ?", (table,)).fetchone()[0])


def _columns(database: sqlite3.Connection, schema: str, table: str) -> list[str]:
    return [name for (name,) in database.execute("SELECT name FROM pragma_table_info(?, ?)", (table, schema))]
