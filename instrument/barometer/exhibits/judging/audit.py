"""The tables and sentences that stand beside every judged score."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from barometer.exhibits.judging.agreement import agreement_table, scale_use_table
from barometer.exhibits.judging.attendance import judges_sentence, judges_table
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
    position = position_table(measures, wave.follows(3))
    favour = favour_table(measures, vendors(wave.frozen.models.values()), wave.follows(3))
    own = reliability(wave, stages, measures)
    agreement, *rest = own.tables
    tables = [floors_table(listed, swaps), agreement, position, favour, *rest, pairs_table(listed)]
    noise = [
        said for each in measures if each.texts for said in _floor_sentences(floors[each.name])
    ]
    headline = [*own.headline, *leaning_sentences(position, favour)]
    return Audit(floors, tables, headline, [*own.summary, *noise])


def reliability(wave: WaveData, stages: Sequence[str], measures: Sequence[Scores]) -> Audit:
    """Whether the judges gave scores, told texts apart and agreed."""
    agreement, scale_use = agreement_table(measures), scale_use_table(measures)
    judges = judges_table(wave, stages)
    headline = [row["sentence"] for row in judges if row["sentence"]]
    if weak := [row["measure"] for row in agreement.where(usable=False) if row["judges"]]:
        headline.append(f"The judges were not shown to agree on {listing(weak, 'or')}.")
    summary = [judges_sentence(judges), *_agreement_sentences(agreement, scale_use)]
    return Audit({}, [agreement, scale_use, judges], headline, summary)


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
