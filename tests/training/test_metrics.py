import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from aftermap.engine.feedback import Feedback
from aftermap.schema import BUILDINGS, GRADES, RUPTURES
from aftermap.training.cells import cells_touching, squares
from aftermap.training.labels.statements import BACKGROUND, NOWHERE, UNKNOWN, Labels
from aftermap.training.metrics.comparison import Found, kappa
from aftermap.training.metrics.pixels import compare_pixels
from aftermap.training.metrics.scoring import compare
from aftermap.training.surveys import UNGRADED


def house(x, side=10):
    return shapely.box(x, 0, x + side, side)


def line(start, end, y=0):
    return shapely.LineString([(start, y), (end, y)])


def found(*rows):
    """Each row is a shape, its kind and its confidence."""
    shapes, kinds, confidence = zip(*rows, strict=True) if rows else ((), (), ())
    return Found(np.array(shapes, object), np.array(kinds, int), np.array(confidence, float))


def labels(*rows, task=BUILDINGS, complete=None):
    shapes, kinds = zip(*rows, strict=True) if rows else ((), ())
    return Labels(task, GRADES, np.array(shapes, object), np.array(kinds, int), complete)


def errors(comparison):
    return {mistake.error: len(mistake.shapes) for mistake in comparison.mistakes}


def test_average_precision_follows_the_ranking():
    truth = labels((house(0), 0), (house(20), 0), (house(40), 0), (house(60), 0))
    result = found((house(20), 0, 0.5), (house(100), 0, 0.8), (house(0), 0, 0.9), (house(0), 0, 0.4))
    comparison = compare(result, truth, 0)
    assert comparison.scores["map50"] == pytest.approx((1 + 2 / 3) / 4)
    assert comparison.scores["building_f1"] == 0.5
    assert errors(comparison) == {"miss": 2, "wrong grade": 0, "false alarm": 2}


def test_masks_and_boxes_are_matched_apart():
    # Against the square, this has an IoU of 0.62, and its box one of 1.
    cut = shapely.Polygon([(0, 0), (10, 0), (10, 10), (0, 2.4)])
    scores = compare(found((cut, 3, 1)), labels((house(0), 3)), 0).scores
    assert [scores[name] for name in ("map50", "map75", "map", "box_map")] == pytest.approx([1, 0, 0.3, 1])


def test_each_size_is_scored_alone():
    truth = labels((house(0, 5), 0), (house(20, 10), 0), (house(50, 30), 0))
    sizes = compare(found((house(0, 5), 0, 0.5), (house(50, 30), 0, 0.9), (house(200, 5), 0, 0.7)), truth, 0).details[
        "mask"
    ]["sizes"]
    assert {name: row["ap50"] for name, row in sizes.items()} == {"small": 0.5, "medium": 0, "large": 1}


def test_the_confusion_matrix_holds_misses_and_false_alarms():
    truth = labels((house(0), 0), (house(20), 3), (house(40), 3), (house(60), 1))
    comparison = compare(found((house(0), 0, 1), (house(20), 3, 1), (house(40), 0, 1), (house(90), 3, 1)), truth, 0)
    assert comparison.details["confusion"] == [
        [1, 0, 0, 0, 0],
        [0, 0, 0, 0, 1],
        [0] * 5,
        [1, 0, 0, 1, 0],
        [0, 0, 0, 1, 0],
    ]
    assert comparison.scores["collapsed_f1"] == 0.5
    assert comparison.scores["kappa"] == pytest.approx(0.4)


def test_kappa_is_undefined_for_one_class():
    assert kappa(np.array([[5, 0], [0, 0]])) is None
    assert kappa(np.array([[20, 5], [10, 15]])) == pytest.approx(0.4)


def test_what_nobody_judged_counts_neither_way():
    truth = labels((house(0), 0), (house(20), UNGRADED), (house(40), UNKNOWN))
    scores = compare(found((house(0), 0, 0.1), (house(20), 0, 0.9), (house(40), 0, 0.9)), truth, 0).scores
    assert scores["map50"] == scores["building_f1"] == scores["grade_accuracy"] == 1


def test_partial_labels_forgive_offsets_and_unlabelled_buildings_but_not_rejected_ones():
    truth = labels((house(0), 3), (house(20), 0), (house(40), BACKGROUND), complete=NOWHERE)
    comparison = compare(found((house(5), 3, 1), (house(27), 0, 1), (house(40), 3, 1), (house(90), 3, 1)), truth, 0)
    assert comparison.scores["buildings_seen"] == 0.5
    assert comparison.scores["collapsed_f1"] == pytest.approx(2 / 3)
    assert errors(comparison) == {"miss": 1, "wrong grade": 0, "false alarm": 1}


@pytest.mark.parametrize("complete", [None, NOWHERE])
@pytest.mark.parametrize(("task", "shape"), [(BUILDINGS, house(0)), (RUPTURES, line(0, 5))])
def test_either_layer_may_be_empty(task, shape, complete):
    missed = compare(found(), labels((shape, 0), task=task, complete=complete), 0.1)
    assert missed.scores[missed.headline] == 0
    alarmed = compare(found((shape, 0, 1)), labels((shape, BACKGROUND), task=task, complete=complete), 0.1)
    assert alarmed.scores[alarmed.headline] == (1 if task == BUILDINGS else 5)


def test_lines_are_scored_by_length_and_copies_count_once():
    truth = labels((line(0, 10), 0), task=RUPTURES)
    comparison = compare(found((line(0, 6, 0.1), 0, 1), (line(0, 6, 0.1), 0, 1), (line(0, 2, 0.3), 0, 1)), truth, 0.15)
    assert [comparison.scores[name] for name in ("precision", "recall", "length_ratio")] == pytest.approx(
        [0.75, 0.6, 1.4]
    )
    assert [shapely.length(mistake.shapes).sum() for mistake in comparison.mistakes] == pytest.approx([4, 2])


def test_pixel_scores_and_the_curve():
    result = found((house(5), 0, 0.9), (house(500), 0, 0.2))
    scores, details = compare_pixels(result, np.array([house(0)]), 1100, 0.2, Feedback())
    assert scores["pixel_f1"] == pytest.approx(1 / 3)
    assert scores["pixel_miou"] == pytest.approx((50 / 250 + 850 / 1050) / 2)
    assert details["roc"]["false_positive_rate"] == pytest.approx([0, 0.05, 0.15, 1])
    assert details["roc"]["true_positive_rate"] == pytest.approx([0, 0.5, 0.5, 1])


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(-90, 90), st.integers(-90, 90)), min_size=2, max_size=5))
def test_cells_are_those_that_a_search_of_all_finds(points):
    shape = shapely.LineString(np.add(points, 0.37)).buffer(0.1)
    every = np.array([(x, y) for y in range(-14, 14) for x in range(-14, 14)])
    assert cells_touching(np.array([shape]), 7).tolist() == every[shapely.intersects(squares(every, 7), shape)].tolist()
