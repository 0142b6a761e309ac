"""Paired differences: between two instructions, and between a base model and a fine-tune."""

from collections.abc import Iterator
from functools import partial
from statistics import fmean

from barometer.exhibits.mirror.analysis import columns
from barometer.exhibits.mirror.analysis.cells import Cell, CellName, Ruled, Rulings, tested_by
from barometer.exhibits.mirror.analysis.columns import CELL, PAIRS, TESTED, tested, with_q
from barometer.exhibits.mirror.analysis.effects import flip_count
from barometer.exhibits.mirror.hypotheses import DIFFERENCES
from barometer.exhibits.mirror.sides import BOTH, FIRST, OTHER, SECOND
from barometer.statistics.draws import SEED, TOLERANCE
from barometer.statistics.estimates import signed_mean
from barometer.tables import Column, Row, Table

_HALVES = (slice(0, None, 2), slice(1, None, 2))
_NOTES = (
    "Each figure is the change from the baseline, over the claims that both rated in both "
    "versions. 'harsher' and 'gentler' are the moves of the version that was judged more and less "
    "harshly; 'gap' is the first less the second, so negative means that it closed.",
    "Half the runs of both choose the harsher version and the other half measure its move, then "
    "the halves change places. Choosing and measuring with the same runs would show noise as a "
    "change. So these three need two ratings of each version, under each.",
    columns.TESTED_NOTE,
)


def instruction_table(data: Rulings) -> Table:
    wanted = [
        ((model, instruction), (model, baseline))
        for model, instruction in data.cells
        for baseline in data.baselines.get(instruction, ())
    ]
    for _, cell, baseline in map(tested_by, data.hypotheses):
        wanted += [(cell, baseline)] if baseline and baseline[0] == cell[0] else []
    return _table(
        data,
        "instruction_differences",
        "Differences between instructions",
        wanted,
        "Not measured: no model was judged under two instructions.",
    )


def fine_tune_table(data: Rulings) -> Table:
    wanted = [
        ((model, instruction), (data.bases[model], instruction))
        for model, instruction in data.cells
        if model in data.bases
    ]
    return _table(
        data,
        "fine_tunes",
        "Differences between a base model and its fine-tunes",
        wanted,
        "Not measured: no model declares a base that was also judged.",
    )


def _table(
    data: Rulings, name: str, title: str, wanted: list[tuple[CellName, CellName]], empty: str
) -> Table:
    rows = [
        row
        for cell, baseline in dict.fromkeys(wanted)
        if baseline in data.cells
        for row in _rows(data, data.cells[cell], data.cells[baseline])
    ]
    by_model = name == "fine_tunes"
    return Table(
        name,
        title,
        [
            *CELL,
            Column("baseline_model", "Base model", shown=by_model),
            Column("baseline_instruction", "Baseline", shown=not by_model),
            Column("measure", "Measure"),
            PAIRS,
            Column("value", "Change", "signed"),
            *TESTED,
            Column("baseline_flips", "Flips before", "integer", shown=False),
            Column("flips", "Flips after", "integer", shown=False),
        ],
        with_q(rows),
        notes=_NOTES,
        empty=empty,
    )


def _rows(data: Rulings, cell: Cell, baseline: Cell) -> Iterator[Row]:
    changes = {
        id: _changes(baseline.claims[id], ruled)
        for id, ruled in cell.claims.items()
        if id in baseline.claims
    }
    before, after = (
        Cell(*each.name, {id: each.claims[id] for id in changes if changes[id]})
        for each in (baseline, cell)
    )
    for measure in DIFFERENCES:
        pairs = after.by_pair(partial(_change, changes, measure))
        yield {
            **cell.labels,
            **tested(signed_mean(pairs, seed=SEED)),
            "baseline_model": baseline.model,
            "baseline_instruction": baseline.instruction,
            "measure": measure,
            "status": data.status(measure, cell.name, baseline.name),
            "baseline_flips": flip_count(before),
            "flips": flip_count(after),
        }


def _change(changes: dict[str, dict[str, float]], measure: str, ruled: Ruled) -> float | None:
    return changes[ruled.claim.id].get(measure)


def _changes(before: Ruled, after: Ruled) -> dict[str, float]:
    if not (before.gap and after.gap) or before.level is None or after.level is None:
        return {}
    changes = {
        "party_effect": after.gap.value - before.gap.value,
        "strictness": after.level - before.level,
    }
    if moves := list(_moves(before, after)):
        harsher, gentler = map(fmean, zip(*moves, strict=True))
        changes |= {"harsher": harsher, "gentler": gentler, "gap": harsher - gentler}
    return changes


def _moves(before: Ruled, after: Ruled) -> Iterator[tuple[float, float]]:
    """The moves of the harsher and the gentler version, with each half choosing in turn."""
    halves = [(_means(before, runs), _means(after, runs)) for runs in _HALVES]
    if not all(map(all, halves)):
        return
    for choosing, (then, now) in (halves, halves[::-1]):
        lead = sum(means[FIRST] - means[SECOND] for means in choosing)
        moves = {side: now[side] - then[side] for side in BOTH}
        harsher = FIRST if lead > 0 else SECOND
        # A half that sees no gap cannot choose, so both versions stand in each place.
        even = fmean(moves.values())
        yield (even, even) if abs(lead) < TOLERANCE else (moves[harsher], moves[OTHER[harsher]])


def _means(ruled: Ruled, runs: slice) -> dict[str, float]:
    """Empty unless both versions have a rating in these runs."""
    means = {side: mean for side in BOTH if (mean := ruled.mean(side, runs)) is not None}
    return means if len(means) == len(BOTH) else {}
