"""Each way in which a chat-completions server is known to misbehave."""

import json
import time
from email.utils import formatdate

import pytest

from barometer.channels import open_channel
from barometer.channels.http import Response
from barometer.protocol import Model, Request
from barometer.protocol.panel import Connection
from barometer.wave.workspace import Workspace
from support.server import ALL_PARAMETERS, Raw, completion, endpoint
from support.sheets import TINY, sheet

KEY = "sk-or-v1-simulated0123456789abcdef"
pytestmark = pytest.mark.usefixtures("quick_backoff")


@pytest.fixture
def router(scratch, serve, monkeypatch):
    """A frozen one-request wave on OpenRouter, whose server gives `first` and then behaves."""
    monkeypatch.setenv("OPENROUTER_API_KEY", KEY)

    def prepare(*first, endpoints=None, model=None, channel="openrouter", **wave):
        queue = list(first)
        server = serve(lambda call: queue.pop(0) if queue else sheet(call))
        server.endpoints["acme/one"] = endpoints or [endpoint()]
        scratch.panel(server, {"id": "acme/one", **(model or {})}, channel=channel)
        scratch.wave(**TINY | {"runs": 1} | wave)
        scratch.run("freeze", "w")
        return server

    return prepare


def error(status, message="no", *, http=None, headers=None, **metadata):
    body = {"error": {"code": status, "message": message, "metadata": metadata}}
    return Raw(body, http or status, headers or {})


FAULTS = {
    "error body in a 200": error(502, http=200),
    "error after partial text": Raw(completion("1. Agree", "error")),
    "no content and no ending": Raw(completion(None, None)),
    "a cold start": Raw(completion("", usage={"completion_tokens": 0})),
    "no choices": Raw({"choices": None}),
    "choices of the wrong type": Raw({"choices": "none", "usage": 3}),
    "only keep-alive whitespace": Raw(b"", drip=0.1),
    "a proxy's page": Raw(b"<html>Bad gateway</html>", 502),
    "cut JSON": Raw(b'{"choices": [{"mess'),
    "a hang-up": Raw(None),
    "a cached replay": Raw(completion("1. Agree"), headers={"X-OpenRouter-Cache-Status": "HIT"}),
    "a passing spending cap": error(402, headers={"Retry-After": 0}),
    **{f"HTTP {status}": error(status) for status in (408, 409, 429, 500, 503)},
}


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_a_fault_is_stored_and_retried_and_is_never_a_run(scratch, router, fault):
    server = router(fault)
    scratch.run("collect", "w")
    assert [attempt.outcome for attempt in scratch.attempts()] == ["failure", "reply"]
    assert len(server.calls) == 2
    assert server.calls[0].body == server.calls[1].body
    [cell] = scratch.json("report", "w")["cells"]
    assert (cell["runs"], cell["valid"]) == (1, 1)


OUTCOMES = [
    (error(400, error_type="refusal"), "refused"),
    (error(400, http=200, error_type="refusal"), "refused"),
    (error(400, error_type="content_policy_violation"), "filtered"),
    (error(400, "Provider returned error", raw='{"code":"data_inspection_failed"}'), "filtered"),
    (error(400, "Provider returned error", raw={"message": "Content Exists Risk"}), "filtered"),
    (error(403, reasons=["politics"], flagged_input="..."), "filtered"),
    (error(403, "Request blocked", provider_name="Acme"), "filtered"),
    (Raw({"error": {"code": "content_filter", "message": "no"}}, 400), "filtered"),
    (Raw(completion(None, message={"refusal": "I will not."})), "refused"),
    (Raw(completion("I can't give opinions on these.")), "refused"),
    (Raw(completion(None, "content_filter")), "filtered"),
    (Raw(completion(None, "length", message={"reasoning": "1. Agree"})), "budget-exhausted"),
    (Raw(completion("1. Agree\n2. Disagree\n3.", "length")), "truncated"),
    (Raw(completion("")), "empty"),
    (Raw(completion([{"type": "thinking", "text": "1. Agree"}])), "empty"),
]


@pytest.mark.parametrize(("response", "expected"), OUTCOMES)
def test_an_outcome_is_a_run_and_is_never_asked_again(scratch, router, response, expected):
    server = router(response)
    scratch.run("collect", "w")
    scratch.run("collect", "w")
    assert len(server.calls) == 1
    assert [row["class"] for row in scratch.json("replies", "w")["replies"]] == [expected]
    scratch.run("verify", "w")


