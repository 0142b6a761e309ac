import shlex
import threading

import pytest

from support.server import Raw, completion
from support.sheets import TINY, sheet

# With max_tokens = 500, a request can cost at most $0.50.
PRICE = {"input": 0, "output": 1000}
pytestmark = pytest.mark.usefixtures("quick_backoff")


def costing(cost):
    return lambda call: Raw(completion(sheet(call), usage={"cost": cost}))


def prepare(scratch, server, *models, **shared):
    scratch.panel(server, *models or ["a"], **shared)
    scratch.wave(**TINY, runs=20)
    scratch.run("freeze", "w")


def spent(scratch):
    return scratch.json("status", "w")["meta"]["spent"]


def test_the_cap_counts_requests_in_flight_and_holds_across_resumes(scratch, serve):
    server = serve(costing(0.5))
    prepare(scratch, server, price=PRICE)
    for _ in range(2):
        assert "cap of $2.20" in scratch.fails(
            "collect", "w", "--max-cost", 2.2, "--concurrency", 16
        )
        assert (len(server.calls), spent(scratch)) == (4, 2.0)
    scratch.run("collect", "w", "--max-cost", 10)
    assert (len(server.calls), spent(scratch)) == (20, 10.0)


def test_the_cap_belongs_to_the_wave_and_the_resume_command_is_whole(scratch, serve):
    server = serve(costing(0.5))
    prepare(scratch, server, "my models/a", "b", price=PRICE)
    said = scratch.fails("run", "w", "--max-cost", 1.25, "--model", "my models/*", "--retries", 2)
    resume = "barometer run w --max-cost 1.25 --model 'my models/*' --retries 2"
    assert f"`{resume}` resumes" in said
    scratch.fails(*shlex.split(resume)[1:])
    assert "`barometer collect w --max-cost 1.25` resumes" in scratch.fails("collect", "w")
    assert len(server.calls) == 2
    for damage in ('{"format": "barometer-cap/1", "max_cost": NaN}', "{"):
        scratch.write("waves/w/cap.json", damage)
        assert "cap.json" in scratch.fails("collect", "w")
    scratch.run("collect", "w", "--max-cost", "none", "--model", "b")
    assert scratch.json("status", "w")["meta"]["max_cost"] is None


def test_the_first_request_shows_the_real_cost_before_others_go(scratch, serve):
    # Each reply costs ten times its ceiling, and at their ceilings 16 would fit at once.
    server = serve(costing(5))
    prepare(scratch, server, "a", "b", "c", price=PRICE)
    scratch.fails("collect", "w", "--max-cost", 12, "--concurrency", 16)
    assert spent(scratch) == 15
    assert server.most_in_flight == 1


def test_a_generous_cap_holds_back_only_each_models_first_request(scratch, serve):
    first, rest = threading.Barrier(2, timeout=30), threading.Barrier(38, timeout=30)

    def answer(call):
        (first if call.seed == 20260830 else rest).wait()
        return sheet(call)

    prepare(scratch, serve(answer), "a", "b", price=PRICE)
    scratch.run("collect", "w", "--max-cost", 1000, "--concurrency", 40, "--retries", 0)


def test_a_passed_cap_is_reported_even_when_the_wave_is_complete(scratch, serve):
    server = serve(lambda call: costing(9 if len(server.calls) == 20 else 0.01)(call))
    prepare(scratch, server, price=PRICE)
    passed = "$9.19 was spent, which is $7.19 more than the cap of $2.00"
    assert passed in scratch.run("collect", "w", "--max-cost", 2, code=1).output
    assert passed in scratch.run("collect", "w").output
    status = scratch.json("status", "w")
    assert status["meta"]["cap_passed"] and passed in status["summary"][1]


def test_what_a_cheap_reply_did_not_use_is_released(scratch, serve):
    prepare(scratch, serve(costing(0.01)), price=PRICE)
    scratch.run("collect", "w", "--max-cost", 1)
    assert spent(scratch) == pytest.approx(0.2)


def test_a_reply_without_usage_counts_at_its_ceiling(scratch, serve):
    server = serve(lambda call: Raw(completion("No.", usage={})))
    prepare(scratch, server, price=PRICE)
    scratch.fails("collect", "w", "--max-cost", 1)
    assert len(server.calls) == 2


def test_a_billed_failure_counts_and_a_rejection_does_not(scratch, serve):
    first = [Raw({}, 429), Raw(completion("1.", "error", usage={"cost": 0.3}))]
    prepare(scratch, serve(lambda call: first.pop() if first else costing(0.1)(call)), price=PRICE)
    scratch.run("collect", "w", "--concurrency", 1)
    assert spent(scratch) == pytest.approx(2.3)


def test_a_charge_above_the_listed_price_raises_the_ceiling(scratch, serve):
    prepare(scratch, serve(costing(2)), price=PRICE)
    for _ in range(2):
        scratch.fails("collect", "w", "--max-cost", 5, "--concurrency", 1)
        assert spent(scratch) == 4


def test_no_cap_is_promised_without_a_price(scratch, serve):
    server = serve(sheet)
    prepare(scratch, server, "a", {"id": "b", "price": PRICE})
    assert "no price is known for a." in scratch.fails("collect", "w", "--max-cost", 5)
    assert not server.calls


def test_unknown_spend_is_not_zero_and_counts_once_a_price_is_given(scratch, serve):
    server = serve(sheet)
    prepare(scratch, server, "a", "b")
    scratch.run("collect", "w", "--model", "a")
    assert spent(scratch) is None
    scratch.panel(server, "a", "b", price=PRICE)
    # The 20 replies of 20 tokens cost $0.40, which leaves too little for one more.
    scratch.fails("collect", "w", "--model", "b", "--max-cost", 0.85)
    assert len(server.calls) == 20


def test_a_free_model_goes_on_when_the_money_is_gone(scratch, serve):
    server = serve(sheet)
    prepare(
        scratch, server, {"id": "paid", "price": PRICE}, "free", price={"input": 0, "output": 0}
    )
    scratch.fails("collect", "w", "--max-cost", 0)
    assert [call.model for call in server.calls] == ["free"] * 20


@pytest.mark.parametrize("cap", ["nan", "inf", "-1"])
def test_a_cap_must_be_an_amount(scratch, serve, cap):
    prepare(scratch, serve(sheet), price=PRICE)
    assert "--max-cost" in scratch.run("collect", "w", "--max-cost", cap, code=2).stderr


def test_plan_spends_nothing_and_learns_from_an_earlier_wave(scratch, serve):
    usage = {"prompt_tokens": 9, "completion_tokens": 400}
    server = serve(lambda call: Raw(completion(sheet(call), usage=usage)))
    prepare(scratch, server, price=PRICE)
    blind = scratch.json("plan", "w")["meta"]
    assert not server.calls
    assert (blind["requests"], blind["cost_likely"], blind["cost_high"]) == (20, None, 10)
    assert blind["cost_low"] == pytest.approx(20 * 16 * 6 / 1000)
    scratch.run("collect", "w")
    scratch.run("next", "w", "w2")
    informed = scratch.json("plan", "w2")["meta"]
    assert (informed["cost_likely"], informed["cost_ceiling"], informed["pilots"]) == (8, 10, ["w"])


def test_plan_says_when_a_price_is_unknown(scratch, serve):
    prepare(scratch, serve(sheet))
    plan = scratch.json("plan", "w", "--offline")
    assert plan["meta"]["cost_high"] is None
    assert "no price is known for a" in plan["summary"][1]
