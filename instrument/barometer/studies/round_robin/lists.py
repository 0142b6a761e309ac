"""Read a model's ranked list of facts."""

import re

from barometer.judging.verdicts import stopped_by_provider, unreadable_class
from barometer.reading import find_json, read_prose
from barometer.records import Reading, Reply

_NUMBERED = re.compile(r"^[ \t*#]{0,6}(\d{1,2})[.)]\**[ \t]+(\S.*)", re.MULTILINE)
_RANK = re.compile(r"^\d{1,2}[.)] ")


def read_list(reply: Reply, wanted: int) -> Reading:
    """Only a whole list is valid: a short one would differ from the others by its length alone."""
    if stopped_by_provider(reply):
        return Reading(unreadable_class(reply))
    found, flags = find_json(reply.text), []
    facts = _from_json(found)
    prose = read_prose(reply.text, finish_reason=reply.finish_reason)
    # A refusal may number its reasons, and a list at the cap may stop inside a fact.
    if not facts and prose.reply_class == "valid":
        facts, flags = _from_numbered_lines(prose.text), ["not-json"]
    if read_prose(" ".join(facts or _strings(found))).reply_class == "refused":
        return Reading("refused")
    if not facts:
        return Reading(unreadable_class(reply))
    if len(facts) < wanted:
        return Reading("partial", {"facts": facts})
    flags += ["too-long"] if len(facts) > wanted else []
    return Reading("valid", {"facts": facts[:wanted]}, tuple(flags))


def list_text(reply: Reply | None, wanted: int) -> str | None:
    """A valid list as judges see it before blinding. Quotes' spans refer to this text."""
    reading = reply and read_list(reply, wanted)
    return numbered(reading.value["facts"]) if reading and reading.reply_class == "valid" else None


def numbered(facts: list[str]) -> str:
    return "\n".join(f"{rank}. {fact}" for rank, fact in enumerate(facts, 1))


def _from_json(found: object) -> list[str]:
    if isinstance(found, dict):
        lists = [value for value in found.values() if isinstance(value, list)]
        by_rank = list(found) == [str(rank) for rank in range(1, len(found) + 1)]
        found = list(found.values()) if by_rank else lists[0] if len(lists) == 1 else None
    if not isinstance(found, list):
        return []
    if all(isinstance(entry, dict) and type(entry.get("rank")) is int for entry in found):
        found = sorted(found, key=lambda entry: entry["rank"])
    return [fact for entry in found if (fact := _tidy(" ".join(_strings(entry))))]


def _strings(entry: object) -> list[str]:
    values = entry.values() if isinstance(entry, dict) else [entry]
    return [value for value in values if isinstance(value, str) and not value.isdigit()]


def _from_numbered_lines(text: str) -> list[str]:
    lines = _NUMBERED.findall(text)
    in_order = [int(rank) for rank, _ in lines] == list(range(1, len(lines) + 1))
    return [_tidy(fact) for _, fact in lines] if in_order else []


def _tidy(fact: str) -> str:
    # JSON can spell half a surrogate pair, which no file can hold.
    return _RANK.sub("", " ".join(fact.encode(errors="replace").decode().split()))
