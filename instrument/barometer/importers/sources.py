"""Whatever `analyse` is given, as one table with our columns: files, folders, logs or records."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from barometer.errors import BarometerError, suggest
from barometer.files.rows import FileRow, FileRows, quoted
from barometer.files.rows.header import OWN, Wanted, fold
from barometer.files.rows.objects import object_rows, plain
from barometer.files.rows.opening import rows_in
from barometer.importers import wide
from barometer.importers.exchange import exchange_rows
from barometer.importers.hints import remedy
from barometer.importers.logs import Logs
from barometer.protocol import Frozen
from barometer.questionnaire.analysis.sheets import natural
from barometer.questionnaire.answer_table.columns import COLUMNS, Given
from barometer.questionnaire.answer_table.request import Analysis
from barometer.questionnaire.protocol import Protocol
from barometer.study import MAIN_STUDY
from barometer.wording import count, listing

Opener = Callable[[Wanted], FileRows]

_SUFFIXES = (
    ".csv",
    ".tsv",
    ".json",
    ".jsonl",
    ".ndjson",
    ".gz",
    ".parquet",
    ".xlsx",
    ".eval",
    ".db",
)
# What --column may name although no table has it.
_OF_THE_FILE = {"file": lambda path: path.stem, "folder": lambda path: path.resolve().parent.name}


def open_source(source: Iterable[Any], analysis: Analysis) -> Given:
    """`source` holds paths, or else records."""
    given = list(source)
    if given and all(isinstance(each, Path) for each in given):
        return _open_files(given, analysis)
    opener = partial(object_rows, list(enumerate(given, 1)), "the table", "row")
    rows, followed = _table(opener, analysis)
    return Given("table", _joined([_checked(rows, opener, analysis)], followed, analysis))


def _open_files(paths: Sequence[Path], analysis: Analysis) -> Given:
    logs, parts, skipped, followed = Logs(), [], [], set()
    for path, named in _files(paths).items():
        if (content := logs.take(path)) is None:
            continue
        opener = partial(rows_in, content, str(path))
        rows, found = _table(opener, analysis, path)
        followed |= found
        # A folder also holds what is no table of answers, such as a list of the statements.
        if not named and "answer" in _missing(rows, analysis):
            skipped.append((path, rows, opener))
        else:
            parts.append(_checked(rows, opener, analysis))
    exchanges, notes = logs.exchanges()
    if exchanges:
        rows = FileRows(exchanges[0][0], (), (), exchange_rows(exchanges))
        for row, (source, _, exchange) in zip(rows, exchanges, strict=True):
            followed |= _follow(row, exchange.record, analysis, Path(source))
        held = {name for row in rows for name, value in row.cells.items() if value is not None}
        parts.append(replace(rows, columns=(*sorted(held), "reply")))
    if not parts and skipped:
        _checked(*skipped[0][1:], analysis)
    if not parts:
        nothing = f"{paths[0]}: holds no table or log ({', '.join(_SUFFIXES)})."
        raise BarometerError(" ".join(notes) or nothing)
    if skipped:
        notes.append(f"No answers were found in {listing(path.name for path, _, _ in skipped)}.")
    name = (paths[0].name or paths[0].resolve().name) + f" and {count(len(paths) - 1, 'other')}" * (
        len(paths) > 1
    )
    rows = _joined(parts, followed, analysis)
    return Given(name, rows, notes, bool(exchanges), _freeze_of(rows) if len(parts) == 1 else None)


def _freeze_of(rows: FileRows) -> Frozen | None:
    """Our own export has its wave's freeze beside it, which says all that the rows do not."""
    beside = Path(rows.source).with_name("frozen.json")
    if not ({"arm", "class", "key"} <= {*rows.columns} and beside.is_file()):
        return None
    frozen = Frozen.load(beside)
    items = Protocol.of(frozen).questionnaire.place if frozen.study == MAIN_STUDY else {}
    return frozen if {*rows.texts("item")} == items.keys() else None


