"""The three places where a wave's attempts can be, read as one."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import filelock

from barometer.errors import BarometerError
from barometer.store import database
from barometer.store.attempt import COLUMNS, Attempt
from barometer.store.journal import JournalWriter, read_journal
from barometer.store.ledger import LEDGER_COLUMNS, Ledger
from barometer.store.withholding import MAY_HOLD_AN_ERROR, holds_an_error, public_form

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class Store:
    """The journal (just collected), DuckDB (folded in) and Parquet (finished and portable)."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.journal = folder / "journal.jsonl"
        self.database = folder / "records.duckdb"
        self.parquet = folder / "records.parquet"

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """The right to write. The system takes it back when its holder dies, however it dies."""
        lock = filelock.FileLock(self.folder / ".writer.lock")
        try:
            lock.acquire(timeout=0)
        except filelock.Timeout as error:
            raise BarometerError(
                f"{self.folder}: another collector is already working on this wave. Wait for it "
                f"or stop it; `barometer status {self.folder.name}` shows its progress."
            ) from error
        try:
            yield
        finally:
            lock.release()

    def ledger(self) -> Ledger:
        ledger = Ledger(self.attempts(LEDGER_COLUMNS))
        if any(reply.refusal for reply in ledger.replies.values()):
            # Only its body shows whether a refusal is the model's, or an error's private words.
            return Ledger(self.attempts((*LEDGER_COLUMNS, "raw")))
        return ledger

    def attempts(self, columns: Sequence[str] = tuple(COLUMNS)) -> Iterator[Attempt]:
        """Every attempt once, whole if any copy is. Safe while a collector runs or folds."""
        seen: set[str] = set()
        whole = cache(self._whole_errors)
        for _, attempts in self.sources(columns):
            for attempt in attempts:
                if attempt.id not in seen:
                    seen.add(attempt.id)
                    yield (
                        whole().get(attempt.original_hash, attempt)
                        if attempt.is_withheld
                        else attempt
                    )

    def sources(
        self, columns: Sequence[str] = tuple(COLUMNS)
    ) -> Iterator[tuple[Path, Iterator[Attempt]]]:
        # The journal comes first: what leaves it meanwhile is in the database by the time we look.
        yield self.journal, read_journal(self.journal)
        if self.parquet.exists():
            yield self.parquet, read_parquet(self.parquet, columns)
        if self.database.exists():
            yield self.database, self._read_database(columns)

    @contextmanager
    def appending(self) -> Iterator[JournalWriter]:
        with closing(JournalWriter(self.journal)) as journal:
            yield journal

    def add(self, attempts: Iterable[Attempt] = ()) -> int:
        """Fold in the journal, then add and count what is new. Call it within `exclusive`."""
        with database.visiting(self.database, write=True) as connection:
            portable = read_parquet(self.parquet) if self.parquet.exists() else iter(())
            database.insert(connection, chain(portable, read_journal(self.journal)))
            added = database.insert(connection, attempts)
            # Until a checkpoint the rows are only in the log, which a copy of the file would miss.
            connection.execute("CHECKPOINT")
        self.journal.unlink(missing_ok=True)
        return added

    def prepare(self) -> None:
        """Make the database ahead of need. If that fails, folding will fail too and say why."""
        with suppress(BarometerError, OSError), database.visiting(self.database):
            pass

    def fold(self) -> None:
        if self.journal.exists():
            self.add()

    def write_parquet(self) -> None:
        """Write the copy that is committed and published. Call it within `exclusive`."""
        # An older copy may be the only place that holds its errors.
        if self.journal.exists() or self.parquet.exists():
            self.add()
        with database.visiting(self.database) as connection:
            errors = _errors(connection, "attempts")
            database.write_attempts(connection, map(public_form, errors), self.parquet)

    def parquet_shows_errors(self) -> bool:
        """True only of a copy that release 0.1.0 wrote."""
        with database.in_memory(self.parquet) as connection:
            return bool(_errors(connection, database.parquet_source(connection, self.parquet)))

    def _whole_errors(self) -> dict[str, Attempt]:
        """By the hash of their content, so that an altered one stands in for nothing."""
        if not self.database.exists():
            return {}
        with database.visiting(self.database) as connection:
            return {each.content_hash(): each for each in _errors(connection, "attempts")}

    def _read_database(self, columns: Sequence[str]) -> Iterator[Attempt]:
        with database.visiting(self.database) as connection:
            yield from database.select(connection, "attempts", columns)


def _errors(connection: "DuckDBPyConnection", source: str) -> list[Attempt]:
    likely = database.select(connection, f"{source} WHERE {MAY_HOLD_AN_ERROR}")
    return list(filter(holds_an_error, likely))


def read_parquet(path: Path, columns: Sequence[str] = tuple(COLUMNS)) -> Iterator[Attempt]:
    with database.in_memory(path) as connection:
        yield from database.select(connection, database.parquet_source(connection, path), columns)
