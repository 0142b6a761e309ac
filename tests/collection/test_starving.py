"""A model that spends its token limit on reasoning."""

from collections import Counter

import pytest

from support.server import Raw, completion
from support.sheets import TINY, sheet

STARVED = Raw(completion(None, "length", usage={"cost": 0.01}))


def test_it_is_stopped_early_and_resumes_with_a_limit_of_its_own(scratch, serve):
    server = serve(
        lambda call: STARVED if (call.model, call.body["max_tokens"]) == ("r", 500) else sheet(call)
    )
    scratch.panel(server, "plain", "r")
    scratch.wave(**TINY, runs=40)
    scratch.run("freeze", "w")
    said = scratch.fails("collect", "w")
    assert "r (40): starved of tokens" in said and "Add max_tokens = 8192 to this model" in said
    wasted = sum(call.model == "r" for call in server.calls)
    assert 3 <= wasted <= 8

    scratch.panel(server, "plain", {"id": "r", "max_tokens": 8192})
    scratch.run("freeze", "w", "--amend")
    assert "40 new replies" in scratch.run("collect", "w").stdout
    assert {row["class"] for row in scratch.json("replies", "w")["replies"]} == {"valid"}
    kept = [each for each in scratch.attempts() if each.outcome == "failure"]
    assert [each.charged for each in kept] == [0.01] * wasted
    scratch.run("verify", "w")


@pytest.mark.parametrize(
    ("runs", "starved", "outcomes"),
    [
        (9, {0, 1, 4, 5, 6, 7}, {"reply": 9}),
        (9, {0, 1, 2}, {"failure": 3}),
        (2, {0, 1}, {"reply": 2}),
    ],
    ids=["it answers in time", "it does not", "there is nothing to save"],
)
def test_starved_responses_are_replies_unless_the_model_is_stopped(
    scratch, serve, runs, starved, outcomes
):
    server = serve(lambda call: STARVED if len(server.calls) - 1 in starved else sheet(call))
    scratch.panel(server, "r")
    scratch.wave(**TINY, runs=runs)
    scratch.run("freeze", "w")
    said = scratch.run("collect", "w", "--concurrency", 1, code=int("failure" in outcomes)).stderr
    assert said.count("Warning: r gave a starved reply") == 1
    assert Counter(each.outcome for each in scratch.attempts()) == outcomes
