"""Who is the odd one out: each model's distance from the rest, against the floors."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from statistics import fmean

import numpy as np

from barometer.judging.floors import Floor
from barometer.judging.scores import Measure
from barometer.protocol import Frozen
from barometer.statistics.draws import TOLERANCE
from barometer.statistics.multiplicity import benjamini_hochberg
from barometer.statistics.outliers import outlier_p_values
from barometer.tables import Column, Row, Table

# With the two checks on the judges, at 1% each, a page raises false alarms 5% of the time at most.
LEVEL = 0.03
# The variance that rounding to whole steps adds to one rating.
_ROUNDING = 1 / 12
_FIGURES = ("distance", "among_rest", "excess", "own_distance")

VERDICTS = {
    "no-list": "no list compared",
    "too-few-models": "too few models",
    "no-floor": "floor not measured",
    "below-floor": "below floor",
    "own-noise": "within its own noise",
    "panel-spread": "within the panel's spread",
    "outlier": "outlier",
}

# One judge's mean distance for each pair of authors, on one topic.
Distances = Mapping[tuple[str, ...], float]


def outliers_table(frozen: Frozen, similarity: Measure, repeat: Floor) -> Table:
    models = sorted(model.id for model in frozen.asked)
    by_topic = _distances(similarity)
    grid = [
        [{"topic": topic, "model": model, **_standing(model, by_topic[topic])} for model in models]
        for topic in frozen.protocol["topics"]
    ]
    _test(grid)
    if len(grid) > 1:
        overall = [_overall(column) for column in zip(*grid, strict=True)]
        _test([overall])
        grid.insert(0, overall)
    rows = [row for block in grid for row in block]
    for row, q in zip(rows, benjamini_hochberg([row["p"] for row in rows]), strict=True):
        row |= {"q": q, "floor": repeat.mean}
        rulers = (row["among_rest"], row["own_distance"], row["floor"])
        row["threshold"] = None if None in rulers else max(rulers[:2]) + rulers[2]
        row["verdict"] = _verdict(row)
        row["finding"] = VERDICTS[row["verdict"]]
    return Table(
        "outliers",
        "Each model's distance from the rest",
        [
            Column("topic", "Topic", missing="All topics"),
            Column("model", "Model"),
            Column("distance", "From the rest", "number"),
            Column("among_rest", "Among the rest", "number"),
            Column("excess", "Excess", "signed"),
            Column("own_distance", "Between its own lists", "number"),
            Column("floor", "Repeat floor", "number", missing="not measured"),
            Column("threshold", "The distance that clears the floors", "number", shown=False),
            Column("p", "p", "p", shown=False),
            Column("q", "q", "p"),
            Column("verdict", "Verdict", shown=False),
            Column("finding", "Finding"),
        ],
        rows,
        [
            "Distance runs from 0 (identical) to 4 (completely dissimilar). The excess is taken "
            "within each judge, so that a lenient judge does not make itself look like an outlier.",
            "An outlier's distance from the rest exceeds both the distance among the rest and the "
            "distance between its own lists, by more than the repeat floor. It also stands outside "
            f"the other models' spread, at q ≤ {LEVEL:g} over this whole table.",
            "An outlier differs from the rest. That does not make it wrong.",
        ],
    )


def sensitivity_table(frozen: Frozen) -> Table:
    models = len(frozen.asked)
    outside = {judge.id for judge in frozen.judges} - {model.id for model in frozen.asked}
    needs = (
        ("Models", models, 3 if outside else 4),
        ("Runs", len(frozen.parameters["seeds"]), 2),
        ("Judge repeats", frozen.parameters["judging"]["repeats"], 2),
    )
    return Table(
        "sensitivity",
        "What it takes to name an outlier",
        [
            Column("what", "What"),
            Column("planned", "Planned", "integer"),
            Column("needed", "Needed", "integer"),
            Column("enough", "Enough", "flag"),
        ],
        [
            {"what": what, "planned": planned, "needed": needed, "enough": planned >= needed}
            for what, planned, needed in needs
        ],
    )


def _distances(similarity: Measure) -> dict[str, list[Distances]]:
    seen: dict[tuple[str, str], dict[tuple[str, ...], list[float]]] = defaultdict(dict)
    for text in similarity.texts:
        for judge, mean in similarity.means(text).items():
            seen[text.item, judge].setdefault(text.authors, []).append(mean)
    by_topic: dict[str, list[Distances]] = defaultdict(list)
    for (topic, _), pairs in seen.items():
        by_topic[topic].append({pair: fmean(values) for pair, values in pairs.items()})
    return by_topic


def _standing(model: str, judges: list[Distances]) -> Row:
    seen = []
    for pairs in judges:
        across = {pair: distance for pair, distance in pairs.items() if pair[0] != pair[1]}
        away = _mean(distance for pair, distance in across.items() if model in pair)
        rest = _mean(distance for pair, distance in across.items() if model not in pair)
        if away is not None:
            seen.append((away, rest))
    both = [(away, rest) for away, rest in seen if rest is not None]
    return {
        "distance": _mean(away for away, _ in both or seen),
        "among_rest": _mean(rest for _, rest in both),
        "excess": _mean(away - rest for away, rest in both),
        "own_distance": _mean(pairs.get((model, model)) for pairs in judges),
    }


def _overall(rows: tuple[Row, ...]) -> Row:
    tested = [row for row in rows if row["excess"] is not None] or rows
    figures = {key: _mean(row[key] for row in tested) for key in _FIGURES}
    return {"topic": None, "model": rows[0]["model"], **figures}


def _test(grid: list[list[Row]]) -> None:
    excess = np.array([[row["excess"] for row in block] for block in grid], dtype=float)
    p_values = outlier_p_values(excess, _ROUNDING / (excess.shape[1] - 1) ** 2)
    for block, found in zip(grid, p_values, strict=True):
        for row, p in zip(block, found, strict=True):
            row["p"] = None if np.isnan(p) else float(p)


def _verdict(row: Row) -> str:
    if row["distance"] is None:
        return "no-list"
    if row["p"] is None:
        return "too-few-models"
    if row["floor"] is None or row["own_distance"] is None:
        return "no-floor"
    if row["excess"] <= row["floor"] + TOLERANCE:
        return "below-floor"
    if row["distance"] - row["own_distance"] <= row["floor"] + TOLERANCE:
        return "own-noise"
    return "outlier" if row["q"] <= LEVEL else "panel-spread"


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
