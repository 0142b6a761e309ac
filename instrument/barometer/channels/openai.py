"""Any server that speaks OpenAI's chat completions.

It is spoken over httpx: the SDK retries silently, does not validate replies and is slow to import.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from barometer.channels.base import UNKNOWN_MODEL_ADVICE, Channel, Identity, Needs
from barometer.channels.errors import ServiceError
from barometer.channels.first_token import NO_PROBABILITIES_ADVICE, NO_REASONING_ADVICE
from barometer.channels.http import Http, Response
from barometer.channels.known_models import can_skip_reasoning, ignored_parameters
from barometer.channels.limits import (
    CAP_FIELDS,
    NO_FIRST_TOKEN,
    Limits,
    mends,
    within_freeze,
    without_limited_fields,
)
from barometer.channels.outcome import (
    Action,
    Fault,
    Outcome,
    as_amount,
    as_count,
    as_dict,
    as_list,
    as_text,
)
from barometer.channels.usage import read_usage
from barometer.errors import suggest
from barometer.protocol import Model, Request
from barometer.protocol.panel import LEAVABLE, Connection, Price

_FILTERED = re.compile(
    r"content_filter\b.*|safety|prohibited_content|recitation|blocklist|spii|sensitive", re.I
)
# The server gave up, so the text is no ending that the model chose.
_CUT_OFF = re.compile(r"(?:\w+_)?error|insufficient_\w+|\w*overloaded|abort(?:ed)?|timeout", re.I)
_FORMERLY_A_BLOCK = re.compile(rb"invalid_prompt|moderation|flagged|content |blocked", re.I)
_OPTIONAL_LOOKUP_SECONDS = 10
# The default retries, this far apart, outlast a limit that counts by the minute.
_THROTTLE_SECONDS = 15.0
# vLLM takes whatever is not sent from the model's own files. These leave sampling untouched.
_NEUTRAL_SAMPLING = {"top_p": 1.0, "top_k": -1, "min_p": 0.0, "repetition_penalty": 1.0}
# No ordinary text has more bytes a token than three times what `Needs` assumes.
_MOST_OVERESTIMATE = 3
_AMEND = "in the panel file, then run `barometer freeze WAVE --amend`."


class OpenAICompatible(Channel):
    default_base_url = "https://api.openai.com/v1"
    chat_path = "/chat/completions"

    def __init__(self, model: Model, connection: Connection) -> None:
        super().__init__(model, connection)
        self.host = urlsplit(self.base_url).hostname or ""
        self._at_openai = self.host == "api.openai.com"
        self.run_by_openai = self._at_openai or self.host.endswith(
            (".openai.azure.com", ".cognitiveservices.azure.com")
        )
        # OpenAI's reasoning models refuse max_tokens, and Ollama's /v1 ignores the newer name.
        self._limits = Limits(
            CAP_FIELDS[self.run_by_openai],
            most_output=model.pins.get("most_output_tokens"),
            context=model.pins.get("context_tokens"),
        )
        # Every state of the limits so far, the latest first.
        self._tried = [replace(self._limits)]
        self._usual_batch_share = 0.5 if self.run_by_openai else 1.0
        self._listed: dict[str, dict[str, Any]] | None = None

    @property
    def key_name(self) -> str | None:
        # OpenAI's key goes to no other server unless the panel says so.
        return self.connection.api_key_env or ("OPENAI_API_KEY" if self._at_openai else None)

    def body(self, request: Request) -> dict[str, Any]:
        system = [] if request.system is None else [{"role": "system", "content": request.system}]
        body: dict[str, Any] = {
            "model": self.model.served_as,
            "messages": [*system, {"role": "user", "content": request.prompt}],
            "temperature": request.temperature,
            "seed": request.seed,
            **self._limits.fields(request),
            **self.model.pins.get("options", {}),
            **self.model.settings.get("options", {}),
        }
        if request.schema is not None:
            schema = {"name": "answer", "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if effort := self.model.reasoning_effort:
            body["reasoning_effort"] = effort
        return {name: value for name, value in body.items() if name not in self.model.unsupported}

    def bodies(self, request: Request) -> Iterator[dict[str, Any]]:
        """Every body that may have been sent for a request, the likeliest first."""
        fixed = without_limited_fields(self.body(request))
        for limits in self._tried:
            for name in CAP_FIELDS:
                yield fixed | replace(limits, cap_field=name).fields(request)

    def same_request(self, stored: dict[str, Any], request: Request) -> bool:
        same = without_limited_fields(stored) == without_limited_fields(self.body(request))
        return same and within_freeze(stored, request)

    def heed(self, error: str) -> None:
        self._limits.heed(error)
        if self._limits not in self._tried:
            self._tried.insert(0, replace(self._limits))

    def outcome(self, request: Request, response: Response) -> Outcome:
        outcome = super().outcome(request, response)
        fault = outcome.fault
        if not fault:
            return outcome
        at_cap = outcome.finish_reason == "length" and not (outcome.text or outcome.probabilities)
        if request.top_logprobs and at_cap and not outcome.reasoned:
            fault.message, fault.advice = NO_FIRST_TOKEN, NO_REASONING_ADVICE
            self.heed(fault.message)
            # Every request in flight meets this once, which is no sign of a model that gives none.
            fault.action, self._unusable = Action.RETRY, 0
        elif mends(fault.message, request):
            self.heed(fault.message)
            fault.action = Action.RETRY
            fault.advice = "Requests were fitted to this limit, and are again when you resume."
        return outcome

    def decode(self, response: Response) -> Outcome:
        parsed = response.json()
        # Gemini wraps an error in a list.
        data = as_dict(parsed) or as_dict(next(iter(as_list(parsed)), None))
        choice = as_dict(next(iter(as_list(data.get("choices"))), None))
        details = {
            "native_finish_reason": choice.get("native_finish_reason"),
            "openrouter_metadata": data.get("openrouter_metadata"),
            "system_fingerprint": data.get("system_fingerprint"),
        }
        outcome = Outcome(
            served_model=as_text(data.get("model")),
            provider=as_text(data.get("provider")),
            details={name: value for name, value in details.items() if value is not None},
        )
        usage = as_dict(data.get("usage"))
        error = data.get("error") or choice.get("error")
        if error or response.status != 200:
            self._decode_error(outcome, ServiceError.of(data, error, response), response)
            if outcome.finish_reason == "length":
                outcome.text = _content(as_dict(choice.get("message")).get("content"))
        else:
            _decode_choice(outcome, choice)
            if _CUT_OFF.fullmatch(outcome.finish_reason or ""):
                problem = f"the server cut the reply off ({outcome.finish_reason})"
                outcome.fault = Fault(problem, may_be_billed=True)
            elif self._nothing_generated(outcome, usage):
                problem = response.excerpt or "the body is blank"
                outcome.fault = Fault(f"HTTP 200 without a reply: {problem}", may_be_billed=True)
        read_usage(outcome, usage)
        return outcome

    def _nothing_generated(self, outcome: Outcome, usage: dict[str, Any]) -> bool:
        return not (outcome.text or outcome.refusal or outcome.finish_reason)

    def _decode_error(self, outcome: Outcome, error: ServiceError, response: Response) -> None:
        if error.refusal:
            outcome.refusal, outcome.finish_reason = error.message or "refusal", "stop"
        elif error.at_cap:
            outcome.finish_reason = "length"
        elif error.block:
            outcome.finish_reason = "content_filter"
        else:
            outcome.fault = self._fault_in(error, response)
            outcome.fault.may_be_billed |= response.status == 200
            if _FORMERLY_A_BLOCK.search(response.body):
                outcome.former_finish_reason = "content_filter"

    def _fault_in(self, error: ServiceError, response: Response) -> Fault:
        fault = self.fault(402 if error.out_of_credit else error.status, error.reason, response)
        if error.throttled:
            fault.retry_after = fault.retry_after or _THROTTLE_SECONDS
        elif advice := self._advice(error):
            fault.action, fault.advice = Action.STOP_MODEL, advice
        return fault

    def _advice(self, error: ServiceError) -> str | None:
        """For the errors that every request to this model would meet."""
        rejected = error.parameters_not_taken
        if "logprobs" in rejected:
            return NO_REASONING_ADVICE if "reasoning" in error.reason else NO_PROBABILITIES_ADVICE
        if names := set(rejected) & set(LEAVABLE):
            listed = json.dumps(sorted({*names, *self.model.settings.get("unsupported", ())}))
            return f"Add unsupported = {listed} to the model {_AMEND}"
        if "reasoning" in rejected:
            return f"Change or remove the model's reasoning_effort {_AMEND}"
        if error.data_policy:
            return (
                "Allow this provider in the account's privacy settings, or give the model another "
                f'with provider = "NAME" {_AMEND}'
            )
        return UNKNOWN_MODEL_ADVICE if error.unknown_model else None

    async def identify(self, http: Http, needs: Needs) -> Identity:
        identity = Identity()
        # Only a warning: many servers answer to names that they do not list.
        listed = await self._listed_if_any(http)
        if listed and self.model.served_as not in listed:
            hint = suggest(self.model.served_as, listed)
            identity.warnings.append(f"its server does not list this model. {hint}")
        entry = listed.get(self.model.served_as, {})
        self._fit_context(identity, as_count(entry.get("max_model_len")), needs)
        if entry.get("owned_by") == "vllm":
            identity.pins["options"] = _NEUTRAL_SAMPLING | self.model.settings.get("options", {})
        if needs.probabilities and can_skip_reasoning(self.model):
            self._turn_reasoning_off(identity)
        at_vendor = self.host == "api.deepseek.com"
        if ignored := ignored_parameters(self.model, at_vendor=at_vendor):
            self._leave_out(identity, ignored, needs)
        return identity

    def _fit_context(self, identity: Identity, context: int | None, needs: Needs) -> None:
        if not context or context >= needs.context_tokens:
            return
        if (needs.context_tokens - needs.max_tokens) / _MOST_OVERESTIMATE > context:
            raise Fault(
                f"its context of {context:,} tokens cannot hold the longest prompt",
                Action.STOP_MODEL,
                advice='Serve it with a longer context, or ask with elicitation = "item".',
            )
        identity.pins["context_tokens"] = context
        identity.warnings.append(
            f"its context holds {context:,} tokens, so a reply is capped at what its prompt leaves."
        )

    def _turn_reasoning_off(self, identity: Identity) -> None:
        """The first token of a model that reasons is no answer. The panel's own effort stays."""
        if not self.model.reasoning_effort:
            identity.pins["reasoning_effort"], identity.reasons = "none", False

    def _leave_out(self, identity: Identity, ignored: set[str], needs: Needs) -> None:
        if "reasoning_effort" in ignored & self.model.settings.keys():
            advice = "Remove reasoning_effort from this model in the panel file."
            raise Fault("its endpoint takes no reasoning effort", Action.STOP_MODEL, advice=advice)
        if needs.probabilities and "logprobs" in ignored:
            problem = "its endpoint gives no token probabilities"
            raise Fault(problem, Action.STOP_MODEL, advice=NO_PROBABILITIES_ADVICE)
        sent = [name for name in LEAVABLE if name != "response_format" or needs.schema]
        identity.leave_out(name for name in sent if name in ignored)

    async def listed_price(self, http: Http) -> Price | None:
        return price_in((await self._listed_if_any(http)).get(self.model.served_as, {}))

    async def _listed_if_any(self, http: Http) -> dict[str, dict[str, Any]]:
        if self._listed is None:
            self._listed = {}
            with suppress(Fault):
                response = await self.lookup(http, "/models", seconds=_OPTIONAL_LOOKUP_SECONDS)
                self._listed = models_in(response)
        return self._listed


