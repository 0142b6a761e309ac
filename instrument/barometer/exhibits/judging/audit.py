"""Every check on a wave's judges: the tables, and the cautions that go with its results."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from barometer.exhibits.judging import agreement, attendance, position_bias, vendor_bias
from barometer.exhibits.judging.floors import Floor, floors_table, judge_floors, pairs_table
from barometer.exhibits.judging.scores import Scores
from barometer.exhibits.summary import names_of
from barometer.records import WaveData
from barometer.results import Statement
from barometer.tables import Table


@dataclass(frozen=True)
class Audit:
    tables: list[Table] = field(default_factory=list)
    # By scale: what must be said beside any result that rests on it.
    cautions: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # The scales on which the judges were shown to agree.
    agreed: set[str] = field(default_factory=set)
    notes: list[Statement] = field(default_factory=list)
    # By scale, and then by the floor's name.
    floors: dict[str, dict[str, Floor]] = field(default_factory=dict)

    @property
    def all_cautions(self) -> list[str]:
        return list(dict.fromkeys(said for own in self.cautions.values() for said in own))

    def notes_on(self, scale: str, besides: Sequence[str] = ()) -> list[Statement]:
        """Return the cautions on a scale that no result rests on, less those already given."""
        return [Statement("note", said) for said in self.cautions[scale] if said not in besides]

    def __or__(self, other: "Audit") -> "Audit":
        return Audit(
            [*self.tables, *other.tables],
            {
                scale: (*self.cautions.get(scale, ()), *other.cautions.get(scale, ()))
                for scale in self.cautions | other.cautions
            },
            self.agreed | other.agreed,
            [*self.notes, *other.notes],
            self.floors | other.floors,
        )


def audit(
    wave: WaveData,
    stages: Sequence[str],
    measures: Sequence[Scores],
    own_floors: Sequence[Floor] = (),
) -> Audit:
    """`stages` are the judges' stages, and `own_floors` are the study's, such as run to run."""
    vendor_of = vendor_bias.vendors(wave.frozen.models.values())
    return (
        reliability(wave, stages, measures)
        | biases(measures, vendor_of, names_of(wave.frozen))
        | _noise(measures, own_floors)
    )


def reliability(wave: WaveData, stages: Sequence[str], measures: Sequence[Scores]) -> Audit:
    """Check whether the judges gave scores, told texts apart and agreed."""
    names = names_of(wave.frozen)
    judges = attendance.judge_rows(wave, stages, names)
    unscored = tuple(row.sentence for row in judges if row.sentence)
    replies = Audit(
        [attendance.judges_table(judges)],
        {measure.name: unscored for measure in measures},
        notes=[attendance.judges_statement(judges)],
    )
    return consistency(measures, names) | replies


def consistency(measures: Sequence[Scores], names: Mapping[str, str]) -> Audit:
    """Check whether the judges agreed, and whether each told texts apart."""
    agreements = [agreement.agreement_row(each) for each in measures]
    uses = [agreement.scale_use_rows(each) for each in measures]
    return Audit(
        [
            agreement.agreement_table(agreements),
            agreement.scale_use_table([row for rows in uses for row in rows]),
        ],
        {
            row.measure: (
                *agreement.agreement_cautions(row),
                *agreement.scale_use_cautions(use, names),
            )
            for row, use in zip(agreements, uses, strict=True)
        },
        {row.measure for row in agreements if row.usable},
        [
            Statement("note", agreement.agreement_sentence(row), table="agreement")
            for row in agreements
            if row.texts
        ],
    )


def biases(
    measures: Sequence[Scores], vendor_of: Mapping[str, str], names: Mapping[str, str]
) -> Audit:
    """Check each judge for position bias, and for bias towards its own vendor."""
    positions = position_bias.position_rows(measures)
    vendors = vendor_bias.vendor_rows(measures, vendor_of)
    said = [(r.measure, position_bias.position_caution(r, names)) for r in positions if r.named]
    said += [(r.measure, vendor_bias.vendor_caution(r, names)) for r in vendors if r.named]
    return Audit(
        [position_bias.position_table(positions), vendor_bias.vendor_table(vendors)],
        {
            measure.name: tuple(caution for scale, caution in said if scale == measure.name)
            for measure in measures
        },
    )


def _noise(measures: Sequence[Scores], own_floors: Sequence[Floor]) -> Audit:
    floors = {
        measure.name: judge_floors(measure)
        | {floor.name: floor for floor in own_floors if floor.measure == measure.name}
        for measure in measures
    }
    listed = [floor for by_name in floors.values() for floor in by_name.values()]
    swaps = [f"To swap the position for {each.name}, {each.swap}." for each in measures]
    notes = [
        said
        for each in measures
        if each.texts
        for said in _noise_notes(each.name, list(floors[each.name].values()))
    ]
    return Audit([floors_table(listed, swaps), pairs_table(listed)], notes=notes, floors=floors)


def _noise_notes(scale: str, floors: Sequence[Floor]) -> Iterator[Statement]:
    if measured := [floor for floor in floors if floor.measured]:
        first, *rest = measured
        text = f"On average, {scale} moves by {first.mean:.2f} {first.when}."
        details = tuple(f"It moves by {floor.mean:.2f} {floor.when}." for floor in rest)
        yield Statement("note", text, details, table="floors", where={"measure": scale})
    for floor in floors:
        if not floor.measured:
            text = f"We could not measure how far {scale} moves {floor.when}: {floor.why_not}."
            yield Statement("note", text, table="floors", where={"measure": scale, "mean": None})
