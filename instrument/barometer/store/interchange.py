"""Rows as Parquet, CSV or JSON Lines, in forms that read back exactly."""

import csv
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from barometer.errors import BarometerError
from barometer.files.writing import replacing
from barometer.store import database
from barometer.store.attempt import COLUMNS, Attempt
from barometer.store.store import read_parquet
from barometer.tables.formats import guard_cell, unguard_cell

_LARGEST_CELL = 2**31 - 1


def write_rows(
    path: Path, columns: database.Columns, rows: Iterable[dict[str, Any]], format_name: str
) -> None:
    """The path's suffix chooses the form."""
    if path.suffix == ".parquet":
        database.write_rows(path, columns, rows, format_name)
        return
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".jsonl":
            file.writelines(json.dumps(row) + "\n" for row in rows)
        else:
            writer = csv.writer(file)
            writer.writerow(columns)
            writer.writerows([_to_cell(row[name]) for name in columns] for row in rows)


def read_attempts(path: Path) -> Iterator[Attempt]:
    if path.suffix == ".parquet":
        yield from read_parquet(path)
        return
    csv.field_size_limit(_LARGEST_CELL)
    done = 0
    rows: Iterator[dict[str, Any]]
    with path.open(encoding="utf-8-sig", newline="") as file:
        if path.suffix == ".jsonl":
            rows = (json.loads(line) for line in file if line.strip())
        else:
            rows = map(_from_cells, csv.DictReader(file, strict=True))
        try:
            for row in rows:
                yield Attempt.from_json(row)
                done += 1
        except (ValueError, TypeError, KeyError, AttributeError, csv.Error) as error:
            raise BarometerError(
                f"{path}, record {done + 1}: is not an exported attempt ({error}). Export it again."
            ) from error


def _to_cell(value: Any) -> Any:
    # An empty cell means unknown, so empty text is written as the guard alone.
    return (guard_cell(value) or "'") if isinstance(value, str) else value


def _from_cells(cells: dict[str, str]) -> dict[str, Any]:
    parsers: dict[str, Any] = {"BIGINT": int, "DOUBLE": float}
    return {
        name: parsers.get(kind, unguard_cell)(cells[name]) if cells[name] != "" else None
        for name, (kind, _) in COLUMNS.items()
    }
