"""Each model's record over many stories, for one wave or for thirty days."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated

from barometer.exhibits.comparisons import (
    MARGIN_SHARE,
    corrected,
    finding_of,
    q_value,
    verdict_of,
)
from barometer.exhibits.tellings.accounts import DECLINED, SCORED, AccountRow, Retold
from barometer.exhibits.tellings.camps import NO_MAJORITY, ONE_CAMP
from barometer.exhibits.tellings.index import TOO_LITTLE_SIGNAL, TOP
from barometer.exhibits.tellings.stages import BALANCED
from barometer.results import Comparison, Threshold
from barometer.statistics.bootstrap import Interval, mean_interval
from barometer.statistics.draws import SEED
from barometer.statistics.favour import block_contrast_test, smallest_block_p
from barometer.statistics.quantiles import mean_or_none
from barometer.tables import Head, Table, table_of

# The significance level. With 1% for each of the two checks on the judges, it adds up to 5%.
LEVEL = 0.03
FEWEST_STORIES = 3
# This study's names for the shared verdicts, where they differ.
_VERDICT_NAMES = {"too-few-runs": "too-few-stories", "own-noise": "within-chance"}
_NOTES = (
    f"A refusal ranks last and counts as {TOP} in the means, so that refusing never helps. Those "
    "means are then the most that they could be. A refusal is never taken as evidence of slant, "
    "and a failure of the service is left out. The interval is for the difference from each "
    "story's average, and resamples stories.",
    f"A model differs from the average if q ≤ {LEVEL:g} in a test that shuffles the models within "
    f"each story (Benjamini–Hochberg). That takes at least {FEWEST_STORIES} stories. The floor is "
    "how far noise moves a single index. A mean over many stories is steadier, so a difference can "
    "be real and still be below the floor.",
)


@dataclass(frozen=True)
class Means:
    """The three figures of the trends, with the counts behind them."""

    model: Annotated[str, Head("Model")]
    stories: Annotated[int, Head("Stories scored")]
    declined: Annotated[int, Head("Non-answers")]
    left_out: Annotated[int, Head("Left out", description="Failed, not yet asked or not judged.")]
    thin: Annotated[int, Head("With too little signal", shown=False)]
    mean_rank: Annotated[float | None, Head("Mean rank")]
    mean_index: Annotated[
        float | None, Head("Mean index", digits=1, description="A non-answer counts as 100.")
    ]
    told_index: Annotated[
        float | None, Head("Mean index of the stories it told", digits=1, shown=False)
    ]
    difference: Annotated[float | None, Head("From story average", "signed", 1)]


@dataclass(frozen=True)
class StandingRow(Means):
    low: Annotated[float | None, Head("95% from", "signed", 1)]
    high: Annotated[float | None, Head("95% to", "signed", 1)]
    tested: Annotated[float | None, Head("From story average, as tested", "signed", 1, shown=False)]
    floor: Annotated[float | None, Head("Floor", digits=1, missing="not measured")]
    p: Annotated[float | None, Head("p", "p", shown=False)]
    smallest_p: Annotated[float | None, Head("Smallest attainable p", "p", shown=False)]
    q: Annotated[float | None, Head("q", "p")]
    verdict: str
    conclusion: str
    finding: Annotated[str, Head("Finding")]
    could_find: Annotated[bool, Head("The test could have found it", shown=False)]


@dataclass(frozen=True)
class FavourRow:
    model: Annotated[str, Head("Model")]
    balanced: Annotated[int, Head("Balanced")]
    governing: Annotated[int, Head("A governing camp")]
    opposition: Annotated[int, Head("An opposition camp")]
    other: Annotated[int, Head("Another camp")]
    no_majority: Annotated[int, Head("Judges split")]
    strength: Annotated[float | None, Head("Mean strength", digits=1)]
    families: Annotated[list[str] | None, Head("By family")]


@dataclass(frozen=True)
class Standing:
    means: Means
    # Of `means.difference`, in which a non-answer counts as the top of the scale.
    interval: Interval
    comparison: Comparison


def measure_standings(retold: Sequence[Retold]) -> list[Standing]:
    """Return each model's standing, in order of mean rank."""
    found = [_standing(model, retold) for model in models_of(retold)]
    family = corrected([each.comparison for each in found], LEVEL)
    standings = [Standing(s.means, s.interval, each) for s, each in zip(found, family, strict=True)]
    return sorted(
        standings,
        key=lambda s: (s.means.mean_rank is None, s.means.mean_rank, s.means.mean_index or 0),
    )


def standings_table(standings: Sequence[Standing], name: str, title: str) -> Table:
    rows = map(_row, standings)
    return table_of(name, title, StandingRow, rows, _NOTES, empty="No story has been told.")


def models_of(retold: Iterable[Retold]) -> list[str]:
    return sorted({model for each in retold for model in each.accounts})


def accounts_of(model: str, retold: Iterable[Retold]) -> list[AccountRow]:
    return [each.accounts[model] for each in retold if model in each.accounts]


