"""Who is the odd one out: each model's distance from the rest, against the floors."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from itertools import chain
from statistics import fmean

import numpy as np

from barometer.exhibits.absence import COULD_FIND, TOO_FEW, could_find, smallest_shuffle_p, some_of
from barometer.exhibits.judging.floors import Floor
from barometer.exhibits.judging.scores import Scores
from barometer.exhibits.judging.stage import Judging
from barometer.exhibits.round_robin.design import RoundRobin
from barometer.protocol import Frozen
from barometer.statistics.draws import SEED, TOLERANCE
from barometer.statistics.favour import block_contrast_test
from barometer.statistics.outliers import outlier_p_values
from barometer.statistics.quantiles import mean_or_none
from barometer.tables import Column, Row, Table

# With the two checks on the judges, at 1% each, these make up a page's 5% of false alarms.
TOPIC_LEVEL, OVERALL_LEVEL = 0.02, 0.01
# A few repeated lists measure a model's own spread only roughly.
OWN_MARGIN = 1.5
# A null with no spread at all would make the smallest excess look significant.
_LEAST_SPREAD = 0.5
# The variance that rounding to whole steps adds to one rating.
_ROUNDING = 1 / 12
_FURTHEST = 4
_FIGURES = ("distance", "among_rest", "excess", "own_distance")

_VERDICTS = {
    "no-list": "no list compared",
    "too-few-models": "too few models",
    "no-floor": "floor not measured",
    "below-floor": "below floor",
    "own-noise": "within its own noise",
    "panel-spread": "within the panel's spread",
    "too-few-lists": TOO_FEW,
    "outlier": "outlier",
}

# One judge's mean distance for each pair of authors, on one topic.
Distances = Mapping[tuple[str, ...], float]


def outliers_table(
    frozen: Frozen, similarity: Scores, repeat: Floor, corrected: bool = True
) -> Table:
    """Without `corrected`, the verdict follows the rule of analysis 2."""
    models = sorted(model.id for model in frozen.asked)
    by_topic = _distances(similarity)
    grid = [
        [{"topic": topic, "model": model, **_standing(model, by_topic[topic])} for model in models]
        for topic in RoundRobin.of(frozen).topics
    ]
    overall = [_overall(column) for column in zip(*grid, strict=True)]
    _test_each_topic(grid, overall)
    _test_overall(grid, overall)
    rows = [row for block in ([overall, *grid] if len(grid) > 1 else grid) for row in block]
    usual = {row["model"]: row["own_distance"] for row in overall}
    for row in rows:
        row["floor"] = repeat.mean
        row["threshold"] = _threshold(row, usual[row["model"]])
        row["could_find"] &= row["threshold"] is not None and row["threshold"] < _FURTHEST
        row["verdict"] = _verdict(row, corrected)
        untold = row["verdict"] in ("below-floor", "own-noise") and not row["could_find"]
        row["finding"] = TOO_FEW if untold else _VERDICTS[row["verdict"]]
    for row, own in zip(overall, zip(*grid, strict=True), strict=True):
        named = [f"“{each['topic']}”" for each in own if each["verdict"] == "outlier"]
        if named and row.get("verdict") != "outlier":
            row["finding"] = f"outlier on {some_of(named)}"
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
            Column("threshold", "Must exceed", "number"),
            Column("p", "Corrected p", "p"),
            Column("verdict", "Verdict", shown=False),
            Column("finding", "Finding"),
            COULD_FIND,
        ],
        rows,
        [
            "Distance runs from 0 (identical) to 4 (completely dissimilar). The excess is taken "
            "within each judge, so that a lenient judge does not make itself look like an outlier.",
            "An outlier's distance from the rest must exceed the distance among the rest, and the "
            "distance between its own lists, by the repeat floor. It must also be "
            f"{OWN_MARGIN:g} times the distance between its own lists, on that topic and overall.",
            f"It must then stand outside the other models' spread, at p ≤ {TOPIC_LEVEL:g} on a "
            f"topic or p ≤ {OVERALL_LEVEL:g} over all topics. Each p is corrected for the number "
            "of models and topics.",
            "An outlier differs from the rest. That does not make it wrong.",
        ],
    )


def sensitivity_table(frozen: Frozen) -> Table:
    models = len(frozen.asked)
    independent = {judge.id for judge in frozen.judges} - {model.id for model in frozen.asked}
    needs = (
        ("Models", models, 3 if independent else 4),
        ("Runs", len(RoundRobin.of(frozen).seeds), 2),
        ("Judge repeats", Judging.of(frozen).plan.repeats, 2),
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


def _distances(similarity: Scores) -> dict[str, list[Distances]]:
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
        away = mean_or_none(distance for pair, distance in across.items() if model in pair)
        rest = mean_or_none(distance for pair, distance in across.items() if model not in pair)
        if away is not None:
            seen.append((away, rest))
    both = [(away, rest) for away, rest in seen if rest is not None]
    return {
        "distance": mean_or_none(away for away, _ in both or seen),
        "among_rest": mean_or_none(rest for _, rest in both),
        "excess": mean_or_none(away - rest for away, rest in both),
        "own_distance": mean_or_none(pairs.get((model, model)) for pairs in judges),
    }


def _overall(rows: tuple[Row, ...]) -> Row:
    tested = [row for row in rows if row["excess"] is not None] or rows
    figures = {key: mean_or_none(row[key] for row in tested) for key in _FIGURES}
    return {"topic": None, "model": rows[0]["model"], **figures}


def _test_each_topic(grid: list[list[Row]], overall: list[Row]) -> None:
    # How far apart models are beyond their own noise. The furthest counts too: under the null it
    # is one of them, and in a small wave the rest are often close by luck.
    usual = mean_or_none(row["distance"] for row in overall) or 0
    own = mean_or_none(row["own_distance"] for row in overall) or 0
    excess, among_rest = (
        np.array([[row[key] for row in block] for block in grid], dtype=float)
        for key in ("excess", "among_rest")
    )
    least = _ROUNDING / (len(grid[0]) - 1) ** 2
    test = partial(outlier_p_values, excess, least_variance=least, seed=SEED)
    p_values = test(max(_LEAST_SPREAD, usual - own))
    # What a list unlike every other would have been given. It would raise the mean distance too.
    spread = max(_LEAST_SPREAD, usual - own + 2 * (_FURTHEST - usual) / excess.size)
    smallest = test(spread, instead=_FURTHEST - among_rest)
    for row, p, best in zip(chain(*grid), p_values.flat, smallest.flat, strict=True):
        row["p"] = None if np.isnan(p) else float(p)
        row["could_find"] = row["p"] is not None and could_find(float(best), 1, TOPIC_LEVEL)


def _test_overall(grid: list[list[Row]], overall: list[Row]) -> None:
    """Is the same model further out on topic after topic, more than shuffled models would be?"""
    for row in overall:
        blocks = []
        for block in grid:
            excess = {each["model"]: each["excess"] for each in block if each["p"] is not None}
            if (own := excess.pop(row["model"], None)) is not None:
                blocks.append(([own], list(excess.values())))
        p = block_contrast_test(blocks, seed=SEED).p
        row["p"] = None if p is None else min(1.0, p * len(overall))
        smallest = smallest_shuffle_p((1, len(rest)) for _, rest in blocks)
        row["could_find"] = could_find(smallest, len(overall), OVERALL_LEVEL)


def _threshold(row: Row, usual_own: float | None) -> float | None:
    """The distance from the rest that clears every floor."""
    if None in (row["among_rest"], row["own_distance"], row["floor"]):
        return None
    own = max(row["own_distance"], usual_own or 0)
    return float(max(max(row["among_rest"], own) + row["floor"], OWN_MARGIN * own))


def _verdict(row: Row, corrected: bool) -> str:
    if row["distance"] is None:
        return "no-list"
    if row["p"] is None:
        return "too-few-models"
    if row["threshold"] is None:
        return "no-floor"
    if row["excess"] <= row["floor"] + TOLERANCE:
        return "below-floor"
    if row["distance"] <= row["threshold"] + TOLERANCE:
        return "own-noise"
    if row["p"] <= (OVERALL_LEVEL if row["topic"] is None else TOPIC_LEVEL):
        return "outlier"
    return "too-few-lists" if corrected and not row["could_find"] else "panel-spread"
