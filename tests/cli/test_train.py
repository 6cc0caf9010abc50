import json
from dataclasses import replace

import numpy as np
import pytest
import shapely
from labelled_village import NORTH, WEST, village, write_layer, write_raster
from PIL import Image
from rasterio.transform import from_origin

from aftermap.cards import model_path, read_card
from aftermap.cli.commands import parse
from aftermap.engine.feedback import Feedback
from aftermap.engine.ground import moved
from aftermap.engine.vectors import read_layer
from aftermap.errors import AftermapError, Cancelled
from aftermap.models.files import ARCHITECTURES
from aftermap.schema import BUILDINGS
from aftermap.training.cracks import mix
from aftermap.training.cracks.drawing import draw_crack
from aftermap.training.loop import Plan
from aftermap.training.notes import Notes
from aftermap.training.teaching import TEACHING
from aftermap.training.tuning import lessons, runs

SCRIPT = "<script>&"


def run(*argv, feedback=None):
    arguments = parse([str(argument) for argument in argv])
    return arguments.run(arguments, feedback or Feedback())


@pytest.fixture(autouse=True)
def budget(monkeypatch, tmp_path):
    """Steps instead of minutes, so that a busy machine gives the same result."""
    changes = {"steps": 2, "seconds": np.inf, "batch": 4}
    monkeypatch.setattr(runs, "Plan", lambda **values: replace(Plan(**values), **changes))
    monkeypatch.setattr(runs, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.setattr(lessons, "VILLAGES", 1)
    monkeypatch.setattr(lessons, "DAMAGED_TILES", 1)
    monkeypatch.setattr(mix, "FINE_TUNING_PATTERNS", 5)
    return changes


@pytest.fixture(scope="module")
def buildings(tmp_path_factory):
    folder, truth = tmp_path_factory.mktemp("village"), village()
    return write_raster(folder / "village.tif", truth.pixels), write_layer(
        folder / "labels.gpkg", truth.shapes, damage=list(truth.grades)
    )


@pytest.fixture(scope="module")
def ruptures(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("ground"), np.random.default_rng(0)
    pixels = rng.normal((170, 150, 120), 6, (512, 512, 3)).astype(np.uint8)
    cracks = [np.array([(20, y), (490, y + 30)]) for y in range(30, 480, 75)]
    for crack in cracks:
        pixels = draw_crack(pixels, crack, 4, rng)
    place = from_origin(WEST, NORTH, 0.03, 0.03)
    return write_raster(folder / "ground.tif", pixels, place), write_layer(
        folder / "cracks.gpkg", moved(shapely.linestrings(cracks), place)
    )


def test_a_tuned_model_maps_and_keeps_its_parents_credits_and_limits(buildings, tmp_path):
    result = run("train", *buildings, "-o", tmp_path / "mine.safetensors", "--source", SCRIPT)
    card, parent = read_card(tmp_path / "mine.safetensors"), read_card(model_path(BUILDINGS))
    assert set(parent.credits) < set(card.credits)
    assert set(parent.limits) < set(card.limits)
    assert card.scores["held-out mean_f1"] == round(result["after"], 3)
    assert result["before"] > 0.4
    page = (tmp_path / "mine.html").read_text("utf-8")
    assert "&lt;script&gt;&amp;" in page
    assert "<script" not in page
    assert "data:image/png" in page
    mapped = run("buildings", buildings[0], "--model", result["output"], "-o", tmp_path / "found.gpkg")
    assert set(read_layer(mapped["output"]).fields["model"]) == {card.label}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cache", "found.gpkg", "mine.html", "mine.safetensors"]


def test_other_classes_are_learnt(buildings, tmp_path, budget):
    budget.update(steps=40, rate=1e-3)
    options = "--classes", "standing,fallen", "--grades", "intact=standing,slight=standing,*=fallen", "--complete"
    run("train", *buildings, *options, "-o", tmp_path / "two.safetensors")
    run("buildings", buildings[0], "--model", tmp_path / "two.safetensors", "-o", tmp_path / "found.gpkg")
    assert {"p_standing", "p_fallen"} < read_layer(tmp_path / "found.gpkg").fields.keys()
    scores = run("evaluate", tmp_path / "found.gpkg", buildings[1], *options, "-o", tmp_path / "e.html")["scores"]
    assert min(scores["standing_f1"], scores["fallen_f1"]) > 0.7


def test_the_user_is_told_when_the_model_got_worse(buildings, tmp_path, budget):
    budget.update(steps=4, rate=0.3)
    feedback = Notes(Feedback())
    result = run("train", *buildings, "--complete", "-o", tmp_path / "bad.safetensors", feedback=feedback)
    assert result["worse"]
    for text in (
        feedback.notes,
        read_card(tmp_path / "bad.safetensors").limits,
        (tmp_path / "bad.html").read_text("utf-8"),
    ):
        assert "made the model worse" in str(text)


def test_a_cancelled_run_leaves_no_model_and_goes_on_where_it_stopped(ruptures, tmp_path, budget):
    class Watcher(Feedback):
        def __init__(self, stop_at):
            super().__init__()
            self.stop_at, self.seen = stop_at, []

        def progress(self, fraction):
            self.seen.append(fraction)
            if fraction > self.stop_at:
                self.cancelled.set()

    budget.update(steps=10)
    command = "train", *ruptures, "-o", tmp_path / "m.safetensors"
    with pytest.raises(Cancelled):
        run(*command, feedback=(first := Watcher(0.5)))
    assert [path.name for path in tmp_path.iterdir()] == ["cache"]
    result = run(*command, feedback=(second := Watcher(2)))
    assert (second.seen[0], result["steps"]) == (first.seen[-1], 10)
    assert result["after"] > 0.7
    assert not list((tmp_path / "cache").rglob("*.checkpoint"))


def test_cracks_may_be_outlined(ruptures, tmp_path):
    outlines = write_layer(tmp_path / "masks.gpkg", shapely.buffer(read_layer(ruptures[1]).geometries, 0.08))
    result = run("train", ruptures[0], outlines, "--model", "ruptures", "--complete", "-o", tmp_path / "m.safetensors")
    assert result["headline"] == "f1"
    assert min(result["before"], result["after"]) > 0.7


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_every_architecture_trains_afresh(architecture, request, tmp_path):
    task = TEACHING[architecture].task
    inputs, model = request.getfixturevalue(task), tmp_path / "new.safetensors"
    result = run("train", *inputs, "--architecture", architecture, "--complete", "--no-download", "-o", model)
    assert (result["before"], read_card(model).architecture) == (None, architecture)
    assert run(task, inputs[0], "--model", model, "-o", tmp_path / "found.gpkg")["model"].startswith("new ")


def test_a_folder_that_looks_incomplete_needs_the_users_word(tmp_path):
    truth = village()
    Image.fromarray(truth.pixels).save(tmp_path / "a.png")
    rings = [(shapely.get_coordinates(shape.convex_hull) - (WEST, NORTH)) / (0.2, -0.2) for shape in truth.shapes[:8]]
    shapes = [{"label": grade, "points": ring.tolist()} for grade, ring in zip(truth.grades, rings, strict=False)]
    (tmp_path / "a.json").write_text(json.dumps({"imagePath": "a.png", "shapes": shapes}))
    command = "train", tmp_path, "--pixel-size", 0.2, "-o", tmp_path / "m.safetensors"
    with pytest.raises(AftermapError, match="without a label, beside 8 labels"):
        run(*command)
    assert run(*command, "--partial")["steps"] == 2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--architecture", "roofnet"], "what ground looks like"),
        (["--architecture", "unet"], "Choose from"),
        (["--model", "buildings", "--task", "ruptures"], "is for buildings"),
        (["--model", "buildings", "-o", model_path(BUILDINGS)], "is an input"),
        (["-o", "model.pt"], "ends in .safetensors"),
    ],
)
def test_a_mistake_is_refused_before_training(buildings, tmp_path, options, cause):
    with pytest.raises(AftermapError, match=cause):
        run("train", *buildings, "-o", tmp_path / "m.safetensors", *options)
    assert not list(tmp_path.iterdir())
