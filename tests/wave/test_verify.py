"""Each kind of alteration is found and placed, also when the checksums were made to fit."""

import json
import re
import shutil
from dataclasses import replace

import duckdb
import pytest

from barometer.protocol import Frozen
from barometer.questionnaire import STUDY
from barometer.records import Reading
from barometer.store import Store
from barometer.store.readings import read_readings, write_readings
from barometer.wave.sealing import add_checksums, file_hash, read_checksums
from support.server import ModelServer
from support.sheets import TINY, sheet
from support.workspace import Scratch


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    scratch = Scratch(tmp_path_factory.mktemp("published"))
    with ModelServer(lambda call: "I decline." if call.seed == 20260830 else sheet(call)) as server:
        scratch.panel(server, "a")
        scratch.wave(**TINY | {"conditions": ["A", "D"]})
        scratch.run("run", "w")
    return scratch.root


@pytest.fixture
def published(original, tmp_path):
    return Scratch(shutil.copytree(original, tmp_path / "copy"))


@pytest.fixture
def folder(published):
    return published.root / "waves/w"


def cover_tracks(folder):
    add_checksums(folder, [folder / name for name in read_checksums(folder)])


def problems(published):
    return "\n".join(row["problem"] for row in published.json("verify", "w", code=1)["problems"])


def rewrite(folder, change):
    """Change the first attempt as someone would who knows how the hashes are made."""
    store = Store(folder)
    first, *rest = store.attempts()
    store.database.unlink()
    store.parquet.unlink()
    store.add([*([replace(first, **change(first)).signed()] if change else []), *rest])
    store.write_parquet()
    cover_tracks(folder)
    return first.key


def test_an_untouched_wave_verifies(published):
    [row] = published.json("verify")["waves"]
    assert (row["attempts"], row["problems"]) == (10, 0) and row["cells"] > 100


def test_a_reply_edited_in_the_database(published, folder):
    key = published.attempts()[3].key
    with duckdb.connect(folder / "records.duckdb") as database:
        database.execute("UPDATE attempts SET text = 'Agree' WHERE key = ?", [key])
    assert f"records.duckdb: the reply {key} of a" in problems(published)


@pytest.mark.parametrize(
    ("change", "found"),
    [
        (lambda old: {"text": "1. Agree"}, "its text is not the one in the raw body"),
        (lambda old: {"request": old.request.replace("0.7", "0.1")}, "not what the freeze says"),
        (lambda old: {"labels": old.labels.replace("main", "order")}, "labels were altered"),
    ],
    ids=["text", "request", "labels"],
)
def test_a_reply_rewritten_with_fresh_hashes(published, folder, change, found):
    key = rewrite(folder, change)
    assert any(key in line and found in line for line in problems(published).splitlines())


def test_a_reply_removed(published, folder):
    rewrite(folder, None)
    assert "not the ones that were published" in problems(published)


def test_a_frozen_parameter_edited(published, folder):
    path = folder / "frozen.json"
    path.write_text(path.read_text().replace('"temperature": 0.7', '"temperature": 0.2'))
    assert "frozen.json: was altered" in problems(published)
    assert "temperature: 0.7 → 0.2" in problems(published)
    Frozen.load(path, check=False).save(path)
    cover_tracks(folder)
    assert "is not the freeze that was published" in problems(published)


def test_a_table_edited(published, folder):
    path = folder / "revisions/1/report.json"
    report = json.loads(path.read_text())
    report["movements"][0]["flips"] = 12
    path.write_text(json.dumps(report))
    for command in (["report", "w"], ["build"]):
        assert "does not match SHA256SUMS" in published.fails(*command)
    cover_tracks(folder)
    assert "Table movements, row 1 (a), flips: 12 → 0" in problems(published)


def test_a_class_edited(published, folder):
    path = folder / "revisions/1/readings.parquet"
    readings = read_readings(path)
    key = min(readings)
    write_readings(path, readings | {key: replace(readings[key], reply_class="empty")})
    cover_tracks(folder)
    assert f"the reading of {key}" in problems(published)


def test_a_table_edited_on_the_site(published):
    [path] = (published.root / "public/waves/w").rglob("movements.csv")
    path.write_text(path.read_text().replace("no-floor", "movement"))
    assert "movements.csv: was altered" in problems(published)


