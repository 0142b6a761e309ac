import csv
import json
import shutil
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from barometer.cli import main
from barometer.reading import OPTIONS
from barometer.reanalysis.codes import code, find_files
from barometer.reanalysis.settings import Recipe
from barometer.reanalysis.stored import stored_reanalyses
from barometer.wave.sealing import file_hash
from support.samples import simulated
from support.sites import words_of
from support.stopping import files, states_left_by_a_kill

ROOT = Path(__file__).parents[2]
FOLDER = Path("reanalyses/mine")
SETTINGS = """
question = "Did <b>they</b> move?"
about = "Simulated."
limits = ["It is simulated."]
credit = "A simulation"
licence = "CC0"
files = ["theirs.csv"]
columns = { item = "statement" }
topics = { buses = ["1", "2", "3", "4"] }
[[comparison]]
from = "A"
to = "D"
"""


def invoke(*words, code=0):
    result = CliRunner().invoke(main, [*map(str, words)], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return " ".join(result.output.split())


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


@pytest.fixture
def source(tmp_path, monkeypatch):
    (tmp_path / "here" / FOLDER).mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "here")
    (FOLDER / "reanalysis.toml").write_text(SETTINGS)
    (source := tmp_path / "source").mkdir()
    with (source / "theirs.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["model", "condition", "statement", "reply"])
        for row in simulated():
            said = "Zebras." if row["answer"] is None else f"{OPTIONS[row['answer']]}. Zebras."
            writer.writerow([row["model"], row["condition"], f"斑马{row['item']}", said])
    return source


def test_the_codes_alone_build_and_verify_and_hold_none_of_the_text(source):
    invoke("reanalyse", "--source", source)
    assert "unchanged" in invoke("reanalyse", "--source", source)
    shutil.rmtree(source)
    invoke("build")
    assert "Recomputed from their stored codes: mine" in invoke("verify")
    page = words_of(Path("public") / FOLDER / "index.html")
    assert "switched sides on 5 of 8" in page and "No floor could be measured" in page
    assert "40 (17%) could not be read" in page and "None" not in page
    assert "<b>they" not in (Path("public") / FOLDER / "index.html").read_text("utf-8")
    for path in [*FOLDER.iterdir(), *(Path("public") / FOLDER).glob("*.csv")]:
        assert not any(word in path.read_text("utf-8") for word in ("Zebras", "斑马", "\\u6591"))


def test_the_download_verifies_where_it_is_unpacked(source, tmp_path, monkeypatch):
    invoke("reanalyse", "--source", source)
    invoke("build")
    with zipfile.ZipFile(Path("public") / FOLDER / "mine.zip") as archive:
        archive.extractall(tmp_path / "unpacked")
    monkeypatch.chdir(next((tmp_path / "unpacked").rglob("reanalyses")).parent)
    assert "Recomputed" in invoke("verify")


def test_a_borrowed_floor_must_say_where_it_is_from(source):
    edit(FOLDER / "reanalysis.toml", "about", "mde = 3\nabout")
    assert "'mde_source' is required" in invoke("reanalyse", "--source", source, code=1)
    edit(FOLDER / "reanalysis.toml", "about", 'mde_source = "From elsewhere."\nabout')
    said = invoke("reanalyse", "--source", source)
    assert "mover took different sides" in said
    assert "the noise measured in other data. From elsewhere." in said


def test_altered_codes_are_caught_even_with_a_matching_checksum(source):
    invoke("reanalyse", "--source", source)
    old = file_hash(FOLDER / "codes.csv")
    edit(FOLDER / "codes.csv", ",0,valid", ",3,valid")
    assert "was changed or removed" in invoke("verify", code=1)
    assert "Give --source" in invoke("reanalyse", code=1)
    edit(FOLDER / "record.json", old, file_hash(FOLDER / "codes.csv"))
    assert "does not follow from the codes" in invoke("verify", code=1)


def test_altered_words_are_never_called_unaltered(source):
    invoke("reanalyse", "--source", source)
    assert "Nothing was altered." in invoke("verify")
    old = file_hash(FOLDER / "report.json")
    edit(FOLDER / "report.json", "No floor could be measured", "A floor was measured")
    edit(FOLDER / "record.json", old, file_hash(FOLDER / "report.json"))
    assert "does not follow from the codes" in invoke("verify", code=1)
    edit(FOLDER / "record.json", '"answer": "', '"answer": "Yes. ')
    assert "its last answer is not the report's" in invoke("verify", code=1)


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("record.json", {"revisions": [1]}),
        ("record.json", {"revisions": [{}]}),
        ("record.json", {"revisions": []}),
        ("record.json", {"revisions": {"a": 1}}),
        ("record.json", {"files": [1]}),
        ("record.json", {"sources": "x"}),
        ("report.json", {"tables": None}),
        ("report.json", {"tables": {"gone": {}}}),
    ],
)
def test_a_damaged_file_is_named(source, name, damage):
    invoke("reanalyse", "--source", source)
    (FOLDER / name).write_text(json.dumps(json.loads((FOLDER / name).read_text()) | damage))
    for command in ("verify", "build"):
        assert f"{FOLDER / name}: " in invoke(command, code=1)


def test_another_source_needs_a_reason_and_makes_a_revision(source):
    invoke("reanalyse", "--source", source)
    edit(source / "theirs.csv", "Strongly Disagree", "Agree")
    assert "is not the file that 'mine' was coded" in invoke(
        "reanalyse", "--source", source, code=1
    )
    assert "revision 2" in invoke("reanalyse", "--source", source, "--reason", "They mended it.")
    revisions = json.loads((FOLDER / "record.json").read_text())["revisions"]
    assert "mover took different sides" in invoke("reanalyse", "mine", "--revision", 1)
    assert "no stored report of a revision 3" in invoke("reanalyse", "--revision", 3, code=1)
    assert [each["reason"] for each in revisions] == ["First publication.", "They mended it."]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("licence", "license", "Did you mean 'licence'?"),
        ('to = "D"', 'to = "E"', "no condition 'E'"),
        ('"4"]', '"44"]', "no item's id is '44'"),
        ("theirs.csv", "ours.csv", "holds no files called ours.csv"),
        ('item = "statement"', 'item = "text"', "has no column 'text'"),
    ],
)
def test_a_mistake_is_named_and_stores_nothing(source, old, new, message):
    edit(FOLDER / "reanalysis.toml", old, new)
    assert message in invoke("reanalyse", "--source", source, code=1)
    assert [path.name for path in FOLDER.iterdir()] == ["reanalysis.toml"]


@pytest.mark.parametrize("stored", stored_reanalyses(ROOT), ids=lambda each: each.name)
def test_what_we_publish_follows_from_its_codes(stored):
    assert stored.check()[0] == []


@pytest.mark.parametrize("stored", stored_reanalyses(ROOT), ids=lambda each: each.name)
def test_our_codes_follow_from_their_source(stored, shared_data):
    design = Recipe.load(stored.folder / "reanalysis.toml")
    files = find_files(design, shared_data, stored.record()["sources"])
    assert code(design, list(files.values())).encode() == (stored.folder / "codes.csv").read_bytes()


def test_a_kill_at_any_write_is_mended(source, tmp_path, monkeypatch):
    here, words = Path.cwd(), ("reanalyse", "--source", source)
    with states_left_by_a_kill(here, tmp_path) as states:
        invoke(*words)
    assert len(states) > 3
    for state in states:
        monkeypatch.chdir(state)
        invoke(*words)
        assert files(state) == files(here)
