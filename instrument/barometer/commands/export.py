"""`export`: a wave's records in a form that other tools read, and that `import` reads back."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from barometer.errors import BarometerError
from barometer.files.writing import changing, copy_within, settle, write_json, write_text
from barometer.records import WaveData
from barometer.store import Ledger, Store
from barometer.store.attempt import COLUMNS
from barometer.store.database import RECORDS_FORMAT, Columns
from barometer.store.interchange import write_rows
from barometer.store.readings import READING_COLUMNS, READINGS_FORMAT, reading_row
from barometer.study import get_study
from barometer.tables import Column, Table
from barometer.tables.formats import to_csv
from barometer.wave.loading import assemble, find_revision
from barometer.wave.overrides import OVERRIDES
from barometer.wave.publishing import records_hash
from barometer.wave.sealing import CHECKSUMS, add_checksums, read_checksums, require_intact
from barometer.wave.workspace import Wave

EXPORT = "export.json"
EXPORT_FORMAT = "barometer-export/1"

_READINGS: Columns = {
    **{name: COLUMNS[name] for name in ("model", "stage", "labels")},
    **READING_COLUMNS,
    "reader_version": ("VARCHAR", "The version of the reader that gave the class."),
}
_TYPES = {"integer": "BIGINT", "number": "DOUBLE", "signed": "DOUBLE", "text": "VARCHAR"}


def export(wave: Wave, folder: Path, file_format: str) -> int:
    """Returns the number of attempts. An unfinished wave exports what it has."""
    settle(folder)
    if any(folder.glob("[!.]*")) and not (folder / EXPORT).exists():
        raise BarometerError(f"{folder}: holds other files. Export into a new or empty folder.")
    with changing(folder) as copy:
        # Nothing of an earlier export may stay, to be imported with this one.
        for name in (*read_checksums(copy), CHECKSUMS):
            (copy / name).unlink(missing_ok=True)
        return _write(wave, copy, file_format)


def _write(wave: Wave, folder: Path, file_format: str) -> int:
    store, stored = Store(wave.folder), find_revision(wave)
    sealed = [wave.folder / name for name in read_checksums(wave.folder)]
    require_intact(wave.folder, sealed)
    attempts = list(store.attempts())
    data = assemble(wave, Ledger(attempts), stored.readings() if stored else None)
    study = get_study(data.frozen.study)
    reader = stored.revision.reader_version if stored else study.reader_version
    labels = {attempt.key: attempt.labels for attempt in attempts}
    files: dict[str, tuple[Columns, Iterable[dict[str, Any]], str]] = {
        "attempts": (COLUMNS, (attempt.to_json() for attempt in attempts), RECORDS_FORMAT),
        "readings": (_READINGS, _readings(data, labels, reader), READINGS_FORMAT),
    }
    if answers := study.answers(data):
        columns = {each.key: (_TYPES[each.kind], each.label) for each in answers.columns}
        files["answers"] = (columns, answers.rows, "barometer-answers/1")
    about = {
        "format": EXPORT_FORMAT,
        "wave": wave.name,
        "attempts_file": f"attempts.{file_format}",
        "attempts": len(attempts),
        "records_hash": records_hash(attempts),
        "reader_version": reader,
        "complete": data.complete,
    }
    write_json(folder / EXPORT, about)
    written = [folder / EXPORT, folder / "dictionary.csv"]
    for name, (columns, rows, format_name) in files.items():
        written.append(folder / f"{name}.{file_format}")
        write_rows(written[-1], columns, rows, format_name)
    dictionary = _dictionary({f"{name}.{file_format}": files[name][0] for name in files})
    write_text(folder / "dictionary.csv", to_csv(dictionary))
    for path in {wave.frozen_file, wave.settings_file, wave.folder / OVERRIDES, *sealed}:
        if path.exists() and path != store.parquet:
            written.append(copy_within(path, wave.folder, folder))
    add_checksums(folder, written)
    return len(attempts)


def _readings(data: WaveData, labels: dict[str, str], reader: str) -> Iterator[dict[str, Any]]:
    for seen in data.observations:
        reply = seen.reply
        asked = {"model": reply.model, "stage": reply.stage, "labels": labels[reply.key]}
        yield asked | reading_row(reply.key, seen.reading) | {"reader_version": reader}


def _dictionary(files: dict[str, Columns]) -> Table:
    keys = ("file", "column", "type", "meaning")
    rows = [
        dict(zip(keys, (file, name, *about), strict=True))
        for file, columns in files.items()
        for name, about in columns.items()
    ]
    return Table("dictionary", "Data dictionary", [Column(key, key) for key in keys], rows)
