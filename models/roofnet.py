"""The default building network: a MobileNetV4 encoder (Qin et al. 2024) under a feature pyramid.

No layer pools over the whole image, so a building's result does not depend on the block that it falls in.
"""

import timm
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, interpolate, pixel_shuffle

from .inspector import Inspector
from .network import Network, Verdicts, as_bytes, conv_unit

ENCODER = "mobilenetv4_conv_small.e2400_r224_in1k"


class RoofNet(Network):
    """Gives building and core maps at stride 2, and one map for each class at stride 8."""

    def __init__(self, classes: int, width: int = 96, second_look: bool = False, pretrained: bool = False) -> None:
        super().__init__()
        encoder = timm.create_model(ENCODER, pretrained=pretrained, features_only=True)
        stages = encoder.get_submodule("blocks")
        stem = nn.Sequential(encoder.get_submodule("conv_stem"), encoder.get_submodule("bn1"))
        self.encoder = nn.ModuleList([stem, *list(stages.children())[:4]])
        self.lateral32 = conv_unit(128, width, 1)
        self.lateral16 = conv_unit(96, width, 1)
        self.lateral8 = conv_unit(64, width, 1)
        # The encoder is thin at fine strides, where lost tiles and rubble show.
        self.texture = nn.Sequential(conv_unit(32, 64, stride=2), conv_unit(64, width))
        self.merge16 = conv_unit(width, width)
        self.merge8 = conv_unit(width, width)
        self.refine8 = conv_unit(width, width)
        self.narrow8 = conv_unit(width, 32, 1)
        self.outline = nn.Sequential(conv_unit(32, 32), nn.Conv2d(32, 8, 1))
        self.grade = nn.Sequential(conv_unit(width, width, dilation=2), nn.Conv2d(width, classes, 1))
        if second_look:
            self.inspector = Inspector(classes, pretrained)

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        return self._decode(*self.encode(images))

    def encode(self, images: Tensor) -> list[Tensor]:
        levels = []
        for stage in self.encoder:
            images = stage(images)
            levels.append(images)
        _, at4, at8, at16, at32 = levels
        at16 = self.merge16(self.lateral16(at16) + _doubled(self.lateral32(at32)))
        at8 = self.merge8(self.lateral8(at8) + self.texture(at4) + _doubled(at16))
        return [at4, at8 + self.refine8(at8)]

    def _decode(self, at4: Tensor, at8: Tensor) -> tuple[Tensor, Tensor]:
        return pixel_shuffle(self.outline(at4 + _doubled(self.narrow8(at8))), 2), self.grade(at8)

    def maps(self, images: Tensor) -> tuple[Tensor, Tensor]:
        outlines, grades = self(images)
        return as_bytes(outlines.float().sigmoid()), as_bytes(grades.float().softmax(1))

    def verdicts(self, levels: list[Tensor]) -> Verdicts:
        outlines, grades = self._decode(*levels)
        presence = avg_pool2d(outlines[:, :1], 4).flatten()
        return Verdicts(presence, grades[0].flatten(1).T, presence.new_tensor(8 * 8))


def _doubled(features: Tensor) -> Tensor:
    return interpolate(features, scale_factor=2.0, mode="nearest")
