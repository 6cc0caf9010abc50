"""Builds networks from cards, and reads and writes model files. Loading one never runs code."""

import hashlib
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor
from torch.overrides import TorchFunctionMode

from ..cards import METADATA_KEY, Card, model_path, read_card
from ..errors import AftermapError
from .cracknet import CrackNet
from .luding.network import Luding
from .maduo import MaduoNet
from .network import Network
from .roofnet import RoofNet
from .yangbi.network import Yangbi

# Each takes the number of classes, the card's options and `pretrained`.
ARCHITECTURES: dict[str, Callable[..., Network]] = {
    "cracknet": CrackNet,
    "maduo": MaduoNet,
    "roofnet": RoofNet,
    "yangbi": Yangbi,
    "luding": Luding,
}
CHECKSUM_KEY = "crc32"
DRAWS = (Tensor.uniform_, Tensor.normal_, Tensor.erfinv_, Tensor.mul_, Tensor.add_, Tensor.clamp_)


@dataclass(frozen=True)
class Model:
    card: Card
    network: Network

    def digest(self) -> str:
        """Tells this card and these weights from any others."""
        digest = hashlib.sha256(repr(self.card).encode())
        for tensor in self.network.state_dict().values():
            digest.update(tensor.contiguous().numpy().data)
        return digest.hexdigest()


class _Uninitialised(TorchFunctionMode):
    """Skips the drawing of random weights, which would take a third of the time of loading."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return args[0] if func in DRAWS else func(*args, **kwargs or {})


def new_model(card: Card, pretrained: bool = False) -> Model:
    """An untrained model. A pretrained encoder is downloaded from Hugging Face."""
    return Model(card, ARCHITECTURES[card.architecture](len(card.classes), **card.options, pretrained=pretrained))


def load_model(name_or_path: str | None, task: str) -> Model:
    path = model_path(name_or_path or task)
    card = read_card(path)
    if card.task != task:
        raise AftermapError(f"{path} is a model for {card.task}, not for {task}.")
    tensors = _read_tensors(path)
    try:
        # Without memory of its own, so that a card cannot ask for more than its file holds.
        with torch.device("meta"), _Uninitialised():
            model = new_model(card)
        model.network.load_state_dict(tensors, assign=True)
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise AftermapError(f"{path} holds a network that this Aftermap does not know.") from error
    model.network.float().eval()
    return model


def save_model(model: Model, path: Path) -> None:
    """Kernels are stored in half precision. Normalisation statistics can overflow it, and are small anyway."""
    tensors = {
        name: (tensor.half() if tensor.dim() > 1 else tensor).cpu().contiguous()
        for name, tensor in model.network.state_dict().items()
    }
    scratch = path.with_name(f".{path.name}.part")
    metadata = model.card.metadata()
    scratch.write_bytes(save(tensors, metadata | {CHECKSUM_KEY: _checksum(tensors, metadata)}))
    scratch.replace(path)


def _read_tensors(path: Path) -> dict[str, Tensor]:
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata()
            # Copied, or the file would stay mapped and could not be replaced on Windows.
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
    except SafetensorError as error:
        raise AftermapError(f"{path} is damaged: {error}.") from error
    if metadata.get(CHECKSUM_KEY) != _checksum(tensors, metadata):
        raise AftermapError(f"{path} is damaged: its contents do not match its checksum.")
    return tensors


def _checksum(tensors: dict[str, Tensor], metadata: dict[str, str]) -> str:
    """The format has none of its own, and damaged weights would give a plausible, wrong map."""
    crc = zlib.crc32(metadata[METADATA_KEY].encode())
    for name in sorted(tensors):
        crc = zlib.crc32(tensors[name].flatten().view(torch.uint8).numpy().data, crc)
    return f"{crc:08x}"
