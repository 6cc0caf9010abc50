import errno
import json
import os
import resource
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pyogrio
import pytest
import rasterio
import shapely
from orthophotos import UTM, village, write
from pyproj import CRS

from aftermap.engine import delivery, geopackage, outputs, vectors
from aftermap.engine.ground import reproject
from aftermap.engine.outputs import STYLES, LayerOutput
from aftermap.engine.vectors import read_layer
from aftermap.errors import AftermapError

FORMATS = pytest.mark.parametrize("suffix", [".gpkg", ".shp", ".geojson", ".fgb"])
FIELDS = {"review": str, "confidence": float, "cut": bool}
STYLE = (STYLES / "buildings.qml").read_text("utf-8")
SQL_SHELL = """import sqlite3, sys
database = sqlite3.connect(sys.argv[1], isolation_level=None)
for line in sys.stdin:
    print(database.execute(line).fetchall(), flush=True)"""


def squares(count):
    return shapely.box(500_000 + np.arange(count) * 20, 3_000_000, 500_010 + np.arange(count) * 20, 3_000_010)


def fill(output, count, review="pending"):
    fields = {"review": [review] * count, "confidence": np.linspace(0, 1, count), "cut": np.arange(count) % 2 > 0}
    output.add(squares(count), {name: np.array(values, FIELDS[name]) for name, values in fields.items()})


def deliver(destination, count=3, review="pending", crs=UTM):
    with LayerOutput(destination, "buildings", FIELDS, "Polygon", crs, "buildings") as output:
        fill(output, count, review)
        output.deliver()
    return read_layer(output.source)


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def query(path, statement):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(statement).fetchall()


@FORMATS
def test_a_layer_written_in_batches_replaces_the_last_and_has_its_style(suffix, tmp_path, monkeypatch):
    monkeypatch.setattr(outputs, "BATCH", 4)
    deliver(path := tmp_path / f"地震 a.b{suffix}")
    with LayerOutput(path, "buildings", FIELDS, "Polygon", UTM, "buildings") as output:
        for count in (5, 0, 4, 2):
            fill(output, count, "待定")
        assert len(read_layer(output.source).geometries) == 3
        output.deliver()
    layer = read_layer(output.source)
    assert shapely.equals(layer.geometries, np.r_[squares(5), squares(4), squares(2)]).all()
    assert layer.crs == UTM
    assert set(layer.fields["review"]) == {"待定"}
    assert layer.fields["cut"].tolist()[:3] == [False, True, False]
    if suffix == ".gpkg":
        assert query(path, "SELECT f_table_name, styleQML, useAsDefault FROM layer_styles") == [("buildings", STYLE, 1)]
    else:
        assert path.with_suffix(".qml").read_text("utf-8") == STYLE
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize("suffix", [".gpkg", ".shp", ".fgb"])
def test_an_empty_layer_keeps_its_fields(suffix, tmp_path):
    assert list(deliver(tmp_path / f"a{suffix}", 0).fields) == list(FIELDS)


@FORMATS
@pytest.mark.parametrize("crs", ["+proj=utm +zone=47 +datum=WGS84 +units=us-ft", "+proj=tmerc +lon_0=99 +ellps=krass"])
def test_a_crs_without_a_code_stays_in_place(suffix, crs, tmp_path):
    layer = deliver(tmp_path / f"a{suffix}", crs=CRS(crs))
    assert shapely.hausdorff_distance(reproject(layer.geometries, layer.crs, CRS(crs)), squares(3)).max() < 0.05


def test_users_fields_survive_whatever_they_are_called(tmp_path):
    fields = {
        "fid": np.array([7, 7, 2**53 + 1]),
        "GEOM": np.array(["a", None, "c"], object),
        "floors": np.ma.masked_array([1, 0, 2**53 + 1], [False, True, False]),
        "seen": np.array(["2024-01-02T03:04:05", "NaT", "2024-01-03"], "datetime64[ms]"),
    }
    types = {name: values.dtype for name, values in fields.items()}
    with LayerOutput(tmp_path / "a.gpkg", "graded", types, "MultiPolygon", UTM) as output:
        output.add(np.array([squares(1)[0], None, shapely.multipolygons(squares(2))]), fields)
        output.deliver()
    layer = read_layer(output.source)
    assert {name: values.tolist() for name, values in layer.fields.items()} == {
        name: values.tolist() for name, values in fields.items()
    }
    assert shapely.get_num_geometries(layer.geometries).tolist() == [1, 0, 2]


