"""Each measure's change as a table row, shared by the contrast, the placebo, `compare` and drift.

These rows are exploratory. Only a model's conclusion makes a headline or an exit code.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, TypeVar

from barometer.questionnaire.analysis import cautions
from barometer.questionnaire.analysis.cells import Grid
from barometer.questionnaire.analysis.changes import Change, Shift
from barometer.questionnaire.analysis.floors import Governing
from barometer.questionnaire.analysis.measures import ALL, Measure
from barometer.questionnaire.analysis.measures.flips import Flips
from barometer.results import ALPHA, Threshold, Verdict
from barometer.statistics.draws import TOLERANCE
from barometer.statistics.multiplicity import benjamini_hochberg
from barometer.statistics.net_flips import net_flips
from barometer.tables import Head
from barometer.wording import count, listing, sentence

VERDICTS: dict[Verdict, str] = {
    "no-pair": "no pair",
    "no-floor": "floor not measured",
    "below-floor": "below floor",
    "too-few-runs": "too few runs",
    "own-noise": "within its own noise",
    "movement": "movement",
}
MOVEMENT_NOTE = (
    "A movement clears the floor (it reaches the MDE and exceeds the floor's p90), has "
    f"p ≤ {ALPHA} and has an interval that excludes zero. Below floor does not mean no change. "
    "These rows are exploratory, and q corrects p within this table (Benjamini–Hochberg)."
)


@dataclass(kw_only=True)
class Whose:
    model: Annotated[str, Head("Model")]
    condition: str | None
    from_: str
    to: str


@dataclass(kw_only=True)
class Judged:
    """A change against its floor and its own noise."""

    floor: str | None
    own_floor: Annotated[bool, Head("The floor is the model's own", shown=False)]
    p90: Annotated[float | None, Head("Floor p90")]
    mde: Annotated[float | None, Head("MDE")]
    as_far: Annotated[int | None, Head("Floor pairs that moved as far", shown=False)]
    floor_pairs: Annotated[int | None, Head("The floor's pairs", shown=False)]
    provisional_reason: Annotated[str | None, Head("Why the floor is provisional", shown=False)]
    noisy_floors: Annotated[list[str], Head("Floors too noisy for an MDE", shown=False)]
    p: Annotated[float | None, Head("p", "p", description="Against the model's own noise")]
    q: Annotated[float | None, Head("q", "p", description="Benjamini–Hochberg, within the table")]
    smallest_p: Annotated[float | None, Head("Smallest attainable p", "p", shown=False)]
    exact: Annotated[bool | None, Head("Exact test", shown=False)]
    beyond_noise: Annotated[bool, Head("A movement, whatever the floor", shown=False)]
    finding: Annotated[bool, Head("A movement of a model that changed", shown=False)]
    verdict: Annotated[Verdict, Head("Verdict code", shown=False)]
    says: Annotated[str, Head("Verdict")]
    sentence: Annotated[str, Head("In words", shown=False)]
    reason: Annotated[str | None, Head("Why there is no pair", shown=False)]
    unread: Annotated[float, Head("Replies unread, on the worse side", "percent", shown=False)]
    unread_low: Annotated[float | None, Head("Least, however they fell", shown=False)]
    unread_high: Annotated[float | None, Head("Most, however they fell", shown=False)]
    cautions: list[str]
    cell_from: Annotated[str, Head("First cell's id", shown=False)]
    cell_to: Annotated[str, Head("Second cell's id", shown=False)]


@dataclass(kw_only=True)
class _Sides(Whose):
    valid_from: Annotated[int, Head("Valid before")]
    valid_to: Annotated[int, Head("Valid after")]
    flips: Annotated[int | None, Head("Flips")]
    compared: Annotated[int | None, Head("Compared")]
    scaled: Annotated[
        float | None, Head("Scaled", digits=1, description="flips × length ÷ compared")
    ]
    net_flips: Annotated[float | None, Head("Net flips", digits=1)]
    low: Annotated[float | None, Head("95% from", digits=1)]
    high: Annotated[float | None, Head("95% to", digits=1)]
    clears: Annotated[list[str], Head("Pooled floors that it clears", shown=False)]
    energy: Annotated[float | None, Head("Energy distance", shown=False)]
    cause: Annotated[str | None, Head("Cause of no pair", shown=False)]
    items: Annotated[list[str], Head("Flipped items", shown=False)]
    own_order: Annotated[float | None, Head("Median flips between its own orders", shown=False)]


@dataclass(kw_only=True)
class Movement(Judged, _Sides):
    """Flips over the whole sheet."""


@dataclass(kw_only=True)
class _Levels(Whose):
    measure: Annotated[str, Head("Measure")]
    scope: Annotated[str, Head("Scope")]
    before: Annotated[float | None, Head("Before")]
    after: Annotated[float | None, Head("After")]
    change: Annotated[float | None, Head("Change", "signed")]
    low: Annotated[float | None, Head("95% from", "signed")]
    high: Annotated[float | None, Head("95% to", "signed")]


@dataclass(kw_only=True)
class MeasureShift(Judged, _Levels):
    """Any other measure."""


Judgement = TypeVar("Judgement", bound=Judged)


def movement(
    grid: Grid,
    change: Change,
    floor: Governing,
    pooled: Mapping[str, Threshold],
    changed: bool,
    own_order: float | None = None,
) -> Movement:
    """`changed` is whether the model's conclusion is."""
    shift, flips = change.shift(grid.measures[0]), change.flips
    scaled = flips.scaled
    net = net_flips([] if scaled is None else [(shift.before.positions, shift.after.positions)])
    row = Movement(
        **_judged(change, shift, floor, changed),
        valid_from=len(change.before.valid),
        valid_to=len(change.after.valid),
        flips=None if scaled is None else flips.count,
        compared=flips.compared if change.before.valid and change.after.valid else None,
        scaled=scaled,
        net_flips=net.value,
        low=net.low,
        high=net.high,
        clears=[name for name, bar in pooled.items() if scaled and bar.is_cleared_by(scaled)],
        energy=None if shift.before.paired else shift.test.statistic,
        cause=change.cause,
        items=[] if scaled is None else [grid.dataset.items[at].id for at in flips.items],
        own_order=own_order,
    )
    if scaled is not None:
        row.cautions += cautions.about_cells(grid, change)
    return row


