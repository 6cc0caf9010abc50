"""Every form of one scene gives the clean file's pixels and buildings, or a message that names the cause."""

import cv2
import numpy as np
import pytest
import rasterio
import rasterio.shutil
import shapely
from affine import Affine
from orthophotos import (
    FINE_PLACE,
    PIXEL,
    PLACE,
    SIDE,
    UTM,
    Log,
    assert_same,
    cracked_ground,
    mapped,
    village,
    write,
    write_vrt,
)
from PIL import Image
from pyproj import CRS
from rasterio.enums import ColorInterp, Resampling
from rasterio.transform import array_bounds
from rasterio.warp import calculate_default_transform, reproject

from aftermap.engine.imagery import Orthophoto
from aftermap.engine.vectors import Layer
from aftermap.errors import AftermapError, TooCoarse
from aftermap.schema import building_fields

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")

MARGIN = 200
FRAMED = PLACE @ Affine.translation(-MARGIN, -MARGIN)
TILED_JPEG = {"tiled": True, "compress": "jpeg", "photometric": "ycbcr", "jpeg_quality": 92}
R, G, B = ColorInterp.red, ColorInterp.green, ColorInterp.blue


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    return mapped(write(folder / "clean.tif"), folder / "clean.gpkg")[0]


def framed(fill, pixels=None):
    return np.pad(village() if pixels is None else pixels, ((0, 0), (MARGIN,) * 2, (MARGIN,) * 2), constant_values=fill)


def inside():
    return framed(0)[0] > 0


def with_alpha(fill):
    return np.r_[framed(fill), inside()[None] * np.uint8(255)]


def setting(**values):
    return lambda raster: [setattr(raster, name, value) for name, value in values.items()]


def with_sidecar_mask(path):
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=False):
        write(path, framed(90), FRAMED, mask=inside())
    assert path.with_suffix(".tif.msk").exists()
    return path


def with_overviews(path):
    fine = village().repeat(2, 1).repeat(2, 2)
    with rasterio.open(write(path, fine, PLACE @ Affine.scale(0.5), tiled=True), "r+") as raster:
        raster.build_overviews([2, 4, 8], Resampling.average)
    return path


def paletted(path):
    image = Image.fromarray(village().transpose(1, 2, 0)).quantize(256)
    colours = {index: (*colour, 255) for index, colour in enumerate(np.reshape(image.getpalette(), (-1, 3)).tolist())}
    return write(path, np.array(image)[None], edit=lambda raster: raster.write_colormap(1, colours))


def multispectral(path, **names):
    red, green, blue = village()
    return write(
        path, np.stack([blue, green, red, 255 - red, 255 - green]), photometric="minisblack", edit=setting(**names)
    )


def converted(path, suffix, driver, **options):
    rasterio.shutil.copy(write(path), path.with_suffix(suffix), driver, **options)
    return path.with_suffix(suffix)


def quartered(path):
    half = SIDE // 2
    sources = [
        (write(path.with_name(f"{x}_{y}.tif"), village()[:, y : y + half, x : x + half]), x, y, half, half)
        for x in (0, half)
        for y in (0, half)
    ]
    return write_vrt(path.with_suffix(".vrt"), SIDE, sources)


