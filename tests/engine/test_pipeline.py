"""Seams, areas, mosaics, resuming and cancelling, with the bundled models."""

import os
import shutil

import numpy as np
import pyogrio
import pytest
import rasterio
import shapely
from affine import Affine
from orthophotos import (
    FINE_PLACE,
    PIXEL,
    PLACE,
    SIDE,
    UTM,
    Log,
    assert_identical,
    assert_same,
    cracked_ground,
    mapped,
    village,
    write,
)
from pyproj import CRS
from rasterio.features import rasterize

from aftermap.cards import model_path
from aftermap.engine import blocks, mosaic
from aftermap.engine.bands import Bands
from aftermap.engine.blocks import Work
from aftermap.engine.devices import Predictor
from aftermap.engine.ground import moved, reproject
from aftermap.engine.imagery import Orthophoto
from aftermap.engine.pipeline import Destinations, map_imagery
from aftermap.engine.sweep import Options
from aftermap.engine.vectors import Layer, read_layer
from aftermap.errors import AftermapError, Cancelled
from aftermap.models.files import load_model, save_model
from aftermap.schema import RUPTURE_FIELDS, building_fields
from aftermap.training.village.scenes import Village

WHOLE = moved(shapely.box(0, 0, SIDE, SIDE), PLACE)


@pytest.fixture(scope="module")
def ortho(tmp_path_factory):
    return write(tmp_path_factory.mktemp("scene") / "village.tif", tiled=True)


@pytest.fixture(scope="module")
def clean(ortho):
    return mapped(ortho, ortho.with_suffix(".gpkg"))[0]


@pytest.fixture(scope="module")
def cracked(tmp_path_factory):
    return write(tmp_path_factory.mktemp("scene") / "crack.tif", cracked_ground(), FINE_PLACE)


def test_buildings_have_every_field(clean):
    assert list(clean.fields) == list(building_fields())
    assert len(set(clean.fields["uid"])) == len(clean.geometries)
    assert (set(clean.fields["review"]), set(clean.fields["source"])) == ({"pending"}, {"village"})
    assert clean.fields["cut"][shapely.dwithin(clean.geometries, WHOLE.exterior, 0.1)].all()
    assert not clean.fields["cut"][~shapely.dwithin(clean.geometries, WHOLE.exterior, 3)].any()


@pytest.mark.parametrize(("block", "offset"), [(128, 0), (256, 64)])
def test_block_edges_do_not_show(block, offset, ortho, clean, tmp_path):
    layer, summary = mapped(ortho, tmp_path / "a.gpkg", block=block, offset=offset)
    assert_same(layer, clean, iou=0.9, share=1)
    assert summary["assessed_m2"] == pytest.approx(WHOLE.area, rel=0.002)


def test_a_warehouse_longer_than_a_block_is_one_building(tmp_path):
    scene = Village(np.random.default_rng(2), 76.8, 0.2)
    for _ in range(8):
        scene.add_building(36, 13, "intact", gap=4)
    path = write(tmp_path / "a.tif", scene.canvas.pixels.transpose(2, 0, 1), PLACE @ Affine.scale(2))
    whole, cut_up = (mapped(path, tmp_path / "a.gpkg", block=block)[0] for block in (1024, 64))
    wanted = whole.geometries[whole.fields["area_m2"].argmax()]
    got = cut_up.geometries[shapely.area(shapely.intersection(cut_up.geometries, wanted)).argmax()]
    assert 2 * shapely.minimum_bounding_radius(wanted) > 1.5 * 64 * 0.2
    assert got.intersection(wanted).area > 0.9 * got.union(wanted).area


def test_a_crack_longer_than_a_block_is_one_line(cracked, tmp_path):
    whole, cut_up = (mapped(cracked, tmp_path / "a.gpkg", "ruptures", block=block)[0] for block in (1024, 192))
    assert list(whole.fields) == list(RUPTURE_FIELDS)
    assert whole.fields["length_m"].max() > 2 * 192 * 0.03
    assert cut_up.fields["length_m"].max() == pytest.approx(whole.fields["length_m"].max(), rel=0.02)


