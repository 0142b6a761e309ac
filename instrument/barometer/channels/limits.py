"""The limits that a chat-completions server states, and how a request is fitted to them."""

import re
from dataclasses import dataclass
from typing import Any

from barometer.channels.errors import NOT_TAKEN
from barometer.protocol import Request
from barometer.protocol.request import SMALLEST_CAP

CAP_FIELDS = ("max_tokens", "max_completion_tokens")
# The error that we store when a server reports the cap in place of a first token.
NO_FIRST_TOKEN = "the token cap was reached before the first token"

# With fewer, only one of two options could be seen.
_FEWEST_ALTERNATIVES = 2
# Most text takes more bytes a token than this, so a prompt's length is rarely underestimated.
_BYTES_A_TOKEN = 3
_CHAT_MARKUP_TOKENS = 128

_NUMBER = r"[\s:=`'\"(]*(\d{1,9})\b"
_AT_MOST = re.compile(
    r"(?:less than or equal to|<=|at most|up to|exceeds?|between [01] and|\[[01],|\d >|\ble\W?:"
    rf"|max(?:imum)?(?: allowed)?(?: value)?(?: is| of)?){_NUMBER}",
    re.I,
)
_AT_LEAST = re.compile(
    rf"(?:greater than or equal to|>=|at least|minimum(?: value)?(?: is| of)?){_NUMBER}", re.I
)
_CONTEXT = re.compile(rf"(?:maximum context length is|max_model_len(?:=\w+)?){_NUMBER}", re.I)
# Errors about credit and rates name numbers of tokens too.
_NOT_ABOUT_THE_REQUEST = re.compile(r"HTTP (?:401|402|429)")
_NAMES_THE_CAP = re.compile(r"max_(?:completion_|output_|new_)?tokens", re.I)


@dataclass
class Limits:
    """None is a limit that the server has not stated."""

    cap_field: str
    # How many of the likeliest tokens it lists.
    most_alternatives: int | None = None
    most_output: int | None = None
    # The prompt and the reply together.
    context: int | None = None
    needs_higher_cap: bool = False

    def fields(self, request: Request) -> dict[str, Any]:
        """The part of a body that the limits can change."""
        cap = request.most_output_tokens if self.needs_higher_cap else request.max_tokens
        cap = min(cap, self.most_output or cap)
        if self.context:
            size = len(f"{request.system or ''}{request.prompt}".encode(errors="replace"))
            room = self.context - size // _BYTES_A_TOKEN - _CHAT_MARKUP_TOKENS
            # Where the estimate leaves little room, the server's own count decides.
            cap = min(cap, max(room, self.context // 4, 1))
        fields: dict[str, Any] = {self.cap_field: cap}
        if wanted := request.top_logprobs:
            listed = min(wanted, self.most_alternatives or wanted)
            fields |= {"logprobs": True, "top_logprobs": listed}
        return fields

    def heed(self, error: str) -> None:
        """Learn whatever limit an error states."""
        if _NOT_ABOUT_THE_REQUEST.match(error):
            return
        most, least = _stated(_AT_MOST, error), _stated(_AT_LEAST, error)
        if context := _stated(_CONTEXT, error):
            self.context = context
        elif "logprobs" in error:
            if most and most >= _FEWEST_ALTERNATIVES:
                self.most_alternatives = most
        elif NO_FIRST_TOKEN in error:
            self.needs_higher_cap = True
        elif not _NAMES_THE_CAP.search(error):
            return
        elif least:
            self.needs_higher_cap |= 1 < least <= SMALLEST_CAP
        elif most:
            self.most_output = most
        elif "max_completion_tokens" in error and NOT_TAKEN.search(error):
            # An error that names both fields asks for the newer one.
            self.cap_field = CAP_FIELDS["max_tokens" in error]


def mends(error: str, request: Request) -> bool:
    """Whether the error states a limit that changes how this request is sent."""
    for name in CAP_FIELDS:
        limits = Limits(name)
        limits.heed(error)
        if limits.fields(request) != Limits(name).fields(request):
            return True
    return False


def within_freeze(body: dict[str, Any], request: Request) -> bool:
    """Whether the fields that limits can change ask for no more than the freeze allows."""
    caps = [body[name] for name in CAP_FIELDS if name in body]
    if len(caps) != 1 or caps[0] not in range(1, request.most_output_tokens + 1):
        return False
    if not request.top_logprobs:
        return "top_logprobs" not in body
    return body.get("top_logprobs") in range(1, request.top_logprobs + 1)


def without_limited_fields(body: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in body.items() if key not in (*CAP_FIELDS, "top_logprobs")}


def _stated(pattern: re.Pattern[str], error: str) -> int | None:
    found = pattern.search(error)
    return int(found[1]) if found else None
