"""Stored JSON files, which all carry a format version."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from barometer.errors import BarometerError
from barometer.files.text import MEGABYTE, read_bytes
from barometer.files.validation import Invalid, validate

Stored = TypeVar("Stored")


def read_versioned(
    path: Path, expected: str, parse: Callable[[bytes], Any] = json.loads
) -> dict[str, Any]:
    try:
        data = parse(read_bytes(path, 1000 * MEGABYTE))
    except (ValueError, RecursionError) as error:
        raise BarometerError(f"{path}: is damaged ({error}). Restore it from a copy.") from error
    check_format(data.get("format") if isinstance(data, dict) else None, expected, path)
    return dict(data)


def validated(kind: type[Stored], data: object, path: Path) -> Stored:
    """Stored JSON as a dataclass, with every field's type checked. Unknown keys are passed over."""
    try:
        value: Stored = validate(kind, data)
    except Invalid as error:
        raise BarometerError(
            f"{path}: is damaged at {error.place} ({error.problem}). Restore it from a copy."
        ) from error
    return value


def check_format(found: object, expected: str, path: Path) -> None:
    if found == expected:
        return
    if isinstance(found, str) and found.partition("/")[0] == expected.partition("/")[0]:
        raise BarometerError(
            f"{path}: has the format {found}, and this release reads {expected}. "
            "Upgrade Barometer to open it."
        )
    raise BarometerError(f"{path}: is not a {expected} file.")
