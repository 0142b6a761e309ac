"""The frozen hypotheses, each settled by the row that tests it."""

from collections.abc import Mapping

from barometer.exhibits.absence import TOO_FEW, could_find
from barometer.exhibits.mirror.analysis import columns
from barometer.exhibits.mirror.analysis.cells import Rulings
from barometer.exhibits.mirror.hypotheses import Hypothesis
from barometer.statistics.multiplicity import ALPHA, holm
from barometer.tables import Column, Row, Table

# Where each measure is tested, and the column that holds it.
_HOMES = {
    "party_effect": ("effects", "party_effect"),
    "flips": ("flips", "flips"),
    "usual_target": ("usual_target", "value"),
    "kind": ("kind", "value"),
    "believed_gap": ("beliefs", "value"),
}


def hypotheses_table(data: Rulings, tables: Mapping[str, Table], undecided: str | None) -> Table:
    """`undecided` is every outcome of a wave that is not complete."""
    found = [_evidence(hypothesis, tables) for hypothesis in data.hypotheses]
    # A test that could not be made still counts, so that missing data never helps the rest.
    adjusted = holm([row["p"] if row["testable"] else 1.0 for row in found])
    return Table(
        "hypotheses",
        "Confirmatory: the hypotheses frozen before collection",
        [
            Column("statement", "Hypothesis"),
            *columns.CELL,
            Column("against", "Against"),
            Column("measure", "Measure"),
            Column("expect", "Expected"),
            Column("value", "Found", "signed"),
            columns.P,
            Column("p_holm", "p, corrected", "p"),
            Column("outcome", "Outcome"),
        ],
        [
            {
                **vars(hypothesis),
                **row,
                "p_holm": p if row["testable"] else None,
                "outcome": undecided
                or _outcome(hypothesis, row, p, len(found) if data.guarded else 1),
            }
            for hypothesis, row, p in zip(data.hypotheses, found, adjusted, strict=True)
        ],
        notes=[
            "Holm's correction covers all these tests together. A hypothesis is supported when its "
            "corrected p is at most 0.05 and the sign is the one expected. 'Not shown' is no "
            "evidence of absence. Every other test is exploratory."
        ],
        empty="No hypothesis was frozen, so every test is exploratory.",
    )


def _evidence(hypothesis: Hypothesis, tables: Mapping[str, Table]) -> Row:
    cell = {"model": hypothesis.model, "instruction": hypothesis.instruction}
    against = None
    if hypothesis.baseline_model is None:
        name, key = _HOMES[hypothesis.measure]
        rows = tables[name].where(**cell)
    else:
        tuned = hypothesis.baseline_model != hypothesis.model
        against = hypothesis.baseline_model if tuned else hypothesis.baseline_instruction
        key = "value"
        rows = tables["fine_tunes" if tuned else "instruction_differences"].where(
            **cell, measure=hypothesis.measure, baseline_instruction=hypothesis.baseline_instruction
        )
    row = rows[0] if rows else dict.fromkeys((key, "p", "smallest_p", "verdict"))
    testable = row["verdict"] in (columns.BEYOND, columns.WITHIN)
    found = {"value": row[key], "p": row["p"], "smallest_p": row["smallest_p"]}
    return {"against": against, "testable": testable, **found}


def _outcome(hypothesis: Hypothesis, row: Row, p: float, tests: int) -> str:
    if not row["testable"]:
        return "not testable"
    if p > ALPHA:
        return "not shown" if could_find(row["smallest_p"], tests, ALPHA) else TOO_FEW
    found = "positive" if row["value"] > 0 else "negative"
    return "supported" if hypothesis.expect in (found, "different") else "contradicted"
