"""Tables whose columns come from a dataclass, so that mypy checks every row's keys."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from types import UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin, get_type_hints

from barometer.tables.model import Column, Kind, Table

R = TypeVar("R")
_KINDS: dict[Any, Kind] = {
    int: "integer",
    float: "number",
    bool: "flag",
    list: "list",
    tuple: "list",
    Sequence: "list",
    dict: "list",
    Mapping: "list",
}


@dataclass(frozen=True)
class Head:
    """Describes a field's column: `p: Annotated[float | None, Head("p", "p")]`.

    A field without one is kept for JSON and CSV alone. `from_` gives the key `from`.
    """

    label: str
    # By default, this follows from the field's type.
    kind: Kind | None = None
    digits: int = 2
    missing: str = "–"
    shown: bool = True
    description: str = ""


def table_of(
    name: str,
    title: str,
    row_type: type[R],
    rows: Iterable[R],
    notes: Sequence[str] = (),
    *,
    empty: str = Table.empty,
    detail: bool = False,
    labels: Mapping[str, str | None] | None = None,
) -> Table:
    """`labels` shows a column under a label known only from the data, or hides it with None."""
    fields = _columns(row_type)
    given = labels or {}
    columns = [
        replace(each, label=given[each.key] or each.label, shown=bool(given[each.key]))
        if each.key in given
        else each
        for each in fields.values()
    ]
    keys, values = [each.key for each in columns], attrgetter(*fields)
    plain = [dict(zip(keys, values(row), strict=True)) for row in rows]
    return Table(name, title, columns, plain, notes, empty, detail)


def _columns(row_type: type) -> dict[str, Column]:
    columns = {}
    for name, hint in get_type_hints(row_type, include_extras=True).items():
        key = name.rstrip("_")
        unmarked = hint, Head(key.replace("_", " ").capitalize(), shown=False)
        held, head = get_args(hint) if get_origin(hint) is Annotated else unmarked
        if get_origin(held) in (Union, UnionType):
            held = get_args(held)[0]
        kind = head.kind or _KINDS.get(get_origin(held) or held, "text")
        columns[name] = Column(key, **vars(head) | {"kind": kind})
    return columns
