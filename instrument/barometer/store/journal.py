"""The append-only file that a collector writes.

DuckDB's writer locks out every reader, so attempts land here first and are folded in later.
"""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from barometer.errors import BarometerError
from barometer.files.versioned import check_format
from barometer.store.attempt import Attempt

JOURNAL_FORMAT = "barometer-journal/1"


class JournalWriter:
    def __init__(self, path: Path) -> None:
        self._file = path.open("a+b", buffering=0)
        self._unsynced = False
        self._drop_torn_line()
        if self._file.seek(0, os.SEEK_END) == 0:
            self._write({"format": JOURNAL_FORMAT})

    def append(self, attempt: Attempt) -> None:
        """Safe from a killed process on return, and from a power cut after `sync`."""
        self._write(attempt.to_json())

    def sync(self) -> None:
        if self._unsynced:
            os.fsync(self._file.fileno())
            self._unsynced = False

    def close(self) -> None:
        with self._file:
            self.sync()

    def _write(self, row: object) -> None:
        line = memoryview(json.dumps(row).encode() + b"\n")
        self._unsynced = True
        try:
            while line:
                line = line[self._file.write(line) :]
        except OSError:
            self._drop_torn_line()
            raise

    def _drop_torn_line(self) -> None:
        end = self._file.seek(0, os.SEEK_END)
        while end:
            start = self._file.seek(max(0, end - 65536))
            end = start + self._file.read(end - start).rfind(b"\n") + 1
            if end > start:
                break
        self._file.truncate(end)


def read_journal(path: Path) -> Iterator[Attempt]:
    """Each attempt once. A paid one is first written as lost, which stands until it ends."""
    try:
        file = path.open("rb")
    except FileNotFoundError:
        return
    unfinished: dict[str, Attempt] = {}
    with file:
        for number, line in enumerate(file, 1):
            if not line.endswith(b"\n"):
                break
            try:
                if number == 1:
                    check_format(json.loads(line)["format"], JOURNAL_FORMAT, path)
                    continue
                attempt = Attempt.from_json(json.loads(line))
            except (ValueError, TypeError, KeyError) as error:
                raise BarometerError(
                    f"{path}, line {number}: is damaged. Keep a copy of the file and remove that "
                    "line; its request will be asked again."
                ) from error
            if attempt.outcome == "lost":
                unfinished[attempt.id] = attempt
            else:
                unfinished.pop(attempt.id, None)
                yield attempt
    yield from unfinished.values()
