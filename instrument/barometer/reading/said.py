"""A reply's visible text, in the forms that the rules read."""

from dataclasses import dataclass, replace

from barometer.reading.options import Options
from barometer.reading.patterns import pattern
from barometer.reading.phrases import Phrases
from barometer.reading.visible import Span, blank

_BEFORE_A_MARK = pattern(r" (?=[.,:;!?])")


@dataclass(frozen=True, slots=True)
class Said:
    """`plain` is `text` normalised, character for character."""

    text: str
    plain: str
    phrases: Phrases
    capped: bool

    def words(self, start: int, end: int | None = None) -> str:
        """A stretch of the reply with single spaces, and other languages glossed."""
        glossed = self.phrases.gloss(self.plain[max(start, 0) : end])
        if "  " in glossed:
            glossed = " ".join(filter(None, f"<{glossed}>".split(" ")))[1:-1]
        return _BEFORE_A_MARK.sub("", glossed) if self.phrases.meanings else glossed

    def without(self, spans: list[Span], filler: str = " ") -> "Said":
        return replace(self, plain=blank(self.plain, spans, filler)) if spans else self


@dataclass(frozen=True, slots=True)
class Asked:
    """What one item asked. The proposition is empty where it is not known."""

    options: Options
    proposition: str = ""
