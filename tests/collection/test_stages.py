"""`runs = "auto"`: however a wave is collected, the same requests are asked, each once."""

import json
import random
import shutil
from collections import Counter

import pytest

from support.batch_server import BatchServer, result_line
from support.server import Call, Raw
from support.sheets import TINY, condition_of, sheet
from support.workspace import Scratch

pytestmark = pytest.mark.usefixtures("quick_backoff")
# A reply costs $0.02, and its ceiling is $0.50.
PRICE = {"input": 0, "output": 1000}
# Two conditions. Five runs settle the steady model, and fifteen do not settle the noisy one.
NEEDED = {"steady": 10, "noisy": 30}


def answer(call):
    own = random.Random(f"{call.seed} {condition_of(call)}")
    return sheet(call, lambda text: call.model == "noisy" and own.random() < 0.5)


@pytest.fixture
def server(scratch, monkeypatch):
    monkeypatch.setattr("barometer.collection.batch_collector.FIRST_POLL", 0.001)
    with BatchServer(answer) as server:
        scratch.panel(server, *NEEDED, price=PRICE)
        settings = {"conditions": ["A", "D"], "runs": "auto", "margin": 0.25}
        scratch.wave(**TINY | settings)
        scratch.run("freeze", "w")
        yield server


def assert_whole(scratch, calls):
    assert Counter(call.model for call in calls) == NEEDED
    assert len({(call.model, call.seed, call.system) for call in calls}) == len(calls)
    assert (scratch.root / "waves/w/SHA256SUMS").exists()
    scratch.run("verify", "w")


def test_the_cap_stops_a_later_stage_and_a_resume_finishes_it(scratch, server):
    assert "noisy (6): one more request" in scratch.fails("collect", "w", "--max-cost", 0.97)
    assert "24 of 30 requests" in scratch.json("status", "w")["summary"][0]
    # The settled model is asked nothing more, so its key is no longer needed.
    scratch.panel(server, {"id": "steady", "api_key_env": "UNSET_KEY"}, "noisy", price=PRICE)
    scratch.run("collect", "w", "--max-cost", 2)
    assert_whole(scratch, server.calls)
    runs = {row["model"]: row["runs"] for row in scratch.json("report", "w")["conclusions"]}
    assert runs == {"steady": 5, "noisy": 15}


def test_batches_go_on_from_stage_to_stage(scratch, server):
    scratch.run("collect", "w", "--batch", "--max-cost", 100)
    assert_whole(scratch, server.calls)


def run_files(scratch, calls):
    scratch.run("batch", "write", "w", "out")
    paths = (scratch.root / "out").iterdir()
    lines = [json.loads(line) for path in paths for line in path.read_text().splitlines()]
    calls += (new := [Call("", {}, line["body"]) for line in lines])
    results = (result_line(line, answer(call), "r") for line, call in zip(lines, new, strict=True))
    return scratch.write("results.jsonl", "\n".join(map(json.dumps, results)))


def test_written_files_hold_one_stage_at_a_time(scratch, server):
    calls = []
    for total in (20, 30, 40):
        scratch.run("batch", "read", "w", run_files(scratch, calls))
        assert len(calls) == total
    assert_whole(scratch, calls)


def test_two_machines_share_the_models_and_hand_over_within_a_stage(scratch, server, tmp_path):
    other = Scratch(shutil.copytree(scratch.root, tmp_path / "other"))
    scratch.run("collect", "w", "--model", "steady", "--max-cost", 9)
    scratch.run("collect", "w", "--model", "steady", "--max-cost", 0.3)
    other.fails("collect", "w", "--model", "noisy", "--max-cost", 0.75)
    merged = scratch.run("merge", "w", other.root)
    assert "23 of 30 requests" in merged.stdout and "more than the cap of $0.30" in merged.stderr
    scratch.run("collect", "w", "--max-cost", 2)
    assert_whole(scratch, server.calls)


def test_runs_that_only_another_copy_needed(scratch, server, tmp_path):
    """Both copies asked one model, whose earlier replies happened to settle it."""
    other = Scratch(shutil.copytree(scratch.root, tmp_path / "other"))
    server.answer = sheet
    scratch.run("collect", "w", "--model", "noisy")
    finished = Scratch(shutil.copytree(scratch.root, tmp_path / "finished"))
    finished.run("collect", "w")
    server.answer = answer
    other.fails("collect", "w", "--model", "noisy", "--max-cost", 0.71)
    other.run("batch", "write", "w", "out", "--model", "noisy", "--max-cost", "none")
    assert "noisy gave different replies" in finished.fails("merge", "w", other.root)
    scratch.run("merge", "w", other.root)
    assert "in noisy.jsonl" in scratch.fails("collect", "w")


def test_a_model_that_goes_in_a_later_stage_is_closed_with_what_it_gave(scratch, server):
    def until_withdrawn(call):
        asked = sum(each.model == "noisy" for each in server.calls)
        return Raw({"error": "gone"}, 404) if asked > 13 else answer(call)

    server.answer = until_withdrawn
    said = scratch.run("run", "w", "--unattended", "--concurrency", 1).output
    assert "noisy was no longer available (HTTP 404)" in said
    assert scratch.json("status", "w")["meta"]["missing"] == 7
    scratch.run("verify", "w")
