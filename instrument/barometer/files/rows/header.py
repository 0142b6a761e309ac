"""Matching the headers that a file has to the columns that we want."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from barometer.errors import BarometerError, suggest
from barometer.files.rows.row import FileRows, quoted
from barometer.files.text import trim

_GAPS = re.compile(r"[\s_\-]+")
_LONGEST_HEADER = 200
OWN = "="


@lru_cache(maxsize=4096)
def fold(header: str) -> str:
    """Headers match whatever their letter case, spaces, hyphens and underscores."""
    plain = unicodedata.normalize("NFKC", trim(header[:_LONGEST_HEADER]))
    return _GAPS.sub("", plain.casefold()).strip("#*:")


class Wanted:
    """The columns that a caller asks for, and the headers that each may go by.

    A header that `also` accepts is read too, under the name `OWN + header`.
    """

    def __init__(
        self,
        required: Sequence[str],
        optional: Sequence[str],
        rename: Mapping[str, str],
        aliases: Mapping[str, Sequence[str]],
        also: Callable[[str], bool] = lambda header: False,
    ) -> None:
        names = [*required, *optional]
        if unknown := [name for name in rename if name not in names]:
            raise BarometerError(
                f"There is no column '{unknown[0]}' to map. {suggest(unknown[0], names)}"
            )
        # A header that the user named must be there, and serves no column but the one named.
        self._required = [name for name in names if name in required or name in rename]
        self._rename, self._also = rename, also
        claimed = {fold(header) for header in rename.values()}
        self._spellings = {
            name: [fold(rename[name])]
            if name in rename
            else [each for each in map(fold, (name, *aliases.get(name, ()))) if each not in claimed]
            for name in names
        }

    def rank(self, cells: Sequence[str], line: int) -> tuple[int, int, int, int]:
        """The header is the first line that names the most wanted columns."""
        folded = {fold(cell) for cell in cells} - {""}
        named = sum(not folded.isdisjoint(each) for each in self._spellings.values())
        named += any(self._also(trim(cell)) for cell in cells) and len(folded) > 1
        return named, min(len(folded), 2), -line, len(folded)

    def locate(self, headers: Sequence[str], place: str, whole: bool = True) -> dict[str, int]:
        """The index of each column found, by our name. A `whole` table has the required ones."""
        own = [(OWN + trim(each), at) for at, each in enumerate(headers) if self._also(trim(each))]
        found = dict(own)
        if twice := [headers[at] for name, at in own if found[name] != at]:
            raise _twice(twice[0], place)
        folded = ["" if OWN + trim(header) in found else fold(header) for header in headers]
        for name, spellings in self._spellings.items():
            if spelling := next((each for each in spellings if each in folded), None):
                found[name] = folded.index(spelling)
                if folded.count(spelling) > 1:
                    raise _twice(headers[found[name]], place)
        for name in self._required:
            if whole and name not in found:
                raise self._missing(name, headers, found, place)
        return found

    def _missing(
        self, name: str, headers: Sequence[str], found: Mapping[str, int], place: str
    ) -> "MissingColumn":
        wanted = self._rename.get(name, name)
        spare = {fold(header): header for header in unread(headers, found)}
        near = difflib.get_close_matches(fold(wanted), spare, 1, 0.75)
        near = near or [each for each in spare if fold(wanted) in each]
        present = [quoted(header, 30) for header in unread(headers, {})]
        return MissingColumn(
            f"{place}: has no column '{wanted}'. "
            + (f"Is it {quoted(spare[near[0]])}? " if near else "")
            + f"It needs {', '.join(self._rename.get(each, each) for each in self._required)}, "
            + f"and has {', '.join(present[:12]) or 'none'}{', …' * (len(present) > 12)}.",
            name,
            sum(each in found for each in self._required) / len(self._required),
        )


# Reads one table, as often as is needed, for whichever columns are wanted.
Opener = Callable[[Wanted], FileRows]


def _twice(header: str, place: str) -> BarometerError:
    return BarometerError(
        f"{place}: two columns are headed {quoted(header)}. Rename or remove one."
    )


class MissingColumn(BarometerError):
    """A caller that lets users map columns can catch this and say how."""

    def __init__(self, message: str, name: str, share_found: float = 0) -> None:
        super().__init__(message)
        self.name = name
        # Of the required columns.
        self.share_found = share_found


def unread(headers: Sequence[str], found: Mapping[str, int]) -> tuple[str, ...]:
    taken = set(found.values())
    return tuple(trim(each) for at, each in enumerate(headers) if at not in taken and trim(each))