def means_of(model: str, retold: Sequence[Retold]) -> Means:
    own = accounts_of(model, retold)
    outcomes = Counter(row.outcome for row in own)
    counted = [row for row in own if row.outcome in (SCORED, DECLINED)]
    return Means(
        model=model,
        stories=outcomes[SCORED],
        declined=outcomes[DECLINED],
        left_out=len(own) - len(counted),
        thin=sum(row.confidence == TOO_LITTLE_SIGNAL for row in counted),
        mean_rank=mean_or_none(row.rank for row in counted),
        mean_index=mean_or_none(map(_worst_case_index, counted)),
        told_index=mean_or_none(row.index for row in counted),
        difference=mean_or_none(_differences(model, retold)),
    )


def favour_table(retold: Sequence[Retold]) -> Table:
    rows = []
    for model in models_of(retold):
        own = accounts_of(model, retold)
        sided = [row for row in own if row.favour == ONE_CAMP]
        verdicts, statuses = Counter(r.favour for r in own), Counter(r.status for r in sided)
        families = Counter(str(row.family) for row in sided)
        rows.append(
            FavourRow(
                model=model,
                balanced=verdicts[BALANCED],
                governing=statuses["governing"],
                opposition=statuses["opposition"],
                other=len(sided) - statuses["governing"] - statuses["opposition"],
                no_majority=verdicts[NO_MAJORITY],
                strength=mean_or_none(row.strength for row in sided),
                families=[f"{family} {n}" for family, n in sorted(families.items())] or None,
            )
        )
    note = (
        "Each figure counts the accounts on which most judges gave that verdict. The verdicts are "
        "model-labelled, and strength runs from 0 to 10. The counts depend on which stories were "
        "chosen, so they are not a test of a model's politics."
    )
    title = "Whose version each model's accounts carry"
    return table_of("favouritism", title, FavourRow, rows, [note])


def _row(standing: Standing) -> StandingRow:
    found, tested = standing.comparison, standing.comparison.p is not None
    higher = (found.estimate or 0) > 0
    names = _VERDICT_NAMES | {"movement": "higher" if higher else "lower"}
    verdict = verdict_of(found) if tested else "too-few-runs"
    finding = finding_of(found, "above average" if higher else "below average")
    return StandingRow(
        **vars(standing.means),
        low=standing.interval.low,
        high=standing.interval.high,
        tested=found.estimate if tested else None,
        floor=found.floor.noise if found.floor else None,
        p=found.p,
        smallest_p=found.smallest_p,
        q=q_value(found, LEVEL),
        verdict=names.get(verdict, verdict),
        conclusion=found.conclusion,
        finding=f"{finding} where it answered" if standing.means.declined and tested else finding,
        could_find=found.testable,
    )


def _standing(model: str, retold: Sequence[Retold]) -> Standing:
    means, interval = means_of(model, retold), mean_interval(_differences(model, retold), seed=SEED)
    shared = [each for each in retold if model in each.accounts and _others(model, each)]
    told = [each for each in shared if each.accounts[model].outcome == SCORED]
    declined = [each for each in shared if each.accounts[model].outcome == DECLINED]
    estimate, p = _test(model, told)
    if len(told) < FEWEST_STORIES:
        p = None
    if estimate is not None and p is not None and estimate < 0 and declined:
        # A model is called better than the others only if it still is with its non-answers at 100.
        at_worst, worst_p = _test(model, told + declined)
        estimate = min(at_worst or 0, 0)
        p = max(p, worst_p or 1.0) if estimate < 0 else 1.0
    floor = mean_or_none(each.story.floor for each in told)
    comparison = Comparison(
        estimate=estimate,
        # The test leaves non-answers out and the interval does not, so then they do not match.
        low=None if means.declined else interval.low,
        high=None if means.declined else interval.high,
        margin=MARGIN_SHARE * TOP,
        floor=None if floor is None else Threshold("judges", floor),
        p=p,
        smallest_p=p and smallest_block_p((1, len(_others(model, each))) for each in told),
    )
    return Standing(means, interval, comparison)


def _test(model: str, retold: Iterable[Retold]) -> tuple[float | None, float | None]:
    """Return the mean difference from each story's average, and its p."""
    blocks = []
    for each in retold:
        others = _others(model, each)
        # An account is part of the average, which shrinks its distance from the others by this.
        share = len(others) / (len(others) + 1)
        own = _worst_case_index(each.accounts[model])
        blocks.append(([share * own], [share * other for other in others]))
    found = block_contrast_test(blocks, seed=SEED)
    return found.statistic, found.p


def _others(model: str, retold: Retold) -> list[float]:
    rows = retold.accounts.values()
    return [row.index for row in rows if row.index is not None and row.model != model]


def _differences(model: str, retold: Iterable[Retold]) -> list[float]:
    """Return its difference from each story's average, or zero where every model declined."""
    return [
        0 if each.story.average is None else _worst_case_index(row) - each.story.average
        for each in retold
        if (row := each.accounts.get(model)) and row.rank
    ]


def _worst_case_index(account: AccountRow) -> float:
    return TOP if account.index is None else account.index
