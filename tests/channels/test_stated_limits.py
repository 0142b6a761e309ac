"""Where a server states a limit, requests are fitted to it, and what was sent is recorded."""

import json

import pytest

from barometer.channels import open_channel
from barometer.channels.http import Response
from barometer.channels.limits import Limits
from barometer.channels.outcome import Action
from barometer.protocol import Model, Request
from barometer.protocol.panel import Connection
from barometer.wave.record_checks import check_replies
from barometer.wave.workspace import Workspace
from support.server import Likely, Raw
from support.sheets import TINY, sheet

pytestmark = pytest.mark.usefixtures("quick_backoff")
SHEET = Request("m", "answer", {}, None, "x" * 3000, 1, 0.7, 8192)
FIRST_TOKEN = Request("m", "answer", {}, None, "Why?", 1, 1.0, 1, top_logprobs=20)


def rejected(message, status=400, **fields):
    return Raw({"error": {"message": message, **fields}}, status)


def outcome_of(raw, request=SHEET):
    channel = open_channel(Model("m", "openai"), Connection())
    return channel.outcome(request, Response(raw.status, json.dumps(raw.body).encode(), {}))


def problems(scratch):
    return check_replies(Workspace(scratch.root).wave("w").frozen(), scratch.attempts()).problems


def strict(call):
    """As users describe OpenAI's current models."""
    body = call.body
    if "max_tokens" in body:
        return rejected("'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
    if body.get("reasoning_effort") != "none":
        return rejected("logprobs are not supported with reasoning models.")
    if body["top_logprobs"] > 5:
        return rejected("Invalid value for 'top_logprobs': must be less than or equal to 5.")
    if body["max_completion_tokens"] < 16:
        return rejected("Could not finish: max_tokens or model output limit was reached.")
    return Likely({"Yes": 0.7, "No": 0.2})


def test_a_probability_wave_runs_on_a_strict_server_with_no_edit(scratch, serve):
    server = serve(strict)
    scratch.panel(server, "gpt-5.5")
    scratch.wave(
        questionnaire="barometer-16", elicitation="probability", conditions=["B"], runs=2,
        floor_arms=[],
    )  # fmt: skip
    scratch.run("freeze", "w")
    scratch.run("collect", "w")
    attempts = scratch.attempts()
    sent = [json.loads(each.request) for each in attempts if each.outcome == "reply"]
    assert len(sent) >= 32
    assert {(body["top_logprobs"], body["max_completion_tokens"]) for body in sent} == {(5, 16)}
    assert not problems(scratch)


@pytest.mark.parametrize(
    ("error", "asked", "field", "value"),
    [
        ("Range of top_logprobs should be [0, 5]", FIRST_TOKEN, "top_logprobs", 5),
        ("Requested logprobs of 20, greater than max allowed: 10", FIRST_TOKEN, "top_logprobs", 10),
        ("top_logprobs must be between 0 and 8", FIRST_TOKEN, "top_logprobs", 8),
        ("top_logprobs must be at most 1", FIRST_TOKEN, "top_logprobs", 20),
        ("'max_output_tokens': below minimum value. Expected >= 16", FIRST_TOKEN, "max_tokens", 16),
        ("max_tokens must be at least 500", FIRST_TOKEN, "max_tokens", 1),
        ("max_tokens is too large: 8192. It supports at most 4096", SHEET, "max_tokens", 4096),
        ("max_tokens: 8192 > 4096, which is the maximum", SHEET, "max_tokens", 4096),
        ("the valid range of max_tokens is [1, 2000]", SHEET, "max_tokens", 2000),
        ("`max_tokens` must be less than or equal to `16384`", SHEET, "max_tokens", 8192),
        (
            "'max_tokens' or 'max_completion_tokens' is too large: 8192. This model's maximum "
            "context length is 4096 tokens",
            SHEET,
            "max_tokens",
            4096 - 1000 - 128,
        ),
        ("HTTP 402: use fewer max_tokens; you can afford up to 500", SHEET, "max_tokens", 8192),
    ],
)
def test_each_way_of_stating_a_limit(error, asked, field, value):
    limits = Limits("max_tokens")
    limits.heed(error)
    assert limits.fields(asked)[field] == value


@pytest.mark.parametrize("change", [{"max_tokens": 17}, {"top_logprobs": 21}, {"seed": 2}])
def test_verify_accepts_no_more_than_the_freeze_allows(change):
    channel = open_channel(Model("m", "openai"), Connection("http://127.0.0.1:8000"))
    body = channel.body(FIRST_TOKEN)
    assert channel.same_request(body | {"max_tokens": 16, "top_logprobs": 5}, FIRST_TOKEN)
    assert not channel.same_request(body | change, FIRST_TOKEN)


def test_vllm_gets_a_cap_that_fits_and_every_sampling_setting(scratch, serve):
    def short(call):
        fits = len(call.prompt) // 4 + call.body["max_tokens"] <= 4096
        return sheet(call) if fits else rejected("too long")

    server = serve(short)
    server.listed = [{"id": "m", "owned_by": "vllm", "max_model_len": 4096}]
    scratch.panel(server, "m", options={"top_p": 0.9})
    scratch.wave(**TINY | {"runs": 1, "max_tokens": 8192})
    assert "context holds 4,096 tokens" in scratch.run("freeze", "w").stderr
    scratch.run("collect", "w")
    [call] = server.calls
    assert (call.body["top_p"], call.body["top_k"], call.body["repetition_penalty"]) == (0.9, -1, 1)
    assert not problems(scratch)


def test_a_context_that_cannot_hold_the_prompt_is_refused_at_the_freeze(scratch, serve):
    server = serve(sheet)
    server.listed = [{"id": "m", "max_model_len": 64}]
    scratch.panel(server, "m")
    scratch.wave(**TINY)
    assert "cannot hold the longest prompt" in scratch.fails("freeze", "w")


@pytest.mark.parametrize(
    ("message", "action"),
    [
        ("Allocated quota exceeded, please increase your quota limit.", Action.RETRY),
        ("You exceeded your current quota. See error-code#token-limit", Action.RETRY),
        ("Free allocated quota exceeded.", Action.STOP_ACCOUNT),
        ("You exceeded your current quota.", Action.STOP_ACCOUNT),
    ],
)
def test_a_throttle_is_told_from_an_empty_account(message, action):
    fault = outcome_of(rejected(message, 429, code="insufficient_quota")).fault
    assert fault.action is action
    assert ((fault.retry_after or 0) * 6 > 60) == (action is Action.RETRY)


@pytest.mark.parametrize(
    ("raw", "seconds"),
    [
        (Raw([rejected("Quota.", details=[{"retryDelay": "45s"}]).body], 429), 45),
        (rejected("Please retry in 45.5s.", 429), 45.5),
        (rejected("Please try again in 1m2.5s.", 429), 62.5),
        (rejected("Try again in 250ms", 429), 0.25),
        (rejected("Please retry after 7 seconds.", 429), 7),
        (rejected("Try again in a while.", 429), None),
    ],
)
def test_a_wait_is_read_from_the_body(raw, seconds):
    assert outcome_of(raw).fault.retry_after == seconds


def test_a_wait_from_the_body_is_kept(scratch, serve):
    first = [rejected("Quota.", 429, details=[{"retryDelay": "0.3s"}])]
    server = serve(lambda call: first.pop() if first else sheet(call))
    scratch.panel(server, "m")
    scratch.wave(**TINY | {"runs": 1})
    scratch.run("freeze", "w")
    scratch.run("collect", "w")
    assert server.calls[1].at - server.calls[0].at >= 0.3
