"""Chooses a rupture model's thresholds, and calibrates its confidence, on scenes that it was not trained on."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from ...engine.crack_evidence import Settings, evidence
from ...engine.ruptures import pieces_in, trimmed, whole_lines
from ...engine.tasks import Predict, Tile
from ..loop import Sampler

# A false line sends someone into the field, while a missed one usually lies beside others that were found.
FALSE_COST = 3
# A point this many pixels from a crack is on it.
TOLERANCE = 4
# Pixels of false line allowed in a megapixel without cracks: 10 m per hectare in 3 cm imagery.
ALLOWED_ALARMS = 30
EVEN_ODDS = 0.5

Levels = tuple[float, float]
Row = tuple[np.ndarray, int, float, bool]


@dataclass(frozen=True)
class Trial:
    """The lines that one floor and tip gave, and the megapixels of the scenes without cracks."""

    floor: float
    tip: float
    evidence: np.ndarray
    lengths: np.ndarray
    # The share of each line that lies on a crack, and whether its scene had none at all.
    truth: np.ndarray
    on_sound_ground: np.ndarray
    sound_megapixels: float

    def settings(self) -> Settings:
        weights = _logistic_fit(self.evidence, self.truth)
        confidence = expit(self.evidence @ weights)
        allowed = ALLOWED_ALARMS * self.sound_megapixels
        thresholds = np.arange(EVEN_ODDS, 1, 0.01).round(2)
        quiet = (at for at in thresholds if self.lengths[self.on_sound_ground & (confidence >= at)].sum() <= allowed)
        return Settings(self.floor, self.tip, float(next(quiet, thresholds[-1])), tuple(weights.round(3).tolist()))

    def worth(self, settings: Settings) -> float:
        """The length of true line that these settings keep, less the cost of the false line."""
        kept = expit(self.evidence @ settings.weights) >= settings.confidence
        return float(self.lengths[kept] @ (self.truth[kept] - FALSE_COST * (1 - self.truth[kept])))

    def calibration_error(self, settings: Settings) -> float:
        """The mean gap between confidence and truth, over ten bands of confidence."""
        confidence = expit(self.evidence @ settings.weights)
        return float(
            np.abs(np.bincount((confidence * 10).astype(int), confidence - self.truth)).sum() / len(confidence)
        )


def best_settings(trials: list[Trial]) -> Settings:
    return max(trials, key=lambda trial: trial.worth(trial.settings())).settings()


def run_trials(predict: Predict, sample: Sampler, scenes: int, seed: int, levels: tuple[Levels, ...]) -> list[Trial]:
    rng = np.random.default_rng(seed)
    rows: dict[Levels, list[Row]] = {pair: [] for pair in levels}
    sound_megapixels = 0.0
    for _ in range(scenes):
        pixels, cracks, known = sample(rng)
        # A line on a crack that was too faint to be asked for is no false line.
        cracks = cracks | (~known & pixels.any(2))
        tile, sound = Tile(pixels, pixels.max(2) > 0, 0, 0, 0), not cracks.any()
        probability = predict(pixels)[0][..., 0]
        near = cv2.dilate(cracks.view(np.uint8), np.ones((2 * TOLERANCE - 1,) * 2, np.uint8))
        sound_megapixels += sound * np.count_nonzero(tile.valid) / 1e6
        lines = {floor: whole_lines(pieces_in(tile, probability, floor), np.inf)[0] for floor in dict(levels)}
        for floor, tip in levels:
            for points in trimmed(lines[floor], tip):
                x, y = points[:, :2].astype(int).T
                rows[floor, tip].append((evidence(points), len(points), near[y, x].mean(), sound))
    return [_trial(pair, found, sound_megapixels) for pair, found in rows.items()]


def _trial(levels: Levels, lines: list[Row], sound_megapixels: float) -> Trial:
    terms, lengths, truth, sound = (np.array(column) for column in zip(*lines, strict=True))
    return Trial(*levels, terms, lengths, truth, sound, sound_megapixels)


def _logistic_fit(terms: np.ndarray, truth: np.ndarray) -> np.ndarray:
    def loss(weights: np.ndarray) -> float:
        logits = terms @ weights
        return float(0.01 * weights @ weights - truth @ log_expit(logits) - (1 - truth) @ log_expit(-logits))

    return np.asarray(minimize(loss, np.zeros(terms.shape[1])).x)
