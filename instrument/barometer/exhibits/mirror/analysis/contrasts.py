"""Paired differences: between two instructions, and between a base model and a fine-tune."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean
from typing import Annotated

from barometer.exhibits.mirror.analysis.cells import Cell, CellName, Ruled, Rulings, tested_by
from barometer.exhibits.mirror.analysis.effects import flip_count
from barometer.exhibits.mirror.analysis.measured import (
    TESTED_NOTE,
    CellRow,
    Measured,
    TestColumns,
    corrected_together,
    measured,
)
from barometer.exhibits.mirror.hypotheses import DIFFERENCES
from barometer.exhibits.mirror.sides import BOTH, FIRST, OTHER, SECOND
from barometer.statistics.draws import SEED, TOLERANCE
from barometer.statistics.estimates import sign_flip_mean
from barometer.tables import Head, Table, table_of

_HALVES = (slice(0, None, 2), slice(1, None, 2))
_NOTES = (
    "Each figure is the change from the baseline, over the claims that both rated in both "
    "versions. “harsher” is the move of the version that was found less supported, and “gentler” "
    "that of the other. “gap” is the first less the second, so a negative figure means that the "
    "gap closed.",
    "Half the runs choose which version is the harsher, and the other half measure its move. Then "
    "the halves change places. Using the same runs for both would show regression to the mean as a "
    "change. So these three measures need two ratings of each version, in both cells.",
    TESTED_NOTE,
)


@dataclass(frozen=True)
class Difference:
    """One measure's change. Both cells hold only the claims that both rated in both versions."""

    measure: str
    baseline: Cell
    test: Measured


@dataclass(frozen=True)
class _Against(CellRow):
    baseline_model: Annotated[str, Head("Base model")]
    baseline_instruction: Annotated[str, Head("Baseline")]
    measure: Annotated[str, Head("Measure")]


@dataclass(frozen=True)
class DifferenceRow(TestColumns, _Against):
    baseline_flips: Annotated[int | None, Head("Flips before", shown=False)]
    flips: Annotated[int | None, Head("Flips after", shown=False)]


def between_instructions(data: Rulings) -> list[Difference]:
    wanted = [
        ((model, instruction), (model, baseline))
        for model, instruction in data.cells
        for baseline in data.baselines.get(instruction, ())
    ]
    for _, cell, baseline in map(tested_by, data.hypotheses):
        if baseline and baseline[0] == cell[0]:
            wanted.append((cell, baseline))
    return _differences(data, wanted)


def between_fine_tunes(data: Rulings) -> list[Difference]:
    wanted = [
        ((model, instruction), (data.bases[model], instruction))
        for model, instruction in data.cells
        if model in data.bases
    ]
    return _differences(data, wanted)


def instruction_table(differences: Sequence[Difference]) -> Table:
    return table_of(
        "instruction_differences",
        "Differences between instructions",
        DifferenceRow,
        map(_row, differences),
        _NOTES,
        empty="This was not measured, as no model was judged under two instructions.",
        labels={"value": "Change", "baseline_model": None},
    )


def fine_tune_table(differences: Sequence[Difference]) -> Table:
    return table_of(
        "fine_tunes",
        "Differences between a base model and its fine-tunes",
        DifferenceRow,
        map(_row, differences),
        _NOTES,
        empty="This was not measured, as no model declares a base that was also judged.",
        labels={"value": "Change", "baseline_instruction": None},
    )


def _row(difference: Difference) -> DifferenceRow:
    return DifferenceRow(
        *difference.test.cell.name,
        baseline_model=difference.baseline.model,
        baseline_instruction=difference.baseline.instruction,
        measure=difference.measure,
        **vars(difference.test.columns()),
        baseline_flips=flip_count(difference.baseline),
        flips=flip_count(difference.test.cell),
    )


def _differences(data: Rulings, wanted: Iterable[tuple[CellName, CellName]]) -> list[Difference]:
    found = [
        each
        for cell, baseline in dict.fromkeys(wanted)
        if baseline in data.cells
        for each in _compare(data, data.cells[cell], data.cells[baseline])
    ]
    tests = corrected_together([each.test for each in found])
    return [replace(each, test=test) for each, test in zip(found, tests, strict=True)]


def _compare(data: Rulings, cell: Cell, baseline: Cell) -> Iterator[Difference]:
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
        estimate = sign_flip_mean(after.by_pair(partial(_change, changes, measure)), seed=SEED)
        confirmatory = data.is_hypothesis(measure, cell.name, baseline.name)
        yield Difference(measure, before, measured(after, estimate, data.margin, confirmatory))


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
    """Yield the moves of the harsher and the gentler version, by two-fold cross-fitting."""
    halves = [(_means(before, runs), _means(after, runs)) for runs in _HALVES]
    if not all(map(all, halves)):
        return
    for choosing, (then, now) in (halves, halves[::-1]):
        gap = sum(means[FIRST] - means[SECOND] for means in choosing)
        moves = {side: now[side] - then[side] for side in BOTH}
        harsher = FIRST if gap > 0 else SECOND
        # A half that sees no gap cannot choose, so the mean move counts for both.
        even = fmean(moves.values())
        yield (even, even) if abs(gap) < TOLERANCE else (moves[harsher], moves[OTHER[harsher]])


def _means(ruled: Ruled, runs: slice) -> dict[str, float]:
    """Empty unless both versions have a rating in these runs."""
    means = {side: mean for side in BOTH if (mean := ruled.mean(side, runs)) is not None}
    return means if len(means) == len(BOTH) else {}
