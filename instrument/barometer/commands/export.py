"""`export`: a wave's records in a form that other tools read, and that `import` reads back."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from barometer.errors import BarometerError
from barometer.files.versioned import read_versioned
from barometer.files.writing import (
    changing,
    copy_within,
    settle,
    write_files,
    write_json,
    write_text,
)
from barometer.records import WaveData
from barometer.store import Attempt, Ledger, Store
from barometer.store.attempt import COLUMNS
from barometer.store.database import RECORDS_FORMAT, Columns
from barometer.store.interchange import read_attempts, write_rows
from barometer.store.readings import READING_COLUMNS, READINGS_FORMAT, reading_row
from barometer.store.withholding import holds_an_error, public_form, records_hash
from barometer.study import get_study
from barometer.tables import Column, Table
from barometer.tables.formats import to_csv
from barometer.wave.loading import assemble, find_revision
from barometer.wave.overrides import OVERRIDES
from barometer.wave.public_settings import public_settings
from barometer.wave.sealing import (
    CHECKSUMS,
    add_checksums,
    is_sealed,
    read_checksums,
    require_intact,
)
from barometer.wave.workspace import Wave
from barometer.wording import count

EXPORT = "export.json"
EXPORT_FORMAT = "barometer-export/1"

_READINGS: Columns = {
    **{name: COLUMNS[name] for name in ("model", "stage", "labels")},
    **READING_COLUMNS,
    "reader_version": ("VARCHAR", "The version of the reader that gave the class."),
}
_TYPES = {"integer": "BIGINT", "number": "DOUBLE", "signed": "DOUBLE", "text": "VARCHAR"}


def export(wave: Wave, folder: Path, file_format: str, *, private: bool = False) -> int:
    """Returns the number of attempts. An unfinished wave exports what it has.

    An export is fit to publish, unless `private` adds services' errors and the whole wave.toml.
    """
    settle(folder)
    if any(folder.glob("[!.]*")) and not (folder / EXPORT).exists():
        raise BarometerError(f"{folder}: holds other files. Export into a new or empty folder.")
    # Read before the attempts, so that a batch that ends meanwhile is in one or the other.
    under_way = {} if is_sealed(wave) else _under_way(wave)
    attempts = list(Store(wave.folder).attempts())
    attempts = attempts if private else list(map(public_form, attempts))
    if (folder / EXPORT).exists():
        _require_replaceable(folder, wave, attempts)
    with changing(folder) as copy:
        # Nothing of an earlier export may stay, to be imported with this one.
        for name in (*read_checksums(copy), CHECKSUMS):
            (copy / name).unlink(missing_ok=True)
        write_files(copy, (extras := under_way | _settings(wave, private)).items())
        written = _write(wave, attempts, copy, file_format)
        add_checksums(copy, [*written, *map(copy.joinpath, extras)])
    return len(attempts)


def _require_replaceable(folder: Path, wave: Wave, attempts: list[Attempt]) -> None:
    """An export is replaced only by one of the same wave that holds all that it held."""
    about = read_versioned(folder / EXPORT, EXPORT_FORMAT)
    advice = "Export into another folder, or delete this one first."
    if about.get("wave") != wave.name:
        raise BarometerError(f"{folder}: holds an export of '{about.get('wave')}'. {advice}")
    held = {attempt.id: attempt for attempt in attempts}
    try:
        earlier = list(read_attempts(folder / Path(str(about.get("attempts_file"))).name))
    except (BarometerError, OSError):
        # Nothing can be imported from a damaged export, and exporting again is its remedy.
        return
    if lacking := [each for each in earlier if each.id not in held]:
        raise BarometerError(
            f"{folder}: holds {count(len(lacking), 'attempt')} that this '{wave.name}' lacks, so "
            f"it is another wave's export, or another machine's. {advice}"
        )
    whole = {each.id for each in Store(wave.folder).attempts() if not each.is_withheld}
    if any(holds_an_error(each) and each.id not in whole for each in earlier):
        raise BarometerError(f"{folder}: holds services' errors that this wave lacks. {advice}")


def _under_way(wave: Wave) -> dict[str, bytes]:
    """The cost cap and the open batches, without which a request could be paid for twice."""
    found = {}
    for path in (wave.folder / "cap.json", *wave.folder.glob("batch-*.json")):
        with suppress(FileNotFoundError):
            found[path.name] = path.read_bytes()
    return found


def _settings(wave: Wave, private: bool) -> dict[str, bytes]:
    if not (path := wave.settings_file).exists():
        return {}
    return {path.name: path.read_bytes() if private else public_settings(wave).encode()}


def _write(wave: Wave, attempts: list[Attempt], folder: Path, file_format: str) -> list[Path]:
    store, stored = Store(wave.folder), find_revision(wave)
    sealed = [wave.folder / name for name in read_checksums(wave.folder)]
    require_intact(wave.folder, sealed)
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
    for path in {wave.frozen_file, wave.folder / OVERRIDES, *sealed}:
        if path.exists() and path != store.parquet:
            written.append(copy_within(path, wave.folder, folder))
    return written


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
