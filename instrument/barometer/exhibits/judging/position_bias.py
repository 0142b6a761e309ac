"""Whether a judge's score depends on the order in which things are shown to it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Annotated

from barometer.exhibits.comparisons import TOO_FEW, corrected, q_value
from barometer.exhibits.judging.scores import Scores
from barometer.results import Comparison
from barometer.statistics.bootstrap import mean_interval
from barometer.statistics.draws import SEED
from barometer.statistics.permutation import sign_flip_test
from barometer.tables import Head, Table, table_of

# The significance level of each check on the judges. It is strict, since most pages have several.
CHECK_LEVEL = 0.01
CHECK_RULE = (
    f"A judge is named at q ≤ {CHECK_LEVEL:g} (Benjamini–Hochberg over this table). “Not found” "
    "means that there were enough texts to name it, but a small bias may still be there."
)
NOT_FOUND = "not found"


@dataclass(frozen=True)
class PositionRow:
    measure: Annotated[str, Head("Scale")]
    judge: Annotated[str, Head("Judge")]
    texts: Annotated[int, Head("Texts")]
    lean: Annotated[float | None, Head("Swapped − plain", "signed")]
    low: Annotated[float | None, Head("95% from", "signed")]
    high: Annotated[float | None, Head("95% to", "signed")]
    p: Annotated[float | None, Head("p", "p", shown=False)]
    q: Annotated[float | None, Head("q", "p")]
    unsettled: Annotated[float | None, Head("Gap beyond a repeat's", "signed")]
    unsettled_p: Annotated[float | None, Head("p of the gap", "p", shown=False)]
    unsettled_q: Annotated[float | None, Head("q of the gap", "p")]
    finding: Annotated[str, Head("Finding")]
    one_way: Annotated[bool, Head("Swapping moves its scores one way", shown=False)]
    named: bool


def position_rows(measures: Sequence[Scores]) -> list[PositionRow]:
    judged = [(measure, judge) for measure in measures for judge in measure.judges]
    tested = [_tests(measure, judge) for measure, judge in judged]
    family = corrected([test for _, *both in tested for test in both], CHECK_LEVEL)
    rows = []
    for (measure, judge), (texts, *_), shift, scatter in zip(
        judged, tested, family[::2], family[1::2], strict=True
    ):
        scattered = scatter.significant and (scatter.estimate or 0) > 0
        if shift.significant or scattered:
            finding = "leans" if shift.significant else "unsettled"
        elif texts:
            testable = shift.testable and (scatter.testable or scatter.p is None)
            finding = NOT_FOUND if testable else TOO_FEW
        else:
            finding = "not measured"
        rows.append(
            PositionRow(
                measure=measure.name,
                judge=judge,
                texts=texts,
                lean=shift.estimate,
                low=shift.low,
                high=shift.high,
                p=shift.p,
                q=q_value(shift, CHECK_LEVEL),
                unsettled=scatter.estimate,
                unsettled_p=scatter.p,
                unsettled_q=q_value(scatter, CHECK_LEVEL),
                finding=finding,
                one_way=shift.significant,
                named=shift.significant or scattered,
            )
        )
    return rows


def position_table(rows: Sequence[PositionRow]) -> Table:
    notes = [
        "A judge “leans” when swapping the order moves its scores one way. It is “unsettled” when "
        "swapping moves them further than asking again does, but in no one direction. Both are "
        "sign-flip tests on each author's mean for each topic or story.",
        CHECK_RULE,
    ]
    title, empty = "Does the order sway a judge?", "No judge gave a score."
    return table_of("position_bias", title, PositionRow, rows, notes, empty=empty)


def position_caution(row: PositionRow, names: Mapping[str, str]) -> str:
    moved = (
        f"moves {row.measure} by {abs(row.lean or 0):.2f}"
        if row.one_way
        else f"changes {row.measure} more than asking again does"
    )
    return f"The judge {names[row.judge]} has a position bias: swapping the order {moved}."


def _tests(measure: Scores, judge: str) -> tuple[int, Comparison, Comparison]:
    """Return the texts scored in both orders, the mean shift, and the scatter beyond a repeat's."""
    shifts, excesses = defaultdict(list), defaultdict(list)
    for text, judges in measure.texts.items():
        passes = judges.get(judge)
        if not (passes and passes.plain and passes.swapped):
            continue
        first, swapped = passes.plain[0], passes.swapped[0]
        shifts[text.item, text.authors].append(swapped - first)
        if len(passes.plain) > 1:
            excess = abs(swapped - first) - abs(passes.plain[1] - first)
            excesses[text.item, text.authors].append(excess)
    shift, scatter = (
        sign_flip_test([fmean(each) for each in units.values()], seed=SEED)
        for units in (shifts, excesses)
    )
    per_item = defaultdict(list)
    for (item, _), values in shifts.items():
        per_item[item].append(fmean(values))
    interval = mean_interval(list(per_item.values()), seed=SEED)
    return (
        sum(map(len, shifts.values())),
        Comparison(
            estimate=shift.statistic,
            low=interval.low,
            high=interval.high,
            p=shift.p,
            smallest_p=shift.smallest_p,
        ),
        Comparison(estimate=scatter.statistic, p=scatter.p, smallest_p=scatter.smallest_p),
    )