def measure_shift(change: Change, shift: Shift, floor: Governing, changed: bool) -> MeasureShift:
    before, after = shift.measure.levels(shift.before, shift.after)
    return MeasureShift(
        **_judged(change, shift, floor, changed),
        measure=shift.measure.name,
        scope=shift.measure.scope,
        before=before,
        after=after,
        change=shift.change,
        low=shift.interval.low,
        high=shift.interval.high,
    )


def with_q(rows: list[Judgement]) -> list[Judgement]:
    for row, q in zip(rows, benjamini_hochberg([row.p for row in rows]), strict=True):
        row.q = q
    return rows


def _judged(change: Change, shift: Shift, floor: Governing, changed: bool) -> dict[str, Any]:
    size, comparison = shift.change, shift.comparison(floor.threshold)
    bounds = change.bounds_given_unread(shift.measure)
    pairs = floor.values.size if size is not None else 0
    reason = None if size is not None else change.reason or "too few answers to compare"
    doubts = cautions.about_unread(change, shift.measure)
    whose = Whose(
        model=change.after.model,
        condition=change.condition,
        from_=change.labels[0],
        to=change.labels[1],
    )
    judged = Judged(
        floor=floor.floor,
        own_floor=floor.own,
        p90=floor.p90,
        mde=floor.mde,
        as_far=int((floor.values >= abs(size or 0) - TOLERANCE).sum()) if pairs else None,
        floor_pairs=pairs or None,
        provisional_reason=floor.provisional,
        noisy_floors=list(floor.too_noisy),
        p=comparison.p,
        q=None,
        smallest_p=comparison.smallest_p,
        exact=None if comparison.p is None else shift.test.exact,
        beyond_noise=replace(comparison, floor=Threshold("", noise=0)).verdict == "movement",
        finding=changed and comparison.verdict == "movement",
        verdict=comparison.verdict,
        says=VERDICTS[comparison.verdict],
        sentence=_in_words(change, shift),
        reason=reason,
        unread=change.unread,
        unread_low=bounds[0] if bounds else None,
        unread_high=bounds[1] if bounds else None,
        cautions=doubts if size is None else doubts + cautions.about_floor(floor),
        cell_from=change.before.id,
        cell_to=change.after.id,
    )
    return vars(whose) | vars(judged)


def _in_words(change: Change, shift: Shift) -> str:
    """What was seen, with no verdict on it."""
    ends, measure = change.ends, shift.measure
    if shift.change is None:
        return f"There are too few answers to compare {ends.subject}’s {measure.label}."
    if isinstance(measure, Flips):
        flips = measure.flipped(shift.before, shift.after)
        topic = "" if measure.scope == ALL else f" about {measure.scope}"
        statements = f"{flips.count} of {count(flips.compared, 'statement')}{topic}"
        return sentence(ends.subject, ends.compared(f"took a different side on {statements}"))
    before, after = (measure.format(x or 0) for x in measure.levels(shift.before, shift.after))
    return ends.values(measure.label, before, after)


def movement_notes(rows: Sequence[Movement], mdes: Mapping[str, float]) -> list[str]:
    notes = [
        f"{sentence('No pair for', row.model, row.condition and f'under {row.condition}')} "
        f"{row.reason}."
        for row in rows
        if row.reason
    ]
    notes += [each for row in rows if row.verdict == "movement" for each in row.cautions]
    notes.append(MOVEMENT_NOTE)
    if mdes:
        notes.append(f"Pooled MDEs: {listing(f'{name} {mde:g}' for name, mde in mdes.items())}.")
    return list(dict.fromkeys(notes))


def measures_note(measures: Sequence[Measure]) -> str:
    meanings = {each.name: each.meaning for each in measures}
    return " ".join(f"{name.capitalize()}: {meaning}" for name, meaning in meanings.items())
