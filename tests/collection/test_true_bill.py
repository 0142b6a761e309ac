"""The bill that a service really sends, against the cap, however it reports usage."""

import random
import threading
import time

import pytest

from support.server import Raw, completion
from support.sheets import TINY

# $0.001 a token of output, so a request that keeps to max_tokens = 500 costs $0.50 at most.
PRICE, RUNS = {"input": 0, "output": 1000}, 60
pytestmark = pytest.mark.usefixtures("quick_backoff")


def counted(tokens, visible=None, **more):
    return {"prompt_tokens": 9, "completion_tokens": tokens if visible is None else visible} | more


TELLING = [
    counted,
    lambda tokens: {"cost": tokens / 1000},
    lambda tokens: counted(tokens, 5, total_tokens=9 + tokens),
    lambda tokens: counted(tokens, 5, completion_tokens_details={"reasoning_tokens": tokens - 5}),
    lambda tokens: counted(tokens, cost=0, is_byok=True),
    lambda tokens: counted(
        1, cost=0, is_byok=True, cost_details={"upstream_inference_cost": tokens / 1000}
    ),
]
SILENT = [
    lambda tokens: Raw(completion("No.", usage={})),
    lambda tokens: Raw(completion("No.", usage=counted(0, prompt_tokens=0, cost=0))),
    lambda tokens: Raw(completion("No.", usage=counted(0, total_tokens=9))),
    lambda tokens: Raw(completion("No", "insufficient_system_resource", usage=counted(tokens))),
    lambda tokens: Raw({"error": {"message": "max_tokens was reached"}}, 400),
    lambda tokens: Raw(None),
]


def sittings(scratch, serve, draw, sizes, silent):
    """Yields the cap and the true bill after each of three sittings."""
    bill, lock = [], threading.Lock()
    telling = draw.sample(TELLING, 2)

    def answer(call):
        own = random.Random(f"{call.seed} {call.model} {sizes}")
        tokens = own.choice(sizes)
        time.sleep(own.random() / 50)
        with lock:
            bill.append(tokens / 1000)
        if silent and own.random() < 0.4:
            return own.choice(SILENT)(tokens)
        return Raw(completion("No.", usage=own.choice(telling)(tokens)))

    scratch.panel(serve(answer), "a", price=PRICE)
    scratch.wave(**TINY, runs=RUNS)
    scratch.run("freeze", "w")
    cap = draw.uniform(1, 4)
    for _ in range(3):
        cap, flight = cap + draw.choice([0, 0.7, 2]), draw.choice([1, 3, 16])
        scratch.fails("collect", "w", "--max-cost", cap, "--concurrency", flight, "--retries", 1)
        assert scratch.json("status", "w")["meta"]["spent"] >= sum(bill) - 1e-9
        assert 0 < len(bill) < RUNS
        yield cap, sum(bill)


@pytest.mark.parametrize("seed", range(4))
def test_it_never_passes_the_cap_while_replies_keep_to_max_tokens(scratch, serve, seed):
    sizes = [100 + seed, 300, 500]
    for cap, bill in sittings(scratch, serve, random.Random(seed), sizes, silent=True):
        assert bill <= cap + 1e-9


@pytest.mark.parametrize("seed", range(2))
def test_dearer_replies_pass_it_only_if_the_very_first_does(scratch, serve, seed):
    draw = random.Random(seed)
    tokens = draw.randrange(600, 2000)
    for cap, bill in sittings(scratch, serve, draw, [tokens], silent=False):
        assert bill <= max(cap, tokens / 1000) + 1e-9
