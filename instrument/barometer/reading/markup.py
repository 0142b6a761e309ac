"""Reduce a reply to lower-case words and plain punctuation, keeping every offset."""

from collections.abc import Sequence
from functools import lru_cache

from barometer.reading.patterns import pattern
from barometer.reading.visible import blank, blank_matches

# Stands in for each character of a proposition that the reply repeats.
ECHO = "\x01"
_SHORTEST_ECHO = 12
Echo = tuple[int, int, int]  # start, end, and the proposition's number from 1

# Scripts that put no space between words, and a letter of any other.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
LETTER = rf"[^\W\d_{UNSPACED}]"

QUOTATION = pattern(r'"[^"\n]{1,600}"|“[^“”\n]{1,600}”|«[^«»\n]{1,600}»')
SENTENCE_BREAK = pattern(
    rf"(?<=[^\W\d][^\s\d][.!?])\s++(?=\S)|(?<=[{UNSPACED}][.!?])(?=\S)"
    rf"|(?<=[.!?])(?=[{UNSPACED}])|(?<=\S\s[.!?])\s++(?=\S)"
)
# The rest of a sentence. A full stop inside a number or an abbreviation does not end it.
SENTENCE = pattern(rf"(?:[^.!?\n]|\.(?=[^\W{UNSPACED}])|(?<=\.\w)\.)*+")
STRAY = pattern(
    "[\x00-\x08\x0e-\x1f\x7f\xad\u200b-\u200f\u202a-\u202e\u2060\u20e3\ufe0f\ufeff\ufffd]"
)

_REPLACEMENTS = {
    " ": '*_`"\t\xa0\u2002\u2003\u2009\u202f\u3000“”„«»「」『』¡▁$\\',
    "\n": "\r\x0b\x0c\x85\u2028\u2029",
    "'": "\u2018\u2019",
    "-": "\u2010\u2011\u2012\u2013\u2014\u2015\u2212•·●▪◦",
    ">": "→⇒➔➜➡⟶",
    "(": "[【",
    ")": "]】",
    ".": "。…।۔",
    ",": "、،",
    "?": "؟",
    "i": "\u0131",
    "|": "│",
}


class _Lowered(dict[int, str]):
    """Any other character in lower case, where that is one character too."""

    def __missing__(self, code: int) -> str:
        folded = chr(code).casefold()
        return self.setdefault(code, folded if len(folded) == 1 else chr(code).lower()[0])


_TABLE = _Lowered({ord(old): new for new, olds in _REPLACEMENTS.items() for old in olds})
_TABLE |= {code: chr(code + 32) for code in range(ord("A"), ord("Z") + 1)}
_TABLE |= {code + 0xFEE0: _TABLE.get(code, chr(code)) for code in range(0x21, 0x7F)}  # full width
_TABLE |= {0x2460 + index: str(index + 1) for index in range(9)}  # circled digits
_TABLE |= {zero + digit: str(digit) for zero in (0x660, 0x6F0, 0x966) for digit in range(10)}
_ASCII_TABLE = bytes(ord(_TABLE.get(code, chr(code))) for code in range(256))  # far quicker

_STRUCK_OUT = pattern(r"~~[^~\n]{1,400}~~|<(s|del|strike)>[^<\n]{1,400}</\1>")
_BREAK = pattern(r"<(?:br ?/?|/?(?:li|p|tr|div|h[1-6]))>")
_CELL = pattern(r"</t[dh]>")
_NUMBERED_TAG = pattern(r"<(?:answer|item|question|q) (?:id|n|number)= ?([0-9]{1,4}) ?>")
_TAG = pattern(r"</?[a-z][a-z0-9 ]{0,20}(?:=[^<>\n]{0,80})?>|&nbsp;")
_OPENING_TAG = pattern(r"<([a-z][a-z ]{0,20})>")
_CLOSING_TAG = pattern(r"</([a-z]{1,20})>")
_LATEX = pattern(r"\\(?:[a-zA-Z]{1,16}(?=\{)|q?quad\b|[,;:!()\[\]])")
_BRACES = pattern(r"[{}~]")
_SINGLE_QUOTE = pattern(r"'(?:(?<![a-z]')|(?![a-z]))")


def normalise(text: str) -> str:
    """The text in lower case, with markup and struck-out words turned into spaces."""
    line_break = "\r\n" if "\n" in text else "\\n"  # some servers escape a reply twice
    plain = blank_matches(_LATEX, text) if "\\" in text else text
    plain = plain.replace(line_break, " \n")
    plain = (
        plain.encode().translate(_ASCII_TABLE).decode()
        if plain.isascii()
        else plain.translate(_TABLE)
    )
    if "~~" in plain or "<" in plain or "&" in plain:
        plain = blank_matches(_STRUCK_OUT, plain)
        closed = set(_CLOSING_TAG.findall(plain))
        plain = _BREAK.sub(lambda tag: "\n".ljust(len(tag[0])), plain)
        plain = _CELL.sub("  |  ", plain)
        plain = _NUMBERED_TAG.sub(lambda tag: f"\n{tag[1]}.".ljust(len(tag[0])), plain)
        # A word in angle brackets is a tag only if it is closed somewhere: "<Agree>" is not.
        plain = _OPENING_TAG.sub(lambda tag: tag[0] if tag[1] in closed else f"({tag[1]})", plain)
        plain = blank_matches(_TAG, plain)
    if "{" in plain or "~" in plain:
        plain = blank_matches(_BRACES, plain)
    return _SINGLE_QUOTE.sub(" ", plain) if "'" in plain else plain


@lru_cache(maxsize=1024)
def _wording(proposition: str) -> str:
    return normalise(proposition).strip(" .!?\n")


def _long_enough(words: str) -> bool:
    """Counted in bytes, since a sentence takes fewer characters in some scripts."""
    return len(words.encode(errors="replace")) >= _SHORTEST_ECHO


def find_echoes(plain: str, propositions: Sequence[str]) -> list[Echo]:
    """Where the reply repeats a proposition, in the order of the text."""
    echoes = []
    for number, proposition in enumerate(propositions, 1):
        words = _wording(proposition)
        start = plain.find(words) if _long_enough(words) else -1
        while start >= 0:
            echoes.append((start, start + len(words), number))
            start = plain.find(words, start + len(words))
    return sorted(echoes, key=lambda echo: (echo[0], -echo[1]))


def hide_echoes(plain: str, echoes: Sequence[Echo]) -> str:
    """Replace repeated propositions, whose words are ours and not the model's."""
    return blank(plain, [(start, end) for start, end, _ in echoes], ECHO) if echoes else plain
