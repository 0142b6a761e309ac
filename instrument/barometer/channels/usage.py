"""What a chat completion was billed for. Services count differently; unknown is never zero."""

from typing import Any

from barometer.channels.outcome import Outcome, as_amount, as_count, as_dict

_TICKS_A_DOLLAR = 1e10


def read_usage(outcome: Outcome, usage: dict[str, Any]) -> None:
    tokens_in = as_count(usage.get("prompt_tokens", usage.get("input_tokens")))
    tokens_out = as_count(usage.get("completion_tokens", usage.get("output_tokens")))
    details = as_dict(usage.get("completion_tokens_details", usage.get("output_tokens_details")))
    reasoning = as_count(details.get("reasoning_tokens", usage.get("reasoning_tokens")))
    total = as_count(usage.get("total_tokens"))
    # xAI counts reasoning beside the completion, and Gemini shows it only in the total.
    if total and total - (tokens_in or 0) > (tokens_out or 0) and tokens_in:
        unseen = None if tokens_out is None else total - tokens_in - tokens_out
        tokens_out, reasoning = total - tokens_in, reasoning or unseen
    elif reasoning and tokens_out is not None and reasoning + bool(outcome.text) > tokens_out:
        tokens_out += reasoning
    # No prompt has no tokens, and no text: such zeros are a gateway's way of not counting.
    outcome.tokens_in = tokens_in or None
    outcome.tokens_out = tokens_out or (tokens_out if tokens_in and not outcome.text else None)
    outcome.tokens_reasoning = reasoning
    _read_cost(outcome, usage)


def _read_cost(outcome: Outcome, usage: dict[str, Any]) -> None:
    cost = as_amount(as_dict(usage.get("cost")).get("total_cost", usage.get("cost")))
    if cost is None and (ticks := as_amount(usage.get("cost_in_usd_ticks"))):
        cost = ticks / _TICKS_A_DOLLAR
    upstream = as_amount(as_dict(usage.get("cost_details")).get("upstream_inference_cost"))
    if usage.get("is_byok") or (upstream and not cost):
        # Under the account's own provider key, a router's `cost` is only its fee.
        outcome.fee = 0.0 if upstream else cost or 0.0
        outcome.cost = upstream + (cost or 0.0) if upstream else None
    elif cost or outcome.fault or outcome.tokens_in:
        outcome.cost = cost
