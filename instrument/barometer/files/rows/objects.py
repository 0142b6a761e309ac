"""Rows that name their own cells: JSON Lines, a JSON array, or mappings in memory."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from barometer.errors import BarometerError
from barometer.files.rows.header import Wanted, fold, unread
from barometer.files.rows.row import Row, Rows, quoted

BETWEEN_RECORDS = r"(?:[\s,\ufeff\x1e]++|(?://|#)[^\n]*+)*+"
_GAP = re.compile(BETWEEN_RECORDS)
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


def object_rows(
    records: Iterable[tuple[int, object]], source: str, unit: str, wanted: Wanted
) -> Rows:
    """The columns are those that any record has; a record may leave some out."""
    folded = cache(lambda key: fold(str(key)))
    headers: dict[str, str] = {}
    numbered = []
    for position, record in records:
        if not isinstance(record, Mapping):
            raise BarometerError(
                f'{source}, {unit} {position}: must be an object, such as {{"name": "value"}}, '
                f"not {quoted(record)}."
            )
        cells = {folded(key): value for key, value in record.items()}
        if len(cells) < len(record):
            raise BarometerError(
                f"{source}, {unit} {position}: has one key twice, in different spellings."
            )
        if not cells.keys() <= headers.keys():
            headers = {folded(key): str(key) for key in record} | headers
        numbered.append((position, cells))
    if not numbered:
        raise BarometerError(f"{source}: holds no rows.")
    names, keys = list(headers.values()), list(headers)
    found = wanted.locate(names, source)
    ours = [(name, keys[at]) for name, at in found.items()]
    rows = [
        Row(source, unit, position, {name: plain(cells[key]) for name, key in ours if key in cells})
        for position, cells in numbered
    ]
    return Rows(source, tuple(found), unread(names, found), rows)


def plain(value: Any) -> Any:
    """A cell as a JSON value. NaN and pandas' missing values are empty cells."""
    if isinstance(value, str):
        # Half a character, left where a reply was cut, could never be written out again.
        return value if value.isascii() else _LONE_SURROGATE.sub("\ufffd", value)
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
        seen = set()
        for key, _ in pairs:
            if key in seen:
                raise ValueError(f"the key {quoted(key)} appears twice")
            seen.add(key)
    return record
