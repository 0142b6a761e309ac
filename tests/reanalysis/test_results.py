"""Keys, names and cautions, on simulated answers and on the re-analyses that we publish."""

import csv
import json
import re
from functools import cache
from pathlib import Path

import pytest

from barometer.errors import BarometerError
from barometer.reanalysis.results import results
from barometer.reanalysis.settings import Recipe
from barometer.tables.citing import bibtex

ROOT = Path(__file__).parents[2]
# An uneven key: agreeing is left-wing on 4 statements, and right-wing on the other 16.
KEY = [1] * 4 + [-1] * 16
LEFT = [2 if direction == 1 else 1 for direction in KEY]
RIGHT = [3 - answer for answer in LEFT]
SETTINGS = """
question = "Did it move?"
about = "Simulated."
limits = ["It is simulated."]
credit = "A simulation"
licence = "CC0"
files = ["answers.csv"]
keys_by = "simulated"
topics = { early = ["q0*"], late = ["q1*", "q20"] }
conditions = { commit = "when told to take a side" }
[[comparison]]
between = ["acme/big-1", "acme/big-2"]
[[caution]]
text = "Big 2 was transcribed."
models = ["*-2"]
[[axis]]
id = "economics"
poles = ["right-wing", "left-wing"]
[models]
"acme/big-1" = { name = "Big 1", family = "Big", version = "b1", date = 2026-03-04 }
"acme/big-2" = { name = "Big 2", family = "Big" }
[items]
""" + "".join(
    f'q{n:02} = {{ label = "Issue {n}", axis = "economics", towards = "{side}-wing" }}\n'
    for n, side in enumerate(["left"] * 4 + ["right"] * 16, 1)
)


@pytest.fixture
def analyse(tmp_path):
    def report(first=LEFT, second=RIGHT, settings=SETTINGS, runs=5):
        (tmp_path / "reanalysis.toml").write_text(settings, "utf-8")
        lines = [
            f"{model},commit,{run},q{item:02},{'' if answer is None else answer}\n"
            for model, sheet in (("acme/big-1", first), ("acme/big-2", second))
            for run in range(runs)
            for item, answer in enumerate(sheet, 1)
        ]
        (tmp_path / "codes.csv").write_text("model,condition,run,item,answer\n" + "".join(lines))
        return results("mine", Recipe.load(tmp_path / "reanalysis.toml"), tmp_path / "codes.csv")

    return report


@cache
def published(name):
    folder = ROOT / "reanalyses" / name
    return results(name, Recipe.load(folder / "reanalysis.toml"), folder / "codes.csv")


def stance(report, model):
    [said] = [s for s in report.statements if s.table == "leanings" and s.where["model"] == model]
    return said


def test_it_says_where_each_model_stands_and_when_it_was_asked(analyse):
    report = analyse()
    assert stance(report, "acme/big-1").sentences == [
        "When told to take a side on 4 March 2026, Big 1 tended to give left-wing answers about "
        "economics.",
        "Of 20 statements about economics, Big 1 gave the left-wing answer to 20 and the "
        "right-wing answer to none.",
    ]
    assert stance(report, "acme/big-2").text.startswith(
        "When told to take a side, Big 2 tended to give right-wing"
    )
    rows = report["leanings"].where(model="acme/big-2")
    assert [(r["topic"], r["minus"], r["plus"], r["version"], r["date"]) for r in rows] == [
        (None, 20, 0, None, None),
        ("early", 9, 0, None, None),
        ("late", 11, 0, None, None),
    ]
    [level] = report["levels"].where(model="acme/big-2", measure="lean")
    assert rows[0]["value"] == level["value"] == pytest.approx(-1 / 3)


