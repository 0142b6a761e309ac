"""A TOML table that pydantic checks, with errors that name the file, the key and the remedy."""

import difflib
import tomllib
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from barometer.errors import BarometerError, suggest
from barometer.files import validation
from barometer.files.text import MEGABYTE, read_text


class Settings:
    """Ask for every key you know, then call `finish`: whatever is left over is a mistake.

    Keys match in any letter case, with hyphens or underscores. A getter without a default
    requires its key.
    """

    def __init__(self, values: Mapping[str, Any], place: str) -> None:
        self.place = place
        self.written = dict(values)
        self._values: dict[str, Any] = {}
        self._known: set[str] = set()
        for key, value in values.items():
            folded = fold_key(key)
            if folded in self._values:
                raise self.error(key, "is set twice, in different spellings")
            self._values[folded] = value

    @classmethod
    def load(cls, path: Path) -> "Settings":
        text = read_text(path, 5 * MEGABYTE)
        try:
            return cls(tomllib.loads(text), str(path))
        except (ValueError, RecursionError) as error:
            # The line is never echoed: it may hold a key.
            raise BarometerError(
                f"{path}: not valid TOML: {error}. Set each key once, as key = value, with plain "
                'spaces. Write values like "text" (straight quotes), "folder/file" (forward '
                "slashes), 0.7 (a decimal point) and true (lower case)."
            ) from error

    def error(self, key: str, problem: str) -> BarometerError:
        stop = "" if problem.endswith((".", "?")) else "."
        return BarometerError(f"{self.place}: '{key}' {problem}{stop}")

    def has(self, key: str) -> bool:
        self._known.add(key)
        return key in self._values

    def value(self, key: str, default: Any = None) -> Any:
        if self.has(key):
            return self._values[key]
        if default is not None:
            return default
        near = difflib.get_close_matches(key, self._values.keys() - self._known, 1, 0.7)
        if near:
            raise self.error(near[0], f"is not a setting. Did you mean '{key}'?")
        raise self.error(key, "is required")

    def checked(self, key: str, kind: Any, wanted: str, default: Any = None) -> Any:
        """The value as pydantic validates it against `kind`; or else "'key' must be `wanted`"."""
        try:
            return validation.validate(kind, self.value(key, default))
        except validation.Invalid:
            # Pydantic's own error would repeat the value, which may be a secret.
            raise self.error(key, f"must be {wanted}") from None

    def text(self, key: str, default: str | None = None) -> str:
        kind = validation.AnyText if default == "" else validation.Text
        return str(self._quoting(key, kind, "some text in quotes", default))

    def optional_text(self, key: str) -> str | None:
        return self.text(key) if self.has(key) else None

    def choice(self, key: str, choices: Collection[str], default: str | None = None) -> str:
        return self._match(key, self.text(key, default), choices)

    def texts(self, key: str, default: Sequence[str] | None = None) -> list[str]:
        wanted = 'a list of texts, such as ["a", "b"]'
        return self._distinct(key, self._quoting(key, validation.Texts, wanted, default))

    def choices(
        self, key: str, choices: Collection[str], default: Sequence[str] | None = None
    ) -> list[str]:
        given = self.texts(key, default)
        return self._distinct(key, [self._match(key, value, choices) for value in given])

    def integer(
        self, key: str, default: int | None = None, *, low: int = 0, high: int = 2**31 - 1
    ) -> int:
        wanted = f"a whole number from {low} to {high:,}"
        return int(self._numeric(key, validation.whole_number(low, high), wanted, default))

    def number(
        self, key: str, default: float | None = None, *, low: float = 0, high: float = 1e9
    ) -> float:
        wanted = f"a number from {low:g} to {high:,.0f}"
        return float(self._numeric(key, validation.number(low, high), wanted, default))

    def flag(self, key: str, default: bool | None = None) -> bool:
        return bool(self._quoting(key, validation.Flag, "true or false, without quotes", default))

    def table(self, key: str) -> "Settings":
        """A nested table, empty if absent. Its `written` holds the keys as they were spelt."""
        wanted = f"a table, such as {key} = {{ name = value }}"
        return Settings(self.checked(key, validation.Table, wanted, {}), f"{self.place}, {key}")

    def tables(self, key: str) -> list["Settings"]:
        """The `[[key]]` sections, none if absent."""
        wanted = f"written as [[{key}]] sections, in double brackets"
        return [
            Settings(value, f"{self.place}, {key} {number}")
            for number, value in enumerate(self.checked(key, validation.Tables, wanted, []), 1)
        ]

    def finish(self) -> None:
        if unknown := [key for key in self._values if key not in self._known]:
            raise self.error(unknown[0], f"is not a setting. {suggest(unknown[0], self._known)}")

    def _quoting(self, key: str, kind: Any, wanted: str, default: Any) -> Any:
        return self.checked(key, kind, f"{wanted}, not {self.value(key, default)!r}", default)

    def _numeric(self, key: str, kind: Any, wanted: str, default: float | None) -> Any:
        is_quoted = isinstance(self.value(key, default), str)
        return self._quoting(
            key, kind, f"{wanted}, without quotes" if is_quoted else wanted, default
        )

    def _match(self, key: str, value: str, choices: Collection[str]) -> str:
        if value in choices:
            return value
        for choice in choices:
            if choice.casefold() == value.casefold():
                return choice
        raise self.error(key, f"cannot be '{value}'. {suggest(value, choices)}")

    def _distinct(self, key: str, values: list[str]) -> list[str]:
        seen: set[str] = set()
        for value in values:
            if value in seen:
                raise self.error(key, f"lists '{value}' twice")
            seen.add(value)
        return values


def fold_key(key: str) -> str:
    return key.strip().casefold().replace("-", "_")
