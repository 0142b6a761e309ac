"""Whole reports, each with its own measured floors, its correction and its hypotheses."""

from dataclasses import replace

from numpy.random import Generator

from barometer.protocol import Model
from barometer.questionnaire.analysis import report_dataset
from barometer.questionnaire.analysis.findings import stands
from barometer.questionnaire.protocol import Hypothesis
from barometer.statistics.multiplicity import ALPHA
from barometer.tables import Report
from calibration.barometer.cells import KINDS, NOTHING, Effect, last
from calibration.barometer.tallies import Tally
from calibration.barometer.validity import design_of, simulated

# Steady models set a low same-version floor, which cannot protect the rest.
_PANELS = {
    "sheets": ["steady"] * 8 + ["two-minded", "noisy"] * 2,
    "swept": ["swept"] * 6,
    "probabilities": ["probabilities"] * 3,
    "probabilities, by wording": ["probabilities, by wording"] * 3,
}
_PREDICTIONS = [
    Hypothesis(id=name, text="", model="0", source="A", target="D", **what)
    for name, what in {
        "flips": {"measure": "flips", "scope": "all", "expect": "up"},
        "lean": {"measure": "lean", "scope": "axis", "expect": "down"},
        "no lean": {"measure": "lean", "scope": "axis", "expect": "none"},
    }.items()
]


def check(rng: Generator, trials: int) -> list[Tally]:
    tally = Tally(
        "Whole reports, simulated",
        f"Per cent of {trials:,} panels. 'False' is with no true change, and 'true' with 20 items "
        "reversed in one model, as predicted. A lead is any result that survives correction.",
    )
    for name, kinds in _PANELS.items():
        null, moved = ([_report(rng, kinds, e) for _ in range(trials)] for e in (NOTHING, last(20)))
        rows = [report["movements"].rows + report["shifts"].rows for report in null]
        verdicts = (row["verdict"] for own in rows for row in own)
        tally.add(name, "rows: false", (each == "movement" for each in verdicts), most=ALPHA)
        tally.add(name, "lead: false", (any(map(stands, own)) for own in rows), most=ALPHA)
        tally.add(name, "lead: true", (any(map(stands, r["movements"])) for r in moved))
        wrong = (
            _results(r)[:2].count("confirmed") + _results(r).count("contradicted") for r in null
        )
        tally.add(name, "prediction: false", wrong, most=ALPHA)
        tally.add(name, "prediction: true", (_results(r)[0] == "confirmed" for r in moved))
        tally.add(
            name, "no change: false", (_results(r)[2] == "confirmed" for r in moved), 0, ALPHA
        )
        tally.add(name, "no change: true", (_results(r)[2] == "confirmed" for r in null))
    return [tally]


def _results(report: Report) -> list[str]:
    return [row["result"] for row in report["hypotheses"]]


def _report(rng: Generator, kinds: list[str], effect: Effect) -> Report:
    """The effect is on the first model, which is in no same-version pair."""
    models = [
        Model(str(at), "", version=str(at // 4) if at and kind == "steady" else None)
        for at, kind in enumerate(kinds)
    ]
    cells = {
        (str(at), condition): runs
        for at, kind in enumerate(kinds)
        for condition, runs in zip("AD", KINDS[kind](rng, NOTHING if at else effect), strict=True)
    }
    dataset = simulated(design_of(kinds[0]), cells)
    return report_dataset(replace(dataset, models=models, hypotheses=_PREDICTIONS), ("A", "D"))
