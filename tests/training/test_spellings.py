import numpy as np
import pytest

from aftermap.errors import AftermapError
from aftermap.training.labels.spellings import Spellings, split_list
from aftermap.training.labels.statements import BACKGROUND, UNKNOWN
from aftermap.training.surveys import UNGRADED


@pytest.mark.parametrize(
    "values",
    [
        ["intact", "slight", "severe", "collapsed"],
        ["INTACT", " Slight ", "severe\u00a0", "\ufeffCollapse"],
        ["基本完好", "轻微破坏", "严重破坏\u3000", "倒塌"],
        ["no-damage", "Slight_Damage", "ｓｅｖｅｒｅ", "collapsed\r\0"],
    ],
)
def test_grades_are_read_however_they_were_typed(values):
    assert Spellings().kinds(values, "here").tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    "mapping", ["1=intact,2=slight,3=severe,4=collapsed", "1：基本完好，2：Slight；3＝severe; 4.0 = 倒塌"]
)
def test_numbers_follow_the_stated_mapping(mapping):
    assert Spellings(mapping=mapping).kinds([4, 3.0, "02", "１"], "here").tolist() == [3, 2, 1, 0]


def test_numbers_are_never_guessed():
    with pytest.raises(AftermapError, match=r"The field d has values .*'1', '2'.*--grades"):
        Spellings().kinds([1, 2], "The field d")


def test_only_the_unknown_value_is_named():
    with pytest.raises(AftermapError, match=r": 'moderate'\. "):
        Spellings().kinds(["intact", "moderate", "moderate"], "here")


def test_a_missing_value_is_ungraded_even_under_a_wildcard():
    assert Spellings(mapping="*=severe").kinds([None, "", np.nan, "x"], "here").tolist() == [UNGRADED] * 3 + [2]


def test_a_mapping_can_set_values_aside():
    spellings = Spellings(mapping="tree=background, ?=ignore, damage:none=ungraded")
    assert spellings.kinds(["Tree", "?", "damage:none"], "here").tolist() == [BACKGROUND, UNKNOWN, UNGRADED]


@pytest.mark.parametrize(
    ("mapping", "cause"), [("1", "value=class"), ("1=ruined", "names none of"), ("1=intact,1.0=severe", "two meanings")]
)
def test_a_bad_mapping_is_refused(mapping, cause):
    with pytest.raises(AftermapError, match=cause):
        Spellings(mapping=mapping)


def test_other_classes_replace_the_grades():
    spellings = Spellings(split_list("standing，Damaged"))
    assert spellings.kinds(["damaged", "STANDING"], "here").tolist() == [1, 0]
    with pytest.raises(AftermapError, match="'intact'"):
        spellings.kinds(["intact"], "here")


def test_classes_that_would_share_a_field_are_refused():
    with pytest.raises(AftermapError, match="first eight letters"):
        Spellings(["damaged roof", "damaged wall"])
