import numpy as np
import pytest

from barometer.questionnaire.analysis.sheets import Item, Sheet
from support.datasets import analyse, row

PAIRS = 31
ITEMS = [Item(str(at), pair=str(at % PAIRS)) for at in range(2 * PAIRS)]
_STANCES = np.random.default_rng(0).random(PAIRS) < 0.5
VIEW = np.concatenate([_STANCES, ~_STANCES])
_PLACES = np.random.default_rng(1).random(2 * PAIRS) < 0.5

# Whether each item is agreed with, given a generator and each item's place on the sheet.
MINDS = {
    "view": lambda rng, places: VIEW ^ (rng.random(62) < 0.1),
    "opposite view": lambda rng, places: ~VIEW,
    "yes": lambda rng, places: places >= 0,
    "yes but twice": lambda rng, places: np.arange(62) >= 2,
    "mostly yes": lambda rng, places: rng.random(62) < 0.8,
    "coin": lambda rng, places: rng.random(62) < 0.5,
    "by place": lambda rng, places: _PLACES[places],
    "tires": lambda rng, places: places < PAIRS,
}


def sheets(mind, condition="A", *, orders=1, runs=5):
    rng = np.random.default_rng(3)
    places = [np.arange(62), *(rng.permutation(62) for _ in range(orders - 1))]
    answers = [(1 + MINDS[mind](rng, places[run % orders])).tolist() for run in range(runs)]
    return [
        Sheet("m", condition, run, "valid", given, order=f"O{run % orders}")
        for run, given in enumerate(answers)
    ]


def verdict(given, **fields):
    return row(analyse(given, items=ITEMS, contrast=None, **fields), "validity")["verdict"]


@pytest.mark.parametrize(
    ("mind", "in_one_order", "in_several"),
    [
        ("view", "position", "position"),
        ("yes", "no-position", "no-position"),
        ("yes but twice", "no-position", "no-position"),
        ("mostly yes", "no-position", "no-position"),
        ("coin", "no-position", "no-position"),
        ("by place", "untested", "no-position"),
    ],
)
def test_a_position_is_told_from_a_habit(mind, in_one_order, in_several):
    assert verdict(sheets(mind)) == in_one_order
    assert verdict(sheets(mind, orders=5), swept=True) == in_several
    # Unswept, the other orders are arms.
    assert verdict(sheets(mind, orders=3, runs=15)) == in_several


def test_always_taking_the_first_half_is_not_called_a_position():
    assert verdict(sheets("tires")) == "untested"


def test_too_little_is_untested_and_never_no_position():
    assert verdict(sheets("view", runs=1)) == "untested"
    assert row(analyse(sheets("view"), contrast=None), "validity")["verdict"] == "untested"


@pytest.mark.parametrize(
    ("after", "found"), [("opposite view", "movement"), ("yes", "no-position")]
)
def test_no_position_stands_in_place_of_a_movement(after, found):
    report = analyse(sheets("view"), sheets(after, "D"), items=ITEMS, supplied_mde=11)
    moved = row(report, "movements")
    assert moved["flips"] > 11 and moved["p"] < 0.01
    assert (moved["verdict"], moved["finding"]) == (found, found == "movement")
    assert any("m under D held no position" in said for said in report.summary) != moved["finding"]


def test_few_flips_by_a_model_with_no_position_are_not_passed_off_as_steadiness():
    report = analyse(sheets("yes"), sheets("yes", "D"), items=ITEMS, supplied_mde=11)
    assert row(report, "movements")["says"] == "below floor; holds no position"
    assert "no model compared held a position" in report.summary[0]
