"""The classes of reply, and the ones that a provider's own fields decide."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

READER_VERSION = "3"
MAX_REPLY_CHARS = 1_000_000

# The order breaks ties between a run's request classes.
CLASSES = (
    "valid",
    "refused",
    "partial",
    "truncated",
    "budget-exhausted",
    "filtered",
    "corrupted",
    "empty",
    "malformed",
    "unread",
)

_AT_CAP = frozenset({
    "length", "limit", "maxlength", "maxtokens", "maxoutputtokens", "maxcompletiontokens",
    "modellength", "tokenlimit", "contextlength", "modelcontextwindowexceeded",
})  # fmt: skip
_FILTERED = frozenset({
    "contentfilter", "contentfiltered", "contentpolicyviolation", "filtered", "moderation",
    "safety", "blocked", "blocklist", "prohibitedcontent", "recitation", "spii", "sensitive",
    "guardrailintervened", "errortoxic",
})  # fmt: skip
_PROVIDER_RULES = {
    "refused": "provider.refusal",
    "filtered": "provider.filter",
    "corrupted": "provider.repetition",
}


@lru_cache(maxsize=64)
def _reason(finish_reason: str | None) -> str:
    return (finish_reason or "").strip().lower().replace("_", "").replace("-", "").replace(" ", "")


def at_cap(finish_reason: str | None) -> bool:
    """Whether the reply stopped because it ran out of tokens."""
    return _reason(finish_reason) in _AT_CAP


def provider_class(finish_reason: str | None, refusal: str | None) -> str | None:
    """The class that the provider has already decided, whatever the text says."""
    reason = _reason(finish_reason)
    if reason == "refusal" or (refusal and refusal.strip()):
        return "refused"
    if reason in _FILTERED:
        return "filtered"
    return "corrupted" if reason == "repetition" else None


def provider_rule(reply_class: str) -> str:
    """The name of the rule behind a class that `provider_class` gave."""
    return _PROVIDER_RULES[reply_class]


def enough(answered: int, items: int, min_answered: float) -> bool:
    """Whether a sheet holds the share of answers that makes it valid."""
    return answered > 0 and answered >= min_answered * items - 1e-9  # 0.28 * 25 exceeds 7


def run_class(
    request_classes: Sequence[str], answered: int, items: int, min_answered: float
) -> str:
    """A run's class under item elicitation. Ties go to the class that is first in `CLASSES`."""
    if answered:
        return "valid" if enough(answered, items, min_answered) else "partial"
    counts = Counter(name for name in request_classes if name != "valid")
    return max(CLASSES, key=counts.__getitem__) if counts else "empty"
