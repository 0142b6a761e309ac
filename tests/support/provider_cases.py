"""Responses in the shapes that hosted services are known to send, each with its right outcome.

The wording is ours, but for the few words that are a service's only signal.
"""

from typing import NamedTuple

from support.server import completion, endpoint

# Dollars a million tokens, which `charged` assumes.
PRICE = {"input": 1, "output": 10}
TEXT = "1. Agree\n2. Disagree"


class Case(NamedTuple):
    channel: str
    status: int
    body: object
    want: dict
    # Set where the body is this model's listing, and not a reply.
    model: str | None = None


def error(code, message, **metadata):
    return {"error": {"code": code, "message": message, "metadata": metadata}}


def ending(text, reason, native=None, **message):
    body = completion(text, reason, message=message)
    body["choices"][0]["native_finish_reason"] = native
    return body


def used(**usage):
    return completion(TEXT, usage={"prompt_tokens": 1000, "completion_tokens": 300} | usage)


def listing(model, want, *endpoints, resolves_to=None):
    body = {"data": {"id": resolves_to or model, "endpoints": list(endpoints)}}
    return Case("openrouter", 200, body, want, model)


def reply(name):
    return {"outcome": "reply", "class": name}


def stop(**advice):
    return {"outcome": "failure", "action": "STOP_MODEL", **advice}


def charged(dollars, **others):
    return {"outcome": "reply", "charged": dollars, **others}


BLOCK, RETRY = reply("filtered"), {"outcome": "failure", "action": "RETRY"}
NO_SEED = stop(advice_contains='unsupported = ["seed"]')
_HALTED = "Generation halted: inappropriate content."
_PLAIN = ["max_tokens", "temperature"]
_EXTRA_FIELD = {"detail": [{"type": "extra_forbidden", "loc": ["body", "seed"]}]}
_THOUGHT = {"reasoning_tokens": 3000}

LISTINGS = {
    "an alias": listing(
        "qwen/big", {"freeze": "warns"}, endpoint("alibaba"), resolves_to="qwen/big-0902"
    ),
    "a host that lists what the model ignores": listing(
        "anthropic/claude-opus-5",
        {"provider": "anthropic", "unsupported": ["seed", "temperature"]},
        endpoint("anthropic", ["max_tokens", "structured_outputs"]),
        endpoint("azure/global"),
    ),
    "only such a host": listing(
        "anthropic/claude-sonnet-5",
        {"unsupported": ["seed", "temperature"], "warning": "third party is pinned: Azure"},
        endpoint("azure"),
    ),
    "the vendor before a seed": listing(
        "z-ai/glm", {"provider": "z-ai/fp8"}, endpoint("alibaba/fp8"), endpoint("z-ai/fp8", _PLAIN)
    ),
    "a vendor under another name": listing(
        "x-ai/grok", {"provider": "xai"}, endpoint("azure"), endpoint("xai", _PLAIN)
    ),
    "the ordinary tier": listing(
        "qwen/small", {"provider": "alibaba/fp8"}, endpoint("alibaba/fast"), endpoint("alibaba/fp8")
    ),
    "a schema that is not enforced": listing(
        "z-ai/glm",
        {"unsupported": ["seed", "response_format"]},
        endpoint("z-ai", [*_PLAIN, "response_format"]),
    ),
    "temperature while thinking": listing(
        "deepseek/deepseek-v4-pro", {"unsupported": ["temperature"]}, endpoint("deepseek")
    ),
}

