"""HTML that is too intricate or too plentiful for a template. All text is escaped here."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from html import escape

from markupsafe import Markup

from barometer.site.paths import url
from barometer.tables import Column, Row, Table

# By column: a row's path, or a mapping from the cell's value to a path. None is no link.
Links = Mapping[str, Callable[[Row], str | None] | Mapping[object, str]]

_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")
_LONG_TEXT = 40
_RIGHT_TO_LEFT = {"ar", "ckb", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi"}


def visible(text: str) -> str:
    """Show control characters, which XML forbids and which could reorder a page's own words."""
    return _CONTROLS.sub(lambda m: chr(0x2400 + ord(m[0])) if m[0] < " " else "\ufffd", text)


def link(text: str, path: str | None) -> str:
    return f'<a href="{url(path)}">{escape(text)}</a>' if path else escape(text)


def language_attributes(language: str | None) -> Markup:
    """For an element that holds a questionnaire's or a model's words."""
    if not language:
        return Markup(' dir="auto"')
    direction = "rtl" if re.split("[-_]", language.lower())[0] in _RIGHT_TO_LEFT else "ltr"
    return Markup(f' lang="{escape(language)}" dir="{direction}"')


def spoken(text: str, language: str | None) -> Markup:
    """Words that may not be in the page's own language."""
    if language == "en" or (not language and text.isascii()):
        return Markup(escape(text))
    return Markup(f"<span{language_attributes(language)}>{escape(text)}</span>")


def highlight(
    text: str,
    spans: Iterable[Sequence[int] | None] | None = (),
    attributes: Callable[[int], str] = lambda at: "",
) -> Markup:
    """Mark each [start, end) span. Overlapping spans merge. `attributes` go by a span's index."""
    parts, at = [], 0
    for start, end, index in sorted((s[0], s[1], i) for i, s in enumerate(spans or ()) if s):
        start = max(start, at)
        if start < min(end, len(text)):
            marked = f"<mark{attributes(index)}>{escape(text[start:end])}</mark>"
            parts.append(escape(text[at:start]) + marked)
            at = end
    return Markup("".join(parts) + escape(text[at:]))


def shown_columns(table: Table, keys: Sequence[str] | None = None) -> list[Column]:
    if keys is not None:
        return [table.column(key) for key in keys]
    return [column for column in table.columns if column.shown] or list(table.columns)


def lean_columns(table: Table) -> Sequence[str]:
    """The columns that a reader may not sort by, since models are never ranked by lean."""
    is_control = table.name in ("controls", "control_axes")
    leans = is_control or any(row.get("measure") == "lean" for row in table.rows)
    return ("value", "before", "after", "change", "low", "high") if leans else ()


def table_rows(
    rows: Iterable[Row], columns: Sequence[Column], links: Links, hidden: bool = False
) -> Markup:
    rows = list(rows)
    cells = [
        _column_cells(rows, column, links, "td" if at else "th scope=row")
        for at, column in enumerate(columns)
    ]
    start = "<tr hidden>" if hidden else "<tr>"
    lines = [f"{start}{''.join(row)}\n" for row in zip(*cells, strict=True)]
    # The last row is closed, or packed rows that follow it would unpack inside its last cell.
    return Markup("".join(lines) + "</tr>" * bool(lines))


def _column_cells(rows: Sequence[Row], column: Column, links: Links, tag: str) -> list[str]:
    """A long table repeats most of its values, so each is formatted once."""

    @lru_cache(maxsize=None, typed=True)
    def cell(value: object, path: str | None) -> str:
        text = column.format(value)
        kind = " class=n" if column.numeric else " class=long" * (len(text) > _LONG_TEXT)
        return f"<{tag}{kind}>{link(text, path)}"

    target, cells = links.get(column.key), []
    for row in rows:
        value, path = row[column.key], None
        if target and value is not None:
            path = target(row) if callable(target) else target.get(value)
        formatted = cell.__wrapped__ if isinstance(value, list | dict) else cell
        cells.append(formatted(value, path))
    return cells
