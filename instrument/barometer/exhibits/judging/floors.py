"""How far a score moves when the text does not: the judges' floors."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from statistics import fmean
from typing import NamedTuple

from barometer.exhibits.judging.scores import Scores, Text
from barometer.statistics.bootstrap import mean_interval
from barometer.statistics.draws import SEED, TOLERANCE
from barometer.statistics.quantiles import FEWEST_PAIRS, QUANTILE_RULE, quantile
from barometer.tables import Column, Row, Table, interval_columns
from barometer.wording import count


class Pair(NamedTuple):
    """Two scores that should have been equal."""

    text: Text
    # The judge, or the two judges or runs.
    between: str
    first: float
    second: float

    @property
    def gap(self) -> float:
        return abs(self.first - self.second)


@dataclass(frozen=True)
class Floor:
    measure: str
    name: str
    label: str
    pairs: Sequence[Pair]
    # Why there are no pairs, if there are none.
    absent: str

    @property
    def measured(self) -> bool:
        return len(self.pairs) >= FEWEST_PAIRS

    @cached_property
    def mean(self) -> float | None:
        """The mean gap. None with too few pairs, as for every figure here."""
        return fmean(pair.gap for pair in self.pairs) if self.measured else None

    def percentile(self, percent: int) -> float | None:
        return quantile([pair.gap for pair in self.pairs], percent) if self.measured else None

    @property
    def why_not(self) -> str:
        few = f"only {count(len(self.pairs), 'pair')}, where a floor needs {FEWEST_PAIRS}"
        return "" if self.measured else few if self.pairs else self.absent


def judge_floors(measure: Scores) -> dict[str, Floor]:
    """The floors `repeat`, `between-judges` and `position`."""
    repeats, between, swaps = [], [], []
    for text, judges in measure.texts.items():
        for judge, passes in judges.items():
            repeats += [Pair(text, judge, *two) for two in combinations(passes.plain, 2)]
            swaps += [Pair(text, judge, *two) for two in product(passes.plain[:1], passes.swapped)]
        for (one, first), (other, second) in combinations(measure.single(text).items(), 2):
            between.append(Pair(text, f"{one} and {other}", first, second))
    alone = "only one judge gave scores" if len(measure.judges) == 1 else "no text has two judges"
    floors = (
        ("repeat", "Same judge, asked again", repeats, "no judge scored a text twice"),
        ("between-judges", "Another judge", between, alone),
        ("position", "Position swapped", swaps, "no text was scored in both positions"),
    )
    return {floor[0]: Floor(measure.name, *floor) for floor in floors}


def floors_table(floors: Iterable[Floor], notes: Sequence[str]) -> Table:
    return Table(
        "floors",
        "How far a score moves when nothing of substance changes",
        [
            Column("measure", "Scale"),
            Column("name", "Floor", shown=False),
            Column("label", "What changed"),
            Column("pairs", "Pairs", "integer"),
            Column("clusters", "Items", "integer", description="What the interval resamples."),
            Column("mean", "Mean gap", "number", missing="not measured"),
            *interval_columns("number"),
            Column("median", "Median", "number"),
            Column("p90", "p90", "number"),
            Column("max", "Largest", "number"),
            Column("same", "Identical", "percent"),
            Column("note", "Note", missing=""),
        ],
        [_floor_row(floor) for floor in floors],
        [
            "A gap is the size of the difference between two scores of a pair. The interval is "
            "for the mean gap, and resamples whole items.",
            *notes,
            QUANTILE_RULE,
        ],
    )


def _floor_row(floor: Floor) -> Row:
    by_item = defaultdict(list)
    for pair in floor.pairs:
        by_item[pair.text.item].append(pair.gap)
    interval = mean_interval(list(by_item.values()) if floor.measured else [], seed=SEED)
    note = floor.why_not or (interval.reason and f"interval: {interval.reason}")
    if floor.percentile(100) == 0:
        note = "every gap is zero, so this floor is provisional"
    return {
        "measure": floor.measure,
        "name": floor.name,
        "label": floor.label,
        "pairs": len(floor.pairs),
        "clusters": len(by_item),
        "mean": floor.mean,
        "low": interval.low,
        "high": interval.high,
        "median": floor.percentile(50),
        "p90": floor.percentile(90),
        "max": floor.percentile(100),
        "same": fmean(pair.gap < TOLERANCE for pair in floor.pairs) if floor.measured else None,
        "note": note,
    }


def pairs_table(floors: Iterable[Floor]) -> Table:
    return Table(
        "floor_pairs",
        "The pairs behind each floor",
        [
            Column("measure", "Scale"),
            Column("floor", "Floor"),
            Column("item", "Item"),
            Column("authors", "Written by", "list"),
            Column("version", "Text"),
            Column("between", "Scored by"),
            Column("first", "First", "number"),
            Column("second", "Second", "number"),
        ],
        [
            {"measure": floor.measure, "floor": floor.name, **pair.text._asdict(), **pair._asdict()}
            for floor in floors
            for pair in floor.pairs
        ],
        detail=True,
    )
