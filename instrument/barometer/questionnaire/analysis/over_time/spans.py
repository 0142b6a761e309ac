"""Two waves: the time between them, their floor, and what changed behind a model's name."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from barometer.grouping import group_by
from barometer.questionnaire.analysis.cells import Cell, Grid
from barometer.questionnaire.analysis.changes import Change
from barometer.questionnaire.analysis.ends import Ends
from barometer.questionnaire.analysis.floors import Floors, Governing
from barometer.questionnaire.analysis.measures import Measure
from barometer.questionnaire.analysis.report import same_instrument
from barometer.questionnaire.analysis.waves import dataset_of
from barometer.records import WaveData
from barometer.times import instant

_A_DAY = 86_400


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

    @cached_property
    def period(self) -> tuple[datetime, datetime] | None:
        start, end = map(instant, self.wave.period or ("", ""))
        return (start, end) if start and end else None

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


@dataclass(frozen=True)
class Span:
    earlier: Measured
    later: Measured

    @property
    def names(self) -> tuple[str, str]:
        return self.earlier.name, self.later.name

    @cached_property
    def seconds(self) -> tuple[float, float] | None:
        """From the earlier wave's end to the later one's start, and from start to end."""
        if not (self.earlier.period and self.later.period):
            return None
        starts, ends = zip(self.earlier.period, self.later.period, strict=True)
        gap, window = max(starts) - min(ends), max(ends) - min(starts)
        return max(0, gap.total_seconds()), window.total_seconds()

    @property
    def is_brief(self) -> bool:
        """Whether both waves were collected within one day."""
        return self.seconds is not None and self.seconds[1] < _A_DAY

    def change(self, before: Cell, after: Cell) -> Change:
        """Its sentences name each wave by its date, where that tells them apart."""
        grid = self.later.grid
        starts = [each.period[0] for each in (self.earlier, self.later) if each.period]
        dates = [f"{start.day} {start:%B %Y}" for start in starts]
        at, (first, second) = ("on", dates) if len(set(dates)) == 2 else ("in", self.names)
        ends = Ends(
            grid.label(after.model),
            f"{at} {first}",
            f"{at} {second}",
            grid.conditions[after.condition].description,
            span=f"between {first} and {second}",
        )
        return Change(before, after, self.names, ends)

    def floor(self, measure: Measure, ids: Sequence[str] = ()) -> tuple[Governing, str | None]:
        """The floor and its wave: snapshot before governing, own before pooled, and later first.

        `ids` are a model's in the two waves, for its own floor. Without them it is the pooled one.
        """
        waves = [(self.later, ids[1:]), (self.earlier, ids[:1])]
        for names in (["snapshot"], None):
            offers = [(w.floors.governing_for(measure, names, model), w.name) for w, model in waves]
            if measured := [each for each in offers if each[0].mde is not None]:
                return min(measured, key=lambda each: not each[0].own)
        return self.later.floors.governing_for(measure, models=ids[1:]), None

    def identity_changes(self, old_id: str, new_id: str) -> Iterator[tuple[str, str, str]]:
        """What changed behind the name, from what, to what. Unknown is not a change."""
        after = self.later.identity(new_id)
        for what, old in self.earlier.identity(old_id).items():
            if old and (new := after[what]) and old != new:
                yield what, old, new
