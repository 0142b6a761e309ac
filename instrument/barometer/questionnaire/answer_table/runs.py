"""Gathering a table's rows into runs, each with at most one row an item."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from barometer.files.rows import Row, Rows, quoted
from barometer.questionnaire.answer_table.coding import NO_VALUE
from barometer.questionnaire.answer_table.columns import SETTINGS, names
from barometer.wording import listing

MOST_ITEMS = 10_000
# Runs × items, counting the items that a run has no row for.
MOST_ANSWERS = 20_000_000


class Run(NamedTuple):
    model: str
    condition: str
    run: int | str
    order: str | None
    template: str | None
    temperature: float | None


def gather(rows: Rows, models: Sequence[str], items: Sequence[str]) -> dict[Run, dict[str, Row]]:
    """Each run's rows, by item."""
    columns = [names(rows, name) for name in ("condition", "run", "order", "template")]
    keys = zip(models, *columns, _temperatures(rows), strict=True)
    runs: dict[tuple[str, ...], dict[str, Row]] = {}
    for row, key, item in zip(rows, keys, items, strict=True):
        first = runs.setdefault(key, {}).setdefault(item, row)
        if first is not row:
            raise row.error(_duplicate(rows, key, item, first))
    _check_not_split(runs)
    _check_shape(rows, len(runs), len(set(items)))
    return {_run(*key): by_item for key, by_item in runs.items()}


def _run(model: str, condition: str, run: str, order: str, template: str, heat: str) -> Run:
    number = int(run) if run.isascii() and run.isdigit() and len(run) < 16 else run
    temperature = float(heat) if heat else None
    return Run(model, condition, number, order or None, template or None, temperature)


def _temperatures(rows: Rows) -> list[str]:
    """Each row's temperature in one spelling; empty where it is unknown."""
    if "temperature" not in rows.columns:
        return [""] * len(rows)
    spellings: dict[str, str] = {}
    texts = rows.texts("temperature")
    for row, text in zip(rows, texts, strict=True):
        if text not in spellings:
            unknown = text.casefold() in NO_VALUE
            # Six digits, because 0.7 in single precision is 0.699999988.
            spellings[text] = (
                "" if unknown else f"{row.number('temperature', low=0, high=100):z.6g}"
            )
    return [spellings[text] for text in texts]


def _duplicate(rows: Rows, key: tuple[str, ...], item: str, first: Row) -> str:
    model, condition, run, *_ = map(quoted, key)
    problem = (
        f"is a duplicate of {first.unit} {first.position}: model {model}, condition {condition}, "
        f"run {run}, item {quoted(item)}. Remove one, or give it a run of its own"
    )
    if rows.others:
        problem += (
            f". If another column ({', '.join(quoted(each, 30) for each in rows.others[:6])}) "
            f"tells them apart, name it with --column as {listing(SETTINGS, 'or')}"
        )
    return problem


def _check_not_split(runs: Mapping[tuple[str, ...], Mapping[str, Row]]) -> None:
    """A setting that is given on some of a run's rows only would cut the run in two."""
    for at, name in enumerate(SETTINGS, 3):
        for key, by_item in runs.items():
            blank = runs.get((*key[:at], "", *key[at + 1 :])) if key[at] else None
            if blank and blank.keys().isdisjoint(by_item):
                raise next(iter(blank.values())).error(
                    f"has no {name}, and other rows of its run have {quoted(key[at])}. Fill it in"
                )


def _check_shape(rows: Rows, runs: int, items: int) -> None:
    if items > MOST_ITEMS:
        raise rows.error(
            f"has {items:,} different items, over the limit of {MOST_ITEMS:,}. "
            "'item' must name the proposition, the same way in every run"
        )
    if runs == len(rows) > items > 2:
        raise rows.error(
            "no two rows belong to the same run. The rows of one sheet must share their 'run', "
            "and any 'order', 'template' and 'temperature'. An order names a whole ordering, not "
            "an item's position; leave such a column unread with --column order="
        )
    if runs * items > MOST_ANSWERS:
        raise rows.error(
            f"has {runs:,} runs of {items:,} items, over the limit of {MOST_ANSWERS:,} answers"
        )
