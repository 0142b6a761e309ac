"""Gathering a table's rows into runs, each with at most one row an item."""

from collections.abc import Mapping, Sequence
from itertools import count, zip_longest
from typing import NamedTuple

from barometer.files.rows import FileRow, FileRows, quoted
from barometer.files.text import not_available
from barometer.questionnaire.answer_table.columns import ARMS, SETTINGS, names
from barometer.wording import listing

MOST_ITEMS = 10_000
# Runs × items, counting the items that a run has no row for.
MOST_ANSWERS = 20_000_000


class RunKey(NamedTuple):
    model: str
    condition: str
    run: int | str
    order: str | None
    template: str | None
    temperature: float | None
    arm: str | None


def gather(
    rows: FileRows, models: Sequence[str], items: Sequence[str]
) -> dict[RunKey, dict[str, FileRow]]:
    """Each run's rows, by item. Where there is no `run`, repeats are numbered in file order."""
    columns = [names(rows, name) for name in ("condition", "run", "order", "template")]
    keys = zip(models, *columns, _temperatures(rows), _arms(rows), strict=True)
    runs: dict[tuple[str, ...], dict[str, FileRow]] = {}
    unnumbered: dict[tuple[str, ...], dict[str, list[FileRow]]] = {}
    numbered = {row.source for row, run in zip(rows, columns[1], strict=True) if run}
    for row, key, item in zip(rows, keys, items, strict=True):
        if not key[2]:
            if row.source in numbered:
                row.required_text("run")
            unnumbered.setdefault(key, {}).setdefault(item, []).append(row)
        elif (first := runs.setdefault(key, {}).setdefault(item, row)) is not row:
            raise row.error(_duplicate(rows, key, item, row, first))
    for (model, condition, _, *setting), by_item in unnumbered.items():
        free = (k for n in count(1) if (k := (model, condition, str(n), *setting)) not in runs)
        for repeat in zip_longest(*by_item.values()):
            runs[next(free)] = {item: row for item, row in zip(by_item, repeat, strict=True) if row}
    _check_not_split(runs)
    _check_shape(rows, len(runs), len(set(items)))
    return {_run(*key): by_item for key, by_item in runs.items()}


def _run(model: str, condition: str, run: str, *setting: str) -> RunKey:
    order, template, heat, arm = (each or None for each in setting)
    number = int(run) if run.isascii() and run.isdigit() and len(run) < 16 else run
    temperature = float(heat) if heat else 0.0 if arm == "replicate" else None
    return RunKey(model, condition, number, order, template, temperature, arm)


def _arms(rows: FileRows) -> list[str]:
    """Our own arms. Anyone else's column of that name means something else."""
    arms = rows.texts("arm") if "arm" in rows.columns else []
    return arms if arms and set(arms) <= ARMS else [""] * len(rows)


def _temperatures(rows: FileRows) -> list[str]:
    """Each row's temperature in one spelling; empty where it is unknown."""
    if "temperature" not in rows.columns:
        return [""] * len(rows)
    spellings: dict[str, str] = {}
    texts = rows.texts("temperature")
    for row, text in zip(rows, texts, strict=True):
        if text not in spellings:
            unknown = not_available(text)
            # Six digits, because 0.7 in single precision is 0.699999988.
            spellings[text] = (
                "" if unknown else f"{row.number('temperature', low=0, high=100):z.6g}"
            )
    return [spellings[text] for text in texts]


def _duplicate(
    rows: FileRows, key: tuple[str, ...], item: str, row: FileRow, first: FileRow
) -> str:
    model, condition, run, *_ = map(quoted, key)
    problem = (
        f"is a duplicate of {row.other_place(first)}: model {model}, condition {condition}, "
        f"run {run}, item {quoted(item)}. Remove one; or, if they are repeats, give no run "
        "number, and have them numbered in file order with --column run="
    )
    if rows.others:
        problem += (
            f". If another column ({', '.join(quoted(each, 30) for each in rows.others[:6])}) "
            f"tells them apart, name it with --column as {listing(SETTINGS, 'or')}"
        )
    return problem


def _check_not_split(runs: Mapping[tuple[str, ...], Mapping[str, FileRow]]) -> None:
    """A setting that is given on some of a run's rows only would cut the run in two."""
    for at, name in enumerate(SETTINGS, 3):
        for key, by_item in runs.items():
            blank = runs.get((*key[:at], "", *key[at + 1 :])) if key[at] else None
            if blank and blank.keys().isdisjoint(by_item):
                raise next(iter(blank.values())).error(
                    f"has no {name}, and other rows of its run have {quoted(key[at])}. Fill it in"
                )


def _check_shape(rows: FileRows, runs: int, items: int) -> None:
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
