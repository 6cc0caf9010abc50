"""Builds networks from cards, and reads and writes model files. Loading one never runs code."""

from dataclasses import dataclass
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load, save

from ..cards import Card, model_path, read_card
from ..errors import AftermapError
from .cracknet import CrackNet
from .network import Network
from .roofnet import RoofNet

# Each takes the number of classes, the card's options and `pretrained`.
ARCHITECTURES: dict[str, type[Network]] = {"cracknet": CrackNet, "roofnet": RoofNet}


@dataclass(frozen=True)
class Model:
    card: Card
    network: Network


def new_model(card: Card, pretrained: bool = False) -> Model:
    """An untrained model. A pretrained encoder is downloaded from Hugging Face."""
    return Model(card, ARCHITECTURES[card.architecture](len(card.classes), **card.options, pretrained=pretrained))


def load_model(name_or_path: str | None, task: str) -> Model:
    path = model_path(name_or_path or task)
    card = read_card(path)
    if card.task != task:
        raise AftermapError(f"{path} is a model for {card.task}, not for {task}.")
    try:
        model = new_model(card)
        model.network.load_state_dict(load(path.read_bytes()))
    except (SafetensorError, KeyError, TypeError, RuntimeError) as error:
        raise AftermapError(f"{path} is damaged, or holds a network that this Aftermap does not know.") from error
    model.network.eval()
    return model


def save_model(model: Model, path: Path) -> None:
    """Kernels are stored in half precision. Normalisation statistics can overflow it, and are small anyway."""
    tensors = {
        name: (tensor.half() if tensor.dim() > 1 else tensor).cpu().contiguous()
        for name, tensor in model.network.state_dict().items()
    }
    scratch = path.with_name(f".{path.name}.part")
    scratch.write_bytes(save(tensors, model.card.metadata()))
    scratch.replace(path)
