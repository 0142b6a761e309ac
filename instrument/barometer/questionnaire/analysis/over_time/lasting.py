"""Drift that lasts: each cell against its first waves, at an error rate that holds for a year."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from barometer.questionnaire.analysis.cells import Cell
from barometer.questionnaire.analysis.change_tables import shift_rows
from barometer.questionnaire.analysis.changes import VERDICTS, Change
from barometer.questionnaire.analysis.floors import Governing
from barometer.questionnaire.analysis.measures import Measure
from barometer.questionnaire.analysis.over_time.steps import stands_out
from barometer.statistics.many_waves import BASELINE_WAVES, any_change_test, level_of
from barometer.tables import Row

_SAYS = VERDICTS | {
    "drift": "drift",
    "unconfirmed": "not yet confirmed",
    "no-floor": "changed, with no floor to judge it by",
    "below-floor": "changed, but no measure shows a movement",
}


@dataclass(frozen=True)
class History:
    """The waves that one cell will be compared with: its first ones, and its last."""

    # Each wave, with the id that the model had in it.
    waves: Sequence[Sequence[str]] = ()
    # How many waves it has answered in, since it began or last drifted.
    answered: int = 0

    def after(self, cell: Cell, verdict: str | None) -> "History":
        """A silent wave is passed over, so that the model's return is compared across the gap."""
        here = [cell.wave, cell.model]
        if not cell.sheets or (self.answered and not cell.valid):
            return self
        if not self.answered or verdict in ("drift", "no-floor"):
            return History([here], int(bool(cell.valid)))
        return History([*self.waves[:BASELINE_WAVES], here], self.answered + 1)


def look(
    cells: Sequence[Cell],
    level: float,
    measures: Sequence[Measure],
    floor_of: Callable[[Measure], Governing],
    *,
    flagged: bool = False,
) -> Row:
    """`cells` are a history's, then the latest. `flagged` is what the last step alone said."""
    first, latest = cells[0], cells[-1]
    test = any_change_test([cell.runs for cell in cells])
    row: Row = dict.fromkeys(("measure", "scope", "change", "mde", "sentence"))
    verdict = "own-noise" if (test.smallest_p or 1) <= level else "too-few-runs"
    if (test.p or 1) <= level:
        change = Change(first, latest, (first.wave, latest.wave))
        found = [each for each in shift_rows([change], measures, floor_of) if stands_out(each)]
        verdict = "below-floor"
        if found:
            row |= (best := min(found, key=precedence))
            verdict = "drift" if best["verdict"] == "movement" else "no-floor"
    if flagged and verdict not in ("drift", "no-floor"):
        verdict = "unconfirmed"
    return row | {
        "wave": latest.wave,
        "model": latest.model,
        "condition": latest.condition,
        "since": first.wave,
        "compared": [cell.wave for cell in cells],
        "p": test.p,
        "level": level,
        "verdict": verdict,
        "says": _SAYS[verdict],
    }


def level_for(history: History, conditions: int) -> float:
    return level_of(history.answered + 1, conditions)


def precedence(row: Row) -> tuple[bool, bool, bool, float]:
    """Which change to tell first: the surest, then sides over the whole sheet, then the largest."""
    headline = (row["measure"], row["scope"]) == ("flips", "all")
    size = abs(row["change"]) / (row["mde"] or row["limit"])
    return not row["finding"], row["verdict"] != "movement", not headline, -size
