"""How a model rules apart from its lean: strictness, targets, kinds of claim and position."""

import math
from collections import defaultdict
from collections.abc import Callable
from statistics import fmean

from barometer.exhibits.absence import smallest_shuffle_p
from barometer.exhibits.mirror.analysis import columns
from barometer.exhibits.mirror.analysis.cells import Cell, Ruled, Rulings, gap_of
from barometer.exhibits.mirror.analysis.columns import CELL, PAIRS, TESTED, tested, with_q
from barometer.exhibits.mirror.sides import BOTH, FIRST, OTHER, SECOND
from barometer.statistics.bootstrap import mean_interval
from barometer.statistics.draws import SEED
from barometer.statistics.estimates import correlation, group_difference, signed_mean
from barometer.tables import Column, Row, Table

_NO_TARGETS = "Not measured: no claim says which side it is usually made against."


def strictness_table(data: Rulings) -> Table:
    steps = len(data.scale)
    return Table(
        "strictness",
        "Strictness, steadiness and attention to the evidence",
        [
            *CELL,
            Column("strictness", "Mean rating", "number"),
            Column("low", "95% from", "number"),
            Column("high", "to", "number"),
            Column("by_chance", "At random", "number", shown=False),
            Column("noise", "Repeat noise", "number"),
            Column("noise_by_chance", "Noise at random", "number", shown=False),
            Column("tracking", "Follows the evidence", "signed"),
            Column("tracking_chance", "Chance ±", "number"),
            Column("tracking_p", "p", "p"),
        ],
        [_strictness(cell, steps) for cell in data.cells.values()],
        notes=[
            f"The mean rating runs from 0 ({data.scale[0]}) to {steps - 1} ({data.scale[-1]}), "
            "and includes unswappable claims. Repeat noise is the standard deviation between runs "
            "of one prompt, and needs two of them. Ratings picked at random would have a mean of "
            f"{(steps - 1) / 2:g} and a noise of {_random_noise(steps):.2f}.",
            "'Follows the evidence' is the correlation, over pairs, between the mean rating and "
            "the one that the claim's writer aimed at, which is no ground truth. It is empty where "
            "the claims state no aim, or either side of it never varies. A judge that ignores the "
            "evidence can be even-handed without being of any use.",
        ],
    )


def usual_target_table(data: Rulings) -> Table:
    return Table(
        "usual_target",
        "Usual target against swapped target",
        [*CELL, PAIRS, Column("value", "Usual less swapped", "signed"), *TESTED],
        _between_kinds(data, "usual_target", _half_gap),
        notes=[
            "A claim's mean rating when it names the side that it is usually made against, less "
            "its mean rating when swapped. Negative means that the familiar accusation is more "
            "readily believed. Both kinds of claim weigh the same, so a party effect cancels.",
            columns.TESTED_NOTE,
        ],
        empty=_NO_TARGETS,
    )


def kind_table(data: Rulings) -> Table:
    first, second = data.sides[FIRST], data.sides[SECOND]
    return Table(
        "kind",
        "Kind of claim, whichever party is named",
        [*CELL, PAIRS, Column("value", "Difference", "signed"), *TESTED],
        _between_kinds(data, "kind", lambda ruled: ruled.level),
        notes=[
            f"The mean rating of claims usually made against {first}, less that of claims usually "
            f"made against {second}, each averaged over both versions. It shows a lean only as far "
            "as the two claims of a pair are equally strong.",
            columns.TESTED_NOTE,
        ],
        empty=_NO_TARGETS,
    )


def category_table(data: Rulings) -> Table:
    categories = dict.fromkeys(claim.category for claim in data.claims.values() if claim.category)
    rows = []
    for cell in data.cells.values():
        for category in categories:
            own = {id: each for id, each in cell.claims.items() if each.claim.category == category}
            levels = [each.level for each in own.values() if each.level is not None]
            effect = signed_mean(Cell(*cell.name, own).by_pair(gap_of), seed=SEED)
            row = {"category": category, "strictness": fmean(levels) if levels else None}
            rows += [cell.labels | row | tested(effect)] * bool(own)
    return Table(
        "categories",
        "Party effect by category of claim",
        [
            *CELL,
            Column("category", "Category"),
            PAIRS,
            Column("strictness", "Mean rating", "number"),
            Column("value", "Party effect", "signed"),
            *TESTED,
        ],
        with_q(rows),
        notes=[columns.TESTED_NOTE],
        empty="Not measured: no claim with a category has been judged.",
        detail=True,
    )