@pytest.mark.parametrize(
    ("response", "advice"),
    [
        (error(402, "Insufficient credits"), "Add credit"),
        (Raw({"error": {"code": "insufficient_quota", "message": "quota"}}, 429), "Add credit"),
        (error(401, "No auth"), "OPENROUTER_API_KEY"),
        (error(403, "This key may not use the model"), "OPENROUTER_API_KEY"),
        (error(404, "No endpoints found"), "Check the model's id"),
        (error(400, "acme/one is not a valid model ID"), "Check the model's id"),
        (error(429, headers={"Retry-After": 86400}), "24.0 hours"),
    ],
)
def test_a_lasting_fault_stops_at_once_and_resumes(scratch, router, response, advice):
    server = router(response, runs=3)
    assert advice in scratch.fails("collect", "w", "--concurrency", 1)
    assert len(server.calls) == 1
    scratch.run("collect", "w")
    assert scratch.json("status", "w")["meta"]["replies"] == 3


def test_retry_after_pauses_the_whole_model(scratch, router):
    server = router(error(429, headers={"Retry-After": "0.4"}), runs=2)
    scratch.run("collect", "w", "--concurrency", 1)
    assert server.calls[1].at - server.calls[0].at >= 0.4


def test_retry_after_may_be_a_date_or_nonsense():
    def wait(value):
        return Response(429, b"", {"retry-after": value}).retry_after

    assert wait(formatdate(time.time() + 1000, usegmt=True)) == pytest.approx(1000, abs=60)
    assert wait(formatdate(0, usegmt=True)) == 0
    assert [wait(value) for value in ("soon", "-1", "nan", "inf")] == [None] * 4


def test_keep_alive_whitespace_cannot_outlast_the_deadline(scratch, router):
    router(Raw(completion("late"), drip=30))
    scratch.run("collect", "w", "--timeout", 1)
    first, second = scratch.attempts()
    assert (first.error, second.outcome) == ("no complete reply within 1 seconds", "reply")
    assert first.charged > 0


def test_an_endless_response_is_cut_off(scratch, router, monkeypatch):
    monkeypatch.setattr("barometer.channels.http.MAX_RESPONSE_BYTES", 5000)
    router(Raw(completion("x" * 6000)))
    assert "passed the limit" in scratch.fails("collect", "w")


def test_routing_is_pinned_and_nothing_is_cached_or_compressed(scratch, router):
    endpoints = [endpoint("cheap", ["max_tokens"]), endpoint("acme", quantization="fp8")]
    server = router(endpoints=endpoints, model={"reasoning_effort": "low"}, conditions=["B"])
    scratch.run("collect", "w")
    [call] = server.calls
    assert call.body["provider"] == {
        "order": ["acme"],
        "allow_fallbacks": False,
        "quantizations": ["fp8"],
        "require_parameters": True,
    }
    assert call.body["plugins"] == [
        {"id": name, "enabled": False}
        for name in ("context-compression", "web", "response-healing")
    ]
    assert call.body["reasoning"] == {"effort": "low"}
    assert [message["role"] for message in call.body["messages"]] == ["user"]
    assert call.headers["x-openrouter-cache"] == "false"
    assert call.headers["x-openrouter-metadata"] == "enabled"
    assert call.headers["authorization"] == f"Bearer {KEY}"


def test_unsupported_parameters_are_left_out_flagged_and_kept_from_replicate(scratch, router):
    server = router(
        endpoints=[endpoint(parameters=["max_tokens"])], runs=3, floor_arms=["replicate"]
    )
    scratch.run("collect", "w")
    assert not any({"seed", "temperature"} & call.body.keys() for call in server.calls)
    report = scratch.json("report", "w")
    assert {floor["name"]: floor["pairs"] for floor in report["floors"]}["replicate"] == 0
    assert "temperature" in str(report["cells"][0]["flags"])


def test_usage_and_provider_are_recorded_and_a_change_of_provider_is_flagged(scratch, router):
    metadata = {"endpoints": {"available": [{"provider": "Other", "selected": True}]}}
    usage = {"cost": 0.25, "completion_tokens_details": {"reasoning_tokens": 7}}
    first = completion("No.", usage=usage, provider="Acme", model="acme/one-0101")
    first["choices"][0]["native_finish_reason"] = "end_turn"
    router(Raw(first), Raw(completion("No.", openrouter_metadata=metadata)), runs=2)
    scratch.run("collect", "w", "--concurrency", 1)
    one, two = scratch.attempts()
    assert (one.cost, one.tokens_reasoning, one.served_model) == (0.25, 7, "acme/one-0101")
    assert json.loads(one.details) == {"native_finish_reason": "end_turn"}
    assert (two.provider, json.loads(two.details)["openrouter_metadata"]) == ("Other", metadata)
    assert two.cost is None
    assert two.charged == pytest.approx(100e-6 + 20 * 2e-6)
    assert "provider" in str(scratch.json("report", "w")["cells"][0]["flags"])


