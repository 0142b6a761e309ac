"""What every channel provides, and the handling of HTTP errors that they share."""

import json
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

from barometer.channels.first_token import first_token_fault
from barometer.channels.http import Http, Response
from barometer.channels.outcome import Action, Fault, Outcome
from barometer.errors import BarometerError
from barometer.protocol import Model, Request
from barometer.protocol.panel import Connection, Price
from barometer.times import now

_LOOKUP_SECONDS = 120
_LONGEST_REASON = 600
_VARIABLE_NAME = re.compile(r"[A-Z]{1,14}\d{0,2}(?:_(?:[A-Z]{1,14}\d{0,2}|\d{1,4}))*")
_PASSING_STATUSES = (408, 409, 425, 429)
UNKNOWN_MODEL_ADVICE = (
    "Check the model's id and base_url in the panel file. After correcting an id, run "
    "`barometer freeze WAVE --amend`."
)
# Some hosts lose the probabilities of one reply in twelve. So many in a row is no accident.
_UNUSABLE_IN_A_ROW = 8


def withdrawn_advice() -> str:
    return (
        "Correct the id in the panel file or, to go on without a model that is gone, add "
        f'`retired = {{ date = "{now()[:10]}", reason = "withdrawn" }}` to it.'
    )


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


@dataclass(frozen=True)
class Needs:
    """What a wave will ask of a model."""

    context_tokens: int = 0
    max_tokens: int = 0
    schema: bool = False
    probabilities: bool = False
    # Whether to have the server show a bare request, which may load the model.
    bare: bool = False


@dataclass
class Identity:
    # Part of the freeze's hash.
    pins: dict[str, Any] = field(default_factory=dict)
    # Recorded only.
    observed: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    # Whether the server says that the model reasons before it answers.
    reasons: bool | None = None

    def leave_out(self, parameters: Iterable[str]) -> None:
        """So that no setting is recorded as applied where it is ignored."""
        names = list(parameters)
        self.pins["unsupported"] = [*self.pins.get("unsupported", ()), *names]
        words = ("a JSON schema" if name == "response_format" else name for name in names)
        self.warnings += [f"its endpoint ignores {each}, which is left out." for each in words]