def warped(path, crs, home=UTM, pixels=None, place=PLACE, turn=0):
    """As gdalwarp leaves it, with an alpha band. `home` is the CRS that the clean scene is taken to be in."""
    pixels = village() if pixels is None else pixels
    side = pixels.shape[1]
    transform, width, height = calculate_default_transform(home, crs, side, side, *array_bounds(side, side, place))
    if turn:
        transform @= Affine.rotation(turn, (width / 2, height / 2)) @ Affine.translation(-width // 4, -height // 4)
        width, height = width * 3 // 2, height * 3 // 2
    target = np.zeros((4, height, width), np.uint8)
    source = np.r_[pixels, np.full_like(pixels[:1], 255)]
    reproject(
        source, target, place, None, None, home, dst_transform=transform, dst_crs=crs, resampling=Resampling.cubic
    )
    return write(path, target, transform, crs, alpha="yes", photometric="rgb")


FORMS = {
    "rgba": lambda path: write(path, with_alpha(90), FRAMED, alpha="yes"),
    "alpha and nodata": lambda path: write(path, with_alpha(90), FRAMED, alpha="yes", nodata=0),
    "internal mask": lambda path: write(path, framed(90), FRAMED, mask=inside(), **TILED_JPEG),
    "sidecar mask": with_sidecar_mask,
    "nodata 0": lambda path: write(path, framed(0), FRAMED, nodata=0),
    "nodata 255": lambda path: write(path, framed(255), FRAMED, nodata=255),
    "nodata 1": lambda path: write(path, framed(1), FRAMED, nodata=1),
    "black collar": lambda path: write(path, framed(0), FRAMED, **TILED_JPEG),
    "white collar": lambda path: write(path, framed(255), FRAMED, **TILED_JPEG),
    "rotated": lambda path: warped(path, UTM, turn=33),
    "south-up": lambda path: write(path, village()[:, ::-1], PLACE @ Affine(1, 0, 0, 0, -1, SIDE)),
    "oblong pixels": lambda path: write(path, village().repeat(3, 2), PLACE @ Affine.scale(1 / 3, 1)),
    "16 bits": lambda path: write(path, village() * np.uint16(257)),
    "12 bits": lambda path: write(path, village() * np.uint16(16)),
    "8 bits in 16": lambda path: write(path, village().astype(np.uint16)),
    "12 bits, nodata 65535": lambda path: write(path, framed(65535, village() * np.uint16(16)), FRAMED, nodata=65535),
    "signed": lambda path: write(path, framed(-9999, village() * np.int16(16)), FRAMED, nodata=-9999),
    "float": lambda path: write(path, framed(np.nan, village() / np.float32(255)), FRAMED),
    "bgr": lambda path: write(path, village()[::-1], photometric="minisblack", edit=setting(colorinterp=[B, G, R])),
    "five bands": lambda path: multispectral(path, colorinterp=[B, G, R, ColorInterp.undefined, ColorInterp.undefined]),
    "described bands": lambda path: multispectral(path, descriptions=["Blue", "Green", "Red", "Red edge", "NIR"]),
    "palette": paletted,
    "overviews": with_overviews,
    "cog": lambda path: write(path, driver="COG", blocksize=128, overview_resampling="average"),
    "bigtiff by band": lambda path: write(path, bigtiff="yes", interleave="band", compress="lzw"),
    "jpeg 2000": lambda path: converted(path, ".jp2", "JP2OpenJPEG", quality=60),
    "geopackage": lambda path: converted(path, ".gpkg", "GPKG", tile_format="PNG"),
    "mbtiles": lambda path: converted(path, ".mbtiles", "MBTiles", zoom_level_strategy="UPPER"),
    "vrt": quartered,
    "jpeg": lambda path: converted(path, ".jpg", "JPEG", quality=95, worldfile="yes"),
    "png": lambda path: converted(path, ".png", "PNG", worldfile="yes", zlevel=1),
    "foreign path": lambda path: write(path.parent / "地震 ção" / "a b.tif"),
    "degrees at 30 north": lambda path: warped(path, "EPSG:4326"),
    "web mercator": lambda path: warped(path, "EPSG:3857"),
    "feet": lambda path: warped(path, "+proj=utm +zone=47 +datum=WGS84 +units=us-ft"),
    "gauss-krueger": lambda path: warped(path, "EPSG:4521"),
    "sheared": lambda path: warped(path, "ESRI:54008"),
    "compound": lambda path: write(path, crs="EPSG:32647+5773"),
}


def assert_in_register(path):
    """GDAL's own warper takes what the network is given back onto the clean scene."""
    with Orthophoto(path) as imagery:
        pixels, _ = imagery.read(grid := imagery.grid(0.2))
    back, crs = np.zeros_like(village()), imagery.crs.to_wkt()
    reproject(
        pixels.transpose(2, 0, 1),
        back,
        grid.transform,
        None,
        None,
        crs,
        None,
        PLACE,
        UTM,
        resampling=Resampling.bilinear,
    )
    seen, wanted = (np.float32(image[:, 64:-64, 64:-64]) for image in (back, village()))
    assert np.abs(seen - wanted).mean() < 5
    shifts = [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)]
    assert min(shifts, key=lambda shift: np.square(np.roll(seen[1], shift, (0, 1)) - wanted[1]).sum()) == (0, 0)


@pytest.mark.parametrize("form", FORMS)
def test_form_gives_the_clean_result(form, clean, tmp_path):
    layer, summary = mapped(path := FORMS[form](tmp_path / "form.tif"), tmp_path / "out.gpkg")
    assert_in_register(path)
    assert_same(layer, clean)
    assert summary["assessed_m2"] == pytest.approx((SIDE * PIXEL) ** 2, rel=0.025)


@pytest.mark.parametrize(
    "form", ["16 bits", "12 bits", "8 bits in 16", "signed", "float", "five bands", "overviews", "vrt"]
)
def test_lossless_form_gives_the_clean_pixels(form, tmp_path):
    with Orthophoto(write(tmp_path / "clean.tif")) as clean, Orthophoto(FORMS[form](tmp_path / "form.tif")) as other:
        grid = clean.grid(0.2)
        (wanted, wanted_valid), (pixels, valid) = clean.read(grid), other.read(grid)
    assert (valid == wanted_valid).all()
    assert cv2.absdiff(pixels, wanted).max() <= 1


