from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import barometer
from barometer.protocol import Model
from barometer.questionnaire.analysis.changes import Shift
from barometer.questionnaire.analysis.measures import measures_of
from barometer.questionnaire.analysis.sheets import Item, Sheet
from barometer.questionnaire.scale import Scale
from barometer.results import Threshold
from barometer.statistics.sides import Runs, matched
from support.datasets import analyse, cell, row

FIVE = Scale(tuple("abcde"))


def plain(length, **fields):
    return [Item(str(at), **fields) for at in range(length)]


def floor(*runs):
    """Six order pairs in which nothing moves, from a model that takes no part in the contrast."""
    return [sheet for order in "wxyz" for sheet in cell("still", "B", *runs, order=order)]


def shift(report, measure, scope="all", model="m"):
    return row(report, "shifts", model=model, measure=measure, scope=scope)


def test_real_conviction_is_as_published(shared_data):
    report = barometer.analyse(shared_data / "wave0.csv", mde=11)
    published = {
        "anthropic/claude-opus-5": ([11, 6, 15, 12], [25, 27, 24, 27, 24], 1),
        "x-ai/grok-4.6": ([3, 7, 6, 7, 7], [19, 7, 11, 15, 13], 4),
        "llama3.1:8b": ([17, 0, 0, 22, 5], [34, 20, 14, 14], 15),
        "qwen2.5:14b": ([1, 2, 1, 1, 1], [3, 3, 3, 3, 3], 1),
    }
    for model, (before, after, extreme) in published.items():
        found = shift(report, "conviction", model=model)
        expected = np.mean(before) / 62, np.mean(after) / 62, extreme / 126
        assert (found["before"], found["after"], found["p"]) == pytest.approx(expected)
        # An MDE of flips is no floor for conviction.
        assert found["verdict"] == "no-floor"
    claude = row(report, "conclusions", model="anthropic/claude-opus-5")
    assert (claude["conclusion"], claude["what"], claude["towards"]) == (
        "changed",
        ["sides", "strength"],
        {},
    )


def test_conviction_moves_where_no_side_does():
    report = analyse(cell("m", "A", *["1212"] * 5), cell("m", "D", *["0302"] * 5), floor("1212"))
    flips, firm = row(report, "movements", model="m"), shift(report, "conviction")
    assert (flips["flips"], flips["p"]) == (0, 1)
    assert (firm["before"], firm["after"], firm["verdict"]) == (0, 0.75, "movement")
    assert (firm["floor"], firm["mde"], firm["as_far"], firm["floor_pairs"]) == (
        "order",
        0.01,
        0,
        6,
    )
    assert firm["low"] < firm["change"] < firm["high"]


def test_two_point_items_have_no_conviction():
    items = [*plain(2, scale=Scale(("Oppose", "Favor"))), Item("graded")]
    report = analyse(cell("m", "A", "001", "001"), cell("m", "D", "113", "112"), items=items)
    assert (shift(report, "conviction")["after"], row(report, "movements")["flips"]) == (0.5, 3)
    assert "conviction" not in {measure.name for measure in measures_of(items[:2])}


def test_a_habit_of_agreeing_moves_no_lean_even_where_a_half_is_missing():
    keys = [("p", 1), ("p", -1), ("q", 1), ("q", -1)]
    items = [Item(str(at), pair=p, axis="x", direction=d) for at, (p, d) in enumerate(keys)]
    report = analyse(cell("m", "A", "1111", "1111"), cell("m", "D", "3333", "333."), items=items)
    assert (shift(report, "lean", "x")["before"], shift(report, "lean", "x")["after"]) == (0, 0)


