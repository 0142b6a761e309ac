"""Eight weekly waves of a simulated panel, through the starter workflow's own steps.

Rendering the site and verifying it take most of the time, and each time cover every wave so far.
So only the last run does them, unless BAROMETER_FULL_REHEARSAL is set.
"""

import os
import random
import re
from collections import Counter, defaultdict
from datetime import date, timedelta
from pathlib import Path

import pytest

from barometer.hashing import derive_seed
from barometer.site import Built
from support.actions import Hub
from support.server import Raw, endpoint
from support.sheets import sheet

KEY = "sk-or-simulated-0123456789"
MONDAYS = [str(date(2027, 1, 4) + timedelta(weeks=week)) for week in range(8)]


def no_site(content, *_):
    return Built(Path(), defaultdict(Path), 0, 0, content.broken)


@pytest.mark.usefixtures("quick_backoff")
def test_eight_weeks_with_every_mishap(scratch, serve, tmp_path, monkeypatch):
    paid, drifted, calls_before_outage = Counter(), set(), None

    def answer(call):
        if calls_before_outage is not None and len(server.calls) > calls_before_outage:
            return Raw({"error": {"message": "Down."}}, 503)
        assert call.headers["authorization"] == f"Bearer {KEY}"
        paid[call.model, call.seed, call.system, call.prompt] += 1

        def flipped(text):
            slips = random.Random(f"{call.model} {call.seed} {call.system} {text}").random() < 0.02
            return slips != (call.model in drifted and derive_seed(text) % 3 > 0)

        return sheet(call, flipped)

    def list_models(*names):
        scratch.panel(server, *names, name="example", channel="openrouter")

    def week(number, failed=(), full="BAROMETER_FULL_REHEARSAL" in os.environ):
        with monkeypatch.context() as patch:
            if not full:
                patch.setattr("barometer.commands.build.build_site", no_site)
            runs.append(run := hub.run(MONDAYS[number - 1], skip=() if full else ["Verify"]))
        assert run.failed == list(failed), run.log
        assert bool(run.site) != bool(failed)
        return run

    server, runs = serve(answer), []
    server.endpoints = {f"acme/{name}": [endpoint()] for name in ("steady", "mover", "old", "new")}
    scratch.run("init", ".", "--workflow", "weekly")
    list_models("acme/steady", "acme/mover", "acme/old")
    small = {"questionnaire": "barometer-16", "floor_arms": [], "max_tokens": 500}
    scratch.wave("example", panel="example", sweep=["order"], **small)
    hub = Hub(tmp_path / "hub", scratch, {"OPENROUTER_API_KEY": KEY})

    assert "In this wave" in week(1).summary

    del server.endpoints["acme/old"]
    withdrawn = week(2)
    assert "acme/old stopped answering" in withdrawn.issue
    assert "acme/old was no longer available" in withdrawn.summary

    calls_before_outage = len(server.calls) + 15
    assert "Incomplete: 15 of" in week(3, failed=["Run the wave"]).summary
    # A model joins while that wave is still open. The workflow is then started by hand.
    hub.pull()
    list_models("acme/steady", "acme/mover", "acme/old", "acme/new")
    hub.push()
    calls_before_outage = None
    week(3)

    hub.reject("Record")
    week(4, failed=["Push the records"])
    hub.reject(".")
    calls = len(server.calls)
    week(5, failed=["Check that this run can push"])
    assert len(server.calls) == calls
    hub.reject(None)
    week(5)

    drifted.add("acme/mover")
    planted = week(6)
    week(7)
    week(8)
    # Started again on the same day, it has nothing to ask.
    last = week(8, full=True)

    assert [run for run in runs if run.issue] == [withdrawn, planted]
    alarms = planted.issue.split("## What needs a look")[1].split("##")[0]
    assert set(re.findall(r"acme/\w+", alarms)) == {"acme/mover"}
    assert set(paid.values()) == {1}

    hub.pull()
    names = [f"example-{monday}" for monday in MONDAYS]
    replies = [[a for a in scratch.attempts(name) if a.outcome == "reply"] for name in names]
    assert [len(each) // 20 for each in replies] == [3, 2, 2, 3, 3, 3, 3, 3]
    assert sum(map(len, replies)) == paid.total()
    for name in names:
        assert (scratch.root / "waves" / name / "revisions/1").is_dir()
        assert (last.site / "waves" / name / "index.html").exists()
    assert not any((scratch.root / name).exists() for name in ("unfinished", ".barometer-run"))
