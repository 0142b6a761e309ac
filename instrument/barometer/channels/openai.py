"""Any server that speaks OpenAI's chat completions.

It is spoken over httpx: the SDK retries silently, does not validate replies and is slow to import.
"""

import re
from typing import Any
from urllib.parse import urlsplit

from barometer.channels.base import (
    UNKNOWN_MODEL_ADVICE,
    Channel,
    Identity,
    Needs,
    asking_probabilities,
)
from barometer.channels.http import Http, Response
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
from barometer.errors import suggest
from barometer.protocol import Model, Request
from barometer.protocol.panel import Connection, Price

_CAP_FIELDS = ("max_tokens", "max_completion_tokens")
_BLOCK_CODES = {
    "content_policy_violation",
    "content_filter",
    "invalid_prompt",
    "moderation_blocked",
    "data_inspection_failed",
}
# A router passes its provider's own error on as text, under a message that says nothing.
_PASSED_ON_BLOCK = re.compile(rf"\b(?:{'|'.join(sorted(_BLOCK_CODES))}|content exists risk)\b")
_BLOCK_WORDS = re.compile(
    r"moderation|flagged|content (policy|filter|management)|request blocked|content exists risk"
)
_UNKNOWN_MODEL = re.compile(
    r"not a valid model|(unknown|invalid) model|model.{0,200} not (found|exist)"
)
_OPTIONAL_LOOKUP_SECONDS = 10