@pytest.mark.parametrize(
    ("home", "stored"),
    [
        ("+proj=tmerc +lon_0=25 +lat_0=60 +x_0=500000 +y_0=3320000 +datum=WGS84", "EPSG:4326"),
        (
            "+proj=tmerc +lon_0=180 +lat_0=-17 +x_0=500045 +y_0=3320000 +datum=WGS84",
            "+proj=longlat +lon_wrap=180 +datum=WGS84",
        ),
    ],
    ids=["60 north", "antimeridian"],
)
def test_degrees_elsewhere(home, stored, clean, tmp_path):
    with rasterio.open(warped(tmp_path / "a.tif", stored, home), "r+") as raster:
        raster.crs = "EPSG:4326"
    layer, _ = mapped(tmp_path / "a.tif", tmp_path / "out.gpkg")
    assert_same(layer, Layer(clean.geometries, clean.fields, CRS(home), "Polygon"))


def test_raw_sensor_counts_are_stretched_alike_everywhere(tmp_path):
    """Dim and hazy, with a green cast and a few glints that reach the top of eleven bits."""
    counts = np.tile(village() * np.uint16(2) + np.uint16([150, 260, 200])[:, None, None], (1, 1, 2))
    counts[:, ::16, ::16] = 2047
    counts[:, :400, SIDE:] //= 2
    with Orthophoto(write(tmp_path / "a.tif", counts, tiled=True)) as imagery:
        pixels, valid = imagery.read(imagery.grid(PIXEL))
    picture = pixels[valid].reshape(SIDE, 2 * SIDE, 3)
    assert picture[400:].mean() > 100
    np.testing.assert_array_equal(picture[400:, :SIDE], picture[400:, SIDE:])


def test_local_crs(clean, tmp_path):
    local = 'LOCAL_CS["Site",UNIT["metre",1],AXIS["Easting",EAST],AXIS["Northing",NORTH]]'
    layer, _ = mapped(write(tmp_path / "a.tif", crs=local), tmp_path / "out.gpkg")
    assert layer.crs.is_engineering
    assert_same(Layer(layer.geometries, layer.fields, UTM, "Polygon"), clean)


@pytest.mark.parametrize("stored", [None, "EPSG:4326"])
def test_a_given_crs_and_bands_win(stored, clean, tmp_path):
    path = write(tmp_path / "a.tif", village()[::-1], crs=stored)
    layer, _ = mapped(path, tmp_path / "out.gpkg", overrides={"crs": str(UTM), "bands": (3, 2, 1)})
    assert layer.crs == UTM
    assert_same(layer, clean, iou=0.99, share=1)


def test_raw_photo_runs_with_a_pixel_size_and_lies_where_qgis_draws_it(clean, tmp_path):
    path = write(tmp_path / "photo.tif", transform=None, crs=None)
    layer, _ = mapped(path, tmp_path / "out.gpkg", overrides={"pixel_size": PIXEL})
    placed = shapely.transform(layer.geometries, lambda xy: xy * PIXEL + (PLACE.c, PLACE.f))
    assert_same(Layer(placed, layer.fields, UTM, "Polygon"), clean)


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:3857", "+proj=tmerc +lon_0=85 +datum=WGS84 +units=ft"])
def test_lengths_are_true_metres_and_strikes_are_from_true_north(crs, tmp_path):
    """The last CRS has its grid north seven degrees from true north."""
    reference, _ = mapped(write(tmp_path / "a.tif", cracked_ground(), FINE_PLACE), tmp_path / "a.gpkg", "ruptures")
    layer, _ = mapped(
        warped(tmp_path / "b.tif", crs, UTM, cracked_ground(), FINE_PLACE), tmp_path / "b.gpkg", "ruptures"
    )
    assert layer.fields["length_m"].max() == pytest.approx(shapely.length(reference.geometries).max(), rel=0.08)
    assert layer.fields["strike_deg"][layer.fields["length_m"].argmax()] == pytest.approx(70, abs=2)


