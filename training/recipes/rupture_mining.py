"""Shows the network again the ground on which it raised false alarms. Such ground is rare, and surveys are vast."""

from collections import deque
from dataclasses import replace

import cv2
import numpy as np
from torch import Tensor

from ..cracks.mix import ROAD_SHARE, RuptureMix, Scene
from ..cracks.targets import crack_loss

REPLAYED_SHARE = 0.2
REMEMBERED_SCENES = 1500
FEWEST_SCENES = 100
# A batch's worst scene is kept if this many pixels away from any crack have a logit above this.
ALARM_PIXELS = 25
ALARM_LOGIT = -1.0


class Miner:
    """`sample` and `loss` go to `fit` together: the loss sees how each of the batch's scenes fared."""

    def __init__(self, mix: RuptureMix) -> None:
        self.mix = mix
        self.hard: deque[Scene] = deque(maxlen=REMEMBERED_SCENES)
        # A scene that was replayed is not kept again, or the few that are truly cracked would take over.
        self.fresh: list[Scene | None] = []

    def sample(self, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        choice, fresh = rng.random(), None
        if choice < ROAD_SHARE:
            crop = self.mix.road(rng)
        elif choice > 1 - REPLAYED_SHARE and len(self.hard) >= FEWEST_SCENES:
            crop = self.mix.cracked(_turned(self.hard[rng.integers(len(self.hard))], rng), rng)
        else:
            fresh = self.mix.scene(rng)
            crop = self.mix.cracked(fresh, rng)
        self.fresh.append(fresh)
        return self.mix.finished(crop, rng)

    def loss(self, logits: Tensor, cracks: Tensor, known: Tensor) -> Tensor:
        alarms = ((logits.detach()[:, 0] > ALARM_LOGIT) & known).cpu().numpy()
        counts = [
            _false_pixels(alarm, truth) if scene else 0
            for scene, alarm, truth in zip(self.fresh, alarms, cracks.cpu().numpy(), strict=True)
        ]
        if (worst := self.fresh[int(np.argmax(counts))]) and max(counts) >= ALARM_PIXELS:
            self.hard.append(replace(worst, cracked=worst.cracked * 0.7))
        self.fresh.clear()
        return crack_loss(logits, cracks, known)


def _false_pixels(alarm: np.ndarray, cracks: np.ndarray) -> int:
    near = cv2.dilate(cracks.view(np.uint8), np.ones((15, 15), np.uint8)).view(bool)
    return int(np.count_nonzero(alarm & ~near))


def _turned(scene: Scene, rng: np.random.Generator) -> Scene:
    turns, step = int(rng.integers(4)), rng.choice([-1, 1])
    planes = {
        name: np.ascontiguousarray(np.rot90(getattr(scene.crop, name), turns)[::step])
        for name in ("pixels", "valid", "known", "objects")
    }
    return replace(scene, crop=replace(scene.crop, **planes))
