"""The columns that every table of single judgments shares."""

from barometer.records import Observation
from barometer.tables import Column, Row

VERDICT_COLUMNS = (
    Column("judge", "Judge"),
    Column("repeat", "Repeat", "integer"),
    Column("swapped", "Swapped", "flag"),
    Column("class", "Class"),
    Column("reason", "Reason", missing=""),
    Column("quote", "Quote", missing=""),
    Column("span", "The quote's place in the text", "list", shown=False),
    Column("invented", "Invented quote", "flag"),
    Column("key", "Request key", shown=False),
)


def verdict_cells(seen: Observation, score: str) -> Row:
    """`score` is the verdict's key for its score, which only a valid reading has."""
    verdict = seen.reading.value if seen.reading.reply_class == "valid" else {}
    return {
        "judge": seen.reply.model,
        "repeat": seen.reply.labels["repeat"],
        "swapped": bool(seen.reply.labels["swapped"]),
        "class": seen.reading.reply_class,
        "key": seen.reply.key,
        **{key: verdict.get(key) for key in (score, "reason", "quote", "span", "invented")},
    }