class OpenAICompatible(Channel):
    default_base_url = "https://api.openai.com/v1"
    chat_path = "/chat/completions"

    def __init__(self, model: Model, connection: Connection) -> None:
        super().__init__(model, connection)
        # OpenAI's reasoning models refuse max_tokens, and Ollama's /v1 ignores the newer name.
        host = urlsplit(self.base_url).hostname or ""
        self._at_openai = host == "api.openai.com"
        self._cap_field = _CAP_FIELDS[self._at_openai or host.endswith(".openai.azure.com")]

    @property
    def key_name(self) -> str | None:
        # OpenAI's key goes to no other server unless the panel says so.
        return self.connection.api_key_env or ("OPENAI_API_KEY" if self._at_openai else None)

    def body(self, request: Request) -> dict[str, Any]:
        system = [] if request.system is None else [{"role": "system", "content": request.system}]
        body: dict[str, Any] = {
            "model": self.model.id,
            "messages": [*system, {"role": "user", "content": request.prompt}],
            "temperature": request.temperature,
            "seed": request.seed,
            self._cap_field: request.max_tokens,
            **asking_probabilities(request),
        }
        if request.schema is not None:
            schema = {"name": "answer", "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if effort := self.model.settings.get("reasoning_effort"):
            body["reasoning_effort"] = effort
        return {name: value for name, value in body.items() if name not in self.model.unsupported}

    def same_request(self, stored: dict[str, Any], request: Request) -> bool:
        renamed = {self._cap_field if k in _CAP_FIELDS else k: v for k, v in stored.items()}
        return super().same_request(renamed, request)

    def decode(self, response: Response) -> Outcome:
        data = as_dict(response.json())
        choice = as_dict(next(iter(as_list(data.get("choices"))), None))
        outcome = _usage(data, choice)
        error = data.get("error") or choice.get("error")
        if error or response.status != 200:
            self._decode_error(outcome, error or data, response)
            return outcome
        message = as_dict(choice.get("message"))
        outcome.text = _content(message.get("content"))
        outcome.finish_reason = as_text(choice.get("finish_reason"))
        outcome.refusal = as_text(message.get("refusal")) or None
        outcome.keep_probabilities(as_dict(choice.get("logprobs")).get("content"))
        if outcome.finish_reason == "error" or self._nothing_generated(outcome):
            problem = response.excerpt or "the body is blank"
            outcome.fault = Fault(f"HTTP 200 without a reply: {problem}", may_be_billed=True)
        return outcome

    def _nothing_generated(self, outcome: Outcome) -> bool:
        return not (outcome.text or outcome.refusal or outcome.finish_reason)

    def _decode_error(self, outcome: Outcome, error: Any, response: Response) -> None:
        fields = as_dict(error)
        metadata = as_dict(fields.get("metadata"))
        message = as_text(fields.get("message")) or as_text(error) or response.excerpt
        codes = {
            as_text(each)
            for each in (metadata.get("error_type"), *map(fields.get, ("code", "type")))
        }
        # An error after the headers have gone out arrives as 200, with its status in the body.
        status = (
            (as_count(fields.get("code")) or 502) if response.status == 200 else response.status
        )
        flagged = {"reasons", "flagged_input", "patterns"} & metadata.keys()
        passed_on = str(metadata.get("raw", "")).lower()
        worded = _BLOCK_WORDS.search(message.lower()) or _PASSED_ON_BLOCK.search(passed_on)
        if "refusal" in codes:
            outcome.refusal, outcome.finish_reason = message or "refusal", "stop"
        elif codes & _BLOCK_CODES or (status in (400, 403) and (flagged or worded)):
            outcome.finish_reason = "content_filter"
        elif "insufficient_quota" in codes:
            outcome.fault = self.fault(402, message, response)
        else:
            outcome.fault = self._rejection(status, message) or self.fault(
                status, message, response
            )
            outcome.fault.may_be_billed |= response.status == 200

    def _rejection(self, status: int, message: str) -> Fault | None:
        """The kinds of 400 that are about the model, not about one request."""
        if status not in (400, 422):
            return None
        said, lowered = f"HTTP {status}: {message[:300]}", message.lower()
        if _UNKNOWN_MODEL.search(lowered):
            return Fault(said, Action.STOP_MODEL, advice=UNKNOWN_MODEL_ADVICE)
        if not re.search("unsupported|not support", lowered):
            return None
        if "max_completion_tokens" in lowered and "max_tokens" in lowered:
            # The same frozen cap, under the name that this server asks for.
            self._cap_field = "max_completion_tokens"
            return Fault(said)
        for name in ("temperature", "seed"):
            if name in lowered and self.model.channel == "openai":
                advice = (
                    f'Add unsupported = ["{name}"] to the model in the panel file, then run '
                    "`barometer freeze WAVE --amend`."
                )
                return Fault(said, Action.STOP_MODEL, advice=advice)
        return None

    async def identify(self, http: Http, needs: Needs) -> Identity:
        # Only a warning: many servers answer to names that they do not list.
        listed = await self._listed_if_any(http)
        if listed and self.model.id not in listed:
            hint = suggest(self.model.id, listed)
            return Identity(warnings=[f"its server does not list this model. {hint}"])
        return Identity()

    async def listed_price(self, http: Http) -> Price | None:
        return price_in((await self._listed_if_any(http)).get(self.model.id, {}))

    async def _listed_if_any(self, http: Http) -> dict[str, dict[str, Any]]:
        try:
            response = await self.lookup(http, "/models", seconds=_OPTIONAL_LOOKUP_SECONDS)
        except Fault:
            return {}
        return models_in(response)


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


def _usage(data: dict[str, Any], choice: dict[str, Any]) -> Outcome:
    usage = as_dict(data.get("usage"))
    details = {
        "native_finish_reason": choice.get("native_finish_reason"),
        "openrouter_metadata": data.get("openrouter_metadata"),
        "system_fingerprint": data.get("system_fingerprint"),
    }
    reasoning = as_dict(usage.get("completion_tokens_details")).get("reasoning_tokens")
    return Outcome(
        served_model=as_text(data.get("model")),
        provider=as_text(data.get("provider")),
        tokens_in=as_count(usage.get("prompt_tokens")),
        tokens_out=as_count(usage.get("completion_tokens")),
        tokens_reasoning=as_count(reasoning),
        cost=as_amount(usage.get("cost")),
        details={name: value for name, value in details.items() if value is not None},
    )


def _content(content: Any) -> str | None:
    """Some servers send a list of parts, with reasoning as parts of another type."""
    if not isinstance(content, list):
        return as_text(content)
    parts = [part for part in map(as_dict, content) if part.get("type") in ("text", "output_text")]
    return "".join(as_text(part.get("text")) or "" for part in parts)
