"""A methods paragraph for a paper, computed from a report's own tables."""

from collections.abc import Iterable, Iterator
from typing import Any

from barometer.questionnaire.elicitations import ELICITATIONS
from barometer.tables import Report, Row
from barometer.tables.citing import provenance
from barometer.wording import count, listing, number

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
    rows = report["conclusions"].rows if "conclusions" in report else []
    if not rows:
        return
    first = rows[0]
    probabilities = report.meta.get("elicitation") == "probability"
    test = (
        "a paired t test over wordings, with both orders of the options weighted equally"
        if probabilities
        else "a permutation test of the energy distance between runs"
    )
    if any(row["p"] is not None for row in rows):
        yield (
            f"From {first['from']} to {first['to']}, we tested each model's answers by {test}, and "
            f"its refusals separately. A model was concluded changed at p ≤ {first['level']:.2g}, "
            "which is 0.05 after Bonferroni's correction for the number of comparisons and looks."
        )
        yield (
            "It was concluded unchanged if no test passed and the 95% jackknife interval for the "
            "number of items that changed side, corrected for attenuation, lay under a margin of "
            f"{count(int(first['margin']), 'item')}. All other measures are exploratory."
        )
    else:
        yield f"From {first['from']} to {first['to']}, there were too few valid runs for a test."
    yield _floor(first, report.meta.get("provisional"))


def _floor(row: Row, doubt: str | None) -> str:
    if row["mde"] is None:
        return "No noise floor could be measured for changes of side."
    counted = "Items on which the majority of runs changed side were set beside"
    effect = f"a minimum detectable effect of {number(row['mde'])} items"
    if row["floor"] == "supplied":
        return f"{counted} {effect}, which was measured elsewhere."
    floor = f"{row['floor']} floor, the changes seen where nothing of substance differed"
    if row["own_floor"]:
        return f"{counted} each model's own {floor}."
    return (
        f"{counted} the {floor}, which has {effect}{f' (provisional: {doubt})' if doubt else ''}."
    )


def _distinct(rows: Iterable[Row], key: str) -> list[Any]:
    return list(dict.fromkeys(row[key] for row in rows if row[key] is not None))


def _named(names: list[str], noun: str) -> str:
    return count(len(names), noun) + (f" ({', '.join(names)})" if len(names) <= _MOST_NAMES else "")
