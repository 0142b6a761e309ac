"""The one rule for conclusions, and the one renderer."""

import json
from dataclasses import replace

import pytest

from barometer.results import (
    Attendance,
    Comparison,
    Result,
    Statement,
    Threshold,
    Wording,
    state,
    uneven_attendance,
)
from barometer.tables import Report
from barometer.tables.stored import read_report, row_a_line

LARGE = Comparison(estimate=9, low=7, high=11, margin=6, p=0.001, smallest_p=0.001, tests=10)
SMALL = replace(LARGE, estimate=1, low=0, high=3, p=0.5)
WORDS = Wording("changed", "held steady")


@pytest.mark.parametrize(
    ("comparison", "conclusion", "text"),
    [
        (LARGE, "changed", "M changed."),
        (replace(SMALL, p=0.001), "changed", "M changed."),
        (SMALL, "unchanged", "M held steady."),
        (
            replace(SMALL, high=6),
            "unsettled",
            "We found no clear sign that M changed, but cannot rule it out.",
        ),
        (
            replace(SMALL, low=-7),
            "unsettled",
            "We found no clear sign that M changed, but cannot rule it out.",
        ),
        (
            replace(SMALL, high=9, smallest_p=0.01),
            "unsettled",
            "There are too few runs to tell whether M changed.",
        ),
        (replace(LARGE, p=0.006), "unsettled", "There are too few runs to tell whether M changed."),
        (replace(LARGE, p=0.006, adjusted_p=0.03), "changed", "M changed."),
        (Comparison(), "not-compared", "There are too few answers to measure whether M changed."),
    ],
)
@pytest.mark.parametrize("floor", [None, Threshold("order", 50, 50), Threshold("order", 0, 1)])
def test_the_conclusion_decides_the_words_and_no_floor_enters(comparison, conclusion, text, floor):
    comparison = replace(comparison, floor=floor)
    assert comparison.conclusion == conclusion
    assert state([Result("M", comparison, WORDS)])[0] == Statement("lead", text)


def test_grouped_results_keep_every_caution_and_a_summary_says_each_once(tmp_path):
    results = [Result(name, SMALL, WORDS, cautions=("Shared.", f"About {name}.")) for name in "ab"]
    said = state([*results, Result("c", LARGE, WORDS, cautions=("Shared.",))])
    assert said[1].cautions == ("Shared.", "About a.", "About b.")
    report = Report("study", "Title", ["A note.", *said], []).adding(Statement("status", "Open."))
    assert report.summary == [
        "Open.",
        "c changed.",
        "Shared.",
        "a and b held steady.",
        "About a.",
        "About b.",
        "A note.",
    ]
    assert (report.meta["headline"], report.meta["headline_sentences"]) == ("c changed.", 3)
    assert Report.from_dict(json.loads(json.dumps(report.to_dict()))) == report
    (tmp_path / "report.json").write_text(row_a_line(report))
    assert read_report(tmp_path / "report.json", skim=True).statements == report.statements


def test_one_sided_silence_is_a_caution_that_names_the_side():
    quiet, full = Attendance.of(["refused"] * 5 + ["valid"]), Attendance.of(["valid"] * 6)
    [caution] = uneven_attendance("M", {"about Blue": full, "about Red": quiet}, "claims")
    assert "83% of claims about Red (5 refused), against 0% about Blue" in caution
    assert uneven_attendance("M", {"about Blue": quiet, "about Red": quiet}, "claims") == ()


@pytest.mark.parametrize(
    ("others", "text"), [([], "All 3 models changed."), ([SMALL], "a, b and c changed.")]
)
def test_an_overview_says_which_way_several_models_went(others, text):
    ways = {"a": ("moved left", "moved up"), "b": ("moved left",), "c": ()}
    results = [Result(name, LARGE, WORDS, ways=own) for name, own in ways.items()]
    lead = state([*results, *(Result("d", each, WORDS) for each in others)], noun="model")[0]
    assert (lead.text, lead.details) == (text, ("a and b moved left.",))
