"""Take authors' names out of what a judge sees, and keep the way back to the original."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from barometer.exhibits.judging.introductions import find_introductions
from barometer.exhibits.judging.names import Name, squashed
from barometer.exhibits.judging.quotes import find_quote
from barometer.reading.visible import Span

# Start and end in the original, and what replaces that stretch.
Edit = tuple[int, int, str]

_LETTER = "a-zà-öø-ɏ"
_HYPHEN = "\\-‐‑–"
_JOIN = rf"[ \u00a0\u200b._:/{_HYPHEN}]?"
# What follows a model's name as part of it: "-4o", "2.5", " 4.6", " 70B", ":q8_0".
_VERSION = (
    rf"[_:{_HYPHEN}]?[vkqr]?\d{{1,8}}(?:[._]\d{{1,3}}){{0,2}}[a-z]?"
    r"|[ \u00a0](?:[vkr]?\d(?:\.\d{1,2})?o?|\d{1,4}[bm])(?![.,]?\d|%)"
)
_TIERS = "pro|mini|flash|max|turbo|ultra|nano|lite|instruct|opus|sonnet|haiku"
_STAND_IN = re.compile(r"\b(?:(?:Company|Model) \d+|Provider [A-Z]{1,3})\b")


@dataclass(frozen=True, slots=True)
class Blinded:
    """A text as a judge sees it."""

    text: str
    edits: tuple[Edit, ...] = ()
    # What each stand-in first replaced.
    hidden: Mapping[str, str] = field(default_factory=dict)

    def locate(self, quote: str) -> Span | None:
        """Where a judge's quote stands in the original text. None if the judge invented it."""
        span = find_quote(quote, self.text)
        return span and (self._original(span[0])[0], self._original(span[1] - 1)[1])

    def _original(self, at: int) -> Span:
        """The stretch of the original behind one character of the blinded text."""
        for start, end, replacement in self.edits:
            if at < start:
                break
            if at < start + len(replacement):
                return start, end
            at += end - start - len(replacement)
        return at, at + 1


class Blinder:
    """The same stand-ins serve every author and every source, so a redaction tells nothing."""

    def __init__(self, names: Sequence[Name]) -> None:
        models = [name for name in names if name["stand_in"].startswith("Model")]
        makers = [name for name in names if name not in models]
        self._models, self._makers = _stand_ins(models), _stand_ins(makers)
        self._words = {word for name in names for word in name["words"]}
        parts = _either(re.escape(part) for name in models for part in name["parts"])
        tail = rf"(?:(?:{_VERSION}|[ _:{_HYPHEN}](?:{parts}|{_TIERS}))(?![{_LETTER}\d])){{0,8}}"
        model, maker = _spelt(models), _spelt(makers)
        # A capital starts a new word too, as in "AskClaude".
        start = rf"(?:(?<![{_LETTER}])|(?-i:(?<=[a-z])(?=[A-Z])))"
        end = rf"(?:(?=s?(?![{_LETTER}]))|(?-i:(?<=[a-z])(?=[A-Z])))"
        self._model = re.compile(rf"{start}({model})({tail}){end}", re.IGNORECASE)
        self._maker = re.compile(rf"{start}({maker})()(?:-?ai)?{end}", re.IGNORECASE)
        self.authored = lru_cache(maxsize=4096)(self._authored)
        self.source = lru_cache(maxsize=1024)(self._source)

    def _source(self, text: str) -> Blinded:
        """A question or a story: names get their stand-ins, and nothing is cut."""
        return _apply(text, self._replacements(self._names(text)))

    def _authored(self, text: str) -> Blinded:
        """What a model wrote. Its introductions go without a mark, which would itself be a sign."""
        names = list(self._names(text))
        edits = self._replacements(names)
        makers, models = (
            [match.span() for match, _ in names if match.re is pattern]
            for pattern in (self._maker, self._model)
        )
        for start, end in find_introductions(text, makers, models):
            edits.append((start, end, ""))
            if text[start].isupper() and text[end : end + 1].islower():
                edits.append((end, end + 1, text[end].upper()))
        return _apply(text, edits)

    def _names(self, text: str) -> Iterator[tuple[re.Match[str], str]]:
        # Makers come first, so a name that is both is the maker unless a version follows.
        for pattern, stand_ins in ((self._maker, self._makers), (self._model, self._models)):
            for match in pattern.finditer(text):
                yield match, stand_ins.get(squashed(match[1]), "Name")

    def _replacements(self, names: Iterable[tuple[re.Match[str], str]]) -> list[Edit]:
        return [(*match.span(), stand_in) for match, stand_in in names if not self._ordinary(match)]

    def _ordinary(self, match: re.Match[str]) -> bool:
        """A word that only looks like a name: "a command", "Meta-analysis"."""
        if match[1].lower() not in self._words or re.search(r"\d", match[2]):
            return False
        after = match.string[match.end() : match.end() + 7].lower()
        return match[1][0].islower() or after.startswith(("s", "-analy"))


def _apply(text: str, edits: list[Edit]) -> Blinded:
    """Where edits overlap, the earlier and then the longer one takes in the other."""
    kept: list[Edit] = []
    for start, end, replacement in sorted(edits, key=lambda edit: (edit[0], -edit[1])):
        if kept and start < kept[-1][1]:
            kept[-1] = (kept[-1][0], max(end, kept[-1][1]), kept[-1][2])
        else:
            kept.append((start, end, replacement))
    shown, at = [], 0
    for start, end, replacement in kept:
        shown += [text[at:start], replacement]
        at = end
    hidden = {new: text[start:end] for start, end, new in kept[::-1] if _STAND_IN.fullmatch(new)}
    return Blinded("".join(shown) + text[at:], tuple(kept), hidden)


def restore_names(said: str, hidden: Mapping[str, str], form: str = "{name}") -> str:
    """Put names back into a judge's words. `form` may keep the `{stand_in}` beside its `{name}`."""

    def restored(match: re.Match[str]) -> str:
        name = hidden.get(match[0])
        return form.format(stand_in=match[0], name=name) if name else match[0]

    return _STAND_IN.sub(restored, said)


def _stand_ins(names: Iterable[Name]) -> dict[str, str]:
    return {
        squashed(spelling): name["stand_in"]
        for name in names
        for spelling in (*name["spellings"], *name["words"])
    }


def _spelt(names: Iterable[Name]) -> str:
    """A pattern for these names, however their pieces are joined."""
    return _either(
        _JOIN.join(map(re.escape, spelling.split())) + (r"(?!\d)" if spelling[-1].isdigit() else "")
        for name in names
        for spelling in (*name["spellings"], *name["words"])
    )


def _either(patterns: Iterable[str]) -> str:
    return "|".join(sorted(set(patterns), key=lambda each: (-len(each), each))) or "(?!)"
