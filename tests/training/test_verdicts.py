import numpy as np
import pytest
import torch

from aftermap.schema import BUILDINGS, GRADES
from aftermap.training.labels.statements import Labels
from aftermap.training.metrics.comparison import Comparison
from aftermap.training.tuning.checks import Check
from aftermap.training.tuning.starts import from_parent


def scored(headline, value, found=50):
    return Comparison({"found": found, "reference": 50, headline: value}, headline)


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        (scored("map50", 0.5), scored("map50", 0.6), "improved the model"),
        (scored("map50", 0.5), scored("map50", 0.495), "made no difference"),
        (scored("map50", 0.5), scored("map50", 0.4), "made the model worse"),
        (scored("rejected_found", 2), scored("rejected_found", 5), "made the model worse"),
        (scored("mean_f1", 0.5), scored("mean_f1", 0.9, found=400), "look at its map"),
        (None, None, "unchecked"),
    ],
)
def test_the_verdict(before, after, words):
    check = Check(before, after)
    assert words in check.verdict
    assert check.worse == ("worse" in words)


def test_the_careful_outcome_lies_halfway_back_to_the_parent():
    start = from_parent(None, Labels(BUILDINGS, GRADES, np.empty(0, object), np.empty(0, int)))
    with torch.no_grad():
        next(start.model.network.parameters()).add_(1)
    earlier, careful, bold = (next(model.network.parameters()) for model in (start.parent, *start.outcomes()))
    assert torch.allclose(careful, earlier + 0.5)
    assert torch.allclose(bold, earlier + 1)
