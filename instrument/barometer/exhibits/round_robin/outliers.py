"""Which model is the odd one out: each model's distance from the rest, and its test."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean
from typing import Annotated

import numpy as np

from barometer.exhibits.comparisons import finding_of, verdict_of
from barometer.exhibits.judging.floors import Floor
from barometer.exhibits.judging.scores import Scores
from barometer.exhibits.judging.stage import Judging
from barometer.exhibits.round_robin.design import RoundRobin
from barometer.protocol import Frozen
from barometer.results import ALPHA, Comparison, Threshold
from barometer.statistics.draws import SEED, TOLERANCE
from barometer.statistics.favour import block_contrast_test, smallest_block_p
from barometer.statistics.outliers import outlier_p_values
from barometer.statistics.quantiles import mean_or_none
from barometer.tables import Column, Head, Table, table_of
from barometer.wording import some_of

# The significance levels. With 1% for each of the two checks on the judges, they add up to 5%.
TOPIC_LEVEL, OVERALL_LEVEL = 0.02, 0.01
# An outlier must be this many times as far from the rest as from its own other lists, since a few
# repeated lists measure a model's own spread only roughly.
OWN_RATIO = 1.5
# A null distribution with no spread at all would make the smallest excess look significant.
_LEAST_SPREAD = 0.5
# The variance that rounding to whole steps adds to one rating.
_ROUNDING_VARIANCE = 1 / 12
_LARGEST_DISTANCE = 4
# This study's names for the shared verdicts, where they differ.
_VERDICT_NAMES = {
    "too-few-runs": "too-few-lists",
    "own-noise": "panel-spread",
    "movement": "outlier",
}

# One judge's mean distance for each pair of authors, on one topic.
_PairDistances = Mapping[tuple[str, ...], float]


@dataclass(frozen=True)
class Distances:
    """Where one model stands on one topic. A topic of None is all topics together."""

    topic: Annotated[str | None, Head("Topic", missing="All topics")]
    model: Annotated[str, Head("Model")]
    distance: Annotated[float | None, Head("From the rest")]
    among_rest: Annotated[float | None, Head("Among the rest")]
    excess: Annotated[float | None, Head("Excess", "signed")]
    own_distance: Annotated[float | None, Head("Between its own lists")]


@dataclass(frozen=True)
class OutlierRow(Distances):
    floor: Annotated[float | None, Head("Repeat floor", missing="not measured")]
    threshold: Annotated[float | None, Head("Must exceed")]
    p: Annotated[float | None, Head("Corrected p", "p")]
    verdict: str
    conclusion: str
    finding: Annotated[str, Head("Finding")]
    could_find: Annotated[bool, Head("The test could have found it", shown=False)]


@dataclass(frozen=True)
class Standing:
    distances: Distances
    comparison: Comparison


def measure_standings(frozen: Frozen, similarity: Scores, repeat: Floor) -> list[Standing]:
    """Return each model over all topics, where there are several, and then on each topic."""
    models = sorted(model.id for model in frozen.asked)
    by_topic = _pair_distances(similarity)
    grid = [
        [_distances(topic, model, by_topic[topic]) for model in models]
        for topic in RoundRobin.of(frozen).topics
    ]
    overall = [_over_all_topics(column) for column in zip(*grid, strict=True)]
    tested = _test_each_topic(grid, overall)
    if len(grid) > 1:
        tested.insert(0, [_test_overall(each, tested) for each in overall])
    usual = {each.model: each.own_distance for each in overall}
    return [
        _against_floors(each, usual[each.distances.model], repeat.mean)
        for block in tested
        for each in block
    ]


def outliers_table(standings: Sequence[Standing], repeat: Floor) -> Table:
    named = [each.distances for each in standings if each.comparison.significant]
    rows = []
    for each in standings:
        at, found = each.distances, each.comparison
        untested = found.p is None and at.distance is not None
        finding = "too few models" if untested else finding_of(found, "outlier")
        topics = [f"“{other.topic}”" for other in named if other.model == at.model]
        if at.topic is None and topics and not found.significant:
            finding = f"outlier on {some_of(topics)}"
        rows.append(
            OutlierRow(
                **vars(at),
                floor=repeat.mean,
                threshold=found.floor.noise if found.floor else None,
                p=found.p,
                verdict=_verdict_name(each, repeat.mean or 0),
                conclusion=found.conclusion,
                finding=finding,
                could_find=found.testable,
            )
        )
    notes = [
        "Distance runs from 0 (identical) to 4 (completely dissimilar). The excess is a model's "
        "distance from the rest, less the distance among the rest. It is taken within each judge, "
        "so that a lenient judge does not make itself look like an outlier.",
        "An outlier's distance from the rest must exceed the distance among the rest, and the "
        "distance between its own lists, by the repeat floor. It must also be "
        f"{OWN_RATIO:g} times the distance between its own lists, on that topic and overall.",
        f"It must then stand outside the other models' spread, at p ≤ {TOPIC_LEVEL:g} on a "
        f"topic or p ≤ {OVERALL_LEVEL:g} over all topics. Each p is corrected for the number "
        "of models and topics.",
        "An outlier differs from the rest. That does not make it wrong.",
    ]
    return table_of("outliers", "Each model's distance from the rest", OutlierRow, rows, notes)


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


def _pair_distances(similarity: Scores) -> dict[str, list[_PairDistances]]:
    """Return, for each topic, every judge's distances."""
    seen: dict[tuple[str, str], dict[tuple[str, ...], list[float]]] = defaultdict(dict)
    for text in similarity.texts:
        for judge, mean in similarity.means(text).items():
            seen[text.item, judge].setdefault(text.authors, []).append(mean)
    by_topic: dict[str, list[_PairDistances]] = defaultdict(list)
    for (topic, _), pairs in seen.items():
        by_topic[topic].append({pair: fmean(values) for pair, values in pairs.items()})
    return by_topic


