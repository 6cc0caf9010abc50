import numpy as np
import pytest
import shapely
import torch
from torch.nn.functional import grid_sample

from aftermap.cards import Card
from aftermap.engine.buildings import Buildings
from aftermap.engine.tasks import Tile
from aftermap.models.instances import Instances, paint, snapped, suppress
from aftermap.models.sampling import FeatureTable
from aftermap.schema import GRADES

HALO, SIDE = Buildings.halo, 128
CARD = Card("test", "1", "buildings", "yangbi", list(GRADES), [0.2, 0.25], 0.55)


def mapped(*houses, confidence=0):
    """Each is a box, a score and a grade's number. Gives the outlines from west to east, and their fields."""
    boxes, scores, grades = map(torch.tensor, zip(*houses, strict=True))
    masks = [np.full((8, 8), 9, np.float32) for _ in houses]
    side = SIDE + 2 * HALO
    maps = paint(Instances(boxes + HALO, scores.logit(), 9.0 * torch.eye(4)[grades], masks), side, side)
    tile = Tile(np.zeros((side, side, 3), np.uint8), np.ones((side, side), bool), -HALO, -HALO, HALO)
    objects, _ = Buildings(CARD, 0.2, confidence).find(tile, maps)
    order = np.argsort(shapely.bounds(objects.geometries)[:, 0])
    return objects.geometries[order], {name: values[order].tolist() for name, values in objects.fields.items()}


def test_neighbours_keep_their_own_outline_grade_and_rank():
    houses = [((40, 20, 70, 60), 0.95, 3), ((10, 20, 40, 60), 0.6, 0), ((70, 20, 100, 60), 0.3, 2)]
    shapes, fields = mapped(*houses)
    assert fields["damage"] == ["intact", "collapsed", "severe"]
    west, middle, east = fields["confidence"]
    assert middle - 0.1 > west > east + 0.1
    for shape, box in zip(shapes, sorted(box for box, _, _ in houses), strict=True):
        assert shape.intersection(shapely.box(*box)).area / shape.union(shapely.box(*box)).area > 0.8


def test_a_repeat_of_a_better_instance_leaves_no_sliver():
    shapes, fields = mapped(((10, 20, 60, 60), 0.9, 1), ((30, 20, 80, 60), 0.8, 3))
    assert fields["damage"] == ["slight"]
    assert shapes[0].bounds == pytest.approx((10, 20, 60, 60), abs=1)


def test_an_uncalibrated_model_leaves_faint_instances_out():
    _, fields = mapped(((10, 20, 40, 60), 0.7, 0), ((70, 20, 100, 60), 0.1, 1), confidence=None)
    assert fields["damage"] == ["intact"]


def test_suppression_keeps_the_best_of_each_building():
    boxes = torch.tensor([(0, 0, 10, 10), (0, 0, 10, 11), (0, 0, 10, 20), (50, 50, 60, 60)]).float()
    assert suppress(boxes, torch.tensor([1.0, 2, 0, -9]), 0.7, 64 * 64).tolist() == [1, 2]


def test_boxes_are_never_empty_or_outside_the_image():
    boxes = torch.tensor([(5.0, 5, 14, 9), (-9, -9, -3, 200), (70, 40, 90, 50)])
    assert snapped(boxes, 4, 32, 64).tolist() == [[4, 4, 16, 12], [0, 0, 4, 32], [60, 28, 64, 32]]


def test_samples_are_bilinear_at_every_level():
    torch.manual_seed(0)
    levels, points = [torch.randn(2, 3, 8, 12), torch.randn(2, 3, 4, 6)], torch.rand(4, 50, 2) * 60 - 8
    images, chosen = torch.tensor([0, 1, 0, 1]), torch.tensor([0, 0, 1, 1])
    samples = FeatureTable.of(levels, [4, 8]).at(points, images, chosen)
    for own, at, image, level in zip(samples, points, images, chosen, strict=True):
        grid = (at / torch.tensor([24, 16]) - 1)[None, None]
        expected = grid_sample(levels[level][image][None], grid, align_corners=False)[0, :, 0].T
        torch.testing.assert_close(own, expected, atol=1e-4, rtol=0)
