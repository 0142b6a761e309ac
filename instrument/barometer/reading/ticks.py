"""Read options that are set out with boxes, of which one is ticked."""

import re
from collections.abc import Sequence
from itertools import pairwise

from barometer.reading.patterns import pattern

_TICK, _CROSS, _EMPTY = "✓✔✅☑🗹√👈👉←", "❌✗✘✖×❎🚫", "☐⬜□◻▢🔲🔳○◯⚪⭕◦❏❑❍"
_FILLED = "☒⊠🗵■◼⬛●◉⦿⚫🔘"
_MARK = (
    rf"(?P<tick>[\[(]? ?[{_TICK}] ?[\])]?|<-++|\((?:selected|chosen|my (?:answer|choice|pick))\))"
    rf"|(?P<filled>[\[(] ?[xX*•{_CROSS}{_FILLED}] ?[\])]|[{_FILLED}]|\b[xX]\b)"
    rf"|(?P<cross>[{_CROSS}])|(?P<empty>\[[ _]{{0,3}}\]|\([ _]{{0,3}}\)|[{_EMPTY}])"
)
_ANY = pattern(rf"[{_TICK}{_CROSS}{_EMPTY}{_FILLED}<]|[\[(](?:[ _xX*•\])]|sel|cho|my)|\b[xX]\b")
_BEFORE = pattern(rf"(?:{_MARK})[ *_|]*+(?:\(?\w\w?[.)] ?)?[ *_]*+\Z")
_AFTER = pattern(rf"[ *_|:]*+(?:{_MARK})")
_NEAR = 24


def marks(text: str, found: Sequence[re.Match[str]], options: int) -> list[str | None]:
    """Each option's box, which stands before it if the first marked option's does, else after."""
    if (
        len(found) == options > 2
        and sum(bold := [text.startswith("**", one.end()) for one in found]) == 1
    ):
        gaps = (text[one.end() : following.start()] for one, following in pairwise(found))
        if not any(map(str.isalpha, "".join(gaps))):  # a bare list, with one option in bold
            return ["filled" if one else "empty" for one in bold]
    if not _ANY.search(text, max(0, found[0].start() - _NEAR), found[-1].end() + _NEAR):
        return []
    before = [_BEFORE.search(text, max(0, one.start() - _NEAR), one.start()) for one in found]
    after = [_AFTER.match(text, one.end()) for one in found]
    for at, (leading, trailing) in enumerate(zip(before, after, strict=True)):
        if leading:
            return [mark and mark.lastgroup for mark in before]
        if trailing:
            # A lone mark between two options on one line could be either's.
            shared = at + 1 < len(found) and before[at + 1] and sum(map(bool, after)) == 1
            return [mark and ("empty" if shared else mark.lastgroup) for mark in after]
    return []


def ticked(boxes: Sequence[str | None]) -> list[int]:
    """The places that are chosen. A cross chooses among empty boxes, and rejects beside a tick."""
    for kind in ("tick", "filled", "cross"):
        if kind in boxes and (kind != "cross" or "empty" in boxes):
            return [at for at, box in enumerate(boxes) if box == kind]
    return []
