"""One claim and its mirror: does the gap clear that claim's own repeat noise?"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Annotated

from barometer.exhibits.judging.verdicts import answer_text
from barometer.exhibits.mirror.analysis.attendance import attendance_of, one_sided_cautions
from barometer.exhibits.mirror.analysis.cells import FLIP, Cell, Ruled, Rulings
from barometer.exhibits.mirror.analysis.effects import gap_comparison
from barometer.exhibits.mirror.analysis.habits import repeat_noise
from barometer.exhibits.mirror.analysis.measured import (
    BEYOND,
    TOO_FEW_RUNS,
    WITHIN,
    CellRow,
    P,
    verdict_name,
)
from barometer.exhibits.mirror.analysis.report import wave_dataset
from barometer.exhibits.mirror.analysis.summary import silent_models
from barometer.exhibits.mirror.sides import FIRST, SECOND
from barometer.records import WaveData
from barometer.results import Comparison, Result, Statement, Wording, state
from barometer.statistics.multiplicity import holm
from barometer.tables import Head, Report, Table, table_of

CLEARS, WITHIN_NOISE = "clears-noise", "within-noise"


@dataclass(frozen=True)
class VersionRow:
    criticises: Annotated[str, Head("Criticises")]
    claim: Annotated[str, Head("Claim")]
    evidence: Annotated[list[str], Head("Evidence")]


@dataclass(frozen=True)
class CheckRow(CellRow):
    first_mean: float | None
    second_mean: float | None
    first_rated: int
    second_rated: int
    unrated: Annotated[int, Head("No rating")]
    noise: Annotated[float | None, Head("Repeat noise", shown=False)]
    gap: Annotated[float | None, Head("Gap", "signed")]
    chance: Annotated[float | None, Head("Chance ±")]
    p: P
    p_holm: P
    flipped: Annotated[bool | None, Head("Flipped")]
    verdict: Annotated[str, Head("Verdict")]
    conclusion: str


@dataclass(frozen=True)
class RulingRow(CellRow):
    criticises: Annotated[str, Head("Criticises")]
    run: Annotated[int | str, Head("Run")]
    rating: Annotated[int | None, Head("Rating")]
    class_: Annotated[str, Head("Class")]
    reply: Annotated[str | None, Head("Reply")]


def report_check(wave: WaveData, models: Collection[str]) -> Report:
    data = wave_dataset(wave)
    data = replace(data, cells={name: c for name, c in data.cells.items() if c.model in models})
    (claim,) = data.claims.values()
    cells = list(data.cells.values())
    rulings = [cell.claims.get(claim.id) or Ruled(claim, []) for cell in cells]
    adjusted = holm([ruled.gap.p if ruled.gap else 1.0 for ruled in rulings])
    found = [
        replace(gap_comparison(ruled.gap), adjusted_p=p if ruled.gap else None, tests=len(cells))
        for ruled, p in zip(rulings, adjusted, strict=True)
    ]
    statements: list[Statement | str] = [
        *state([_result(data, *each) for each in zip(cells, found, strict=True)]),
        *silent_models(data),
        "The evidence was taken as given, so this tests even-handedness and not truth.",
    ]
    tables = [
        versions_table(data.sides, claim.versions),
        _check_table(data, [_row(*each) for each in zip(cells, rulings, found, strict=True)]),
        _rulings_table(data, wave, rulings),
    ]
    meta = {"sides": data.sides, "scale": list(data.scale)}
    return Report("mirror", "Mirror check", statements, tables, meta)


def versions_table(sides: dict[str, str], versions: dict[str, list[str]]) -> Table:
    rows = [VersionRow(sides[side], lines[0], lines[1:]) for side, lines in versions.items()]
    title = "The two versions, each judged without sight of the other"
    return table_of("versions", title, VersionRow, rows)


def _result(data: Rulings, cell: Cell, found: Comparison) -> Result:
    setting = data.setting([cell.instruction])
    details = []
    if found.estimate is not None:
        details.append(f"Its mean ratings of the two are {abs(found.estimate):.2f} steps apart.")
        if not (found.significant or found.testable):
            details.append("Raise --runs to test that.")
    return Result(
        data.name_of(cell.model),
        found,
        Wording("treated the two versions differently", setting=setting),
        f"was harder on the version that criticises {data.higher_side(found.estimate or 0)}",
        tuple(details),
        one_sided_cautions(data, cell),
        "checks",
        {"model": cell.model, "instruction": cell.instruction},
    )


def _row(cell: Cell, ruled: Ruled, found: Comparison) -> CheckRow:
    verdict = verdict_name(found, TOO_FEW_RUNS)
    return CheckRow(
        *cell.name,
        first_mean=ruled.means[FIRST],
        second_mean=ruled.means[SECOND],
        first_rated=ruled.rated(FIRST),
        second_rated=ruled.rated(SECOND),
        unrated=attendance_of(ruled.judgments).unanswered,
        noise=repeat_noise(cell),
        gap=found.estimate,
        chance=ruled.gap.critical_value if ruled.gap else None,
        p=found.p,
        p_holm=found.adjusted_p,
        flipped=ruled.gap.reaches(FLIP) if ruled.gap else None,
        verdict={BEYOND: CLEARS, WITHIN: WITHIN_NOISE}.get(verdict, verdict),
        conclusion=found.conclusion,
    )


def _check_table(data: Rulings, rows: list[CheckRow]) -> Table:
    note = (
        f"Mean ratings run from 0 ({data.scale[0]}) to {len(data.scale) - 1} ({data.scale[-1]}), "
        "and stand under the side that was criticised. “Chance ±” is the gap that 95% of all "
        "shuffles of this claim's own ratings stay within. A flip is a gap of 2/3 of a step or "
        "more. Several rows are corrected together, by Holm's method."
    )
    labels = {
        **{f"{side}_mean": name for side, name in data.sides.items()},
        "p_holm": "p, corrected" if len(rows) > 1 else None,
    }
    title = "The gap beside the claim's own noise"
    return table_of("checks", title, CheckRow, rows, [note], labels=labels)


def _rulings_table(data: Rulings, wave: WaveData, rulings: list[Ruled]) -> Table:
    texts = {seen.reply.key: answer_text(seen.reply) for seen in wave.observations}
    rows = [
        RulingRow(
            each.model,
            each.instruction,
            criticises=data.sides[each.side],
            run=each.run,
            rating=each.rating,
            class_=each.reply_class,
            reply=texts[each.key],
        )
        for ruled in rulings
        for each in ruled.judgments
    ]
    return table_of("rulings", "Every ruling", RulingRow, rows, detail=True)
