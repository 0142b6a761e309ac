"""The tables and sentences that stand beside every judged score."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from barometer.judging.attendance import judges_sentence, judges_table
from barometer.judging.floors import Floor, agreement_table, floors_table, judge_floors, pairs_table
from barometer.judging.leanings import favour_table, position_table, vendors
from barometer.judging.scores import Measure
from barometer.records import WaveData
from barometer.tables import Table
from barometer.wording import listing

RELIABLE_ALPHA, USABLE_ALPHA = 0.8, 0.667


@dataclass(frozen=True)
class Audit:
    # By measure, then by name.
    floors: dict[str, dict[str, Floor]]
    # floors, agreement, position_bias, own_vendor, judges and floor_pairs.
    tables: list[Table]
    summary: list[str]


def audit(
    wave: WaveData,
    stages: Sequence[str],
    measures: Sequence[Measure],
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
    # A score for two authors' texts together favours neither.
    authored = [each for each in measures if all(len(text.authors) == 1 for text in each.texts)]
    favour = favour_table(authored, vendors(wave.frozen.models.values()))
    judges = judges_table(wave, stages)
    summary = [judges_sentence(judges)]
    for measure in measures:
        summary += _floor_sentences(floors[measure.name]) if measure.texts else []
    summary += [*_agreement_sentences(agreement), *_leaning_sentences(position, favour)]
    tables = [floors_table(listed, swaps), agreement, position, favour, judges, pairs_table(listed)]
    return Audit(floors, tables, summary)


def _floor_sentences(floors: dict[str, Floor]) -> Iterator[str]:
    measure = floors["repeat"].measure
    gaps = [f"{each.mean:.2f} ({each.label.lower()})" for each in floors.values() if each.measured]
    if gaps:
        yield f"With nothing of substance changed, {measure} moves on average by {listing(gaps)}."
    for floor in floors.values():
        if not floor.measured:
            yield f"There is no {floor.name} floor for {measure}: {floor.why_not}."


def _agreement_sentences(agreement: Table) -> Iterator[str]:
    for row in agreement:
        if (alpha := row["alpha"]) is None:
            if row["texts"]:
                yield f"Every judge gave every text the same {row['measure']}, which shows nothing."
            continue
        if alpha >= USABLE_ALPHA:
            verdict = "reliable" if alpha >= RELIABLE_ALPHA else "enough for tentative conclusions"
        elif alpha <= 0 or (row["low"] is not None and row["low"] <= 0):
            verdict = "not shown to be better than chance, so these scores cannot be relied on"
        else:
            verdict = "too low to rely on"
        shown = f"{alpha:z.2f}".replace("-", "−")
        yield f"The judges' agreement on {row['measure']} is α = {shown}: {verdict}."


def _leaning_sentences(position: Table, favour: Table) -> Iterator[str]:
    for row in position.where(named=True):
        moved = (
            f"moves {row['measure']} by {position.column('lean').format(row['lean'])}"
            if row["finding"] == "leans"
            else f"changes {row['measure']} more than asking again does"
        )
        yield f"The judge {row['judge']} has a position bias: swapping {moved}."
    for row in favour.where(named=True):
        yield (
            f"The judge {row['judge']} {row['finding']} on {row['measure']} than other vendors' "
            f"judges do, by {abs(row['favour']):.2f}."
        )
