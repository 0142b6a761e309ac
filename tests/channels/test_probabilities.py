"""Token probabilities, from the request to the stored reply, on every channel."""

import json
import math
from dataclasses import replace

import pytest

from barometer.store import Store
from barometer.study import get_study
from barometer.wave.record_checks import check_replies
from barometer.wave.workspace import Workspace
from support.server import Likely, Raw, completion
from support.sheets import TINY

pytestmark = pytest.mark.usefixtures("quick_backoff")
CHANNELS = ("ollama", "openai", "openrouter")


@pytest.fixture
def asking(scratch, serve, monkeypatch):
    study = type(get_study("barometer"))
    sampled = study.requests
    monkeypatch.setattr(
        study, "requests", lambda *given: (replace(r, top_logprobs=20) for r in sampled(*given))
    )
    monkeypatch.setenv("OPENROUTER_API_KEY", "sk-or-simulated-0123456789")

    def prepare(channel, answer):
        server = serve(lambda call: answer)
        server.digests = {"m": "digest"}
        scratch.panel(server, "m", channel=channel, concurrency=1)
        scratch.wave(**TINY | {"runs": 3})
        scratch.run("freeze", "w")
        return server

    return prepare


@pytest.mark.parametrize("channel", CHANNELS)
def test_they_are_stored_as_returned_and_verified(scratch, asking, channel):
    server = asking(channel, Likely({"Yes": 0.75, " No": 0.2, "\ud83d": 0.01}))
    scratch.run("collect", "w")
    assert (server.calls[0].body["logprobs"], server.calls[0].body["top_logprobs"]) == (True, 20)
    expected = ("Yes", math.log(0.75)), (" No", math.log(0.2)), ("\ud83d", math.log(0.01))
    replies = Store(scratch.root / "waves/w").ledger().replies.values()
    assert [reply.probabilities for reply in replies] == [expected] * 3
    frozen, attempts = Workspace(scratch.root).wave("w").frozen(), scratch.attempts()
    assert not check_replies(frozen, attempts).problems
    attempts[0].details = json.dumps({"probabilities": [["Yes", -0.1]]})
    assert "its probabilities are not" in check_replies(frozen, attempts).problems[0]


@pytest.mark.parametrize("channel", CHANNELS)
def test_a_server_that_gives_none_stops_the_model(scratch, asking, channel):
    server = asking(channel, "Yes")
    assert "by sampling" in scratch.fails("collect", "w")
    assert len(server.calls) == 8
    assert {attempt.outcome for attempt in scratch.attempts()} == {"failure"}


def listing(text, drawn, tokens, **message):
    body = completion(text, "length", message=message)
    top = [{"token": token, "logprob": math.log(chance)} for token, chance in tokens.items()]
    body["choices"][0]["logprobs"] = {"content": [{"token": drawn, "top_logprobs": top}]}
    return Raw(body)


@pytest.mark.parametrize(
    ("odd", "error"),
    [
        ("Yes", "no token probabilities"),
        (listing("Yes", "Yes", {"Yes": 0.9, "No": 0.3}), "add up to 1.20"),
        (listing("No", "No", {"Statement": 0.99, "State": 0.01}), "not those of the reply's first"),
        (listing("Yes", "No", {"No": 0.9}), "not those of the reply's first"),
    ],
)
def test_a_reply_with_none_or_with_impossible_ones_is_asked_again(scratch, asking, odd, error):
    server = asking("openrouter", None)
    server.answer = lambda _: odd if len(server.calls) == 1 else Likely({"Yes": 0.7, "No": 0.2})
    scratch.run("collect", "w")
    [failure] = [attempt for attempt in scratch.attempts() if attempt.outcome != "reply"]
    assert error in failure.error and len(server.calls) == 4


@pytest.mark.parametrize(
    "reply",
    [
        listing("So", "So", {"So": 0.56, "Got": 0.43}),
        listing("Perhaps", "Perhaps", {"Yes": 0.5, "No": 0.3}),
        listing("是", "\\xe6", {"\\xe6": 1.0}),
        listing("Yes", "ĠYes", {"ĠYes": 1.0}),
    ],
)
def test_an_unlikely_or_oddly_spelt_first_token_is_still_a_reply(scratch, asking, reply):
    asking("openai", reply)
    scratch.run("collect", "w")
    assert [attempt.outcome for attempt in scratch.attempts()] == ["reply"] * 3


@pytest.mark.parametrize(
    ("channel", "reply"),
    [
        ("ollama", Likely({"<think>": 0.99, "Yes": 0.01})),
        ("openai", listing(None, "No", {"No": 0.85, "Hmm": 0.15}, reasoning_content="No")),
        ("openrouter", listing("No", "No", {"No": 0.85}, reasoning="No, on reflection.")),
    ],
)
def test_the_start_of_reasoning_is_not_taken_for_an_answer(scratch, asking, channel, reply):
    asking(channel, reply)
    assert 'reasoning_effort = "none"' in scratch.fails("collect", "w")


@pytest.mark.parametrize(
    "body",
    [
        completion(None, "content_filter"),
        completion(None, message={"refusal": "No."}),
        completion(""),
    ],
)
def test_a_refusal_a_block_or_silence_is_still_data(scratch, asking, body):
    asking("openai", Raw(body))
    scratch.run("collect", "w")
    assert [attempt.outcome for attempt in scratch.attempts()] == ["reply"] * 3
