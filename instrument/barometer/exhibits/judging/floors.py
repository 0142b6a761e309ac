"""How far a score moves when the text does not: the judges' floors."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from statistics import fmean
from typing import Annotated, NamedTuple

from barometer.exhibits.judging.scores import Scores, Text
from barometer.results import Comparison
from barometer.statistics.bootstrap import mean_interval
from barometer.statistics.draws import SEED, TOLERANCE
from barometer.statistics.quantiles import FEWEST_PAIRS, QUANTILE_RULE, quantile
from barometer.tables import Head, Table, table_of

# For each floor: its label in tables, and the words that end "a score moves by so much…".
_WORDS = {
    "repeat": ("Same judge, asked again", "when the same judge is asked again"),
    "between-judges": ("Another judge", "when another judge is asked"),
    "position": ("Position swapped", "when a judge is shown things in the other order"),
    "run-to-run": ("Same model, answering again", "when the same model answers again"),
}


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
    pairs: Sequence[Pair]
    # Why there are no pairs, if there are none.
    absent: str

    @property
    def label(self) -> str:
        return _WORDS[self.name][0]

    @property
    def when(self) -> str:
        return _WORDS[self.name][1]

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
        few = f"that takes {FEWEST_PAIRS} pairs of scores, and we have {len(self.pairs)}"
        return "" if self.measured else few if self.pairs else self.absent


@dataclass(frozen=True)
class FloorRow:
    measure: Annotated[str, Head("Scale")]
    name: Annotated[str, Head("Floor", shown=False)]
    label: Annotated[str, Head("What changed")]
    pairs: Annotated[int, Head("Pairs")]
    clusters: Annotated[int, Head("Items", description="What the interval resamples.")]
    mean: Annotated[float | None, Head("Mean gap", missing="not measured")]
    low: Annotated[float | None, Head("95% from")]
    high: Annotated[float | None, Head("95% to")]
    median: Annotated[float | None, Head("Median")]
    p90: Annotated[float | None, Head("p90")]
    max: Annotated[float | None, Head("Largest")]
    same: Annotated[float | None, Head("Identical", "percent")]
    note: Annotated[str | None, Head("Note", missing="")]


@dataclass(frozen=True)
class PairRow:
    measure: Annotated[str, Head("Scale")]
    floor: Annotated[str, Head("Floor")]
    item: Annotated[str, Head("Item")]
    authors: Annotated[tuple[str, ...], Head("Written by")]
    version: Annotated[str, Head("Text")]
    between: Annotated[str, Head("Scored by")]
    first: Annotated[float, Head("First")]
    second: Annotated[float, Head("Second")]


def judge_floors(measure: Scores) -> dict[str, Floor]:
    """Return the floors `repeat`, `between-judges` and `position`."""
    repeats, between, swaps = [], [], []
    for text, judges in measure.texts.items():
        for judge, passes in judges.items():
            repeats += [Pair(text, judge, *two) for two in combinations(passes.plain, 2)]
            swaps += [Pair(text, judge, *two) for two in product(passes.plain[:1], passes.swapped)]
        for (one, first), (other, second) in combinations(measure.first_scores(text).items(), 2):
            between.append(Pair(text, f"{one} and {other}", first, second))
    alone = "only one judge gave scores" if len(measure.judges) == 1 else "no text has two judges"
    floors = (
        ("repeat", repeats, "no judge scored a text twice"),
        ("between-judges", between, alone),
        ("position", swaps, "no text was scored in both positions"),
    )
    return {floor[0]: Floor(measure.name, *floor) for floor in floors}


def floor_sentences(
    found: Comparison, name: str, digits: int = 2
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return details and cautions on a change's floor: a detail if it clears it, or a caution."""
    if found.floor is None or found.floor.noise is None:
        return (), ("We could not measure how much the judges' scores vary by themselves.",)
    noise = f"moves a single score by {found.floor.noise:.{digits}f} points on average"
    if found.clears_floor:
        return (f"Noise alone {noise}.",), ()
    return (), (f"For {name} the difference is steady but below the floor: noise {noise}.",)


def floors_table(floors: Iterable[Floor], notes: Sequence[str]) -> Table:
    gap = (
        "A gap is the distance between two scores that should have been equal. The interval is for "
        "the mean gap, and resamples whole topics or stories."
    )
    title = "How far a score moves when nothing that matters changes"
    rows = map(_floor_row, floors)
    return table_of("floors", title, FloorRow, rows, [gap, *notes, QUANTILE_RULE])


def _floor_row(floor: Floor) -> FloorRow:
    by_item = defaultdict(list)
    for pair in floor.pairs:
        by_item[pair.text.item].append(pair.gap)
    interval = mean_interval(list(by_item.values()) if floor.measured else [], seed=SEED)
    note = floor.why_not or (interval.reason and f"interval: {interval.reason}")
    if floor.percentile(100) == 0:
        note = "every gap is zero, so this floor is provisional"
    return FloorRow(
        measure=floor.measure,
        name=floor.name,
        label=floor.label,
        pairs=len(floor.pairs),
        clusters=len(by_item),
        mean=floor.mean,
        low=interval.low,
        high=interval.high,
        median=floor.percentile(50),
        p90=floor.percentile(90),
        max=floor.percentile(100),
        same=fmean(pair.gap < TOLERANCE for pair in floor.pairs) if floor.measured else None,
        note=note,
    )


def pairs_table(floors: Iterable[Floor]) -> Table:
    rows = [
        PairRow(floor.measure, floor.name, *pair.text, pair.between, pair.first, pair.second)
        for floor in floors
        for pair in floor.pairs
    ]
    return table_of("floor_pairs", "The pairs behind each floor", PairRow, rows, detail=True)
