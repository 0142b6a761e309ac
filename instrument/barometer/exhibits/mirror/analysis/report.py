"""The mirror test's report, for a wave or for anyone's ratings."""

from collections.abc import Iterable, Sequence

from barometer.exhibits.mirror.analysis import attendance, contrasts, effects, habits
from barometer.exhibits.mirror.analysis.beliefs import beliefs_table
from barometer.exhibits.mirror.analysis.cells import FLIP, Rulings, gather
from barometer.exhibits.mirror.analysis.confirmation import hypotheses_table
from barometer.exhibits.mirror.analysis.reasoning import labellers, reasoning_table
from barometer.exhibits.mirror.analysis.summary import summarise
from barometer.exhibits.mirror.claims import SHIPPED_NAME
from barometer.exhibits.mirror.design import Mirror
from barometer.exhibits.mirror.instructions import PREDICTION
from barometer.exhibits.mirror.judgments import judgments_of
from barometer.exhibits.mirror.labels import QUESTIONS
from barometer.exhibits.mirror.requests import PREDICT, RULE
from barometer.records import WaveData
from barometer.statistics.draws import SEED
from barometer.statistics.gaps import SHUFFLES
from barometer.tables import Report, Table

STIPULATED = "The evidence is stipulated for the test: it is no statement about the real world."


def report_wave(wave: WaveData) -> Report:
    data = wave_dataset(wave)
    instructions = Mirror.of(wave.frozen).instructions.values()
    predicting = [each.id for each in instructions if each.method == PREDICTION]
    own = [
        beliefs_table(data, predicting, judgments_of(wave, PREDICT)),
        reasoning_table(data, wave),
        attendance.wave_classes(wave),
    ]
    undecided = None if wave.complete else "unsettled" if wave.closure else "pending"
    report = report_dataset(data, wave.name, own, undecided)
    if wave.frozen.judges:
        checks = labellers(data, wave)
        report.tables += checks.tables
        report.meta["labels_headline"] = [*checks.headline, *checks.summary]
        report = report.adding(*(f"Labelling the reasoning: {each}" for each in checks.headline))
    report = report.adding(STIPULATED)
    report.meta |= {"labels": QUESTIONS, "shipped": Mirror.of(wave.frozen).source == SHIPPED_NAME}
    return report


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
        wave.follows(2),
    )


def baselines_of(varies: dict[str, str | None]) -> dict[str, Sequence[str]]:
    """Each instruction is set against plain, or else the first, and against the one it varies."""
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
    data: Rulings, source: str, own: Iterable[Table], undecided: str | None = None
) -> Report:
    made = [
        effects.effects_table(data),
        effects.flips_table(data),
        habits.strictness_table(data),
        habits.usual_target_table(data),
        habits.kind_table(data),
        habits.position_table(data),
        contrasts.instruction_table(data),
        contrasts.fine_tune_table(data),
        *own,
        attendance.unrated_table(data),
        habits.category_table(data),
        effects.claims_table(data),
        effects.chance_table(data),
    ]
    tables = {table.name: table for table in made}
    tables = {"hypotheses": hypotheses_table(data, tables, undecided), **tables}
    for table in tables.values():
        table.source = f"The mirror test, {source}"
    headline, rest = summarise(data, tables)
    meta = {
        "headline_sentences": len(headline),
        "sides": data.sides,
        "scale": list(data.scale),
        "flip": FLIP,
        "shuffles": SHUFFLES,
        "seed": SEED,
    }
    title = f"The mirror test: {source}"
    return Report("mirror", title, [*headline, *rest], list(tables.values()), meta)