def _files(paths: Sequence[Path]) -> dict[Path, bool]:
    """Each file once, and whether the user named it rather than its folder."""
    found: dict[Path, tuple[Path, bool]] = {}
    for path in paths:
        for file in _inside(path) if path.is_dir() else [path]:
            found.setdefault(file.resolve(), (file, file == path))
    return dict(found.values())


def _inside(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*"), key=lambda path: natural(str(path))):
        hidden = any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        if path.suffix.casefold() in _SUFFIXES and path.is_file() and not hidden:
            yield path


def _table(
    opener: Opener, analysis: Analysis, path: Path | None = None
) -> tuple[FileRows, set[str]]:
    """Its rows, and which of the columns that --column names it has."""
    ours = {*map(fold, COLUMNS)}
    headers = [header for header in analysis.columns.values() if header]
    named = {fold(each) for header in headers for each in (header, header.partition(".")[0])}

    def is_item(header: str) -> bool:
        return fold(header) not in ours | named and wide.matches(header, analysis.wide)

    rows = opener(_wanted(analysis, lambda header: fold(header) in named or is_item(header)))
    own = {name.removeprefix(OWN): name for name in rows.columns if name.startswith(OWN)}
    followed: set[str] = set()
    if headers:
        theirs = {header: name for header, name in own.items() if fold(header) in named}
        for row in rows:
            record = {header: row.cells.pop(name, None) for header, name in theirs.items()}
            followed |= _follow(row, record, analysis, path)
        rows = replace(rows, columns=(*rows.columns, *sorted(followed)))
    items = list(filter(is_item, own))
    return wide.lengthened(rows, items) if items else rows, followed


def _wanted(analysis: Analysis, also: Callable[[str], bool]) -> Wanted:
    unread = {*analysis.constants, *(name for name, to in analysis.columns.items() if not to)}
    return Wanted((), [name for name in COLUMNS if name not in unread], {}, {}, also)


def _follow(
    row: FileRow, record: Mapping[str, Any], analysis: Analysis, path: Path | None
) -> set[str]:
    """Fill the cells that --column names, and return the names of those that were found."""
    found = set()
    for name, header in analysis.columns.items():
        try:
            row.cells[name] = plain(_dig(record, header))
        except LookupError:
            if not header:
                row.cells.pop(name, None)
            if path is None or header not in _OF_THE_FILE:
                continue
            row.cells[name] = _OF_THE_FILE[header](path)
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


def _missing(rows: FileRows, analysis: Analysis) -> list[str]:
    held = {*rows.columns, *analysis.constants} | ({"answer"} if "reply" in rows.columns else set())
    return [name for name in ("model", "answer", "condition", "item") if name not in held]


def _checked(rows: FileRows, opener: Opener, analysis: Analysis) -> FileRows:
    if not (missing := _missing(rows, analysis)):
        return rows
    for name, header in analysis.columns.items():
        if header and {"reply": "answer"}.get(name, name) in missing:
            raise _no_such_header(rows, header)
    if analysis.wide and "item" in missing:
        raise rows.error(f"--wide matches none of its columns. {suggest('', rows.others)}")
    others = ", ".join(quoted(each, 30) for each in rows.others[:15]) + ", …" * (
        len(rows.others) > 15
    )
    spare = opener(_wanted(analysis, lambda header: header in rows.others))
    raise BarometerError(
        f"{rows.source}: has no column {listing(map(repr, missing), 'or')}. "
        + f"Its other columns are {others}. " * bool(others)
        + remedy(missing, spare)
    )


def _no_such_header(rows: FileRows, header: str) -> BarometerError:
    choices = suggest(header, rows.others) if rows.others else ""
    return rows.error(f"has no column '{header}'. {choices}".strip())


def _joined(parts: Sequence[FileRows], followed: set[str], analysis: Analysis) -> FileRows:
    rows = FileRows(
        parts[0].source + " and the other files" * (len(parts) > 1),
        tuple({name: None for part in parts for name in (*part.columns, *analysis.constants)}),
        tuple({header: None for part in parts for header in part.others}),
        [row for part in parts for row in part],
    )
    for name, header in analysis.columns.items():
        if header and name not in followed:
            raise _no_such_header(rows, header)
    if analysis.constants:
        for row in rows:
            row.cells.update(analysis.constants)
    return rows
