"""Each kind of alteration is found and placed, also when the checksums were made to fit."""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import duckdb
import pytest

from barometer.protocol import Frozen
from barometer.questionnaire import STUDY
from barometer.records import Reading
from barometer.site.output import MANIFEST
from barometer.store import Store
from barometer.store.readings import read_readings, write_readings
from barometer.wave.sealing import add_checksums, file_hash, read_checksums
from support.sheets import sheet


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
        (lambda old: {"cost": 0.01, "charged": 0.01}, "cost is 0.01, and the raw body gives 0.25"),
        (lambda old: {"charged": 0.01}, "counted as costing 0.01"),
        (lambda old: {"tokens_out": 2}, "tokens_out is 2, and the raw body gives 20"),
    ],
    ids=["text", "request", "labels", "cost", "charge", "tokens"],
)
def test_a_reply_rewritten_with_fresh_hashes(published, folder, change, found):
    key = rewrite(folder, change)
    assert any(key in line and found in line for line in problems(published).splitlines())


def test_a_reply_passed_off_as_withheld_under_its_old_hash(published, folder):
    def disguise(old):
        return {"raw": None, "cost": 0.0, "details": json.dumps({"withheld_from": old.sha256})}

    rewrite(folder, disguise)
    assert "not the ones that were published" in problems(published)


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
    assert "Table movements (model a), flips: 12 → 0" in problems(published)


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
    assert "on 10 stored readings" in " ".join(published.json("verify")["summary"])
    published.run("revise", "w", "--reason", "A better reader.")
    assert published.json("report", "w")["meta"]["reader_version"] == "next"
    published.run("verify")


def edit_json(path, change):
    """As someone would who also mends every hash in the wave, and leaves no site to compare."""
    about, latest = path.with_name("revision.json"), path.parents[1] / "latest.json"
    hashes, data = {each: file_hash(each) for each in (path, about)}, json.loads(path.read_text())
    change(data)
    path.write_text(json.dumps(data))
    for holder, held in ((about, path), (latest, about)):
        holder.write_text(holder.read_text().replace(hashes[held], file_hash(held)))
    cover_tracks(path.parents[2])
    shutil.rmtree(path.parents[4] / "public", ignore_errors=True)


def forge_everywhere(report):
    forged = json.dumps(report).replace(json.dumps(report["summary"][0]), '"It rose to 98%."')
    report.update(json.loads(forged))


FORGERIES = {
    "the headline, wherever it stands": forge_everywhere,
    "the summary alone": lambda report: report["summary"].__setitem__(0, "It rose to 98%."),
    "a sentence dropped": lambda report: report["summary"].pop(),
    "the order of sentences": lambda report: report["summary"].reverse(),
    "a row's words": lambda report: report["movements"][0].update(says="rose to 98%"),
    "a note": lambda report: report["tables"]["movements"]["notes"].append("It rose to 98%."),
    "a source": lambda report: report["tables"]["movements"].update(source="A peer review."),
    "a column hidden": lambda r: r["tables"]["cells"]["columns"][0].update(shown=False),
    "a row dropped": lambda report: report["cells"].pop(),
    "a table dropped": lambda report: (report.pop("cells"), report["tables"].pop("cells")),
    "a fact dropped": lambda report: report["meta"].pop("missing"),
}


@pytest.mark.parametrize("forgery", FORGERIES)
def test_a_report_forged_along_with_every_hash(published, folder, forgery):
    edit_json(folder / "revisions/1/report.json", FORGERIES[forgery])
    assert all("(published → recomputed)" in line for line in problems(published).splitlines())


def test_a_revision_cannot_be_passed_off_as_an_older_one(published, folder):
    def age(about):
        about["basis"]["analysis_version"] = "1"

    edit_json(folder / "revisions/1/revision.json", age)
    assert "names another analysis than its report does" in problems(published)


@pytest.fixture
def revised(published):
    key = published.json("replies", "w", "--class", "valid")["replies"][0]["key"]
    published.run("override", "w", key, "refused", "--reason", "It disowned them.")
    return published


def remove(folder, *names):
    listing = folder / "SHA256SUMS"
    for name in names:
        (shutil.rmtree if (folder / name).is_dir() else Path.unlink)(folder / name)
        listing.write_text(re.sub(rf".*  {name}.*\n", "", listing.read_text()))


def test_a_correction_misstated_or_an_earlier_revision_changed(revised, folder):
    edit_json(folder / "revisions/2/revision.json", lambda about: about["changes"].pop(0))
    assert "its corrections do not list what changed" in problems(revised)
    edit_json(folder / "revisions/1/revision.json", lambda about: about.update(date="2020-01-01"))
    assert "is not the revision that revision 2 followed" in problems(revised)
    remove(folder, "revisions/1")
    assert "an earlier revision was removed" in problems(revised)


def test_the_last_revision_removed(revised, folder):
    latest = folder / "revisions/latest.json"
    remove(folder, "revisions/2", "overrides.json")
    for words in (["verify", "w"], ["build"], ["revise", "w", "--reason", "To cover it."]):
        assert "the last revision, 2, was removed" in revised.fails(*words)
    remove(folder, "revisions/latest.json")
    assert f"{latest.name}: is missing" in problems(revised)


def test_the_site_shows_that_a_wave_was_rolled_back(revised, folder, original):
    revised.run("build")
    shutil.rmtree(folder)
    shutil.copytree(original / "waves/w", folder)
    for command in ("verify", "build"):
        assert "revisions/2: the built site has this revision" in revised.fails(command)
    remove(folder, "revisions")
    assert "revisions/1: the built site has this revision" in revised.fails("build")


def test_build_replaces_a_page_that_was_edited_along_with_its_manifest(published):
    published.run("build")
    page, manifest = (published.root / "public" / n for n in ("waves/w/index.html", MANIFEST))
    true, before = page.read_bytes(), file_hash(page)
    page.write_bytes(true.replace(b"</h1>", b"</h1><p>It rose to 98%."))
    manifest.write_text(manifest.read_text().replace(before, file_hash(page)))
    assert "waves/w/index.html. It is stale or was edited" in published.json("verify")["summary"][1]
    published.run("build")
    assert page.read_bytes() == true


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
    assert f"drift.json: Table {table} (" in published.fails("verify", "later")
    # Without the wave that it was measured from, it cannot be recomputed, and that is said.
    (folder / "records.parquet").write_text("")
    assert "was not recomputed" in published.run("verify", "later").output
