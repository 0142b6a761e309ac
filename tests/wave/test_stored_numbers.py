"""Every revision is recomputed, so that no stored number can be edited unseen."""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from barometer.questionnaire import STUDY
from barometer.store.readings import read_readings, write_readings
from barometer.tables import Column, Report, Table
from barometer.tables.comparison import report_differences
from barometer.wave.sealing import add_checksums, read_checksums
from barometer.wave.verification import Verification
from barometer.wave.workspace import Workspace

ROOT = Path(__file__).resolve().parents[2]
# The first revision of each is older than today's rules.
OLD = ("local-2", "mirror-local", "round-robin-local", "rubric-local", "tellings-local")


def first_revision(name, root):
    folder = shutil.copytree(
        ROOT / "waves" / name, root / "waves" / name, ignore=shutil.ignore_patterns("[2-9]")
    )
    checksums = folder / "SHA256SUMS"
    checksums.write_text(re.sub(r".*  revisions/[2-9]/.*\n", "", checksums.read_text()))
    return folder


def problems(folder, edit=None):
    if edit:
        path = folder / "revisions/1/report.json"
        report = json.loads(path.read_text())
        edit(report)
        path.write_text(json.dumps(report))
    add_checksums(folder, [folder / name for name in read_checksums(folder)])
    return "\n".join(Verification(Workspace(folder.parents[1]).wave(folder.name)).problems)


def other(value):
    if isinstance(value, list):
        return [other(value[0]), *value[1:]]
    if isinstance(value, dict):
        return {key: other(each) for key, each in value.items()}
    return (
        not value
        if isinstance(value, bool)
        else "x"
        if isinstance(value, str)
        else (value or 0) + 1
    )


@pytest.mark.parametrize("name", OLD)
def test_a_cell_edited_in_every_column_of_every_table(name, tmp_path):
    edited = []

    def edit(report):
        for table, about in report["tables"].items():
            for column in about["columns"] if report[table] else ():
                key, row = column["key"], report[table][0]
                words = isinstance(row[key], str) or column["kind"] == "text" or key == "cautions"
                if row[key] != [] and (not words or key in ("verdict", "class", "outcome")):
                    row[key] = other(row[key])
                    edited.append(rf"Table {table}, row 1 \(.*\), {key}( 1)?: ")
        report["meta"]["replies"] += 1

    found = problems(first_revision(name, tmp_path), edit)
    assert len(edited) > 50 and "replies: " in found
    assert [pattern for pattern in edited if not re.search(pattern, found)] == []


def test_what_is_removed_added_or_misquoted(tmp_path):
    def edit(report):
        del report["judges"], report["tables"]["judges"], report["meta"]["missing"]
        report["tables"]["agreement"]["columns"].pop(1)
        report["judgments"].pop(3)
        report["shifts"].append(report["shifts"][0])
        report["summary"][1] = report["summary"][1].replace("80 of 80", "79 of 80")
        report["tables"]["shifts"]["source"] = report["tables"]["shifts"]["source"][:-1] + "7."

    folder = first_revision("rubric-local", tmp_path)
    assert not problems(folder)
    found = problems(folder, edit)
    for expected in (
        "lacks judges,",
        "lacks meta missing",
        "lacks agreement ",
        "79 of 80",
        "by reader",
    ):
        assert expected in found
    assert re.search(r"judgments, row \d+ .* was added", found)
    assert re.search(r"shifts, row \d+ .* was removed", found)


def test_a_correction_cannot_be_played_down(tmp_path):
    folder = shutil.copytree(ROOT / "waves/local-2", tmp_path / "waves/local-2")
    path = folder / "revisions/3/revision.json"
    stored = json.loads(path.read_text())
    stated, (_, *rest) = stored["results_changed"], stored["changes"]
    for edit, expected in (
        ({"results_changed": stated - 1, "changes": rest}, f"changed, and {stated} did"),
        ({"changes": rest}, "do not list the results that changed"),
    ):
        path.write_text(json.dumps(stored | edit))
        assert expected in problems(folder)


def test_an_older_readers_answers_are_checked_against_their_spans(tmp_path, monkeypatch):
    monkeypatch.setattr(STUDY, "reader_version", "later")
    folder = first_revision("local-2", tmp_path)
    path = folder / "revisions/1/readings.parquet"
    readings = read_readings(path)
    first, second, third, *_ = (k for k, r in readings.items() if r.value["answers"] == [0])
    readings[first].value["answers"] = [3]
    readings[second].value["spans"] = [[0, 9999]]
    readings[third] = replace(readings[third], reply_class="refused", override="Nobody's reason.")
    write_readings(path, readings)
    found = problems(folder)
    assert all(f"the reading of {key}" in found for key in (first, second, third))


def kinds(note, *, rate=0.5, more=()):
    def report(note, rate, more):
        columns = [Column(key, key) for key in ("rate", "says", *more)]
        row = {"rate": rate, "says": note, "new": 1}
        return Report("s", "t", [note], [Table("t", "T", columns, [row], [note])])

    old = report("Model a:2b moved 3 of 62 items.", 0.5, ())
    return {each.kind for each in report_differences(old, report(note, rate, more))}


def test_words_are_presentation_and_their_numbers_are_not():
    assert kinds("Model a:2b moved 3 of 62 items.", more=["new"]) == {"added"}
    assert kinds("On 3 of 62 items, a:2b moved.") == {"wording", "added"}
    assert kinds("Model a:2b moved 4 of 62 items.") == {"quoted"}
    assert kinds("Model a:2b moved 3 of 62 items.", rate=0.51) == {"result"}
