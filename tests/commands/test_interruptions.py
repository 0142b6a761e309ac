"""A command that writes several files finishes whole or leaves nothing, and a second run mends."""

import shutil
from itertools import count

import pytest

from barometer.files.writing import settle
from barometer.wave.publishing import publish
from barometer.wave.sealing import require_intact
from barometer.wave.workspace import Workspace
from support.server import ModelServer
from support.sheets import TINY, sheet
from support.stopping import before_each_write, files, states_left_by_a_kill
from support.workspace import Scratch

REASON = ("--reason", "As read by a person.")
# Each with the waves that it needs.
COMMANDS = {
    "freeze": (("freeze", "new"), ["new"]),
    "next": (("next", "done", "later"), ["done"]),
    "export": (("export", "published", "--format", "jsonl"), ["published"]),
    "export again": (("export", "published", "earlier", "--format", "csv"), ["published"]),
    "import": (("import", "copy", "earlier"), []),
    "merge": (("merge", "half", "earlier"), ["half"]),
    "close": (("close", "half", "--force", *REASON), ["half"]),
    "override": (("override", "published", "KEY", "refused", *REASON), ["published"]),
    "init": (("init", "elsewhere", "--workflow"), []),
    "chart": (("chart", "published", "--out", "charts"), ["published"]),
}
# These add to a folder that holds other files, where no one rename can decide.
AMONG_OTHERS = {
    "init here": (("init", "."), []),
    "batch write here": (("batch", "write", "frozen", "."), ["frozen"]),
    "build": (("build",), []),
}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    scratch = Scratch(tmp_path_factory.mktemp("original"))
    with ModelServer(sheet) as server:
        scratch.panel(server, "a", "b")
        scratch.wave("published", **TINY, runs=2)
        scratch.run("run", "published")
        first, second, *_ = (row["key"] for row in scratch.json("replies", "published")["replies"])
        scratch.run("override", "published", first, "refused", *REASON)
        scratch.run("export", "published", "earlier")
        for name in ("new", "frozen", "half", "done"):
            scratch.wave(name, **TINY, runs=2)
        scratch.run("freeze", "frozen")
        for name, models in (("half", "a"), ("done", "*")):
            scratch.run("freeze", name)
            scratch.run("collect", name, "--model", models)
        shutil.rmtree(scratch.root / "public")
        yield scratch.root, second


@pytest.fixture
def take(original, tmp_path):
    def take(waves, to="start"):
        root = shutil.copytree(original[0], tmp_path / to, ignore=shutil.ignore_patterns("waves"))
        for name in waves:
            shutil.copytree(original[0] / "waves" / name, root / "waves" / name)
        return Scratch(root)

    return take


def shown(root):
    """The files that the next command finds, and the lengths of the listings among them."""
    for pending in list(root.rglob(".barometer-pending")):
        settle(pending.parent)
    return {
        name: size if name.endswith(("SHA256SUMS", "overrides.json")) else bool(size)
        for name, size in files(root).items()
        if ".tmp" not in name
    }


def assert_mended(here, words, whole):
    here.run(*words, code=None)
    assert shown(here.root) == whole
    assert [name for name in files(here.root) if ".tmp" in name] == []
    for listing in here.root.rglob("SHA256SUMS"):
        require_intact(listing.parent)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_kill_at_any_write(take, original, tmp_path, command):
    words, waves = COMMANDS[command]
    words = [original[1] if word == "KEY" else word for word in words]
    here = take(waves)
    nothing = shown(here.root)
    with states_left_by_a_kill(here.root, tmp_path) as states:
        here.run(*words)
    whole = shown(here.root)
    assert whole != nothing and len(states) > 1
    for state in states:
        assert shown(shutil.copytree(state, state.with_suffix(".seen"))) in (nothing, whole)
        assert_mended(Scratch(state), words, whole)
    Scratch(list(states)[len(states) // 2]).run("verify")


@pytest.mark.parametrize("command", AMONG_OTHERS)
def test_a_kill_among_other_files_is_mended(take, tmp_path, command):
    words, waves = AMONG_OTHERS[command]
    here = take(waves)
    with states_left_by_a_kill(here.root, tmp_path) as states:
        here.run(*words)
    assert len(states) > 2
    for state in states:
        assert_mended(Scratch(state), words, shown(here.root))


@pytest.mark.parametrize("command", ["export", "override", "init", *AMONG_OTHERS])
def test_ctrl_c_at_any_rename(take, original, command):
    words, waves = (COMMANDS | AMONG_OTHERS)[command]
    words = [original[1] if word == "KEY" else word for word in words]
    here = take(waves)
    nothing = shown(here.root)
    here.run(*words)
    whole = shown(here.root)
    for stop in count():
        here, renames = take(waves, str(stop)), count()

        def interrupt(event, *_, stop=stop, renames=renames):
            if event == "os.rename" and next(renames) == stop:
                raise KeyboardInterrupt

        with before_each_write(interrupt):
            result = here.run(*words, code=None)
        # "Aborted!" must mean that nothing was kept.
        assert shown(here.root) == (nothing if result.exit_code else whole)
        if next(renames) <= stop:
            break
    assert stop > 3


def test_a_kill_while_a_wave_is_collected_and_finished(take, tmp_path):
    here, words = take(["half"]), ("collect", "half")
    with states_left_by_a_kill(here.root, tmp_path) as states:
        here.run(*words)
    for state in states:
        assert_mended(Scratch(state), words, shown(here.root))
        assert Scratch(state).json("status", "half")["meta"]["replies"] == 4


def test_a_kill_while_a_wave_is_published(take, tmp_path):
    def published(root):
        return publish(Workspace(root).wave("done"), "First publication.")

    here = take(["done"])
    with states_left_by_a_kill(here.root, tmp_path) as states:
        published(here.root)
    for state in states:
        published(state)
        assert files(state).keys() == files(here.root).keys()
        Scratch(state).run("verify")


def test_repeating_an_override_records_nothing(take, original):
    here = take(["published"])
    words = ("override", "published", original[1], "refused", *REASON)
    here.run(*words)
    before = files(here.root)
    assert "already recorded" in here.run(*words).output
    assert files(here.root) == before


@pytest.mark.parametrize("name", ["frozen.json", "SHA256SUMS", "records.parquet"])
def test_one_broken_wave_stops_no_other(take, name):
    here = take(["published", "new"])
    (here.root / "waves/published" / name).write_text("[" * (name != "frozen.json"))
    here.run("plan", "new")
    ran = here.run("run", "new")
    assert "Page: " in ran.stdout and f"waves/published/{name}" in ran.stderr
    here.run("next", "new", "later", "--fresh-seeds")
    here.run("import", "copy", "earlier")
    found = here.json("verify", code=1)["waves"]
    assert [row["wave"] for row in found if row["problems"]] == ["published"]


def test_a_failed_write_names_the_file_and_not_its_scratch(take):
    here = take([])
    here.write("mine/waves", "")
    assert "mine/waves/example: Not a directory" in here.fails("init", "mine")
    assert set(files(here.root / "mine")) == {"waves"}
