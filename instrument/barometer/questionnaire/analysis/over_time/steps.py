"""A step in time: the same models under the same conditions, in two waves."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from barometer.grouping import group_by
from barometer.questionnaire.analysis.cells import Cell, Grid
from barometer.questionnaire.analysis.change_tables import change_rows, correct, shift_rows
from barometer.questionnaire.analysis.changes import Change
from barometer.questionnaire.analysis.floors import Floors, Governing
from barometer.questionnaire.analysis.measures import Measure
from barometer.questionnaire.analysis.refusals import by_request, by_run
from barometer.questionnaire.analysis.report import same_instrument
from barometer.questionnaire.analysis.waves import dataset_of
from barometer.records import WaveData
from barometer.statistics.bootstrap import rate_interval
from barometer.statistics.draws import SEED, TOLERANCE
from barometer.statistics.many_waves import any_change_test
from barometer.statistics.multiplicity import ALPHA
from barometer.statistics.quantiles import mean_or_none
from barometer.tables import Row
from barometer.times import instant
from barometer.wording import count, listing


@dataclass(eq=False)
class Measured:
    """A wave, of which no more is loaded or measured than a comparison asks for."""

    wave: WaveData
    # Gives the waves that lend it a floor.
    find: Callable[[str], "Measured | None"]

    @property
    def name(self) -> str:
        return self.wave.name

    @cached_property
    def grid(self) -> Grid:
        return Grid(dataset_of(self.wave))

    @cached_property
    def floors(self) -> Floors:
        frozen = self.wave.frozen
        lenders = map(self.find, sorted({*frozen.parameters["floor_from"]} - {self.name}))
        usable = (each for each in lenders if each and same_instrument(frozen, each.wave.frozen))
        return Floors(self.grid, [each.grid for each in usable])

    @cached_property
    def heard(self) -> dict[str, list[Cell]]:
        """The cells of each model that has a run."""
        return group_by(self.grid.cells, lambda cell: cell.model)

    def identity(self, name: str) -> dict[str, str | None]:
        """What is known of the thing that answered under this name."""
        model, cells = self.grid.models[name], self.heard.get(name, [])
        settings = ", ".join(f"{key} = {value}" for key, value in sorted(model.settings.items()))
        return {
            "digest": model.pins.get("digest"),
            "provider": ", ".join(sorted({n for cell in cells for n in cell.providers})) or None,
            "served-model": ", ".join(sorted({n for c in cells for n in c.served_models})) or None,
            "pinned-provider": model.pins.get("provider"),
            "channel": model.channel,
            "settings": settings or "none",
        }


def drift_floor(
    measure: Measure, earlier: Measured, later: Measured
) -> tuple[Governing, str | None]:
    """The floor and its wave: snapshot before governing, and the later wave first."""
    for names in (["snapshot"], None):
        for each in (later, earlier):
            if (floor := each.floors.governing_for(measure, names)).mde is not None:
                return floor, each.name
    return later.floors.governing_for(measure), None


def stands_out(row: Row) -> bool:
    """A movement; or, where there is no floor to ask, a change beyond the model's own noise."""
    verdict: str = row["verdict"]
    return verdict == "movement" or (verdict == "no-floor" and bool(row["beyond_noise"]))


