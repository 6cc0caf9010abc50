import sys
from dataclasses import replace

import numpy as np
import pytest
import rasterio
import shapely
import torch
from labelled_village import PLACE, write_layer, write_raster
from rasterio.features import geometry_mask

from aftermap import schema
from aftermap.cards import read_card
from aftermap.cli.commands import parse
from aftermap.engine.feedback import Feedback
from aftermap.engine.ground import moved
from aftermap.engine.vectors import read_layer
from aftermap.errors import AftermapError
from aftermap.models.files import ARCHITECTURES, new_model, save_model
from aftermap.models.network import normalise
from aftermap.training.building_mix import BuildingMix, Source
from aftermap.training.instances.targets import instance_targets
from aftermap.training.instances.yangbi_loss import focal_loss
from aftermap.training.loop import Plan, fit
from aftermap.training.recipes import building_data, instances, luding, yangbi
from aftermap.training.recipes.instance_cards import EXPERIMENTAL, TARGET_SCORE
from aftermap.training.surveys import UNGRADED, bare
from aftermap.training.teaching import TEACHING
from aftermap.training.tuning import runs

RECIPES = {"yangbi": yangbi.RECIPE, "luding": luding.RECIPE}
BOXES = [(8, 12, 40, 44), (50, 56, 88, 84)]


def hamlet():
    objects = np.zeros((96, 96), np.uint16)
    for number, (left, top, right, bottom) in enumerate(BOXES, 1):
        objects[top:bottom, left:right] = number
    pixels = np.array([(0, 0, 0), (200, 60, 60), (60, 90, 230)], np.uint8)[objects]
    return replace(bare(pixels), objects=objects, classes=np.array([UNGRADED, 3, 0]))


def run(*argv):
    arguments = parse([str(argument) for argument in argv])
    return arguments.run(arguments, Feedback())


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    folder, shapes = tmp_path_factory.mktemp("hamlet"), moved(shapely.box(*np.transpose(BOXES)), PLACE)
    ortho = write_raster(folder / "hamlet.tif", hamlet().pixels)
    return ortho, write_layer(folder / "labels.gpkg", shapes, damage=["collapsed", "intact"])


@pytest.fixture(scope="module", params=RECIPES)
def trained(request, tmp_path_factory):
    """From random weights, on one house at a time."""
    torch.manual_seed(0)
    folder, recipe, whole = tmp_path_factory.mktemp(request.param), RECIPES[request.param], hamlet()
    at_houses = whole.within(whole.objects > 0)

    def sample(rng):
        crop = at_houses.crop(rng, 96, 1)
        return instance_targets(replace(crop, known=crop.valid))

    model, plan = new_model(recipe.paper.card([])), replace(recipe.frugal, steps=80, batch=3)
    fit(model.network, sample, TEACHING[request.param].loss, plan, folder / "run", Feedback())
    (folder / "run").unlink()
    save_model(model, folder / "model.safetensors")
    return folder / "model.safetensors"


def test_it_learns_to_map_and_grade_and_shows_where_it_looked(trained, survey, tmp_path):
    found, view = tmp_path / "found.gpkg", tmp_path / "view.tif"
    run("buildings", survey[0], "--model", trained, "-o", found, "--confidence", 0.05, "--gradcam", view)
    assert run("evaluate", found, survey[1], "--complete", "-o", tmp_path / "scores.html")["scores"]["map50"] == 1
    with rasterio.open(view) as raster:
        heat = raster.read(1) * raster.scales[0]
        roofs = geometry_mask(read_layer(str(survey[1])).geometries, raster.shape, raster.transform, invert=True)
    assert heat[roofs].mean() > 0.2
    graded = run("grade", *survey, "--model", trained, "-o", tmp_path / "graded.gpkg")
    assert read_layer(graded["output"]).fields["damage"].tolist() == ["collapsed", "intact"]


