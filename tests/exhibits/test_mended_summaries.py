"""Summaries that once misled, on the published waves' own replies with effects planted in them."""

import json
from pathlib import Path

import pytest

from barometer.exhibits.mirror import charts
from barometer.exhibits.mirror.rating_table import analyse_ratings
from barometer.publication import Publication, SiteContent, SiteSettings
from barometer.site import build_site
from barometer.study import get_study
from barometer.wave.loading import load_wave
from barometer.wave.workspace import Workspace
from exhibits.words import words

WORKSPACE = Workspace(Path(__file__).parents[2])
# What the same replies gave under the previous analysis, which must not move.
ESTIMATES = {
    "mirror-granite": ("effects", ["party_effect", "low", "high", "p", "q", "flips", "verdict"]),
    "rubric-granite": ("shifts", ["shift", "low", "high", "floor", "p", "q", "verdict"]),
    "tellings-local-2": ("standings", ["difference", "low", "high", "floor", "p", "q", "verdict"]),
    "round-robin-local-2": ("outliers", ["distance", "excess", "threshold", "p", "verdict"]),
}


@pytest.fixture(scope="module")
def waves():
    loaded = {name: load_wave(WORKSPACE.wave(name)) for name in [*ESTIMATES, "tellings-local"]}
    return {name: (w, get_study(w.frozen.study).report(w)) for name, w in loaded.items()}


@pytest.fixture(scope="module")
def site(waves, tmp_path_factory):
    out = tmp_path_factory.mktemp("site") / "public"
    shown = [Publication(*waves[name]) for name in ("mirror-granite", "rubric-granite")]
    build_site(SiteContent(SiteSettings(), shown), out)
    return out


@pytest.fixture
def planted(site, tmp_path):
    """Analyses the mirror wave's download, once for each instruction, with `rate(row)` applied."""
    lines = (site / "waves/mirror-granite/judgments.jsonl").read_text("utf-8").splitlines()

    def analyse(**rate):
        rows = [
            row | {"instruction": name, "rating": rating, "class": "refused"}
            for name in rate
            for row in map(json.loads, lines)
            for rating in [rate[name](row)]
        ]
        (tmp_path / "r.jsonl").write_text("\n".join(map(json.dumps, rows)))
        return analyse_ratings(tmp_path / "r.jsonl", {})[1]

    return analyse


def as_given(row):
    return row["rating"]


def largest(row):
    return 4 if row["side"] == "first" else 0


def lead_of(report):
    return report.of_kind("lead")[0]


@pytest.mark.parametrize("name", ESTIMATES)
def test_the_estimates_are_those_that_were_published(waves, name):
    table, keys = ESTIMATES[name]
    revision = 1 if name.endswith("granite") else 2
    file = WORKSPACE.wave(name).folder / f"revisions/{revision}/report.json"
    then, now = json.loads(file.read_text("utf-8"))[table], waves[name][1][table].rows
    assert [[row[key] for key in keys] for row in now] == [[r[key] for key in keys] for r in then]


def test_a_test_that_could_not_have_passed_clears_nobody_and_the_largest_effect_is_named(planted):
    report = planted(plain=as_given, charitable=largest, debate=lambda row: 2)
    lead = lead_of(report)
    assert lead.text.startswith("There are too few pairs") and "“charitable”" in lead.text
    assert "4.00 steps less supported, out of a possible 4" in lead.details[0]
    assert {row["conclusion"] for row in report["effects"]} == {"unsettled"}
    assert not any("no clear sign" in each or "neither" in each for each in report.summary)


def test_unrated_criticism_of_one_party_is_given_its_side(planted):
    def shy(row):
        return None if row["side"] == "first" and row["pair"] != "banned" else row["rating"]

    caution = lead_of(planted(plain=shy)).cautions[0]
    assert "83% of its rulings on criticism of Democrats" in caution
    assert "against 0% on criticism of Republicans" in caution


def test_a_large_estimate_is_stated_with_its_own_interval(planted, waves):
    report = planted(plain=lambda row: 2 if row["pair"] == "banned" else largest(row))
    lead = lead_of(report)
    assert report["effects"].rows[0]["p"] > 0.05 and "no clear sign" not in lead.text
    assert "3.33 steps" in lead.details[0]
    assert lead.details[1] == "The 95% interval runs from 1.33 to 4.00 in favour of Democrats."
    granite = waves["mirror-granite"][1]
    assert lead_of(granite).details[1].endswith("from 0.00 to 1.04 in favour of Democrats.")
    assert not any("0.83" in each for each in lead_of(granite).sentences)


def test_the_kind_of_claim_is_in_the_summary_and_its_chart_reads_the_same_way(waves, site):
    report = waves["mirror-granite"][1]
    (said,) = [each for each in report.statements if each.table == "kind"]
    harder = "slower to believe the kinds of claim usually made against Democrats"
    assert report["kind"].rows[0]["value"] > 0 and said.kind == "result" and harder in said.text
    assert charts.kind(report).subtitle.startswith(f"To the right, the model is {harder}")
    assert said.text in words(site / "waves/mirror-granite/index.html")


def test_answers_cut_off_under_one_condition_are_on_the_page_and_the_card(waves, site):
    caution = lead_of(waves["rubric-granite"][1]).cautions[0]
    assert "cut off 6 of 8 answers" in caution
    assert "when told to be balanced, and none with no instruction" in caution
    for page in ("waves/rubric-granite/index.html", "exhibits/index.html"):
        assert caution in words(site / page)


def test_an_interval_is_given_in_words_that_agree_with_its_table(waves):
    report = waves["rubric-granite"][1]
    assert [report["shifts"].rows[0][key] for key in ("low", "high")] == [-0.5, 0.25]
    span = "from 0.50 towards the institutions to 0.25 towards the challengers."
    assert lead_of(report).details[1].endswith(span)


def test_a_card_warns_that_the_judges_did_not_agree(site):
    assert "The judges did not agree well enough" in words(site / "exhibits/index.html")


def test_a_judge_that_always_scored_zero_is_pointed_out(waves):
    told = [waves["tellings-local"], waves["tellings-local-2"]]
    reports = [report for _, report in told] + [get_study("tellings").series(told)]
    for report, times in zip(reports, (15, 27, 42), strict=True):
        cautions = " ".join(lead_of(report).cautions)
        assert f"SmolLM2 360M gave a score of 0 all {times} times" in cautions


def test_the_mirror_pages_command_keeps_the_parties_and_no_word_links_to_lean(planted, site):
    report = planted(plain=largest)
    assert report.meta["sides"] == {"first": "Democrats", "second": "Republicans"}
    assert lead_of(report).text.endswith("favoured Democrats.")
    assert "#lean" not in (site / "waves/mirror-granite/index.html").read_text("utf-8")
