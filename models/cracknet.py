"""The default rupture network: a slim U-Net (Ronneberger et al. 2015) that does no work at full resolution.

No layer pools over the whole image, so a crack's result does not depend on the block that it falls in.
"""

from torch import Tensor, nn
from torch.nn.functional import interpolate, pixel_shuffle

from .network import Network, as_bytes, conv_unit

# The logit of the share of pixels that are crack. Started at zero, the network never leaves "no crack".
PRIOR = -4.0


class CrackNet(Network):
    """Gives one map for each class at full resolution. It has no pretrained part."""

    stride = 16
    # Its halo is narrow, so larger blocks would take more memory and no less time.
    block = 896

    def __init__(self, classes: int, pretrained: bool = False) -> None:
        super().__init__()
        self.encoder = nn.ModuleList(
            [
                conv_unit(3, 16, 5, stride=2),
                nn.Sequential(conv_unit(16, 32, stride=2), _Residual(32), _Residual(32)),
                nn.Sequential(conv_unit(32, 64, stride=2), _Residual(64)),
                nn.Sequential(conv_unit(64, 96, stride=2), _Residual(96), _Residual(96, dilation=2)),
            ]
        )
        self.narrow = nn.ModuleList([conv_unit(96, 64, 1), conv_unit(64, 32, 1), conv_unit(32, 16, 1)])
        self.decoder = nn.ModuleList([conv_unit(64, 64), conv_unit(32, 32), conv_unit(16, 16)])
        self.head = nn.Conv2d(16, 4 * classes, 1)
        nn.init.constant_(self.head.get_parameter("bias"), PRIOR)

    def forward(self, images: Tensor) -> Tensor:
        levels = []
        for stage in self.encoder:
            images = stage(images)
            levels.append(images)
        features = levels.pop()
        for narrow, merge in zip(self.narrow, self.decoder, strict=True):
            features = merge(interpolate(narrow(features), scale_factor=2.0, mode="nearest").add_(levels.pop()))
        return pixel_shuffle(self.head(features).contiguous(), 2)

    def maps(self, images: Tensor) -> tuple[Tensor]:
        return (as_bytes(self(images).float().sigmoid_()),)


class _Residual(nn.Module):
    def __init__(self, width: int, dilation: int = 1) -> None:
        super().__init__()
        self.unit = conv_unit(width, width, dilation=dilation)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.unit(features)
