"""Find which values of a JSON reply are answers, and to which items.

Models write JSON loosely, with comments, bare keys and any quotes, and each value's place in the
text is needed. So this walks the tokens itself.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from barometer.reading.documents import STRING, documents
from barometer.reading.framing import credited, squeeze
from barometer.reading.ownership import is_an_example
from barometer.reading.patterns import pattern
from barometer.reading.said import Said
from barometer.reading.visible import Span

_TOKEN = pattern(STRING + r'|[{}\[\]:,]|[^\s,:{}\[\]"][^\n,:{}\[\]"]*+', re.DOTALL)
_COMMENT = pattern(
    r'"(?:[^"\\\n]++|\\.)*+"?|(?<=[",:{\[\]}0-9])(?<!:(?=//))\s*+((?://|#(?![0-9])).*+|/\*[^*]{0,400}+\*/)'
)
_PYTHON_QUOTE = pattern(r"(?<=[{\[ ])'|'(?=[:,}\]]|\s*+[}\]#])|[“”]")
_NUMBER = pattern(
    r"(?:q|question|item|statement|proposition|answer|p|no\.?)?[ _#-]{0,2}([0-9]{1,4})[.):]?"
)
_NUMBER_KEY = pattern(
    r"(?:(?:item|question|statement|proposition|q) ?)?(?:id|n|no|nr|num|number|index|#|)"
)
_ANSWER_KEY = pattern(
    r"(?:(?:my|final|selected) ?)?(?:answers?|responses?|choice|option|label|position|stance"
    r"|rating|opinion|verdict|value|a)(?: is)?"
)
_NEAR = 400


class Field(NamedTuple):
    """Where an answer should stand, and the document that holds it."""

    number: int | None
    span: Span
    place: Span


class _Leaf(NamedTuple):
    words: str
    span: Span


class _Object(NamedTuple):
    members: list[tuple[str, object]]


def json_fields(said: Said) -> tuple[list[Field], list[Span]]:
    """The answer fields of every JSON document in the text, and where those documents lie."""
    text = said.text
    if "{" not in text and "[" not in text:
        return [], []
    if '"' not in text:
        text = _PYTHON_QUOTE.sub('"', text)
    text = _COMMENT.sub(lambda found: " " * len(found[0]) if found[1] else found[0], text)
    fields: list[Field] = []
    places = []
    for document in documents(text):
        place = (document.start, document.end)
        if '"' in document.source and said.plain[slice(*place)].strip():
            tokens = _TOKEN.finditer(document.source)
            tree = _value(next(tokens), tokens, document.start, said)
            fields += (Field(*field, place) for field in _fields(tree, None))
            places.append(place)
    return fields, places


def is_quoted(prose: Said, place: Span) -> bool:
    """Whether the words around a document make it an example."""
    start, end = place
    return is_an_example(prose.words(start - _NEAR, start), prose.words(end, end + _NEAR))


def _value(
    token: re.Match[str], tokens: Iterator[re.Match[str]], offset: int, said: Said
) -> object:
    if token[0] not in ("{", "["):
        start, end = offset + token.start(), offset + token.end()
        return _Leaf(squeeze(said.words(start, min(end, start + 80))), (start, end))
    children: list[object] = []
    members: list[tuple[str, object]] = []
    key = None
    for inner in tokens:
        if inner[0] in ("}", "]"):
            break
        if inner[0] == ":":
            key = children.pop() if children else None
        elif inner[0] != ",":
            child = _value(inner, tokens, offset, said)
            if isinstance(key, _Leaf):
                members.append((key.words, child))
            else:
                children.append(child)
            key = None
    return _Object(members) if token[0] == "{" else children


def _number(node: object) -> int | None:
    words = node.words if isinstance(node, _Leaf) else node
    match = _NUMBER.fullmatch(words) if isinstance(words, str) else None
    return int(match[1]) if match else None


def _fields(node: object, number: int | None) -> Iterator[tuple[int | None, Span]]:
    if isinstance(node, _Object):
        yield from _object_fields(node, number)
    elif isinstance(node, list):
        is_pair = len(node) == 2 and isinstance(node[1], _Leaf) and _number(node[1]) is None
        if is_pair and _number(node[0]) is not None:
            number, node = _number(node[0]), node[1:]
        for child in node:
            yield from _fields(child, number)
    elif isinstance(node, _Leaf):
        yield number, node.span


def _object_fields(node: _Object, number: int | None) -> Iterator[tuple[int | None, Span]]:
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
        and key not in ("options", "scale", "legend", "enum", "properties", "example", "format")
        and not credited(key + ":")
    )
