"""When `run --unattended` goes on without a model, and when it leaves the wave open."""

from datetime import timedelta

import pytest

from barometer.commands.collect import Limits
from barometer.commands.unattended import collect_unattended
from barometer.wave.workspace import Workspace
from support.server import Raw, completion, endpoint
from support.sheets import TINY, sheet

pytestmark = pytest.mark.usefixtures("quick_backoff")
PRIVATE = "org-PRIVATE"


def error(status):
    return Raw({"error": {"message": f"Not for {PRIVATE}."}}, status)


def prepare(scratch, serve, answer, models="abc", runs=4, **shared):
    """`answer(call)` returns None for an ordinary reply."""
    server = serve(lambda call: answer(call) or sheet(call))
    server.endpoints = {name: [endpoint(name)] for name in models}
    scratch.panel(server, *models, **shared)
    scratch.wave(**TINY, runs=runs)
    return server


def sitting(scratch, **limits):
    """The reason for which the frozen wave was closed, if it was."""
    limits = Limits(**{"concurrency": 1, "retries": 1} | limits)
    return collect_unattended(Workspace(scratch.root).wave("w"), limits)[1]


@pytest.mark.parametrize(
    ("response", "why"),
    [
        (error(404), "was no longer available (HTTP 404)"),
        (error(403), "was no longer available (HTTP 403)"),
        (error(400), "had its requests rejected (HTTP 400)"),
        (error(500), "kept failing (HTTP 500)"),
        (Raw(completion(None, "length")), "used up its token limit before it could answer"),
    ],
)
def test_a_lost_model_is_given_up_in_our_own_words(scratch, serve, response, why):
    prepare(scratch, serve, lambda call: response if call.model == "a" else None)
    scratch.run("freeze", "w")
    assert sitting(scratch) == f"Closed by an unattended run. a {why}."


@pytest.mark.parametrize("status", [401, 402, 403, 503])
def test_trouble_with_the_key_or_the_service_leaves_the_wave_open(
    scratch, serve, monkeypatch, status
):
    # It begins when the first model has finished, and the others have not.
    server = prepare(scratch, serve, lambda call: error(status) if len(server.calls) > 10 else None)
    said = scratch.fails("run", "w", "--unattended", "--concurrency", 1, "--retries", 1)
    assert "`barometer run w --unattended --concurrency 1 --retries 1` resumes" in said
    assert sitting(scratch) is None
    # A day later an outage is given up on, but a key is still the maintainer's to mend.
    monkeypatch.setattr("barometer.collection.giving_up.PATIENCE", timedelta(0))
    assert bool(sitting(scratch)) == (status == 503)


def test_the_cap_leaves_the_wave_open_although_a_model_is_gone(scratch, serve):
    price = {"input": 0, "output": 1000}
    prepare(scratch, serve, lambda call: error(404) if call.model == "a" else None, price=price)
    scratch.run("freeze", "w")
    assert sitting(scratch, max_cost=0.55) is None
    assert "a was no longer" in sitting(scratch, max_cost=25)


def test_one_request_that_always_fails_does_not_hold_the_wave(scratch, serve):
    prepare(scratch, serve, lambda call: error(500) if call.seed == 20260839 else None, "a", 10)
    scratch.run("freeze", "w")
    assert "a kept failing" in sitting(scratch)


def test_a_model_that_goes_while_the_wave_is_open_is_not_asked(scratch, serve, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", "sk-or-simulated-0123456789")
    server = prepare(scratch, serve, lambda call: None, channel="openrouter")
    scratch.run("freeze", "w")
    scratch.run("collect", "w", "--model", "c", "--max-cost", 1)
    # One loses its listing, and so its price. The maintainer takes another off the panel.
    del server.endpoints["a"]
    scratch.panel(server, "a", "c", channel="openrouter")
    assert "a was no longer available. b was taken off the panel." in sitting(scratch)
    assert {call.model for call in server.calls} == {"c"}


def test_a_model_that_could_not_be_pinned_is_asked_only_after_an_amendment(
    scratch, serve, monkeypatch
):
    monkeypatch.setenv("OPENROUTER_API_KEY", "sk-or-simulated-0123456789")
    server = prepare(scratch, serve, lambda call: None, "ab", channel="openrouter")
    listing = server.endpoints.pop("a")
    assert "Nothing was frozen" in scratch.fails("run", "w")
    assert "cap of $0.00" in scratch.fails("run", "w", "--unattended", "--max-cost", 0)
    server.endpoints["a"] = listing
    assert "`barometer freeze w --amend`" in scratch.fails("collect", "w", "--max-cost", 1)
    scratch.run("freeze", "w", "--amend")
    assert "4 new replies" in scratch.run("collect", "w").stdout
    assert server.calls[-1].body["provider"]["order"] == ["a"]


def test_a_wave_that_nobody_answered_follows_a_corrected_panel(scratch, serve):
    server = prepare(scratch, serve, lambda call: error(404) if call.model == "a" else None, "a")
    scratch.run("freeze", "w")
    assert sitting(scratch) is None
    scratch.panel(server, "b")
    sitting(scratch)
    assert scratch.json("status", "w")["meta"]["complete"]
