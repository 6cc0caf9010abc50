from collections import Counter

import numpy as np
import pytest

from aftermap.analysis.sampling import State, draw_order, estimates
from aftermap.schema import GRADES

# Rows are the model's grades. Columns are the true ones, and last no building at all.
ERRORS = [
    [0.9, 0.06, 0.01, 0.01, 0.02],
    [0.25, 0.55, 0.15, 0.03, 0.02],
    [0.05, 0.2, 0.5, 0.2, 0.05],
    [0, 0, 0.1, 0.8, 0.1],
]
SIZES = (600, 200, 120, 80)


def reviewed(predicted, truth, sample):
    review = "rejected" if truth is None else "confirmed" if truth == predicted else "changed"
    return State(predicted, truth or predicted, review, sample)


@pytest.mark.parametrize("chosen_when", ["never", "before", "later"])
def test_intervals_hold_the_truth_even_if_the_worst_errors_were_also_reviewed_by_choice(chosen_when):
    rng, covered, errors = np.random.default_rng(0), [], []
    for survey in range(150):
        predicted = np.repeat(GRADES, SIZES).tolist()
        outcomes = np.concatenate([rng.choice(5, size, p=row) for size, row in zip(SIZES, ERRORS, strict=True)])
        truth = [(*GRADES, None)[outcome] for outcome in outcomes]
        wrong = {i for i in range(1000) if truth[i] != predicted[i] and i % 2} if chosen_when != "never" else set()
        states = {i: State(grade, grade, "pending", "") for i, grade in enumerate(predicted)}
        states.update({i: reviewed(predicted[i], truth[i], chosen_when.replace("before", "")) for i in wrong})
        frame = {i: (state.predicted, f"{survey}-{i}") for i, state in states.items() if state.in_frame}
        states.update({i: reviewed(predicted[i], truth[i], "drawn") for i in draw_order(frame)[:120]})
        for grade, (total, low, high) in estimates(Counter(states.values()), GRADES).items():
            covered.append(low <= truth.count(grade) <= high)
            errors.append(total - truth.count(grade))
    assert 0.93 < np.mean(covered) < 0.995
    assert np.abs(np.reshape(errors, (-1, 4)).mean(axis=0)).max() < 7


def test_a_sample_without_errors_leaves_doubt_and_a_full_review_none():
    drawn, pending = reviewed("severe", "severe", "drawn"), State("severe", "severe", "pending", "")
    total, low, high = estimates({drawn: 20, pending: 980}, GRADES)["severe"]
    assert (total, round(low), high) == (1000, 842, 1000)
    states = {drawn: 20, reviewed("severe", None, "drawn"): 5, State("", "severe", "added", ""): 1}
    assert estimates(states, GRADES)["severe"] == pytest.approx((21, 21, 21))
