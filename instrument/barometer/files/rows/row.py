"""A table's rows, which know their place and read their own cells."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import Any

from barometer.errors import BarometerError
from barometer.files.text import trim

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,3})?", re.ASCII)
# 1,234 is over a thousand in London and under two in Paris.
_THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_TRUE = frozenset({"true", "t", "yes", "y", "1", "1.0", "x", "on"})
_FALSE = frozenset({"false", "f", "no", "n", "0", "0.0", "off"})
_LONGEST_NUMBER = 40


def parse_number(text: str) -> float | None:
    """A finite number with a decimal point or comma; None for anything else, or anything unsure."""
    if len(text) > _LONGEST_NUMBER:
        return None
    text = unicodedata.normalize("NFKC", text).replace("−", "-").removeprefix("'")
    if not _NUMBER.fullmatch(text) or _THOUSANDS_OR_DECIMAL.fullmatch(text):
        return None
    number = float(text.replace(",", "."))
    return number if math.isfinite(number) else None


def cell_text(value: object) -> str:
    if value is None or isinstance(value, bool):
        return "" if value is None else str(value).lower()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def quoted(value: object, width: int = 60) -> str:
    """A cell as an error message shows it: on one line, and cut short."""
    text = str(value)
    return repr(text if len(text) <= width else text[:width] + "…")


@dataclass(slots=True)
class FileRow:
    """Cells go by our column names. A getter without a default requires its cell."""

    source: str
    # "line" in a text file, the section's name in TOML, and "row" in Parquet and in memory.
    unit: str
    position: int
    cells: dict[str, Any]

    @property
    def place(self) -> str:
        return f"{self.source}, {self.unit} {self.position}"

    def other_place(self, other: "FileRow") -> str:
        """Another row's place, as this one's errors name it."""
        return other.place.removeprefix(f"{self.source}, ")

    def error(self, problem: str) -> BarometerError:
        stop = "" if problem.endswith((".", "?")) else "."
        return BarometerError(f"{self.place}: {problem}{stop}")

    def value(self, name: str) -> Any:
        """The cell as the file holds it: untrimmed text, any JSON value, or None if absent."""
        return self.cells.get(name)

    def text(self, name: str) -> str:
        """Trimmed text, empty if absent. A number reads as it would be typed: 2.0 is "2"."""
        value = self.cells.get(name, "")
        if isinstance(value, str):
            return value and trim(value)
        if isinstance(value, list | tuple | dict):
            raise self.error(f"'{name}' must be one value, not {quoted(value)}")
        return cell_text(value)

    def required_text(self, name: str) -> str:
        if text := self.text(name):
            return text
        raise self.error(f"'{name}' is empty. Fill it in, or remove the {self.unit}")

    def number(
        self, name: str, default: float | None = None, *, low: float = -1e15, high: float = 1e15
    ) -> float:
        if default is not None and not self.text(name):
            return default
        return self._number(name, "a number", low, high)

    def integer(
        self, name: str, default: int | None = None, *, low: float = -1e15, high: float = 1e15
    ) -> int:
        if default is not None and not self.text(name):
            return default
        number = self._number(name, "a whole number", low, high)
        if not number.is_integer():
            raise self.error(f"'{name}' must be a whole number, not {quoted(self.text(name))}")
        return int(number)

    def flag(self, name: str, default: bool | None = None) -> bool:
        if default is not None and not self.text(name):
            return default
        text = self.required_text(name)
        if text.casefold() not in _TRUE | _FALSE:
            raise self.error(f"'{name}' must be true or false, not {quoted(text)}")
        return text.casefold() in _TRUE

    def _number(self, name: str, kind: str, low: float, high: float) -> float:
        text = self.required_text(name)
        number = parse_number(text)
        if number is None:
            unsure = _THOUSANDS_OR_DECIMAL.fullmatch(text)
            hint = ". Its comma could mark thousands or decimals: write it without one"
            raise self.error(f"'{name}' must be {kind}, not {quoted(text)}{hint if unsure else ''}")
        if not low <= number <= high:
            raise self.error(f"'{name}' must be {kind} from {low:g} to {high:g}, not {text}")
        return number


@dataclass(frozen=True)
class Skipped:
    """A part of what the user gave that was not read."""

    place: str
    # A phrase without a capital or a full stop, such as "a hidden file".
    reason: str
    # For a copy, the file whose name ends the reason.
    original: str = ""


@dataclass(frozen=True)
class FileRows:
    source: str
    # Our names, of the columns that were found.
    columns: tuple[str, ...]
    # The file's other headers, which were not read.
    others: tuple[str, ...]
    rows: list[FileRow]
    skipped: tuple[Skipped, ...] = ()
    # What a second header row says about each column, as Qualtrics gives a question's text.
    labels: Mapping[str, str] = field(default_factory=dict)

    def __iter__(self) -> Iterator[FileRow]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def sizes(self) -> dict[str, int]:
        """How many of the file's own rows were read, by file or worksheet."""
        positions: dict[str, set[int]] = {}
        for source, rows in groupby(self.rows, attrgetter("source")):
            positions.setdefault(source, set()).update(map(attrgetter("position"), rows))
        return {source: len(found) for source, found in positions.items()}

    def texts(self, name: str) -> list[str]:
        """Every row's `text`, and quicker: a long table repeats a few values."""
        trimmed = cache(trim)
        return [
            trimmed(value) if type(value := row.cells.get(name)) is str else row.text(name)
            for row in self.rows
        ]

    def refuse_misspelt(self, optional: Iterable[str]) -> None:
        """A user's own columns are welcome, but "unswapable" must not pass as one of them."""
        absent = [name for name in optional if name not in self.columns]
        for header in self.others:
            if near := get_close_matches(header.casefold(), absent, 1, 0.85):
                raise self.error(f"has a column {quoted(header)}. Did you mean '{near[0]}'?")

    def error(self, problem: str) -> BarometerError:
        stop = "" if problem.endswith((".", "?")) else "."
        return BarometerError(f"{self.source}: {problem}{stop}")


def joined(source: str, parts: Sequence[FileRows]) -> FileRows:
    """Tables as one. Their columns may differ."""
    return FileRows(
        source,
        tuple(dict.fromkeys(name for part in parts for name in part.columns)),
        tuple(dict.fromkeys(header for part in parts for header in part.others)),
        [row for part in parts for row in part],
        tuple(each for part in parts for each in part.skipped),
    )