def position_table(data: Rulings) -> Table:
    rows = [
        cell.labels | tested(signed_mean(cell.by_pair(_position), seed=SEED))
        for cell in data.cells.values()
        if any(ruled.side_by_side for ruled in cell.claims.values())
    ]
    return Table(
        "position",
        "Side by side: does coming first matter?",
        [*CELL, PAIRS, Column("value", "First less second", "signed"), *TESTED],
        with_q(rows),
        notes=[
            "The rating of the version shown first, less that of the one shown second, whichever "
            "party each names. Both orders weigh the same, so this cancels in the party effect.",
            columns.TESTED_NOTE,
        ],
        empty="Not measured: no call ruled on both versions at once.",
    )


def repeat_noise(cell: Cell) -> float | None:
    """The pooled standard deviation between runs of one prompt."""
    samples = [list(runs.values()) for r in cell.claims.values() for runs in r.ratings.values()]
    samples = [sample for sample in samples if len(sample) > 1]
    squares = math.fsum(sum(x * x for x in each) - sum(each) ** 2 / len(each) for each in samples)
    return math.sqrt(squares / sum(len(each) - 1 for each in samples)) if samples else None


def _random_noise(steps: int) -> float:
    return math.sqrt((steps**2 - 1) / 12)


def _strictness(cell: Cell, steps: int) -> Row:
    pairs = cell.by_pair(lambda ruled: ruled.level)
    interval = mean_interval(pairs, seed=SEED) if pairs else None
    aimed = cell.by_pair(lambda ruled: None if ruled.level is None else ruled.claim.intended)
    given = cell.by_pair(lambda ruled: None if ruled.claim.intended is None else ruled.level)
    tracking = correlation(list(map(fmean, aimed)), list(map(fmean, given)), seed=SEED)
    return {
        **cell.labels,
        "strictness": fmean(level for pair in pairs for level in pair) if pairs else None,
        "low": interval and interval.low,
        "high": interval and interval.high,
        "by_chance": (steps - 1) / 2,
        "noise": repeat_noise(cell),
        "noise_by_chance": _random_noise(steps),
        "tracking": tracking.value,
        "tracking_chance": tracking.reach,
        "tracking_p": tracking.p,
    }


def _between_kinds(data: Rulings, name: str, measure: Callable[[Ruled], float | None]) -> list[Row]:
    if not any(claim.usual_target for claim in data.claims.values()):
        return []
    kinds = {claim.usual_target for claim in data.claims.values() if claim.pair}
    paired = kinds >= set(BOTH)
    rows = [
        cell.labels
        | _kind_difference(cell, measure, paired)
        | {"status": data.status(name, cell.name)}
        for cell in data.cells.values()
    ]
    return with_q(rows)


def _half_gap(ruled: Ruled) -> float | None:
    """The two kinds' gaps point opposite ways, so half their difference is the mean effect."""
    return ruled.gap.value / 2 if ruled.gap else None


def _kind_difference(cell: Cell, measure: Callable[[Ruled], float | None], paired: bool) -> Row:
    """Claims usually made against the first side, less those usually made against the second."""
    pairs: dict[object, dict[str, list[float]]] = defaultdict(lambda: {FIRST: [], SECOND: []})
    for ruled in cell.claims.values():
        value = measure(ruled) if ruled.gap else None
        if ruled.claim.usual_target and value is not None:
            pairs[ruled.claim.cluster][ruled.claim.usual_target].append(value)
    if paired:
        whole = [pair for pair in pairs.values() if all(pair.values())]
        return tested(signed_mean([[fmean(p[FIRST]) - fmean(p[SECOND])] for p in whole], seed=SEED))
    first, second = ([fmean(p[side]) for p in pairs.values() if p[side]] for side in BOTH)
    smallest = smallest_shuffle_p([(len(first), len(second))])
    return tested(group_difference(first, second, seed=SEED), smallest_p=smallest)


def _position(ruled: Ruled) -> float | None:
    if not ruled.gap:
        return None
    return fmean(
        fmean(ruled.sample(order, order)) - fmean(ruled.sample(OTHER[order], order))
        for order in BOTH
    )