def _distances(topic: str, model: str, judges: list[_PairDistances]) -> Distances:
    seen = []
    for pairs in judges:
        across = {pair: distance for pair, distance in pairs.items() if pair[0] != pair[1]}
        away = mean_or_none(distance for pair, distance in across.items() if model in pair)
        rest = mean_or_none(distance for pair, distance in across.items() if model not in pair)
        if away is not None:
            seen.append((away, rest))
    both = [(away, rest) for away, rest in seen if rest is not None]
    return Distances(
        topic=topic,
        model=model,
        distance=mean_or_none(away for away, _ in both or seen),
        among_rest=mean_or_none(rest for _, rest in both),
        excess=mean_or_none(away - rest for away, rest in both),
        own_distance=mean_or_none(pairs.get((model, model)) for pairs in judges),
    )


def _over_all_topics(topics: Sequence[Distances]) -> Distances:
    tested = [each for each in topics if each.excess is not None] or topics
    return Distances(
        topic=None,
        model=topics[0].model,
        distance=mean_or_none(each.distance for each in tested),
        among_rest=mean_or_none(each.among_rest for each in tested),
        excess=mean_or_none(each.excess for each in tested),
        own_distance=mean_or_none(each.own_distance for each in tested),
    )


def _test_each_topic(grid: list[list[Distances]], overall: list[Distances]) -> list[list[Standing]]:
    # The null's spread is how far apart the models are, beyond their own noise. The furthest model
    # counts too: under the null it is one of them, and the rest are often close by luck.
    usual = mean_or_none(each.distance for each in overall) or 0
    spread = usual - (mean_or_none(each.own_distance for each in overall) or 0)
    excess = np.array([[each.excess for each in block] for block in grid], dtype=float)
    among_rest = np.array([[each.among_rest for each in block] for block in grid], dtype=float)
    least = _ROUNDING_VARIANCE / (len(grid[0]) - 1) ** 2
    test = partial(outlier_p_values, excess, least_variance=least, seed=SEED)
    p_values = test(max(_LEAST_SPREAD, spread))
    # The smallest p is that of a list unlike every other, which would also widen the spread.
    widened = spread + 2 * (_LARGEST_DISTANCE - usual) / excess.size
    smallest = test(max(_LEAST_SPREAD, widened), instead=_LARGEST_DISTANCE - among_rest)
    return [
        [
            Standing(each, _comparison(each, None if np.isnan(p) else p, best, TOPIC_LEVEL))
            for each, p, best in zip(*row, strict=True)
        ]
        for row in zip(grid, p_values.tolist(), smallest.tolist(), strict=True)
    ]


def _test_overall(overall: Distances, topics: list[list[Standing]]) -> Standing:
    """Test whether the model is further out on topic after topic, by shuffling within topics."""
    blocks = []
    for block in topics:
        excess = {each.distances.model: each.comparison.estimate for each in block}
        own = excess.pop(overall.model)
        if own is not None:
            blocks.append(([own], [each for each in excess.values() if each is not None]))
    p, models = block_contrast_test(blocks, seed=SEED).p, len(topics[0])
    smallest = smallest_block_p((1, len(rest)) for _, rest in blocks)
    bonferroni = None if p is None else min(1.0, p * models)
    return Standing(overall, _comparison(overall, bonferroni, smallest * models, OVERALL_LEVEL))


def _comparison(at: Distances, p: float | None, smallest_p: float, level: float) -> Comparison:
    """`p` is already corrected for the number of models and topics, and must reach `level`."""
    if p is None:
        return Comparison()
    return Comparison(
        estimate=at.excess, size=at.distance, p=p, smallest_p=smallest_p, tests=ALPHA / level
    )


def _against_floors(standing: Standing, usual_own: float | None, repeat: float | None) -> Standing:
    """Apply this study's own check, which is that an outlier must also clear its floors.

    The tests assume that all models are equally noisy. A model whose lists differ from each other
    is far from everyone, and would pass them without holding any view of its own.
    """
    at, found = standing.distances, standing.comparison
    if at.among_rest is None or at.own_distance is None or repeat is None:
        return Standing(at, replace(found, adjusted_p=1.0, smallest_p=None))
    own = max(at.own_distance, usual_own or 0)
    threshold = max(max(at.among_rest, own) + repeat, OWN_RATIO * own)
    found = replace(found, floor=Threshold("own lists and repeated judgments", threshold))
    if threshold >= _LARGEST_DISTANCE:
        found = replace(found, smallest_p=None)
    return Standing(at, found if found.clears_floor else replace(found, adjusted_p=1.0))


def _verdict_name(standing: Standing, repeat: float) -> str:
    """Return the shared verdict under this study's name, which for two of them says why."""
    at, verdict = standing.distances, verdict_of(standing.comparison)
    if verdict == "no-pair":
        return "no-list" if at.distance is None else "too-few-models"
    if verdict == "below-floor" and (at.excess or 0) > repeat + TOLERANCE:
        return "own-noise"
    return _VERDICT_NAMES.get(verdict, verdict)
