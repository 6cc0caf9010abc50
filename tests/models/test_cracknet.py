"""The default rupture network, and the bundled weights through the whole pipeline."""

from pathlib import Path

import cv2
import numpy as np
import pytest
import shapely
import torch
from affine import Affine
from orthophotos import mapped, write
from torch.utils.flop_counter import FlopCounterMode

from aftermap.cards import WEIGHTS, read_card
from aftermap.errors import TooCoarse
from aftermap.models.cracknet import CrackNet
from aftermap.training.cracks.drawing import draw_crack
from aftermap.training.cracks.shapes import mottle
from aftermap.training.recipes.rupture_scores import evaluation_scores

MODEL = WEIGHTS / "ruptures.safetensors"
DATA = Path(__file__).parents[3] / "shared" / "data"
SIDE = 640
PATH = np.array([(30, 80), (300, 300), (610, 380)])


def soil(rng):
    grain = 1 + 0.04 * mottle(rng, (SIDE, SIDE), 2) + 0.05 * mottle(rng, (SIDE, SIDE), 40)
    return (grain[..., None] * (170, 145, 115)).astype(np.uint8)


def traced(folder, pixels, pixel_m=0.03, **options):
    """The lines in pixels, and their fields."""
    place = Affine(pixel_m, 0, 500_000, 0, -pixel_m, 3_320_000)
    ortho = write(folder / "ground.tif", pixels.transpose(2, 0, 1), place)
    layer, _ = mapped(ortho, folder / "lines.gpkg", "ruptures", **options)
    return shapely.transform(layer.geometries, lambda xy: (xy - (place.c, place.f)) / (place.a, place.e)), layer.fields


def cracked(width=5):
    rng = np.random.default_rng(0)
    return draw_crack(soil(rng), PATH, width, rng)


def test_the_network_is_light_and_answers_for_every_pixel():
    with FlopCounterMode(display=False) as counter, torch.no_grad():
        (probability,) = CrackNet(1).eval().maps(torch.zeros(1, 3, 64, 96))
    assert probability.shape == (1, 64, 96, 1)
    assert counter.get_total_flops() / (64 * 96) < 12_000


@pytest.mark.parametrize(("pixel_m", "width"), [(0.005, 9), (0.01, 16), (0.03, 5), (0.11, 3)])
def test_a_crack_is_one_line_at_any_resolution(tmp_path, pixel_m, width):
    (line,), fields = traced(tmp_path, cracked(width), pixel_m)
    assert line.hausdorff_distance(shapely.LineString(PATH)) < 20
    assert fields["width_m"][0] == pytest.approx(width * pixel_m, rel=0.3)
    assert fields["confidence"][0] > 0.9


def test_coarser_imagery_is_refused(tmp_path):
    with pytest.raises(TooCoarse):
        traced(tmp_path, cracked(), 0.15)


@pytest.mark.parametrize(("block", "offset"), [(256, 0), (128, 64)])
def test_moving_the_blocks_moves_no_line(tmp_path, block, offset):
    (whole,), _ = traced(tmp_path, cracked())
    (joined,), _ = traced(tmp_path, cracked(), block=block, offset=offset)
    assert joined.hausdorff_distance(whole) < 1.5


def test_wires_ruts_furrows_roofs_and_shadows_are_no_ruptures(tmp_path):
    pixels = soil(np.random.default_rng(1))
    shade = np.zeros((SIDE, SIDE), np.uint8)
    cv2.line(shade, (0, 20), (SIDE, 90), 170, 2, cv2.LINE_AA)
    cv2.line(shade, (560, 330), (600, 560), 150, 5, cv2.LINE_AA)
    cv2.fillConvexPoly(shade, np.array([(330, 150), (520, 170), (510, 290), (320, 270)]), 170)
    grooves = np.zeros_like(shade)
    for radius in (560, 600):
        cv2.circle(grooves, (SIDE + 200, SIDE + 400), radius, 80, 7)
    for x in range(20, 240, 12):
        cv2.line(grooves, (x, 130), (x + 30, 520), 90, 4)
    pixels = (pixels * (1 - np.maximum(shade, cv2.blur(grooves, (4, 4)))[..., None] / 255)).astype(np.uint8)
    cv2.fillConvexPoly(pixels, np.array([(324, 144), (514, 164), (504, 284), (314, 264)]), (190, 190, 195))
    assert len(traced(tmp_path, pixels)[0]) == 0


def test_the_page_is_the_card():
    assert MODEL.with_suffix(".md").read_text(encoding="utf-8") == read_card(MODEL).markdown()


@pytest.mark.skipif(not DATA.exists(), reason="needs the evaluation data")
def test_the_card_tells_the_truth():
    claimed = read_card(MODEL).scores
    for name, value in evaluation_scores(MODEL, DATA).items():
        # Precision differs between processors, and one line more or less moves the false metres most.
        assert value == pytest.approx(claimed[name], rel=0.4 if "false" in name else 0.05), name
