"""Batches, through the real `openai` package and as files."""

import json
import shutil
import threading
import time
from collections import Counter

import pytest

from barometer.channels import batch_service
from barometer.store import Store
from barometer.store.open_batches import OpenBatch
from support.batch_server import EXPIRED, BatchServer, result_line
from support.provider_cases import REPLIES
from support.server import Call, Raw, completion
from support.sheets import TINY, sheet
from support.stopping import states_left_by_a_kill
from support.workspace import Scratch

# A reply costs $0.01 in a batch, and $0.25 is set aside for it.
PRICE = {"input": 0, "output": 1000, "batch": 0.5}
pytestmark = pytest.mark.usefixtures("quick_backoff")


@pytest.fixture
def server(scratch, monkeypatch):
    monkeypatch.setattr("barometer.collection.batch_collector.LISTING_DELAY", 0.05)
    monkeypatch.setattr("barometer.collection.batch_collector.FIRST_POLL", 0.001)
    with BatchServer(lambda call: server.first.pop(0) if server.first else sheet(call)) as server:
        server.first = []
        scratch.panel(server, "a", "org/b", price=PRICE)
        scratch.wave(**TINY, runs=4)
        scratch.run("freeze", "w")
        yield server


def spent(scratch):
    return scratch.json("status", "w")["meta"]["spent"]


def assert_paid_once(scratch, server):
    assert len(server.calls) == len({(call.model, call.seed) for call in server.calls}) == 8
    assert [attempt.outcome for attempt in scratch.attempts()] == ["reply"] * 8
    assert spent(scratch) == pytest.approx(0.08)
    assert not list((scratch.root / "waves/w").glob("batch-*"))


def test_batched_replies_are_ordinary_attempts(scratch, server):
    server.first = ["A line separator,\u2028and an accent: é."]
    assert "8 new replies" in scratch.run("collect", "w", "--batch").stdout
    assert "0 new replies" in scratch.run("collect", "w", "--batch").stdout
    assert_paid_once(scratch, server)
    assert len(server.batches) == 2
    assert sum(cell["valid"] for cell in scratch.json("report", "w")["cells"]) == 7
    scratch.run("verify", "w")


def test_expired_and_failed_lines_stay_missing_and_a_block_does_not(scratch, server):
    block = REPLIES["a flagged prompt"]
    server.first = [EXPIRED, Raw({"error": {"message": "Busy."}}, 500), Raw(block.body, 400)]
    assert "Busy." in scratch.fails("collect", "w", "--batch")
    assert scratch.json("status", "w")["meta"]["missing"] == 2
    assert "2 new replies" in scratch.run("collect", "w", "--batch").stdout
    assert len(scratch.json("replies", "w", "--class", "filtered")["replies"]) == 1
    scratch.run("verify", "w")


def test_a_line_that_vanishes_counts_at_its_ceiling(scratch, server):
    server.first = [None]
    assert "without this request's result" in scratch.fails("collect", "w", "--batch")
    assert spent(scratch) == pytest.approx(0.07 + 0.25)


def test_an_invalid_batch_gives_its_reason_and_costs_nothing(scratch, server):
    server.invalid = "Too many tokens are queued."
    assert server.invalid in scratch.fails("collect", "w", "--batch")
    assert spent(scratch) == 0


def test_the_cap_sizes_each_batch(scratch, server):
    assert "cap of $0.28" in scratch.fails("collect", "w", "--batch", "--max-cost", 0.28)
    assert len(server.calls) == len(server.batches) == 4
    scratch.run("collect", "w", "--batch", "--max-cost", 1)
    assert_paid_once(scratch, server)


class Killed(BaseException):
    pass


def test_a_stop_before_or_after_any_step_pays_for_nothing_twice(scratch, server, monkeypatch):
    """Each sitting is cut one step later than the last, in a wave of its own."""
    left = 0

    def mortal(function):
        def step():
            nonlocal left
            if (left := left - 1) == 0:
                raise Killed

        return lambda *given: (step(), function(*given), step())[1]

    for name in ("upload", "create", "results"):
        function = getattr(batch_service.BatchService, name)
        monkeypatch.setattr(batch_service.BatchService, name, mortal(function))
    monkeypatch.setattr(OpenBatch, "save", mortal(OpenBatch.save))
    monkeypatch.setattr(Store, "add", mortal(Store.add))
    scratch.panel(server, "a", price=PRICE)
    for point in range(1, 13):
        scratch.wave(name := f"w{point}", **TINY, runs=2)
        scratch.run("freeze", name)
        left = point
        with pytest.raises(Killed):
            scratch.run("collect", name, "--batch")
        scratch.run("collect", name, "--batch")
        assert [each.charged for each in scratch.attempts(name)] == [0.01] * 2
        assert len(server.calls) == 2 * point


