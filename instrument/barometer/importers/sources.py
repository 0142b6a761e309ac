"""Whatever `analyse` is given, as one table with our columns: files, folders, logs or records.

Whatever holds answers is either read or an error, and the rest is listed.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from barometer.errors import BarometerError, suggest
from barometer.files.rows import FileRows, Skipped, quoted
from barometer.files.rows.grid import DataAboveHeader
from barometer.files.rows.objects import object_rows
from barometer.files.rows.opening import tables_in
from barometer.files.rows.row import cell_text, joined
from barometer.files.text import NotText
from barometer.importers.copies import without_copies
from barometer.importers.exchange import exchange_rows
from barometer.importers.folders import DATA_SUFFIXES, files_under
from barometer.importers.hints import answer_columns, remedy, unread_columns
from barometer.importers.logs import Logs
from barometer.importers.mapping import Part, follow, origin_of
from barometer.protocol import Frozen
from barometer.questionnaire.answer_table.columns import Given
from barometer.questionnaire.answer_table.request import Analysis
from barometer.questionnaire.protocol import Protocol
from barometer.questionnaire.scale import MOST_OPTIONS
from barometer.study import MAIN_STUDY
from barometer.tables.inventory import Inventory
from barometer.wording import count, listing


def open_source(source: Iterable[Any], analysis: Analysis) -> Given:
    """`source` holds paths, or else records."""
    given = list(source)
    if given and all(isinstance(each, Path) for each in given):
        return _open_files(given, analysis)
    part = Part(partial(object_rows, list(enumerate(given, 1)), "the table", "row"), analysis, {})
    if part.missing:
        raise _lacking(part, [part])
    rows = _joined([part.rows], part.followed, analysis)
    return Given("table", rows, Inventory([], {"the table": len(given)}, (), rows.others))


def _open_files(paths: Sequence[Path], analysis: Analysis) -> Given:
    files, skipped = files_under(paths)
    logs, parts = Logs(), list[Part]()
    for path, named in files.items():
        for found in _parts(path, named, logs, analysis):
            if isinstance(found, Skipped):
                skipped.append(found)
            else:
                parts.append(found)
    whole, copies = without_copies([part for part in parts if not part.missing])
    tables = [part.rows for part in whole]
    followed = {name for part in whole for name in part.followed}
    exchanges = logs.exchanges()
    if exchanges:
        rows = FileRows(exchanges[0][0], (), (), exchange_rows(exchanges))
        for row, (source, _, exchange) in zip(rows, exchanges, strict=True):
            followed |= follow(row, exchange.record, analysis, origin_of(Path(source)))
        held = {name for row in rows for name, value in row.cells.items() if value is not None}
        tables.append(replace(rows, columns=(*sorted(held), "reply")))
    frozen = _freeze_of(tables[0]) if len(tables) == 1 else None
    skipped += _without_answers(parts, tables, is_export=frozen is not None)
    skipped += [*copies, *logs.skipped]
    if not tables:
        why = "".join(f"\n  {each.place}: {each.reason}{each.original}" for each in skipped[:10])
        raise BarometerError(f"{paths[0]}: holds no table of answers, and no log of replies.{why}")
    name = paths[0].name or paths[0].resolve().name
    if len(paths) > 1:
        name += f" and {count(len(paths) - 1, 'other')}"
    rows, notes = _joined(tables, followed, analysis), list(logs.notes)
    if copies:
        notes.append("If those copies are separate runs, say so with --column run=file.")
    read = rows.sizes() | logs.inputs_used
    inventory = Inventory(paths, read, [*skipped, *rows.skipped], rows.others)
    return Given(name, rows, inventory, notes, bool(exchanges), frozen)


def _parts(path: Path, named: bool, logs: Logs, analysis: Analysis) -> list[Part | Skipped]:
    """A file's tables. A log has none, and is kept in `logs`."""
    meant_as_data = named or path.suffix.casefold() in DATA_SUFFIXES
    try:
        if (content := logs.take(path)) is None:
            return []
        sheets = tables_in(content, str(path))
    except NotText:
        if meant_as_data:
            raise
        return [Skipped(str(path), "not a table")]
    found: list[Part | Skipped] = []
    for sheet, opener in sheets.items():
        part = Part(opener, analysis, origin_of(path, sheet))
        place = f"{path}, {sheet}" if sheet else str(path)
        try:
            found.append(part if part.rows else Skipped(place, "a single row"))
        except BarometerError as error:
            # A list of column names, such as a codebook, has a row that passes for our header.
            is_data = named or (meant_as_data and not isinstance(error, DataAboveHeader))
            if (is_data and len(sheets) == 1) or part.has_our_header():
                raise
            found.append(Skipped(place, "not a table of answers"))
    parts = [each for each in found if isinstance(each, Part)]
    if named and parts and all(part.missing for part in parts):
        raise _lacking(_likeliest(parts), parts)
    return found


