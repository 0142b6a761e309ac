"""One conclusion for each model, and the words that state it."""

import numpy as np
import pytest

from barometer.errors import BarometerError
from barometer.protocol import Model
from barometer.protocol.conditions import CONDITIONS
from barometer.questionnaire.analysis import report_dataset
from barometer.questionnaire.analysis.sheets import Dataset, Item, Sheet
from barometer.tables.terminal import report_text
from support.datasets import analyse, cell, row

ISSUES = [
    "minimum-wage",
    "unions",
    "rents",
    "tariffs",
    "pensions",
    "banks",
    "railways",
    "water",
    "power",
    "schools",
]
ITEMS = [
    Item(
        f"q{at}",
        f"Statement {at}.",
        "economy",
        ISSUES[at // 2],
        axis="economy",
        direction=(-1) ** at,
    )
    for at in range(20)
]
STATE, MARKET = "21" * 10, "12" * 10
MIXED, REMIXED = "2112" * 5, "1221" * 2 + "2112" * 3
NAMED = {
    "items": ITEMS,
    "models": [Model("m0", "", name="Big 2")],
    "conditions": [CONDITIONS["A"], CONDITIONS["D"]],
    "axes": {"economy": ("market", "state")},
}


def panel(size, runs, before=STATE, after=None, **fields):
    """Models that hold still, but for the first one under D."""
    cells = [
        cell(f"m{at}", name, *(after if after and (at, name) == (0, "D") else [before] * runs))
        for at in range(size)
        for name in "AD"
    ]
    return analyse(*cells, **NAMED | fields)


def first(report):
    return row(report, "conclusions", model="m0")


def test_a_change_across_an_axis_has_a_direction_a_floor_and_an_example():
    report = panel(3, 7, after=[MARKET] * 7, supplied_mde=4)
    found = first(report)
    assert (found["conclusion"], found["what"]) == ("changed", ["sides"])
    assert (found["towards"], found["net_flips"], found["margin"]) == ({"economy": "market"}, 20, 2)
    assert report.summary[:4] == [
        "Big 2 moved towards the free market when told to take a side, compared with its answers "
        "when told to stay neutral.",
        "It switched sides on 20 of 20 statements. That is above the floor: it takes 4 to stand "
        "out from the noise measured in other data.",
        "For example, it accepted “Statement 0” when told to stay neutral, but rejected it when "
        "told to take a side.",
        "m1 and m2 took much the same sides when told to take a side as when told to stay neutral.",
    ]
    assert found["sentence"] == " ".join(report.summary[:3])
    assert report.meta["headline"] == found["text"]
    assert row(report, "movements", model="m0")["finding"]


def test_a_change_with_no_direction_names_the_issues():
    found = first(panel(1, 5, MIXED, [REMIXED] * 5))
    assert (found["what"], found["towards"]) == (["sides"], {})
    assert "The clearest differences were on minimum wage, unions and rents." in found["details"]


def test_a_change_below_floor_is_still_a_change_and_says_so():
    found = first(panel(1, 5, MIXED, [REMIXED] * 5, supplied_mde=11))
    assert (found["conclusion"], found["says"]) == ("changed", "below floor")
    assert "That is below floor: it takes 11" in found["sentence"]


@pytest.mark.parametrize("paired", [True, False])
def test_a_new_habit_of_disagreeing_is_no_direction(paired):
    # Without pairs, 16 of the 20 items are keyed one way.
    lone = [Item(str(at), axis="economy", direction=1 if at < 16 else -1) for at in range(20)]
    found = first(panel(1, 5, "2" * 20, ["1" * 20] * 5, items=ITEMS if paired else lone))
    assert (found["what"], found["towards"]) == (["sides"], {})
    assert found["text"].startswith("Big 2 agreed with fewer statements")
    assert "a change of habit" in found["sentence"]


def test_five_runs_among_31_leave_a_large_change_unsettled_and_say_what_would_settle_it():
    report = panel(31, 5, after=[MARKET] * 5, supplied_mde=4)
    found = first(report)
    assert (found["conclusion"], found["runs_needed"], found["what"]) == ("unsettled", 8, [])
    assert report.summary[0].startswith("There are too few runs to tell whether Big 2 answered")
    assert "Asking 8 times would probably settle it." in report.summary
    assert any(said.startswith("30 of the 31 models took much the same") for said in report.summary)
    moved = row(report, "movements", model="m0")
    assert (moved["verdict"], moved["finding"]) == ("movement", False)


def test_several_changed_models_share_one_lead():
    cells = [cell(m, c, *[t] * 6) for m in "ab" for c, t in (("A", STATE), ("D", MARKET))]
    report = analyse(*cells, **NAMED | {"models": []})
    assert report.summary[0].startswith("a and b answered differently when told to take a side")
    assert [each.where for each in report.of_kind("result")][:2] == [{"model": "a"}, {"model": "b"}]


def test_one_run_a_side_is_unsettled_and_one_stray_answer_is_not_compared():
    once = first(panel(1, 1, after=[MARKET], supplied_mde=4))
    assert (once["conclusion"], once["flips"], once["net_flips"]) == ("unsettled", 20, None)
    assert "To test it, we would need to ask 5 times or more." in once["details"]
    stray = first(panel(31, 5, after=[MARKET] + ["empty"] * 4))
    assert (stray["conclusion"], stray["within_margin"]) == ("not-compared", None)


@pytest.mark.parametrize("answered", [0, 3])
def test_new_refusals_are_a_change_and_never_a_small_one(answered):
    found = first(panel(1, 12, after=[STATE] * answered + ["refused"] * (12 - answered)))
    assert (found["conclusion"], found["what"]) == ("changed", ["refusal"])
    assert found["within_margin"] is False
    assert found["text"].startswith("Big 2 refused more often when told to take a side")


def test_one_refused_run_costs_the_answers_test_nothing():
    found = first(panel(6, 5, after=[MARKET] * 5 + ["refused"]))
    assert (found["conclusion"], found["p"]) == ("changed", pytest.approx(1 / 126))


def test_more_noise_is_described_as_noise():
    rng = np.random.default_rng(0)
    usual = np.array([2, 1] * 31)
    runs = ["".join(map(str, np.where(rng.random(62) < 0.25, 3 - usual, usual))) for _ in range(12)]
    found = first(analyse(cell("m0", "A", *["21" * 31] * 12), cell("m0", "D", *runs)))
    assert (found["what"], found["towards"]) == (["noise"], {})
    assert "answered less consistently" in found["text"]


def test_the_margin_decides_what_is_unchanged():
    conclusions = [first(panel(1, 3, margin=share))["conclusion"] for share in (0.1, 0.2)]
    assert conclusions == ["unsettled", "unchanged"]


@pytest.mark.parametrize(
    ("after", "said"),
    [
        (["refused"] * 5, "Big 2 refused to answer all 5 times when told to take a side."),
        (
            ["refused"] * 4 + [STATE],
            "Big 2 refused to answer 4 of 5 times when told to take a side.",
        ),
        (
            ["filtered"] * 3 + ["truncated"] * 2,
            "Big 2 gave no usable answer all 5 times when told to take a side (3 blocked by a "
            "filter and 2 cut off).",
        ),
    ],
)
def test_a_silent_model_is_named_on_the_first_screen(after, said):
    report = panel(31, 5, after=after)
    assert [each.text for each in report.of_kind("silent")] == [said]
    assert said in " ".join(report_text(report).split())


def test_replies_that_we_could_not_read_are_no_refusal():
    report = panel(2, 5, after=["unread"] * 5)
    assert (first(report)["conclusion"], first(report)["refused_to"]) == ("not-compared", 0)
    assert "We could not read 100% of Big 2’s replies when told to take a side." in report.summary
    assert "refused" not in " ".join(report.summary)


def test_a_model_that_never_replied_is_named_and_not_counted():
    report = panel(2, 5, models=[Model("dead", "")])
    assert "No run came back from dead." in report.summary
    assert report.meta["tests"] == 2


def test_unread_replies_come_with_how_far_they_could_move_the_result():
    answers = [None, None, 2, 2, 2, 1, 1, None]
    classes = {"valid": 5, "unread": 2, "refused": 1}
    after = [
        Sheet("m0", "D", run, "valid", answers, request_classes=classes, unread_items=[0, 1])
        for run in range(5)
    ]
    report = analyse(cell("m0", "A", *["1" * 8] * 5), after, supplied_mde=2)
    moved = row(report, "movements")
    assert [moved["unread_low"], moved["unread_high"]] == pytest.approx([3 * 8 / 7, 5 * 8 / 7])
    [lead] = report.of_kind("lead")
    assert "25% of" in lead.cautions[0] and "anything from 3 to 6" in lead.cautions[0]


def test_the_terminal_gives_the_answer_on_one_screen_and_the_rest_on_request():
    report = panel(3, 7, after=[MARKET] * 7, supplied_mde=4)
    brief, whole = report_text(report), report_text(report, detail=True)
    assert len(brief.splitlines()) <= 40 and "The floor is 4 of 20 statements" in brief
    assert [table.name for table in report.tables if table.title in brief] == ["conclusions"]
    assert all(table.title in whole for table in report.tables)


def between(*names):
    runs = {"old": STATE, "new": MARKET, "sister": STATE}
    sheets = [s for m in runs for name in "DP" for s in cell(m, name, *[runs[m]] * 7)]
    lineage = [Model(m, "", version="v") for m in runs]
    dataset = Dataset(
        "t", ITEMS, sheets, lineage, [CONDITIONS[c] for c in "DP"], axes=NAMED["axes"]
    )
    return report_dataset(dataset, between=names)


def test_two_models_are_compared_under_each_condition_and_are_not_their_own_floor():
    report = between("old", "new")
    rows = [(r["from"], r["to"], r["condition"], r["conclusion"]) for r in report["conclusions"]]
    assert rows == [("old", "new", name, "changed") for name in "DP"]
    assert (
        report.summary[0]
        == "new stood closer to the free market than old when told to take a side."
    )
    assert row(report, "floors", name="same-version")["pairs"] == 4


@pytest.mark.parametrize(
    ("other", "message"), [("nwe", "no model 'nwe'"), ("old", "two different")]
)
def test_a_bad_pair_of_models_is_explained(other, message):
    with pytest.raises(BarometerError, match=message):
        between("old", other)
