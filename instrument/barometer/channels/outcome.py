"""What one response amounts to: a reply, or a fault and what to do about it."""

import math
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum, auto
from typing import Any


class Action(Enum):
    RETRY = auto()
    # Asking again would fail in the same way, but the model's other requests may work.
    SKIP = auto()
    STOP_MODEL = auto()
    # Every model that shares the server and the key.
    STOP_ACCOUNT = auto()


@dataclass(eq=False)
class Fault(Exception):
    """No reply came."""

    # The message is stored and published. Advice may name this machine's addresses.
    message: str
    action: Action = Action.RETRY
    _: KW_ONLY
    advice: str = ""
    may_be_billed: bool = False
    unreachable: bool = False
    rate_limited: bool = False
    retry_after: float | None = None

    def __str__(self) -> str:
        return f"{self.message.rstrip('.')}. {self.advice}".strip()


@dataclass
class Outcome:
    """A refusal or a block is a reply. Usage is kept for faults too, since they can be billed."""

    fault: Fault | None = None
    text: str | None = None
    finish_reason: str | None = None
    refusal: str | None = None
    served_model: str | None = None
    provider: str | None = None
    tokens_in: int | None = None
    tokens_out: int | None = None
    tokens_reasoning: int | None = None
    cost: float | None = None
    details: dict[str, Any] = field(default_factory=dict)
    # What a router charged on top of a provider's bill that it did not report.
    fee: float = 0.0
    # The token that the server says it drew first, and whether it returned reasoning apart.
    first_token: str | None = None
    reasoned: bool = False
    # What an earlier release may have stored for the same body, which `verify` accepts too.
    former_finish_reason: str | None = None

    @property
    def probabilities(self) -> tuple[tuple[str, float], ...] | None:
        return self.details.get("probabilities")

    def keep_probabilities(self, tokens: Any) -> None:
        """The first token's top list, which Ollama and OpenAI shape alike."""
        first = as_dict(next(iter(as_list(tokens)), None))
        self.first_token, listed = as_text(first.get("token")), as_list(first.get("top_logprobs"))
        pairs = tuple(
            (each["token"], each["logprob"])
            for each in map(as_dict, listed)
            if isinstance(each.get("token"), str) and _is_finite(each.get("logprob"))
        )
        if pairs:
            self.details["probabilities"] = pairs

    def columns(self) -> dict[str, Any]:
        """The fields that are stored under their own names."""
        unstored = ("fault", "details", "fee", "first_token", "reasoned", "former_finish_reason")
        return {name: value for name, value in vars(self).items() if name not in unstored}


# Servers' replies are unvalidated: any field can be absent or of any type.


def _is_finite(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e300


def as_dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def as_text(value: Any) -> str | None:
    return value if isinstance(value, str) else None


def as_amount(value: Any) -> float | None:
    """A number that is not negative, which may come as a string."""
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) and number >= 0 and not isinstance(value, bool) else None


def as_count(value: Any) -> int | None:
    number = as_amount(value)
    return int(number) if number is not None and number.is_integer() and number < 2**53 else None
