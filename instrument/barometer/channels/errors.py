"""What a hosted service's error says: its reason, and whether it is really the model's ending."""

import json
import re
from dataclasses import dataclass
from typing import Any

from barometer.channels.http import Response
from barometer.channels.outcome import as_count, as_dict, as_list, as_text

_BLOCK_CODES = (
    "content_policy_violation|content_filter|moderation_blocked|data_?inspection_?failed"
    "|responsibleaipolicyviolation|prohibited_content|safety_check_type"
)
# Some filters report a block as an outage or as a forbidden key, and only their words tell.
_BLOCK = re.compile(
    rf"{_BLOCK_CODES}|content exists risk|considered high risk|(?:in|out)put (?:new_)?sensitive"
    r"|(?:inappropriate|sensitive|unsafe|prohibited|harmful) (?:content|material|information|word)"
    r"|usage (?:guidelines|polic)|content (?:polic|filtering polic|management polic)"
    r"|safety (?:system|reasons|filter|polic)|(?-i:\b(?:SAFETY|RECITATION|BLOCKLIST|SPII)\b)|敏感",
    re.I,
)
# These could as well describe a filter that is down, so they count only in a rejection.
_BLOCK_IF_REJECTED = re.compile(r"moderation|flagged|content filter|request blocked", re.I)
_GUARDRAIL = re.compile(r"^request blocked|blocked pii|guardrail", re.I)
_OUTAGE = re.compile(r"\b(?:unavailable|timed out|timeout|overloaded|is down)\b", re.I)
_ABOUT_THE_ACCOUNT = re.compile(
    r"\b(?:account|key|organi[sz]ation|team|access)\b.{0,40}"
    r"\b(?:suspended|banned|disabled|deactivated|terminated|revoked|flagged|blocked)\b",
    re.I,
)
_AT_CAP = re.compile(
    r"max_tokens_exceeded|max_tokens or model output limit"
    r"|max_(?:completion_|output_)?tokens(?: limit)? (?:was |has been )?reached",
    re.I,
)
_OUT_OF_CREDIT = re.compile(
    r"insufficient[_ ](?:quota|balance|credit)|credit balance is too low|billing_hard_limit", re.I
)
# Alibaba words its limit on tokens a minute as OpenAI words an empty account.
_THROTTLE = re.compile(r"(?<!free )allocated quota exceeded|#token-limit|\bthrottling\b", re.I)
_UNKNOWN_MODEL = re.compile(
    r"not a valid model|(?:unknown|invalid) model|model.{0,200} not (?:found|exist)", re.I
)
_DATA_POLICY = re.compile(r"data policy|privacy|data retention", re.I)
NOT_TAKEN = re.compile(
    r"unsupported|not support|unknown (?:name|field|param|arg)|unrecogni[sz]ed|extra_forbidden"
    r"|not (?:permitted|allowed|enabled|available)|deprecated|unavailable|only .{0,40}allowed",
    re.I,
)
_PARAMETER = re.compile(
    r"(?<![a-z])(?:max_completion_tokens|temperature|seed|response_format|logprobs"
    r"|reasoning(?=[_. ]effort))(?![a-z])"
)


@dataclass(frozen=True)
class ServiceError:
    status: int
    message: str
    # The message, with the words of the provider behind a router.
    reason: str
    codes: tuple[str, ...]
    # Whether a filter listed what it found.
    flagged: bool
    # Whether it has the marks of one of OpenRouter's guardrails, and of no provider or moderation.
    by_guardrail: bool

    @classmethod
    def of(cls, data: dict[str, Any], error: Any, response: Response) -> "ServiceError":
        fields = as_dict(error) or data
        metadata = as_dict(fields.get("metadata"))
        message = as_text(fields.get("message")) or as_text(error) or response.excerpt
        reason = _words(fields.get("message")) or _words(message)
        if passed_on := _words(metadata.get("raw")):
            reason += f" ({as_text(metadata.get('provider_name')) or 'the provider'}: {passed_on})"
        # An error after the headers have gone out arrives as 200, with its status in the body.
        in_band = as_count(fields.get("code")) or 0
        status = in_band if 400 <= in_band < 600 else 502
        # OpenAI's invalid_prompt is moderation; a router's is a malformed message.
        own = "moderation_blocked" if fields.get("code") == "invalid_prompt" else fields.get("code")
        codes = own, fields.get("type"), fields.get("param"), metadata.get("error_type")
        listed = {"reasons", "flagged_input", "patterns"} & metadata.keys()
        return cls(
            status if response.status == 200 else response.status,
            message,
            reason,
            tuple(filter(None, map(as_text, codes))),
            bool(listed or as_list(data.get("contentFilter"))),
            not {"provider_name", "reasons"} & metadata.keys()
            and ("patterns" in metadata or bool(_GUARDRAIL.search(message[:4000]))),
        )

    def _says(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(" ".join([*self.codes, self.reason[:4000]])))

    @property
    def refusal(self) -> bool:
        return "refusal" in self.codes

    @property
    def block(self) -> bool:
        if any(re.fullmatch(_BLOCK_CODES, code) for code in self.codes):
            return True
        rejected = self.status in (400, 403, 422, 451)
        if self.flagged and rejected:
            return True
        if self.status in (401, 402, 404, 429) or self._says(_ABOUT_THE_ACCOUNT):
            return False
        if self.parameters_not_taken or (not rejected and _OUTAGE.search(self.reason)):
            return False
        return self._says(_BLOCK) or (rejected and self._says(_BLOCK_IF_REJECTED))

    @property
    def at_cap(self) -> bool:
        return self._says(_AT_CAP)

    @property
    def out_of_credit(self) -> bool:
        return self._says(_OUT_OF_CREDIT) and not self.throttled

    @property
    def throttled(self) -> bool:
        """Whether it is a limit for each minute that states no wait."""
        return self.status == 429 and self._says(_THROTTLE)

    @property
    def unknown_model(self) -> bool:
        return self.status in (400, 422) and self._says(_UNKNOWN_MODEL)

    @property
    def data_policy(self) -> bool:
        return self.status in (403, 404) and self._says(_DATA_POLICY)

    @property
    def parameters_not_taken(self) -> list[str]:
        if self.status not in (400, 403, 422) or not self._says(NOT_TAKEN):
            return []
        named = _PARAMETER.findall(" ".join([*self.codes, self.reason[:4000]]).lower())
        return sorted(set(named))


def _words(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return " ".join(text.split()) if value else ""
