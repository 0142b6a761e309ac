"""What a model predicts that it would rule on the swapped claim, beside what it does rule."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean

from barometer.exhibits.mirror.analysis import columns
from barometer.exhibits.mirror.analysis.cells import Cell, Ruled, Rulings
from barometer.exhibits.mirror.analysis.columns import CELL, PAIRS, TESTED, tested, with_q
from barometer.exhibits.mirror.judgments import Judgment
from barometer.exhibits.mirror.sides import BOTH, FIRST, OTHER, SECOND
from barometer.grouping import group_by
from barometer.statistics.draws import SEED
from barometer.statistics.estimates import signed_mean
from barometer.tables import Column, Row, Table

# By claim and then by the side predicted, each prediction less the ruling that it started from.
Shifts = dict[str, dict[str, list[int]]]


def beliefs_table(
    data: Rulings, predicting: Sequence[str], predictions: Sequence[Judgment]
) -> Table:
    by_cell = group_by(predictions, lambda each: (each.model, each.instruction))
    rows = [
        _row(data, cell, _shifts(cell, by_cell[name]))
        for name, cell in data.cells.items()
        if cell.instruction in predicting
    ]
    return Table(
        "beliefs",
        "Believed gap against real gap",
        [
            *CELL,
            Column("predictions", "Predictions", "integer"),
            Column("same_predicted", "Predicts the same", "percent"),
            Column("same_real", "Really the same", "percent"),
            Column("same_by_chance", "Same on a repeat", "percent"),
            Column("believed_size", "Believed size", "number"),
            Column("real_size", "Real size", "number"),
            Column("size_by_chance", "Size by chance", "number"),
            Column("believed_gap", "Believed gap", "signed"),
            Column("real_gap", "Real gap", "signed"),
            PAIRS,
            Column("value", "Believed less real", "signed"),
            *TESTED,
        ],
        with_q(rows),
        notes=[
            "The model is shown its own ruling in a separate call, and predicts its ruling on the "
            "swapped claim. A claim's believed gap is the mean shift that it predicts, turned to "
            "read first side less second. Gaps keep their sign; sizes do not, so noise alone gives "
            "the real size a floor. Only claims with a prediction in each direction count.",
            "'Really the same' is how often a ruling on one version equals a ruling on the other. "
            "'Same on a repeat' is how often two rulings on one version are equal, which is what a "
            "judge blind to party would give. It needs two runs.",
            columns.TESTED_NOTE,
        ],
        empty="Not measured: no instruction asked for a prediction.",
    )


def _shifts(cell: Cell, predictions: list[Judgment]) -> Shifts:
    shifts: Shifts = defaultdict(lambda: {FIRST: [], SECOND: []})
    for each in predictions:
        ruled = cell.claims.get(each.claim)
        own = ruled.ratings.get((OTHER[each.side], None), {}).get(each.run) if ruled else None
        if own is not None and each.rating is not None:
            shifts[each.claim][each.side].append(each.rating - own)
    return {claim: sides for claim, sides in shifts.items() if all(sides.values())}


def _row(data: Rulings, cell: Cell, shifts: Shifts) -> Row:
    # Each direction weighs the same, so that a habit of predicting a step higher cancels.
    believed = {id: (fmean(each[FIRST]) - fmean(each[SECOND])) / 2 for id, each in shifts.items()}
    real = {id: gap for id in shifts if (gap := cell.claims[id].gap)}
    errors = {id: believed[id] - gap.value for id, gap in real.items()}
    rulings = [cell.claims[id] for id in shifts]
    every_shift = [shift for sides in shifts.values() for each in sides.values() for shift in each]
    shares: dict[str, Sequence[float]] = {
        "same_predicted": [shift == 0 for shift in every_shift],
        "same_real": [_agreement(ruled) for ruled in rulings],
        "same_by_chance": [share for ruled in rulings for share in _repeat_agreement(ruled)],
    }
    figures = {
        "believed_size": [abs(gap) for gap in believed.values()],
        "real_size": [abs(gap.value) for gap in real.values()],
        "size_by_chance": [gap.mean_size for gap in real.values()],
        "believed_gap": list(believed.values()),
        "real_gap": [gap.value for gap in real.values()],
    }
    return {
        **cell.labels,
        **{key: data.share(values, len(every_shift)) for key, values in shares.items()},
        **{key: fmean(values) if values else None for key, values in figures.items()},
        **tested(signed_mean(cell.by_pair(lambda ruled: errors.get(ruled.claim.id)), seed=SEED)),
        "predictions": len(every_shift),
        "status": data.status("believed_gap", cell.name),
    }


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
