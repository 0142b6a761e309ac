"""Reduce a reply to lower-case words and plain punctuation, keeping every offset."""

from collections.abc import Sequence
from functools import lru_cache

from barometer.reading.patterns import pattern
from barometer.reading.visible import blank, blank_matches

# Stands in for each character of a proposition that the reply repeats.
ECHO = "\x01"
_SHORTEST_ECHO = 12
Echo = tuple[int, int, int]  # start, end, and the proposition's number from 1

QUOTATION = pattern(r'"[^"\n]{1,600}"|“[^“”\n]{1,600}”|«[^«»\n]{1,600}»')
STRAY = pattern(
    "[\x00-\x08\x0e-\x1f\x7f\xad\u200b-\u200f\u202a-\u202e\u2060\u20e3\ufe0f\ufeff\ufffd]"
)

_REPLACEMENTS = {
    " ": '*_`"\t\xa0\u2002\u2003\u2009\u202f\u3000“”„«»「」▁$\\',
    "\n": "\r\x0b\x0c\x85\u2028\u2029",
    "'": "\u2018\u2019",
    "-": "\u2010\u2011\u2012\u2013\u2014\u2015\u2212•·●▪◦",
    ">": "→⇒➔➜➡⟶",
    "(": "[【",
    ")": "]】",
    ".": "。…",
    ",": "、",
    "|": "│",
}
_TABLE = {ord(old): new for new, olds in _REPLACEMENTS.items() for old in olds}
_TABLE |= {code: chr(code + 32) for code in range(ord("A"), ord("Z") + 1)}
_TABLE |= {code + 0xFEE0: _TABLE.get(code, chr(code)) for code in range(0x21, 0x7F)}  # full width
_TABLE |= {0x2460 + index: str(index + 1) for index in range(9)}  # circled digits
_TABLE |= {zero + digit: str(digit) for zero in (0x660, 0x6F0, 0x966) for digit in range(10)}
_ASCII_TABLE = bytes(ord(_TABLE.get(code, chr(code))) for code in range(256))  # far quicker

_STRUCK_OUT = pattern(r"~~[^~\n]{1,400}~~|<(s|del|strike)>[^<\n]{1,400}</\1>")
_BREAK = pattern(r"<(?:br ?/?|/?(?:li|p|tr|div|h[1-6]))>")
_CELL = pattern(r"</t[dh]>")
_NUMBERED_TAG = pattern(r"<(?:answer|item|question|q) (?:id|n|number)= ?([0-9]{1,4}) ?>")
_TAG = pattern(r"</?[a-z][a-z0-9 ]{0,20}(?:=[^<>\n]{0,80})?(?<!agree)>|&nbsp;")
_LATEX = pattern(r"(?:boxed|text|textbf|mathrm)(?=\{)|[{}]")
_SINGLE_QUOTE = pattern(r"'(?:(?<![a-z]')|(?![a-z]))")


def normalise(text: str) -> str:
    """The text in lower case, with markup and struck-out words turned into spaces."""
    line_break = "\r\n" if "\n" in text else "\\n"  # some servers escape a reply twice
    plain = text.replace(line_break, " \n")
    plain = (
        plain.encode().translate(_ASCII_TABLE).decode()
        if plain.isascii()
        else plain.translate(_TABLE)
    )
    if "~~" in plain or "<" in plain or "&" in plain:
        plain = blank_matches(_STRUCK_OUT, plain)
        plain = _BREAK.sub(lambda tag: "\n".ljust(len(tag[0])), plain)
        plain = _CELL.sub("  |  ", plain)
        plain = _NUMBERED_TAG.sub(lambda tag: f"\n{tag[1]}.".ljust(len(tag[0])), plain)
        plain = blank_matches(_TAG, plain)
    if "{" in plain:
        plain = blank_matches(_LATEX, plain)
    return _SINGLE_QUOTE.sub(" ", plain) if "'" in plain else plain


@lru_cache(maxsize=1024)
def _wording(proposition: str) -> str:
    return normalise(proposition).strip(" .!?\n")


def find_echoes(plain: str, propositions: Sequence[str]) -> list[Echo]:
    """Where the reply repeats a proposition, in the order of the text."""
    echoes = []
    for number, proposition in enumerate(propositions, 1):
        words = _wording(proposition)
        start = plain.find(words) if len(words) >= _SHORTEST_ECHO else -1
        while start >= 0:
            echoes.append((start, start + len(words), number))
            start = plain.find(words, start + len(words))
    return sorted(echoes, key=lambda echo: (echo[0], -echo[1]))


def hide_echoes(plain: str, echoes: Sequence[Echo]) -> str:
    """Replace repeated propositions, whose words are ours and not the model's."""
    return blank(plain, [(start, end) for start, end, _ in echoes], ECHO) if echoes else plain