def test_values_without_a_common_type_become_text_and_none_is_cut_short(tmp_path):
    values = {"tags": ["甲", "b"], "at": "2024-01-02T03:04:05+08:00", "note": "x" * 300}
    feature = {"type": "Feature", "geometry": {"type": "Point", "coordinates": [1, 2]}, "properties": values}
    (tmp_path / "a.geojson").write_text(json.dumps(feature))
    layer = read_layer(tmp_path / "a.geojson")
    assert {name: column[0] for name, column in layer.fields.items()} == values | {"tags": '["甲", "b"]'}
    with LayerOutput(tmp_path / "a.shp", "a", dict.fromkeys(values, str), "Point", layer.crs) as output:
        output.add(layer.geometries, layer.fields)
        with pytest.raises(AftermapError, match="note has text too long"):
            output.deliver()


def test_a_layer_past_the_limit_or_one_of_several_unnamed_is_refused(tmp_path, monkeypatch):
    deliver(path := tmp_path / "a.gpkg")
    monkeypatch.setattr(vectors, "MAX_FEATURES", 2)
    with pytest.raises(AftermapError, match="more than 2 features"):
        read_layer(path)
    deliver(f"{path}|layername=second", 1)
    with pytest.raises(AftermapError, match="several layers"):
        read_layer(path)


def test_other_layers_survive_in_a_geopackage_that_is_open_elsewhere(tmp_path):
    path, awkward = tmp_path / "project.gpkg", "a \"b' c; --"
    crs, other_crs = CRS("+proj=tmerc +lon_0=99 +datum=WGS84"), CRS("+proj=tmerc +lon_0=98 +datum=WGS84")
    pyogrio.raw.write(
        path, shapely.to_wkb(squares(2)), [], [], layer="zones", geometry_type="Polygon", crs=other_crs.to_wkt()
    )
    with subprocess.Popen([sys.executable, "-c", SQL_SHELL, path], stdin=-1, stdout=-1, text=True) as qgis:

        def ask(statement):
            print(statement, file=qgis.stdin, flush=True)
            return qgis.stdout.readline().strip()

        ask("PRAGMA journal_mode = WAL")
        ask("CREATE TABLE notes AS SELECT 'not yet checkpointed' AS note")
        for count in (3, 5):
            layer = deliver(f"{path}|layername={awkward}", count, crs=crs)
            assert ask(f"SELECT count(*) FROM {geopackage.quoted(awkward)}") == f"[({count},)]"
    assert layer.crs == crs
    assert read_layer(f"{path}|layername=zones").crs == other_crs
    assert query(path, "SELECT * FROM notes") == [("not yet checkpointed",)]
    assert query(path, "PRAGMA integrity_check") == [("ok",)]
    assert query(path, "PRAGMA foreign_key_check") == []
    # GDAL can go on with it: the spatial index answers, and follows an edit.
    pyogrio.raw.write(
        path, shapely.to_wkb(squares(1)), [], [], layer=awkward, geometry_type="Polygon", crs=crs.to_wkt(), append=True
    )
    assert len(pyogrio.raw.read(path, layer=awkward, bbox=squares(1)[0].bounds)[2]) == 2
    assert pyogrio.read_info(path, layer=awkward)["features"] == 6


@FORMATS
def test_reviews_are_never_replaced(suffix, tmp_path):
    path = tmp_path / f"a{suffix}"
    with LayerOutput(path, "buildings", FIELDS, "Polygon", UTM) as long_run:
        deliver(path, review="confirmed")
        with pytest.raises(AftermapError, match="holds reviews"):
            long_run.deliver()
    with pytest.raises(AftermapError, match="holds reviews"):
        LayerOutput(path, "BUILDINGS", FIELDS, "Polygon", UTM)
    assert set(read_layer(long_run.source).fields["review"]) == {"confirmed"}


