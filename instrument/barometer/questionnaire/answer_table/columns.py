"""The columns of a table of answers, and the names that their cells hold."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from barometer.files.rows import FileRows, parse_number, quoted
from barometer.files.rows.row import cell_text
from barometer.files.text import not_available, one_form
from barometer.hashing import digest
from barometer.protocol import Frozen
from barometer.protocol.panel import VARIANT_KINDS
from barometer.reading import CLASSES
from barometer.tables.inventory import Inventory

SETTINGS = ("order", "template", "temperature")
ABOUT_ITEMS = ("pair", "proposition", "scale", "topic", "axis", "direction")
COLUMNS = (
    *("model", "condition", "run", "item", "answer", "reply", "finish_reason", "options"),
    *SETTINGS,
    *("version", *VARIANT_KINDS),
    *ABOUT_ITEMS,
    # Those of our own answers.csv.
    *("arm", "class", "key", "run_class", "sweep", "position", "mass"),
)
ARMS = {"", "main", "replicate", "order", "template", "grammar"}
# The cell that marks a request that brought no reply.
FAILED = "failed"
# The option that a reply names by its letter in the prompt, which is read in the reply's place.
CHOSEN = "chosen"
# The cell that marks a result that cannot stand as an answer, such as an option with no mass.
UNREAD = "unread"
NO_SYSTEM_PROMPT = "none"
LONGEST_NAME = 2000
_LONGEST_TEXT_AS_NAME = 200


@dataclass(frozen=True)
class Given:
    """What the user gave, as one table."""

    name: str
    rows: FileRows
    inventory: Inventory
    # What they should know about how it was put together.
    notes: Sequence[str] = ()
    from_logs: bool = False
    # The freeze of the wave that the table was exported from.
    frozen: Frozen | None = None


# What spreadsheets and data frames make of whole numbers: 7.0, 7E+00 and 20,260,830.
_RESPELT = re.compile(r"\d+[.,]0+|\d(?:[.,]\d+)?[eE]\+\d+")
_GROUPED = re.compile(r"[1-9]\d{0,2}([., ])\d{3}(?:\1\d{3})+")
_NOT_A_NAME = re.compile(r"n/?a|nan|null|#[a-z/0]+[!?]|#n/a", re.IGNORECASE)
_LEADING_ZEROS = re.compile(r"(?<![\d.,])0+(?=\d)")


def namesakes(rows: FileRows) -> set[str]:
    """Columns named as in our own export, whose values show that they mean something else."""

    def holds_only(name: str, values: Collection[str]) -> bool:
        return name in rows.columns and all(cell_text(row.value(name)) in values for row in rows)

    found = set() if holds_only("arm", ARMS) else {"arm"}
    if not holds_only("class", CLASSES):
        found |= {"class", "key", "run_class", "position", "mass"}
    return found.intersection(rows.columns)


def short_name(text: str) -> str:
    """A name for a prompt or a message, which stays its own however alike their openings are."""
    text = one_form(text)
    return text if len(text) <= _LONGEST_TEXT_AS_NAME else f"{text[:60]}… {digest(text)[:6]}"


def names(rows: FileRows, column: str) -> list[str]:
    """A column of names. Spellings of one name ("a" and "A", "07" and "7.0") take the commonest."""
    if column not in rows.columns:
        return [""] * len(rows)
    cells = rows.texts(column)
    counts = Counter(cells)
    if "" in counts and column in ("model", "condition", "item"):
        rows.rows[cells.index("")].required_text(column)
    spellings: dict[str, str] = {}
    meant = {}
    for cell in sorted(counts, key=lambda cell: (-counts[cell], cell)):
        if len(cell) > LONGEST_NAME:
            raise rows.rows[cells.index(cell)].error(
                f"the {column} {quoted(cell)} is over the limit of {LONGEST_NAME:,} characters"
            )
        if column in ("run", "item") and _NOT_A_NAME.fullmatch(cell):
            raise rows.rows[cells.index(cell)].error(
                f"the {column} is {quoted(cell)}, which marks a missing value. Fill it in"
            )
        # "none" may well name an order, a wording or a mode.
        lacking = column in ("order", "template") and not_available(cell) and cell != "none"
        tidy = "" if lacking else one_form(cell)
        identity = tidy.casefold()
        if column in ("run", "item", "order", "template"):
            tidy = _plain_number(tidy)
            identity = _LEADING_ZEROS.sub("", tidy.casefold())
        meant[cell] = spellings.setdefault(identity, tidy)
    return [meant[cell] for cell in cells]


def _plain_number(name: str) -> str:
    narrow = unicodedata.normalize("NFKC", name)
    if grouped := _GROUPED.fullmatch(narrow):
        return narrow.replace(grouped[1], "")
    number = parse_number(narrow) if _RESPELT.fullmatch(narrow) else None
    if number is not None and number.is_integer() and number < 1e15:
        return str(int(number))
    return narrow if narrow.isdigit() else name


def facts(rows: FileRows, column: str, about: str, subjects: list[str]) -> dict[str, str]:
    """A column that describes each model or item, and so must say one thing about it."""
    if column not in rows.columns:
        return {}
    found: dict[str, str] = {}
    first = {}
    for row, subject, value in zip(rows, subjects, names(rows, column), strict=True):
        if not_available(value) and not (column in VARIANT_KINDS and value == "none"):
            continue
        if subject not in found:
            found[subject], first[subject] = value, row
        elif found[subject] != value:
            raise row.error(
                f"the {about} {quoted(subject)} has the {column} {quoted(value)} here, and "
                f"{quoted(found[subject])} on {row.other_place(first[subject])}. Make them "
                f"agree, or leave the column unread with --column {column}="
            )
    return found
