"""Files reach the output folder all or none, and only a build's own files are touched."""

import errno
import json
from pathlib import Path

import pytest

from barometer.errors import BarometerError
from barometer.site.output import MANIFEST, altered_files, put_in_place, stale_paths

OLD = [("index.html", b"old"), ("waves/a/index.html", b"a"), ("same.css", b"same")]
NEW = [("index.html", b"new"), ("waves/b/deep/index.html", b"b"), ("same.css", b"same")]


def tree(root):
    return {
        path.relative_to(root).as_posix(): path.read_bytes() if path.is_file() else None
        for path in root.rglob("*")
    }


@pytest.fixture
def out(tmp_path):
    put_in_place(OLD, tmp_path / "public")
    return tmp_path / "public"


def test_a_rebuild_equals_a_fresh_build(out, tmp_path):
    put_in_place(NEW, out)
    put_in_place(NEW, tmp_path / "fresh")
    assert tree(out) == tree(tmp_path / "fresh")


def test_an_unchanged_file_is_not_rewritten(out):
    before = (out / "same.css").stat().st_ino
    put_in_place(NEW, out)
    assert (out / "same.css").stat().st_ino == before


def test_a_strangers_files_stay(out):
    (out / "CNAME").write_text("example.org")
    (out / "waves/a/notes.txt").write_text("mine")
    put_in_place(NEW, out)
    assert (out / "CNAME").read_text() == "example.org"
    assert list(tree(out / "waves/a")) == ["notes.txt"]
    assert stale_paths(NEW, out) == []


def test_a_leftover_that_someone_edited_is_theirs(out):
    (out / "waves/a/index.html").write_text("edited")
    put_in_place(NEW, out)
    assert (out / "waves/a/index.html").read_text() == "edited"


@pytest.mark.parametrize(
    "path", ["waves/b", "waves/b/deep/index.html", "waves/b/deep/index.html/x"]
)
def test_a_strangers_file_in_the_way_stops_the_build(out, path):
    (out / path).parent.mkdir(parents=True, exist_ok=True)
    (out / path).write_text("mine")
    before = tree(out)
    with pytest.raises(BarometerError, match=r"waves/b.*no build wrote it"):
        put_in_place(NEW, out)
    assert tree(out) == before


def test_a_lost_manifest_is_rebuilt_from_identical_files(out):
    before = tree(out)
    (out / MANIFEST).unlink()
    assert stale_paths(OLD, out) == [MANIFEST]
    put_in_place(OLD, out)
    assert tree(out) == before


@pytest.mark.parametrize("link", ["waves/b", "index.html", MANIFEST])
def test_no_link_is_written_through(out, tmp_path, link):
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    (elsewhere / "file").write_text("kept")
    (out / link).unlink(missing_ok=True)
    (out / link).symlink_to(elsewhere if link == "waves/b" else elsewhere / "file")
    with pytest.raises(BarometerError, match="in the way"):
        put_in_place(NEW, out)
    assert tree(elsewhere) == {"file": b"kept"}


def test_nothing_outside_is_removed_whatever_the_manifest_says(out, tmp_path):
    (tmp_path / "kept").write_bytes(b"a")
    (out / "link").symlink_to(tmp_path)
    manifest = json.loads((out / MANIFEST).read_text())
    same_hash = manifest["files"]["waves/a/index.html"]
    manifest["files"] |= dict.fromkeys(["../kept", str(tmp_path / "kept"), "link/kept"], same_hash)
    (out / MANIFEST).write_text(json.dumps(manifest))
    put_in_place(NEW, out)
    assert (tmp_path / "kept").exists()


@pytest.mark.parametrize("path", ["../x", "/x", "a//b", "a\\b", "INDEX.html", MANIFEST])
def test_unsafe_and_clashing_paths_are_refused(out, path):
    before = tree(out.parent)
    with pytest.raises(BarometerError, match="unsafe or is used twice"):
        put_in_place([*NEW, (path, b"")], out)
    assert tree(out.parent) == before


@pytest.mark.parametrize("failing_step", range(4))
def test_a_full_disk_at_any_step_leaves_the_old_site(out, monkeypatch, failing_step):
    before, replace, steps = tree(out), Path.replace, iter(range(100))

    def sometimes(self, target):
        if next(steps) == failing_step:
            raise OSError(errno.ENOSPC, "No space left on device")
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", sometimes)
    with pytest.raises(BarometerError, match="No space left"):
        put_in_place(NEW, out)
    assert tree(out) == before


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "damaged"),
        ('{"format": "barometer-site/1", "files": []}', "damaged"),
        ('{"format": "barometer-site/2"}', "Upgrade"),
    ],
)
def test_an_unreadable_manifest_is_named(out, text, message):
    (out / MANIFEST).write_text(text)
    with pytest.raises(BarometerError, match=message):
        put_in_place(NEW, out)


def test_a_file_where_the_folder_should_be_is_named(tmp_path):
    (tmp_path / "public").write_text("")
    with pytest.raises(BarometerError, match=r"public.*cannot be written"):
        put_in_place(NEW, tmp_path / "public")


def test_differences_are_the_added_changed_and_removed_files(out):
    before = tree(out)
    assert stale_paths(OLD, out) == []
    assert stale_paths(NEW, out) == ["index.html", "waves/a/index.html", "waves/b/deep/index.html"]
    assert tree(out) == before


def test_altered_files_are_those_changed_or_removed_since_the_build(out, tmp_path):
    (out / "CNAME").write_text("example.org")
    assert altered_files(out) == altered_files(tmp_path / "never-built") == []
    (out / "index.html").write_text("edited")
    (out / "same.css").unlink()
    assert altered_files(out) == ["index.html", "same.css"]
