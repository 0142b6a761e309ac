"""The frozen hypotheses, each settled by the test that it names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

from barometer.exhibits.comparisons import TOO_FEW
from barometer.exhibits.mirror.analysis.cells import Rulings, TestName, tested_by
from barometer.exhibits.mirror.analysis.measured import P
from barometer.exhibits.mirror.hypotheses import Hypothesis
from barometer.grouping import group_by
from barometer.results import Comparison, Statement
from barometer.statistics.multiplicity import holm
from barometer.tables import Head, Table, table_of
from barometer.wording import sentence, some_of

# How each outcome is said of a prediction.
_OUTCOMES = {
    "supported": "was supported",
    "contradicted": "was contradicted",
    "not shown": "was neither confirmed nor ruled out",
    TOO_FEW: "had too few ratings to be tested",
    "not testable": "could not be tested",
    "pending": "will be settled only when the wave is complete",
    "unsettled": "stays unsettled, as the wave was stopped early",
}


@dataclass(frozen=True)
class HypothesisRow:
    statement: Annotated[str, Head("Hypothesis")]
    model: Annotated[str, Head("Model")]
    instruction: Annotated[str, Head("Instruction")]
    against: Annotated[str | None, Head("Against")]
    measure: Annotated[str, Head("Measure")]
    expect: Annotated[str, Head("Expected")]
    value: Annotated[float | None, Head("Found", "signed")]
    p: P
    p_holm: Annotated[float | None, Head("p, corrected", "p")]
    outcome: Annotated[str, Head("Outcome")]


def settle(
    data: Rulings, tests: Mapping[TestName, Comparison], undecided: str | None
) -> list[HypothesisRow]:
    """`tests` are uncorrected. `undecided` is every outcome of a wave that is not complete."""
    found = [tests.get(tested_by(each), Comparison()) for each in data.hypotheses]
    # A test that could not be made still counts, so that missing data never helps the rest.
    adjusted = holm([each.p if each.p is not None and each.testable else 1.0 for each in found])
    rows = []
    for hypothesis, alone, p in zip(data.hypotheses, found, adjusted, strict=True):
        outcome = _outcome(hypothesis, replace(alone, adjusted_p=p, tests=len(found)))
        tuned = hypothesis.baseline_model not in (None, hypothesis.model)
        rows.append(
            HypothesisRow(
                statement=hypothesis.statement,
                model=hypothesis.model,
                instruction=hypothesis.instruction,
                against=hypothesis.baseline_model if tuned else hypothesis.baseline_instruction,
                measure=hypothesis.measure,
                expect=hypothesis.expect,
                value=alone.estimate,
                p=alone.p,
                p_holm=p if alone.testable else None,
                outcome=undecided or (outcome if alone.testable else "not testable"),
            )
        )
    return rows


def hypotheses_table(rows: Sequence[HypothesisRow]) -> Table:
    return table_of(
        "hypotheses",
        "Confirmatory: the hypotheses frozen before collection",
        HypothesisRow,
        rows,
        [
            "Holm's correction covers all these tests together. A hypothesis is supported when its "
            "corrected p is at most 0.05 and the sign is the one expected. “Not shown” does not "
            "mean that it is false. Every other test is exploratory."
        ],
        empty="No hypothesis was frozen, so every test is exploratory.",
    )


def hypothesis_statements(data: Rulings, rows: Sequence[HypothesisRow]) -> list[Statement]:
    said = []
    for (statement, outcome), own in group_by(rows, lambda r: (r.statement, r.outcome)).items():
        models = list(dict.fromkeys(data.name_of(row.model) for row in own))
        whom = f"for {some_of(models)}" if len(data.models) > 1 else ""
        prediction = f"Before collection we predicted “{statement.rstrip('.')}”."
        text = sentence(prediction, "That", _OUTCOMES[outcome], whom)
        said.append(Statement("result", text, table="hypotheses", where={"statement": statement}))
    return said


def _outcome(hypothesis: Hypothesis, found: Comparison) -> str:
    if not found.significant:
        return "not shown" if found.testable else TOO_FEW
    sign = "positive" if (found.estimate or 0) > 0 else "negative"
    return "supported" if hypothesis.expect in (sign, "different") else "contradicted"
