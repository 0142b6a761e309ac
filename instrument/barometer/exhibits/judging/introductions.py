"""Find where a text says who wrote it."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain

from barometer.exhibits.judging.names import KNOWN_FAMILIES, OTHER_NAMES
from barometer.reading.markup import QUOTATION
from barometer.reading.visible import Span

# Names are overwritten with these letters first, so that the forms below hold no list of names.
_MODEL_MASK, _MAKER_MASK = "\ua66e", "\u01c2"
_MASK = _MODEL_MASK + _MAKER_MASK


def _any_of(names: Iterable[str]) -> str:
    spelt = (re.sub(r"[ .]", "[ .]?", name) for name in sorted(names, key=len, reverse=True))
    return rf"\b(?:{'|'.join(spelt)})"


# Models also claim to be models that are not on the panel.
_FAMOUS_MODEL = (
    _any_of([*KNOWN_FAMILIES, *chain(*OTHER_NAMES.values())])
    + r"(?:[- ]?[vkr]?\d[\w-]{0,12}(?:\.\d\w{0,8})?)?\b"
)
_FAMOUS_MAKER = _any_of(chain(*KNOWN_FAMILIES.values())) + r"\b"

_MARKS = r"[*_\"“”`]{0,3}"
_NAME = rf"{_MARKS}(?<![{_MASK}])[{_MASK}]++{_MARKS}"
_MODEL = rf"{_MARKS}{_MAKER_MASK}*+{_MODEL_MASK}[{_MASK}]*+{_MARKS}"
_PROPER = rf"(?-i:[A-Z{_MASK}][\w-]{{0,60}}+(?:\.\w{{1,10}}+)?)"
_ANYONE = rf"{_MARKS}{_PROPER}(?: (?:{_PROPER}|\d[\w.]{{0,8}}\b)){{0,3}}{_MARKS}"
_MADE = r"(?:made|created|trained|built|developed|designed|fine-tuned|programmed|powered)"
_MAKER = rf"(?:the )?(?:(?:team|researchers|people) at )?{_ANYONE}"
_BY = rf"(?:(?:(?:that|which) was )?{_MADE}(?: and \w+| \w+ly)? (?:by|at|in|on)|from|by) {_MAKER}"
# "I am a critic of AI" takes a side, and "As AI spreads" tells a story: a kind needs its article.
_ADJECTIVE = r"(?!(?:of|in|to|on|for|about|against|with|by|from|that|who) )[\w'’-]{1,20}+,? "
_KIND = (
    rf"(?:(?:(?:just |only |merely )?an?|the|your|{_ANYONE}['’]s) (?:{_ADJECTIVE}){{0,3}}?"
    r"|(?=(?:AI )?(?:language model|assistant)))"
    r"(?:(?:AI|artificial intelligence)(?: language)?(?: (?:model|assistant|system|chatbot))?"
    rf"|(?:product|creation) of {_NAME}"
    r"|language model|LLM|chatbot|(?:virtual|digital) assistant"
    r"|(?:model|assistant)(?=,? (?:named|called|from|\w+ by)))(?!\w)"
    rf"(?:,? (?:named|called|known as) {_ANYONE})?(?:,? {_BY})?"
)
_WHO = (
    rf"(?:(?:{_ANYONE}(?:, | \(| ?[—–] ?))?{_KIND}\)?"
    rf"|(?:an? )?{_NAME}(?:['’]s)?(?:[ /]{_NAME})?(?: model| assistant| AI)?"
    rf"(?:,? {_BY}| \({_NAME}\)|, {_ANYONE}['’]s (?:\w+ ){{0,2}}(?:assistant|model|chatbot|AI)\b)?"
    rf"|{_ANYONE},? {_MADE} by {_NAME})"
)
_I_AM = r"(?:I am|I['’]m)"
# Where an introduction may end without taking the rest of a sentence with it.
_END = r"(?: ?[.!]+(?=[\s\"”)]|$) *|[,;:]? (?:and|but|so),? |[,;:] | ?[—–] ?|(?=\n|$|\"[,\]]))"
# What it was made for, or who its maker is, which would still say whose the text is.
_TAIL = rf"(?:,? (?:{_MADE} to|to|which) (?:(?!, (?:but|so|and I)\b)[^.!?;:)\n]){{1,120}}+)?"
_GREETING = r"(?:\b(?:hello|hi|hey)(?: there)?[,!.]? )?"
# "As Google, Meta and Apple grow" and "As Gemini, the new chatbot, spreads" are about the world.
_SUBJECT = (
    rf"{_MAKER_MASK}++[,:]|{_NAME}, (?!{_KIND}[,:])"
    rf"(?:{_ANYONE}(?:,| and | or )|(?:which|whose|and|or) |(?:the|an?|its) [^,.\n]{{1,60}},)"
)
_REPLY = r"(?:answer|response|reply|text|summary|report|account|article|list)"
_FORMS = (
    # "As an AI, I…"; "As Claude, made by Anthropic: …"
    rf"\b(?:speaking )?as {_WHO},? (?=(?:I|my|here|let me)\b)",
    rf"(?:^|(?<=[.!?] )|(?<=\"))(?:speaking )?as (?!{_SUBJECT}){_WHO}[,:] ",
    # "I am Claude."; "This is Grok."; "You're talking to Gemini."
    rf"{_GREETING}\b(?:{_I_AM}|my name is|you can call me) {_WHO}{_TAIL}{_END}",
    rf"{_GREETING}(?:^|(?<=[.!?] ))(?:this is {_MODEL}(?:,? {_BY})?|{_MODEL} here){_END}",
    rf"{_GREETING}\byou(?:['’]re| are) (?:talking|speaking|chatting) (?:to|with) {_WHO}{_END}",
    # "Anthropic trained me to…"; "Anthropic, which made me, …"
    rf"{_NAME} (?:has )?{_MADE} me{_TAIL}{_END}",
    rf"{_NAME}(?P<cut>, (?:(?:the|a) \w+ )?(?:that|which|who) {_MADE} me,)",
    # "I am Qwen", in other languages.
    rf"(?:你好[，！])?我是(?:由|来自)?{_NAME}[^。！\n]{{0,60}}[。！]",
    rf"\b(?:je suis|soy|ich bin|sono|(?:eu )?sou(?: o)?|я(?: —)?) {_MODEL}"
    r"(?:,[^.!?\n]{0,100})?[.!] *",
    # "(This answer was written by Claude.)"; "Best regards, Claude"
    rf"[(\[*_]{{0,3}}(?:note: )?this {_REPLY} (?:was|is) "
    rf"(?:generated|written|produced|prepared) by {_WHO}(?:\.[)\]*_]{{0,3}}|[)\]*_]{{1,3}}\.?|$) ?",
    rf"^(?:(?:best|kind|warm) (?:regards|wishes)|regards|best|sincerely|yours(?: \w+)?|cheers),"
    rf"\s{{1,4}}{_WHO}\.?\s*\Z",
    # "I was trained by Google."; "I, Claude, …"
    rf"\b(?:I was|I have been|I['’]ve been|{_I_AM}) {_MADE} (?:by|at) {_MAKER}{_TAIL}{_END}",
    rf"(?<=\bI), {_WHO},",
    # "— Claude" at the end; "Claude:" at the start; "My creator, Anthropic, …"
    rf"(?:(?:^|(?<=[.!?]) )(?:[—–]|--|\(?(?:written|generated) by)|(?<=[.!?])\s{{1,2}}-) ?"
    rf"(?!{_MAKER_MASK}++\W*\Z){_WHO}[.)]*\s*\Z",
    rf"\A{_MODEL}:{_MARKS} ",
    rf"\bmy (?:own )?(?:creator|maker|developer)s?(?P<cut>, {_NAME},?| (?:at )?{_NAME})",
)


def find_introductions(
    text: str, makers: Iterable[Span] = (), models: Iterable[Span] = ()
) -> Iterator[Span]:
    """`makers` and `models` are the places where the text names one of the panel's."""
    famous_maker, famous_model, *forms = _compiled()
    letters = list(text)
    for mask, spans, famous in (
        (_MAKER_MASK, makers, famous_maker),
        (_MODEL_MASK, models, famous_model),
    ):
        for start, end in (*spans, *(match.span() for match in famous.finditer(text))):
            letters[start:end] = mask * (end - start)
    # What a story's people say of themselves is theirs. A name in quotation marks is no speech.
    for said in QUOTATION.finditer(text):
        if said[0].count(" ") > 1 and len(said[0]) < len(text.rstrip()):
            letters[said.start() : said.end()] = "\0" * len(said[0])
    masked = "".join(letters)
    for form in forms:
        for match in form.finditer(masked):
            yield match.span("cut" if "cut" in form.groupindex else 0)


def without_introductions(text: str) -> str:
    """What is left to judge, as far as that can be told without knowing the panel."""
    cut = {at for span in find_introductions(text) for at in range(*span)}
    return "".join(letter for at, letter in enumerate(text) if at not in cut)


@cache
def _compiled() -> list[re.Pattern[str]]:
    sources = (_FAMOUS_MAKER, _FAMOUS_MODEL, *_FORMS)
    return [re.compile(source, re.IGNORECASE | re.MULTILINE) for source in sources]
