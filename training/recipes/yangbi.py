"""Trains, calibrates and scores the improved YOLOv5s-Seg: python -m aftermap.training.recipes.yangbi DATA"""

from functools import partial

import torch

from ..loop import Plan
from .instance_cards import Paper
from .instances import Recipe, parse, run

PAPER = Paper(
    "yangbi",
    "The improved YOLOv5s-Seg of the Yangbi study, from random weights.",
    switches=("mlca", "asf"),
    credits=(
        'Network: written from the paper "An Improved Instance Segmentation Method for Fast Assessment of Damaged '
        'Buildings Based on Post-Earthquake UAV Images".',
    ),
)
# 150 epochs of 4,368 pictures. The paper names SGD, but not its rate.
SGD = partial(torch.optim.SGD, momentum=0.9, nesterov=True, weight_decay=5e-4)
RECIPE = Recipe(
    PAPER,
    frugal=Plan(batch=16, rate=2.5e-3, averaged=0.15),
    published=Plan(steps=150 * 4368 // 10, batch=10, rate=1e-2, optimiser=SGD),
    side=1024,
    brightness=0.2,
)

if __name__ == "__main__":
    run(RECIPE, parse(__doc__, RECIPE))