def test_a_real_kill_while_the_batch_is_created(scratch, server):
    created = threading.Event()

    def kill(step, done):
        if (step, done) == ("create", True):
            collector.kill()
            created.set()

    server.meddle = kill
    with scratch.start("collect", "w", "--batch") as collector:
        assert created.wait(120)
    server.meddle = lambda *_: None
    scratch.run("collect", "w", "--batch")
    assert_paid_once(scratch, server)


@pytest.mark.parametrize("mishap", [Raw(None), Raw(b"<html>", 502), Raw(b"<html>")], ids=repr)
def test_a_lost_answer_at_any_step_pays_for_nothing_twice(scratch, server, mishap):
    seen = Counter()

    def lose_the_first(step, done):
        seen[step, done] += 1
        return mishap if done and seen[step, done] == 1 else None

    server.meddle = lose_the_first
    scratch.run("collect", "w", "--batch")
    assert_paid_once(scratch, server)


def test_nothing_is_submitted_again_while_the_list_cannot_be_read(scratch, server):
    server.meddle = lambda step, done: Raw({}, 500) if done and step in ("create", "list") else None
    assert "may still be running" in scratch.fails("collect", "w", "--batch", "--retries", 1)
    server.meddle = lambda *_: None
    scratch.run("collect", "w", "--batch")
    assert_paid_once(scratch, server)