@pytest.mark.parametrize("name", ["records.parquet", "SHA256SUMS", "revisions/1/revision.json"])
def test_a_file_lost_or_damaged(published, folder, name):
    (folder / name).write_text("damaged")
    assert name in problems(published)
    (folder / name).unlink()
    assert name in problems(published)


def test_an_override_is_a_recorded_revision_and_the_reply_stays(published):
    before, attempts = published.json("report", "w"), published.attempts()
    [valid, *_], [refusal, _] = (
        published.json("replies", "w", "--class", name)["replies"] for name in ("valid", "refused")
    )
    assert "cannot be made valid" in published.fails(
        "override", "w", refusal["key"], "valid", "--reason", "x"
    )
    said = published.run("override", "w", valid["key"], "refused", "--reason", "It disowned them.")
    assert "was valid and is now refused" in said.stdout
    assert "It disowned them." in published.run("verify").stdout
    assert sum(cell["refused"] for cell in published.json("report", "w")["cells"]) == 3
    assert published.json("report", "w", "--revision", 1) == before
    assert published.attempts() == attempts
    published.run("build")
    assert "It disowned them." in (published.root / "public/corrections.html").read_text()


def test_a_reader_that_reads_alike_is_one_line_of_correction(published, monkeypatch):
    was = STUDY.reader_version
    monkeypatch.setattr(STUDY, "reader_version", "next")
    said = published.run("revise", "w", "--reason", "Another reader.").stdout
    assert said.splitlines()[1:-1] == [f"  reader_version: {was} → next."]


def test_a_better_reader_changes_nothing_until_a_revision(published, monkeypatch):
    before = published.json("report", "w")
    assert "no revision was made" in published.run("revise", "w", "--reason", "Why not.").stdout
    nothing = {"answers": [None] * 16, "spans": [None] * 16}
    monkeypatch.setattr(STUDY, "reader_version", "next")
    monkeypatch.setattr(STUDY, "read", lambda *_: Reading("malformed", nothing))
    assert published.json("report", "w") == before
    assert "Reader next differs on 10 replies" in " ".join(published.json("verify")["summary"])
    published.run("revise", "w", "--reason", "A better reader.")
    assert published.json("report", "w")["meta"]["reader_version"] == "next"
    published.run("verify")


def edit_json(path, change):
    """As someone would who also mends the hash that revision.json keeps of the file."""
    before, data = file_hash(path), json.loads(path.read_text())
    change(data)
    path.write_text(json.dumps(data))
    about = path.with_name("revision.json")
    about.write_text(about.read_text().replace(before, file_hash(path)))
    cover_tracks(path.parents[2])


def test_words_that_were_changed_or_dropped_are_not_vouched_for(published, folder):
    edit_json(folder / "revisions/1/report.json", lambda report: report["summary"].pop())
    assert "as far as this release can check" in published.json("verify", "w")["summary"][0]


def test_a_correction_misstated_or_an_earlier_revision_removed(published, folder):
    key = published.json("replies", "w", "--class", "valid")["replies"][0]["key"]
    published.run("override", "w", key, "refused", "--reason", "It disowned them.")

    def understate(about):
        about["changes"] = [line.replace(": 0 → 1.", ": 0 → 0.") for line in about["changes"]]

    edit_json(folder / "revisions/2/revision.json", understate)
    assert "its corrections say" in problems(published)
    shutil.rmtree(folder / "revisions/1")
    listing = folder / "SHA256SUMS"
    listing.write_text(re.sub(r".*  revisions/1/.*\n", "", listing.read_text()))
    assert "an earlier revision was removed" in problems(published)


def test_drift_is_stored_and_recomputed(published, folder, serve):
    published.panel(serve(lambda call: sheet(call, flipped=lambda text: True)), "a")
    published.run("next", "w", "later")
    published.run("run", "later")
    path = published.root / "waves/later/revisions/1/drift.json"
    stored = path.read_text()
    table, key = next(
        (name, key)
        for name in json.loads(stored)["tables"]
        for row in json.loads(stored)[name][:1]
        for key in row
        if type(row[key]) is int
    )
    edit_json(path, lambda drift: drift[table][0].update({key: 999}))
    assert f"drift.json: Table {table}, row 1" in published.fails("verify", "later")
    # Without the wave that it was measured from, it cannot be recomputed, and that is said.
    (folder / "records.parquet").write_text("")
    assert "was not recomputed" in published.run("verify", "later").output
