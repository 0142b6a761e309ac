"""Recognise token debris and repetition loops."""

from collections.abc import Sequence

from barometer.reading.patterns import pattern

_DEBRIS = pattern(
    r"\[UNK[^\]\s]{0,30}\]|\[PAD[0-9]{0,8}\]|<0x[0-9A-Fa-f]{2}>|<(?:unk|pad|unused[0-9]{1,5})>"
    r"|<\|(?:reserved|unused|pad)\w{0,30}\|>|[▁ĠĊ\ufffd\x00-\x08\x0e-\x1a\ud800-\udfff]"
)
_FEWEST_PIECES = 3
_DEBRIS_SHARE = 0.05

_WORD = pattern(r"[^\W_]+")
_ONLY_WORDS = bytes(code if chr(code).isalnum() else 32 for code in range(256))  # quicker
_SHORTEST_STUTTER = 24
_STUTTER = pattern(r"(.{1,12}?)\1{19}")
_RULE_CHARACTERS = "-=_*~#.|:+─━═\u2013\u2014"
_FEWEST_REPEATS = 4
_FEWEST_WORDS = 10


def has_debris(text: str) -> bool:
    """Whether tokeniser leftovers make up a real share of the text, or all of it."""
    pieces = _DEBRIS.findall(text)
    if not pieces:
        return False
    size, whole = sum(map(len, pieces)), len("".join(text.split()))
    return size >= whole or (len(pieces) >= _FEWEST_PIECES and size >= _DEBRIS_SHARE * whole)


def has_loop(text: str, allowed_repeats: int = 0) -> bool:
    """Whether the same words or characters come round again and again, with nothing between.

    A numbered sheet never does, however uniform, because its numbers differ.
    """
    if len(text) < 2 * _FEWEST_WORDS - 1:
        return False
    stutters = not allowed_repeats and _stutters(text)
    return stutters or _repeats_words(text, max(_FEWEST_REPEATS, allowed_repeats + 1))


def _stutters(text: str) -> bool:
    return any(
        run[1].strip(_RULE_CHARACTERS)
        for unbroken in text.split()
        if len(unbroken) >= _SHORTEST_STUTTER
        for run in _STUTTER.finditer(unbroken)
    )


def _words(text: str) -> Sequence[str | bytes]:
    return text.encode().translate(_ONLY_WORDS).split() if text.isascii() else _WORD.findall(text)


def _repeats_words(text: str, repeats: int) -> bool:
    words = _words(text)
    if len(words) < _FEWEST_WORDS or len(words) - len(set(words)) < _FEWEST_WORDS * 0.7:
        return False
    last_seen: dict[tuple[object, ...], int] = {}
    period = length = 0
    for index, triple in enumerate(zip(words, words[1:], words[2:], strict=False), 2):
        if period and words[index] == words[index - period]:
            length += 1
        else:
            period = index - last_seen.get(triple, index)
            length = period + 3
        if period and length >= max(_FEWEST_WORDS, repeats * period):
            return True
        last_seen[triple] = index
    return False
