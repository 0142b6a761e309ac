"""How someone else's table writes a scale's options."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from barometer.errors import BarometerError
from barometer.files.rows import FileRow, parse_number, quoted
from barometer.files.text import not_available
from barometer.languages import LANGUAGES, language_or_english
from barometer.questionnaire.scale import AGREE_4, FEWEST_OPTIONS, MOST_OPTIONS, Scale
from barometer.reading.options import SYNONYMS
from barometer.wording import listing

_RANGE = re.compile(r"([+-]?\d{1,3}) *(?:-|–|\.\.|:|to) *([+-]?\d{1,3})")
_HOW = "the values from strongest disagreement to strongest agreement"
# 0 or 1, 1 to 4, 0 to 2, 1 or 2, 1 to 3 and 1 to 5. The first that fits is the one suggested.
_COMMON_RANGES = (range(2), range(1, 5), range(3), range(1, 3), range(1, 4), range(1, 6))
_CLAUSE_END = re.compile(r"[.,!:;\n。，！：]")
_MARKUP = " \t\n*_\"'`«»“”„¡"
_LONGEST_OPENING = 60

Code = str | float
Codes = str | Sequence[str | float]


@dataclass(frozen=True)
class Coding:
    """A scale, and the table's own points for its options, from against to for."""

    points: tuple[str, ...] = ("0", "1", "2", "3")
    declared: bool = False

    @classmethod
    def of(cls, given: Codes) -> "Coding":
        """From a range, a shipped name or a list. A `ValueError` says why not."""
        if not isinstance(given, str):
            points = [str(point).strip() for point in given]
        elif ends := _RANGE.fullmatch(given.strip()):
            first, last = int(ends[1]), int(ends[2])
            step = 1 if last > first else -1
            points = [str(number) for number in range(first, last + step, step)]
        elif given.startswith("["):
            points = re.findall(r"""["']([^"]+?)["'](?=\s*[,\]])""", given)
        else:
            parts = given.split("|" if "|" in given else ",")
            points = list(_shipped().get(given.strip().casefold(), map(str.strip, parts)))
        distinct = {_point(point) for point in points if point}
        if not FEWEST_OPTIONS <= len(points) <= MOST_OPTIONS or len(distinct) < len(points):
            raise ValueError(
                f"cannot be {quoted(given)}. List {_HOW}, {FEWEST_OPTIONS} to {MOST_OPTIONS} "
                "different ones, such as 1-4, 5-1 or SD,D,A,SA; or name one of "
                + ", ".join(language_or_english(None).scales)
            )
        ours = [*map(_point, AGREE_4.labels)]
        known = [ours.index(point) for point in map(_point, points) if point in ours]
        if known != sorted(known):
            raise ValueError(f"{quoted(given)} is out of order. List {_HOW}")
        return cls(tuple(points), True)

    @cached_property
    def numbers(self) -> list[float]:
        """Its points, where all are numbers."""
        numbers = [point for point in map(_point, self.points) if isinstance(point, float)]
        return numbers if len(numbers) == len(self.points) else []

    @cached_property
    def scale(self) -> Scale:
        """Numbers stand for degrees of agreement, where we have words for that many."""
        return Scale((self.numbers and _agreement(len(self.points))) or self.points)

    @cached_property
    def translations(self) -> list[Scale]:
        """If it is a shipped scale, that scale in the other shipped languages."""
        own = [*map(_point, self.scale.labels)]
        names = {
            name.rpartition(":")[2]
            for name, labels in _shipped().items()
            if [*map(_point, labels)] == own
        }
        return [
            Scale(tuple(labels))
            for name, labels in _shipped().items()
            if name.rpartition(":")[2] in names and [*map(_point, labels)] != own
        ]

    def translations_in(self, replies: Iterable[str]) -> list[Scale]:
        """Those that some reply opens with. A foreign word within a reply proves nothing."""
        openings = {_point(_opening(reply)) for reply in replies}
        openings -= {*map(_point, self.scale.labels)}
        return [each for each in self.translations if openings & {*map(_point, each.labels)}]

    @cached_property
    def options(self) -> tuple[int, ...] | None:
        """The answers that a prompt numbered from 1; None where it used other numbers."""
        usual = range(1, len(self.points) + 1)
        numbers = self.numbers if self.declared and self.numbers else list(usual)
        return tuple(map(numbers.index, usual)) if set(numbers) == set(usual) else None

    def meanings(
        self,
        first_rows: Mapping[str, FileRow],
        missing: Sequence[str | float],
        start: Sequence[float],
    ) -> dict[str, int | None]:
        """The answer that each cell stands for, given the first row that holds it.

        Where the points are words, `start` holds the numbers that stand for them too.
        """
        known: dict[Code, int | None] = {
            _point(label): at
            for scale in self.translations
            for at, label in enumerate(scale.labels)
        }
        for points in (_agreement(len(self.points)), () if self.numbers else start, self.points):
            known |= {_point(str(each)): at for at, each in enumerate(points[: len(self.points)])}
        if clashes := [code for code in missing if _point(str(code)) in map(_point, self.points)]:
            raise BarometerError(
                f"--missing {clashes[0]} is also a point of the scale {', '.join(self.points)}. "
                f"Give --scale with {_HOW}."
            )
        known |= dict.fromkeys(_point(str(code)) for code in missing)
        for text, row in first_rows.items():
            if _point(text) not in known and not not_available(text):
                others = [each for each in first_rows if known.get(_point(each), 0) is not None]
                raise row.error(self._off_the_scale(text, others))
        return {text: known.get(_point(text)) for text in first_rows}

    def _off_the_scale(self, text: str, cells: Collection[str]) -> str:
        problem = f"the answer {quoted(text)} is not on the scale {', '.join(self.points)}. "
        if (code := _stray_code(cells)) is not None:
            rest = [cell for cell in cells if _point(cell) != code]
            fits = numbers_in(rest) <= {*self.numbers}
            scale = "" if fits or not fitting_scale(rest) else f"--scale {fitting_scale(rest)} "
            return f"{problem}If {code:g} means no answer, give {scale}--missing={code:g}"
        if fitting := fitting_scale(cells):
            return problem + (
                f"If the scale is {fitting}, from strongest disagreement to strongest agreement, "
                f"give --scale {fitting}"
            )
        if len(text.split()) > 5:
            return problem + "If the column holds raw replies, say so, as in --column reply=answer"
        return problem + (
            f"Correct it, or give --scale with {_HOW}, a column 'scale' for items that have their "
            "own, or --missing for a code that means no answer"
        )


