"""Black and white are imagery on a roof or in a shadow, and no imagery around the survey."""

import cv2
import numpy as np
import pytest
import shapely
from orthophotos import PLACE, village, write, write_vrt

from aftermap.engine.blocks import plan_blocks
from aftermap.engine.grid import Window
from aftermap.engine.imagery import Orthophoto

TONES = pytest.mark.parametrize("tone", [0, 255])


def scene():
    return np.tile(village(), (1, 2, 2)).copy()


def valid_by_windows(path, side):
    with Orthophoto(path) as imagery:
        grid = imagery.grid(0.1)
        left, top = np.round(~grid.transform @ (PLACE.c, PLACE.f))
        starts = range(0, 1792, side)
        return np.block(
            [[imagery.read(grid, Window(left + x, top + y, side, side))[1] for x in starts] for y in starts]
        )


@TONES
@pytest.mark.parametrize("declared", [False, True])
@pytest.mark.parametrize("side", [256, 1792])
def test_a_roof_or_shadow_of_the_collars_tone_is_imagery(tone, declared, side, tmp_path):
    pixels, survey = scene(), np.zeros((1792, 1792), np.uint8)
    cv2.fillPoly(survey, [np.array([(500, 0), (1792, 300), (1300, 1792), (900, 1000), (700, 1792), (0, 1400)])], 1)
    pixels[:, survey == 0] = tone
    pixels[:, 400:600, 650:900] = tone
    pixels[:, 700:800:3, 700:800:3] = tone
    valid = valid_by_windows(write(tmp_path / "a.tif", pixels, nodata=tone if declared else None), side)
    assert valid[cv2.erode(survey, np.ones((9, 9), np.uint8)) > 0].mean() > 0.999
    assert valid[380:820, 630:920].all()
    assert valid[survey == 0].sum() < 100


def test_dark_imagery_beside_a_clean_collar_is_imagery(tmp_path):
    pixels = scene() // 8 + 8
    pixels[:, :, :300] = 0
    valid = valid_by_windows(write(tmp_path / "a.tif", pixels), 896)
    assert valid[:, 302:].all() and not valid[:, :300].any()


@TONES
def test_jpeg_noise_along_a_collar_is_not_assessed(tone, tmp_path):
    pixels, survey = scene(), cv2.circle(np.zeros((1792, 1792), np.uint8), (896, 896), 850, 1, -1)
    pixels[:, survey == 0] = tone
    path = write(tmp_path / "a.tif", pixels, tiled=True, compress="jpeg", photometric="ycbcr", jpeg_quality=60)
    valid = valid_by_windows(path, 896)
    assert valid[survey == 0].sum() < 100
    assert valid[survey > 0].mean() > 0.99


@TONES
@pytest.mark.parametrize("side", [256, 1792])
def test_a_large_gap_inside_the_survey_is_not_assessed(tone, side, tmp_path):
    pixels = scene()
    pixels[:, 500:1100, 500:1100] = tone
    valid = valid_by_windows(write(tmp_path / "a.tif", pixels), side)
    assert not valid[500:1100, 500:1100].any()
    assert (~valid).sum() < 610**2


@TONES
def test_a_roof_that_the_rasters_edge_or_mask_cuts_is_imagery(tone, tmp_path):
    pixels, mask = scene(), np.ones((1792, 1792), bool)
    pixels[:, :120, 300:450] = pixels[:, 900:1000, 900:1050] = tone
    mask[950:1300, 800:1200] = False
    np.testing.assert_array_equal(valid_by_windows(write(tmp_path / "a.tif", pixels, mask=mask), 896), mask)


@pytest.mark.parametrize("form", ["sparse", "black", "white", "transparent", "vrt"])
def test_empty_blocks_are_never_planned(form, tmp_path):
    pixels = np.full((4 if form == "transparent" else 3, 4096, 4096), 255 if form == "white" else 0, np.uint8)
    pixels[:3, 256:512, 512:768] = pixels[:3, -256:, -256:] = part = village()[:, :256, :256]
    pixels[3:] = pixels[:1].astype(bool) * 255
    if form == "vrt":
        write(tmp_path / "part.tif", part)
        sources = [(tmp_path / "part.tif", x, y, 256, 256) for x, y in [(512, 256), (3840, 3840)]]
        path = write_vrt(tmp_path / "a.vrt", 4096, sources)
    else:
        path = write(tmp_path / "a.tif", pixels, tiled=True, compress="deflate", zlevel=1, sparse_ok=form == "sparse")
    with Orthophoto(path) as imagery:
        assert shapely.area(shapely.get_parts(imagery.footprint)) == pytest.approx([25.6**2] * 2)
        assert len(plan_blocks(imagery.grid(0.1).to_pixels(imagery.footprint), 1024)) == 2
