"""Where two reports differ, with results kept apart from presentation."""

import math
import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from typing import Any, Literal, NamedTuple

from barometer.tables.model import Report, Row, Table

# Another machine's arithmetic can differ in the last digits.
_TOLERANCE = 1e-9
_VALUE_WIDTH = 200
# Columns and meta keys whose names end so put into words what other cells hold.
_PROSE = re.compile(
    r"(.*_)?(says|sentence|meaning|notes?|reason|cautions|detail|label|reading|statement|what"
    r"|headline|plain|provisional|told_by|methods)"
)
_NUMBER = re.compile(
    r"(?<![\w:./-])([<>+−-]?\d+([.,]\d+)*%?|none|one|two|three|four|five|six|seven|eight|nine|ten)"
    r"(?![\w-]|[:.]\w)",
    re.IGNORECASE,
)


class Difference(NamedTuple):
    # A "result" is a number, class or verdict. "quoted" is a number within unchanged words.
    kind: Literal["result", "quoted", "wording", "added"]
    text: str
    # For what was added: its table, or "meta", and then its key unless the whole table is new.
    place: tuple[str, ...] = ()

    @property
    def changes_result(self) -> bool:
        return self.kind in ("result", "quoted")


def report_differences(old: Report, new: Report) -> list[Difference]:
    """Every difference, with the headline tables first."""
    found = [
        Difference("result", f"Table {table.name} was removed")
        for table in old.tables
        if table.name not in new
    ]
    for table in sorted(new.tables, key=lambda table: table.detail):
        if table.name in old:
            found += _tables(old[table.name], table)
        else:
            found.append(Difference("added", f"Table {table.name} was added", (table.name,)))
    found += _words("The summary", [old.title, *old.summary], [new.title, *new.summary])
    before, after = old.plain_meta(), new.plain_meta()
    for key in before | after:
        if key not in before:
            found.append(Difference("added", f"{key} was added to meta", ("meta", key)))
        elif key != "headline_sentences":
            found += _values(key, before[key], after.get(key), bool(_PROSE.fullmatch(key)))
    return found


def recomputed_differences(stored: Report, again: Report) -> list[Difference]:
    """With the tables' sources too, which name the reader and so may differ between revisions."""
    found = report_differences(stored, again)
    for table in stored.tables:
        if table.name in again:
            found += _words(f"Table {table.name}", [table.source], [again[table.name].source])
    return found


def misquoted(old: list[str], new: list[str]) -> list[tuple[str, str]]:
    """The lines that stand in both, but for their numbers."""
    fresh = {_NUMBER.sub("#", line): line for line in set(new) - set(old)}
    forms = {line: _NUMBER.sub("#", line) for line in sorted(set(old) - set(new))}
    return [(line, fresh[form]) for line, form in forms.items() if form in fresh]


def _tables(old: Table, new: Table) -> Iterator[Difference]:
    name = f"Table {new.name}"
    before, after = ([column.key for column in table.columns] for table in (old, new))
    for key in before:
        if key not in after:
            yield Difference("result", f"{name}: column {key} was removed")
    for key in after:
        if key not in before:
            yield Difference("added", f"{name}: column {key} was added", (new.name, key))
    prose = {key: _is_prose(new, key) for key in before if key in after}
    for number, was, now in _paired(old.rows, new.rows, [k for k in prose if not prose[k]]):
        place = f"{name}, row {number} ({next(iter((now or was or {}).values()), '')})"
        if was is None or now is None:
            cells = ", ".join(f"{key} {_show(value)}" for key, value in (was or now or {}).items())
            yield Difference("result", f"{place} was {'removed' if was else 'added'}: {cells}")
            continue
        for key in prose:
            if was[key] != now[key]:
                yield from _values(f"{place}, {key}", was[key], now[key], prose[key])
    yield from _words(name, _captions(old, prose), _captions(new, prose))


def _is_prose(table: Table, key: str) -> bool:
    keys = {column.key for column in table.columns}
    if key == "finding":
        return "verdict" in keys and table.column(key).kind == "text"
    # Beside a reply's key, a reason is the judge's own words.
    return bool(_PROSE.fullmatch(key)) and not (key == "reason" and "key" in keys)


def _captions(table: Table, keys: Iterable[str]) -> list[str]:
    return [table.title, *table.notes, table.empty, *(table.column(key).label for key in keys)]


def _paired(
    old: list[Row], new: list[Row], keys: list[str]
) -> Iterator[tuple[int, Row | None, Row | None]]:
    """Rows by their place; where some came or went, by the likeliest alignment."""
    blocks = [(0, len(old), 0, len(new))]
    if len(old) != len(new):
        before, after = (
            [repr([row[key] for key in keys if isinstance(row[key], str)]) for row in rows]
            for rows in (old, new)
        )
        blocks = [block[1:] for block in SequenceMatcher(None, before, after).get_opcodes()]
    for old_start, old_end, start, end in blocks:
        for at in range(max(old_end - old_start, end - start)):
            was = old[old_start + at] if old_start + at < old_end else None
            now = new[start + at] if start + at < end else None
            if was != now:
                yield (start if now else old_start) + at + 1, was, now


def _values(place: str, old: Any, new: Any, prose: bool) -> Iterator[Difference]:
    if _same(old, new):
        return
    if prose and not any(isinstance(each, int | float) for each in (old, new)):
        yield from _words(place, _texts(old), _texts(new))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new) > 4:
        for number, pair in enumerate(zip(old, new, strict=True), 1):
            yield from _values(f"{place} {number}", *pair, prose=False)
    else:
        yield Difference("result", f"{place}: {_show(old)} → {_show(new)}")


def _words(place: str, old: list[str], new: list[str]) -> Iterator[Difference]:
    """A clause that differs in its numbers alone was not reworded: its numbers changed."""
    before, after = _clauses(old), _clauses(new)
    fresh = {_NUMBER.sub("#", clause): clause for clause in after if clause not in before}
    for clause in before:
        if clause in after:
            continue
        form = _NUMBER.sub("#", clause)
        if form in fresh and len(form.split()) > 1:
            yield Difference("quoted", f"{place}: “{clause}” → “{fresh.pop(form)}”")
        else:
            yield Difference("wording", f"{place} no longer says “{clause}”")
    for clause in fresh.values():
        yield Difference("added", f"{place} now says “{clause}”")


def _clauses(texts: list[str]) -> dict[str, None]:
    parts = (part.strip() for text in texts for part in re.split(r"[.:;](?:\s|$)", text))
    return dict.fromkeys(filter(None, parts))


def _texts(value: Any) -> list[str]:
    return [str(each) for each in (value if isinstance(value, list) else [value]) if each]


def _same(old: Any, new: Any) -> bool:
    if isinstance(old, float) and isinstance(new, float):
        return math.isclose(old, new, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE)
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_same, old, new))
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() == new.keys() and all(_same(old[key], new[key]) for key in old)
    return bool(old == new)


def _show(value: Any) -> str:
    text = "empty" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)
    return text if len(text) <= _VALUE_WIDTH else text[:_VALUE_WIDTH] + "…"