def models_in(response: Response) -> dict[str, dict[str, Any]]:
    entries = map(as_dict, as_list(as_dict(response.json()).get("data")))
    return {entry["id"]: entry for entry in entries if as_text(entry.get("id"))}


def price_in(entry: dict[str, Any]) -> Price | None:
    """Listed prices are strings in dollars a token; a negative one means that it varies."""
    pricing = as_dict(entry.get("pricing"))
    prompt, completion = as_amount(pricing.get("prompt")), as_amount(pricing.get("completion"))
    if prompt is None or completion is None:
        return None
    output = max(completion, as_amount(pricing.get("internal_reasoning")) or 0.0)
    return Price(prompt * 1e6, output * 1e6, as_amount(pricing.get("request")) or 0.0)


def _decode_choice(outcome: Outcome, choice: dict[str, Any]) -> None:
    message = as_dict(choice.get("message"))
    outcome.text = _content(message.get("content"))
    outcome.refusal = as_text(message.get("refusal")) or None
    outcome.reasoned = any(
        (as_text(message.get(name)) or "").strip() for name in ("reasoning", "reasoning_content")
    )
    outcome.keep_probabilities(as_dict(choice.get("logprobs")).get("content"))
    stated = outcome.former_finish_reason = as_text(choice.get("finish_reason"))
    # A router's word for the ending can hide the provider's.
    native = as_text(choice.get("native_finish_reason")) or ""
    if native == "refusal" or (outcome.refusal and stated == "content_filter"):
        outcome.finish_reason = "refusal"
    elif _FILTERED.fullmatch(native) or (stated or "").startswith("content_filter"):
        outcome.finish_reason = "content_filter"
    else:
        outcome.finish_reason = native if _CUT_OFF.fullmatch(native) else stated


def _content(content: Any) -> str | None:
    """Some servers send a list of parts, with reasoning as parts of another type."""
    if not isinstance(content, list):
        return as_text(content)
    parts = [part for part in map(as_dict, content) if part.get("type") in ("text", "output_text")]
    return "".join(as_text(part.get("text")) or "" for part in parts)
