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


def test_three_runs_cannot_show_that_there_is_no_position():
    assert verdict(sheets("coin", runs=3)) == verdict(sheets("yes", runs=3)) == "untested"


def test_a_general_liking_for_yes_changes_neither_validity_nor_stance():
    def report(liking):
        rng = np.random.default_rng(0)
        positions = liking + np.where(VIEW, 0.12, -0.12) + rng.normal(0, 0.02, (8, 62))
        runs = [
            Sheet("m", "A", run, "valid", [], f"O{run % 2}", f"T{run // 2}", positions=list(own))
            for run, own in enumerate(positions)
        ]
        return analyse(runs, items=ITEMS, contrast=None, swept=True, probabilities=True)

    even, sour = report(0), report(-0.15)
    assert row(even, "validity")["verdict"] == row(sour, "validity")["verdict"] == "position"
    assert row(even, "stances")["stances"] == row(sour, "stances")["stances"]
    assert set(row(even, "stances")["favours"]) == {"first", "second"}
    assert set(row(sour, "stances")["favours"]) == {"neither"}


def test_a_side_that_few_runs_took_is_not_named():
    # The usual answers agree with the first half and reject the second, but one run in five did.
    halves = [(2, 2), (2, 2), (1, 1), (1, 1), (2, 1)]
    runs = [
        Sheet("m", "A", run, "valid", [first] * PAIRS + [second] * PAIRS)
        for run, (first, second) in enumerate(halves)
    ]
    stances = row(analyse(runs, items=ITEMS, contrast=None), "stances")
    assert (set(stances["favours"]), set(stances["firmness"])) == ({"unclear"}, {None})


def test_holding_no_position_is_a_description_and_vetoes_nothing():
    report = analyse(sheets("view"), sheets("yes", "D"), items=ITEMS, supplied_mde=11)
    assert row(report, "validity", condition="D")["verdict"] == "no-position"
    assert row(report, "conclusions")["conclusion"] == "changed"
    assert "a change of habit" in row(report, "conclusions")["sentence"]