def test_it_can_be_tuned_to_the_one_class_damaged(trained, survey, tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "Plan", lambda **values: replace(Plan(**values), steps=1, seconds=np.inf, batch=1))
    tuned, classes = tmp_path / "tuned.safetensors", ("--classes", "damaged", "--grades", "*=damaged", "--complete")
    run("train", *survey, "--model", trained, *classes, "-o", tuned)
    found = run("buildings", survey[0], "--model", tuned, "-o", tmp_path / "found.gpkg", "--confidence", 0.05)
    assert read_layer(found["output"]).fields["damage"].tolist()[:2] == ["damaged"] * 2


@pytest.mark.parametrize("architecture", RECIPES)
def test_ground_without_buildings_or_labels_is_no_trouble(architecture):
    network = ARCHITECTURES[architecture](4)
    for crop in (bare(hamlet().pixels[:64, :64]), hamlet().within(np.False_)):
        pixels, *targets = (torch.from_numpy(np.stack([one] * 2)) for one in instance_targets(crop))
        loss = TEACHING[architecture].loss(network(normalise(pixels)), *targets)
        assert 0 <= loss < 1
        assert loss.requires_grad


def test_only_what_is_known_is_taught():
    crop = hamlet()
    crop.objects[0:3, 60:90] = 3
    crop = replace(crop, classes=np.array([UNGRADED, UNGRADED, 0, 1]), known=crop.known & (np.arange(96) < 65))
    _, owners, known, boxes, classes = instance_targets(crop)
    assert boxes[boxes[:, 2] > 0].tolist() == [list(BOXES[0])]
    assert classes[0] == UNGRADED
    assert ((owners == 1) == (crop.objects == 1)).all()
    assert not known[crop.objects > 1].any()
    assert known[:, :50].all()


def test_focal_loss_is_the_papers_and_passes_over_the_ungraded():
    logits = torch.tensor([(0.8, 0.2), (0.5, 0.5), (0.1, 0.9)]).log()
    expected = -(0.2**2 * np.log(0.8) + 0.5**2 * np.log(0.5)) / 2
    assert focal_loss(logits, torch.tensor([0, 1, UNGRADED])).item() == pytest.approx(expected)


def test_qgis_offers_every_architecture():
    assert set(schema.ARCHITECTURES) == set(ARCHITECTURES) == set(TEACHING)


def test_a_recipe_writes_an_ablation_with_an_honest_card(tmp_path, monkeypatch):
    scores, mix = {TARGET_SCORE: 0.49}, BuildingMix([Source([hamlet()], 1)], [Source([hamlet()], 1)])
    monkeypatch.setattr(instances, "read_labelled", lambda _: building_data.Surveys(hamlet(), hamlet(), hamlet()))
    monkeypatch.setattr(instances, "held_out", lambda survey: survey)
    monkeypatch.setattr(instances, "training_mix", lambda *_: mix)
    monkeypatch.setattr(instances, "evaluation_scores", lambda *_: scores)
    recipe = replace(yangbi.RECIPE, published=replace(yangbi.RECIPE.published, steps=2, batch=2), side=64)

    def card(*options):
        argv = ["yangbi", "data", "--paper", "--without", "asf", "--checkpoints", str(tmp_path), *options]
        monkeypatch.setattr(sys, "argv", argv)
        instances.run(recipe, instances.parse("", recipe))
        return read_card(tmp_path / "yangbi_paper_no_asf.safetensors")

    with pytest.raises(AftermapError, match="Nothing has been trained"):
        card("--as-it-stands")
    with pytest.raises(AftermapError, match="Train it longer"):
        card()
    monkeypatch.setattr(instances, "calibrated", lambda model, *_: model)
    short = card()
    assert short.options == {"mlca": True, "asf": False}
    assert "2 crops of 64 pixels" in short.training
    assert (short.version, short.limits[0]) == ("1.0 experimental", EXPERIMENTAL)
    scores[TARGET_SCORE] = 0.5
    good = card("--as-it-stands")
    assert (good.version, good.limits, good.training) == ("1.0", short.limits[1:], short.training)
