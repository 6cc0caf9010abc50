"""The rupture network of the Maduo study: a trimmed VGG16 with hybrid dilations and a summed ASPP head.

The paper gives 2.54 M parameters but not the width of the head, so that width is chosen to match.
"""

from torch import Tensor, nn
from torch.nn.functional import interpolate

from .network import Network, as_bytes

HYBRID_DILATIONS = (1, 3, 5)
PYRAMID_DILATIONS = (6, 12, 18, 24)
HEAD_WIDTH = 84


class MaduoNet(Network):
    """Gives logits at stride 2, for the background and then each class. Only the first pooling halves the image.

    Without `hybrid` the third stage has plain convolutions, and without `pyramid` the head is one plain branch.
    """

    block = 512

    def __init__(self, classes: int = 1, hybrid: bool = True, pyramid: bool = True, pretrained: bool = False) -> None:
        super().__init__()
        self.features = nn.Sequential(
            *_stage(3, 64, (1, 1)),
            nn.MaxPool2d(2),
            *_stage(64, 128, (1, 1)),
            *_pool_in_place(),
            *_stage(128, 256, HYBRID_DILATIONS if hybrid else (1, 1, 1)),
            *_pool_in_place(),
        )
        dilations = PYRAMID_DILATIONS if pyramid else (1,)
        self.pyramid = nn.ModuleList(_branch(256, HEAD_WIDTH, classes + 1, dilation) for dilation in dilations)
        for module in self.modules():
            if isinstance(module, nn.Conv2d) and module.bias is not None:
                nn.init.xavier_uniform_(module.weight)
                nn.init.zeros_(module.bias)

    def forward(self, images: Tensor) -> Tensor:
        features = self.features(images)
        first, *others = (branch(features) for branch in self.pyramid)
        return sum(others, first)

    def maps(self, images: Tensor) -> tuple[Tensor]:
        cracks = self(images).float().softmax(1)[:, 1:]
        return (as_bytes(interpolate(cracks, scale_factor=2.0, mode="bilinear")),)


def _stage(inputs: int, outputs: int, dilations: tuple[int, ...]) -> list[nn.Module]:
    layers: list[nn.Module] = []
    for dilation in dilations:
        layers += [nn.Conv2d(inputs, outputs, 3, padding=dilation, dilation=dilation), nn.ReLU(inplace=True)]
        inputs = outputs
    return layers


def _pool_in_place() -> list[nn.Module]:
    return [nn.ZeroPad2d((0, 1, 0, 1)), nn.MaxPool2d(2, stride=1)]


def _branch(inputs: int, width: int, outputs: int, dilation: int) -> nn.Sequential:
    return nn.Sequential(
        *_stage(inputs, width, (dilation,)),
        nn.Dropout(),
        nn.Conv2d(width, width, 1),
        nn.ReLU(inplace=True),
        nn.Dropout(),
        nn.Conv2d(width, outputs, 1),
    )
