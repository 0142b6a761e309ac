"""Brief visits to a wave's DuckDB file, and its Parquet copy.

DuckDB is imported on first use, so that a new collection's first requests do not wait for it.
"""

from __future__ import annotations

import glob
import json
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from barometer.errors import BarometerError
from barometer.files.versioned import check_format
from barometer.files.writing import replacing
from barometer.store.attempt import COLUMNS, Attempt
from barometer.store.migrations import MIGRATIONS, migrate, stored_version

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection as Connection

RECORDS_FORMAT = "barometer-records/1"
LOCK_PATIENCE = 10.0

# name: (DuckDB type, meaning)
Columns = dict[str, tuple[str, str]]

_BATCH = 500
# Without the compatibility setting, DuckDB 1.4 could not open what a later one creates.
_CONFIG: dict[str, Any] = {
    "storage_compatibility_version": "v1.4.0",
    "autoinstall_known_extensions": False,
    "threads": 1,
}


@contextmanager
def visiting(path: Path, *, write: bool = False) -> Iterator[Connection]:
    """Open at the current format version, waiting a little for another process's lock."""
    with explained(path):
        if not path.exists():
            # Built aside, so that a full disk cannot leave half a database.
            with replacing(path) as scratch, _connect(scratch, write=True) as database:
                migrate(database, path)
        with _connect(path, write=write) as database:
            if write:
                migrate(database, path)
            if stored_version(database, path) == len(MIGRATIONS):
                yield database
                return
        with visiting(path, write=True) as database:
            yield database


@contextmanager
def in_memory(about: Path) -> Iterator[Connection]:
    import duckdb

    with explained(about), duckdb.connect(config=_CONFIG) as database:
        database.execute("SET enable_progress_bar = false")
        yield database


@contextmanager
def explained(path: Path) -> Iterator[None]:
    import duckdb

    try:
        yield
    except duckdb.Error as error:
        cause = str(error).splitlines()[0]
        if _is_lock(error):
            cause = "another program has it open. Close that program and try again."
        raise BarometerError(f"{path}: {cause}") from error
    except RuntimeError as error:
        # This is how DuckDB passes on a Ctrl-C.
        if str(error) == "Query interrupted":
            raise KeyboardInterrupt from None
        raise


def _is_lock(error: Exception) -> bool:
    signs = ("set lock", "different configuration", "used by another process", "already open")
    return any(sign in str(error) for sign in signs)


def _connect(path: Path, *, write: bool) -> Connection:
    import duckdb

    give_up = time.monotonic() + LOCK_PATIENCE
    while True:
        try:
            database = duckdb.connect(path.absolute(), read_only=not write, config=_CONFIG)
        except duckdb.Error as error:
            if not _is_lock(error) or time.monotonic() > give_up:
                raise
            time.sleep(0.05)
        else:
            return database.execute("SET enable_progress_bar = false")


def insert(database: Connection, attempts: Iterable[Attempt]) -> int:
    """Add the attempts that are not there yet, all or none, and count them."""
    known = {each for (each,) in database.execute("SELECT id FROM attempts").fetchall()}

    def new() -> Iterator[dict[str, Any]]:
        for attempt in attempts:
            if attempt.id not in known:
                known.add(attempt.id)
                yield attempt.to_json()

    before = len(known)
    database.begin()
    _insert_rows(database, "attempts", COLUMNS, new())
    database.commit()
    return len(known) - before


def write_rows(
    path: Path, columns: Columns, rows: Iterable[dict[str, Any]], format_name: str
) -> None:
    """Write JSON rows as a Parquet file."""
    with in_memory(path) as database:
        definitions = ", ".join(f'"{name}" {kind}' for name, (kind, _) in columns.items())
        database.execute(f"CREATE TABLE content ({definitions})")
        _insert_rows(database, "content", columns, rows)
        write_parquet(database, "SELECT * FROM content", path, format_name)


def write_attempts(database: Connection, stand_ins: Iterable[Attempt], path: Path) -> None:
    """Write the database's attempts as Parquet, with these in place of those of the same id."""
    database.execute("CREATE TEMP TABLE stand_ins AS SELECT * FROM attempts LIMIT 0")
    _insert_rows(database, "stand_ins", COLUMNS, (each.to_json() for each in stand_ins))
    query = "SELECT * FROM attempts"
    if database.execute("SELECT 1 FROM stand_ins LIMIT 1").fetchall():
        # Sorted back into the order in which they were collected.
        query = """
            SELECT * EXCLUDE (place) FROM (
                SELECT rowid AS place, * FROM attempts WHERE id NOT IN (SELECT id FROM stand_ins)
                UNION ALL
                SELECT attempts.rowid, stand_ins.* FROM stand_ins JOIN attempts USING (id)
            ) ORDER BY place
        """
    write_parquet(database, query, path)


def _insert_rows(
    database: Connection, table: str, columns: Columns, rows: Iterable[dict[str, Any]]
) -> None:
    """Each batch goes as one JSON parameter: a hundred times faster than `executemany`."""
    types = {name: kind for name, (kind, _) in columns.items()}
    shape = json.dumps([{name: kind.replace("BLOB", "VARCHAR") for name, kind in types.items()}])
    values = ", ".join(
        f'from_base64(r."{name}") AS "{name}"' if kind == "BLOB" else f'r."{name}" AS "{name}"'
        for name, kind in types.items()
    )
    statement = (
        f"INSERT INTO {table} BY NAME SELECT {values} "
        f"FROM (SELECT unnest(from_json_strict(?, '{shape}')) AS r)"
    )
    remaining = iter(rows)
    while batch := list(islice(remaining, _BATCH)):
        database.execute(statement, [json.dumps(batch)])


def select(
    database: Connection, source: str, columns: Sequence[str] = tuple(COLUMNS)
) -> Iterator[Attempt]:
    result = database.execute(f"SELECT {', '.join(columns)} FROM {source}")
    while rows := result.fetchmany(_BATCH):
        for row in rows:
            yield Attempt(**dict(zip(columns, row, strict=True)))


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def parquet_source(database: Connection, path: Path, expected: str = RECORDS_FORMAT) -> str:
    """SQL for one of our Parquet files, once its format version is checked."""
    name = literal(glob.escape(str(path.absolute())))
    found = database.execute(
        f"SELECT decode(value) FROM parquet_kv_metadata({name}) WHERE key = 'format'::BLOB"
    ).fetchall()
    check_format(found[0][0] if found else None, expected, path)
    return f"read_parquet({name}, hive_partitioning = false)"


def write_parquet(
    database: Connection, query: str, path: Path, format_name: str = RECORDS_FORMAT
) -> None:
    with replacing(path) as scratch:
        database.execute(
            f"COPY ({query}) TO {literal(str(scratch.absolute()))} (FORMAT parquet, COMPRESSION "
            f"zstd, ROW_GROUP_SIZE 8192, KV_METADATA {{format: {literal(format_name)}}})"
        )