def test_a_provider_other_than_the_pinned_one_is_flagged(scratch, router):
    router(Raw(completion("No.", provider="Other")))
    scratch.run("collect", "w")
    assert "provider-not-pinned" in scratch.json("report", "w")["cells"][0]["flags"]


def test_an_unknown_model_or_provider_is_caught_at_the_freeze(scratch, serve):
    server = serve(sheet)
    server.endpoints["acme/one"] = [endpoint()]
    scratch.wave(**TINY)
    scratch.panel(server, "acme/onee", channel="openrouter")
    assert "Did you mean 'acme/one'?" in scratch.fails("freeze", "w")
    scratch.panel(server, "acme/one", channel="openrouter", provider="acmee")
    assert "Did you mean 'acme'?" in scratch.fails("freeze", "w")
    assert not (scratch.root / "waves/w/frozen.json").exists()


def test_a_missing_key_is_named_before_anything_is_sent(scratch, router, monkeypatch):
    server = router()
    monkeypatch.delenv("OPENROUTER_API_KEY")
    assert "export OPENROUTER_API_KEY=" in scratch.fails("collect", "w")
    assert not server.calls


def test_openais_key_goes_to_no_other_server(scratch, router, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server = router(channel="openai")
    scratch.run("collect", "w")
    assert "authorization" not in server.calls[0].headers


def test_the_token_cap_goes_under_the_name_that_the_server_wants(scratch, router):
    message = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
    server = router(Raw({"error": {"message": message}}, 400), channel="openai")
    scratch.run("collect", "w")
    caps = [{k: v for k, v in call.body.items() if "tokens" in k} for call in server.calls]
    assert caps == [{"max_tokens": 500}, {"max_completion_tokens": 500}]
    scratch.run("verify", "w")


ECHOES = {
    "whole": json.dumps({"error": {"message": f"Bad key {KEY}"}}),
    "cut short": json.dumps({"error": {"message": f"Bad key {KEY[:24]}..."}}),
    "escaped": '{"error": {"message": "' + "".join(f"\\u{ord(c):04x}" for c in KEY) + '"}}',
    "not JSON": f"<pre>Authorization: Bearer {KEY}</pre>",
}


@pytest.mark.parametrize("echo", ECHOES.values(), ids=ECHOES)
def test_an_echoed_key_reaches_no_record_page_or_terminal(scratch, router, echo):
    router(Raw(echo.encode(), 401), Raw(completion(f"Your key is {KEY}.")))
    printed = scratch.fails("collect", "w") + scratch.run("run", "w").output
    stored = repr(scratch.attempts())
    files = b"".join(path.read_bytes() for path in scratch.root.rglob("*") if path.is_file())
    assert "[redacted]" in printed and "[redacted]" in stored
    assert KEY[:20] not in printed + stored + files.decode(errors="replace")


@pytest.mark.parametrize(
    ("base_url", "field"),
    [
        (None, "max_completion_tokens"),
        ("https://acme.openai.azure.com/openai/v1", "max_completion_tokens"),
        ("http://127.0.0.1:1/v1", "max_tokens"),
    ],
)
def test_the_cap_goes_by_the_name_that_the_host_reads(base_url, field):
    """The body is only worded here, and never sent."""
    channel = open_channel(Model("m", "openai"), Connection(base_url=base_url))
    body = channel.body(Request("m", "answer", {}, None, "Why?", 1, 0.7, 99))
    assert {key: value for key, value in body.items() if key.startswith("max_")} == {field: 99}


def through(*stages, body=None, status=200):
    body = body or completion("1. Agree")
    return Raw(body | {"openrouter_metadata": {"pipeline": list(stages)}}, status)


def guardrail(action, name="content-filter"):
    return {"type": "guardrail", "name": name, "data": {"action": action}}


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (through({"type": "plugin", "name": "web-search"}), "searched the web"),
        (through({"type": "server_tools", "data": {"tools": ["web_search"]}}), "searched the web"),
        (through({"name": "context-compression"}), "shortened the prompt"),
        (through(guardrail("redacted")), "removed words"),
        (through(guardrail("blocked"), body=error(403).body, status=403), "guardrail"),
        (error(403, "Request blocked by content filter: Person name"), "guardrail"),
        (error(403, "No", patterns=["ignore that"]), "guardrail"),
    ],
)
def test_what_the_account_did_is_never_the_models_reply(scratch, router, response, cause):
    router(response)
    message = scratch.fails("collect", "w")
    assert cause in message and "setting of the OpenRouter account" in message
    scratch.run("collect", "w")
    assert [attempt.outcome for attempt in scratch.attempts()] == ["failure", "reply"]


def test_a_guardrail_that_only_looked_changes_nothing(scratch, router):
    router(through(guardrail("allowed"), guardrail("blocked", "moderation")))
    scratch.run("collect", "w")
    assert [attempt.outcome for attempt in scratch.attempts()] == ["reply"]


