"""A wave that cannot be completed is finished on the record."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support.server import Raw
from support.sheets import TINY, sheet
from support.workspace import Scratch

REASON = "Its vendor withdrew <b>."


@pytest.fixture
def server(scratch, serve, quick_backoff):
    server = serve(lambda call: Raw({}, 404) if call.model == "gone" else sheet(call))
    scratch.panel(server, "here", "gone")
    scratch.wave(**TINY)
    scratch.run("freeze", "w")
    return server


@pytest.fixture
def closed(scratch, server):
    scratch.run("collect", "w", code=1)
    assert "5 requests unanswered" in scratch.run("close", "w", "--reason", REASON).output
    return scratch


def test_a_closed_wave_is_published_with_what_it_lacks_and_asks_no_more(closed, server):
    asked = len(server.calls)
    closed.run("run", "w")
    assert len(server.calls) == asked
    for report in (closed.json("report", "w"), closed.json("status", "w")):
        meta = report["meta"]
        assert (meta["complete"], meta["missing"], meta["closed"]["reason"]) == (False, 5, REASON)
        assert "by gone (5)" in report["summary"][0]
    assert closed.json("verify")["waves"][0]["revision"] == 1
    page = (closed.root / "public/waves/w/index.html").read_text()
    assert "closed before it was complete" in page and "withdrew &lt;b&gt;" in page
    assert "may change" not in page
    assert "<entry>" in (closed.root / "public/feed.xml").read_text()


def test_a_closed_wave_takes_no_reply_or_amendment(closed, server, tmp_path):
    other = Scratch(tmp_path / "other")
    other.panel(server, "here", "gone")
    other.wave(**TINY)
    server.answer = sheet
    other.run("run", "w")
    assert "was closed" in closed.fails("merge", "w", other.root)
    assert "was closed" in closed.fails("freeze", "w", "--amend")
    assert "already finished" in closed.fails("close", "w", "--reason", "Again.")
    assert "already finished" in other.fails("close", "w", "--reason", "It is whole.")


@pytest.mark.parametrize("published", [False, True])
def test_a_closure_survives_export_and_import(closed, tmp_path, published):
    if published:
        closed.run("build")
    closed.run("export", "w", tmp_path / "out")
    there = Scratch(tmp_path / "there")
    there.run("import", "w", tmp_path / "out")
    assert there.json("report", "w") == closed.json("report", "w")
    there.run("build")
    there.run("verify")


def test_an_edited_closure_is_found(closed):
    path = closed.root / "waves/w/closure.json"
    path.write_text(path.read_text().replace("withdrew", "renamed"))
    assert "closure.json" in closed.fails("verify")
    assert "closure.json" in closed.fails("build")


def test_closing_needs_a_reply_and_a_reason(scratch, server):
    assert "has no reply" in scratch.fails("close", "w", "--reason", REASON)
    scratch.run("collect", "w", code=1)
    assert "--reason" in scratch.fails("close", "w", "--reason", " ")
    assert "closed" not in scratch.json("status", "w")["meta"]


def test_a_model_that_never_failed_is_given_up_only_by_force(scratch, server):
    scratch.run("collect", "w", "--model", "here")
    assert "--force" in scratch.fails("close", "w", "--reason", REASON)
    assert "gone (5)" in scratch.run("close", "w", "--reason", REASON, "--force").output


def test_the_schedule_goes_on_after_a_wave_is_closed(scratch, server):
    scratch.run("init", ".", "--workflow", "daily")
    workflow = (scratch.root / ".github/workflows/barometer.yml").read_text()
    script = re.search(r"start today's\n +run: \|\n(.*?)\n +- name", workflow, re.DOTALL)[1]

    def todays_wave():
        chosen = scratch.write("chosen", "")
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        env = os.environ | {"FOLLOWS": "w", "GITHUB_ENV": str(chosen), "PATH": path}
        subprocess.run(["bash", "-ec", script], cwd=scratch.root, env=env, check=True)
        return chosen.read_text().strip().removeprefix("WAVE=")

    scratch.run("collect", "w", code=1)
    scratch.run("export", "w", "unfinished/w")
    assert todays_wave() == "w"
    scratch.run("close", "w", "--reason", REASON)
    retired = {"id": "gone", "retired": {"date": "2027-01-31", "reason": REASON}}
    scratch.panel(server, "here", retired)
    scratch.run("run", "w")
    today = todays_wave()
    assert today.startswith("w-20")
    scratch.run("run", today)
    assert "The wave w was closed" in " ".join(scratch.json("drift", "w", today)["summary"][:3])
