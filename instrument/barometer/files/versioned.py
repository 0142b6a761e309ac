"""Stored JSON files, which all carry a format version."""

import json
from pathlib import Path
from typing import Any

from barometer.errors import BarometerError
from barometer.files.text import MEGABYTE, read_text


def read_versioned(path: Path, expected: str) -> dict[str, Any]:
    try:
        data = json.loads(read_text(path, 1000 * MEGABYTE))
    except (ValueError, RecursionError) as error:
        raise BarometerError(f"{path}: is damaged ({error}). Restore it from a copy.") from error
    check_format(data.get("format") if isinstance(data, dict) else None, expected, path)
    return dict(data)


def check_format(found: object, expected: str, path: Path) -> None:
    if found == expected:
        return
    if isinstance(found, str) and found.partition("/")[0] == expected.partition("/")[0]:
        raise BarometerError(
            f"{path}: has the format {found}, and this release reads {expected}. "
            "Upgrade Barometer to open it."
        )
    raise BarometerError(f"{path}: is not a {expected} file.")
