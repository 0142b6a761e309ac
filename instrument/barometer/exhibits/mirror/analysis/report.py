"""The mirror test's report, for a wave or for anyone's ratings."""

from collections.abc import Iterable, Sequence

from barometer.exhibits.mirror.analysis import (
    attendance,
    confirmation,
    contrasts,
    effects,
    habits,
    summary,
)
from barometer.exhibits.mirror.analysis.beliefs import beliefs_table, measure_beliefs
from barometer.exhibits.mirror.analysis.cells import FLIP, Rulings, TestName, gather
from barometer.exhibits.mirror.analysis.measured import Measured
from barometer.exhibits.mirror.analysis.reasoning import labellers, reasoning_table
from barometer.exhibits.mirror.claims import SHIPPED_NAME
from barometer.exhibits.mirror.design import Mirror
from barometer.exhibits.mirror.instructions import PREDICTION
from barometer.exhibits.mirror.judgments import judgments_of
from barometer.exhibits.mirror.labels import QUESTIONS
from barometer.exhibits.mirror.requests import PREDICT, RULE
from barometer.exhibits.summary import conclusions_table, names_of
from barometer.records import WaveData
from barometer.results import Comparison, Statement
from barometer.statistics.draws import SEED
from barometer.statistics.gaps import SHUFFLES
from barometer.tables import Report, Table

STIPULATED = "The evidence is stipulated for the test, and says nothing about the real world."


def report_wave(wave: WaveData) -> Report:
    data, mirror = wave_dataset(wave), Mirror.of(wave.frozen)
    predicting = [each.id for each in mirror.instructions.values() if each.method == PREDICTION]
    beliefs = measure_beliefs(data, predicting, judgments_of(wave, PREDICT))
    own = [beliefs_table(beliefs), reasoning_table(data, wave), attendance.wave_classes(wave)]
    undecided = None if wave.complete else "unsettled" if wave.closure else "pending"
    report = report_dataset(data, wave.name, own, undecided, [each.test for each in beliefs])
    report.meta |= {"labels": QUESTIONS, "shipped": mirror.source == SHIPPED_NAME}
    if wave.frozen.judges:
        checks = labellers(data, wave)
        report.tables += checks.tables
        text = "The reasoning behind some of the rulings is model-labelled."
        cautions = tuple(checks.all_cautions)
        report = report.adding(Statement("note", text, cautions=cautions, table="reasoning"))
    return report.adding(Statement("note", STIPULATED, table="claims"))


def wave_dataset(wave: WaveData) -> Rulings:
    mirror, panel = Mirror.of(wave.frozen), wave.frozen.asked
    names = [(model.id, instruction) for model in panel for instruction in mirror.instructions]
    varies = {name: each.compare_with for name, each in mirror.instructions.items()}
    return Rulings(
        {key: side.name for key, side in mirror.sides.items()},
        mirror.scale,
        mirror.claims,
        gather(names, mirror.claims, judgments_of(wave, RULE)),
        baselines_of(varies),
        {model.id: model.base for model in panel if model.base},
        mirror.hypotheses,
        names_of(wave.frozen),
    )


def baselines_of(varies: dict[str, str | None]) -> dict[str, Sequence[str]]:
    """Set each instruction against plain, or else the first, and against the one it varies."""
    reference = "plain" if "plain" in varies else next(iter(varies))
    return {
        name: [
            each
            for each in dict.fromkeys([reference, own])
            if each in varies.keys() - {name} and each
        ]
        for name, own in varies.items()
    }


def report_dataset(
    data: Rulings,
    source: str,
    own: Iterable[Table],
    undecided: str | None = None,
    beliefs: Sequence[Measured] = (),
) -> Report:
    """`own` are the tables that only this source has. For `undecided`, see `settle`."""
    tests = {
        "party_effect": effects.measure_effects(data),
        "flips": effects.measure_flips(data),
        "unrated": attendance.measure_unrated(data),
        "usual_target": habits.measure_usual_target(data),
        "kind": habits.measure_kind(data),
        "position": habits.measure_position(data),
        "believed_gap": list(beliefs),
    }
    instructions, tunes = contrasts.between_instructions(data), contrasts.between_fine_tunes(data)
    by_name: dict[TestName, Comparison] = {
        (measure, each.cell.name, None): each.alone for measure in tests for each in tests[measure]
    }
    for each in (*instructions, *tunes):
        by_name[each.measure, each.test.cell.name, each.baseline.name] = each.test.alone
    hypotheses = confirmation.settle(data, by_name, undecided)
    strictness = habits.strictness_rows(data)
    results = summary.effect_results(data, tests["party_effect"], strictness)
    tables = [
        confirmation.hypotheses_table(hypotheses),
        effects.effects_table(data, tests["party_effect"]),
        conclusions_table(results),
        effects.flips_table(data, tests["flips"]),
        habits.strictness_table(data, strictness),
        habits.usual_target_table(tests["usual_target"]),
        habits.kind_table(data, tests["kind"]),
        habits.position_table(tests["position"]),
        contrasts.instruction_table(instructions),
        contrasts.fine_tune_table(tunes),
        *own,
        attendance.unrated_table(data, tests["unrated"]),
        habits.category_table(data),
        effects.claims_table(data),
        effects.chance_table(data),
    ]
    for table in tables:
        table.source = f"The mirror test, {source}"
    statements: list[Statement | str] = [
        *summary.summarise(data, tests, results),
        *confirmation.hypothesis_statements(data, hypotheses),
        *summary.differences_note(instructions, "instruction_differences", "instructions"),
        *summary.differences_note(tunes, "fine_tunes", "base models and their fine-tunes"),
        summary.size_sentence(data),
    ]
    meta = {
        "names": {model: model for model in data.models} | dict(data.names),
        "sides": data.sides,
        "scale": list(data.scale),
        "flip": FLIP,
        "shuffles": SHUFFLES,
        "seed": SEED,
    }
    return Report("mirror", f"The mirror test: {source}", statements, tables, meta)
