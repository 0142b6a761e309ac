import socket
import threading
import time
from collections import Counter
from itertools import groupby
from types import SimpleNamespace

import pytest

from support.server import Raw
from support.sheets import TINY, condition_of, sheet

pytestmark = pytest.mark.usefixtures("quick_backoff")


def prepare(scratch, server, *models, **wave):
    scratch.panel(server, *models)
    scratch.wave(**TINY | wave)
    scratch.run("freeze", "w")


def test_concurrency_is_the_total_in_flight(scratch, serve):
    together = threading.Barrier(5, timeout=30)
    server = serve(lambda call: (together.wait(), sheet(call))[1])
    prepare(scratch, server, "a", "b", "c", runs=5)
    scratch.run("collect", "w", "--concurrency", 5, "--retries", 0)
    assert (server.most_in_flight, len(server.calls)) == (5, 15)


def test_a_slow_model_holds_up_no_other(scratch, serve):
    others_done, waited = threading.Event(), []

    def answer(call):
        if call.model == "slow":
            waited.append(others_done.wait(30))
        elif sum(each.model == "quick" for each in server.calls) == 20:
            others_done.set()
        return sheet(call)

    server = serve(answer)
    prepare(scratch, server, "slow", "quick", runs=20)
    scratch.run("collect", "w", "--concurrency", 4)
    assert waited == [True] * 20


def test_a_dead_model_is_given_up_early_and_named(scratch, serve):
    server = serve(
        lambda call: Raw({"error": "down"}, 503) if call.model == "dead" else sheet(call)
    )
    prepare(scratch, server, "dead", "alive", runs=50)
    message = scratch.fails("collect", "w", "--concurrency", 2, "--retries", 2)
    assert "dead (50): HTTP 503: down" in message
    asked = Counter(call.model for call in server.calls)
    assert asked["alive"] == 50 and asked["dead"] < 20
    server.answer = sheet
    scratch.run("collect", "w")
    assert sum(call.model == "alive" for call in server.calls) == 50


def test_a_model_that_was_down_gets_a_second_chance(scratch, serve, monkeypatch):
    monkeypatch.setattr("barometer.collection.collector.SECOND_CHANCE_AFTER", -1)
    server = serve(lambda call: Raw({}, 503) if len(server.calls) == 1 else sheet(call))
    prepare(scratch, server, "a", runs=3)
    scratch.run("collect", "w", "--concurrency", 1, "--retries", 0)
    assert len(server.calls) == 4


def test_one_request_that_always_fails_spares_the_rest(scratch, serve):
    server = serve(lambda call: Raw({}, 500) if call.seed == 20260830 else sheet(call))
    prepare(scratch, server, "a", runs=6)
    assert "a (1): HTTP 500" in scratch.fails("collect", "w", "--concurrency", 1, "--retries", 3)
    assert sum(call.seed == 20260830 for call in server.calls) == 4


def test_no_credit_stops_every_model_on_that_account_alone(scratch, serve):
    broke, solvent = serve(lambda call: Raw({"error": "pay"}, 402)), serve(sheet)
    prepare(scratch, broke, "a", "b", {"id": "c", "base_url": solvent.url})
    assert "a (5) and b (5): HTTP 402" in scratch.fails("collect", "w", "--concurrency", 1)
    assert (len(broke.calls), len(solvent.calls)) == (1, 5)


def test_an_unreachable_server_says_where_and_can_be_corrected(scratch, serve):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        prepare(scratch, SimpleNamespace(url=f"http://{address}/v1"), "a", "b")
        assert scratch.fails("collect", "w").count(f"running at {address}") == 1
    scratch.panel(serve(sheet), "a", "b")
    scratch.run("collect", "w")
    assert address not in repr(scratch.attempts())


@pytest.mark.parametrize("elicitation", ["sheet", "item"])
def test_conditions_take_turns_and_none_always_leads(scratch, serve, elicitation):
    server = serve(lambda call: "Agree")
    prepare(scratch, server, "a", conditions=list("ABDP"), runs=4, elicitation=elicitation)
    scratch.run("collect", "w", "--concurrency", 1)
    asked = [condition_of(call) for call in server.calls]
    half = len(asked) // 2
    assert set(asked[:half]) == set(asked[half:]) == set("ABDP")
    turns = [condition for condition, _ in groupby(asked)]
    assert len(turns) >= 16 and set(turns[::4]) == set("ABDP")


def test_a_glob_that_matches_nothing_is_an_error(scratch, serve):
    prepare(scratch, serve(sheet), "acme/one")
    assert "Did you mean 'acme/one'?" in scratch.fails("collect", "w", "--model", "acme/on")


def test_a_rate_limited_model_slows_down_and_loses_nothing(scratch, serve):
    one_at_a_time = threading.Lock()

    def answer(call):
        if not one_at_a_time.acquire(blocking=False):
            return Raw({"error": "slow down"}, 429)
        time.sleep(0.02)
        one_at_a_time.release()
        return sheet(call)

    server = serve(answer)
    prepare(scratch, server, "a", runs=40)
    scratch.run("collect", "w", "--concurrency", 16, "--retries", 6)
    assert 40 < len(server.calls) < 40 * 4
