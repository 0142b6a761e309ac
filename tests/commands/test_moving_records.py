import csv
import shutil

import pytest

from support.server import Raw
from support.sheets import TINY, sheet
from support.workspace import Scratch

pytestmark = pytest.mark.usefixtures("quick_backoff")


@pytest.fixture
def machine(tmp_path, serve):
    def awkward(call):
        if len(server.calls) == 1:
            return Raw(b"\xff\x00", 500)
        return '=HYPERLINK("x")\r\n\x00\ud800' if call.seed == 20260831 else sheet(call)

    server = serve(awkward)

    def make(name, **settings):
        scratch = Scratch(tmp_path / name)
        scratch.panel(server, "a", "b")
        scratch.wave(**TINY | settings)
        scratch.run("freeze", "w")
        return scratch

    return make


def test_two_machines_merged_equal_one_collection(machine):
    first, second, whole = machine("first"), machine("second"), machine("whole")
    machine("warm-up").run("collect", "w")
    first.run("collect", "w", "--model", "a")
    second.run("collect", "w", "--model", "b*")
    whole.run("collect", "w")
    assert "Added 5 attempts. Complete" in first.run("merge", "w", second.root).stdout
    assert first.json("report", "w") == whole.json("report", "w")
    files = {path: path.read_bytes() for path in (first.root / "waves/w").iterdir()}
    assert "Added 0 attempts" in first.run("merge", "w", second.root / "waves/w").stdout
    assert files == {path: path.read_bytes() for path in (first.root / "waves/w").iterdir()}
    first.run("build")
    assert "is published" in first.fails("merge", "w", whole.root)
    first.run("verify")


def test_a_different_freeze_is_refused(machine):
    ours, theirs = machine("ours"), machine("theirs", temperature=0.1)
    theirs.run("collect", "w")
    assert "protocol.temperature: 0.7 → 0.1" in ours.fails("merge", "w", theirs.root)
    assert not ours.attempts()


@pytest.mark.parametrize("file_format", ["parquet", "csv", "jsonl"])
def test_export_then_import_loses_nothing(machine, tmp_path, file_format):
    here, there = machine("here"), Scratch(tmp_path / "there")
    here.run("run", "w")
    key = here.json("replies", "w", "--class", "valid")["replies"][0]["key"]
    here.run("override", "w", key, "malformed", "--reason", "A test.")
    here.run("export", "w", "--format", file_format, "--private")
    out = here.root / "exports/w"
    for _ in range(2):
        there.run("import", "copy", out)
    assert there.attempts("copy") == here.attempts()
    assert there.json("report", "copy") == here.json("report", "w")
    assert there.json("verify")["waves"][0]["revision"] == 2
    with (out / "dictionary.csv").open() as file:
        dictionary = list(csv.DictReader(file))
    assert all(row["meaning"] and (out / row["file"]).exists() for row in dictionary)


def test_an_export_edited_by_hand_is_refused(machine, tmp_path):
    here, there = machine("here"), Scratch(tmp_path / "there")
    here.run("collect", "w")
    here.run("export", "w", tmp_path / "out", "--format", "jsonl")
    path = tmp_path / "out/attempts.jsonl"
    original = path.read_text()
    path.write_text(original.replace("Agree", "Disagree", 40))
    assert "was altered" in there.fails("import", "w", tmp_path / "out")
    path.write_text(original.partition("\n")[2])
    assert "added or removed" in there.fails("import", "w", tmp_path / "out")
    assert not (there.root / "waves/w").exists()
    assert "holds other files" in here.fails("export", "w", "panel")


def test_an_unfinished_wave_resumes_from_its_export(machine):
    here = machine("here")
    here.run("collect", "w", "--model", "a")
    here.run("export", "w", "unfinished/w")
    (here.root / "waves/w/records.duckdb").unlink()
    here.run("merge", "w", "unfinished/w")
    shutil.rmtree(here.root / "unfinished")
    assert "5 new replies, 10 in all" in here.run("collect", "w").stdout
