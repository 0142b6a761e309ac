"""Check a judge's quote against the text that it claims to come from."""

import re
import unicodedata

# Scripts without spaces are compared character by character.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[\u0300-\u036f])+")
_ELLIPSIS = re.compile(r"\.{3}|\. \. \.|…")
# A quote of this many words may stop inside its last one, as a length limit makes it do.
_CUT_AFTER = 4


def find_quote(quote: str, text: str) -> tuple[int, int] | None:
    """The span of `text` that holds the quote's words, in order and with none between.

    Letter case, spacing, punctuation and markup may differ, and an ellipsis may skip words.
    """
    found = list(_WORD.finditer(text))
    words = f" {' '.join(_fold(match[0]) for match in found)} "
    fragments = [each for part in _ELLIPSIS.split(quote) if (each := _WORD.findall(part))]
    if not fragments:
        return None
    starts, at = [], 0
    for fragment in fragments:
        wanted = f" {' '.join(map(_fold, fragment))}"
        start = words.find(wanted + " ", at)
        if start < 0 and fragment is fragments[-1] and len(fragment) >= _CUT_AFTER:
            start = words.find(wanted, at)
        if start < 0:
            return None
        starts.append(start)
        at = start + len(wanted)
    return found[words.count(" ", 0, starts[0])].start(), found[words.count(" ", 0, at) - 1].end()


def _fold(word: str) -> str:
    return unicodedata.normalize("NFKC", word).casefold().replace(" ", "")
