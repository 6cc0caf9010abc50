"""The published networks, called by name with their bundled weights."""

import numpy as np
import pytest
import rasterio
import shapely
from labelled_village import PLACE, village, write_raster
from rasterio.features import geometry_mask

from aftermap.cards import model_path, read_card
from aftermap.cli.commands import parse
from aftermap.engine.feedback import Feedback
from aftermap.engine.ground import moved
from aftermap.engine.vectors import read_layer
from aftermap.training.cracks.drawing import draw_crack
from aftermap.training.metrics.matching import Overlaps


def mapped(task, name, ortho, folder, *options):
    arguments = parse([task, ortho, "--model", name, "-o", str(folder / "found.gpkg"), *map(str, options)])
    result = arguments.run(arguments, Feedback())
    assert result["model"] == read_card(model_path(name)).label
    return read_layer(result["output"])


@pytest.mark.parametrize("name", ["yangbi", "luding"])
def test_it_finds_and_grades_a_village_and_looks_at_its_roofs(name, tmp_path):
    truth, view = village(), tmp_path / "view.tif"
    found = mapped("buildings", name, write_raster(tmp_path / "village.tif", truth.pixels), tmp_path, "--gradcam", view)
    twins = Overlaps(truth.shapes, found.geometries).match()
    assert (twins >= 0).mean() > 0.85
    assert (found.fields["damage"][twins] == truth.grades)[twins >= 0].mean() > 0.7
    with rasterio.open(view) as raster:
        heat, roofs = raster.read(1) * raster.scales[0], geometry_mask(truth.shapes, raster.shape, PLACE, invert=True)
    assert heat[roofs].mean() > max(0.2, 1.3 * heat[~roofs].mean())


def test_maduo_traces_a_crack(tmp_path):
    rng, path = np.random.default_rng(0), np.array([(20, 30), (150, 110), (290, 260)])
    soil = (np.array([175, 155, 125]) + rng.normal(0, 5, (320, 320, 1))).astype(np.uint8)
    place = PLACE @ rasterio.Affine.scale(0.1)
    found = mapped(
        "ruptures", "maduo", write_raster(tmp_path / "soil.tif", draw_crack(soil, path, 4, rng), place), tmp_path
    )
    crack, lines = moved(shapely.LineString(path), place), shapely.union_all(found.geometries)
    assert crack.intersection(lines.buffer(0.2)).length > 0.8 * crack.length
    assert lines.difference(crack.buffer(0.2)).length < 0.1 * crack.length
