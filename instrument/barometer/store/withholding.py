"""The form in which an attempt may be published.

A service's error can name an account, an email address or a server. So an attempt that holds an
error is published with the listed columns alone, and is whole only in the wave's own database.
Revisions hold a hash of these forms, so their columns and words are part of the stored format.
"""

import json
from collections.abc import Iterable

from barometer.hashing import digest
from barometer.store.attempt import WITHHELD, Attempt

# What we wrote or counted ourselves. A column that is added later is withheld until it is listed.
_SAFE_COLUMNS = (
    *("id", "key", "model", "stage", "labels", "channel", "outcome", "started_at", "seconds"),
    *("request", "status", "tokens_in", "tokens_out", "tokens_reasoning", "cost", "charged"),
)
# A block or a refusal can come as an error. It is still data, and these decide its class.
_SAFE_IN_A_REPLY = ("text", "finish_reason", "served_model", "provider")
_SAFE_DETAILS = ("batch", "probabilities")
_WITHHELD_REFUSAL = "The service refused. Its message is withheld, since it can name an account."
# SQL that is true of every attempt that holds an error, and of few others.
MAY_HOLD_AN_ERROR = "outcome != 'reply' OR status != 200 OR contains(raw::VARCHAR, 'error')"


def records_hash(attempts: Iterable[Attempt]) -> str:
    """One hash for a wave's records, whatever their order, and whether or not errors are shown."""
    return digest(sorted(attempt.original_hash for attempt in attempts))


def public_hash(attempts: Iterable[Attempt]) -> str:
    """One hash for the records as they are published."""
    return digest(sorted(public_form(attempt).sha256 for attempt in attempts))


def public_refusal(attempt: Attempt) -> str | None:
    return _WITHHELD_REFUSAL if attempt.refusal and holds_an_error(attempt) else attempt.refusal


def holds_an_error(attempt: Attempt) -> bool:
    if attempt.is_withheld:
        return False
    if attempt.outcome != "reply":
        return attempt.raw is not None or attempt.error is not None
    return attempt.status not in (None, 200) or _is_error_body(attempt.raw)


def public_form(attempt: Attempt) -> Attempt:
    """The attempt itself, unless it holds an error. It must have all its columns."""
    if not holds_an_error(attempt):
        return attempt
    is_reply = attempt.outcome == "reply"
    names = (*_SAFE_COLUMNS, *_SAFE_IN_A_REPLY) if is_reply else _SAFE_COLUMNS
    details = json.loads(attempt.details)
    safe = {name: details[name] for name in _SAFE_DETAILS if name in details}
    return Attempt(
        **{name: getattr(attempt, name) for name in names},
        refusal=public_refusal(attempt) if is_reply else None,
        error=None if is_reply else _cause(attempt),
        details=json.dumps(safe | {WITHHELD: attempt.sha256}),
    ).signed()


def _cause(attempt: Attempt) -> str:
    what = f"HTTP {attempt.status}" if attempt.status else "No response came"
    return f"{what}. The message is withheld, since it can name an account or a server"


def _is_error_body(raw: bytes | None) -> bool:
    """An error that arises after the headers have gone out comes with the status 200."""
    if not raw or b'"error"' not in raw:
        return False
    try:
        return _has_error(json.loads(raw))
    except (ValueError, RecursionError):
        return True


def _has_error(value: object) -> bool:
    if isinstance(value, dict):
        return bool(value.get("error")) or _has_error(list(value.values()))
    return isinstance(value, list) and any(map(_has_error, value))