@pytest.mark.parametrize("pixel", [0.01, 0.5])
def test_the_whole_range_of_pixel_sizes_is_read_in_place(pixel, tmp_path):
    part = village()[:, :200, :200].transpose(1, 2, 0)
    resized = cv2.resize(part, None, fx=PIXEL / pixel, fy=PIXEL / pixel, interpolation=cv2.INTER_AREA)
    path = write(tmp_path / "a.tif", resized.transpose(2, 0, 1), PLACE @ Affine.scale(pixel / PIXEL))
    with Orthophoto(write(tmp_path / "clean.tif", part.transpose(2, 0, 1))) as clean, Orthophoto(path) as other:
        grid = clean.grid(0.5)
        assert cv2.absdiff(other.read(grid)[0], clean.read(grid)[0])[clean.read(grid)[1]].mean() < 3
    assert mapped(path, tmp_path / "out.gpkg")[1]["assessed_m2"] == pytest.approx(400, rel=0.03)


def test_nothing_found_gives_all_fields_and_says_so(tmp_path):
    grass = np.random.default_rng(0).normal([[[80]], [[110]], [[60]]], 3, (3, 300, 300)).astype(np.uint8)
    layer, _ = mapped(write(tmp_path / "a.tif", grass), tmp_path / "out.gpkg", feedback=(log := Log()))
    assert len(layer.geometries) == 0
    assert list(layer.fields) == list(building_fields())
    assert "No buildings were found" in log.text


def truncated(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    return path


def with_a_cut_tile(path):
    """As an interrupted copy into a file of full size leaves it."""
    with rasterio.open(write(path, **TILED_JPEG)) as raster:
        offset, size = (int(raster.get_tag_item(f"BLOCK_{name}_1_1", "TIFF", 1)) for name in ("OFFSET", "SIZE"))
    with path.open("r+b") as file:
        file.seek(offset + size // 2)
        file.write(bytes(size - size // 2))
    return path


def with_a_source_missing(path):
    vrt = quartered(path)
    path.with_name(f"{SIDE // 2}_0.tif").unlink()
    return vrt


def text(path):
    path.write_text("not a raster")
    return path


REFUSED = {
    "missing": (lambda path: path, "cannot be opened"),
    "text": (text, "cannot be opened as a raster"),
    "raw photo": (lambda path: write(path, transform=None, crs=None), "no georeferencing"),
    "no crs": (lambda path: write(path, crs=None), "no CRS"),
    "wrong crs": (lambda path: write(path, crs="EPSG:4326"), "CRS must be wrong"),
    "dsm": (lambda path: write(path, village()[:1].astype(np.float32)), "single band"),
    "unnamed bands": (multispectral, "does not say which are red"),
    "coarse": (lambda path: write(path, transform=PLACE @ Affine.scale(20)), "too coarse"),
    "huge": (lambda path: write_vrt(path.with_suffix(".vrt"), 10**9, []), "pixels across"),
    "all nodata": (lambda path: write(path, village() * 0, nodata=0, tiled=True), "no imagery"),
    "all white": (lambda path: write(path, village()[:, :99, :99] | 255), "no imagery"),
    "all transparent": (lambda path: write(path, mask=np.zeros((SIDE, SIDE), bool)), "no imagery"),
    "truncated strips": (lambda path: truncated(write(path)), "cannot be read to the end"),
    "truncated tiles": (lambda path: truncated(write(path, **TILED_JPEG)), "cannot be read to the end"),
    "truncated mask": (lambda path: truncated(FORMS["internal mask"](path)), "cannot be read to the end"),
    "truncated cog": (lambda path: truncated(FORMS["cog"](path)), "cannot be read to the end"),
    "truncated overviews": (lambda path: truncated(with_overviews(path)), "cannot be read to the end"),
    "truncated jpeg": (lambda path: truncated(FORMS["jpeg"](path)), "cannot be read to the end"),
    "truncated png": (lambda path: truncated(FORMS["png"](path)), "cannot be read to the end"),
    "truncated jpeg 2000": (lambda path: truncated(FORMS["jpeg 2000"](path)), "cannot be"),
    "truncated geopackage": (lambda path: truncated(FORMS["geopackage"](path)), "cannot be"),
    "cut jpeg tile": (with_a_cut_tile, "cannot be read to the end"),
    "missing source": (with_a_source_missing, f"{SIDE // 2}_0.tif"),
}


@pytest.mark.parametrize("form", REFUSED)
def test_bad_input_is_named_and_the_earlier_output_stays(form, tmp_path):
    make, cause = REFUSED[form]
    output = tmp_path / "results" / "out.geojson"
    output.parent.mkdir()
    output.write_text("earlier")
    with pytest.raises(AftermapError, match=cause) as refusal:
        mapped(make(tmp_path / "survey.tif"), output)
    assert "survey" in str(refusal.value)
    assert isinstance(refusal.value, TooCoarse) == (form == "coarse")
    assert [file.read_text() for file in output.parent.iterdir()] == ["earlier"]
