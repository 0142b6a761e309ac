"""Parquet, read by DuckDB."""

import glob
from pathlib import Path

import duckdb

from barometer.errors import BarometerError
from barometer.files.rows.header import Wanted, unread
from barometer.files.rows.objects import plain
from barometer.files.rows.row import FileRow, FileRows

# Parquet packs repeated values so tightly that its size on disk bounds nothing.
MOST_ROWS = 5_000_000
_FILE = "read_parquet(?, hive_partitioning = false)"


def parquet_rows(path: Path, wanted: Wanted) -> FileRows:
    source, name = str(path), [glob.escape(str(path.resolve()))]
    try:
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
            [(length,)] = database.execute(f"SELECT count(*) FROM {_FILE}", name).fetchall()
            if length > MOST_ROWS:
                raise BarometerError(f"{source}: has more than the limit of {MOST_ROWS:,} rows.")
            columns = database.execute(f"SELECT * FROM {_FILE} LIMIT 0", name).description
            headers = [column[0] for column in columns]
            found = wanted.locate(headers, source)
            chosen = [
                f"#{at + 1}::VARCHAR" if "TIME" in str(columns[at][1]) else f"#{at + 1}"
                for at in found.values()
            ]
            query = f"SELECT {', '.join(chosen) or 'NULL'} FROM {_FILE}"
            records = database.execute(query, name).fetchall()
    except duckdb.Error as error:
        raise BarometerError(
            f"{source}: is not a whole Parquet file ({str(error).splitlines()[0]}). Write it again."
        ) from error
    rows = [
        FileRow(source, "row", position, dict(zip(found, map(plain, cells), strict=False)))
        for position, cells in enumerate(records, 1)
    ]
    return FileRows(source, tuple(found), unread(headers, found), rows)
