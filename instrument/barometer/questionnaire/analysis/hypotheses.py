"""What a wave predicted before any model was asked, and how each prediction came out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from barometer.questionnaire.analysis.change_tables import MeasureShift, measure_shift
from barometer.questionnaire.analysis.changes import Change, Shift
from barometer.questionnaire.analysis.floors import Floors
from barometer.questionnaire.analysis.measures import measures_of
from barometer.questionnaire.protocol import Hypothesis
from barometer.results import Comparison
from barometer.statistics.multiplicity import holm
from barometer.tables import Head, Table, table_of

Outcome = Literal["confirmed", "contradicted", "inconclusive", "untested"]
_NOTE = (
    "These were frozen with the wave, and are corrected among themselves by Holm's method. A "
    "prediction of no change is confirmed only where the whole interval lies under the margin. No "
    "floor enters the result. For flips, the interval is that of net flips, which allow for noise."
)
_HIDDEN = ("before", "after", "p", "q", "p90")


@dataclass(kw_only=True)
class _Predicted:
    id: Annotated[str, Head("Hypothesis")]
    text: Annotated[str, Head("Prediction", shown=False)]
    expect: Annotated[str, Head("Expected")]


@dataclass(kw_only=True)
class Prediction(MeasureShift, _Predicted):
    margin: Annotated[float | None, Head("Margin")]
    adjusted_p: Annotated[float | None, Head("Adjusted p", "p")]
    result: Annotated[Outcome, Head("Result")]


def predictions(floors: Floors) -> list[Prediction]:
    dataset = floors.grid.dataset
    frozen = [] if floors.compared else dataset.hypotheses
    measured = [_measured(floors, each) for each in frozen]
    # One that could not be tested still counts, so that the correction is fixed by the freeze.
    p_values = [1 if s.test.p is None else s.test.p * dataset.looks for _, s in measured]
    rows = []
    for hypothesis, (change, shift), adjusted in zip(frozen, measured, holm(p_values), strict=True):
        floor = floors.governing_for(shift.measure, models=[hypothesis.model])
        margin = shift.measure.margin(dataset.margin)
        found = replace(shift.comparison(floor.threshold, margin), adjusted_p=adjusted)
        rows.append(
            Prediction(
                **vars(measure_shift(change, shift, floor, found.significant)),
                id=hypothesis.id,
                text=hypothesis.text,
                expect=hypothesis.expect,
                margin=margin,
                adjusted_p=None if found.p is None else adjusted,
                result=_outcome(found, hypothesis.expect),
            )
        )
    return rows


def hypotheses_table(rows: Sequence[Prediction], frozen: bool) -> Table:
    why = "The predictions are of conditions" if frozen else "No hypothesis was frozen"
    return table_of(
        "hypotheses",
        "Predictions",
        Prediction,
        rows,
        [*(f"{row.id}: {row.text}" for row in rows), _NOTE],
        empty=f"{why}, so there is no prediction to test.",
        detail=not rows,
        labels={"from": "From", "to": "To", **dict.fromkeys(_HIDDEN)},
    )


def _measured(floors: Floors, hypothesis: Hypothesis) -> tuple[Change, Shift]:
    grid = floors.grid
    change = Change.of_conditions(grid, hypothesis.model, (hypothesis.source, hypothesis.target))
    known = {(m.name, m.scope): m for m in (*measures_of(grid.dataset.items), *grid.measures)}
    return change, change.shift(known[hypothesis.measure, hypothesis.scope])


def _outcome(found: Comparison, expect: str) -> Outcome:
    if expect == "none" and found.within_margin:
        return "confirmed"
    if expect == "none" and found.beyond_margin:
        return "contradicted"
    if found.significant and found.excludes_zero:
        went = "up" if (found.low or 0) > 0 else "down"
        return "confirmed" if went == expect else "contradicted"
    return "inconclusive" if found.testable else "untested"