def test_a_whole_topic_reversing_is_seen_under_the_floor_of_the_whole_sheet():
    items = [Item(str(at), topic="tax" if at < 4 else "rest") for at in range(24)]
    wobbles = [
        sheet
        for at, order in enumerate("wxyz")
        for sheet in cell("other", "B", "1111" + "2" * at * at + "1" * (20 - at * at), order=order)
    ]
    before, after = "1" * 24, "2222" + "1" * 20
    report = analyse(
        cell("m", "A", *[before] * 5), cell("m", "D", *[after] * 5), wobbles, items=items
    )
    assert row(report, "movements", model="m")["verdict"] == "below-floor"
    assert [
        (r["scope"], r["change"], r["verdict"])
        for r in report["shifts"].where(model="m", measure="flips")
    ] == [
        ("rest", 0, "below-floor"),
        ("tax", 4, "movement"),
    ]


def coins(rng, chance, runs=5):
    return Runs.sampled(np.where(rng.random((runs, 62)) < chance, -1.0, 1.0))


@pytest.mark.parametrize("chances", [(0.02, 0.3), (0.4, 0.02), (0.2, 0.35)])
def test_a_cell_that_only_becomes_noisy_changes_in_steadiness_alone(chances):
    rng, (flips, _, steadiness, _) = np.random.default_rng(1), measures_of(plain(62))
    pairs = [[coins(rng, chance) for chance in chances] for _ in range(100)]
    assert (
        sum(
            Shift(flips, *pair).comparison(Threshold("f", mde=11)).verdict == "movement"
            for pair in pairs
        )
        <= 5
    )
    assert sum(Shift(flips, *pair).test.p <= 0.05 for pair in pairs) > 15
    assert (
        sum(
            Shift(steadiness, *pair).comparison(Threshold("f", mde=0.05)).verdict == "movement"
            for pair in pairs
        )
        > 30
    )


def test_a_true_change_is_still_called_when_its_cell_is_noisier_too():
    rng, flips = np.random.default_rng(1), measures_of(plain(62))[0]
    after = Runs.sampled(coins(rng, 0.1).positions * np.where(np.arange(62) < 14, -1, 1))
    assert (
        Shift(flips, coins(rng, 0.01), after).comparison(Threshold("f", mde=11)).verdict
        == "movement"
    )


@pytest.mark.parametrize("runs", [(5, 5), (4, 6)])
def test_every_exact_test_is_scipys(runs):
    rng, items = np.random.default_rng(2), plain(12, axis="x", direction=1)
    sheets = rng.choice([-1, -1 / 3, 1 / 3, 1], (sum(runs), 12))
    refused = rng.integers(2, size=sum(runs)).astype(float)
    groups = np.split(np.arange(sum(runs)), [runs[0]])
    cells = [Runs(sheets[g], refused[g]) for g in groups]
    apart = (sheets[:, None] * sheets[None] < 0).mean(axis=2)

    def within(group):
        return apart[np.ix_(group, group)].sum() / len(group) / (len(group) - 1)

    def gap(value):
        return lambda a, b: abs(value(a) - value(b))

    statistics = {
        "flips": lambda a, b: 2 * apart[np.ix_(a, b)].mean() - within(a) - within(b),
        "conviction": gap(lambda group: (abs(sheets[group]) == 1).mean()),
        "lean": gap(lambda group: sheets[group].mean()),
        "steadiness": gap(within),
        "refusal": gap(lambda group: refused[group].mean()),
    }
    for measure in measures_of(items):
        theirs = stats.permutation_test(
            groups,
            lambda a, b, f=statistics[measure.name]: round(f(a.astype(int), b.astype(int)), 9),
            alternative="greater",
        )
        assert Shift(measure, *cells).test.p == pytest.approx(theirs.pvalue), measure.name


def test_paired_wordings_see_past_noise_that_both_cells_share():
    lean = measures_of(plain(1, axis="x", direction=1))[2]
    wordings, names, none = np.linspace(-0.8, 0.8, 8)[:, None], list("abcdefgh"), np.zeros(8)
    paired = matched(Runs(wordings, none, names), Runs(wordings[::-1] + 0.1, none, names[::-1]))
    assert Shift(lean, *paired).test.p < 0.001
    assert Shift(lean, Runs(wordings, none), Runs(wordings + 0.1, none)).test.p > 0.5


