"""What the pipeline asks of a network, and the layers that the networks share."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from .inspector import Inspector

IMAGENET_MEAN = (123.7, 116.3, 103.5)
IMAGENET_DEVIATION = (58.4, 57.1, 57.4)


@dataclass(frozen=True)
class Verdicts:
    """What a building network decided in one image, for each of its cells or buildings."""

    # Logits: that it is a building, and of its classes.
    presence: Tensor
    classes: Tensor
    # In pixels.
    areas: Tensor


class Network(nn.Module):
    """`forward` takes normalised images and gives logits; `maps` gives what the task's objects are made from."""

    # Sides of an input are multiples of this.
    stride = 32
    # The largest side of a block that it is given. A network with heavy feature maps asks for less.
    block = 1536
    # How many blocks a CPU may have under way, each with its feature maps. Further cores share the work within them.
    blocks_at_once = 8

    def __init__(self) -> None:
        super().__init__()
        self.inspector: Inspector | None = None

    def maps(self, images: Tensor) -> tuple[Tensor, ...]:
        """Probabilities as bytes, each map shaped (batch, rows, columns, channels) at a stride of its own."""
        raise NotImplementedError

    def encode(self, images: Tensor) -> list[Tensor]:
        """The first half of a building network. Grad-CAM weighs these feature maps."""
        raise NotImplementedError

    def verdicts(self, levels: list[Tensor]) -> Verdicts:
        """The second half, for one image."""
        raise NotImplementedError


def normalise(pixels: Tensor | np.ndarray, dtype: torch.dtype = torch.float32) -> Tensor:
    """RGB bytes shaped (batch, rows, columns, 3) as a network's input, with channels last in memory."""
    pixels = torch.as_tensor(pixels)
    # Whole rows of constants keep the arithmetic vectorised; broadcasting three values does not.
    mean, deviation = (
        torch.tensor(values, dtype=dtype, device=pixels.device).repeat(pixels.shape[2], 1)
        for values in (IMAGENET_MEAN, IMAGENET_DEVIATION)
    )
    return pixels.to(dtype).sub_(mean).div_(deviation).permute(0, 3, 1, 2)


def as_bytes(probabilities: Tensor) -> Tensor:
    return (probabilities * 255).round_().to(torch.uint8).permute(0, 2, 3, 1).contiguous()


def conv_unit(inputs: int, outputs: int, kernel: int = 3, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, dilation * (kernel // 2), dilation, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))
