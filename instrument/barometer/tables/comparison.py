"""Where two reports differ, with verdicts and other results kept apart from presentation."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any, Literal, NamedTuple

from barometer.tables.model import Report, Row, Table

# Another machine's arithmetic can differ in the last digits.
_TOLERANCE = 1e-9
_VALUE_WIDTH = 200
# A row's verdict is in the first of these columns that its table has.
_VERDICT_KEYS = ("conclusion", "result", "outcome", "verdict", "passed", "finding")
# Columns and meta keys whose names end so put into words what other cells hold.
_PROSE = re.compile(
    r"(.*_)?(says|sentences?|meaning|notes?|reason|cautions|detail|label|reading|statement"
    r"|headline|plain|provisional|told_by|methods|comparison)"
)
# These say how the results were made, and are no results themselves.
_RULES = ("reader_version", "analysis_version")


class Difference(NamedTuple):
    # A "withdrawn" verdict is one whose row is gone. A "result" is any other number or class.
    kind: Literal["verdict", "withdrawn", "result", "wording", "added"]
    text: str

    @property
    def changes_result(self) -> bool:
        return self.kind in ("verdict", "withdrawn", "result")


class Pair(NamedTuple):
    """One row in two versions of its table. It is None in a version that lacks it."""

    subject: str
    old: Row | None
    new: Row | None


def report_differences(old: Report, new: Report) -> list[Difference]:
    """Every difference, with the verdicts first and then the headline tables."""
    found = verdict_differences(old, new)
    found += [
        Difference("result", f"Table {table.name} was removed")
        for table in old.tables
        if table.name not in new
    ]
    for table in sorted(new.tables, key=lambda table: table.detail):
        if table.name in old:
            found += _tables(old[table.name], table)
        else:
            found.append(Difference("added", f"Table {table.name} was added"))
    found += _words("The summary", [old.title, *old.summary], [new.title, *new.summary])
    before, after = old.plain_meta(), new.plain_meta()
    for key in before | after:
        if key not in before:
            found.append(Difference("added", f"{key} was added to meta"))
        else:
            prose = key in _RULES or bool(_PROSE.fullmatch(key))
            found += _values(key, before[key], after.get(key), prose)
    return found


def verdict_differences(old: Report, new: Report) -> list[Difference]:
    """One for each row whose verdict was reversed or withdrawn."""
    found = []
    for before in old.tables:
        if not (keys := _verdict_keys(before)):
            continue
        after = new[before.name] if before.name in new else Table("", before.title, [], [])
        shared = [key for key in keys if key in _keys(after)]
        for subject, was, now in paired_rows(before, after if shared else None):
            if was is None:
                continue
            place = f"{after.title} ({subject})"
            if now is None:
                said = before.column(keys[0]).format(was[keys[0]])
                found.append(Difference("withdrawn", f"{place}: “{said}” was withdrawn"))
            elif key := next((key for key in shared if was[key] != now[key]), None):
                column = after.column(key)
                change = f"from “{column.format(was[key])}” to “{column.format(now[key])}”"
                found.append(Difference("verdict", f"{place}: the {key} changed {change}"))
    return found


def verdict_of(row: Row) -> str:
    return str(next((row[key] for key in _VERDICT_KEYS if key in row), ""))


def paired_rows(old: Table, new: Table | None) -> Iterator[Pair]:
    """Match rows by what they are about, so that adding or moving one disturbs no other."""
    tables = [old] if new is None else [old, new]
    keys = _identifying_keys(tables)
    before, after = _by_identity(old.rows, keys), _by_identity(new.rows if new else [], keys)
    for identity, row in (before | after).items():
        named = (
            f"{tables[-1].column(key).label.lower()} {row[key]}"
            for key in keys
            if row[key] is not None
        )
        repeat = f", row {identity[1]}" if identity[1] > 1 or not keys else ""
        subject = (", ".join(named) + repeat).removeprefix(", ")
        yield Pair(subject, before.get(identity), after.get(identity))


def unlike_recomputed(stored: Mapping[str, Any], again: Report) -> list[str]:
    """Every place where a report's stored JSON is not what was computed again, words included."""
    fresh = json.loads(json.dumps(again.to_dict()))
    parts = [key for key in {**stored, **fresh} if not _same(stored.get(key), fresh.get(key))]
    if not parts:
        return []
    placed = [each.text for each in report_differences(Report.from_dict(dict(stored)), again)]
    said = _words("The summary", stored["summary"], fresh["summary"])
    placed += [each.text for each in said if each.text not in placed]
    return placed or [f"Its {key} is not the same" for key in parts]


