import json

import pytest
import torch
from safetensors.torch import save_file

from aftermap.cards import MAX_MODEL_BYTES, METADATA_KEY, bundled_models, model_path, read_card
from aftermap.errors import AftermapError
from aftermap.models.files import load_model, save_model


@pytest.mark.parametrize("name", bundled_models())
def test_each_bundled_model_has_a_whole_card_that_its_page_repeats(name):
    card = read_card(model_path(name))
    assert card.training and card.credits and card.scores and card.limits
    assert model_path(name).with_suffix(".md").read_text("utf-8") == card.markdown()


def test_the_default_weights_stay_under_20_mb():
    assert sum(model_path(task).stat().st_size for task in ("buildings", "ruptures")) < 20e6


def test_a_saved_model_comes_back_whole(tmp_path):
    model = load_model(None, "buildings")
    save_model(model, tmp_path / "地震.safetensors")
    again = load_model(str(tmp_path / "地震.safetensors"), "buildings")
    assert again.card == model.card
    torch.testing.assert_close(again.network.state_dict(), model.network.state_dict(), rtol=0, atol=0)


def with_card(**changes):
    def write(path):
        model = load_model(None, "buildings")
        vars(model.card).update(changes)
        save_model(model, path)

    return write


def flipped(path):
    data = bytearray(model_path("buildings").read_bytes())
    data[-5000] ^= 0x40
    path.write_bytes(data)


def huge(path):
    with path.open("wb") as file:
        file.truncate(MAX_MODEL_BYTES + 1)


BAD_FILES = {
    "empty": (lambda path: path.touch(), "not an Aftermap model"),
    "pickle": (lambda path: torch.save({"a": torch.ones(2)}, path), "not an Aftermap model"),
    "foreign": (lambda path: save_file({"a": torch.ones(2)}, path), "not an Aftermap model"),
    "no card": (lambda path: save_file({"a": torch.ones(2)}, path, {METADATA_KEY: json.dumps([])}), "not an Aftermap"),
    "cut short": (lambda path: path.write_bytes(model_path("buildings").read_bytes()[:-999]), "damaged"),
    "one bit wrong": (flipped, "damaged"),
    "huge": (huge, "larger than"),
    "other task": (lambda path: path.write_bytes(model_path("ruptures").read_bytes()), "for ruptures"),
    "newer": (with_card(format=99), "newer Aftermap"),
    "unknown network": (with_card(architecture="other"), "does not know"),
    "vast network": (with_card(options={"width": 10**6}), "does not know"),
    "no pixel size": (with_card(pixel_m=[0, 0]), "damaged"),
    "no classes": (with_card(classes="intact"), "damaged"),
}


@pytest.mark.parametrize(("write", "cause"), BAD_FILES.values(), ids=BAD_FILES)
def test_a_bad_model_file_is_refused_by_name(tmp_path, write, cause):
    write(tmp_path / "bad.safetensors")
    with pytest.raises(AftermapError, match=rf"bad\.safetensors.*{cause}"):
        load_model(str(tmp_path / "bad.safetensors"), "buildings")
