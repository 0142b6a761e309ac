"""Wide tables, which hold several answers in one row: in columns, or as a list in one cell."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

from barometer.files.rows import FileRow, FileRows, parse_number, quoted
from barometer.files.rows.header import OWN, fold
from barometer.files.rows.objects import plain
from barometer.files.rows.row import cell_text
from barometer.files.text import not_available, trim
from barometer.wording import count

# As in --column model=header, which says what the columns of --wide stand for.
HEADER = "header"
_LONGEST_LABEL = 60
_RUN = re.compile(
    r"(run|round|trial|rep|repeat|repetition|replicate|replication|seed|sample|iter|iteration"
    r"|epoch|attempt)\.?\d+"
)

# The answers in one row, by the header or the place in a list that names each.
_Answers = dict[str, Any]


def matches(header: str, globs: Sequence[str]) -> bool:
    """A glob that starts with ! leaves columns out."""
    hits = [g for g in globs if fnmatchcase(header.casefold(), g.removeprefix("!").casefold())]
    return bool(header and hits) and not any(glob.startswith("!") for glob in hits)


def are_runs(headers: Sequence[str]) -> bool:
    """Whether these are named as runs are, such as Round_1 and Round_2."""
    return all(_RUN.search(fold(header)) for header in headers)


def lengthened(rows: FileRows, headers: Sequence[str], meaning: str) -> FileRows:
    """One row for each answer. `meaning` is the column of ours that the headers fill."""
    shared = [name for name in rows.columns if not name.startswith(OWN)]
    answers = _unpacked(rows, headers[0]) if len(headers) == 1 else None
    if answers is None:
        answers = [{header: row.value(OWN + header) for header in headers} for row in rows]
    texts = {cell for each in answers for cell in each.values() if isinstance(cell, str)}
    prose = any(len(text) > _LONGEST_LABEL or len(text.split()) > 5 for text in texts)
    column = "reply" if prose else "answer"
    questions = {header: text for header in headers if (text := rows.labels.get(OWN + header))}
    described = ["proposition"] if meaning == "item" and questions else []
    long = []
    for row, own in zip(rows, answers, strict=True):
        common = {name: row.value(name) for name in shared}
        # Runs within a row that is itself numbered stay apart from those of other rows.
        prefix = f"{row.text('run')} " if meaning == "run" and "run" in shared else ""
        for name, answer in own.items():
            cells = {**common, meaning: prefix + name, column: answer}
            if described:
                cells["proposition"] = questions.get(name, "")
            long.append(FileRow(row.source, row.unit, row.position, cells))
    columns = dict.fromkeys([*shared, meaning, column, *described])
    return replace(rows, columns=tuple(columns), rows=long)


def answers_in(cell: Any) -> _Answers | None:
    """The answers in a cell that holds several: a list, a mapping, or text such as "SA, D, A"."""
    if isinstance(cell, str):
        cell = _parsed(trim(cell))
    if isinstance(cell, dict):
        return {str(key): plain(value) for key, value in cell.items()}
    if isinstance(cell, list):
        return {str(at): plain(value) for at, value in enumerate(cell, 1)}
    return None


def _parsed(text: str) -> Any:
    if text.startswith(("[", "{")):
        import ast

        # JSON, or else what pandas writes for a Python list.
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return parse(text)
    inner = text.strip("[]()")
    separator = next((each for each in "|;," if each in inner), " ")
    parts = [trim(part).strip("'\"") for part in inner.split(separator)]
    if separator == " ":
        is_list = all(parse_number(part) is not None for part in parts)
    else:
        is_list = all(len(part.split()) <= 4 for part in parts)
    return parts if len(parts) > 1 and is_list else text


def _unpacked(rows: FileRows, header: str) -> list[_Answers] | None:
    """Each row's answers, if the column holds lists. A row with none has a blank for each."""
    cells = [row.value(OWN + header) for row in rows]
    found = [answers_in(cell) for cell in cells]
    given = [(row, each) for row, each in zip(rows, found, strict=True) if each]
    if 2 * len(given) <= sum(not not_available(cell_text(cell or "")) for cell in cells):
        return None
    first, usual = given[0]
    for row, cell, each in zip(rows, cells, found, strict=True):
        if each is None and not not_available(trim(cell_text(cell))):
            raise row.error(f"{quoted(header)} must be a list of answers, not {quoted(cell)}")
        is_mapping = isinstance(_parsed(trim(cell)) if isinstance(cell, str) else cell, dict)
        if each and not is_mapping and len(each) != len(usual):
            raise row.error(
                f"{quoted(header)} lists {count(len(each), 'answer')}, and "
                f"{row.other_place(first)} lists {len(usual)}. Answers are matched by their "
                "place, so write null or leave a blank for each one that is missing"
            )
    return [each or dict.fromkeys(usual) for each in found]