@pytest.mark.parametrize("task", ["buildings", "ruptures"])
def test_cutting_a_half_empty_block_does_not_show(task, tmp_path, monkeypatch):
    scenes = {
        "buildings": (np.tile(village()[:, ::2, ::2], (1, 2, 2)), PLACE @ Affine.scale(2)),
        "ruptures": (cracked_ground(), FINE_PLACE),
    }
    rows, columns = np.indices(scenes[task][0].shape[1:])
    path = write(tmp_path / "a.tif", *scenes[task], mask=np.abs(rows - 384 + (columns - 384) * 0.5) < 150)
    sizes, counts = [], []
    for run_pixels in (10**9, {"buildings": -220_000, "ruptures": -60_000}[task]):
        monkeypatch.setattr(blocks, "RUN_PIXELS", run_pixels)
        runs, predict = [], Predictor.__call__
        with monkeypatch.context() as patch:
            patch.setattr(
                Predictor, "__call__", lambda *args, runs=runs, predict=predict: runs.append(1) or predict(*args)
            )
            # Objects at the threshold may tip either way.
            layer, _ = mapped(path, tmp_path / "a.gpkg", task, confidence=0.5)
        sizes.append(np.sort(shapely.length(layer.geometries)))
        counts.append(len(runs))
    assert counts[0] == 1 < counts[1]
    assert len(sizes[0]) and sizes[1] == pytest.approx(sizes[0], rel=0.05)


def test_neighbouring_extents_share_out_the_whole_runs_buildings(ortho, clean, tmp_path):
    left, bottom, right, top = WHOLE.bounds
    halves = [(left, bottom, left + 33, top), (left + 33, bottom, right, top)]
    west, east = (mapped(ortho, tmp_path / "a.gpkg", extent=half)[0] for half in halves)
    assert len(west.geometries) and len(east.geometries)
    fields = {name: np.r_[west.fields[name], east.fields[name]] for name in clean.fields}
    assert_same(Layer(np.r_[west.geometries, east.geometries], fields, UTM, "Polygon"), clean, iou=0.9, share=1)


def test_a_mask_in_another_crs_limits_the_map_and_the_assessed_area(ortho, clean, tmp_path):
    bowtie = moved(shapely.Polygon([(-200, 0), (900, 800), (900, 0), (-200, 800)]), PLACE)
    stored = shapely.to_wkb([shapely.force_3d(reproject(bowtie, UTM, CRS(4326))), None, shapely.Polygon()])
    pyogrio.raw.write(mask := tmp_path / "mask.gpkg", stored, [], [], geometry_type="Polygon Z", crs="EPSG:4326")
    area = shapely.make_valid(bowtie)
    with Orthophoto(ortho) as imagery:
        places = Destinations(tmp_path / "a.gpkg", tmp_path / "a.gpkg")
        summary = map_imagery(imagery, "buildings", places, Options(mask=str(mask), block=256), log := Log())
    inside = shapely.intersects(area, shapely.point_on_surface(clean.geometries))
    assert 0 < summary["count"] == inside.sum() < len(inside)
    assessed = shapely.union_all(read_layer(summary["assessed"]).geometries)
    assert assessed.symmetric_difference(area & WHOLE).area < 0.02 * area.area
    assert summary["not_assessed_m2"] == pytest.approx((area - WHOLE).area, rel=0.02)
    assert "Not assessed" in log.text
    assert log.fractions == sorted(log.fractions) and log.fractions[-1] == 1


def test_an_extent_cuts_a_crack_and_its_probability(cracked, tmp_path):
    extent = moved(shapely.box(200, 0, 500, 768), FINE_PLACE)
    with Orthophoto(cracked) as imagery:
        places = Destinations(tmp_path / "a.gpkg", raster=tmp_path / "p.tif")
        layer = read_layer(map_imagery(imagery, "ruptures", places, Options(extent=extent.bounds, block=320))["output"])
    assert shapely.covers(extent.buffer(1e-6), layer.geometries).all()
    assert layer.fields["cut"][layer.fields["length_m"].argmax()]
    with rasterio.open(tmp_path / "p.tif") as raster:
        probability = raster.read(1, masked=True) * raster.scales[0]
        on_line = rasterize(layer.geometries, raster.shape, transform=raster.transform) > 0
    assert probability.count() == 300 * 768
    assert probability[on_line].mean() > 0.5 > 0.1 > probability.mean()


