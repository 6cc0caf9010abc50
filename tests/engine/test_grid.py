import numpy as np
import pytest
import shapely
from affine import Affine
from hypothesis import given, settings
from hypothesis import strategies as st
from orthophotos import PLACE, UTM, village, write
from pyproj import CRS, Geod, Transformer

from aftermap.engine.blocks import cover, plan_blocks
from aftermap.engine.finishing import strikes
from aftermap.engine.grid import ANCHOR, Window, working_grid
from aftermap.engine.ground import Ground, moved, reproject
from aftermap.engine.imagery import Orthophoto

quick = settings(max_examples=30, deadline=None, derandomize=True)
WGS84 = CRS(4326)
# The last three have a shear, axes that point west and south, and angles in grads.
PLACES = [
    (4326, 10, 70),
    (3857, 141, 37),
    (2227, -122, 37),
    (4521, 99, 30),
    (54008, 120, 50),
    (2053, 29, -26),
    (4807, 2, 46),
]


@quick
@given(st.sampled_from(PLACES), st.floats(0, 360), st.floats(0.05, 0.5))
def test_grid_pixels_are_square_on_the_ground_with_north_up(place, turn, pixel_m):
    code, *position = place
    crs = CRS(f"{'ESRI' if code > 50000 else 'EPSG'}:{code}")
    origin = Transformer.from_crs(WGS84, crs, always_xy=True).transform(*position)
    native = Affine.translation(*origin) @ Affine.rotation(turn) @ Affine.scale(1e-6 if crs.is_geographic else 0.1)
    outline = moved(shapely.box(0, 0, 900, 700), native)
    grid = working_grid(native, outline, Ground(crs), [pixel_m])
    assert grid.window.box.buffer(1e-3).covers(grid.to_pixels(outline))
    points = shapely.get_coordinates(reproject(grid.to_crs(shapely.points([(0, 0), (100, 0), (0, 100)])), crs, WGS84))
    (east, _, across), (south, _, down) = (Geod(ellps="WGS84").inv(*points[0], *point) for point in points[1:])
    assert [across, down] == pytest.approx([100 * pixel_m] * 2, rel=0.015)
    assert (south - east) % 360 == pytest.approx(90, abs=1.2)
    assert east == pytest.approx(90, abs=10)


@pytest.mark.parametrize("pixel_m", [(0.05, 0.15), 0.13], ids=["native", "resampled"])
def test_a_crop_meets_the_network_in_the_same_phase(pixel_m, tmp_path):
    crop = write(tmp_path / "crop.tif", village()[:, 133:, 207:], PLACE @ Affine.translation(207, 133))
    with Orthophoto(write(tmp_path / "whole.tif")) as whole, Orthophoto(crop) as part:
        whole_grid, part_grid = whole.grid(pixel_m), part.grid(pixel_m)
        x, y = np.round(~whole_grid.transform @ (part_grid.transform @ (0, 0)), 4)
        assert x % ANCHOR == y % ANCHOR == 0
        wanted = whole.read(whole_grid, Window(x + 80, y + 80, 300, 300))[0]
        assert np.abs(part.read(part_grid, Window(80, 80, 300, 300))[0] - wanted.astype(int)).max() <= 1


def test_pixels_within_the_range_are_not_resampled(tmp_path):
    with Orthophoto(write(tmp_path / "a.tif", transform=PLACE @ Affine.translation(0.3, 0.6))) as imagery:
        pixels, valid = imagery.read(imagery.grid((0.05, 0.2)))
    np.testing.assert_array_equal(pixels[valid], village().reshape(3, -1).T)


@pytest.fixture(scope="module")
def turned(tmp_path_factory):
    path = write(tmp_path_factory.mktemp("turned") / "a.tif", transform=PLACE @ Affine.rotation(20), tiled=True)
    with Orthophoto(path) as imagery:
        grid = imagery.grid(0.27)
        yield imagery, grid, imagery.read(grid, grid.window.grown(300))


@quick
@given(st.builds(Window, st.integers(-100, 400), st.integers(-100, 400), st.integers(1, 200), st.integers(1, 200)))
def test_any_window_is_a_part_of_the_whole(turned, window):
    imagery, grid, (whole, whole_valid) = turned
    pixels, valid = imagery.read(grid, window)
    part = window.inside(grid.window.grown(300))
    assert (valid != whole_valid[part]).sum() <= 2
    assert np.abs(pixels - whole[part].astype(int))[valid & whole_valid[part]].max(initial=0) <= 2
    assert not pixels[~valid].any()


@quick
@given(
    st.lists(st.tuples(st.integers(0, 9000), st.integers(0, 9000)), min_size=2, max_size=4),
    st.sampled_from([256, 1024, 1536]),
    st.integers(0, 500),
)
def test_blocks_cover_the_shape_once_in_rows_and_skip_the_rest(points, side, offset):
    shape = shapely.LineString(points).buffer(90)
    blocks = plan_blocks(shape, side, offset)
    boxes = [block.box for block in blocks]
    assert shapely.union_all(boxes).covers(shape)
    assert shapely.union_all(boxes).area == shapely.area(boxes).sum()
    assert shapely.dwithin(boxes, shape, 1).all()
    assert blocks == sorted(blocks, key=lambda block: (block.y, block.x))
    assert not np.remainder(blocks, ANCHOR).any()
    assert np.max(blocks, 0)[2:].max() <= side


@quick
@given(st.floats(0, 360))
def test_strike_is_axial_and_ignores_a_zigzag(degrees):
    zigzag = shapely.LineString([((-1) ** step * 0.2, step) for step in range(21)])
    line = moved(zigzag, Affine.translation(500_000, 3_000_000) @ Affine.rotation(-degrees))
    (strike,) = strikes(Ground(UTM).to_metres(np.array([line])))
    assert 0 <= strike <= 180
    assert (strike - degrees + 90) % 180 == pytest.approx(90, abs=0.1)


@quick
@given(st.floats(0, 180), st.integers(1, 12), st.integers(-12, 12))
def test_a_corridor_through_a_block_is_covered_once(degrees, width, aside):
    rows, columns = np.mgrid[-12:12, -12:12]
    filled = np.abs(rows * np.cos(np.radians(degrees)) + columns * np.sin(np.radians(degrees)) - aside) < width
    covered, whole = np.zeros(filled.shape, int), Window(0, 0, 24, 24)
    for window in cover(filled.astype(np.uint8), whole, 96):
        covered[window.inside(whole)] += 1
    assert covered.max() <= 1 and covered[filled].all()
    assert covered.sum() <= 2 * filled.sum() + 200
