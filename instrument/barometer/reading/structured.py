"""Find which strings of a JSON reply are answers, and to which items."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from barometer.reading.documents import STRING, Document, documents
from barometer.reading.framing import credited
from barometer.reading.options import Span
from barometer.reading.patterns import pattern

_LEAF = pattern(STRING + r'|[^\s,:{}\[\]"]++', re.DOTALL)
_PYTHON_QUOTE = pattern(r"(?<=[{\[ ])'|'(?=[:,}\]]|\s*+[}\]])")
_NUMBER = pattern(
    r"(?:q|question|item|statement|proposition|answer|p|no\.?)?[ _#-]{0,2}([0-9]{1,4})[.):]?"
)
_NUMBER_KEY = pattern(
    r"(?:(?:item|question|statement|proposition|q)[ _]?)?(?:id|n|no|num|number|index|#|)"
)
_ANSWER_KEY = pattern(
    r"(?:(?:my|final|selected)[ _]?)?"
    r"(?:answers?|responses?|choice|option|label|position|stance|rating|opinion|verdict|value|a)"
)
# Objects become tuples of pairs, which keeps duplicate keys and tells them from arrays.
_DECODER = json.JSONDecoder(object_pairs_hook=tuple, strict=False)


class Field(NamedTuple):
    """Where an answer should stand, and its value if it is a whole number rather than words."""

    number: int | None
    span: Span
    figure: int | None


class _Leaf(NamedTuple):
    value: object
    span: Span


class _Object(NamedTuple):
    members: list[tuple[str, object]]


def json_fields(text: str) -> tuple[list[Field], list[Span]]:
    """The answer fields of every JSON document in the text, and where those documents lie."""
    fields: list[Field] = []
    places = []
    if '"' not in text:
        text = _PYTHON_QUOTE.sub('"', text)
    for document in documents(text):
        if '"' in document.source and (tree := _parse(document)) is not None:
            fields += _fields(tree, None)
            places.append((document.start, document.end))
    return fields, places


def _parse(document: Document) -> object | None:
    try:
        tree = _DECODER.decode(document.source)
    except ValueError:
        return None
    spans = (
        (document.start + leaf.start(), document.start + leaf.end())
        for leaf in _LEAF.finditer(document.source)
    )
    return _locate(tree, spans)


def _locate(node: object, spans: Iterator[Span]) -> object:
    """Pair each plain value with its span: both come in the document's order."""
    if isinstance(node, list):
        return [_locate(child, spans) for child in node]
    if not isinstance(node, tuple):
        return _Leaf(node, next(spans))
    members = []
    for key, child in node:
        next(spans)
        members.append((key.strip().lower(), _locate(child, spans)))
    return _Object(members)


def _number(node: object) -> int | None:
    words = node.value if isinstance(node, _Leaf) else node
    match = _NUMBER.fullmatch(str(words).lower()) if isinstance(words, str | int) else None
    return int(match[1]) if match else None


def _fields(node: object, number: int | None) -> Iterator[Field]:
    if isinstance(node, _Object):
        yield from _object_fields(node, number)
    elif isinstance(node, list):
        if (
            len(node) == 2
            and _number(node[0]) is not None
            and isinstance(node[1], _Leaf)
            and _number(node[1]) is None
        ):
            number, node = _number(node[0]), node[1:]
        for child in node:
            yield from _fields(child, number)
    elif isinstance(node, _Leaf):
        yield Field(number, node.span, node.value if type(node.value) is int else None)


def _object_fields(node: _Object, number: int | None) -> Iterator[Field]:
    stated = [_number(child) for key, child in node.members if _NUMBER_KEY.fullmatch(key)]
    number = next((one for one in stated if one is not None), number)
    for key, child in node.members:
        if (keyed := _number(key)) is not None:
            yield from _fields(child, keyed)
        elif _ANSWER_KEY.fullmatch(key):
            yield from _fields(child, number)
        elif number is None and _may_hold_answers(key, child):
            yield from _fields(child, None)


def _may_hold_answers(key: str, child: object) -> bool:
    return (
        isinstance(child, list | _Object)
        and key not in ("options", "scale", "legend", "enum", "properties", "example")
        and not credited(key[:80].replace("_", " ") + ":")
    )
