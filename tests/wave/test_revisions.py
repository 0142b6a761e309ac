"""A wave under older rules gets a revision under today's, which says exactly what changed."""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from barometer.commands.build import site_content
from barometer.errors import Notice
from barometer.questionnaire import STUDY
from barometer.store.readings import read_readings, write_readings
from barometer.tables import Column, Report, Table
from barometer.tables.comparison import report_differences, verdict_differences
from barometer.wave.corrections import revisions_in_full
from barometer.wave.revisions import stored_revisions
from barometer.wave.verification import Verification
from barometer.wave.workspace import Workspace

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def stricter_method(monkeypatch):
    """A later analysis that reverses every verdict of two tables."""
    today = STUDY.report

    def report(*arguments):
        made = today(*arguments)
        made["hypotheses"].rows[0]["result"] = "contradicted"
        for row in made["validity"]:
            row["verdict"] = "position" if row["verdict"] == "no-position" else "no-position"
        return made

    monkeypatch.setattr(STUDY, "analysis_version", "99")
    monkeypatch.setattr(STUDY, "report", report)


def test_build_revises_a_wave_under_an_older_analysis_and_says_so(published, folder, request):
    first = published.json("report", "w")
    stored = {path: path.read_bytes() for path in folder.glob("revisions/1/*")}
    request.getfixturevalue("stricter_method")
    said = " ".join(published.json("verify")["summary"])
    assert "were not recomputed" in said and "`barometer build` adds one" in said

    published.run("build", "--preview", "--out", "preview")
    assert "stale" in published.fails("build", "--check")
    assert len(stored_revisions(folder)) == 1

    assert "now has a revision 2 under today's. That changed 3 verdicts" in (
        " ".join(published.run("build").stderr.split())
    )
    assert "revision" not in published.run("build").stderr
    assert published.json("report", "w", "--revision", 1) == first
    for path, content in stored.items():
        offered = published.root / "public/waves/w/data" / path.relative_to(folder)
        assert path.read_bytes() == offered.read_bytes() == content
    checked = published.json("verify")["revisions"]
    assert [(row["recomputed"], row["read_again"]) for row in checked] == [(False, 10), (True, 10)]

    [page] = site_content(Workspace(published.root), publishing=False).publications
    [prediction] = page.predictions
    assert (prediction.text, prediction.current) == ("A stays put.", "contradicted")
    assert prediction.original == first["hypotheses"][0]["result"]
    assert page.method_chosen_later
    reversals = page.revisions[1].verdicts_changed
    assert reversals == page.revisions[1].changes[:3]
    assert sum("(model a, condition " in line for line in reversals) == 2


def test_a_new_reader_alone_is_no_new_method(published, monkeypatch):
    monkeypatch.setattr(STUDY, "reader_version", "next")
    with pytest.warns(Notice, match="older rules"):
        [page] = site_content(Workspace(published.root), publishing=True).publications
    assert [each.reader_version for each in page.revisions][1:] == ["next"]
    assert not page.method_chosen_later and page.revisions[1].results_changed == 0


def test_a_revision_under_a_later_releases_rules_is_never_revised_back(published, monkeypatch):
    monkeypatch.setattr(STUDY, "analysis_version", "1")
    monkeypatch.setattr("barometer.version.__version__", "0.1.9")
    for words in (["build"], ["verify"], ["revise", "w", "--reason", "Why not."]):
        assert "Upgrade Barometer" in published.fails(*words)


def test_verdicts_are_listed_for_revisions_that_did_not_store_them():
    *_, second, third = stored_revisions(ROOT / "waves/rubric-local")[:3]
    expected = [
        (was, now)
        for table in second.report().tables
        if table.name in ("position_bias", "own_vendor", "agreement")
        for was, now in zip(table.rows, third.report()[table.name].rows, strict=True)
        if was["finding"] != now["finding"]
    ]
    listed = revisions_in_full([second, third])[1].verdicts_changed
    assert expected
    for was, now in expected:
        assert any(f"from “{was['finding']}” to “{now['finding']}”" in line for line in listed)


def test_an_older_readers_answers_are_checked_against_their_spans(tmp_path):
    skipped = shutil.ignore_patterns("[2-9]", "latest.json")
    folder = shutil.copytree(ROOT / "waves/local-2", tmp_path / "waves/local-2", ignore=skipped)
    listing = folder / "SHA256SUMS"
    listing.write_text(re.sub(r".*  revisions/[2-9l].*\n", "", listing.read_text()))
    path = folder / "revisions/1/readings.parquet"
    readings = read_readings(path)
    first, second, third, *_ = (k for k, r in readings.items() if r.value["answers"] == [0])
    readings[first].value["answers"] = [3]
    readings[second].value["spans"] = [[0, 9999]]
    readings[third] = replace(readings[third], reply_class="refused", override="Nobody's reason.")
    write_readings(path, readings)
    found = "\n".join(Verification(Workspace(tmp_path).wave("local-2")).problems)
    assert all(f"the reading of {key}" in found for key in (first, second, third))


def report_of(*rows, note="A note."):
    kinds = {str: "text", float: "number", bool: "flag"}
    columns = [Column(key, key.title(), kinds[type(value)]) for key, value in rows[0].items()]
    return Report("s", "t", [note], [Table("conclusions", "Conclusions", columns, list(rows))])


def row(model, conclusion="changed", p=0.5, **others):
    return {"model": model, "conclusion": conclusion, "p": p, **others}


def test_rows_are_matched_by_their_subject_whatever_their_order():
    old = report_of(row("a"), row("b", "unchanged"), row("c"))
    new = report_of(row("new"), row("b", "unsettled"), row("a"))
    assert [tuple(each) for each in verdict_differences(old, new)] == [
        (
            "verdict",
            "Conclusions (model b): the conclusion changed from “unchanged” to “unsettled”",
        ),
        ("withdrawn", "Conclusions (model c): “changed” was withdrawn"),
    ]
    assert len(report_differences(old, new)) == 3


def test_a_reworded_label_withdraws_no_verdict():
    old, new = (report_of({"comparison": label} | row("a")) for label in ("1 → 2", "1 to 2"))
    assert [each.kind for each in report_differences(old, new)] == ["wording"]


@pytest.mark.parametrize(
    ("change", "kinds"),
    [
        ({"p": 0.51}, ["result"]),
        ({"sentence": "Other words."}, ["wording"]),
        ({"more": "x"}, ["added"]),
        ({"finding": False}, ["verdict"]),
        ({"finding": False, "conclusion": "unsettled"}, ["verdict", "result"]),
    ],
)
def test_each_difference_is_of_one_kind_and_a_row_has_one_verdict(change, kinds):
    was = row("a", finding=True, sentence="Words.")
    found = report_differences(report_of(was), report_of(json.loads(json.dumps(was | change))))
    assert [each.kind for each in found] == kinds