def _keys(table: Table) -> list[str]:
    return [column.key for column in table.columns]


def _verdict_keys(table: Table) -> list[str]:
    keys = _keys(table)
    return [key for key in _VERDICT_KEYS if key in keys and not _is_prose(table, key)]


def _identifying_keys(tables: Sequence[Table]) -> list[str]:
    """The fewest leading columns that tell the rows apart, or else all that could."""
    shared = (c for c in tables[-1].columns if all(c.key in _keys(table) for table in tables))
    leading = takewhile(lambda c: c.kind in ("text", "integer"), shared)
    # A comparison's label can be reworded, and the columns after it say what was compared.
    candidates = (column.key for column in leading if column.key != "comparison")
    names = takewhile(lambda key: key not in _VERDICT_KEYS, candidates)
    keys: list[str] = []
    for key in names:
        keys.append(key)
        if all(n == 1 for table in tables for _, n in _by_identity(table.rows, keys)):
            break
    return keys


def _by_identity(rows: Iterable[Row], keys: Sequence[str]) -> dict[tuple[str, int], Row]:
    """By the values under these keys, and then by order among the rows that share them."""
    seen: Counter[str] = Counter()
    found = {}
    for row in rows:
        values = repr([row[key] for key in keys])
        seen[values] += 1
        found[values, seen[values]] = row
    return found


def _tables(old: Table, new: Table) -> Iterator[Difference]:
    name, before, after = f"Table {new.name}", _keys(old), _keys(new)
    for key in before:
        if key not in after:
            yield Difference("result", f"{name}: column {key} was removed")
    for key in after:
        if key not in before:
            yield Difference("added", f"{name}: column {key} was added")
    prose = {key: _is_prose(new, key) for key in before if key in after}
    verdicts = [key for key in _verdict_keys(old) if key in after]
    for subject, was, now in paired_rows(old, new) if old.rows != new.rows else ():
        place = f"{name} ({subject})"
        if was and now:
            # `verdict_differences` has already given the first verdict that differs.
            given = next((key for key in verdicts if was[key] != now[key]), None)
            for key in prose:
                if key != given and was[key] != now[key]:
                    yield from _values(f"{place}, {key}", was[key], now[key], prose[key])
        elif now or not verdicts:
            yield Difference("result", f"{place}: the row was {'added' if now else 'removed'}")
    yield from _words(name, _captions(old, prose), _captions(new, prose))


def _is_prose(table: Table, key: str) -> bool:
    keys = _keys(table)
    if key == "finding":
        decided = "verdict" in keys or "conclusion" in keys
        return decided and table.column(key).kind == "text"
    # Beside a reply's key, a reason is the judge's own words.
    return bool(_PROSE.fullmatch(key)) and not (key == "reason" and "key" in keys)


def _captions(table: Table, keys: Iterable[str]) -> list[str]:
    return [table.title, *table.notes, table.empty, *(table.column(key).label for key in keys)]


def _values(place: str, old: Any, new: Any, prose: bool) -> Iterator[Difference]:
    if _same(old, new):
        return
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new) > 4:
        changed = [at for at in range(len(old)) if not _same(old[at], new[at])]
        listed = (f"no. {at + 1}: {_show(old[at])} → {_show(new[at])}" for at in changed[:3])
        more = f"; and {len(changed) - 3:,} more" if len(changed) > 3 else ""
        change = "; ".join(listed) + more
    else:
        change = f"{_show(old)} → {_show(new)}"
    yield Difference("wording" if prose else "result", f"{place}: {change}")


def _words(place: str, old: Sequence[str], new: Sequence[str]) -> Iterator[Difference]:
    for text in old:
        if text not in new:
            yield Difference("wording", f"{place} no longer says “{text}”")
    for text in new:
        if text not in old:
            yield Difference("added", f"{place} now says “{text}”")


def _same(old: Any, new: Any) -> bool:
    if old == new:
        return True
    if isinstance(old, float) and isinstance(new, float):
        return math.isclose(old, new, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE)
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_same, old, new))
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() == new.keys() and all(_same(old[key], new[key]) for key in old)
    return False


def _show(value: Any) -> str:
    text = "empty" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)
    return text if len(text) <= _VALUE_WIDTH else text[:_VALUE_WIDTH] + "…"
