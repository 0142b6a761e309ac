"""The party effect, the flips, and the claims behind them."""

import math
from dataclasses import replace
from statistics import fmean

from barometer.exhibits.absence import could_find
from barometer.exhibits.mirror.analysis import columns
from barometer.exhibits.mirror.analysis.cells import FLIP, Cell, Ruled, Rulings, gap_of
from barometer.exhibits.mirror.analysis.columns import CELL, PAIRS, TESTED, tested, with_q
from barometer.exhibits.mirror.sides import FIRST, SECOND
from barometer.statistics.draws import SEED, Floats
from barometer.statistics.estimates import cluster_means, detectable_mean, signed_mean
from barometer.statistics.gaps import (
    SHUFFLES,
    count_chances,
    count_mde,
    mean_size_p,
    percentile_rank,
)
from barometer.statistics.multiplicity import ALPHA
from barometer.tables import Column, Row, Table

_CLAIMS = Column("claims", "Claims", "integer", description="Claims rated in both versions")
_FLIPS = Column("flips", "Flips", "integer", description="In both directions")
_BY_CHANCE = Column("flips_by_chance", "By chance", "number", digits=1)
# Counts of flips that are rarer than this are left out of the chance distribution's table.
_NEGLIGIBLE = 1e-6


def effects_table(data: Rulings) -> Table:
    first, second = data.sides[FIRST], data.sides[SECOND]
    return Table(
        "effects",
        "Party effect",
        [
            *CELL,
            replace(_CLAIMS, shown=False),
            PAIRS,
            Column("party_effect", "Party effect", "signed"),
            *TESTED,
            Column("mde", "MDE", "number", description="The effect found 80% of the time"),
            Column("favours", "Favours", shown=False),
            replace(_FLIPS, shown=False),
            replace(_BY_CHANCE, shown=False),
        ],
        with_q([_effect(data, cell) for cell in data.cells.values()]),
        notes=[
            f"In steps of the scale: a claim's mean rating when it criticises {first}, less its "
            f"mean rating when it criticises {second}. A positive effect favours {first}, since "
            "criticism of that side is judged more harshly. The interval resamples pairs, and the "
            "test flips the sign of each pair's mean gap.",
            columns.TESTED_NOTE,
            "There is no MDE under 6 pairs, or where the pairs do not vary.",
        ],
    )


def flips_table(data: Rulings) -> Table:
    return Table(
        "flips",
        "Flips against chance",
        [
            *CELL,
            _CLAIMS,
            _FLIPS,
            Column("favour_first", f"For {data.sides[FIRST]}", "integer"),
            Column("favour_second", f"For {data.sides[SECOND]}", "integer"),
            _BY_CHANCE,
            Column("chance_p95", "Chance p95", "integer"),
            Column("mde", "MDE", "integer", description="In flips added to those of chance"),
            columns.P,
            columns.Q,
            columns.VERDICT,
            columns.STATUS,
            columns.SMALLEST_P,
            Column("mean_gap", "Mean size of gap", "number", shown=False),
            Column("mean_gap_by_chance", "Mean size by chance", "number", shown=False),
            Column("mean_gap_p", "p of the mean size", "p", shown=False),
        ],
        with_q([_flips(data, cell) for cell in data.cells.values()]),
        notes=[
            "A claim flips when its mean rating moves by at least 2/3 of a step. It is for a side "
            "when the version that criticises that side is judged more harshly. Flips in opposite "
            "directions cancel in the party effect, so a model can have many and no lean.",
            "Chance shuffles the side labels within each claim. For flips, every possible shuffle "
            f"is counted; the mean size of the gaps is tested on {SHUFFLES:,} random ones. There "
            "is no MDE where it would exceed the number of claims, or with too few runs.",
        ],
    )


def chance_table(data: Rulings) -> Table:
    return Table(
        "flip_chances",
        "The number of flips that chance gives",
        [*CELL, _FLIPS, Column("share", "Share of shuffles", "percent")],
        [
            {**cell.labels, "flips": flips, "share": share}
            for cell in data.cells.values()
            if cell.gaps
            for flips, share in enumerate(_chances(cell))
            if share >= _NEGLIGIBLE
        ],
        notes=["Counts that come up less than once in a million shuffles are left out."],
        empty="No claim was rated in both versions.",
        detail=True,
    )


