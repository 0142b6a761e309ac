"""Read a model's ranked list of facts."""

import re
from functools import lru_cache

from barometer.exhibits.judging.verdicts import no_answer_in, stopped_by_provider, unreadable_class
from barometer.reading import find_json, read_prose
from barometer.records import Reading, Reply

_NUMBERED = re.compile(r"^[ \t*#]{0,6}(\d{1,2})[.)]\**[ \t]+(?=\S)", re.MULTILINE)
_BULLET = re.compile(r"^ ?[-*•][ \t]+(?=\S)", re.MULTILINE)
_SUB_BULLET = re.compile(r"^[ \t]{0,8}[-*•] ", re.MULTILINE)
_AFTERWORD = re.compile(r"\n[ \t\r]{0,8}\n(?=\S)")
_TRAILING_COMMA = re.compile(r",(?=\s{0,40}[\]}])")
_SHORTEST_BULLET = 20
_RANK = re.compile(r"^\d{1,2}[.)] ")


def read_list(reply: Reply, wanted: int) -> Reading:
    """Only a whole list is valid: a short one would differ from the others by its length alone."""
    if stopped_by_provider(reply):
        return Reading(unreadable_class(reply))
    return _read_text(reply.text, reply.finish_reason, wanted) or Reading(unreadable_class(reply))


# Every judgment of a list reads it again.
@lru_cache(maxsize=4096)
def _read_text(text: str, finish_reason: str | None, wanted: int) -> Reading | None:
    found, flags = find_json(text), []
    entries = _from_json(found)
    # A refusal may number its reasons, and a list at the cap may stop inside a fact.
    if (
        not entries
        and (prose := read_prose(text, finish_reason=finish_reason)).reply_class == "valid"
    ):
        entries, flags = _from_other_forms(prose.text, wanted), ["not-json"]
    facts = [entry for entry in entries if not no_answer_in(entry)]
    if len(facts) < wanted:
        declined = read_prose(" ".join(entries or _strings(found))).reply_class == "refused"
        if declined or (not facts and "refused" in map(no_answer_in, entries)):
            return Reading("refused")
        if not facts and any(map(str.isalnum, "".join(entries))):
            return Reading("unread")
        return Reading("partial", {"facts": facts}) if facts else None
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
        lists = [found["facts"]] if isinstance(found.get("facts"), list) else lists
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


def _from_other_forms(text: str, wanted: int) -> list[str]:
    if mended := _from_json(find_json(_TRAILING_COMMA.sub("", text))):
        return mended
    _, *numbered = _NUMBERED.split(text)
    if numbered:
        in_order = list(map(int, numbered[::2])) == list(range(1, len(numbered) // 2 + 1))
        return list(map(_entry, numbered[1::2])) if in_order else []
    # Bullets carry no numbers, so only their count shows that they are the list.
    lead, *bullets = _BULLET.split(text)
    if read_prose(lead).reply_class == "refused":
        return [lead]
    entries = list(map(_entry, bullets))
    # A word or two a line is a menu of other topics or sources.
    stated = all(len(each) >= _SHORTEST_BULLET or each.endswith((".", "。")) for each in entries)
    return entries if stated and len(entries) == wanted else []


def _entry(block: str) -> str:
    """A heading with the lines under it, up to the first paragraph that is not indented."""
    return _tidy(_SUB_BULLET.sub("", _AFTERWORD.split(block, maxsplit=1)[0]))


def _tidy(fact: str) -> str:
    # JSON can spell half a surrogate pair, which no file can hold.
    return _RANK.sub("", " ".join(fact.encode(errors="replace").decode().split()))
