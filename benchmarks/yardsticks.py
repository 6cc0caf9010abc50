"""What Aftermap is timed against. Each gives seconds."""

import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import rasterio
import torch

from ..engine.devices import load_predictor
from ..engine.imagery import Orthophoto
from ..engine.threads import usable_cores
from ..models.maduo import MaduoNet
from ..models.network import normalise

MADUO_TILE, MADUO_OVERLAP, MADUO_BATCH = 256, 0.1, 12


def peer(python: str, script: Path, ortho: Path, output: Path, device: str) -> float:
    command = [python, script, ortho, output, "--device", device]
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return float(re.findall(r"in ([\d.]+) s", printed)[-1])


def bare_read(ortho: Path, rows: int | None = None) -> float:
    """GDAL decodes every pixel of these rows, and nothing is done with them."""
    start = time.perf_counter()
    with rasterio.open(ortho) as raster:
        for top in range(0, rows or raster.height, 512):
            raster.read(window=((top, top + 512), (0, raster.width)))
    return time.perf_counter() - start


def network_alone(task: str, ortho: Path, square_metres: float) -> float:
    """The warm network over this much ground, on every core, with no halo."""
    predictor, cores = load_predictor(None, task, torch.device("cpu")), usable_cores()
    with Orthophoto(ortho) as imagery:
        pixels = square_metres / imagery.grid_for(predictor.card).pixel_m ** 2
    tile = np.random.default_rng(0).integers(0, 256, (1024, 1024, 3), np.uint8)
    with ThreadPoolExecutor(cores, initializer=torch.set_num_threads, initargs=(1,)) as pool:
        list(pool.map(predictor, [tile] * cores))
        start = time.perf_counter()
        tiles = len(list(pool.map(predictor, [tile] * 6 * cores)))
        return (time.perf_counter() - start) * pixels / (tiles * 1024**2)


@torch.inference_mode()
def maduo(pixels: float) -> float:
    """The untrained network in its paper's overlapping tiles, in float32 on every core: one batch, scaled up."""
    torch.set_num_threads(usable_cores())
    network = MaduoNet().eval().to(memory_format=torch.channels_last)
    batch = normalise(torch.randint(256, (MADUO_BATCH, MADUO_TILE, MADUO_TILE, 3), dtype=torch.uint8))
    network.maps(batch[:1])
    start = time.perf_counter()
    network.maps(batch)
    return (time.perf_counter() - start) / MADUO_BATCH * pixels / (MADUO_TILE * (1 - MADUO_OVERLAP)) ** 2
