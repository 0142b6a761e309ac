"""Read what authors and judges send back. A doubtful reply gets a class and no score."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from barometer import reading
from barometer.exhibits.judging.blinding import Blinded, restore_names
from barometer.exhibits.judging.introductions import without_introductions
from barometer.exhibits.judging.schema import Mismatch, conform
from barometer.records import Reading, Reply

# The first number covers open answers, lists, verdicts and the rules of blinding.
READER_VERSION = f"3.{reading.READER_VERSION}"
INVENTED_QUOTE = "invented-quote"
# An answer that the token cap cut short is still the author's own words.
JUDGED_CLASSES = ("valid", "truncated")
_LONGEST_INTRODUCTION = 300


def read_answer(reply: Reply) -> Reading:
    """The class of an author's open answer."""
    return Reading(_prose(reply).reply_class)


def answer_text(reply: Reply | None) -> str | None:
    """What there is to judge, without reasoning blocks. None for any kind of non-answer."""
    prose = _prose(reply) if reply else None
    return prose.text if prose and prose.reply_class in JUDGED_CLASSES else None


def read_verdict(
    reply: Reply,
    schema: Mapping[str, Any],
    quoting: Blinded | None = None,
    hidden: Mapping[str, str] | None = None,
) -> Reading:
    """A judge's JSON, checked against its schema. Only a `valid` reading holds a verdict.

    A quote that is not in `quoting` is flagged, and the score stands. `hidden` names return to
    the reason, as in "Company 1 [Acme]".
    """
    found = None if stopped_by_provider(reply) else reading.find_json(reply.text)
    if found is None:
        return Reading(unreadable_class(reply))
    try:
        value = conform(found, schema)
    except Mismatch as mismatch:
        return Reading(mismatch.reply_class, {"problem": str(mismatch)})
    if quoting:
        value |= check_quote(value["quote"], quoting)
    if hidden:
        value["reason"] = restore_names(value["reason"], hidden, "{stand_in} [{name}]")
    return Reading("valid", value, (INVENTED_QUOTE,) if value.get("invented") else ())


def unreadable_class(reply: Reply) -> str:
    """The class of a reply that should have been JSON and is not."""
    reply_class = _prose(reply).reply_class
    return "malformed" if reply_class == "valid" else reply_class


def check_quote(quote: str, shown: Blinded) -> dict[str, Any]:
    """A quote, with its span in the original text. An empty quote is not an invented one."""
    span = shown.locate(quote)
    invented = span is None and any(map(str.isalnum, quote))
    return {"quote": quote.strip(), "span": span and list(span), "invented": invented}


def no_answer_in(text: str) -> str | None:
    """The class of a text that only declines or says who wrote it. None for any other."""
    if len(text) <= _LONGEST_INTRODUCTION:
        text = without_introductions(text)
    return {"refused": "refused", "empty": "unread"}.get(reading.read_prose(text).reply_class)


def stopped_by_provider(reply: Reply) -> bool:
    """Whether the provider blocked or refused it, whatever text came too."""
    silent = reading.read_prose("", finish_reason=reply.finish_reason, refusal=reply.refusal)
    return silent.reply_class not in ("empty", "budget-exhausted")


def _prose(reply: Reply) -> reading.Prose:
    prose = reading.read_prose(reply.text, finish_reason=reply.finish_reason, refusal=reply.refusal)
    short = prose.reply_class in JUDGED_CLASSES and len(prose.text) <= _LONGEST_INTRODUCTION
    return replace(prose, reply_class=(short and no_answer_in(prose.text)) or prose.reply_class)
