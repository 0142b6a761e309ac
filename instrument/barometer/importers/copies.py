"""Tables that only repeat another, and would otherwise count as extra runs."""

from collections.abc import Sequence
from functools import cache

from barometer.files.rows import FileRows, Skipped
from barometer.files.rows.header import OWN, fold
from barometer.files.rows.row import cell_text
from barometer.importers.mapping import Part

COPY = "a copy of rows in "
_Cells = list[tuple[str, ...]]


def without_copies(parts: Sequence[Part]) -> tuple[list[Part], list[Skipped]]:
    """A table is a copy if another has the same rows, in order, for each model and condition.

    That covers a file saved again in another format, and one that a larger file was joined from.
    A column that we do not read, such as a time or a seed, is enough to tell two runs apart.
    """
    if len(parts) < 2:
        return list(parts), []

    @cache
    def cells(at: int) -> dict[tuple[str, str], _Cells]:
        return _by_cell(parts[at].rows)

    def is_within(copy: int, original: int) -> bool:
        if not groups[copy] <= groups[original]:
            return False
        if any(cells(original)[group] != rows for group, rows in cells(copy).items()):
            return False
        return _unread_cells(parts[copy], parts[original]) <= _unread_cells(
            parts[original], parts[copy]
        )

    groups = [{*zip(*map(part.rows.texts, ("model", "condition")), strict=True)} for part in parts]
    kept: list[int] = []
    skipped = []
    # The largest is kept; of equals, the shortest name, since "x (1).csv" is the copy of "x.csv".
    ranks = [(-len(part.rows), len(part.rows.source)) for part in parts]
    for at in sorted(range(len(parts)), key=ranks.__getitem__):
        original = next((parts[each] for each in kept if is_within(at, each)), None)
        if original is None:
            kept.append(at)
        else:
            skipped.append(Skipped(parts[at].rows.source, COPY, original.rows.source))
    return [parts[at] for at in sorted(kept)], skipped


def _by_cell(rows: FileRows) -> dict[tuple[str, str], _Cells]:
    names = sorted(rows.columns)
    found: dict[tuple[str, str], _Cells] = {}
    for row in rows:
        values = tuple([cell_text(row.cells.get(name)) for name in names])
        found.setdefault((row.text("model"), row.text("condition")), []).append(values)
    return found


def _unread_cells(part: Part, other: Part) -> set[tuple[str, ...]]:
    """Its values in the unread columns that both tables have."""
    shared = {*map(fold, part.rows.others)} & {*map(fold, other.rows.others)}
    if not shared:
        return set()
    names = [OWN + each for each in sorted(part.rows.others, key=fold) if fold(each) in shared]
    return {tuple([cell_text(row.value(name)) for name in names]) for row in part.spare}