class Channel(ABC):
    default_base_url: str
    chat_path: str
    # True where the server should hold one model in memory at a time.
    one_model_at_a_time = False
    _usual_batch_share = 1.0

    def __init__(self, model: Model, connection: Connection) -> None:
        self.model = model
        self.connection = connection
        self.base_url = connection.base_url or self.default_base_url
        self._unusable = 0

    @abstractmethod
    def body(self, request: Request) -> dict[str, Any]:
        """What to send."""

    @abstractmethod
    def decode(self, response: Response) -> Outcome:
        """What came back. It sends nothing, so that `verify` can repeat it on stored bodies."""

    def outcome(self, request: Request, response: Response) -> Outcome:
        """What came back, held to what was asked."""
        outcome = self.decode(response)
        if request.top_logprobs and self._has_a_first_token(outcome):
            outcome.fault = first_token_fault(outcome)
            self._unusable = self._unusable + 1 if outcome.fault else 0
            if outcome.fault and self._unusable >= _UNUSABLE_IN_A_ROW:
                outcome.fault.action = Action.STOP_MODEL
        return outcome

    def _has_a_first_token(self, outcome: Outcome) -> bool:
        """A refusal, a block or a reply that ends at once has none, and is data."""
        if outcome.fault or outcome.refusal or outcome.finish_reason == "content_filter":
            return False
        ended_at_once = outcome.finish_reason == "stop" and not outcome.text
        return bool(outcome.probabilities) or outcome.reasoned or not ended_at_once

    async def send(self, http: Http, request: Request, body: str, deadline: float) -> Response:
        """Ask once. `body` is the request's body as JSON. Raises Fault where nothing came back."""
        return await http.send(self.url(self.chat_path), self.headers(), body, deadline)

    def fetch(self) -> None:
        """Before a sitting, while Ctrl-C still ends the program: download what the model needs."""
        return

    def expect(self, requests: Sequence[Request]) -> None:
        """Learn every request planned for the model, answered or not, to compute some together."""
        return

    def heed(self, error: str) -> None:
        """Adapt later requests to a limit that the server stated in this stored error."""
        return

    async def identify(self, http: Http, needs: Needs) -> Identity:
        """At the freeze: find what to pin. Raises Fault for a model that cannot be asked."""
        return Identity()

    @property
    def known_price(self) -> Price | None:
        """The price without asking anyone. None is unknown, not free."""
        return self.connection.price

    @property
    def batch_share(self) -> float:
        """The part of its price that a batch costs. No discount is assumed that is not known."""
        price = self.connection.price
        return price.batch if price and price.batch is not None else self._usual_batch_share

    async def listed_price(self, http: Http) -> Price | None:
        return None

    async def confirm(self, http: Http) -> None:
        """Before each request. Raises Fault if the server no longer holds the frozen model."""
        return

    async def unload(self, http: Http) -> None:
        """After its last request, where the server holds one model at a time."""
        return

    def same_request(self, stored: dict[str, Any], request: Request) -> bool:
        """Whether a stored body is what the freeze implies, whichever machine sent it."""
        return stored == self.body(request)

    @property
    def concurrency(self) -> int | None:
        return self.connection.concurrency

    @property
    def key_name(self) -> str | None:
        return self.connection.api_key_env

    @property
    def key(self) -> str:
        return _variable(self.key_name) if self.key_name else ""

    @property
    def key_problem(self) -> str | None:
        named = [("api_key_env", self.key_name)]
        named += [("headers_env", name) for name in self.connection.headers_env.values()]
        for setting, name in named:
            if not name or _variable(name):
                continue
            if _VARIABLE_NAME.fullmatch(name):
                return f"{name} is not set. Run `export {name}=...` and try again."
            # Never echoed: it may well be the key itself.
            return (
                f"the variable that its {setting} names is not set. If that is the key itself, "
                "take it out of the panel file, export it, and give the variable's name."
            )
        return None

    @property
    def secrets(self) -> list[str]:
        """What must be removed from anything that the server echoes."""
        values = self._extra_headers().values()
        # Of "Bearer TOKEN", a server may echo the token alone.
        return [self.key, *values, *(value.split()[-1] for value in values)]

    def _extra_headers(self) -> dict[str, str]:
        secret = {header: _variable(name) for header, name in self.connection.headers_env.items()}
        return self.connection.headers | {name: value for name, value in secret.items() if value}

    def require_key(self) -> None:
        if problem := self.key_problem:
            raise BarometerError(f"{self.model.id} needs a key, and {problem} Nothing was sent.")

    def headers(self) -> dict[str, str]:
        for name in filter(None, (self.key_name, *self.connection.headers_env.values())):
            if not (_variable(name).isascii() and _variable(name).isprintable()):
                raise BarometerError(f"{name} holds characters that no key has. Set it again.")
        # Azure's classic routes, which are the ones with a query, want a header of their own.
        azure = bool(self.connection.query)
        name, value = ("api-key", self.key) if azure else ("Authorization", f"Bearer {self.key}")
        extra = self._extra_headers()
        return {name: value, **extra} if self.key and name.lower() not in extra else extra

    def url(self, path: str) -> str:
        query = self.connection.query
        return self.base_url + path + (f"?{urlencode(query)}" if query else "")

    async def lookup(
        self, http: Http, path: str, body: object = None, seconds: float = _LOOKUP_SECONDS
    ) -> Response:
        """A free request about the server or its models."""
        content = None if body is None else json.dumps(body)
        return await http.send(self.url(path), self.headers(), content, seconds)

    def fault(self, status: int, message: str, response: Response) -> Fault:
        """What an error means when it is neither a refusal nor a block."""
        said = f"HTTP {status}: {message[:_LONGEST_REASON] or 'no explanation'}"
        if status == 402 and response.retry_after is None:
            return Fault(said, Action.STOP_ACCOUNT, advice="Add credit, then collect again.")
        if status in (402, *_PASSING_STATUSES) or status >= 500:
            # A gateway may give up on a request that the model went on to finish.
            billed = status in (408, 504, 524)
            limited, wait = status in (402, 429), response.retry_after
            return Fault(said, may_be_billed=billed, rate_limited=limited, retry_after=wait)
        if status in (401, 403):
            advice = (
                f"Check the key in {self.key_name}, and what it is allowed."
                if self.key
                else self.key_problem
                or "If the server needs a key, name its variable as api_key_env in the panel."
            )
            action = Action.STOP_ACCOUNT if status == 401 else Action.STOP_MODEL
            return Fault(said, action, advice=advice)
        if status in (404, 405, 410) or status < 400:
            return Fault(said, Action.STOP_MODEL, advice=UNKNOWN_MODEL_ADVICE)
        return Fault(said, Action.SKIP)
