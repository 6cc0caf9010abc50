"""Models that users tuned with release 0.1.0 have these cards and tensors, and must go on working."""

import zlib

import numpy as np
import pytest
from labelled_village import village, write_raster

from aftermap.cards import Card
from aftermap.engine.imagery import Orthophoto
from aftermap.engine.pipeline import Destinations, map_imagery
from aftermap.engine.sweep import Options
from aftermap.models.files import Model, load_model, new_model, save_model
from aftermap.schema import GRADES
from aftermap.training.cracks.drawing import draw_crack

BUILDINGS = {
    "building": 0.4,
    "core": 0.6,
    "faint_core": 0.3,
    "real": 0.664,
    "realness": [-33.348, 2.329, 5.465, 8.704, 2.892, -0.826],
    "temperature": 0.79,
    "emphasis": 0.5,
}
RUPTURES = {"floor": 0.3, "tip": 0.6, "confidence": 0.6, "weights": [-4.0, 1.122, 0.533, 0.307]}
# With a checksum of the tensors' names and shapes.
RELEASED = [
    (Card("mine", "1", "buildings", "roofnet", list(GRADES), [0.2, 0.25], 0.55, settings=BUILDINGS), 4019721962),
    (Card("mine", "1", "ruptures", "cracknet", ["crack"], [0.008, 0.1], 0.12, settings=RUPTURES), 2502990082),
]


@pytest.mark.parametrize(("card", "layout"), RELEASED, ids=["buildings", "ruptures"])
def test_a_model_of_the_first_release_still_maps(card, layout, tmp_path):
    network, bundled = new_model(card).network, load_model(None, card.task).network.state_dict()
    shapes = sorted((name, tuple(tensor.shape)) for name, tensor in network.state_dict().items())
    assert zlib.crc32(repr(shapes).encode()) == layout
    network.load_state_dict({name: bundled[name] for name, _ in shapes})
    save_model(Model(card, network), tmp_path / "mine.safetensors")
    pixels = village().pixels
    if card.task == "ruptures":
        pixels = draw_crack(pixels, np.array([(20, 30), (600, 500)]), 5, np.random.default_rng(0))
    with Orthophoto(write_raster(tmp_path / "village.tif", pixels), pixel_size=card.pixel_m[1]) as imagery:
        options = Options(str(tmp_path / "mine.safetensors"))
        result = map_imagery(imagery, card.task, Destinations(tmp_path / "found.gpkg"), options)
    assert result["model"] == "mine 1"
    assert result["count"] >= (30 if card.task == "buildings" else 1)
