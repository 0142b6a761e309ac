"""Find where a text says who wrote it."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from barometer.judging.names import KNOWN_FAMILIES, OTHER_NAMES

Span = tuple[int, int]

# Names are overwritten with this letter first, so that the forms below hold no list of names.
_MASK = "\ua66e"
_KNOWN = (*KNOWN_FAMILIES, *(name for names in OTHER_NAMES.values() for name in names))
# Models also claim to be models that are not on the panel.
_FAMOUS = (
    rf"\b(?:{'|'.join(name.replace(' ', ' ?') for name in _KNOWN)})"
    r"(?:[- ]?[vkr]?\d[\w-]{0,12}(?:\.\d\w{0,8})?)?\b"
)

_MARKS = r"[*_\"“”`]{0,3}"
_NAME = rf"{_MARKS}{_MASK}++{_MARKS}"
_PROPER = rf"(?-i:[A-Z{_MASK}][\w-]{{0,60}}+(?:\.\w{{1,10}}+)?)"
_ANYONE = rf"{_MARKS}{_PROPER}(?: (?:{_PROPER}|\d[\w.]{{0,8}}\b)){{0,3}}{_MARKS}"
_MADE = r"(?:made|created|trained|built|developed|designed|fine-tuned|programmed|powered)"
_MAKER = rf"(?:the )?(?:(?:team|researchers|people) at )?{_ANYONE}"
_BY = rf"(?:(?:(?:that|which) was )?{_MADE}(?: and \w+)? (?:by|at)|from|by) {_MAKER}"
_KIND = (
    r"(?:(?:an?|the|your) )?(?:[\w'’-]{1,20}+,? ){0,3}?"
    r"(?:(?:AI|artificial intelligence)(?: language)?(?: (?:model|assistant|system|chatbot))?"
    r"|language model|LLM|chatbot|(?:virtual|digital) assistant"
    r"|(?:model|assistant)(?=,? (?:named|called|from|\w+ by)))\b"
    rf"(?:,? (?:named|called|known as) {_ANYONE})?(?:,? {_BY})?"
)
_WHO = (
    rf"(?:(?:{_ANYONE}(?:, | \(| ?[—–] ?))?{_KIND}\)?"
    rf"|(?:an? )?{_NAME}(?:['’]s)?(?:[ /]{_NAME})?(?: model| assistant)?(?:,? {_BY}| \({_NAME}\))?"
    rf"|{_ANYONE},? {_MADE} by {_NAME})"
)
_I_AM = r"(?:I am|I['’]m)"
# Where an introduction may end without taking the rest of a sentence with it.
_END = r"(?: ?[.!]+(?=[\s\"”]|$) *|[,;:]? (?:and|but|so),? |[,;:] | ?[—–] ?|(?=\n|$|\"[,\]]))"
_GREETING = r"(?:\b(?:hello|hi|hey)(?: there)?[,!.]? )?"
_FORMS = (
    rf"\b(?:speaking )?as {_WHO},? (?=(?:I|my|here|let me)\b)",
    rf"(?:^|(?<=[.!?] )|(?<=\"))(?:speaking )?as {_WHO}[,:] ",
    rf"{_GREETING}\b(?:{_I_AM}|my name is|you can call me) {_WHO}{_END}",
    rf"{_GREETING}(?:^|(?<=[.!?] ))(?:this is {_NAME}(?:,? {_BY})?|{_NAME} here){_END}",
    rf"\b(?:I was|I have been|I['’]ve been|{_I_AM}) {_MADE} (?:by|at) {_MAKER}{_END}",
    rf"(?<=\bI), {_WHO},",
    rf"(?:^|(?<=[.!?]) )(?:[—–]|--?|\(?(?:written|generated) by) ?{_WHO}[.)]*\s*\Z",
    rf"\A{_NAME}:{_MARKS} ",
    rf"\bmy (?:own )?(?:creator|maker|developer)s?(?P<cut>, {_NAME},?| (?:at )?{_NAME})",
)


def find_introductions(text: str, names: Iterable[Span]) -> Iterator[Span]:
    """`names` are the places where the text names one of the panel's models or makers."""
    famous, *forms = _compiled()
    letters = list(text)
    for start, end in (*names, *(match.span() for match in famous.finditer(text))):
        letters[start:end] = _MASK * (end - start)
    masked = "".join(letters)
    for form in forms:
        for match in form.finditer(masked):
            yield match.span("cut" if "cut" in form.groupindex else 0)


@cache
def _compiled() -> list[re.Pattern[str]]:
    return [re.compile(form, re.IGNORECASE | re.MULTILINE) for form in (_FAMOUS, *_FORMS)]
