"""Real processes, really killed."""

import resource
import signal
import threading
from collections import Counter

import pytest

from support.server import Raw, completion
from support.sheets import TINY, sheet


@pytest.fixture
def stalled(scratch, serve):
    """A collector with 6 replies stored and 3 in flight, which wait for `server.release`."""
    full = threading.Semaphore(0)

    def answer(call):
        if server.calls.index(call) >= 6:
            full.release()
            server.release.wait(120)
        return Raw(completion(sheet(call), usage={"cost": 0.1}))

    server = serve(answer)
    server.release = threading.Event()
    scratch.panel(server, "a", price={"input": 0, "output": 1000})
    scratch.wave(**TINY | {"runs": 6, "floor_arms": ["replicate"]})
    scratch.run("freeze", "w")
    with scratch.start("collect", "w", "--concurrency", 3) as collector:
        assert all(full.acquire(timeout=120) for _ in range(3))
        yield server, collector
        collector.kill()
        server.release.set()


def test_kill_loses_only_what_was_in_flight_and_not_its_cost(scratch, stalled):
    server, collector = stalled
    collector.kill()
    collector.wait()
    server.release.set()
    with (scratch.root / "waves/w/journal.jsonl").open("a") as journal:
        journal.write('{"id": "cut off in mid-wri')
    assert scratch.json("status", "w")["meta"]["spent"] == pytest.approx(6 * 0.1 + 3 * 0.5)
    scratch.run("collect", "w")
    assert len(server.calls) == 12 + 3
    assert Counter(each.outcome for each in scratch.attempts()) == {"reply": 12, "lost": 3}
    assert scratch.json("status", "w")["meta"]["spent"] == pytest.approx(12 * 0.1 + 3 * 0.5)
    scratch.run("verify", "w")


def wait_until_stopping(collector):
    assert any("Stopping" in line for line in iter(collector.stderr.readline, ""))


def test_ctrl_c_keeps_the_replies_in_flight_and_starts_no_more(scratch, stalled):
    server, collector = stalled
    collector.send_signal(signal.SIGINT)
    wait_until_stopping(collector)
    server.release.set()
    assert "Traceback" not in collector.communicate(timeout=120)[1]
    assert (collector.returncode, len(server.calls)) == (130, 9)
    assert [each.outcome for each in scratch.attempts()] == ["reply"] * 9


def test_a_second_ctrl_c_drops_them(scratch, stalled):
    _, collector = stalled
    collector.send_signal(signal.SIGINT)
    wait_until_stopping(collector)
    collector.send_signal(signal.SIGINT)
    assert "Traceback" not in collector.communicate(timeout=60)[1]
    assert Counter(each.outcome for each in scratch.attempts()) == {"reply": 6, "lost": 3}


def test_readers_work_during_collection_and_a_second_collector_does_not(scratch, stalled):
    server, collector = stalled
    assert "another collector" in scratch.fails("collect", "w")
    status = scratch.json("status", "w")
    assert (status["meta"]["replies"], status["progress"][0]["unfinished"]) == (6, 3)
    assert scratch.json("report", "w")["meta"]["complete"] is False
    scratch.run("build")
    assert "incomplete" in (scratch.root / "public/waves/w/index.html").read_text().lower()
    assert not (scratch.root / "waves/w/revisions").exists()
    server.release.set()
    collector.communicate(timeout=120)
    assert (collector.returncode, len(server.calls)) == (0, 12)


@pytest.mark.parametrize("room", [20_000, 200_000], ids=["journal", "database"])
def test_a_full_disk_leaves_a_store_that_opens(scratch, serve, room):
    server = serve(sheet)
    scratch.panel(server, "a")
    scratch.wave(**TINY, runs=10)
    scratch.run("freeze", "w")

    def fill_up():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    collector = scratch.start("collect", "w", "--concurrency", 1, preexec_fn=fill_up)
    errors = collector.communicate(timeout=120)[1]
    assert collector.returncode == 1 and "Traceback" not in errors, errors
    assert scratch.json("status", "w")["meta"]["replies"] >= len(server.calls) - 1 > 0
    scratch.run("collect", "w")
    assert len(server.calls) <= 11
    scratch.run("verify", "w")
