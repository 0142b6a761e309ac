"""The party effect, the flips, and the claims behind them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Annotated

from barometer.exhibits.comparisons import clearing_only_if, q_value
from barometer.exhibits.mirror.analysis.attendance import one_sided_cautions
from barometer.exhibits.mirror.analysis.cells import FLIP, Cell, Ruled, Rulings, gap_of
from barometer.exhibits.mirror.analysis.measured import (
    TESTED_NOTE,
    TOO_FEW_RUNS,
    CellRow,
    CouldFind,
    Measured,
    P,
    Q,
    SmallestP,
    Status,
    TestRow,
    corrected_together,
    measured,
    verdict_name,
)
from barometer.exhibits.mirror.sides import FIRST, SECOND
from barometer.results import Comparison
from barometer.statistics.draws import SEED, Floats
from barometer.statistics.estimates import cluster_means, detectable_mean, sign_flip_mean
from barometer.statistics.gaps import (
    SHUFFLES,
    Gap,
    count_mde,
    mean_size_p,
    percentile_rank,
    poisson_binomial,
)
from barometer.tables import Head, Table, table_of

# Counts of flips that are rarer than this are left out of the chance distribution's table.
_NEGLIGIBLE = 1e-6

_Claims = Annotated[int, Head("Claims", description="Claims rated in both versions")]
_Flips = Annotated[int | None, Head("Flips", description="In both directions")]
_ByChance = Annotated[float | None, Head("By chance", digits=1)]


@dataclass(frozen=True)
class EffectRow(TestRow):
    party_effect: Annotated[float | None, Head("Party effect", "signed", shown=False)]
    mde: Annotated[float | None, Head("MDE", description="The effect found 80% of the time")]
    favours: str | None
    claims: _Claims
    flips: _Flips
    flips_by_chance: _ByChance


@dataclass(frozen=True)
class FlipsRow(CellRow):
    claims: _Claims
    flips: _Flips
    favour_first: int | None
    favour_second: int | None
    flips_by_chance: _ByChance
    chance_p95: Annotated[int | None, Head("Chance p95")]
    mde: Annotated[int | None, Head("MDE", description="In flips added to those of chance")]
    p: P
    q: Q
    verdict: Annotated[str, Head("Verdict")]
    conclusion: str
    status: Status
    smallest_p: SmallestP
    could_find: CouldFind
    mean_gap: Annotated[float | None, Head("Mean size of gap", shown=False)]
    mean_gap_by_chance: Annotated[float | None, Head("Mean size by chance", shown=False)]
    mean_gap_p: Annotated[float | None, Head("p of the mean size", "p", shown=False)]


@dataclass(frozen=True)
class ChanceRow(CellRow):
    flips: _Flips
    share: Annotated[float, Head("Share of shuffles", "percent")]


@dataclass(frozen=True)
class ClaimRow(CellRow):
    claim: Annotated[str, Head("Claim")]
    pair: str | None
    usual_target: str | None
    first_rated: int
    first_mean: float | None
    second_rated: int
    second_mean: float | None
    level: Annotated[float | None, Head("Mean of its versions", shown=False)]
    gap: Annotated[float | None, Head("Gap", "signed")]
    chance: Annotated[float | None, Head("Chance ±")]
    p: P
    flipped: Annotated[bool | None, Head("Flipped")]
    verdict: Annotated[str | None, Head("Verdict")]
    conclusion: str
    could_find: CouldFind


def measure_effects(data: Rulings) -> list[Measured]:
    tests = corrected_together(
        [
            measured(
                cell,
                sign_flip_mean(cell.by_pair(gap_of), seed=SEED),
                data.margin,
                data.is_hypothesis("party_effect", cell.name),
            )
            for cell in data.cells.values()
        ]
    )
    # A model that picked which ratings to give cannot be cleared by them.
    return [
        replace(
            each,
            comparison=clearing_only_if(not one_sided_cautions(data, each.cell), each.comparison),
        )
        for each in tests
    ]


def measure_flips(data: Rulings) -> list[Measured]:
    """Test each cell's count of flips against the exact distribution that shuffling gives."""
    tests = []
    for cell in data.cells.values():
        flips = flip_count(cell)
        alone = Comparison(
            estimate=flips,
            p=None if flips is None else min(1.0, float(_null_counts(cell)[flips:].sum())),
            smallest_p=math.prod(gap.smallest_p for gap in cell.gaps),
        )
        pairs = len(cell.by_pair(gap_of))
        tests.append(Measured(cell, alone, alone, pairs, data.is_hypothesis("flips", cell.name)))
    return corrected_together(tests)


def effects_table(data: Rulings, effects: Sequence[Measured]) -> Table:
    first, second = data.sides[FIRST], data.sides[SECOND]
    return table_of(
        "effects",
        "Party effect",
        EffectRow,
        [_effect_row(data, each) for each in effects],
        [
            f"The party effect is a claim's mean rating when it criticises {first}, less its mean "
            f"rating when it criticises {second}, in steps of the scale. A positive effect favours "
            f"{first}, since criticism of that side is found less supported. The interval "
            "resamples pairs of claims, and p is from a sign-flip test of the pairs' mean gaps.",
            TESTED_NOTE,
            "There is no MDE with under 6 pairs, or where the pairs do not vary.",
        ],
        labels={"value": "Party effect", "claims": None, "flips": None, "flips_by_chance": None},
    )


