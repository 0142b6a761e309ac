"""Both promises, against what each release recorded of itself with tests/support/release.py."""

import json
import re
import shutil
import zipfile
from pathlib import Path

import pytest

from barometer.store.open_batches import open_batches
from support import release
from support.server import ModelServer
from support.workspace import Scratch

ROOT = Path(__file__).parents[2]
# Oldest first. Each release offered all that the one before did.
RELEASES = ("499dda5", "5f8e473")


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    top = tmp_path_factory.mktemp("released")
    for name in RELEASES:
        shutil.unpack_archive(Path(__file__).with_name(f"{name}.tar.xz"), top / name)
    return top


@pytest.fixture(scope="module", params=RELEASES)
def stored(request, unpacked):
    """A workspace as that release left it."""
    return unpacked / request.param


def changelog():
    return (ROOT / "CHANGELOG.md").read_text()


def facts_of(stored):
    return json.loads((stored / "release.json").read_text())


@pytest.fixture(scope="module")
def upgraded(stored, tmp_path_factory):
    """Its copy, in which a wave of each study was resumed, and everything was then built."""
    skipped = shutil.ignore_patterns("shipped_templates", "exports", "batched")
    here = Scratch(shutil.copytree(stored, tmp_path_factory.mktemp("new") / "w", ignore=skipped))
    with ModelServer(release.answer) as server:
        release.connect(here, server)
        for name in ("barometer-frozen", *(f"{study}-half" for study in release.STUDIES)):
            assert "Already frozen" in here.run("freeze", name).output
            here.run("collect", name)
    here.said = " ".join(here.run("build").stderr.split())
    return here


def test_a_command_flag_default_or_argument_goes_only_with_a_word_in_the_changelog(unpacked):
    gone = set(facts_of(unpacked / RELEASES[-1])["offered"]) - release.offered()
    assert {name for name in gone if name.partition(")")[0] not in changelog()} == set()


def test_a_documented_json_key_goes_only_with_a_word_in_the_changelog(unpacked, scratch, serve):
    shutil.copytree(unpacked / RELEASES[-1], scratch.root, dirs_exist_ok=True)
    release.connect(scratch, serve(release.answer))
    facts, gone = facts_of(scratch.root), set()
    for study in release.STUDIES:
        scratch.run("revise", f"{study}-published", "--reason", "Today's rules.")
    for words in release.JSON_COMMANDS:
        old, new = facts["printed"][" ".join(words)], scratch.json(*words)
        keys = release.json_keys(new)
        lost = release.json_keys(old) - keys
        # A table that is gone stands for its columns.
        gone |= {key for key in lost if "." not in key or key.partition(".")[0] in keys}
    documented = {key for key in gone if set(key.split(".")) <= {*facts["documented"]}}
    announced = set(re.findall(r"\w+", changelog()))
    assert {key for key in documented if key.rpartition(".")[2] not in announced} == set()


def test_frozen_and_half_collected_waves_go_on(stored, upgraded):
    for name in ("barometer-frozen", *(f"{study}-half" for study in release.STUDIES)):
        path = f"waves/{name}/frozen.json"
        assert (upgraded.root / path).read_bytes() == (stored / path).read_bytes()
        assert upgraded.json("status", name)["meta"]["complete"]


def test_no_attempt_is_lost(stored, upgraded):
    for name in (path.name for path in upgraded.root.glob("waves/*")):
        now = {each.id: each for each in upgraded.attempts(name)}
        assert all(now[each.id] == each for each in Scratch(stored).attempts(name))


@pytest.mark.parametrize("study", release.STUDIES)
def test_the_same_wave_file_gives_the_same_protocol_and_requests(stored, scratch, serve, study):
    shutil.copytree(stored / f"waves/{study}-frozen", scratch.root / "waves/old")
    shutil.copy(stored / "questions.csv", scratch.root)
    release.connect(scratch, serve(release.answer))
    scratch.run("next", "old", "next")
    scratch.run("freeze", "next")
    old, new = (
        json.loads((scratch.root / "waves" / name / "frozen.json").read_text())
        for name in ("old", "next")
    )
    assert all(new[key] == old[key] for key in ("protocol_hash", "requests_hash"))


def test_everything_verifies_and_each_latest_revision_is_recomputed(upgraded):
    shutil.move(upgraded.root / "public", upgraded.root / "site")
    try:
        checked = upgraded.json("verify")
    finally:
        shutil.move(upgraded.root / "site", upgraded.root / "public")
    latest = {row["wave"]: row for row in checked["revisions"]}
    assert len(latest) == 19 and all(row["recomputed"] for row in latest.values())
    older = [row for row in checked["revisions"] if row["release"] is None]
    assert len(older) == 14 and not any(row["recomputed"] for row in older)
    assert "were not recomputed" in " ".join(checked["summary"])
    assert all(f"{row['wave']} was published under older rules" in upgraded.said for row in older)


def test_earlier_revisions_print_and_download_as_they_were_stored(stored, upgraded):
    for study in release.STUDIES:
        name = f"{study}-published"
        number = len(list(stored.glob(f"waves/{name}/revisions/*")))
        old = facts_of(stored)["printed"][f"report {name}"]
        new = upgraded.json("report", name, "--revision", number)
        assert all(new[key] == old[key] for key in ("summary", *old["tables"]))
        with zipfile.ZipFile(upgraded.root / f"public/waves/{name}/{name}.zip") as archive:
            for path in stored.glob(f"waves/{name}/revisions/*/*"):
                assert archive.read(path.relative_to(stored).as_posix()) == path.read_bytes()
    for path in stored.glob("reanalyses/*/report.json"):
        with zipfile.ZipFile(upgraded.root / "public/reanalyses/theirs/theirs.zip") as archive:
            assert archive.read("reanalyses/theirs/revisions/1/report.json") == path.read_bytes()


def test_every_address_of_a_wave_and_its_records_still_exists(stored, upgraded):
    # Tables and charts come and go with the analysis. Those of earlier revisions are downloads.
    changing = re.compile(r"(.*/)?(tables|charts)/.*|assets/.*|.*/batched/.*|reanalyses/.*\.csv")
    kept = (name for name in facts_of(stored)["addresses"] if not changing.fullmatch(name))
    assert [name for name in kept if not (upgraded.root / "public" / name).exists()] == []


def test_exports_import_whole(stored, scratch):
    for folder in sorted((stored / "exports").iterdir()):
        scratch.run("import", folder.name, folder)
        if old := facts_of(stored)["printed"].get(f"report {folder.name}"):
            assert scratch.json("report", folder.name)["summary"] == old["summary"]
        assert scratch.attempts(folder.name) == Scratch(stored).attempts(folder.name)
    assert scratch.json("status", "rubric-closed")["meta"]["closed"]
    scratch.run("verify")


def test_the_note_of_a_running_batch_opens(unpacked):
    [batch] = open_batches(unpacked / "5f8e473/waves/batched")
    assert (batch.batch_id, batch.lines) == ("batch", {"key": ("line", 0.5)})
