"""Reading raw replies that stand in the rows of a file."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from barometer.errors import BarometerError
from barometer.files.rows import Row, quoted
from barometer.questionnaire.items import MAX_ITEMS
from barometer.reading import OPTIONS, READER_VERSION, SheetReading, option_value, read_sheet

READ_OPTIONAL = ("items", "finish_reason", "refusal", "min_answered", "options", "id")
FORWARD = (0, 1, 2, 3)


def read_row(row: Row, items: int | None = None) -> SheetReading:
    """Read one line of `read`'s input. `items` serves a row that does not give its own."""
    if "text" not in row.cells:
        raise row.error("has no 'text'. Give the reply as \"text\"")
    if not isinstance(row.value("text"), str | None):
        raise row.error(f"'text' must be text in quotes, not {quoted(row.value('text'))}")
    if items is None and not row.text("items"):
        raise row.error("has no 'items'. Give the number of propositions there, or with --items")
    if items is not None and not 1 <= items <= MAX_ITEMS:
        raise BarometerError(f"--items must be from 1 to {MAX_ITEMS:,}, not {items}.")
    return read_sheet(
        row.value("text") or "",
        row.integer("items", items, low=1, high=MAX_ITEMS),
        finish_reason=row.text("finish_reason") or "stop",
        refusal=None if row.value("refusal") is False else row.text("refusal"),
        min_answered=row.number("min_answered", 1.0, low=0, high=1),
        options=options_shown(row) or FORWARD,
    )


def output_line(row: Row, reading: SheetReading) -> dict[str, Any]:
    return {
        **({"id": row.value("id")} if "id" in row.cells else {}),
        "class": reading.reply_class,
        **reading_value(reading),
        "flags": list(reading.flags),
        "reader_version": READER_VERSION,
    }


def reading_value(reading: SheetReading) -> dict[str, Any]:
    return {
        "answers": list(reading.answers),
        "spans": [list(span) if span else None for span in reading.spans],
    }


def reply_text(row: Row) -> str:
    """The reply exactly as written, for its spans to point into."""
    value = row.value("reply")
    return value if isinstance(value, str) else row.text("reply")


def read_item_row(row: Row, options: tuple[int, ...] | None, proposition: str) -> SheetReading:
    """Read a row's reply to one item. `options` is None where their numbering is in doubt."""
    text, finish = reply_text(row), row.text("finish_reason") or "stop"
    shown = options_shown(row) or options
    reading = _read_item(text, finish, shown or FORWARD, proposition)
    if shown is None:
        backwards = _read_item(text, finish, FORWARD[::-1], proposition)
        if backwards.answers not in (reading.answers, (None,)):
            raise row.error(
                f"the reply {quoted(text)} depends on how the options were numbered, and the table "
                "has several orders. If only the items were reordered, give --scale 1-4; "
                "otherwise add a column 'options' that lists them as each row showed them"
            )
    return reading


# Small models give the same few replies thousands of times.
@lru_cache(maxsize=4096)
def _read_item(text: str, finish: str, options: tuple[int, ...], proposition: str) -> SheetReading:
    echoes = [proposition] if proposition else []
    return read_sheet(text, 1, finish_reason=finish, options=options, propositions=echoes)


def options_shown(row: Row) -> tuple[int, ...] | None:
    """The row's `options`: the four, as words or as 0 to 3, in the order that numbered them."""
    given = row.value("options")
    if not isinstance(given, list):
        if not row.text("options"):
            return None
        given = re.split(r"[,;|/]", row.text("options"))
    values = _option_values([str(each).strip("[]()'\" ") for each in given])
    if len(values) != len(OPTIONS) or set(values) != set(FORWARD):
        raise row.error(
            "'options' must list the four options in the order shown, as their words or as 0 to "
            f"3 (such as 3,2,1,0), not {quoted(row.value('options'))}"
        )
    return tuple(value for value in values if value is not None)


def _option_values(words: Sequence[str]) -> list[int | None]:
    return [int(word) if word in ("0", "1", "2", "3") else option_value(word) for word in words]