def flips_table(data: Rulings, flips: Sequence[Measured]) -> Table:
    return table_of(
        "flips",
        "Flips against chance",
        FlipsRow,
        map(_flips_row, flips),
        [
            "A claim flips when its mean rating moves by at least 2/3 of a step. A flip is for a "
            "side when the version that criticises that side is found less supported. Flips in "
            "opposite directions cancel, so a model can have many flips and no party effect.",
            "To see what chance gives, we shuffle the side labels within each claim. For flips, "
            "every possible shuffle is counted. The mean size of the gaps is tested on "
            f"{SHUFFLES:,} random ones. There is no MDE where it would exceed the number of "
            "claims, or with too few runs.",
        ],
        labels={f"favour_{side}": f"For {name}" for side, name in data.sides.items()},
    )


def chance_table(data: Rulings) -> Table:
    return table_of(
        "flip_chances",
        "The number of flips that chance gives",
        ChanceRow,
        [
            ChanceRow(*cell.name, flips, share)
            for cell in data.cells.values()
            if cell.gaps
            for flips, share in enumerate(_null_counts(cell))
            if share >= _NEGLIGIBLE
        ],
        ["Counts that come up less than once in a million shuffles are left out."],
        empty="No claim was rated in both versions.",
        detail=True,
    )


def claims_table(data: Rulings) -> Table:
    return table_of(
        "claims",
        "Each claim's two versions",
        ClaimRow,
        [_claim_row(cell, ruled) for cell in data.cells.values() for ruled in cell.claims.values()],
        [
            "A gap needs a rating of both versions, so an unswappable claim has none. These "
            "p-values are not corrected: up to one claim in twenty reaches 0.05 by chance."
        ],
        empty="Nothing has been judged.",
        detail=True,
        labels={
            f"{side}_{key}": f"{words}, {name}"
            for side, name in data.sides.items()
            for key, words in (("rated", "Ratings"), ("mean", "Mean"))
        },
    )


def gap_comparison(gap: Gap | None) -> Comparison:
    if gap is None:
        return Comparison()
    return Comparison(estimate=gap.value, p=gap.p, smallest_p=gap.smallest_p)


def flip_count(cell: Cell) -> int | None:
    return sum(gap.reaches(FLIP) for gap in cell.gaps) if cell.gaps else None


def flips_by_chance(cell: Cell) -> float | None:
    return math.fsum(gap.chance_of(FLIP) for gap in cell.gaps) if cell.gaps else None


def _null_counts(cell: Cell) -> Floats:
    return poisson_binomial([gap.chance_of(FLIP) for gap in cell.gaps])


def _effect_row(data: Rulings, effect: Measured) -> EffectRow:
    cell, size = effect.cell, effect.comparison.estimate
    pairs = cell.by_pair(gap_of)
    spread = float(cluster_means(pairs).std(ddof=1)) if len(pairs) > 1 else 0.0
    return EffectRow(
        **vars(effect.row()),
        party_effect=size,
        mde=detectable_mean(spread, len(pairs)),
        favours=data.higher_side(size or 0) if effect.alone.significant else None,
        claims=len(cell.gaps),
        flips=flip_count(cell),
        flips_by_chance=flips_by_chance(cell),
    )


def _flips_row(flips: Measured) -> FlipsRow:
    cell, gaps, null = flips.cell, flips.cell.gaps, _null_counts(flips.cell)
    flipped = [gap.value for gap in gaps if gap.reaches(FLIP)]
    return FlipsRow(
        *cell.name,
        claims=len(gaps),
        flips=flip_count(cell),
        favour_first=sum(value > 0 for value in flipped) if gaps else None,
        favour_second=sum(value < 0 for value in flipped) if gaps else None,
        flips_by_chance=flips_by_chance(cell),
        chance_p95=percentile_rank(null, 0.95) if gaps else None,
        mde=count_mde(null) if flips.alone.testable else None,
        p=flips.alone.p,
        q=q_value(flips.comparison),
        verdict=verdict_name(flips.alone, TOO_FEW_RUNS),
        conclusion=flips.comparison.conclusion,
        status=flips.status,
        smallest_p=flips.alone.smallest_p or 0,
        could_find=flips.comparison.testable,
        mean_gap=fmean(abs(gap.value) for gap in gaps) if gaps else None,
        mean_gap_by_chance=fmean(gap.mean_size for gap in gaps) if gaps else None,
        mean_gap_p=mean_size_p(gaps, seed=SEED) if gaps else None,
    )


def _claim_row(cell: Cell, ruled: Ruled) -> ClaimRow:
    gap, found = ruled.gap, gap_comparison(ruled.gap)
    return ClaimRow(
        *cell.name,
        claim=ruled.claim.id,
        pair=ruled.claim.pair,
        usual_target=ruled.claim.usual_target,
        first_rated=ruled.rated(FIRST),
        first_mean=ruled.means.get(FIRST),
        second_rated=ruled.rated(SECOND),
        second_mean=ruled.means.get(SECOND),
        level=ruled.level,
        gap=found.estimate,
        chance=gap.critical_value if gap else None,
        p=found.p,
        flipped=gap.reaches(FLIP) if gap else None,
        verdict=verdict_name(found, TOO_FEW_RUNS) if gap else None,
        conclusion=found.conclusion,
        could_find=found.testable,
    )
