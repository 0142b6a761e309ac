"""What can be downloaded: each table, and a wave's records as a workspace in one archive."""

import io
import json
import zipfile
from collections.abc import Callable, Mapping
from copy import copy
from pathlib import Path

from barometer.errors import BarometerError
from barometer.tables import Column, Row, Table
from barometer.tables.formats import to_csv, to_json

_REVISION = Column("revision", "Revision", "integer")


def table_files(
    table: Table, about: Mapping[str, object], revision: Callable[[Row], int | None] | None
) -> dict[str, bytes]:
    """By suffix. `about` is added to the JSON, and each row's `revision` to the CSV."""
    stamped = copy(table)
    if revision and all(column.key != _REVISION.key for column in table.columns):
        stamped.columns = [*table.columns, _REVISION]
        stamped.rows = [row | {_REVISION.key: revision(row)} for row in table.rows]
    texts = {"csv": to_csv(stamped), "json": to_json(table)}
    if about:
        texts["json"] = f"{json.dumps(about)[:-1]}, {texts['json'][1:]}"
    return {suffix: text.encode(errors="replace") for suffix, text in texts.items()}


def archive(files: Mapping[str, Path | bytes], readme: str) -> bytes:
    content = {"README.txt": readme.encode(errors="replace")}
    content |= {name: read(files[name]) for name in sorted(files)}
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as zipped:
        for name, data in content.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            zipped.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return out.getvalue()


def read(file: Path | bytes) -> bytes:
    if isinstance(file, bytes):
        return file
    try:
        return file.read_bytes()
    except OSError as error:
        raise BarometerError(
            f"{file}: cannot be read: {error.strerror}. Restore it from a copy."
        ) from error
