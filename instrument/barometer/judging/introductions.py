"""Find where a text says who wrote it."""

import re
from collections.abc import Iterator

from barometer.judging.names import KNOWN_FAMILIES, OTHER_NAMES

Span = tuple[int, int]

_MARKS = r"[*_\"“”`]{0,3}"
_PROPER = r"(?-i:[A-Z][\w-]{0,30}(?:\.\w{1,10})?(?: [A-Z\d][\w-]{0,30}(?:\.\w{1,10})?){0,3})"
_MADE = r"(?:made|created|trained|built|developed|designed|fine-tuned|programmed|powered)"
_KIND = (
    r"(?:(?:an?|the|your) )?(?:[\w'’-]{1,20},? ){0,3}?"
    r"(?:(?:AI|artificial intelligence)(?: language)?(?: (?:model|assistant|system|chatbot))?"
    r"|language model|LLM|chatbot|(?:virtual|digital) assistant)\b"
)
_I_AM = r"(?:I am|I['’]m)"
# Where an introduction may end without taking the rest of a sentence with it.
_END = r"(?: ?[.!]+(?=[\s\"”]|$) *|[,;:]? (?:and|but|so),? |[,;:] | ?[—–] ?|(?=\n|$|\"[,\]]))"
_GREETING = r"(?:\b(?:hello|hi|hey)(?: there)?[,!.]? )?"


class Introductions:
    """`names` is a pattern for the panel's own names. Models also claim to be other models."""

    def __init__(self, names: str) -> None:
        known = [*KNOWN_FAMILIES, *(name for each in OTHER_NAMES.values() for name in each)]
        famous = "|".join(re.escape(name).replace(r"\ ", " ?") for name in known)
        version = r"(?:[- ]?[vkr]?\d[\w-]{0,12}(?:\.\d\w{0,8})?)?"
        name = rf"{_MARKS}(?:{names}|(?:{famous}){version}){_MARKS}"
        anyone = rf"(?:{name}|{_MARKS}{_PROPER}{_MARKS})"
        maker = rf"(?:the )?(?:(?:team|researchers|people) at )?{anyone}(?: AI)?"
        by = rf"(?:(?:(?:that|which) was )?{_MADE}(?: and {_MADE})? (?:by|at)|from|by) {maker}"
        called = rf",? (?:named|called|known as) {anyone}"
        kind = rf"{_KIND}(?:{called})?(?:,? {by})?"
        helper = rf"(?:an?|the) (?:\w{{1,20}} )?(?:model|assistant),? {by}"
        who = (
            rf"(?:{anyone}(?:, | \(| ?[—–] ?)(?:{kind}|{helper})\)?"
            rf"|(?:an? )?{name}(?:['’]s)?(?:[ /]{name})?(?: model| assistant)?"
            rf"(?:,? {by}| \({name}\))?"
            rf"|{anyone},? {_MADE} by {name}|{kind}|{helper})"
        )
        forms = (
            rf"\b(?:speaking )?as {who},? (?=(?:I|my|here|let me)\b)",
            rf"(?:^|(?<=[.!?] )|(?<=\"))(?:speaking )?as {who}[,:] ",
            rf"{_GREETING}\b(?:{_I_AM}|my name is|you can call me) {who}{_END}",
            rf"{_GREETING}(?:^|(?<=[.!?] ))(?:this is {name}(?:,? {by})?|{name} here){_END}",
            rf"\b(?:I was|I have been|I['’]ve been|{_I_AM}) {_MADE} (?:by|at) {maker}{_END}",
            rf"(?<=\bI), {who},",
            rf"^[ \t]{{0,8}}(?:[—–-]{{1,2}} ?|\(?(?:written|generated) by ){who}[.)]*\s*\Z",
            rf"(?<=[.!?]) [—–-]{{1,2}} ?{who}\.?\s*\Z",
            rf"\A{name}:{_MARKS} ",
            rf"\bmy (?:own )?(?:creator|maker|developer)s?(?P<cut>, {name},?| (?:at )?{name})",
        )
        self._forms = [re.compile(form, re.IGNORECASE | re.MULTILINE) for form in forms]

    def find(self, text: str) -> Iterator[Span]:
        for form in self._forms:
            for match in form.finditer(text):
                yield match.span("cut" if "cut" in form.groupindex else 0)
