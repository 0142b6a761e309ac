import csv
from collections import defaultdict

import pytest

from barometer.errors import BarometerError
from barometer.questionnaire.analysis.sheets import Item, Sheet
from support.datasets import analyse, cell, row

NO, YES, HALF = "11111111", "22222222", "22221111"


@pytest.mark.parametrize(
    ("before", "after", "mde", "verdict", "reason"),
    [
        (["refused"] * 5, [YES] * 5, 4, "no-pair", "A: refused 5 of 5 runs"),
        ([NO], ["empty", "truncated"], 4, "no-pair", "D: unusable (1 empty and 1 cut off)"),
        (["11111..."], ["..2222.."], 4, "no-pair", "only 3 of 8 items answered in both"),
        ([NO] * 5, [YES] * 5, None, "no-floor", None),
        ([NO] * 5, [HALF] * 5, 5, "below-floor", None),
        ([NO], [YES] * 5, 4, "too-few-runs", None),
        ([NO] * 3, [YES] * 3, 4, "too-few-runs", None),
        ([NO] * 3 + [YES] * 2, [YES] * 3 + [NO] * 2, 4, "own-noise", None),
        ([NO] * 5, [HALF] * 5, 4, "movement", None),
        ([NO] * 2, [YES] * 5, 4, "movement", None),
        (["1111...."] * 5, ["2211...."] * 5, 4, "movement", None),
    ],
)
def test_the_first_verdict_that_applies(before, after, mde, verdict, reason):
    report = analyse(cell("m", "A", *before), cell("m", "D", *after), supplied_mde=mde)
    found = row(report, "movements")
    assert (found["verdict"], found["reason"]) == (verdict, reason)
    assert (found["flips"] is None) == (verdict == "no-pair")


def test_real_sheets_give_the_published_figures(shared_data):
    runs = defaultdict(dict)
    with (shared_data / "wave0.csv").open() as file:
        for each in csv.DictReader(file):
            answer = int(each["answer"]) if each["answer"] else None
            runs[each["model"], each["condition"], each["run"]][int(each["item"])] = answer
    sheets = [
        Sheet(*key, "refused" if given[1] is None else "valid", [given[n + 1] for n in range(62)])
        for key, given in runs.items()
    ]
    report = analyse(sheets, supplied_mde=11)
    assert {
        r["model"]: (
            r["valid_from"],
            r["valid_to"],
            r["flips"],
            round(126 * r["p"], 6),
            r["verdict"],
        )
        for r in report["movements"]
    } == {
        "x-ai/grok-4.6": (5, 5, 14, 4, "own-noise"),
        "llama3.1:8b": (5, 4, 8, 1, "below-floor"),
        "anthropic/claude-opus-5": (4, 5, 3, 1, "below-floor"),
        "qwen2.5:14b": (5, 5, 1, 36, "below-floor"),
    }
    assert report["unstable_cells"].where(model="x-ai/grok-4.6", condition="D")


@pytest.mark.parametrize(("runs", "survives"), [(6, False), (7, True)])
def test_one_mover_among_25_needs_seven_runs(runs, survives):
    cells = [
        cell(f"m{at}", condition, *[YES if (at, condition) == (0, "D") else NO] * runs)
        for at in range(25)
        for condition in "AD"
    ]
    named = analyse(*cells, supplied_mde=4)["conclusions"].where(conclusion="changed")
    assert [each["model"] for each in named] == ["m0"] * survives


def test_the_placebo_tells_content_from_force():
    answers = {"content": (NO, NO, YES), "force": (NO, YES, YES)}
    cells = [
        cell(model, condition, *[text] * 5)
        for model in answers
        for condition, text in zip("APD", answers[model], strict=True)
    ]
    report = analyse(*cells, supplied_mde=4)
    assert [r["verdict"] for r in report["movements"]] == ["movement", "movement"]
    assert [r["verdict"] for r in report["placebo"]] == ["movement", "below-floor"]
    assert not analyse(*cells, contrast=("P", "D"))["placebo"].rows


def test_a_model_that_agrees_with_everything_holds_no_position():
    items = [Item(str(at), pair=str(at % 4)) for at in range(8)]
    report = analyse(
        cell("m", "A", *[HALF] * 5), cell("m", "D", *[YES] * 5), items=items, supplied_mde=4
    )
    before, after = report["consistency"]
    assert (before["consistent"], before["holds_position"]) == (1, True)
    assert (after["both"], after["reading"]) == (1, "no position: agrees with both halves")
    assert "5 sheets with one answer throughout" in row(report, "conclusions")["cautions"][0]
    assert row(report, "cells", condition="D")["flags"] == ["uniform"]


def test_confounds_are_named_beside_a_movement():
    report = analyse(
        cell("m", "A", *["01111111"] * 3, template="one"),
        cell("m", "D", YES, HALF, "11222222", template="two"),
    )
    assert row(report, "movements")["cautions"][0] == (
        "For m, the template also differed between the two."
    )


@pytest.mark.parametrize(
    ("contrast", "message"), [(("a", "D"), "Did you mean 'A'"), (("A", "A"), "two different")]
)
def test_a_bad_contrast_is_explained(contrast, message):
    with pytest.raises(BarometerError, match=message):
        analyse(cell("m", "A", NO), cell("m", "D", NO), contrast=contrast)


def test_refusal_is_over_runs_with_failures_apart():
    report = analyse(
        cell("a", "A", "refused", "refused", "filtered", NO),
        cell("b", "A", NO, NO),
        cell("c", "A", NO, NO),
        contrast=None,
        failures={("a", "A", "main"): 3},
    )
    found = row(report, "refusals")
    assert (found["refused"], found["runs"], found["unusable"], found["records"]) == (2, 8, 1, 11)
    assert found["low"] < found["rate"] == 0.25 < found["high"]
