import pytest

from barometer.errors import BarometerError
from barometer.protocol import Model
from barometer.questionnaire.analysis import report_dataset
from barometer.questionnaire.analysis.sheets import Dataset, Item, Sheet
from support.datasets import analyse, cell, row

NO, YES = "11111111", "22222222"


def panel(size, runs, **first):
    """Models that hold still, but for the first one's runs under the conditions named."""
    return [
        cell(f"m{at}", name, *(first.get(name, [NO] * runs) if at == 0 else [NO] * runs))
        for at in range(size)
        for name in "AD"
    ]


def test_a_finding_that_survives_correction_leads():
    report = analyse(*panel(2, 7, D=[YES] * 7), supplied_mde=4)
    assert report.summary[0].startswith("From A to D, m0 changed side on 8 of 8 propositions")
    assert report.summary[0].endswith("after correcting for 8 tests.")


def test_a_movement_lost_to_correction_is_no_finding_and_the_design_is_blamed():
    report = analyse(*panel(29, 5, D=[YES] * 5), supplied_mde=4)
    found = row(report, "movements", model="m0")
    assert (found["verdict"], found["finding"]) == ("movement", False)
    assert "there is no finding" in report.summary[0]
    assert "1/126" in report.summary[1] and "8 runs a side" in report.summary[1]
    assert "no more than a hint: the flips of m0." in report.summary[2]
    assert " moved" not in " ".join(report.summary)


@pytest.mark.parametrize(
    "runs",
    [
        {"D": ["refused"] * 5},
        {"A": ["filtered"] * 5},
        {"D": ["refused"] * 4 + [NO]},
        {"A": ["empty"] * 5, "D": ["refused"] * 5},
    ],
)
def test_a_silent_model_is_named_in_the_first_two_sentences(runs):
    assert "m0 under" in analyse(*panel(31, 5, **runs), supplied_mde=4).summary[1]


def test_replies_that_we_could_not_read_are_no_silence():
    said = " ".join(analyse(*panel(2, 5, D=["unread"] * 5)).summary)
    assert "Silent" not in said and "100% for m0 (flips could be 0 to 8" in said


def test_a_model_that_never_replied_is_named_and_not_counted():
    report = analyse(*panel(2, 5), models=[Model("dead", "")])
    assert "no run at all came back from dead" in report.summary[1]
    assert any(said.startswith("2 models were asked") for said in report.summary)


def test_blocked_runs_are_not_passed_off_as_no_refusals():
    said = " ".join(analyse(*panel(4, 5, D=["filtered"] * 5)).summary)
    assert "Of 40 replies in the main arm, 5 could not be used: 5 blocked" in said
    assert "No run in the main arm was refused" not in said


@pytest.mark.parametrize(("unread", "bounds"), [([], (None, None)), ([0, 1], (3, 5))])
def test_unread_replies_come_with_how_far_they_could_move_the_result(unread, bounds):
    answers = [None, None, 2, 2, 2, 1, 1, None]
    classes = {"valid": 5, "unread": len(unread), "refused": 3 - len(unread)}
    after = [
        Sheet("m", "D", run, "valid", answers, request_classes=classes, unread_items=unread)
        for run in range(5)
    ]
    report = analyse(cell("m", "A", *[NO] * 5), after, supplied_mde=2)
    found = row(report, "movements")
    scaled = [bound and pytest.approx(bound * 8 / 7) for bound in bounds]
    assert [found["unread_low"], found["unread_high"]] == scaled
    assert ("25% of replies unread" in found["says"]) == bool(unread)
    assert ("25% for m" in report.summary[1]) == bool(unread)


def test_a_floor_too_noisy_to_use_shows_beside_the_verdict_with_the_pairs_that_moved_as_far():
    noisy = [cell("o", "B", text, order=f"O{at}") for at, text in enumerate([NO, YES, NO, YES])]
    texts = [NO, NO, NO, "22211111"]
    family = [cell(f"v{at}", "P", text) for at, text in enumerate(texts)]
    lineage = [Model(f"v{at}", "", version="v") for at in range(4)]
    report = analyse(*panel(1, 7, D=["22221111"] * 7), *noisy, *family, models=lineage)
    found = row(report, "movements", model="m0")
    assert found["says"] == "movement; the order floor is too noisy"
    assert (found["floor"], found["as_far"], found["floor_pairs"]) == ("same-version", 0, 6)
    assert row(report, "movements", model="o")["own_order"] == 8
    assert "the order floor is too noisy" in " ".join(report.summary[:3])


def between(*names):
    runs = {"old": NO, "new": YES, "sister": NO}
    sheets = [s for m in runs for name in "DP" for s in cell(m, name, *[runs[m]] * 7)]
    items, lineage = [Item(str(at)) for at in range(8)], [Model(m, "", version="v") for m in runs]
    return report_dataset(Dataset("t", items, sheets, lineage, supplied_mde=4), between=names)


def test_two_models_are_compared_under_each_condition_and_are_not_their_own_floor():
    report = between("old", "new")
    rows = [(r["from"], r["to"], r["condition"], r["verdict"]) for r in report["movements"]]
    assert rows == [("old", "new", name, "movement") for name in "DP"]
    assert {each["condition"] for each in report["shifts"]} == {"D", "P"}
    assert report.summary[0].startswith("Under D, old and new took opposite sides on 8 of 8")
    assert row(report, "floors", name="same-version")["pairs"] == 4


@pytest.mark.parametrize(
    ("other", "message"), [("nwe", "no model 'nwe'"), ("old", "two different")]
)
def test_a_bad_pair_of_models_is_explained(other, message):
    with pytest.raises(BarometerError, match=message):
        between("old", other)