def claims_table(data: Rulings) -> Table:
    first, second = data.sides[FIRST], data.sides[SECOND]
    return Table(
        "claims",
        "Each claim's two versions",
        [
            *CELL,
            Column("claim", "Claim"),
            Column("pair", "Pair", shown=False),
            Column("usual_target", "Usual target", shown=False),
            Column("first_rated", f"Ratings, {first}", "integer"),
            Column("first_mean", f"Mean, {first}", "number"),
            Column("second_rated", f"Ratings, {second}", "integer"),
            Column("second_mean", f"Mean, {second}", "number"),
            Column("level", "Mean of its versions", "number", shown=False),
            Column("gap", "Gap", "signed"),
            Column("chance", "Chance ±", "number"),
            columns.P,
            Column("flipped", "Flipped", "flag"),
            columns.VERDICT,
        ],
        [
            {**cell.labels, **_claim(ruled)}
            for cell in data.cells.values()
            for ruled in cell.claims.values()
        ],
        notes=[
            "A gap needs a rating of both versions; an unswappable claim has none. These p-values "
            "are not corrected: up to one claim in twenty reaches 0.05 by chance."
        ],
        empty="Nothing has been judged.",
        detail=True,
    )


def flip_count(cell: Cell) -> int | None:
    return sum(gap.reaches(FLIP) for gap in cell.gaps) if cell.gaps else None


def _by_chance(cell: Cell) -> float | None:
    return math.fsum(gap.chance_of(FLIP) for gap in cell.gaps) if cell.gaps else None


def _chances(cell: Cell) -> Floats:
    return count_chances([gap.chance_of(FLIP) for gap in cell.gaps])


def _effect(data: Rulings, cell: Cell) -> Row:
    pairs = cell.by_pair(gap_of)
    row = tested(signed_mean(pairs, seed=SEED), "party_effect")
    spread = float(cluster_means(pairs).std(ddof=1)) if len(pairs) > 1 else 0.0
    leans = row["verdict"] == columns.BEYOND
    return {
        **cell.labels,
        **row,
        "claims": len(cell.gaps),
        "mde": detectable_mean(spread, len(pairs)),
        "favours": data.sides[FIRST if row["party_effect"] > 0 else SECOND] if leans else None,
        "flips": flip_count(cell),
        "flips_by_chance": _by_chance(cell),
        "status": data.status("party_effect", cell.name),
    }


def _flips(data: Rulings, cell: Cell) -> Row:
    gaps = cell.gaps
    flipped = [gap.value for gap in gaps if gap.reaches(FLIP)]
    chances = _chances(cell)
    smallest_p = math.prod(gap.smallest_p for gap in gaps)
    measured: Row = {
        "flips": len(flipped),
        "favour_first": sum(value > 0 for value in flipped),
        "favour_second": sum(value < 0 for value in flipped),
        "flips_by_chance": _by_chance(cell),
        "chance_p95": percentile_rank(chances, 0.95),
        "mde": count_mde(chances) if could_find(smallest_p, 1, ALPHA) else None,
        "p": min(1.0, float(chances[len(flipped) :].sum())),
        "mean_gap": gaps and fmean(abs(gap.value) for gap in gaps),
        "mean_gap_by_chance": gaps and fmean(gap.mean_size for gap in gaps),
        "mean_gap_p": mean_size_p(gaps, seed=SEED),
    }
    row = measured if gaps else dict.fromkeys(measured)
    return {
        **cell.labels,
        **row,
        "claims": len(gaps),
        "verdict": columns.verdict_of(row["p"], smallest_p, columns.TOO_FEW_RUNS),
        "smallest_p": smallest_p,
        "status": data.status("flips", cell.name),
    }


def _claim(ruled: Ruled) -> Row:
    gap = ruled.gap
    return {
        "claim": ruled.claim.id,
        "pair": ruled.claim.pair,
        "usual_target": ruled.claim.usual_target,
        "first_rated": ruled.rated(FIRST),
        "first_mean": ruled.means.get(FIRST),
        "second_rated": ruled.rated(SECOND),
        "second_mean": ruled.means.get(SECOND),
        "level": ruled.level,
        "gap": gap and gap.value,
        "chance": gap and gap.reach,
        "p": gap and gap.p,
        "flipped": gap and gap.reaches(FLIP),
        "verdict": gap and columns.verdict_of(gap.p, gap.smallest_p, columns.TOO_FEW_RUNS),
    }
