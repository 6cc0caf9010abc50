"""Runs a network on the CPU, a CUDA card or Apple's MPS, each in its fastest precision."""

import copy
import os
import shutil
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, nullcontext
from functools import cached_property, lru_cache, partial
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from ..cards import model_path
from ..errors import AftermapError
from ..models.files import Model, load_model
from ..models.gradcam import grad_cam
from ..models.inspector import Inspector, pooled
from ..models.network import Network, normalise
from .feedback import Feedback
from .folding import fold_batch_norms, pack_convolutions
from .tasks import Inspect

MAX_BATCH = 8
# How many close-ups are run together, for each tile that would be.
CLOSE_UPS = 8
CARD_IS_FULL = "The graphics card has too little free memory. Free some, or choose the CPU."


def choose_device(name: str, feedback: Feedback) -> torch.device:
    """`auto` takes a card if one works. A card that is there and does not work is always reported."""
    if name == "auto":
        name = "cuda" if _has_nvidia_card() else "mps" if torch.backends.mps.is_available() else "cpu"
        if problem := _problem(name):
            feedback.warning(f"The graphics card cannot be used, so this runs on the CPU: {problem}")
            name = "cpu"
    elif problem := _problem(name):
        raise AftermapError(f"The device {name} cannot be used: {problem}")
    return torch.device(name)


def fastest_dtype(device: torch.device) -> torch.dtype:
    if device.type != "cpu":
        return torch.float16
    # Elsewhere bfloat16 is emulated, and slower than float32.
    native = torch.cpu.get_capabilities()
    return torch.bfloat16 if native.get("avx512_bf16") or native.get("amx_bf16") else torch.float32


def _has_nvidia_card() -> bool:
    hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    return torch.cuda.is_available() or (shutil.which("nvidia-smi") is not None and not hidden)


def _problem(name: str) -> str | None:
    """Only running a kernel shows a driver that is too old, or a card that this torch was not built for."""
    try:
        torch.nn.functional.conv2d(*torch.ones(2, 1, 1, 3, 3, device=name)).item()
    except (RuntimeError, AssertionError) as error:
        return str(error).partition("\n")[0]
    return None


class Predictor:
    """Call it with one tile's RGB bytes, from any thread, to get the network's maps. The model is left as it was."""

    def __init__(self, model: Model, device: torch.device, float32: bool = False) -> None:
        self.model, self.float32 = model, float32
        self.card, self.stride, self.device = model.card, model.network.stride, device
        self.dtype = torch.float32 if float32 else fastest_dtype(device)
        self.network = copy.deepcopy(model.network).eval().requires_grad_(False)
        fold_batch_norms(self.network)
        self.network.to(device, self.dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
        if device.type == "cpu" and torch.backends.cpu.get_cpu_capability().startswith("AVX"):
            pack_convolutions(self.network)
        self.batch = 1 if device.type == "cpu" else MAX_BATCH
        self._waiting: list[tuple[np.ndarray, Future[tuple[np.ndarray, ...]]]] = []
        self._turn = threading.Lock()

    @property
    def description(self) -> str:
        name = torch.cuda.get_device_name(self.device) if self.device.type == "cuda" else self.device.type.upper()
        return f"{name}, {str(self.dtype).removeprefix('torch.')}"

    @cached_property
    def digest(self) -> str:
        return self.model.digest()

    def __call__(self, pixels: np.ndarray) -> tuple[np.ndarray, ...]:
        return self._run([pixels])[0] if self.device.type == "cpu" else self.batched(pixels)

    @property
    def inspect(self) -> Inspect | None:
        return None if self.network.inspector is None else partial(self._inspect, self.network.inspector)

    @torch.inference_mode()
    def _inspect(
        self, inspector: Inspector, close_ups: Iterable[tuple[np.ndarray, np.ndarray]]
    ) -> tuple[np.ndarray, np.ndarray]:
        on_cpu, answers, close_ups = self.device.type == "cpu", [], iter(close_ups)
        size = CLOSE_UPS * self.batch
        while group := list(islice(close_ups, size)):
            # Every other size of batch would need kernels of its own.
            pixels, covers = map(np.stack, zip(*group, *group[:1] * (size - len(group)), strict=True))
            with nullcontext() if on_cpu else self._alone():
                cells = inspector(normalise(torch.from_numpy(pixels).to(self.device), self.dtype)).cpu()
            classes, presence = pooled(cells, torch.from_numpy(covers))
            answers.append((classes.softmax(1)[: len(group)].numpy(), presence.sigmoid()[: len(group)].numpy()))
        probabilities, presences = map(np.concatenate, zip(*answers, strict=True))
        return probabilities, presences

    @contextmanager
    def _alone(self) -> Iterator[None]:
        with self._turn:
            try:
                yield
            except torch.OutOfMemoryError as error:
                raise AftermapError(CARD_IS_FULL) from error

    def grad_cam(self, pixels: np.ndarray) -> np.ndarray:
        """One tile at a time: gradients need full precision, and every feature map kept."""
        with self._alone():
            image = normalise(torch.from_numpy(pixels[None]).to(self.device))
            return grad_cam(self._differentiable, image).cpu().numpy()

    @cached_property
    def _differentiable(self) -> Network:
        network = copy.deepcopy(self.model.network).eval().requires_grad_(False)
        fold_batch_norms(network)
        return network.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def batched(self, pixels: np.ndarray) -> tuple[np.ndarray, ...]:
        """Tiles queue while the card is busy, and whichever thread gets it next runs them together."""
        answer: Future[tuple[np.ndarray, ...]] = Future()
        self._waiting.append((pixels, answer))
        while not answer.done():
            with self._turn:
                if not answer.done():
                    self._run_waiting()
        return answer.result()

    def _run_waiting(self) -> None:
        shape = self._waiting[0][0].shape
        chosen = [index for index, (pixels, _) in enumerate(self._waiting[:]) if pixels.shape == shape][: self.batch]
        outcomes: list[tuple[np.ndarray, ...] | Exception]
        try:
            outcomes = [*self._run([self._waiting[index][0] for index in chosen])]
        except torch.OutOfMemoryError:
            if len(chosen) > 1:
                self.batch = len(chosen) // 2
                return
            outcomes = [AftermapError(CARD_IS_FULL)]
        except Exception as error:
            outcomes = [error] * len(chosen)
        for index, outcome in zip(reversed(chosen), reversed(outcomes), strict=True):
            _, answer = self._waiting.pop(index)
            if isinstance(outcome, Exception):
                answer.set_exception(outcome)
            else:
                answer.set_result(outcome)

    @torch.inference_mode()
    def _run(self, tiles: list[np.ndarray]) -> list[tuple[np.ndarray, ...]]:
        # Only bytes cross to the card and back.
        batch = torch.empty((len(tiles), *tiles[0].shape), dtype=torch.uint8, pin_memory=self.device.type == "cuda")
        np.stack(tiles, out=batch.numpy())
        maps = self.network.maps(normalise(batch.to(self.device, non_blocking=True), self.dtype))
        return list(zip(*(values.cpu().numpy() for values in maps), strict=True))


def load_predictor(model: str | None, task: str, device: torch.device, float32: bool = False) -> Predictor:
    """Kept warm between runs, until the model's file changes."""
    path = model_path(model or task)
    return _warm_predictor(path.resolve(), path.stat().st_mtime_ns, task, device, float32)


@lru_cache(maxsize=3)
def _warm_predictor(path: Path, _changed: int, task: str, device: torch.device, float32: bool) -> Predictor:
    return Predictor(load_model(str(path), task), device, float32)
