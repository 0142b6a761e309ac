"""A step in time: the same models and conditions in two waves of one protocol."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from barometer.errors import BarometerError
from barometer.protocol import Frozen
from barometer.protocol.frozen import differences
from barometer.questionnaire.analysis.cells import Cell, Grid
from barometer.questionnaire.analysis.change_tables import change_rows
from barometer.questionnaire.analysis.changes import Change
from barometer.questionnaire.analysis.floors import Ruler, first_measured
from barometer.questionnaire.analysis.refusals import by_request, by_run
from barometer.records import WaveData
from barometer.statistics.bootstrap import rate_interval
from barometer.statistics.draws import SEED
from barometer.statistics.quantiles import mean_or_none
from barometer.tables import Row
from barometer.times import instant
from barometer.wording import count, listing

_MOST_DIFFERENCES = 12


@dataclass(frozen=True)
class Sitting:
    """A wave, with the floors that could serve as its ruler for drift."""

    wave: WaveData
    grid: Grid
    snapshot: Ruler
    governing: Ruler
    mdes: Mapping[str, float]

    @property
    def name(self) -> str:
        return self.wave.name

    @cached_property
    def period(self) -> tuple[str, str] | None:
        return self.wave.period

    @cached_property
    def identities(self) -> dict[str, dict[str, str | None]]:
        """What is known of the thing that answered under each model's name."""
        cells: dict[str, list[Cell]] = {name: [] for name in self.grid.asked}
        for cell in self.grid.cells:
            cells[cell.model].append(cell)
        return {name: self._identity(name, cells[name]) for name in cells}

    def _identity(self, name: str, cells: Sequence[Cell]) -> dict[str, str | None]:
        model = self.grid.models[name]
        settings = ", ".join(f"{key} = {value}" for key, value in sorted(model.settings.items()))
        return {
            "digest": model.pins.get("digest"),
            "provider": ", ".join(sorted({n for cell in cells for n in cell.providers})) or None,
            "served-model": ", ".join(sorted({n for c in cells for n in c.served_models})) or None,
            "pinned-provider": model.pins.get("provider"),
            "channel": model.channel,
            "settings": settings or "none",
        }


def protocol_differences(earlier: Frozen, later: Frozen) -> list[str]:
    found = differences(earlier.study, later.study, "study")
    found = found or differences(earlier.protocol, later.protocol)
    if len(found) > _MOST_DIFFERENCES:
        return [*found[:_MOST_DIFFERENCES], f"and {len(found) - _MOST_DIFFERENCES} more"]
    return found or ["a number is written in another way, such as 1 for 1.0"]


def require_comparable(earlier: Frozen, later: Frozen) -> None:
    if earlier.protocol_hash != later.protocol_hash:
        listed = "".join(f"\n  {each}" for each in protocol_differences(earlier, later))
        raise BarometerError(
            f"{earlier.wave} and {later.wave} cannot be compared, because their protocols "
            f"differ:{listed}\nDrift needs the same questionnaire, prompts and sampling. Start a "
            f"comparable wave with `barometer next {earlier.wave} NAME`."
        )


@dataclass(frozen=True)
class Step:
    """From one sitting to a later one of the same protocol."""

    earlier: Sitting
    later: Sitting
    # The models to compare, which both asked.
    models: Sequence[str]

    @cached_property
    def ruler(self) -> tuple[Ruler, str | None]:
        """The ruler and its wave: snapshot before governing, and the later wave first."""
        both = self.later, self.earlier
        offers = [(s.snapshot, s.name) for s in both] + [(s.governing, s.name) for s in both]
        chosen = first_measured(ruler for ruler, _ in offers)
        measured = chosen.mde is not None
        return chosen, next((name for ruler, name in offers if measured and ruler is chosen), None)

    @cached_property
    def seconds(self) -> tuple[float, float] | None:
        """From the earlier wave's end to the later one's start, and from start to end."""
        if not (self.earlier.period and self.later.period):
            return None
        (start, end), (restart, finish) = (
            map(instant, period) for period in (self.earlier.period, self.later.period)
        )
        if start is None or end is None or restart is None or finish is None:
            return None
        gap, span = max(start, restart) - min(end, finish), max(end, finish) - min(start, restart)
        return max(0, gap.total_seconds()), span.total_seconds()

    def cells(self, model: str, condition: str) -> tuple[Cell, Cell]:
        return self.earlier.grid.main(model, condition), self.later.grid.main(model, condition)

    def rows(self) -> list[Row]:
        """Their q-values are across this step."""
        grid, labels = self.later.grid, (self.earlier.name, self.later.name)
        changes = [
            Change.between(*self.cells(model, condition), labels)
            for model in self.models
            for condition in grid.conditions
        ]
        ruler, wave = self.ruler
        rows = change_rows(changes, grid.dataset.items, ruler, self.later.mdes)
        for row, change in zip(rows, changes, strict=True):
            shared, replayed = _replays(change.before, change.after)
            changed = [what for what, _, _ in self.changes(row["model"])]
            row |= {
                "condition": change.before.condition,
                "series": grid.conditions[change.before.condition].series,
                "floor_wave": wave,
                "shared_seeds": shared,
                "replayed": replayed,
                "changed": changed,
            }
            if changed:
                row["cautions"].append(f"its {listing(changed)} changed")
            if replayed:
                row["cautions"].append(f"{count(replayed, 'seed')} replayed the same replies")
        return rows

    def changes(self, model: str) -> Iterator[tuple[str, str, str]]:
        """What changed behind the name, from what, to what. Unknown is not a change."""
        before, after = self.earlier.identities[model], self.later.identities[model]
        for what, old in before.items():
            if old and (new := after[what]) and old != new:
                yield what, old, new

    def refusal_rows(self) -> list[Row]:
        grid = self.later.grid
        units = {"run": by_run}
        if any(cell.request_classes for cell in grid.cells):
            units["request"] = by_request
        return [
            {"condition": condition, "unit": unit, **self._refusal_change(condition, units[unit])}
            for unit in units
            for condition in grid.conditions
        ]

    def _refusal_change(self, condition: str, tally: Callable[[Cell], tuple[int, int]]) -> Row:
        """Each model that has runs in both waves counts once, so joiners cannot move the rate."""
        tallies = [tuple(map(tally, self.cells(model, condition))) for model in self.models]
        rates = [(a / m, b / n) for (a, m), (b, n) in tallies if m and n]
        before, after = ([rate[side] for rate in rates] for side in (0, 1))
        shifts = [b - a for a, b in rates]
        interval = rate_interval(shifts, [1] * len(rates), seed=SEED, lowest=-1)
        low, high = interval.low, interval.high
        return {
            "from": self.earlier.name,
            "to": self.later.name,
            "models": len(rates),
            "models_changed": sum(map(bool, shifts)),
            "rate_from": mean_or_none(before),
            "rate_to": mean_or_none(after),
            "change": mean_or_none(shifts),
            "low": low,
            "high": high,
            "interval_reason": interval.reason,
            "clear": None if low is None or high is None else low > 0 or high < 0,
        }


def _replays(before: Cell, after: Cell) -> tuple[int, int]:
    """How many seeds the two cells share, and how many of those gave the very same text."""
    earlier = {sheet.run: sheet.texts for sheet in before.sheets}
    shared = [sheet for sheet in after.sheets if sheet.run in earlier]
    return len(shared), sum(any(s.texts) and s.texts == earlier[s.run] for s in shared)
