"""One file or worksheet under our column names, as --column, --set and --wide direct."""

import json
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from barometer.errors import BarometerError
from barometer.files.rows import FileRow, FileRows, MissingColumn
from barometer.files.rows.header import OWN, Opener, Wanted, fold
from barometer.files.rows.objects import plain
from barometer.importers import wide
from barometer.questionnaire.answer_table.columns import COLUMNS, namesakes
from barometer.questionnaire.answer_table.request import Analysis

_REQUIRED = ("model", "answer", "condition", "item")
_OURS = frozenset(map(fold, COLUMNS))


@dataclass
class Part:
    """One of the tables that the user gave."""

    opener: Opener
    analysis: Analysis
    # What --column may name although no table has it: its `file`, `folder` or `sheet`.
    origin: Mapping[str, str]
    # Once it is opened, those of our columns that --column names and that it has.
    followed: set[str] = field(default_factory=set)
    # Columns of the user's own that only share a name with one of our export's.
    _namesakes: set[str] = field(default_factory=set)

    @cached_property
    def rows(self) -> FileRows:
        rows = self._open(self._is_wide)
        self._namesakes = namesakes(rows) - {*self.analysis.columns}
        if self._namesakes:
            rows = self._open(self._is_wide)
        headers = [name.removeprefix(OWN) for name in rows.columns if name.startswith(OWN)]
        if not headers:
            return rows
        mapped = self.analysis.columns
        told = [n for n in mapped if mapped[n] == wide.HEADER and n not in self.followed][:1]
        self.followed.update(told)
        has_item = "item" in (*rows.columns, *self.analysis.constants)
        # Runs with no item column leave the item missing, and the error then suggests one.
        meaning = told[0] if told else "run" if has_item or wide.are_runs(headers) else "item"
        return wide.lengthened(rows, headers, meaning)

    @cached_property
    def spare(self) -> FileRows:
        """The table with its unread columns too, each under `OWN` and its header."""
        times = Counter(self.rows.others)
        return self._open(lambda header: times[header] == 1)

    @property
    def missing(self) -> list[str]:
        """The required columns that it lacks."""
        held = {*self.rows.columns, *self.analysis.constants}
        if "reply" in held:
            held.add("answer")
        return [name for name in _REQUIRED if name not in held]

    def has_our_header(self) -> bool:
        """Whether a table that cannot be read names at least two of the required columns."""
        aliases = {name: [self.analysis.columns.get(name, name)] for name in _REQUIRED}
        aliases["answer"] += ["reply", self.analysis.columns.get("reply", "reply")]
        try:
            self.opener(Wanted(_REQUIRED, (), {}, aliases))
        except MissingColumn as error:
            return error.share_found >= 0.5
        except BarometerError:
            return True
        return True

    @cached_property
    def _mapped(self) -> set[str]:
        headers = [header for header in self.analysis.columns.values() if header]
        return {fold(each) for header in headers for each in (header, header.partition(".")[0])}

    def _is_wide(self, header: str) -> bool:
        name, globs = fold(header), self.analysis.wide
        # One of our own columns is taken only by its very name, as `answer` is when it is a list.
        is_free = name not in _OURS or name in map(fold, globs)
        return is_free and name not in self._mapped and wide.matches(header, globs)

    def _open(self, also: Callable[[str], bool]) -> FileRows:
        columns = self.analysis.columns
        unread = {*self.analysis.constants, *(name for name in columns if not columns[name])}
        wanted = [name for name in COLUMNS if name not in unread | self._namesakes]
        rows = self.opener(Wanted((), wanted, {}, {}, lambda h: fold(h) in self._mapped or also(h)))
        if not self._mapped:
            return rows
        theirs = [n for n in rows.columns if n.startswith(OWN) and fold(n[1:]) in self._mapped]
        for row in rows:
            record = {name.removeprefix(OWN): row.cells.pop(name, None) for name in theirs}
            self.followed |= follow(row, record, self.analysis, self.origin)
        kept = [name for name in rows.columns if name not in theirs]
        return replace(rows, columns=tuple(dict.fromkeys([*kept, *sorted(self.followed)])))


def origin_of(path: Path, sheet: str = "") -> dict[str, str]:
    origin = {"file": path.stem, "folder": path.resolve().parent.name}
    return origin | {"sheet": sheet} if sheet else origin


def follow(
    row: FileRow, record: Mapping[str, Any], analysis: Analysis, origin: Mapping[str, str]
) -> set[str]:
    """Fill the cells that --column names, and return the names of those that were found."""
    found = set()
    for name, header in analysis.columns.items():
        try:
            row.cells[name] = plain(_dig(record, header))
        except LookupError:
            if not header:
                row.cells.pop(name, None)
            if header not in origin:
                continue
            row.cells[name] = origin[header]
        found.add(name)
    return found


def _dig(value: Any, path: str) -> Any:
    """Follow a path such as choices.0.text. A key may itself hold dots, and a cell JSON."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if isinstance(value, list):
        value = {str(at): each for at, each in enumerate(value)}
    if not isinstance(value, Mapping) or not path:
        raise LookupError(path)
    keys = {fold(str(key)): key for key in value}
    if fold(path) in keys:
        return value[keys[fold(path)]]
    first, _, rest = path.partition(".")
    return _dig(value[keys[fold(first)]], rest)
