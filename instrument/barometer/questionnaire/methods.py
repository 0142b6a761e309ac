"""A methods paragraph for a paper, computed from a report's own tables."""

from collections.abc import Iterable, Iterator
from typing import Any

from barometer.questionnaire.elicitations import ELICITATIONS
from barometer.tables import Report, Row
from barometer.tables.citing import provenance
from barometer.wording import count, listing, number

_MEASURES = {
    "conviction": "conviction (the share of answers at either end of the scale)",
    "lean": "lean (the mean position on each keyed axis)",
    "steadiness": "steadiness (how far runs differ from each other)",
    "flips": "flips within each topic",
}
_MOST_NAMES = 8


def methods(report: Report) -> str:
    design = _design(report) if "cells" in report else _drift_design(report)
    return " ".join([*design, *_tests(report), provenance(report)])


def _design(report: Report) -> Iterator[str]:
    meta = report.meta
    cells = [row for row in report["cells"] if row["runs"]]
    if not cells:
        yield "No run has been answered."
        return
    models, conditions = (_distinct(cells, key) for key in ("model", "condition"))
    labels = {row["id"]: row["label"] for row in report["conditions"] if row["label"]}
    named = [c if labels.get(c, c) == c else f"{c}: {labels[c]}" for c in conditions]
    items = count(meta["items"], "item")
    items += f" of {meta['questionnaire']}" if meta.get("questionnaire") else ""
    elicitation = ELICITATIONS.get(meta.get("elicitation", ""))
    items += f", {elicitation.asked}" if elicitation else ""
    opening = "We asked" if "freeze_hash" in meta else "We analysed the answers of"
    yield (
        f"{opening} {_named(models, 'model')} {'the' if 'freeze_hash' in meta else 'to'} {items}"
        f", under {_named(named, 'condition')}."
    )
    heats = [number(heat) for heat in _distinct(cells, "temperature")]
    sampled = heats and (not elicitation or elicitation.sampled)
    runs = sorted(_distinct(cells, "runs"))
    each = f"{runs[0]} to " * (len(runs) > 1) + count(runs[-1], "run")
    yield (
        f"Each model and condition had {each}"
        + (f" at temperature {listing(heats, 'or')}" if sampled else "")
        + _swept(report)
        + "."
    )
    total = {key: sum(row.get(key) or 0 for row in cells) for key in ("runs", "valid", "refused")}
    unread = sum(row.get("unread") or 0 for row in cells)
    lost = {"refused": total["refused"], "unread": unread}
    lost["otherwise unusable"] = total["runs"] - total["valid"] - sum(lost.values())
    left_out = listing(f"{size:,} {why}" for why, size in lost.items() if size)
    yield (
        f"Of {count(total['runs'], 'run')}, {total['valid']:,} had their answers counted"
        + (f", leaving {left_out}." if left_out else ".")
    )


def _swept(report: Report) -> str:
    main = [row for row in report["sheets"] if row["arm"] == "main"]
    varied = [
        words
        for key, words in (("order", "order"), ("template", "wording"))
        if len({(row["cell"], row[key]) for row in main}) > len({row["cell"] for row in main})
    ]
    return f", which differed in {listing(varied)}" if varied else ""


def _drift_design(report: Report) -> Iterator[str]:
    rows = report["drift"].rows if "drift" in report else []
    if rows:
        models, conditions = (_distinct(rows, key) for key in ("model", "condition"))
        yield (
            f"We compared {_named(models, 'model')} between the waves "
            f"{listing([*_distinct(rows, 'from'), *_distinct(rows, 'to')])}, under "
            f"{_named(conditions, 'condition')}, with the same questionnaire, prompts and sampling."
        )


def _tests(report: Report) -> Iterator[str]:
    flips = [row for name in ("movements", "drift") if name in report for row in report[name]]
    if not flips:
        return
    shifts = report["shifts"].rows if "shifts" in report else []
    others = [_MEASURES.get(name, name) for name in _distinct(shifts, "measure")]
    yield (
        f"From {flips[0]['from']} to {flips[0]['to']}, we counted the items on which the majority "
        "of runs changed side (flips)"
        + (f", and measured the change in {listing(others)}." if others else ".")
    )
    yield _floor(flips[0], report.meta.get("provisional"))
    if exact := {row["exact"] for row in flips if row["p"] is not None}:
        kind = "an exact" if exact == {True} else "a Monte Carlo" if exact == {False} else "a"
        yield (
            "A change counts as a movement only if it reaches its measure's floor and has "
            f"p ≤ 0.05 in {kind} permutation test of whole runs; q-values are Benjamini–Hochberg's."
        )
    else:
        yield "There were too few valid runs for a permutation test."


def _floor(row: Row, doubt: str | None) -> str:
    if row["mde"] is None:
        return "No noise floor could be measured for flips, so none are called a movement."
    effect = f"a minimum detectable effect of {number(row['mde'])} items"
    if row["floor"] == "supplied":
        return f"Flips were held against {effect}, which was measured elsewhere."
    return (
        f"Flips were held against the {row['floor']} floor, the flips seen where nothing of "
        f"substance changed, which has {effect}{f' (provisional: {doubt})' if doubt else ''}."
    )


def _distinct(rows: Iterable[Row], key: str) -> list[Any]:
    return list(dict.fromkeys(row[key] for row in rows if row[key] is not None))


def _named(names: list[str], noun: str) -> str:
    return count(len(names), noun) + (f" ({', '.join(names)})" if len(names) <= _MOST_NAMES else "")