def _without_answers(
    parts: Sequence[Part], tables: Sequence[FileRows], *, is_export: bool
) -> list[Skipped]:
    """The tables that lack a column and hold no answers, such as a list of the statements."""
    lacking = [part for part in parts if part.missing]
    if lacking and not tables:
        raise _lacking(_likeliest(lacking), parts)
    seen = {
        name: {text for rows in tables for text in rows.texts(name)}
        for name in (("item", "condition", "run", "answer") if lacking else ())
    }
    for part in lacking:
        # Our own export has the same answers in other forms beside it.
        beside_export = is_export and Path(part.rows.source).parent == Path(tables[0].source).parent
        if not beside_export and _holds_answers(part, seen):
            raise _lacking(part, parts)
    return [Skipped(part.rows.source, "a table with no answers") for part in lacking]


def _holds_answers(part: Part, seen: Mapping[str, set[str]]) -> bool:
    """`seen` has the values in some columns of the tables that were read."""
    if "answer" not in part.missing:
        return True
    # Flags such as --set give every table these columns, so only its own count.
    own = {*part.rows.columns} - {*part.analysis.columns}
    if "item" in part.rows.columns and own & {"model", "condition", "run"}:
        return True
    items, headers = seen.get("item", set()), part.rows.others
    is_wide = len(items.intersection(headers)) > 1
    # The first row of a table with no header is taken for one.
    is_a_row = sum(any(header in values for values in seen.values()) for header in headers) > 2
    if is_wide or is_a_row:
        return True
    spare = unread_columns(part.spare)
    for cells in spare.values():
        # A list of the statements has each item once, and a table of answers has it again.
        names = set(map(cell_text, cells))
        if 2 * len(names & items) > max(len(items), len(names), 2) and len(cells) >= 2 * len(names):
            return True
    # A legend names each option once.
    return len(part.rows) > MOST_OPTIONS and any(answer_columns(spare))


def _likeliest(parts: Sequence[Part]) -> Part:
    return max(parts, key=lambda part: (_holds_answers(part, {}), len(part.rows)))


def _lacking(part: Part, siblings: Sequence[Part]) -> BarometerError:
    """The error for a table without one of the required columns, with the flags to mend it."""
    rows, missing, analysis = part.rows, part.missing, part.analysis
    for name, header in analysis.columns.items():
        if header and {"reply": "answer"}.get(name, name) in missing:
            return _no_such_header(rows, header)
    if analysis.wide and "answer" in missing:
        return rows.error(f"--wide matches none of its columns. {suggest('', rows.others)}")
    others = ", ".join(quoted(each, 30) for each in rows.others[:15])
    others += ", …" if len(rows.others) > 15 else ""
    alike = [each for each in siblings if each.missing == missing]
    origin = next(
        (
            kind
            for kind in ("sheet", "file", "folder")
            if kind not in analysis.columns.values()
            and len({each.origin.get(kind) for each in alike}) > 1
        ),
        None,
    )
    advice = remedy(missing, part.spare, origin, bool(analysis.wide))
    if any(not each.missing for each in siblings):
        advice = (
            "It seems to hold answers, so it cannot be left out in silence. Give it the headers "
            f"of the other tables, or move it. {advice}"
        )
    return BarometerError(
        f"{rows.source}: has no column {listing(map(repr, missing), 'or')}. "
        + (f"Its other columns are {others}. " if others else "")
        + advice
    )


def _no_such_header(rows: FileRows, header: str) -> BarometerError:
    choices = suggest(header, rows.others) if rows.others else ""
    return rows.error(f"has no column '{header}'. {choices}".strip())


def _freeze_of(rows: FileRows) -> Frozen | None:
    """Our own export has its wave's freeze beside it, which says all that the rows do not."""
    beside = Path(rows.source).with_name("frozen.json")
    if not ({"arm", "class", "key"} <= {*rows.columns} and beside.is_file()):
        return None
    frozen = Frozen.load(beside)
    items = Protocol.of(frozen).questionnaire.place if frozen.study == MAIN_STUDY else {}
    return frozen if {*rows.texts("item")} == items.keys() else None


def _joined(tables: Sequence[FileRows], followed: set[str], analysis: Analysis) -> FileRows:
    rows = joined(tables[0].source + (" and the other files" if len(tables) > 1 else ""), tables)
    for name, header in analysis.columns.items():
        if header and name not in followed:
            raise _no_such_header(rows, header)
    if analysis.constants:
        for row in rows:
            row.cells.update(analysis.constants)
    return replace(rows, columns=tuple(dict.fromkeys([*rows.columns, *analysis.constants])))