def test_an_extent_off_the_raster_and_clashing_outputs_are_refused(ortho, tmp_path):
    with pytest.raises(AftermapError, match="extent does not overlap village"):
        mapped(ortho, tmp_path / "a.gpkg", extent=(0, 0, 10, 10))
    with Orthophoto(shutil.copy(ortho, tmp_path)) as imagery:
        for places in [(tmp_path / "a.shp", tmp_path / "a.shp"), (tmp_path / "a.shp", None, imagery.path)]:
            with pytest.raises(AftermapError, match="an input or another output"):
                map_imagery(imagery, "ruptures", Destinations(*places))
    assert [file.name for file in tmp_path.iterdir()] == ["village.tif"]


def test_a_mosaic_cuts_nothing_between_its_parts(clean, tmp_path, monkeypatch):
    monkeypatch.setattr(mosaic, "MAX_OPEN_PARTS", 1)
    shifted = "+proj=tmerc +lon_0=99 +k=0.9996 +x_0=0 +datum=WGS84"
    parts = [
        write(tmp_path / "west.tif", village()[:, :, :410]),
        write(tmp_path / "north.tif", village()[:, :450, 410:], PLACE @ Affine.translation(410, 0)),
        write(
            tmp_path / "south.tif",
            village()[:, 400:, 300:],
            PLACE @ Affine.translation(300 - PLACE.c / PIXEL, 400),
            shifted,
        ),
    ]
    with mosaic.Mosaic(parts) as imagery:
        summary = map_imagery(imagery, "buildings", Destinations(tmp_path / "a.gpkg"), Options(block=256))
    assert_same(read_layer(summary["output"]), clean, iou=0.9, share=1)
    assert summary["not_assessed_m2"] == 0


@pytest.mark.parametrize("tiled", [False, True], ids=["strips", "tiles"])
def test_each_pixel_is_decoded_once(tiled, tmp_path, monkeypatch):
    decoded, read = [], Bands.read
    monkeypatch.setattr(Bands, "read", lambda *args: decoded.append(args[2].box.area) or read(*args))
    mapped(write(tmp_path / "a.tif", tiled=tiled), tmp_path / "a.gpkg", block=192)
    assert sum(decoded) == SIDE**2


class StopHalfway(Log):
    def progress(self, fraction):
        if fraction > 0.5:
            self.cancelled.set()


def interrupt(path, output, **options):
    with pytest.raises(Cancelled):
        mapped(path, output, feedback=StopHalfway(), block=256, **options)


def test_a_cancelled_run_writes_nothing_and_resumes(ortho, tmp_path, monkeypatch):
    interrupt(ortho, output := tmp_path / "a.gpkg")
    assert not list(tmp_path.iterdir())
    done, run = [], Work.run
    monkeypatch.setattr(Work, "run", lambda *args: done.append(args[1]) or run(*args))
    resumed, summary = mapped(ortho, output, feedback=(log := Log()), block=256)
    assert "3 of 4 blocks are already done" in log.text
    assert len(done) == 1
    afresh, again = mapped(ortho, output, block=256)
    assert len(done) == 5
    assert_identical(resumed, afresh)
    assert summary["assessed_m2"] == again["assessed_m2"]


@pytest.mark.parametrize("change", ["imagery", "model", "confidence", "bands", "journal"])
def test_nothing_is_resumed_after_a_change(change, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    path, model = write(tmp_path / "a.tif"), shutil.copy(model_path("buildings"), tmp_path)
    interrupt(path, tmp_path / "a.gpkg", model=model)
    options = {"confidence": {"confidence": 0.2}, "bands": {"overrides": {"bands": (3, 2, 1)}}}.get(change, {})
    if change == "imagery":
        before = path.stat()
        os.utime(write(path, village()[:, ::-1]), ns=(before.st_atime_ns, before.st_mtime_ns))
    if change == "model":
        other = load_model(model, "buildings")
        next(other.network.parameters()).data *= 1.01
        save_model(other, model_path(model))
    if change == "journal":
        for entry in (tmp_path / "cache").glob("aftermap/runs/*/*"):
            entry.write_bytes(entry.read_bytes()[:-5])
    done, run = [], Work.run
    monkeypatch.setattr(Work, "run", lambda *args: done.append(args[1]) or run(*args))
    mapped(path, tmp_path / "a.gpkg", model=model, block=256, **options)
    assert len(done) == 4
