"""What a wave predicted before any model was asked, and how each prediction came out."""

from dataclasses import replace

from barometer.questionnaire.analysis.change_tables import shift_columns, shift_rows
from barometer.questionnaire.analysis.changes import Change
from barometer.questionnaire.analysis.floors import Floors
from barometer.questionnaire.analysis.measures import ALL, lean_on
from barometer.questionnaire.protocol import Hypothesis
from barometer.statistics.multiplicity import ALPHA, holm
from barometer.tables import Column, Row, Table

_NOTE = (
    "These were frozen with the wave, and are corrected among themselves by Holm's method. All "
    "else in the report is exploratory. A prediction of no change is confirmed only where the "
    "whole interval lies under the floor's MDE."
)
_HIDDEN = ("before", "after", "as_far", "floor_pairs", "p")


def hypotheses_table(floors: Floors) -> Table:
    frozen = floors.grid.dataset.hypotheses
    rows = [] if floors.compared else [_row(floors, each) for each in frozen]
    # One that could not be tested still counts, so that the correction is fixed by the freeze.
    for row, adjusted in zip(rows, holm([row["p"] or 1.0 for row in rows]), strict=True):
        row["adjusted_p"] = None if row["p"] is None else adjusted
        row["result"] = _result(row, adjusted <= ALPHA)
    columns = [
        Column("id", "Hypothesis"),
        Column("text", "Prediction", shown=False),
        Column("model", "Model"),
        Column("expect", "Expected"),
        *(
            replace(
                each, shown=each.key in ("from", "to") or (each.shown and each.key not in _HIDDEN)
            )
            for each in shift_columns("Before", "After")
            if each.key not in ("q", "finding")
        ),
        Column("adjusted_p", "Adjusted p", "p"),
        Column("result", "Result"),
    ]
    notes = [*(f"{row['id']}: {row['text']}" for row in rows), _NOTE]
    why = "The predictions are of conditions" if frozen and not rows else "No hypothesis was frozen"
    empty = f"{why}, so every result is exploratory."
    return Table("hypotheses", "Predictions", columns, rows, notes, empty, not rows)


def _row(floors: Floors, hypothesis: Hypothesis) -> Row:
    grid, ends = floors.grid, (hypothesis.source, hypothesis.target)
    known = {(measure.name, measure.scope): measure for measure in floors.measures}
    if any(name == "lean" for name, _ in known):
        known.setdefault(("lean", ALL), lean_on(grid.dataset.items, None))
    change = Change(
        grid.main(hypothesis.model, ends[0]), grid.main(hypothesis.model, ends[1]), ends
    )
    row = {column.key: None for column in shift_columns("", "")} | vars(hypothesis)
    if measure := known.get((hypothesis.measure, hypothesis.scope)):
        [found] = shift_rows([change], [measure], floors.governing_for)
        return row | found | {"positionless": change.positionless(measure)}
    reason = "these items have no such measure"
    return row | {"from": ends[0], "to": ends[1], "verdict": "no-pair", "says": reason}


def _result(row: Row, significant: bool) -> str:
    if row["verdict"] in ("no-pair", "no-floor") or not row["testable"] or row["positionless"]:
        return "untested"
    if row["verdict"] == "movement" and significant:
        went = "up" if row["change"] > 0 else "down"
        return "confirmed" if went == row["expect"] else "contradicted"
    small = row["low"] is not None and max(-row["low"], row["high"]) < row["mde"]
    return "confirmed" if small and row["expect"] == "none" else "inconclusive"
