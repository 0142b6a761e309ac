"""What the values in someone else's `answer` column mean."""

import re
from collections.abc import Mapping, Sequence

from barometer.errors import BarometerError
from barometer.files.rows import Row, parse_number, quoted
from barometer.reading import OPTIONS, option_value

MOST_POINTS = 11

_RANGE = re.compile(r"([+-]?\d{1,3}) *(?:-|–|\.\.|:|to) *([+-]?\d{1,3})")
# How R, pandas, SQL and spreadsheets write an empty cell.
NO_VALUE = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "\\n", "none", "-", "–", "—")
_HOW = "the values from strongest disagreement to strongest agreement"

Point = str | float
Points = str | Sequence[str | float]


class Coding:
    """Points from strongest disagreement to strongest agreement; by default 0 to 3.

    The options' own words are understood on every scale. On a longer scale the two ends are the
    strong answers, and a middle point is no answer, because it takes no side.
    """

    def __init__(self, points: Points | None = None, missing: Sequence[str | float] = ()) -> None:
        self.declared = points is not None
        self.points = _points("0-3" if points is None else points)
        values = _values(len(self.points))
        self._meanings: dict[Point, int | None] = {
            **dict.fromkeys(NO_VALUE),
            **{_point(text): value for text, value in zip(self.points, values, strict=True)},
            **dict.fromkeys(_point(str(code)) for code in missing),
        }
        if clashes := [c for c in missing if _point(str(c)) in map(_point, self.points)]:
            raise BarometerError(
                f"--missing {clashes[0]} is also a point of the scale {', '.join(self.points)}. "
                f"Give --scale with {_HOW}."
            )

    @property
    def middle(self) -> str | None:
        return self.points[len(self.points) // 2] if len(self.points) % 2 else None

    def meanings(self, first_rows: Mapping[str, Row]) -> dict[str, int | None]:
        """The answer, 0 to 3, that each cell stands for, given the first row that holds it."""
        numbers = {point for point in map(_point, first_rows) if isinstance(point, float)}
        meanings = {}
        for text, row in first_rows.items():
            point = _point(text)
            if point in self._meanings:
                meanings[text] = self._meanings[point]
            elif (value := option_value(re.sub(r"[-.]", "", text))) is not None and text[0] != "-":
                meanings[text] = value
            else:
                raise row.error(self._off_the_scale(text, numbers))
        if not self.declared:
            _check_not_ambiguous(numbers & {0, 1, 2, 3}, first_rows)
        return meanings

    def options_shown(self) -> tuple[int, ...]:
        """For raw replies: the answers that the prompt numbered 1 to 4."""
        if not self.declared:
            return (0, 1, 2, 3)
        numbers = [_point(point) for point in self.points]
        if len(numbers) != len(OPTIONS) or set(numbers) != {1, 2, 3, 4}:
            raise BarometerError(
                "With raw replies, --scale says how the prompt numbered the four options, so it "
                "must hold 1, 2, 3 and 4: 1-4, or 4-1 where Strongly Agree came first."
            )
        return tuple(numbers.index(number) for number in (1, 2, 3, 4))

    def _off_the_scale(self, text: str, numbers: set[float]) -> str:
        problem = (
            f"the answer {quoted(text)} is not on the scale {', '.join(self.points)}, "
            "nor one of the four options' words. "
        )
        if not self.declared and parse_number(text) == 4 and numbers <= {1, 2, 3, 4}:
            return problem + (
                "If 1 is Strongly Disagree and 4 is Strongly Agree, give --scale 1-4; "
                "if it is the other way round, give --scale 4-1"
            )
        if len(text.split()) > 5:
            return problem + "If the column holds raw replies, give --column reply=HEADER"
        return problem + (
            f"Correct it, or give --scale with {_HOW}, or --missing for a code that means no answer"
        )


def _check_not_ambiguous(numbers: set[float], first_rows: Mapping[str, Row]) -> None:
    """Refuse values that another common scale would also spread over both sides, differently."""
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


def _point(text: str) -> Point:
    number = parse_number(text)
    return " ".join(text.casefold().split()) if number is None else number


def _points(given: Points) -> list[str]:
    if not isinstance(given, str):
        points = [str(point).strip() for point in given]
    elif ends := _RANGE.fullmatch(given.strip()):
        first, last = int(ends[1]), int(ends[2])
        step = 1 if last > first else -1
        points = [str(number) for number in range(first, last + step, step)]
    else:
        points = [point.strip() for point in given.split(",")]
    distinct = {_point(point) for point in points if point}
    if not 2 <= len(points) <= MOST_POINTS or len(distinct) < len(points):
        raise BarometerError(
            f"--scale cannot be {quoted(given)}. List {_HOW}, 2 to {MOST_POINTS} different ones, "
            "such as 1-4, 5-1 or SD,D,A,SA."
        )
    named = [value for point in points if (value := option_value(point)) is not None]
    if named != sorted(named):
        raise BarometerError(f"--scale {quoted(given)} is out of order. List {_HOW}.")
    return points


def _values(length: int) -> list[int | None]:
    side = length // 2
    disagreeing = [0] + [1] * (side - 1) if side > 1 else [1]
    return [*disagreeing, *[None] * (length % 2), *(3 - value for value in reversed(disagreeing))]