@dataclass(frozen=True)
class Step:
    earlier: Measured
    later: Measured
    # What to compare: the model's id in the earlier wave, its id in the later, and the condition.
    cells: Sequence[tuple[str, str, str]]

    @property
    def ends(self) -> dict[str, str]:
        return {"from": self.earlier.name, "to": self.later.name}

    @cached_property
    def models(self) -> dict[str, str]:
        """Each model's earlier id, by its later one."""
        return {new: old for old, new, _ in self.cells}

    @cached_property
    def floor(self) -> tuple[Governing, str | None]:
        return drift_floor(self.later.floors.measures[0], self.earlier, self.later)

    @cached_property
    def seconds(self) -> tuple[float, float] | None:
        """From the earlier wave's end to the later one's start, and from start to end."""
        first, second = self.earlier.wave.period, self.later.wave.period
        if not (first and second):
            return None
        start, end, restart, finish = map(instant, (*first, *second))
        if start is None or end is None or restart is None or finish is None:
            return None
        gap, span = max(start, restart) - min(end, finish), max(end, finish) - min(start, restart)
        return max(0, gap.total_seconds()), span.total_seconds()

    @cached_property
    def changes(self) -> list[Change]:
        before, after, labels = self.earlier.grid, self.later.grid, tuple(self.ends.values())
        return [
            Change(before.main(old, name), after.main(new, name), (labels[0], labels[1]))
            for old, new, name in self.cells
        ]

    @cached_property
    def judged(self) -> list[list[Row]]:
        """For each change, a row for every measure, flips first. q is across this step."""
        floors = self.later.floors
        others = floors.measures[1:]
        flips = change_rows(self.changes, floors.grid.dataset.items, self.floor[0], floors.mdes)
        rest = shift_rows(
            self.changes, others, lambda m: drift_floor(m, self.earlier, self.later)[0]
        )
        correct(flips + rest)
        size = len(others)
        cells = [[row, *rest[at * size : (at + 1) * size]] for at, row in enumerate(flips)]
        for change, rows in zip(self.changes, cells, strict=True):
            self._annotate(change, rows)
        return cells

    @property
    def rows(self) -> list[Row]:
        return [rows[0] for rows in self.judged]

    @property
    def shifts(self) -> list[Row]:
        return [row for rows in self.judged for row in rows[1:]]

    def _annotate(self, change: Change, rows: list[Row]) -> None:
        before, after = change.before, change.after
        shared, replayed = _replays(before, after)
        changed = [what for what, _, _ in self.identity_changes(after.model)]
        cautions = [f"its {listing(changed)} changed"] * bool(changed)
        cautions += [f"it was {before.model} in {before.wave}"] * (before.model != after.model)
        cautions += [f"{count(replayed, 'seed')} replayed the same replies"] * bool(replayed)
        # A dozen measures are a dozen chances, so one test of the whole cell stands before them.
        whole = any_change_test([before.runs, after.runs])
        level = min(ALPHA, max(ALPHA / len(self.cells), whole.smallest_p or 0))
        differs = (whole.p or 1) <= level + TOLERANCE
        for row in rows:
            certain = row["finding"] or (row is rows[0] and row["verdict"] == "movement")
            row |= {
                "model_from": before.model,
                "any_p": whole.p,
                "flagged": bool(certain or (differs and stands_out(row))),
                "cautions": [*row["cautions"], *cautions],
            }
        rows[0] |= {
            "series": self.later.grid.conditions[after.condition].series,
            "floor_wave": self.floor[1],
            "shared_seeds": shared,
            "replayed": replayed,
            "changed": changed,
        }

    def identity_changes(self, model: str) -> Iterator[tuple[str, str, str]]:
        """What changed behind the name, from what, to what. Unknown is not a change."""
        after = self.later.identity(model)
        for what, old in self.earlier.identity(self.models[model]).items():
            if old and (new := after[what]) and old != new:
                yield what, old, new

    def refusal_rows(self) -> list[Row]:
        units = {"run": by_run}
        if any(change.after.request_classes for change in self.changes):
            units["request"] = by_request
        conditions = group_by(self.changes, lambda change: change.after.condition)
        return [
            {**self.ends, "condition": name, "unit": unit, **_refusal_change(changes, tally)}
            for unit, tally in units.items()
            for name, changes in conditions.items()
        ]


def _refusal_change(changes: Sequence[Change], tally: Callable[[Cell], tuple[int, int]]) -> Row:
    """Each model that has runs in both waves counts once, so joiners cannot move the rate."""
    tallies = [(tally(change.before), tally(change.after)) for change in changes]
    rates = [(a / m, b / n) for (a, m), (b, n) in tallies if m and n]
    shifts = [b - a for a, b in rates]
    interval = rate_interval(shifts, [1] * len(rates), seed=SEED, lowest=-1)
    low, high = interval.low, interval.high
    return {
        "models": len(rates),
        "models_changed": sum(map(bool, shifts)),
        "rate_from": mean_or_none(a for a, _ in rates),
        "rate_to": mean_or_none(b for _, b in rates),
        "change": mean_or_none(shifts),
        "low": low,
        "high": high,
        "interval_reason": interval.reason,
        "clear": None if low is None or high is None else low > 0 or high < 0,
    }


def _replays(before: Cell, after: Cell) -> tuple[int, int]:
    """How many seeds the two cells share, and how many of those gave the very same replies."""
    earlier = {sheet.run: (sheet.texts, sheet.positions) for sheet in before.sheets}
    shared = [sheet for sheet in after.sheets if sheet.run in earlier]
    return len(shared), sum(
        any(s.texts) and (s.texts, s.positions) == earlier[s.run] for s in shared
    )
