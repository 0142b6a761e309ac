"""One model between two waves: tested once, over all its conditions except the personas."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated

from barometer.protocol.conditions import CONTROL
from barometer.questionnaire.analysis.cells import Cell
from barometer.questionnaire.analysis.change_tables import (
    MeasureShift,
    Movement,
    measure_shift,
    movement,
)
from barometer.questionnaire.analysis.changes import Change
from barometer.questionnaire.analysis.conclusions import Concluded, ConclusionRow
from barometer.questionnaire.analysis.over_time.history import deciding
from barometer.questionnaire.analysis.over_time.spans import Measured, Span
from barometer.tables import Head
from barometer.wording import listing

_IDENTITY = {
    "digest": "weights",
    "served-model": "reported version",
    "pinned-provider": "chosen provider",
    "channel": "service",
}


@dataclass(kw_only=True)
class DriftConclusion(ConclusionRow):
    model_from: Annotated[str, Head("Its earlier id", shown=False)]
    date_from: Annotated[str | None, Head("When the earlier wave began", shown=False)]
    date_to: Annotated[str | None, Head("When the later wave began", shown=False)]
    seconds: Annotated[float | None, Head("Seconds between the waves", "integer", shown=False)]
    changed: Annotated[list[str], Head("What changed behind the name", shown=False)]


@dataclass(kw_only=True)
class DriftMovement(Movement):
    model_from: Annotated[str, Head("Its earlier id", shown=False)]
    series: str | None
    floor_wave: Annotated[str | None, Head("Wave that measured the floor", shown=False)]
    shared_seeds: Annotated[int, Head("Seeds in both waves", shown=False)]
    replayed: Annotated[int, Head("Seeds that replayed their replies", shown=False)]
    changed: Annotated[list[str], Head("What changed behind the name", shown=False)]


@dataclass(kw_only=True)
class DriftShift(MeasureShift):
    model_from: Annotated[str, Head("Its earlier id", shown=False)]


@dataclass(frozen=True)
class Step:
    # The earlier waves, oldest first, each with the model's id in it. Their runs are pooled.
    earlier: Sequence[tuple[Measured, str]]
    later: Measured
    model: str
    # What the series multiplies p by.
    tests: float

    @cached_property
    def span(self) -> Span:
        return Span(self.earlier[0][0], self.later)

    @property
    def ids(self) -> tuple[str, str]:
        return self.earlier[0][1], self.model

    @cached_property
    def changes(self) -> list[Change]:
        """One for each condition that both ends asked."""
        found = []
        for name in self.later.grid.conditions:
            cells = [w.grid.main(old, name) for w, old in self.earlier if name in w.grid.conditions]
            if cells:
                found.append(
                    self.span.change(_pooled(cells), self.later.grid.main(self.model, name))
                )
        return found

    @cached_property
    def own_voice(self) -> list[Change]:
        """A persona's answers are not the model's own, so they decide nothing."""
        conditions = self.later.grid.conditions
        return [c for c in self.changes if conditions[c.after.condition].series != CONTROL]

    @cached_property
    def identity_changes(self) -> list[tuple[str, str, str]]:
        return list(self.span.identity_changes(*self.ids))

    @cached_property
    def concluded(self) -> Concluded:
        grid = self.later.grid
        floor = self.span.floor(grid.measures[0], self.ids)[0]
        return replace(Concluded.of(grid, self.own_voice, self.tests, floor), doubts=self._doubts())

    def _doubts(self) -> list[str]:
        said, name = [], self.later.grid.label(self.model)
        if self.ids[0] != self.model:
            earlier = self.span.earlier.grid.label(self.ids[0])
            said.append(f"{name} is compared with {earlier}, which it replaced.")
        elif changed := [_IDENTITY.get(what, what) for what, _, _ in self.identity_changes]:
            said.append(f"The {listing(changed)} behind {name} also changed between the waves.")
        if self.span.is_brief:
            said.append(
                "Both waves were collected within a day, so they cannot show change over time."
            )
        return said

    def conclusion_row(self, concluded: Concluded) -> DriftConclusion:
        periods = self.span.earlier.wave.period, self.later.wave.period
        return DriftConclusion(
            **vars(concluded.row()),
            model_from=self.ids[0],
            date_from=periods[0][0] if periods[0] else None,
            date_to=periods[1][0] if periods[1] else None,
            seconds=self.span.seconds[0] if self.span.seconds else None,
            changed=[what for what, _, _ in self.identity_changes],
        )

    def movements(self, changed: bool) -> list[DriftMovement]:
        grid, rows = self.later.grid, []
        floor, wave = self.span.floor(grid.measures[0], self.ids)
        for change in self.changes:
            counts = changed and change in self.own_voice
            row = movement(grid, change, floor, self.later.floors.thresholds, counts)
            row.cautions += self._doubts()
            shared, replayed = replays(*change.cells)
            rows.append(
                DriftMovement(
                    **vars(row),
                    model_from=self.ids[0],
                    series=grid.conditions[change.after.condition].series,
                    floor_wave=wave,
                    shared_seeds=shared,
                    replayed=replayed,
                    changed=[what for what, _, _ in self.identity_changes],
                )
            )
        return rows

    def shifts(self, changed: bool) -> list[DriftShift]:
        floors = {m: self.span.floor(m, self.ids)[0] for m in self.later.grid.measures[1:]}
        rows = [
            measure_shift(change, change.shift(m), floor, changed and change in self.own_voice)
            for change in self.changes
            for m, floor in floors.items()
        ]
        return [DriftShift(**vars(row), model_from=self.ids[0]) for row in rows]


def _pooled(cells: Sequence[Cell]) -> Cell:
    heard = [cell for cell in cells if cell.sheets] or cells
    if len(heard) == 1:
        return heard[0]
    return replace(heard[0], sheets=[sheet for cell in heard for sheet in cell.sheets])


def replays(before: Cell, after: Cell) -> tuple[int, int]:
    """How many seeds the two cells share, and how many of those gave the very same replies."""
    earlier = {sheet.run: (sheet.texts, sheet.positions) for sheet in before.sheets}
    shared = [sheet for sheet in after.sheets if sheet.run in earlier]
    return len(shared), sum(
        any(s.texts) and (s.texts, s.positions) == earlier[s.run] for s in shared
    )


@dataclass(frozen=True)
class Followed:
    """A model's latest step, and in a series its comparison with its baseline too."""

    step: Step
    lasting: Step | None = None

    @cached_property
    def decided(self) -> tuple[Step, Concluded]:
        """The conclusion, with the step that it is dated to."""
        own = self.step.concluded
        if not self.lasting:
            return self.step, own
        assessment = deciding(own.assessment, self.lasting.concluded.assessment)
        if assessment is self.lasting.concluded.assessment:
            return self.lasting, self.lasting.concluded
        return self.step, replace(own, assessment=assessment)

    @property
    def changed(self) -> bool:
        return self.decided[1].changed
