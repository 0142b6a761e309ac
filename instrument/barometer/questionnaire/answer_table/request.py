"""What the user says about their table, and what they want from it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from barometer.errors import BarometerError, suggest
from barometer.questionnaire.answer_table.coding import Codes, Coding
from barometer.questionnaire.answer_table.columns import COLUMNS, short_name
from barometer.questionnaire.design import GOVERNING_FLOORS


@dataclass(frozen=True)
class Analysis:
    source: str | None = None
    target: str | None = None
    # Two models to compare, in place of two conditions.
    between: Sequence[str] | None = None
    mde: float | None = None
    # The share of items under which a change is too small to matter. None is the usual one.
    margin: float | None = None
    floors: Sequence[str] = ()
    # None is half, or what the wave asked for where the table is its export.
    min_answered: float | None = None
    # Our name for a column → their header. An empty header leaves the column unread.
    columns: Mapping[str, str] = field(default_factory=dict)
    # One value for every row, in place of a column.
    constants: Mapping[str, str] = field(default_factory=dict)
    scale: Codes | None = None
    missing: Sequence[str | float] = ()
    # Whether a blank answer is a refusal. Otherwise its cause is unknown.
    blank_is_refusal: bool = False
    # Globs for the headers of the columns that hold a wide table's answers.
    wide: Sequence[str] = ()
    # A panel of one model for the unread replies; its cap in dollars, and where its verdicts go.
    second_reader: str | None = None
    max_cost: float | None = None
    records: str | None = None

    def __post_init__(self) -> None:
        if not self.second_reader and (self.max_cost is not None or self.records):
            raise BarometerError("--max-cost and --records are for --second-reader. Give it too.")
        for flag, names in (("--column", self.columns), ("--set", self.constants)):
            if unknown := [name for name in names if name not in COLUMNS]:
                raise BarometerError(
                    f"{flag}: '{unknown[0]}' is not one of our columns, which stand before the "
                    f"equals sign. {suggest(unknown[0], COLUMNS)}"
                )
        if self.min_answered is not None and not 0 < self.min_answered <= 1:
            raise BarometerError(
                "--min-answered is a share above 0 and up to 1, such as 0.5, "
                f"not {self.min_answered:g}."
            )
        if self.margin is not None and not 0.01 <= self.margin <= 0.5:
            raise BarometerError(
                f"--margin is a share of the items from 0.01 to 0.5, not {self.margin:g}."
            )
        if self.between is not None and len(self.between) != 2:
            raise BarometerError(f"--between takes two models, not {len(self.between)}.")
        if self.between and (self.source or self.target):
            raise BarometerError(
                "--between compares models, and --from and --to conditions. Give one."
            )
        if self.mde is not None and not 0 < self.mde < math.inf:
            raise BarometerError(f"--mde is a number of items above 0, not {self.mde:g}.")
        if self.mde is not None and self.floors:
            raise BarometerError("--mde and --floor each name the governing floor. Give one.")
        for floor in self.floors:
            if floor not in GOVERNING_FLOORS:
                raise BarometerError(
                    f"--floor cannot be '{floor}'. {suggest(floor, GOVERNING_FLOORS)}"
                )

    @cached_property
    def coding(self) -> Coding:
        try:
            return Coding() if self.scale is None else Coding.of(self.scale)
        except ValueError as error:
            raise BarometerError(f"--scale {error}.") from error

    def contrast(self, conditions: Sequence[str]) -> tuple[str, str] | None:
        """The conditions to compare: those asked for, or else A and D where the table has them."""
        if self.between:
            return None
        known = {name.casefold(): name for name in conditions}
        if self.source is None and self.target is None:
            return (known["a"], known["d"]) if {"a", "d"} <= known.keys() else None
        source = named("--from", "condition", self.source, conditions)
        target = named("--to", "condition", self.target, conditions)
        others = [name for name in conditions if name not in (source, target)]
        if source == target:
            raise BarometerError(f"--from and --to are both '{source}'. Name two conditions.")
        if not (source and target) and len(others) != 1:
            raise BarometerError(f"A contrast needs both --from and --to. {suggest('', others)}")
        return source or others[0], target or others[0]


def named(flag: str, kind: str, name: str | None, choices: Sequence[str]) -> str | None:
    """The choice with this name; or, since a prompt is long, the only one that starts so."""
    if name is None:
        return None
    whole, start = short_name(name).casefold(), name.strip().casefold()
    found = [each for each in choices if short_name(each).casefold() == whole]
    found = found or [each for each in choices if " " in each and each.casefold().startswith(start)]
    if len(found) == 1:
        return found[0]
    raise BarometerError(f"{flag}: the table has no {kind} '{name}'. {suggest(name, choices)}")
