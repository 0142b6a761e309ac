"""The database's format version, and the numbered steps that reach it."""

from pathlib import Path
from typing import TYPE_CHECKING

from barometer.errors import BarometerError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# Step n takes a store from version n - 1 to n. Append new steps; never edit a released one.
MIGRATIONS = [
    """
    CREATE TABLE attempts (
        id VARCHAR NOT NULL, key VARCHAR NOT NULL, model VARCHAR NOT NULL, stage VARCHAR NOT NULL,
        labels VARCHAR NOT NULL, channel VARCHAR NOT NULL, outcome VARCHAR NOT NULL,
        started_at VARCHAR NOT NULL, seconds DOUBLE, request VARCHAR, status BIGINT, raw BLOB,
        text VARCHAR, finish_reason VARCHAR, refusal VARCHAR, served_model VARCHAR,
        provider VARCHAR, tokens_in BIGINT, tokens_out BIGINT, tokens_reasoning BIGINT,
        cost DOUBLE, charged DOUBLE, error VARCHAR, details VARCHAR NOT NULL,
        sha256 VARCHAR NOT NULL
    );
    CREATE VIEW replies AS SELECT * FROM attempts WHERE outcome = 'reply'
        QUALIFY row_number() OVER (PARTITION BY key ORDER BY started_at, id) = 1;
    """,
]


def stored_version(database: "DuckDBPyConnection", path: Path) -> int:
    tables = database.execute("SELECT table_name FROM duckdb_tables()").fetchall()
    if ("migrations",) not in tables:
        return 0
    [(version,)] = database.execute("SELECT coalesce(max(version), 0) FROM migrations").fetchall()
    if version > len(MIGRATIONS):
        raise BarometerError(
            f"{path}: has format version {version}, and this release reads up to "
            f"{len(MIGRATIONS)}. Upgrade Barometer to open it."
        )
    return int(version)


def migrate(database: "DuckDBPyConnection", path: Path) -> None:
    """Apply each missing step in a transaction of its own. Running it again does nothing."""
    done = stored_version(database, path)
    for version, step in enumerate(MIGRATIONS[done:], done + 1):
        database.begin()
        database.execute("CREATE TABLE IF NOT EXISTS migrations (version INTEGER NOT NULL)")
        database.execute(step)
        database.execute(f"INSERT INTO migrations VALUES ({version})")
        database.commit()
