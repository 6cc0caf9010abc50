"""What goes into a comparison and what comes out of it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

MISS, FALSE_ALARM, WRONG_GRADE = "miss", "false alarm", "wrong grade"
# The headlines that stand in when the reference holds no object.
FEWER_IS_BETTER = ("found", "rejected_found", "false_metres")


@dataclass(frozen=True)
class Found:
    """A result's objects. `kinds` are class numbers, or UNGRADED."""

    shapes: np.ndarray
    kinds: np.ndarray
    confidence: np.ndarray

    def select(self, chosen: np.ndarray) -> "Found":
        return Found(self.shapes[chosen], self.kinds[chosen], self.confidence[chosen])


@dataclass(frozen=True)
class Mistake:
    """Objects that are wrong in one way, with the reference's class and the result's for each."""

    error: str
    shapes: np.ndarray
    true: np.ndarray | None = None
    said: np.ndarray | None = None
    confidence: np.ndarray | None = None


@dataclass(frozen=True)
class Comparison:
    # A figure that the data leaves undefined is left out.
    scores: dict[str, float]
    # The one score that says most.
    headline: str
    mistakes: list[Mistake] = field(default_factory=list)
    # Tables and curves, as they go into JSON.
    details: dict[str, Any] = field(default_factory=dict)


def share(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0


def harmonic_mean(precision: float, recall: float) -> float:
    return share(2 * precision * recall, precision + recall)


def kappa(confusion: np.ndarray) -> float | None:
    """Cohen's kappa. It is undefined when chance alone would agree on everything."""
    shares = confusion / (confusion.sum() or 1)
    chance = shares.sum(0) @ shares.sum(1)
    return float((shares.trace() - chance) / (1 - chance)) if confusion.sum() > 0 and chance < 1 - 1e-12 else None


def defined(scores: dict[str, Any]) -> dict[str, float]:
    return {name: float(value) for name, value in scores.items() if value is not None}