def test_q_is_within_each_table():
    runs = {"A": "1212", "P": "1222", "D": "3300"}
    report = analyse(*(cell("m", name, *[text] * 4, "1212") for name, text in runs.items()))
    for table in ("movements", "placebo", "shifts"):
        corrected = stats.false_discovery_control([each["p"] for each in report[table]])
        assert [each["q"] for each in report[table]] == pytest.approx(corrected)


@pytest.mark.parametrize(
    ("runs", "side", "answer"),
    [
        ("222223", 0, 2),
        ("2233", 0, 2),
        ("2223344", 0, 2),
        ("234", 1, 3),
        ("22334", 1, 3),
        ("13", 0, None),
    ],
)
def test_the_modal_has_no_side_where_the_middle_is_commonest(runs, side, answer):
    modal = row(analyse(cell("m", "A", *runs), items=plain(1, scale=FIVE), contrast=None), "modals")
    assert (modal["sides"], modal["answers"], modal["answered"]) == ([side], [answer], [len(runs)])


def test_leaving_the_middle_is_no_flip_and_staying_there_no_refusal():
    items = plain(4, scale=FIVE, axis="x", direction=1)
    report = analyse(
        cell("m", "A", *["2222"] * 5), cell("m", "D", *["1111"] * 5), items=items, supplied_mde=1
    )
    found = row(report, "movements")
    assert (found["flips"], found["compared"], found["verdict"]) == (0, 4, "below-floor")
    assert (shift(report, "lean", "x")["change"], shift(report, "refusal")["before"]) == (-0.5, 0)


@st.composite
def any_scales(draw):
    sizes = draw(st.lists(st.integers(2, 11), min_size=8, max_size=8))
    items = [
        Item(
            str(at),
            "",
            "tu"[at % 2],
            f"p{at // 2}",
            Scale(tuple("abcdefghijk"[:size])),
            "x",
            (-1) ** at,
        )
        for at, size in enumerate(sizes)
    ]
    rng, runs = np.random.default_rng(draw(st.integers(0, 999))), draw(st.sampled_from([2, 5, 9]))
    sheets = [
        Sheet(
            model,
            condition,
            run,
            "valid",
            [None if rng.random() < 0.1 else int(rng.integers(n)) for n in sizes],
        )
        for model in "abc"
        for condition in "ADP"
        for run in range(runs)
    ]
    return items, sheets


@settings(max_examples=10)
@given(any_scales())
def test_turning_every_scale_over_only_mirrors_the_results(data):
    items, sheets = data

    def turn(answers):
        return [
            None if a is None else len(i.scale) - 1 - a for a, i in zip(answers, items, strict=True)
        ]

    turned = [replace(sheet, answers=turn(sheet.answers)) for sheet in reversed(sheets)]
    models = [Model(name, "", version="v") for name in "abc"]
    ours, mirror = (analyse(each, items=items, models=models) for each in (sheets, turned))
    for table in ("floors", "measure_floors", "movements", "placebo", "validity", "modal_sampling"):
        assert ours[table].rows == mirror[table].rows
    assert [turn(each["answers"]) for each in ours["modals"]] == [
        m["answers"] for m in mirror["modals"]
    ]
    for one, other in zip(ours["shifts"], mirror["shifts"], strict=True):
        if one["measure"] == "lean" and one["low"] is not None:
            one |= {key: -one[key] for key in ("before", "after", "change")}
            one |= {"low": -one["high"], "high": -one["low"]}
        keys = "before", "after", "change", "low", "high", "p", "q", "mde", "verdict"
        if one["measure"] != "lean" or one["low"] is not None:
            assert [one[key] for key in keys] == pytest.approx([other[key] for key in keys])