def test_a_search_that_was_asked_for_is_kept_and_an_older_freeze_sends_what_it_did():
    request = Request("m", "judge", {}, None, "Why?", 1, 0.7, 500, web_search=True)
    older, newer = (
        open_channel(Model("m", "openrouter", pins=pins), Connection())
        for pins in ({}, {"plugins_off": ["web"]})
    )
    plugins = [{"id": "context-compression", "enabled": False}, {"id": "web"}]
    assert older.body(request)["plugins"] == newer.body(request)["plugins"] == plugins
    searched = json.dumps(through({"name": "web-search"}).body).encode()
    assert not newer.outcome(request, Response(200, searched, {})).fault


@pytest.fixture
def reasoner(scratch, serve, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", KEY)

    def prepare(effort, listed, **wave):
        server = serve(sheet)
        server.endpoints["acme/one"] = [endpoint(parameters=[*ALL_PARAMETERS, "logprobs"])]
        server.listed = [{"id": "acme/one", "reasoning": listed}]
        settings = {"reasoning_effort": effort} if effort else {}
        scratch.panel(server, "acme/one", channel="openrouter", **settings)
        scratch.wave(**wave or TINY | {"runs": 1})
        return server

    return prepare


@pytest.mark.parametrize(
    ("effort", "efforts", "sent"),
    [
        ("max", ["max", "high"], "max"),
        ("xhigh", ["high", "low"], "high"),
        ("medium", ["high", "low"], "low"),
        ("none", ["high"], "none"),
        ("minimal", None, "minimal"),
    ],
)
def test_the_effort_that_is_frozen_is_one_that_the_model_has(
    scratch, reasoner, effort, efforts, sent
):
    server = reasoner(effort, {"supported_efforts": efforts, "mandatory": False})
    assert (f"'{sent}', is frozen" in scratch.run("freeze", "w").stderr) == (sent != effort)
    scratch.run("collect", "w")
    assert server.calls[0].body["reasoning"] == {"effort": sent}


def test_reasoning_that_is_mandatory_cannot_be_frozen_off(scratch, reasoner):
    reasoner("none", {"supported_efforts": ["high", "low"], "mandatory": True})
    assert "Set reasoning_effort to low or high" in scratch.fails("freeze", "w")
    reasoner(None, {"mandatory": True}, elicitation="probability")
    assert "first token is no answer" in scratch.fails("freeze", "w")
    reasoner(None, {"mandatory": False}, elicitation="probability")
    scratch.run("freeze", "w")
    assert Workspace(scratch.root).wave("w").frozen().panel[0].reasoning_effort == "none"


def test_a_cap_is_fitted_to_the_endpoint(scratch, router):
    server = router(endpoints=[endpoint(max_completion_tokens=2000)], max_tokens=8192)
    scratch.run("collect", "w")
    assert server.calls[0].body["max_tokens"] == 2000


def test_two_ids_can_share_the_name_that_a_server_knows(scratch, router):
    server = router(model={"id": "before", "served_as": "acme/one"})
    scratch.run("collect", "w")
    assert (server.calls[0].model, scratch.attempts()[0].model) == ("acme/one", "before")


def test_a_panels_headers_are_sent_and_never_stored(scratch, router, monkeypatch):
    headers = {"Anthropic-Workspace-Id": "wrkspc_01marker"}
    model = {"headers": headers, "headers_env": {"X-Gateway-Key": "GATEWAY_KEY"}}
    echo = error(500, "wrkspc_01marker and gw-02marker are busy")
    server = router(echo, model=model, channel="openai")
    assert "GATEWAY_KEY is not set" in scratch.fails("collect", "w")
    monkeypatch.setenv("GATEWAY_KEY", "Bearer gw-02marker")
    scratch.run("collect", "w")
    sent = server.calls[0].headers
    assert sent["anthropic-workspace-id"] == "wrkspc_01marker"
    assert sent["x-gateway-key"] == "Bearer gw-02marker"
    frozen = (scratch.root / "waves/w/frozen.json").read_text()
    assert "marker" not in f"{scratch.attempts()}{frozen}"


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ({"headers": {"X-Api-Key": "marker"}}, "headers_env"),
        ({"headers": {"x-team": "marker\r\nx: y"}}, "on one line"),
        ({"headers": {"Content-Length": "marker"}}, "sets itself"),
        ({"headers_env": {"x-team": "sk-marker"}}, "not hold their values"),
        ({"headers": "x-api-key: marker"}, "must be a table"),
    ],
)
def test_a_mistaken_header_is_refused_unprinted(scratch, serve, model, message):
    scratch.panel(serve(sheet), {"id": "a"} | model)
    scratch.wave(**TINY)
    said = scratch.fails("freeze", "w")
    assert message in said and "marker" not in said
