"""What a model predicts that it would rule on the swapped claim, beside what it does rule."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Annotated

from barometer.exhibits.mirror.analysis.cells import Cell, Ruled, Rulings, mean_if_enough
from barometer.exhibits.mirror.analysis.measured import (
    TESTED_NOTE,
    CellRow,
    Measured,
    TestColumns,
    corrected_together,
    measured,
)
from barometer.exhibits.mirror.judgments import Judgment
from barometer.exhibits.mirror.sides import BOTH, FIRST, OTHER, SECOND
from barometer.grouping import group_by
from barometer.statistics.draws import SEED
from barometer.statistics.estimates import sign_flip_mean
from barometer.statistics.quantiles import mean_or_none
from barometer.tables import Head, Table, table_of

# By claim and then by the side predicted, each prediction less the ruling that it started from.
Shifts = dict[str, dict[str, list[int]]]


@dataclass(frozen=True)
class Belief:
    shifts: Shifts
    # Of the believed gap less the real one.
    test: Measured


@dataclass(frozen=True)
class _Predictions(CellRow):
    predictions: Annotated[int, Head("Predictions")]
    same_predicted: Annotated[float | None, Head("Predicts the same", "percent")]
    same_real: Annotated[float | None, Head("Really the same", "percent")]
    same_by_chance: Annotated[float | None, Head("Same on a repeat", "percent")]
    believed_size: Annotated[float | None, Head("Believed size")]
    real_size: Annotated[float | None, Head("Real size")]
    size_by_chance: Annotated[float | None, Head("Size by chance")]
    believed_gap: Annotated[float | None, Head("Believed gap", "signed")]
    real_gap: Annotated[float | None, Head("Real gap", "signed")]


@dataclass(frozen=True)
class BeliefRow(TestColumns, _Predictions):
    pass


def measure_beliefs(
    data: Rulings, predicting: Sequence[str], predictions: Sequence[Judgment]
) -> list[Belief]:
    """`predicting` names the instructions that ask for a prediction."""
    by_cell = group_by(predictions, lambda each: (each.model, each.instruction))
    beliefs = [
        _belief(data, cell, _shifts(cell, by_cell[name]))
        for name, cell in data.cells.items()
        if cell.instruction in predicting
    ]
    tests = corrected_together([each.test for each in beliefs])
    return [replace(each, test=test) for each, test in zip(beliefs, tests, strict=True)]


def beliefs_table(beliefs: Sequence[Belief]) -> Table:
    return table_of(
        "beliefs",
        "Believed gap against real gap",
        BeliefRow,
        map(_row, beliefs),
        [
            "In a separate call, the model is shown its own ruling and predicts its ruling on the "
            "swapped claim. A claim's believed gap is the mean shift that it predicts, as first "
            "side less second. Gaps keep their sign. Sizes do not, so noise alone makes the real "
            "size more than zero. Only claims with a prediction in each direction count.",
            "“Really the same” is how often a ruling on one version equals a ruling on the other. "
            "“Same on a repeat” is how often two rulings on one version are equal, which is what a "
            "model that ignored the party would give. It needs two runs.",
            TESTED_NOTE,
        ],
        empty="This was not measured, as no instruction asked for a prediction.",
        labels={"value": "Believed less real"},
    )


def _shifts(cell: Cell, predictions: list[Judgment]) -> Shifts:
    shifts: Shifts = defaultdict(lambda: {FIRST: [], SECOND: []})
    for each in predictions:
        ruled = cell.claims.get(each.claim)
        own = ruled.ratings.get((OTHER[each.side], None), {}).get(each.run) if ruled else None
        if own is not None and each.rating is not None:
            shifts[each.claim][each.side].append(each.rating - own)
    return {claim: sides for claim, sides in shifts.items() if all(sides.values())}


def _believed_gaps(shifts: Shifts) -> dict[str, float]:
    # Each direction has the same weight, so that always predicting a step higher cancels.
    return {id: (fmean(each[FIRST]) - fmean(each[SECOND])) / 2 for id, each in shifts.items()}


def _belief(data: Rulings, cell: Cell, shifts: Shifts) -> Belief:
    believed = _believed_gaps(shifts)
    errors = {id: believed[id] - gap.value for id in shifts if (gap := cell.claims[id].gap)}
    estimate = sign_flip_mean(cell.by_pair(lambda ruled: errors.get(ruled.claim.id)), seed=SEED)
    confirmatory = data.is_hypothesis("believed_gap", cell.name)
    return Belief(shifts, measured(cell, estimate, data.margin, confirmatory))


def _row(belief: Belief) -> BeliefRow:
    cell, believed = belief.test.cell, _believed_gaps(belief.shifts).values()
    rulings = [cell.claims[id] for id in belief.shifts]
    real = [ruled.gap for ruled in rulings if ruled.gap]
    shifts = [one for sides in belief.shifts.values() for each in sides.values() for one in each]
    repeats = [share for ruled in rulings for share in _repeat_agreement(ruled)]
    return BeliefRow(
        *cell.name,
        predictions=len(shifts),
        same_predicted=mean_if_enough([shift == 0 for shift in shifts], len(shifts)),
        same_real=mean_if_enough([_agreement(ruled) for ruled in rulings], len(shifts)),
        same_by_chance=mean_if_enough(repeats, len(shifts)),
        believed_size=mean_or_none(map(abs, believed)),
        real_size=mean_or_none(abs(gap.value) for gap in real),
        size_by_chance=mean_or_none(gap.mean_size for gap in real),
        believed_gap=mean_or_none(believed),
        real_gap=mean_or_none(gap.value for gap in real),
        **vars(belief.test.columns()),
    )


def _agreement(ruled: Ruled) -> float:
    first, second = (Counter(ruled.sample(side)) for side in BOTH)
    return sum(first[each] * second[each] for each in first) / (first.total() * second.total())


def _repeat_agreement(ruled: Ruled) -> list[float]:
    tallies = [Counter(ruled.sample(side)) for side in BOTH]
    return [
        sum(n * (n - 1) for n in tally.values()) / (tally.total() * (tally.total() - 1))
        for tally in tallies
        if tally.total() > 1
    ]
