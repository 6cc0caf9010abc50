"""ResNet-50, giving C2 to C5."""

from typing import cast

import timm
from torch import nn

from .deformable import Deformable

ENCODER = "resnet50.a1_in1k"
STRIDES, WIDTHS = (4, 8, 16, 32), (256, 512, 1024, 2048)
# The paper counts the stem as stage 1, so these are its stages 3 to 5.
DEFORMED = ("layer2", "layer3", "layer4")
GENERIC = ("conv1", "bn1", "layer1")


def backbone(deformable: bool, pretrained: bool) -> nn.Module:
    resnet = timm.create_model(ENCODER, pretrained=pretrained, features_only=True, out_indices=(1, 2, 3, 4))
    for stage in DEFORMED if deformable else ():
        for block in resnet.get_submodule(stage).children():
            block.conv2 = Deformable(cast(nn.Conv2d, block.conv2))
    # ImageNet's edges and textures serve as they are, and these are the dearest layers to train.
    for stage in GENERIC if pretrained else ():
        resnet.get_submodule(stage).requires_grad_(False)
    return resnet
