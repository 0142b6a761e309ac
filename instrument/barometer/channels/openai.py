"""Any server that speaks OpenAI's chat completions.

It is spoken over httpx: the SDK retries silently, does not validate replies and is slow to import.
"""

import json
import re
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from barometer.channels.base import (
    NO_PROBABILITIES_ADVICE,
    UNKNOWN_MODEL_ADVICE,
    Channel,
    Identity,
    Needs,
    asking_probabilities,
)
from barometer.channels.errors import ServiceError
from barometer.channels.http import Http, Response
from barometer.channels.known_models import ignored_parameters
from barometer.channels.outcome import Action, Fault, Outcome, as_amount, as_dict, as_list, as_text
from barometer.channels.usage import read_usage
from barometer.errors import suggest
from barometer.protocol import Model, Request
from barometer.protocol.panel import LEAVABLE, Connection, Price

_CAP_FIELDS = ("max_tokens", "max_completion_tokens")
_FILTERED = re.compile(
    r"content_filter\b.*|safety|prohibited_content|recitation|blocklist|spii|sensitive", re.I
)
# The server gave up, so the text is no ending that the model chose.
_CUT_OFF = re.compile(r"(?:\w+_)?error|insufficient_\w+|\w*overloaded|abort(?:ed)?|timeout", re.I)
_FORMERLY_A_BLOCK = re.compile(rb"invalid_prompt|moderation|flagged|content |blocked", re.I)
_OPTIONAL_LOOKUP_SECONDS = 10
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
        self._cap_field = _CAP_FIELDS[self.run_by_openai]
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
            self._cap_field: request.max_tokens,
            **asking_probabilities(request),
        }
        if request.schema is not None:
            schema = {"name": "answer", "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if effort := self.model.settings.get("reasoning_effort"):
            body["reasoning_effort"] = effort
        return {name: value for name, value in body.items() if name not in self.model.unsupported}

    def bodies(self, request: Request) -> list[dict[str, Any]]:
        """The body under each of the cap's names, since either may have been sent."""
        body = self.body(request)
        return [
            {name if key in _CAP_FIELDS else key: value for key, value in body.items()}
            for name in _CAP_FIELDS
        ]

    def same_request(self, stored: dict[str, Any], request: Request) -> bool:
        return stored in self.bodies(request)

    def heed(self, error: str) -> None:
        """Send the same frozen cap under the name that this server asks for."""
        if "max_completion_tokens" in error:
            self._cap_field = _CAP_FIELDS["max_tokens" in error]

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
        if "max_completion_tokens" in error.parameters_not_taken:
            self.heed(error.reason)
            fault.action = Action.RETRY
        elif advice := self._advice(error):
            fault.action, fault.advice = Action.STOP_MODEL, advice
        return fault

    def _advice(self, error: ServiceError) -> str | None:
        """For the errors that every request to this model would meet."""
        rejected = error.parameters_not_taken
        if "logprobs" in rejected:
            return NO_PROBABILITIES_ADVICE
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
        at_vendor = self.host == "api.deepseek.com"
        if ignored := ignored_parameters(self.model, at_vendor=at_vendor):
            self._leave_out(identity, ignored, needs)
        return identity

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