def test_ctrl_c_while_the_last_results_are_stored_loses_none(scratch, server, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    scratch.run("collect", "w", "--batch", "--model", "a")
    with monkeypatch.context() as patch:
        patch.setattr(Store, "add", interrupt)
        scratch.run("collect", "w", "--batch", code=130)
    assert "has a batch that is paid for" in scratch.fails("close", "w", "--reason", "Too slow.")
    scratch.run("collect", "w", "--batch")
    assert_paid_once(scratch, server)


def test_a_running_batch_holds_its_requests_and_its_money(scratch, server, monkeypatch):
    stopped = leave_running(scratch, server, monkeypatch, "--model", "a")
    assert "collect w --batch --model a` resumes" in stopped.stderr
    assert scratch.json("status", "w")["progress"][0]["unfinished"] == 4
    assert "Left out: 4 requests" in scratch.run("batch", "write", "w", "o", "--model", "a").stderr
    said = scratch.fails("collect", "w", "--max-cost", 1.4)
    assert "a (4): a batch is running" in said and "org/b (4): one more request" in said
    scratch.wave(**TINY, runs=5)
    assert "cannot be amended" in scratch.fails("freeze", "w", "--amend")
    scratch.wave(**TINY, runs=4)
    scratch.run("collect", "w", "--batch", "--max-cost", "none")
    assert_paid_once(scratch, server)


@pytest.mark.parametrize("query", ["", "?api-version=2024-10-21"])
def test_only_the_panels_key_is_sent_and_its_echo_is_not_kept(scratch, server, monkeypatch, query):
    monkeypatch.setenv("MINE", key := "k3y-of-this-server-0123456789")
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID"):
        monkeypatch.setenv(name, "for-openai-only")
    scratch.panel(server, "a", "org/b", api_key_env="MINE", base_url=server.url + query)
    server.first = [f"Your key is {key}."]
    scratch.run("collect", "w", "--batch")
    for _, call in server.steps:
        assert key in call.headers["api-key" if query else "authorization"]
        assert query[1:] in call.path and "for-openai-only" not in str(call.headers)
    assert key not in repr(scratch.attempts())


def test_a_server_without_batches_says_so(scratch, server):
    server.meddle = lambda *_: Raw({"error": "no such route"}, 404)
    assert "collect without --batch" in scratch.fails("collect", "w", "--batch")
    scratch.run("collect", "w")


def run_files(scratch, folder="out", first=()):
    """What another program would do with the files."""
    paths, first = sorted((scratch.root / folder).iterdir()), list(first)
    lines = [json.loads(line) for path in paths for line in path.read_text().splitlines()]
    answers = [first.pop() if first else sheet(Call("", {}, line["body"])) for line in lines]
    return [json.dumps(result_line(*pair, "r")) for pair in zip(lines, answers, strict=True)]


def test_files_are_written_run_elsewhere_and_read_once(scratch, server):
    scratch.run("batch", "write", "w", "out")
    assert {path.name for path in (scratch.root / "out").iterdir()} == {"a.jsonl", "org-b.jsonl"}
    scratch.write("r.jsonl", "\ufeff" + "\r\n\r\n".join(run_files(scratch, first=[EXPIRED])))
    for new in (7, 0):
        assert f"{new} new" in scratch.run("batch", "read", "w", "r.jsonl", "r.jsonl").stdout
    assert (len(scratch.attempts()), spent(scratch)) == (8, pytest.approx(0.07))
    scratch.run("batch", "write", "w", "out")
    [again] = run_files(scratch)
    scratch.write("r2.jsonl", again)
    scratch.run("batch", "read", "w", "r2.jsonl", "r.jsonl")
    assert scratch.json("status", "w")["meta"]["complete"] and not server.calls
    scratch.run("verify", "w")


def test_writing_keeps_to_the_cap_and_to_the_limits_of_a_file(scratch, server, monkeypatch):
    monkeypatch.setattr("barometer.collection.batch_lines.MOST_LINES", 2)
    assert "Raise --max-cost" in scratch.fails("batch", "write", "w", "out", "--max-cost", 0.1)
    # At 20 times their ceiling, three requests fit.
    written = scratch.run("batch", "write", "w", "out", "--max-cost", 16, "--model", "a")
    assert "Left out: 1 request that could pass the cap" in written.stderr
    assert {path.name for path in (scratch.root / "out").iterdir()} == {"a.jsonl", "a.2.jsonl"}
    assert len(run_files(scratch)) == 3
    assert "cap of $16.00" in scratch.fails("batch", "write", "w", "out")
    scratch.run("batch", "forget", "w")
    scratch.write("mine/a.jsonl", "{}")
    assert "no batch's input" in scratch.fails("batch", "write", "w", "mine")


def test_a_file_that_is_not_this_waves_results_stores_nothing(scratch, server):
    scratch.run("next", "w", "w2")
    scratch.run("freeze", "w2")
    scratch.run("batch", "write", "w", "out")
    good = run_files(scratch)
    scratch.write("good.jsonl", "\n".join(good))
    scratch.write("cut.jsonl", "\n".join(good)[:-9])
    assert "another wave" in scratch.fails("batch", "read", "w2", "good.jsonl")
    assert "cut.jsonl, line 8" in scratch.fails("batch", "read", "w", "good.jsonl", "cut.jsonl")
    assert "not its input" in scratch.fails("batch", "read", "w", "out/a.jsonl")
    assert not scratch.attempts() and not scratch.attempts("w2")


def test_a_late_result_is_paid_for_but_displaces_no_reply(scratch, server):
    scratch.run("batch", "write", "w", "out", "--model", "a")
    scratch.write("r.jsonl", "\n".join(run_files(scratch, first=["Late."] * 4)))
    assert "4 requests can be asked again" in scratch.run("batch", "forget", "w").stdout
    scratch.run("collect", "w", "--model", "a")
    assert "0 new replies" in scratch.run("batch", "read", "w", "r.jsonl").stdout
    assert "Late." not in scratch.run("replies", "w").stdout
    assert spent(scratch) == pytest.approx(4 * 0.02 + 4 * 0.01)


def test_a_written_file_holds_its_requests_until_its_results_are_read(scratch, server):
    scratch.run("batch", "write", "w", "out", "--model", "a")
    first = (scratch.root / "out/a.jsonl").read_text()
    results = run_files(scratch)
    assert "a (4): `batch write` put them in a.jsonl" in scratch.fails("collect", "w")
    assert "in a.jsonl" in scratch.fails("collect", "w", "--batch")
    for folder in ("out", "other"):
        assert "nothing to write" in scratch.run("batch", "write", "w", folder).stderr
    assert (scratch.root / "out/a.jsonl").read_text() == first
    assert "batch read w" in scratch.fails("close", "w", "--reason", "Too slow.")
    assert "4 requests in written files" in scratch.json("status", "w")["summary"][1]
    said = scratch.run("batch", "read", "w", scratch.write("r", "\n".join(results[:3]))).stderr
    assert "No result yet for 1 request in a.jsonl" in said
    scratch.fails("collect", "w")
    scratch.run("batch", "read", "w", scratch.write("r", results[3]))
    assert [call.model for call in server.calls] == ["org/b"] * 4
    assert scratch.json("status", "w")["meta"]["complete"]
    assert not list((scratch.root / "waves/w").glob("batch-*"))


def leave_running(scratch, server, monkeypatch, *flags):
    def interrupt(seconds):
        raise KeyboardInterrupt

    server.running = True
    with monkeypatch.context() as patch:
        patch.setattr(time, "sleep", interrupt)
        stopped = scratch.run("collect", "w", "--batch", *flags, code=130)
    server.running = False
    return stopped


@pytest.mark.parametrize("way", ["merge", "export and import"])
def test_a_running_batch_and_the_cap_move_with_the_records(
    scratch, server, monkeypatch, tmp_path, way
):
    here, name = Scratch(shutil.copytree(scratch.root, tmp_path / "here")), "w"
    leave_running(scratch, server, monkeypatch, "--model", "a", "--max-cost", 100)
    if way == "merge":
        # Each machine made the same freeze, at its own time.
        (here.root / "waves/w/frozen.json").unlink()
        here.run("freeze", "w")
        here.run("merge", "w", scratch.root)
    else:
        scratch.run("export", "w", tmp_path / "export")
        here.run("import", name := "renamed", tmp_path / "export")
    assert "a (4): a batch is running" in here.fails("collect", name, "--model", "a")
    assert "the cap is $100.00" in here.run("collect", name, "--batch").stdout
    assert len(server.calls) == len(here.attempts(name)) == 8
    scratch.run("merge", "w", here.root / "waves" / name)
    assert_paid_once(scratch, server)


def costing(dollars):
    return lambda call: Raw(completion(sheet(call), usage={"cost": dollars}))


def test_a_small_first_batch_shows_that_reasoning_escapes_max_tokens(scratch, server):
    scratch.panel(server, "a", price={"input": 0, "output": 200})
    scratch.wave("long", **TINY, runs=40)
    # All 40 fit under the cap at their listed $0.10.
    server.answer = costing(1)
    assert "cap of $4.00" in scratch.fails("run", "long", "--batch", "--max-cost", 4)
    assert len(server.calls) == 4


def test_a_batch_that_passes_the_cap_is_reported(scratch, server):
    server.answer = lambda call: costing(0.01 if len(server.calls) < 5 else 5)(call)
    said = scratch.fails("collect", "w", "--batch", "--max-cost", 4)
    assert "The cost cap was passed" in said and "more than the cap of $4.00" in said


def test_a_starved_model_is_sent_only_its_first_batch(scratch, server):
    scratch.panel(server, "a")
    scratch.wave("long", **TINY, runs=12)
    server.answer = lambda call: (
        sheet(call) if call.body["max_tokens"] > 500 else Raw(completion(None, "length"))
    )
    assert "Add max_tokens = 8192" in scratch.fails("run", "long", "--batch")
    assert len(server.calls) == 4
    scratch.panel(server, {"id": "a", "max_tokens": 8192})
    scratch.run("freeze", "long", "--amend")
    assert "12 new replies" in scratch.run("collect", "long", "--batch").stdout


def test_a_limit_that_a_batch_reveals_is_met_in_the_same_sitting(scratch, server):
    error = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
    server.answer = lambda call: (
        Raw({"error": {"message": error}}, 400) if "max_tokens" in call.body else sheet(call)
    )
    assert "8 new replies" in scratch.run("collect", "w", "--batch").stdout


@pytest.mark.parametrize("refused_at_once", [False, True])
def test_batches_shrink_to_the_accounts_queue(scratch, server, refused_at_once):
    server.queue, server.refuses_at_once = 0, refused_at_once
    assert "no room for one request" in scratch.fails("collect", "w", "--batch", "--model", "a")
    server.queue = 3
    assert "will hold 2 at most" in scratch.run("collect", "w", "--batch").stderr
    assert_paid_once(scratch, server)


def test_a_kill_while_results_are_read_stores_each_once(scratch, server, tmp_path_factory):
    scratch.run("batch", "write", "w", "out")
    words = ("batch", "read", "w", scratch.write("r.jsonl", "\n".join(run_files(scratch))))
    with states_left_by_a_kill(scratch.root, tmp_path_factory.mktemp("states")) as states:
        scratch.run(*words)
    assert len(states) > 3
    for here in map(Scratch, states):
        here.run(*words)
        assert (len(here.attempts()), spent(here)) == (8, pytest.approx(spent(scratch)))
        here.run("verify", "w")
