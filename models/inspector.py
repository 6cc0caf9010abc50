"""A second look at one building: a ConvNeXt (Liu et al. 2022) over its close-up.

It is too slow for every pixel of a survey, so it is shown only the buildings that the first network has doubts about.
"""

import timm
import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

ENCODER = "convnext_atto.d2_in1k"
# A close-up's side in pixels, and in cells of the network's output.
SIDE, CELLS = 128, 8
# The say of a cell outside the outline. Debris lies beside a building, and footprints lie off their roofs.
OUTSIDE = 0.02


class Inspector(nn.Module):
    """Gives each cell a logit for each class and for being a building at all, then as many for the say of each."""

    def __init__(self, classes: int, pretrained: bool = False) -> None:
        super().__init__()
        self.encoder = timm.create_model(
            ENCODER,
            pretrained=pretrained,
            features_only=True,
            out_indices=(2, 3),
            drop_path_rate=0.1,
            act_layer=nn.GELU,
        )
        for name, weight in self.encoder.named_parameters():
            # On a CPU the gradients of these few weights would take a third of the time.
            weight.requires_grad = "conv_dw" not in name
        self.norm = timm.layers.LayerNorm2d(160 + 320)
        self.head = nn.Sequential(nn.Conv2d(160 + 320, 256, 1), nn.GELU(), nn.Conv2d(256, 2 * (classes + 1), 1))

    def forward(self, images: Tensor) -> Tensor:
        fine, coarse = self.encoder(images)
        cells: Tensor = self.head(self.norm(torch.cat([fine, interpolate(coarse, scale_factor=2.0)], 1)))
        return cells


def pooled(cells: Tensor, cover: Tensor) -> tuple[Tensor, Tensor]:
    """The logits of the classes, and of being a building. `cover` is the share of each cell inside the outline."""
    logits, say = cells.float().flatten(2).chunk(2, 1)
    logits = (logits * (say + (cover.flatten(1)[:, None] + OUTSIDE).log()).softmax(2)).sum(2)
    return logits[:, :-1], logits[:, -1]