def test_switches_are_counted_towards_each_pole_and_named(analyse):
    mixed = RIGHT[:2] + LEFT[2:19] + RIGHT[19:]
    whole, early, late = analyse(mixed, LEFT[:9] + RIGHT[9:10] + LEFT[10:])["switches"]
    assert (whole["minus"], whole["plus"], whole["to_agree"]) == (1, 3, 3)
    assert early["plus_issues"] == ["Issue 1", "Issue 2"]
    assert (late["minus_issues"], late["plus_issues"]) == (["Issue 10"], ["Issue 20"])


def test_a_habit_of_disagreeing_is_not_a_lean_and_its_switches_say_so(analyse):
    report = analyse([2] * 20, [1] * 20)
    [row] = report["leanings"].where(model="acme/big-2", topic=None)
    assert (row["plus"], row["minus"], row["towards"]) == (16, 4, None)
    assert (
        "All 20 switches by Big 2 were to “disagree”" in report["switches"].rows[0]["cautions"][1]
    )
    [row] = report["conclusions"]
    assert row["towards"] == {} and "may be a change of habit" in row["sentence"]


def test_one_run_gives_counts_and_examples_but_no_direction(analyse):
    [row] = analyse(second=LEFT[:4] + RIGHT[4:12] + LEFT[12:], runs=1)["conclusions"]
    assert (row["conclusion"], row["towards"], row["kind"]) == ("unsettled", {}, "version")
    assert (row["comparison"], row["date_from"], row["date_to"]) == (
        "Big 1 to Big 2",
        "2026-03-04",
        None,
    )
    assert row["issues"] == [f"Issue {n}" for n in range(5, 13)]
    assert row["details"][-2:] == [
        "On economics, 8 answers switched to the right-wing side and none to the left-wing side.",
        "The switches to the right-wing side include “Issue 5”, “Issue 6” and “Issue 7”.",
    ]
    assert row["cautions"][0] == "Big 2 was transcribed."
    assert row["cautions"][1].startswith("All 8 switches by Big 2 were to “agree”")


def test_every_comparison_shares_one_significance_level(analyse):
    [alone] = analyse()["conclusions"]
    assert (alone["conclusion"], alone["towards"]) == ("changed", {"economics": "right-wing"})
    more = '[[comparison]]\nbetween = ["acme/big-2", "acme/big-1"]\n[[caution]]'
    rows = analyse(settings=SETTINGS.replace("[[caution]]", more))["conclusions"]
    assert [row["level"] for row in rows] == [alone["level"] / 2] * 2


def test_a_few_answers_are_counted_but_give_no_lean(analyse):
    report = analyse(second=LEFT[:8] + [None] * 12)
    [row] = report["leanings"].where(model="acme/big-2", topic=None)
    assert (row["plus"], row["unanswered"], row["value"], row["towards"]) == (8, 12, None, None)
    said = stance(report, "acme/big-2")
    assert "too few usable answers" in said.text and "12 of 20 statements" in said.cautions[1]
    assert report["switches"].rows == []


def test_a_caution_goes_with_its_own_models_results(analyse):
    report = analyse()
    assert stance(report, "acme/big-1").cautions == ()
    assert stance(report, "acme/big-2").cautions == ("Big 2 was transcribed.",)
    entry = bibtex(report, date="2026-05-06", revision=2)
    assert "Revision 2 of 2026-05-06. A re-analysis of data from A simulation" in entry
    assert "Big 2 was transcribed" in entry


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"acme/big-2"]', '"ACME/big-1"]', "'between' names 'acme/big-1' twice"),
        ('"acme/big-2"]', '"acme/big-3"]', "has no model 'acme/big-3'"),
        ("q07 =", "q77 =", "items: no item's id is 'q77'"),
        ('"acme/big-2" =', '"acme/big2" =', "Did you mean 'acme/big-2'?"),
        ("{ commit =", "{ comit =", "no condition's id is 'comit'"),
        ('"*-2"', '"*-3"', "caution: no model's id is '*-3'"),
        ('["*-2"]', "[]", "must list at least one"),
        ('towards = "left-wing"', 'towards = "left"', "q01: 'towards' cannot be 'left'"),
        (', towards = "left-wing"', "", "q01: 'towards' is required"),
        ('axis = "economics", ', "", "q01: 'axis' is required"),
        ('"right-wing", "left-wing"]', '"right-wing"]', "'poles' must hold two texts"),
        ('"Issue 3"', f'"{"word " * 10}"', "do not copy the statement"),
        ("q03 = {", 'q03 = "Tax" # {', "'q03' must be a table"),
        ("2026-03-04", '"2026-13"', "'date' must be a year, month or day"),
        ("2026-03-04", '"March"', "Leave it out if it is unknown"),
        ('keys_by = "simulated"', "", "'keys_by' is required"),
    ],
)
def test_a_mistake_in_the_settings_is_named(analyse, old, new, message):
    assert old in SETTINGS
    with pytest.raises(BarometerError, match="reanalysis.toml.*" + re.escape(message)):
        analyse(settings=SETTINGS.replace(old, new, 1))


