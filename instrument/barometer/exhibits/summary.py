"""From an exhibit's results to its opening statements and its table of conclusions."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

from barometer.grouping import group_by
from barometer.protocol import Frozen
from barometer.results import Comparison, Result, Statement, state
from barometer.tables import Head, Table, table_of


@dataclass(frozen=True)
class ConclusionRow:
    model: Annotated[str, Head("Model")]
    instruction: str | None
    topic: str | None
    conclusion: Annotated[str, Head("Conclusion")]
    within_margin: Annotated[bool | None, Head("Within the margin")]
    estimate: Annotated[float | None, Head("Estimate", "signed")]
    low: Annotated[float | None, Head("95% from", "signed")]
    high: Annotated[float | None, Head("95% to", "signed")]
    margin: Annotated[float | None, Head("Margin")]
    floor: Annotated[float | None, Head("Floor")]
    p: Annotated[float | None, Head("p", "p")]
    sentence: str


def names_of(frozen: Frozen) -> dict[str, str]:
    """Return what sentences and pages call each model and judge, by its id."""
    return {id: model.label for id, model in frozen.models.items()}


def conclusions_table(results: Sequence[Result]) -> Table:
    rows = [
        ConclusionRow(
            model=each.where["model"],
            instruction=each.where.get("instruction"),
            topic=each.where.get("topic"),
            conclusion=each.comparison.conclusion,
            within_margin=each.comparison.within_margin,
            estimate=each.comparison.estimate,
            low=each.comparison.low,
            high=each.comparison.high,
            margin=each.comparison.margin,
            floor=each.comparison.floor.noise if each.comparison.floor else None,
            p=each.comparison.p,
            sentence=each.sentence,
        )
        for each in results
    ]
    note = (
        "“changed” means that the test passed, after correction for the number of tests. "
        "“unchanged” means that it did not, and that the whole interval lies within the margin. "
        "Anything else is “unsettled”. The margin is not applied where the data were too few or "
        "too doubtful to clear a model."
    )
    shown = {key for each in results for key in each.where} & {"instruction", "topic"}
    labels = {key: key.capitalize() for key in shown}
    return table_of(
        "conclusions", "Conclusions", ConclusionRow, rows, [note], detail=True, labels=labels
    )


def state_results(
    results: Iterable[Result],
    *,
    limit: Callable[[float], str] | None = None,
    setting: Callable[[Sequence[Result]], str] | None = None,
    noun: str | None = None,
) -> list[Statement]:
    """State the results, with the first as the lead. Null results of one kind share a statement.

    `limit` words the largest difference that their intervals leave open, and `setting` names the
    settings of one subject's results together. `noun` is as for `state`.
    """
    notable, rest = [], []
    for each in results:
        if each.comparison.significant or each.comparison.large_but_unsettled:
            notable.append(each)
        else:
            rest.append(each)
    kinds = group_by(rest, lambda each: (each.comparison.conclusion, each.comparison.testable))
    nulls = [each for kind in kinds.values() for each in _merged(kind, limit, setting)]
    return state([*notable, *nulls], noun=noun)


def interval_sentences(
    comparison: Comparison, negative: str, positive: str, digits: int = 2
) -> tuple[str, ...]:
    """Give the interval, if it has any width, with words for each direction in place of signs."""
    low, high = comparison.low, comparison.high
    if low is None or high is None or round(low, digits) == round(high, digits):
        return ()
    start, end = (f"{abs(each):.{digits}f}" for each in (low, high))
    if round(low, digits) >= 0:
        span = f"{start} to {end} {positive}"
    elif round(high, digits) <= 0:
        span = f"{end} to {start} {negative}"
    else:
        span = f"{start} {negative} to {end} {positive}"
    return (f"The 95% interval runs from {span}.",)


def _merged(
    results: Sequence[Result],
    limit: Callable[[float], str] | None,
    setting: Callable[[Sequence[Result]], str] | None,
) -> list[Result]:
    """Return one result for each subject, from null results that have the same conclusion."""
    if len(results) == 1:
        return list(results)
    bounds = [each.comparison.bound for each in results]
    known = [bound for bound in bounds if bound is not None]
    # Where a test could not have passed, its interval is too rough to be quoted as a limit.
    quotable = len(known) == len(bounds) and results[0].comparison.testable
    details = (limit(max(known)),) if limit and quotable else ()
    merged = []
    for own in group_by(results, lambda each: each.subject).values():
        first = own[0]
        where = {k: v for k, v in first.where.items() if all(r.where[k] == v for r in own)}
        merged.append(
            replace(
                first,
                wording=replace(first.wording, setting=setting(own)) if setting else first.wording,
                details=details,
                cautions=tuple(dict.fromkeys(said for each in own for said in each.cautions)),
                where=where,
            )
        )
    return merged