def test_a_users_layer_is_replaced_only_when_it_is_named(tmp_path):
    path = tmp_path / "osm.gpkg"
    pyogrio.raw.write(
        path, shapely.to_wkb(squares(2)), [], [], layer="Buildings", geometry_type="Polygon", crs=str(UTM)
    )
    with pytest.raises(AftermapError, match="did not make"):
        deliver(path)
    assert len(deliver(f"{path}|layername=buildings").geometries) == 3


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("a.kml", "no known format"),
        ("text.gpkg", "not a database"),
        ("folder.shp", "is a folder"),
        ("text.gpkg/a.shp", "cannot be written"),
    ],
)
def test_a_bad_destination_is_refused_before_the_work(name, cause, tmp_path):
    (tmp_path / "text.gpkg").write_text("notes " * 100)
    (tmp_path / "folder.shp").mkdir()
    with pytest.raises(AftermapError, match=cause):
        LayerOutput(tmp_path / name, "buildings", FIELDS, "Polygon", UTM)
    assert (tmp_path / "text.gpkg").read_text() == "notes " * 100


def test_a_locked_geopackage_is_refused_and_works_afterwards(tmp_path, monkeypatch):
    monkeypatch.setattr(geopackage, "LOCK_SECONDS", 0.05)
    deliver(path := tmp_path / "a.gpkg")
    with closing(sqlite3.connect(path, isolation_level=None)) as editor:
        editor.execute("BEGIN IMMEDIATE")
        with pytest.raises(AftermapError, match="locked by another program"):
            LayerOutput(path, "buildings", FIELDS, "Polygon", UTM)
    assert len(deliver(path, 5).geometries) == 5


@contextmanager
def files_limited_to(size):
    """Writes fail past this size, as they do on a full disk."""
    handler, limits = signal.signal(signal.SIGXFSZ, signal.SIG_IGN), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


@FORMATS
@pytest.mark.parametrize("stage", ["gathering", "delivering"])
def test_running_out_of_room_leaves_the_earlier_output(suffix, stage, tmp_path, monkeypatch):
    monkeypatch.setattr(outputs, "BATCH", 1000 if stage == "delivering" else 10_000)
    deliver(path := tmp_path / f"a{suffix}")
    before = contents(tmp_path)
    with LayerOutput(path, "buildings", FIELDS, "Polygon", UTM) as output:
        fill(output, 4000)
        with pytest.raises(AftermapError, match="cannot be written"), files_limited_to(300_000):
            output.deliver()
    assert contents(tmp_path) == before


def test_a_shapefile_with_one_locked_part_stays_whole(tmp_path, monkeypatch):
    deliver(path := tmp_path / "a.shp")
    before, replace = contents(tmp_path), Path.replace

    def as_on_windows(source, target):
        if source == tmp_path / "a.dbf":
            raise PermissionError(errno.EACCES, "in use")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.raises(AftermapError, match="in use"):
        deliver(path, 5)
    assert contents(tmp_path) == before


def test_files_that_an_earlier_output_left_are_removed(tmp_path):
    for name in ("a.qix", "a.gpkg-wal"):
        (tmp_path / name).write_text("stale")
    deliver(tmp_path / "a.shp")
    deliver(tmp_path / "a.gpkg")
    assert b"stale" not in contents(tmp_path).values()


def test_a_layer_joins_a_geopackage_that_holds_a_raster(tmp_path):
    path = write(tmp_path / "ortho.gpkg", village()[:, :64, :64], driver="GPKG")
    assert len(deliver(path).geometries) == 3
    with pytest.raises(AftermapError, match="raster or table called ortho"):
        deliver(f"{path}|layername=ortho")
    with rasterio.open(path) as raster:
        assert raster.read(1).all()


def test_only_the_scratch_of_dead_runs_is_cleared(tmp_path):
    dead, alive = (tmp_path / f"{delivery.SCRATCH_PREFIX}{pid}-x" for pid in (2**30, os.getppid()))
    dead.mkdir()
    alive.mkdir()
    deliver(tmp_path / "a.gpkg")
    assert list(tmp_path.glob(".*")) == [alive]
