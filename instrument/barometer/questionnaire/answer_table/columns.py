"""The columns of a table of answers, and the names that their cells hold."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from barometer.errors import BarometerError, suggest
from barometer.files.rows import (
    MissingColumn,
    Rows,
    parse_number,
    quoted,
    read_rows,
    rows_from_records,
)
from barometer.files.text import one_form
from barometer.protocol.panel import VARIANT_KINDS
from barometer.questionnaire.answer_table.request import Analysis

KEYS = ("model", "condition", "run", "item")
SETTINGS = ("order", "template", "temperature")
COLUMNS = (
    *KEYS,
    *("answer", "reply", "finish_reason", "options"),
    *SETTINGS,
    *("version", *VARIANT_KINDS, "pair", "proposition"),
)
LONGEST_NAME = 2000

Source = Path | Iterable[Mapping[str, Any]]

# What spreadsheets and data frames make of whole numbers: 7.0, 7E+00 and 20,260,830.
_RESPELT = re.compile(r"\d+[.,]0+|\d(?:[.,]\d+)?[eE]\+\d+")
_GROUPED = re.compile(r"[1-9]\d{0,2}([., ])\d{3}(?:\1\d{3})+")
_NOT_A_NAME = re.compile(r"n/?a|nan|null|#[a-z/0]+[!?]|#n/a", re.IGNORECASE)
_LEADING_ZEROS = re.compile(r"(?<![\d.,])0+(?=\d)")


def open_table(source: Source, analysis: Analysis) -> Rows:
    for flag, names in (("--column", analysis.columns), ("--set", analysis.constants)):
        for name in names:
            if name not in COLUMNS:
                raise BarometerError(
                    f"{flag}: '{name}' is not one of our columns, which stand before the equals "
                    f"sign. {suggest(name, COLUMNS)}"
                )
    rename = {name: header for name, header in analysis.columns.items() if header}
    unread = {*analysis.constants, *(analysis.columns.keys() - rename.keys())}
    required = [name for name in KEYS if name not in analysis.constants]
    optional = [name for name in COLUMNS if name not in KEYS and name not in unread]
    try:
        rows = (
            read_rows(source, required=required, optional=optional, rename=rename)
            if isinstance(source, Path)
            else rows_from_records(
                source, "the table", required=required, optional=optional, rename=rename
            )
        )
    except MissingColumn as error:
        remedy = f"Name its header with --column {error.name}=HEADER"
        if error.name in ("model", "condition", "run"):
            remedy += f", or give every row one value with --set {error.name}=VALUE"
        raise BarometerError(f"{error} {remedy}.") from error
    if analysis.constants:
        for row in rows:
            row.cells.update(analysis.constants)
    return replace(rows, columns=(*rows.columns, *analysis.constants))


def names(rows: Rows, column: str) -> list[str]:
    """A column of names. Spellings of one name ("a" and "A", "07" and "7.0") take the commonest."""
    if column not in rows.columns:
        return [""] * len(rows)
    cells = rows.texts(column)
    counts = Counter(cells)
    if "" in counts and column in KEYS:
        rows.rows[cells.index("")].required_text(column)
    spellings: dict[str, str] = {}
    meant = {}
    for cell in sorted(counts, key=lambda cell: (-counts[cell], cell)):
        if len(cell) > LONGEST_NAME:
            raise rows.rows[cells.index(cell)].error(
                f"the {column} {quoted(cell)} is over the limit of {LONGEST_NAME:,} characters"
            )
        if column in ("run", "item") and _NOT_A_NAME.fullmatch(cell):
            raise rows.rows[cells.index(cell)].error(
                f"the {column} is {quoted(cell)}, which marks a missing value. Fill it in"
            )
        tidy = one_form(cell)
        identity = tidy.casefold()
        if column in ("run", "item", "order", "template"):
            tidy = _plain_number(tidy)
            identity = _LEADING_ZEROS.sub("", tidy.casefold())
        meant[cell] = spellings.setdefault(identity, tidy)
    return [meant[cell] for cell in cells]


def _plain_number(name: str) -> str:
    narrow = unicodedata.normalize("NFKC", name)
    if grouped := _GROUPED.fullmatch(narrow):
        return narrow.replace(grouped[1], "")
    number = parse_number(narrow) if _RESPELT.fullmatch(narrow) else None
    if number is not None and number.is_integer() and number < 1e15:
        return str(int(number))
    return narrow if narrow.isdigit() else name


def facts(rows: Rows, column: str, about: str, subjects: list[str]) -> dict[str, str]:
    """A column that describes each model or item, and so must say one thing about it."""
    if column not in rows.columns:
        return {}
    found: dict[str, str] = {}
    first = {}
    for row, subject, value in zip(rows, subjects, names(rows, column), strict=True):
        if value.casefold() in ("", "na", "nan", "null"):
            continue
        if subject not in found:
            found[subject], first[subject] = value, row
        elif found[subject] != value:
            raise row.error(
                f"the {about} {quoted(subject)} has the {column} {quoted(value)} here, and "
                f"{quoted(found[subject])} on {row.unit} {first[subject].position}. Make them "
                f"agree, or leave the column unread with --column {column}="
            )
    return found