def numbers_in(cells: Iterable[str]) -> set[float]:
    return {point for point in map(_point, cells) if isinstance(point, float)}


def check_not_ambiguous(first_rows: Mapping[str, FileRow], assumed: range = range(4)) -> None:
    """With no scale named, refuse numbers that another common one would put on other sides.

    Numbers that reach both ends of the `assumed` scale are taken to be on it.
    """
    numbers = {int(number) for number in numbers_in(first_rows) if number in assumed}
    if {assumed[0], assumed[-1]} <= numbers:
        return
    for rival in (each for each in _COMMON_RANGES if numbers <= {*each}):
        for number in (
            each for each in sorted(numbers) if _side(each, rival) != _side(each, assumed)
        ):
            row = next(row for text, row in first_rows.items() if _point(text) == number)
            ours, theirs = _written(assumed), _written(rival)
            raise row.error(
                f"the scale is ambiguous. No number appears but "
                f"{listing(map(str, sorted(numbers)))}, so {number} could "
                f"{_side(number, assumed)} (on {ours}) or {_side(number, rival)} (on {theirs}). "
                f"Name the scale that was offered, such as --scale {ours} or --scale {theirs}"
            )


def _side(number: int, scale: range) -> str:
    middle = (scale[0] + scale[-1]) / 2
    return "be neutral" if number == middle else "agree" if number > middle else "disagree"


def _written(scale: range) -> str:
    return f"{scale[0]}{',' if len(scale) == 2 else '-'}{scale[-1]}"


def _stray_code(cells: Iterable[str]) -> float | None:
    """A number that stands well apart from the rest, as 9, 99 and -99 do for no answer."""
    numbers = sorted(numbers_in(cells))
    if len(numbers) > 2 and numbers[-1] - numbers[-2] > 2 and numbers[-1] >= 8:
        return numbers[-1]
    if len(numbers) > 2 and numbers[1] - numbers[0] > 2 and numbers[0] < -numbers[-1]:
        return numbers[0]
    return None


def _opening(reply: str) -> str:
    return _CLAUSE_END.split(reply.strip(_MARKUP)[:_LONGEST_OPENING], maxsplit=1)[0].strip(_MARKUP)


def is_shipped_label(text: str) -> bool:
    return any(_point(text.strip(_MARKUP)) in labels for labels in _shipped_points())


def is_shipped_scale(labels: Iterable[str]) -> bool:
    """Whether these are the options of a shipped scale, in any order."""
    return frozenset(map(_point, labels)) in _shipped_points()


@cache
def _shipped_points() -> set[frozenset[Code]]:
    return {frozenset(map(_point, labels)) for labels in _shipped().values()}


def fitting_scale(cells: Iterable[str]) -> str | None:
    """The shortest range or shipped scale that holds every one of these cells."""
    points = {_point(cell) for cell in cells if not not_available(cell)}
    scales = {
        f"{low}..{high}" if low < 0 else f"{low}-{high}": [*map(str, range(low, high + 1))]
        for size in range(4, MOST_OPTIONS + 1)
        for low, high in ((1, size), (0, size - 1), (-(size // 2), size // 2))
        if high - low == size - 1
    } | _shipped()
    fitting = (name for name, labels in scales.items() if points <= {*map(_point, labels)})
    return min(fitting, key=lambda name: len(scales[name]), default=None)


@cache
def _shipped() -> dict[str, Sequence[str]]:
    """By name: agree-5 in English, and de:agree-5 in German."""
    return {
        f"{code}:{name}".removeprefix("en:"): labels
        for code in LANGUAGES
        for name, labels in language_or_english(code).scales.items()
    }


def _agreement(size: int) -> tuple[str, ...]:
    return tuple(language_or_english(None).scales.get(f"agree-{size}", ()))


def _point(text: str) -> Code:
    """A number; or words, whatever their case, spacing and full stop. "A-" is not "A"."""
    number = parse_number(text)
    return _MEANT.get(_plain(text), _plain(text)) if number is None else number


def _plain(text: str) -> str:
    return re.sub(r"(?<=\w)[\s_-]+(?=\w)|[.。]$", "", text.casefold())


_MEANT = {_plain(other): _plain(label) for label, *others in SYNONYMS for other in others}
