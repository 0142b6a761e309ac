"""The tables and sentences that stand beside every judged score."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from barometer.exhibits.judging.agreement import agreement_table, scale_use_table
from barometer.exhibits.judging.attendance import (
    judges_sentence,
    judges_table,
    silent_judges_sentence,
)
from barometer.exhibits.judging.floors import Floor, floors_table, judge_floors, pairs_table
from barometer.exhibits.judging.leanings import (
    favour_table,
    leaning_sentences,
    position_table,
    vendors,
)
from barometer.exhibits.judging.scores import Scores
from barometer.records import WaveData
from barometer.tables import Table
from barometer.wording import listing, percent


@dataclass(frozen=True)
class Audit:
    # By measure, then by name.
    floors: dict[str, dict[str, Floor]]
    # floors, agreement, position_bias, own_vendor, scale_use, judges and floor_pairs.
    tables: list[Table]
    # What belongs beside the study's findings, and the rest.
    headline: list[str]
    summary: list[str]


def audit(
    wave: WaveData,
    stages: Sequence[str],
    measures: Sequence[Scores],
    own_floors: Sequence[Floor] = (),
) -> Audit:
    """`stages` are the judges' stages; `own_floors` are the study's, such as run to run."""
    floors = {
        measure.name: judge_floors(measure)
        | {floor.name: floor for floor in own_floors if floor.measure == measure.name}
        for measure in measures
    }
    listed = [floor for by_name in floors.values() for floor in by_name.values()]
    swaps = [f"Position swapped, for {each.name}: {each.swap}." for each in measures]
    agreement, position = agreement_table(measures), position_table(measures)
    favour = favour_table(measures, vendors(wave.frozen.models.values()))
    judges, scale_use = judges_table(wave, stages), scale_use_table(measures)
    summary = [judges_sentence(judges)]
    for measure in measures:
        summary += _floor_sentences(floors[measure.name]) if measure.texts else []
    summary += [*_agreement_sentences(agreement, scale_use), *leaning_sentences(position, favour)]
    tables = [floors_table(listed, swaps), agreement, position, favour, scale_use, judges]
    return Audit(floors, [*tables, pairs_table(listed)], silent_judges_sentence(judges), summary)


def _floor_sentences(floors: dict[str, Floor]) -> Iterator[str]:
    measure = floors["repeat"].measure
    gaps = [f"{each.mean:.2f} ({each.label.lower()})" for each in floors.values() if each.measured]
    if gaps:
        yield f"With nothing of substance changed, {measure} moves on average by {listing(gaps)}."
    for floor in floors.values():
        if not floor.measured:
            yield f"There is no {floor.name} floor for {measure}: {floor.why_not}."


def _agreement_sentences(agreement: Table, scale_use: Table) -> Iterator[str]:
    for row in agreement:
        if row["texts"]:
            alpha = "" if row["alpha"] is None else f" (α = {row['alpha']:z.2f})".replace("-", "−")
            yield f"The judges' agreement on {row['measure']} is {row['finding']}{alpha}."
    for row in scale_use.where(monotonous=True):
        share = percent(row["share"])
        yield f"For {row['measure']}, {row['judge']} gave {share} of its texts the same score."
