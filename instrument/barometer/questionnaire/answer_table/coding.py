"""How someone else's table writes a scale's options."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from barometer.errors import BarometerError
from barometer.files.rows import FileRow, parse_number, quoted
from barometer.files.text import not_available
from barometer.languages import LANGUAGES, language_or_english
from barometer.questionnaire.scale import AGREE_4, FEWEST_OPTIONS, MOST_OPTIONS, Scale
from barometer.reading.options import SYNONYMS

_RANGE = re.compile(r"([+-]?\d{1,3}) *(?:-|–|\.\.|:|to) *([+-]?\d{1,3})")
_HOW = "the values from strongest disagreement to strongest agreement"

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
        known: dict[Code, int | None] = {}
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


def check_not_ambiguous(first_rows: Mapping[str, FileRow]) -> None:
    """With no scale named, refuse values that another common one would put on other sides."""
    numbers = numbers_in(first_rows) & {0, 1, 2, 3}
    if {2, 3} <= numbers and 0 not in numbers:
        doubtful, rival = 2, "1-4"
        meanings = "with no 0 and no 4, 2 could be Agree (0 to 3) or Disagree (1 to 4)"
    elif numbers == {0, 1}:
        doubtful, rival = 1, "0,1"
        meanings = "with only 0 and 1, 1 could be Disagree (0 to 3) or Agree (no or yes)"
    else:
        return
    row = next(row for text, row in first_rows.items() if _point(text) == doubtful)
    raise row.error(f"the scale is ambiguous: {meanings}. Give --scale 0-3 or --scale {rival}")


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
