"""Rows that name their own cells: JSON Lines, a JSON array, or mappings in memory."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from sys import intern
from typing import Any

from barometer.errors import BarometerError
from barometer.files.rows.header import Wanted, fold, unread
from barometer.files.rows.row import FileRow, FileRows, quoted

_GAP = re.compile(r"[\s,\ufeff]*")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


def object_rows(
    records: Iterable[tuple[int, object]], source: str, unit: str, wanted: Wanted
) -> FileRows:
    """The columns are those that any record has; a record may leave some out."""
    shapes: dict[tuple[Any, ...], list[tuple[str, Any]]] = {}
    rows = []
    for position, record in records:
        if not isinstance(record, Mapping):
            raise BarometerError(
                f'{source}, {unit} {position}: must be an object, such as {{"name": "value"}}, '
                f"not {quoted(record)}."
            )
        if (keys := tuple(record)) not in shapes:
            found = wanted.locate([*map(str, keys)], f"{source}, {unit} {position}", whole=False)
            shapes[keys] = [(name, keys[at]) for name, at in found.items()]
        rows.append(
            FileRow(source, unit, position, {n: plain(record[key]) for n, key in shapes[keys]})
        )
    if not rows:
        raise BarometerError(f"{source}: holds no rows.")
    headers = [*{fold(str(key)): str(key) for keys in shapes for key in keys}.values()]
    found = wanted.locate(headers, source)
    return FileRows(source, tuple(found), unread(headers, found), rows)


def plain(value: Any) -> Any:
    """A cell as a JSON value. NaN and pandas' missing values are empty cells."""
    if isinstance(value, str):
        # Half a character, left where a reply was cut, could never be written out again.
        return intern(str(value)) if value.isascii() else _LONE_SURROGATE.sub("\ufffd", value)
    if value is None or type(value) in (int, bool, list, dict):
        return value
    if isinstance(value, float):
        return None if value != value else float(value)
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, tuple):
        return list(value)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return plain(value.tolist()) if hasattr(value, "tolist") else str(value)


def json_records(text: str, source: str) -> Iterator[tuple[int, object, str]]:
    """Each value of JSON Lines or of one array: its first line, the value, and it as written."""
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats, strict=False)
    text = text.rstrip()
    at = _skip(text, 0)
    if text.startswith("[", at) and text.endswith("]"):
        text, at = text[:-1], _skip(text, at + 1)
    line, counted = 1, 0
    while at < len(text):
        line, counted = line + text.count("\n", counted, at), at
        try:
            value, end = decoder.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", str(error)).removesuffix(" at").removesuffix(" starting")
            raise BarometerError(
                f"{source}, line {line}: not valid JSON ({cause[:100]}). Write one whole object "
                "on each line, with straight double quotes around keys and text."
            ) from error
        yield line, value, text[at:end]
        at = _skip(text, end)


def _skip(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {quoted(key)} appears twice")
    return record
