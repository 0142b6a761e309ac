"""A wave that cannot be completed is finished on the record."""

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
