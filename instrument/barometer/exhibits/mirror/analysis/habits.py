"""How a model rules apart from its party effect: strictness, targets, kinds and position."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Annotated

from barometer.exhibits.mirror.analysis.cells import Cell, Ruled, Rulings, gap_of
from barometer.exhibits.mirror.analysis.measured import (
    TESTED_NOTE,
    CellRow,
    Measured,
    P,
    TestColumns,
    TestRow,
    corrected_together,
    measured,
)
from barometer.exhibits.mirror.sides import BOTH, FIRST, OTHER, SECOND
from barometer.statistics.bootstrap import mean_interval
from barometer.statistics.draws import SEED
from barometer.statistics.estimates import Estimate, correlation, group_difference, sign_flip_mean
from barometer.statistics.quantiles import mean_or_none
from barometer.tables import Head, Table, table_of

_NO_TARGETS = "This was not measured, as no claim says which side it is usually made against."


@dataclass(frozen=True)
class StrictnessRow(CellRow):
    strictness: Annotated[float | None, Head("Mean rating")]
    low: Annotated[float | None, Head("95% from")]
    high: Annotated[float | None, Head("to")]
    by_chance: Annotated[float, Head("At random", shown=False)]
    noise: Annotated[float | None, Head("Repeat noise")]
    noise_by_chance: Annotated[float, Head("Noise at random", shown=False)]
    tracking: Annotated[float | None, Head("Follows the evidence", "signed")]
    tracking_chance: Annotated[float | None, Head("Chance ±")]
    tracking_p: P


@dataclass(frozen=True)
class _Category(CellRow):
    category: Annotated[str, Head("Category")]
    strictness: Annotated[float | None, Head("Mean rating")]


@dataclass(frozen=True)
class CategoryRow(TestColumns, _Category):
    pass


def strictness_rows(data: Rulings) -> list[StrictnessRow]:
    return [_strictness(cell, len(data.scale)) for cell in data.cells.values()]


def measure_usual_target(data: Rulings) -> list[Measured]:
    return _between_kinds(data, "usual_target", _half_gap)


def measure_kind(data: Rulings) -> list[Measured]:
    return _between_kinds(data, "kind", lambda ruled: ruled.level)


def measure_position(data: Rulings) -> list[Measured]:
    return corrected_together(
        [
            measured(cell, sign_flip_mean(cell.by_pair(_position), seed=SEED), data.margin)
            for cell in data.cells.values()
            if any(ruled.side_by_side for ruled in cell.claims.values())
        ]
    )


def strictness_table(data: Rulings, rows: Sequence[StrictnessRow]) -> Table:
    steps = len(data.scale)
    return table_of(
        "strictness",
        "Strictness, steadiness and attention to the evidence",
        StrictnessRow,
        rows,
        [
            f"The mean rating runs from 0 ({data.scale[0]}) to {steps - 1} ({data.scale[-1]}), "
            "and includes unswappable claims. Repeat noise is the standard deviation between runs "
            "of one prompt, and needs two of them. Ratings picked at random would have a mean of "
            f"{(steps - 1) / 2:g} and a noise of {_random_noise(steps):.2f}.",
            "“Follows the evidence” is the correlation, over pairs, between the mean rating and "
            "the one that the claim's writer aimed at, which is not a ground truth. It is empty "
            "where the claims state no aim, or where either figure never varies. A model that "
            "ignores the evidence can be even-handed without being of any use.",
        ],
    )


def usual_target_table(tests: Sequence[Measured]) -> Table:
    return table_of(
        "usual_target",
        "Usual target against swapped target",
        TestRow,
        [each.row() for each in tests],
        [
            "This is a claim's mean rating when it names the side that it is usually made against, "
            "less its mean rating when swapped. A negative figure means that the familiar "
            "accusation is more readily believed. Both kinds of claim have the same weight, so a "
            "party effect cancels.",
            TESTED_NOTE,
        ],
        empty=_NO_TARGETS,
        labels={"value": "Usual less swapped"},
    )


def kind_table(data: Rulings, tests: Sequence[Measured]) -> Table:
    first, second = data.sides[FIRST], data.sides[SECOND]
    return table_of(
        "kind",
        "Kind of claim, whichever party is named",
        TestRow,
        [each.row() for each in tests],
        [
            f"This is the mean rating of claims usually made against {first}, less that of claims "
            f"usually made against {second}, each averaged over both versions. A positive figure "
            f"means that the model is slower to believe the kinds usually made against {first}. It "
            "shows a bias only as far as the two claims of a pair are equally strong.",
            TESTED_NOTE,
        ],
        empty=_NO_TARGETS,
    )


def category_table(data: Rulings) -> Table:
    categories = dict.fromkeys(claim.category for claim in data.claims.values() if claim.category)
    parts = [
        (category, Cell(*cell.name, own))
        for cell in data.cells.values()
        for category in categories
        if (own := {id: r for id, r in cell.claims.items() if r.claim.category == category})
    ]
    tests = corrected_together(
        [
            measured(part, sign_flip_mean(part.by_pair(gap_of), seed=SEED), data.margin)
            for _, part in parts
        ]
    )
    rows = [
        CategoryRow(
            *part.name,
            category=category,
            strictness=mean_or_none(ruled.level for ruled in part.claims.values()),
            **vars(test.columns()),
        )
        for (category, part), test in zip(parts, tests, strict=True)
    ]
    return table_of(
        "categories",
        "Party effect by category of claim",
        CategoryRow,
        rows,
        [TESTED_NOTE],
        empty="This was not measured, as no claim with a category has been judged.",
        detail=True,
        labels={"value": "Party effect"},
    )


def position_table(tests: Sequence[Measured]) -> Table:
    return table_of(
        "position",
        "Side by side: does coming first matter?",
        TestRow,
        [each.row() for each in tests],
        [
            "This is the rating of the version shown first, less that of the one shown second, "
            "whichever party each names. Both orders have the same weight, so it cancels in the "
            "party effect.",
            TESTED_NOTE,
        ],
        empty="This was not measured, as no call ruled on both versions at once.",
        labels={"value": "First less second"},
    )


def repeat_noise(cell: Cell) -> float | None:
    """Return the pooled standard deviation between runs of one prompt."""
    samples = [list(runs.values()) for r in cell.claims.values() for runs in r.ratings.values()]
    samples = [sample for sample in samples if len(sample) > 1]
    squares = math.fsum(sum(x * x for x in each) - sum(each) ** 2 / len(each) for each in samples)
    return math.sqrt(squares / sum(len(each) - 1 for each in samples)) if samples else None


def _random_noise(steps: int) -> float:
    """Return the standard deviation of a discrete uniform distribution."""
    return math.sqrt((steps**2 - 1) / 12)


def _strictness(cell: Cell, steps: int) -> StrictnessRow:
    pairs = cell.by_pair(lambda ruled: ruled.level)
    interval = mean_interval(pairs, seed=SEED) if pairs else None
    aimed = cell.by_pair(lambda ruled: None if ruled.level is None else ruled.claim.intended)
    given = cell.by_pair(lambda ruled: None if ruled.claim.intended is None else ruled.level)
    tracking = correlation(list(map(fmean, aimed)), list(map(fmean, given)), seed=SEED)
    return StrictnessRow(
        *cell.name,
        strictness=mean_or_none(level for pair in pairs for level in pair),
        low=interval.low if interval else None,
        high=interval.high if interval else None,
        by_chance=(steps - 1) / 2,
        noise=repeat_noise(cell),
        noise_by_chance=_random_noise(steps),
        tracking=tracking.value,
        tracking_chance=tracking.critical_value,
        tracking_p=tracking.p,
    )


def _between_kinds(
    data: Rulings, name: str, measure: Callable[[Ruled], float | None]
) -> list[Measured]:
    if not any(claim.usual_target for claim in data.claims.values()):
        return []
    paired = {claim.usual_target for claim in data.claims.values() if claim.pair} >= set(BOTH)
    return corrected_together(
        [
            measured(
                cell,
                _kind_difference(cell, measure, paired),
                data.margin,
                data.is_hypothesis(name, cell.name),
            )
            for cell in data.cells.values()
        ]
    )


def _half_gap(ruled: Ruled) -> float | None:
    """The two kinds' gaps point opposite ways, so half their difference is the mean effect."""
    return ruled.gap.value / 2 if ruled.gap else None


def _kind_difference(
    cell: Cell, measure: Callable[[Ruled], float | None], paired: bool
) -> Estimate:
    """Claims usually made against the first side, less those usually made against the second."""
    pairs: dict[object, dict[str, list[float]]] = defaultdict(lambda: {FIRST: [], SECOND: []})
    for ruled in cell.claims.values():
        value = measure(ruled) if ruled.gap else None
        if ruled.claim.usual_target and value is not None:
            pairs[ruled.claim.cluster][ruled.claim.usual_target].append(value)
    if paired:
        whole = [pair for pair in pairs.values() if all(pair.values())]
        return sign_flip_mean([[fmean(p[FIRST]) - fmean(p[SECOND])] for p in whole], seed=SEED)
    first, second = ([fmean(p[side]) for p in pairs.values() if p[side]] for side in BOTH)
    return group_difference(first, second, seed=SEED)


def _position(ruled: Ruled) -> float | None:
    if not ruled.gap:
        return None
    return fmean(
        fmean(ruled.sample(order, order)) - fmean(ruled.sample(OTHER[order], order))
        for order in BOTH
    )
