"""There is no card here, so the batching that cards use is driven on the CPU."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from orthophotos import Log, village
from torch import nn

from aftermap.cards import bundled_models, model_path, read_card
from aftermap.engine import devices
from aftermap.engine.devices import Predictor, choose_device, load_predictor
from aftermap.errors import AftermapError
from aftermap.models.files import Model, load_model, save_model
from aftermap.models.maduo import MaduoNet
from aftermap.models.network import Network, as_bytes, normalise

CPU = torch.device("cpu")
TILE = np.ascontiguousarray(village()[:, :512:2, :512:2].transpose(1, 2, 0))
without_a_card = pytest.mark.skipif(torch.cuda.is_available(), reason="this machine's card works")


@pytest.mark.parametrize("name", bundled_models())
@pytest.mark.parametrize(("float32", "tolerance"), [(True, 0.01), (False, 1)])
def test_folding_and_half_precision_keep_the_maps(name, float32, tolerance):
    model = load_model(name, read_card(model_path(name)).task)
    predictor = Predictor(model, choose_device("auto", Log()), float32)
    if name == "luding" and not float32:
        # It reads its masks inside boxes that it has rounded, so an outline may move by a pixel.
        tolerance = 3
    with torch.no_grad():
        wanted = model.network.maps(normalise(TILE[None]))
    for got, plain in zip(predictor(TILE), wanted, strict=True):
        assert np.abs(got - plain[0].numpy().astype(int)).mean() < tolerance


def test_the_default_networks_have_no_norm_left():
    for task in ("buildings", "ruptures"):
        modules = load_predictor(None, task, CPU).network.modules()
        assert not any(isinstance(module, nn.BatchNorm2d) for module in modules)


def test_a_changed_model_file_is_loaded_again(tmp_path):
    model, path = load_model(None, "ruptures"), tmp_path / "own.safetensors"
    save_model(model, path)
    first = load_predictor(str(path), "ruptures", CPU)
    assert load_predictor(str(path), "ruptures", CPU) is first
    next(model.network.parameters()).data.zero_()
    save_model(model, path)
    assert load_predictor(str(path), "ruptures", CPU).digest != first.digest


def test_maduo_has_its_papers_size_and_gives_a_probability():
    network = MaduoNet()
    assert round(sum(parameter.numel() for parameter in network.parameters()) / 1e6, 2) == 2.54
    (cracks,) = Predictor(Model(read_card(model_path("ruptures")), network), CPU)(TILE[:64, :96])
    assert (cracks.shape, cracks.dtype) == ((64, 96, 1), np.uint8)


class SmallCard(Network):
    """Gives its input back, and has room for a few tiles."""

    def __init__(self, room):
        super().__init__()
        self.room, self.batches, self.scale = room, [], nn.Parameter(torch.ones(1))

    def maps(self, images):
        if len(images) > self.room:
            raise torch.OutOfMemoryError
        self.batches.append(len(images))
        return (as_bytes((images[:, :1] * 58.4 + 123.7) / 255),)


def through_a_busy_card(room, tiles):
    predictor = Predictor(Model(read_card(model_path("ruptures")), SmallCard(8)), CPU, float32=True)
    predictor.batch, predictor.network.room = 8, room
    predictor.network.batches.clear()
    with ThreadPoolExecutor(len(tiles)) as pool, predictor._turn:
        answers = [pool.submit(predictor.batched, tile) for tile in tiles]
        while len(predictor._waiting) < len(tiles):
            time.sleep(0.001)
    return answers, predictor.network.batches


@pytest.mark.parametrize(("room", "largest"), [(8, 8), (3, 2)])
def test_waiting_tiles_run_in_batches_that_shrink_to_fit(room, largest):
    tiles = [np.full((32, 64 if shade % 5 else 32, 3), shade, np.uint8) for shade in range(15)]
    answers, batches = through_a_busy_card(room, tiles)
    for tile, answer in zip(tiles, answers, strict=True):
        np.testing.assert_array_equal(answer.result()[0], tile[..., :1])
    assert sum(batches) == len(tiles)
    assert largest <= max(batches) <= room


def test_no_room_for_one_tile_is_an_error_for_every_tile():
    for answer in through_a_busy_card(0, [TILE] * 3)[0]:
        with pytest.raises(AftermapError, match="too little free memory"):
            answer.result()


@without_a_card
def test_a_card_that_does_not_work_is_reported(monkeypatch):
    monkeypatch.setattr(devices, "_has_nvidia_card", lambda: True)
    log = Log()
    assert choose_device("auto", log) == CPU
    assert "graphics card cannot be used" in log.warnings[0]
    with pytest.raises(AftermapError, match="device cuda cannot be used"):
        choose_device("cuda", log)


@pytest.mark.parametrize(("flags", "dtype"), [({"avx2": True}, torch.float32), ({"amx_bf16": True}, torch.bfloat16)])
def test_bfloat16_only_where_it_is_native(flags, dtype, monkeypatch):
    assert {"avx512_bf16", "amx_bf16"} <= set(
        torch.cpu.get_capabilities()
    ) or "avx2" not in torch.cpu.get_capabilities()
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: flags)
    assert devices.fastest_dtype(CPU) == dtype