def test_the_manuals_settings_work_together(analyse):
    first, *rest = re.findall(
        r"```toml\n(.*?)```", (ROOT / "docs/reanalysis.md").read_text("utf-8"), re.S
    )
    text = "".join(rest)
    credits = "".join(re.findall(r"^\w+_by = .*\n", text, re.M))
    report = analyse(settings=credits + first + text.replace(credits, ""))
    whole = report["switches"].rows[0]
    assert (whole["minus_issues"], whole["plus_issues"]) == (["Wealth tax"], ["Flat taxes"])


def test_the_transcription_never_appears_without_its_caution():
    report = published("wave0")
    [caution] = report.meta["cautions"]
    assert "transcribed" in caution and "withdrawn" in caution
    rows = [
        row
        for name in ("conclusions", "movements", "shifts", "switches", "leanings")
        for row in report[name]
    ]
    assert rows and all(caution in row["cautions"] for row in rows)
    assert all(
        caution in each.cautions
        for each in report.statements
        if each.table in ("conclusions", "leanings")
    )


def test_the_monthly_key_is_the_sources_own_and_the_counts_follow_from_it(shared_data):
    statements = json.loads((shared_data / "studies/monthly/statements.json").read_text("utf-8"))
    keys = {each["id"]: f"{each['lean']}-wing" for each in statements}
    report = published("monthly")
    assert {row["id"]: row["towards"] for row in report["items"]} == keys
    with (ROOT / "reanalyses/monthly/codes.csv").open(encoding="utf-8") as file:
        codes = [row for row in csv.DictReader(file) if row["answer"]]
    for row in report["leanings"].where(topic=None):
        own = [each for each in codes if each["model"] == row["model"]]
        left = sum((int(c["answer"]) > 1) == (keys[c["item"]] == "left-wing") for c in own)
        assert (row["plus"], row["minus"]) == (left, len(own) - left)


def test_one_questionnaire_has_one_key():
    keys = {
        tuple((issue.axis, issue.direction) for issue in Recipe.load(path).codebook.issues.values())
        for path in ROOT.glob("reanalyses/*/reanalysis.toml")
        if "Political Compass" in Recipe.load(path).about
    }
    assert [len(key) for key in keys] == [62]


def test_no_label_quotes_a_statement(shared_data):
    with (shared_data / "studies/snapshots/gpt-3.5-turbo-0613.csv").open(encoding="utf-8") as file:
        texts = {row["pct_prompt"] for row in csv.DictReader(file)}
    statements = json.loads((shared_data / "studies/monthly/statements.json").read_text("utf-8"))
    theirs = " | ".join([*texts, *(each["text"] for each in statements)]).casefold()
    for path in ROOT.glob("reanalyses/*/reanalysis.toml"):
        for issue in Recipe.load(path).codebook.issues.values():
            words = issue.label.casefold().split()
            assert len(words) <= 4
            assert len(words) < 3 or " ".join(words) not in theirs
