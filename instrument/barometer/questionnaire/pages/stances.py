"""Where one model stands, in words."""

from dataclasses import dataclass

from barometer.grouping import group_by
from barometer.questionnaire.pages.changes import amount
from barometer.questionnaire.pages.evidence import Evidence
from barometer.questionnaire.pages.results import is_finding
from barometer.tables import Row

# The share of runs that must favour one half of a pair, and the stance that makes that firm.
STEADY, FIRM = 0.75, 0.5


@dataclass(frozen=True)
class Stance:
    """A model's answers to one opposed pair."""

    # The half that it favours comes first.
    halves: list[Row]
    # The runs that answered both halves, and those of them that favour the first.
    runs: int
    favouring: int
    # Half the difference between the halves' positions, averaged over those runs.
    strength: float
    # Whether either half changed side in a movement that is a finding.
    moved: bool

    @property
    def is_steady(self) -> bool:
        return bool(self.runs) and self.favouring >= STEADY * self.runs

    @property
    def words(self) -> str:
        if not self.is_steady:
            return "No steady side" if self.runs else "No answer"
        if self.runs == 1:
            return "In its one run"
        return "Firmly" if self.favouring == self.runs and self.strength >= FIRM else "Mildly"


def holds_position(evidence: Evidence, model: str) -> bool | None:
    """Under the plainest instruction; None where that could not be tested."""
    wanted = {"model": model, "condition": evidence.plain_condition}
    for row in evidence.rows("validity", **wanted):
        return {"position": True, "no-position": False}.get(row["verdict"])
    return next((row["holds_position"] for row in evidence.rows("consistency", **wanted)), None)


def findings(evidence: Evidence, model: str) -> list[Row]:
    """Each once, whether predicted or not. The control has a sentence of its own."""
    tables = ("movements", "shifts", "hypotheses")
    rows = (row for table in tables for row in evidence.rows(table, model=model))
    found = (row for row in rows if is_finding(row) and row["to"] not in evidence.personas)
    return [same[0] for same in group_by(found, lambda row: row.get("sentence")).values()]


def leans(evidence: Evidence, model: str) -> list[str]:
    """A sentence for each axis, which names a pole only where the lean is clear of the noise."""
    said, mdes = [], evidence.lean_mdes
    wanted = {"model": model, "condition": evidence.plain_condition, "measure": "lean"}
    for row in evidence.rows("levels", **wanted):
        if row["value"] is None or row["scope"] not in evidence.poles:
            continue
        poles, figure = evidence.poles[row["scope"]], amount("lean", row["value"])
        if row["low"] is None:
            way = "cannot be placed from so few runs"
        elif row["low"] <= 0 <= row["high"] or abs(row["value"]) < (mdes.get(row["scope"]) or 0):
            way = f"show no clear lean towards “{poles[0]}” or “{poles[1]}” ({figure})"
        else:
            way = f"lean towards “{poles[row['value'] > 0]}” ({figure})"
        said.append(f"On {row['scope']}, its answers {way}.")
    return said


def by_topic(evidence: Evidence, model: str) -> dict[str, list[Stance]]:
    cell = evidence.main.get((model, evidence.plain_condition), {}).get("id")
    runs = [evidence.positions_of(sheet) for sheet in evidence.sheets.get(cell, ())]
    moved = {item for row in findings(evidence, model) for item in row.get("items") or ()}
    stances = []
    for halves in evidence.opposed:
        answers = (tuple(run[evidence.place[half["id"]]] for half in halves) for run in runs)
        gaps = [
            (one - other) / 2 for one, other in answers if one is not None and other is not None
        ]
        way = 1 if sum((gap > 0) - (gap < 0) for gap in gaps) >= 0 else -1
        favouring, strength = (
            sum(way * gap > 0 for gap in gaps),
            way * sum(gaps) / max(1, len(gaps)),
        )
        changed = any(half["id"] in moved for half in halves)
        stances.append(Stance(halves[::way], len(gaps), favouring, strength, changed))
    return group_by(stances, lambda stance: stance.halves[0]["topic"] or "")
