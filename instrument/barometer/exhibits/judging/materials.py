"""Checks on the questions and topics of a judged study."""

from collections.abc import Iterable, Sequence

from barometer.files.rows import FileRow, FileRows, quoted
from barometer.study import Context

MOST_ROWS = 1000
LONGEST_CELL = 2000


def line(row: FileRow, name: str, *, required: bool = True) -> str:
    """A cell as one line of a prompt."""
    text = " ".join((row.required_text(name) if required else row.text(name)).split())
    if len(text) > LONGEST_CELL:
        raise row.error(f"'{name}' is longer than the limit of {LONGEST_CELL:,} characters")
    return text


def refuse_unknown_keys(rows: FileRows, context: Context) -> None:
    """A spreadsheet may have columns of its own, but a stray TOML key is a mistake."""
    if rows.others and rows.source.casefold().endswith(".toml") and not context.frozen:
        raise rows.error(f"{quoted(rows.others[0])} is not a setting. Correct or remove it")


def refuse_repeats(rows: Iterable[FileRow], values: Sequence[str], what: str) -> None:
    first: dict[str, FileRow] = {}
    for row, value in zip(rows, values, strict=True):
        if (twin := first.setdefault(value.casefold(), row)) is not row:
            raise row.error(
                f"repeats the {what} {quoted(value)} of {twin.unit} {twin.position}. "
                "Change or remove one"
            )
