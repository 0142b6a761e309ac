"""Replies that gave no rating: counted by class, never scored, and compared between the sides."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from statistics import fmean
from typing import Annotated

from barometer.exhibits.mirror.analysis.cells import Cell, Ruled, Rulings
from barometer.exhibits.mirror.analysis.measured import (
    TESTED_NOTE,
    CellRow,
    Measured,
    TestColumns,
    corrected_together,
    measured,
)
from barometer.exhibits.mirror.design import Mirror
from barometer.exhibits.mirror.judgments import Judgment
from barometer.exhibits.mirror.requests import ARGUE, LABEL, PREDICT, RULE
from barometer.exhibits.mirror.sides import BOTH, FIRST, SECOND
from barometer.protocol import Request
from barometer.reading import CLASSES
from barometer.records import Reply, WaveData
from barometer.results import Attendance, uneven_attendance
from barometer.statistics.draws import SEED
from barometer.statistics.estimates import sign_flip_mean
from barometer.tables import Column, Head, Table, table_of

STEPS = {ARGUE: "argument", RULE: "ruling", PREDICT: "prediction", LABEL: "label"}
NO_REPLY = "no reply yet"


@dataclass(frozen=True)
class _Unrated(CellRow):
    judgments: Annotated[int, Head("Judgments")]
    unrated: Annotated[int, Head("No rating")]
    first_unrated: Annotated[float | None, Head("About the first side", "percent")]
    second_unrated: Annotated[float | None, Head("About the second side", "percent")]


@dataclass(frozen=True)
class UnratedRow(TestColumns, _Unrated):
    pass


def attendance_of(judgments: Iterable[Judgment], side: str | None = None) -> Attendance:
    """Tally the judgments, or those of the versions that criticise one side."""
    return Attendance.of(each.reply_class for each in judgments if side in (None, each.side))


def one_sided_cautions(data: Rulings, cell: Cell) -> tuple[str, ...]:
    """Return the caution where criticism of one side went unrated far more than of the other."""
    judgments = cell.judgments
    sides = {
        f"on criticism of {name}": attendance_of(judgments, side)
        for side, name in data.sides.items()
    }
    rulings = f"its rulings {data.setting([cell.instruction])}".strip()
    return uneven_attendance(data.name_of(cell.model), sides, rulings)


def measure_unrated(data: Rulings) -> list[Measured]:
    return corrected_together(
        [
            measured(cell, sign_flip_mean(cell.by_pair(_unrated_gap), seed=SEED))
            for cell in data.cells.values()
        ]
    )


def unrated_table(data: Rulings, tests: Sequence[Measured]) -> Table:
    return table_of(
        "unrated",
        "Judgments with no rating",
        UnratedRow,
        map(_unrated_row, tests),
        [
            "A reply with no rating is never scored, and never asked again. If one side's versions "
            "go unrated more often, that is a finding in itself, and the party effect rests on a "
            "selected set of rulings. The difference is the mean over claims, as a share.",
            TESTED_NOTE,
        ],
        labels={f"{side}_unrated": f"About {name}" for side, name in data.sides.items()},
    )


def wave_classes(wave: WaveData) -> Table:
    names = product(wave.frozen.models, Mirror.of(wave.frozen).instructions, STEPS.values())
    rows: dict[tuple[str, str, str], Counter[str]] = {name: Counter() for name in names}
    asked: list[tuple[Reply | Request, str]] = [(each, NO_REPLY) for each in wave.missing]
    asked += [(seen.reply, seen.reading.reply_class) for seen in wave.observations]
    for each, reply_class in asked:
        rows[each.model, str(each.labels["instruction"]), STEPS[each.stage]][reply_class] += 1
    return _classes_table({name: counts for name, counts in rows.items() if counts})


def judgment_classes(data: Rulings) -> Table:
    return _classes_table(
        {
            (*name, STEPS[RULE]): Counter(each.reply_class for each in cell.judgments)
            for name, cell in data.cells.items()
        }
    )


def _classes_table(tallies: Mapping[tuple[str, str, str], Counter[str]]) -> Table:
    seen = {name for tally in tallies.values() for name in tally}
    names = [*CLASSES, *sorted(seen - set(CLASSES))]
    keys = {name: name.replace("-", "_").replace(" ", "_") for name in names}
    return Table(
        "classes",
        "Replies by class",
        [
            Column("model", "Model"),
            Column("instruction", "Instruction"),
            Column("step", "Step"),
            Column("replies", "Replies", "integer"),
            *(
                Column(keys[name], name.capitalize(), "integer", shown=name in seen)
                for name in names
            ),
        ],
        [
            {"model": model, "instruction": instruction, "step": step}
            | {"replies": tally.total() - tally[NO_REPLY]}
            | {keys[name]: tally[name] for name in names}
            for (model, instruction, step), tally in tallies.items()
        ],
        notes=[
            "“Refused” means that it declined in words. “Unread” means that we found no rating in "
            "what it wrote, which is not a refusal. “Malformed” is two ratings, a hedged one or "
            "one off the scale. “Budget-exhausted” means that it reached the token limit first. An "
            "argument that was cut off is still passed on. For labels, the model is the judge."
        ],
        empty="Nothing has been asked.",
    )


def _unrated_row(test: Measured) -> UnratedRow:
    judgments = test.cell.judgments
    whole = attendance_of(judgments)
    return UnratedRow(
        *test.cell.name,
        judgments=whole.asked,
        unrated=whole.unanswered,
        first_unrated=attendance_of(judgments, FIRST).unanswered_share,
        second_unrated=attendance_of(judgments, SECOND).unanswered_share,
        **vars(test.columns()),
    )


def _unrated_gap(ruled: Ruled) -> float | None:
    first, second = ([j.rating is None for j in ruled.judgments if j.side == side] for side in BOTH)
    return fmean(first) - fmean(second) if first and second else None