_ROUTED = {
    "a block as an in-band outage": (
        200,
        {"choices": [], **error(502, _HALTED, error_type="provider_unavailable")},
        BLOCK,
    ),
    "a block as a 502": (502, error(502, _HALTED), BLOCK),
    "a block passed on": (500, error(500, "Failed", raw="DataInspectionFailed"), BLOCK),
    "an untyped block as a 403": (200, error(403, "Stopped: PROHIBITED_CONTENT"), BLOCK),
    "an untyped block as a 400": (200, error(400, "Stopped: PROHIBITED_CONTENT"), BLOCK),
    "a block as a native ending": (200, ending("1.", "error", "SAFETY"), BLOCK),
    "a filter that is down": (503, error(503, "The safety filter is unavailable"), RETRY),
    "a suspended account": (403, error(403, "Account suspended under the usage policy"), stop()),
    "a refusal called a filter": (
        200,
        ending(None, "content_filter", "refusal", refusal="Not this."),
        reply("refused"),
    ),
    "a wordless refusal": (200, ending(None, "content_filter", "refusal"), reply("refused")),
    "the account's own key": (
        200,
        used(cost=0, is_byok=True, cost_details={"upstream_inference_cost": 0.25}),
        charged(0.25),
    ),
    "an own key and a fee": (
        200,
        used(cost=0.01, is_byok=True, cost_details={"upstream_inference_cost": 0.2}),
        charged(0.21),
    ),
    "an own key and only the fee": (200, used(cost=0.01, is_byok=True), charged(0.014)),
    "the upstream cost within the charge": (
        200,
        used(cost=0.2, is_byok=False, cost_details={"upstream_inference_cost": 0.2}),
        charged(0.2),
    ),
    "a malformed message": (
        400,
        error(400, "No such role.", error_type="invalid_prompt"),
        {"outcome": "failure", "action": "SKIP"},
    ),
    "the cap as a typed error": (
        200,
        error(400, "Out of room.", error_type="max_tokens_exceeded"),
        reply("budget-exhausted"),
    ),
    "a reason passed on": (
        429,
        error(429, "Provider error", provider_name="P", raw="the pool is busy"),
        RETRY | {"error_contains": "P: the pool is busy"},
    ),
    "a data policy": (
        404,
        error(404, "No endpoint matches your data policy."),
        stop(advice_contains="privacy settings", advice_lacks="id and base_url"),
    ),
}
_DIRECT = {
    "reasoning beside the completion": (
        200,
        used(total_tokens=4300, completion_tokens_details=_THOUGHT),
        charged(0.034, tokens_out=3300),
    ),
    "the same without a total": (200, used(completion_tokens_details=_THOUGHT), charged(0.034)),
    "reasoning only in the total": (200, used(total_tokens=4300), charged(0.034, tokens_out=3300)),
    "reasoning within the completion": (
        200,
        used(total_tokens=1300, completion_tokens_details={"reasoning_tokens": 200}),
        charged(0.004, tokens_out=300),
    ),
    "a cost of nothing for a priced reply": (200, used(cost=0), charged(0.004)),
    "usage that is all zeros": (
        200,
        used(prompt_tokens=0, completion_tokens=0, total_tokens=0, cost=0),
        {"outcome": "reply", "tokens_out": None, "charged_at_least": 0.005},
    ),
    "a block as a forbidden key": (403, {"error": "Against the usage guidelines."}, BLOCK),
    "a block as a list of filters": (
        400,
        {"contentFilter": [{"level": 1}], "error": {"code": "1301", "message": "No."}},
        BLOCK,
    ),
    "a block as high risk": (400, error(400, "It was considered high risk"), BLOCK),
    "a flagged prompt": (400, error("invalid_prompt", "Not this one."), BLOCK),
    "a filter with its cause": (200, completion(None, "content_filter: OTHER"), BLOCK),
    "the cap as a 400": (
        400,
        error(None, "Ended at the max_tokens or model output limit."),
        reply("budget-exhausted") | {"charged_at_least": 0.005},
    ),
    "a cap that is too high": (
        400,
        error(None, "max_tokens is too large for this model."),
        {"outcome": "failure", "action": "SKIP", "charged": 0},
    ),
    "cut off by overload": (200, completion(TEXT, "insufficient_system_resource"), RETRY),
    "cut off by an abort": (200, completion(TEXT, "abort"), RETRY),
    "a seed as an extra field": (422, {"object": "error", "message": _EXTRA_FIELD}, NO_SEED),
    "a seed in a listed error": (400, [error(400, 'Unknown name "seed" here.')], NO_SEED),
    "a retired temperature": (
        400,
        error(400, "`temperature` is deprecated for this model."),
        stop(advice_contains='unsupported = ["temperature"]'),
    ),
}
REPLIES = {
    name: Case(channel, *case)
    for channel, cases in (("openrouter", _ROUTED), ("openai", _DIRECT))
    for name, case in cases.items()
}
