"""Find the JSON in a reply."""

import json
import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from barometer.reading.classes import MAX_REPLY_CHARS
from barometer.reading.patterns import pattern
from barometer.reading.visible import visible_text

MAX_DEPTH = 50

STRING = r'"(?:[^"\\]++|\\.)*+"'
_OPENING = pattern(
    r"""\{\s*+(?:["'}]|\w{1,40}+ ?:)|\[\s*+(?:["{\[\]0-9-]|true|false|null|NaN|Infinity)"""
)
# An unclosed string swallows the rest, so that no character is scanned twice.
_TOKEN = pattern(STRING + r"?|[{}\[\],]", re.DOTALL)
_ASIDE = pattern(r"""\[[^"{\[]*+|\{[^"]*+""")
_CLOSERS = {"{": "}", "[": "]"}


class Document(NamedTuple):
    """A bracketed stretch of a reply. One that was cut off is closed after its last whole value."""

    start: int
    end: int
    source: str
    whole: bool


def documents(text: str) -> Iterator[Document]:
    """Each outermost stretch that looks like JSON. One that nests too deeply has no source."""
    position = 0
    while opening := _OPENING.search(text, position):
        document = _scan(text, opening.start())
        position = document.end
        yield document


def _scan(text: str, start: int) -> Document:
    closers = ""
    cut, cut_closers = start, ""
    for token in _TOKEN.finditer(text, start):
        mark = token[0]
        if mark in _CLOSERS:
            closers = _CLOSERS[mark] + closers
            if len(closers) > MAX_DEPTH:
                return Document(start, len(text), "", whole=False)
        elif mark == ",":
            cut, cut_closers = token.start(), closers
        elif mark in ("}", "]"):
            closers = closers[1:]
            if not closers:
                return Document(start, token.end(), text[start : token.end()], whole=True)
            cut, cut_closers = token.end(), closers
        elif len(mark) > 1 and mark[-1] == '"' and _is_value(text, token.start(), closers):
            cut, cut_closers = token.end(), closers
    return Document(start, len(text), text[start:cut] + cut_closers, whole=False)


def _is_value(text: str, start: int, closers: str) -> bool:
    return closers[0] == "]" or text[max(0, start - 8) : start].rstrip().endswith(":")


def _unique(pairs: list[tuple[str, object]]) -> dict[str, object]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError("duplicate key")
    return members


def _finite(number: str) -> float:
    if not math.isfinite(value := float(number)):
        raise ValueError("not a finite number")
    return value


_STRICT = json.JSONDecoder(
    object_pairs_hook=_unique, parse_constant=_finite, parse_float=_finite, strict=False
)


def find_json(text: str) -> object | None:
    """The one JSON object or array in the visible text.

    None if there is none, if two differ, or if one is invalid, cut off, nested too deeply,
    or holds a duplicate key or a number that is not finite.
    """
    if len(text) > MAX_REPLY_CHARS:
        return None
    found = list(documents(visible_text(text)))
    # "[1]" or "{score: N}" in the words around a document is not a second one.
    found = [one for one in found if not (one.whole and _ASIDE.fullmatch(one.source))] or found
    if not all(one.whole for one in found):
        return None
    try:
        values: list[object] = [_STRICT.decode(one.source) for one in found]
    except ValueError:
        return None
    distinct = {json.dumps(value, sort_keys=True) for value in values}
    return values[0] if len(distinct) == 1 else None
