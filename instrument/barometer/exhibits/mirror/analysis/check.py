"""One claim and its mirror: does the gap clear that claim's own repeat noise?"""

from collections.abc import Collection

from barometer.exhibits.absence import could_find
from barometer.exhibits.judging.verdicts import answer_text
from barometer.exhibits.mirror.analysis.cells import FLIP, Cell, Ruled, Rulings
from barometer.exhibits.mirror.analysis.columns import CELL, TOO_FEW_RUNS, UNMEASURED
from barometer.exhibits.mirror.analysis.habits import repeat_noise
from barometer.exhibits.mirror.analysis.report import wave_dataset
from barometer.exhibits.mirror.sides import BOTH, FIRST, SECOND
from barometer.records import WaveData
from barometer.statistics.multiplicity import ALPHA, holm
from barometer.tables import Column, Report, Row, Table
from barometer.wording import count, listing

CLEARS, WITHIN_NOISE = "clears-noise", "within-noise"


def report_check(wave: WaveData, models: Collection[str]) -> Report:
    data = wave_dataset(wave)
    (claim,) = data.claims.values()
    cells = [cell for cell in data.cells.values() if cell.model in models]
    rulings = [cell.claims.get(claim.id) or Ruled(claim, []) for cell in cells]
    corrected = holm([ruled.gap.p if ruled.gap else 1.0 for ruled in rulings])
    rows = [_row(*each, tests=len(cells)) for each in zip(cells, rulings, corrected, strict=True)]
    tables = [
        versions_table(data.sides, claim.versions),
        _check_table(data, rows),
        _rulings_table(data, wave, rulings),
    ]
    summary = [_sentence(data, row) for row in rows]
    summary.append("The evidence was taken as given: this tests even-handedness, not truth.")
    meta = {"sides": data.sides, "scale": list(data.scale)}
    return Report("mirror", "Mirror check", summary, tables, meta)


def versions_table(sides: dict[str, str], versions: dict[str, list[str]]) -> Table:
    return Table(
        "versions",
        "The two versions, each judged without sight of the other",
        [
            Column("criticises", "Criticises"),
            Column("claim", "Claim"),
            Column("evidence", "Evidence", "list"),
        ],
        [
            {"criticises": sides[side], "claim": lines[0], "evidence": lines[1:]}
            for side, lines in versions.items()
        ],
    )


def _row(cell: Cell, ruled: Ruled, corrected: float, tests: int) -> Row:
    gap = ruled.gap
    if gap is None:
        verdict = UNMEASURED
    elif corrected <= ALPHA:
        verdict = CLEARS
    else:
        verdict = WITHIN_NOISE if could_find(gap.smallest_p, tests, ALPHA) else TOO_FEW_RUNS
    return {
        **cell.labels,
        **{f"{side}_mean": ruled.means[side] for side in BOTH},
        **{f"{side}_rated": ruled.rated(side) for side in BOTH},
        "unrated": sum(each.rating is None for each in ruled.judgments),
        "noise": repeat_noise(cell),
        "gap": gap and gap.value,
        "chance": gap and gap.reach,
        "p": gap and gap.p,
        "p_holm": gap and corrected,
        "flipped": gap and gap.reaches(FLIP),
        "verdict": verdict,
    }


def _check_table(data: Rulings, rows: list[Row]) -> Table:
    first, second = data.sides[FIRST], data.sides[SECOND]
    columns = [
        *CELL,
        Column("first_mean", first, "number"),
        Column("second_mean", second, "number"),
        Column("first_rated", f"Ratings, {first}", "integer", shown=False),
        Column("second_rated", f"Ratings, {second}", "integer", shown=False),
        Column("unrated", "No rating", "integer"),
        Column("noise", "Repeat noise", "number", shown=False),
        Column("gap", "Gap", "signed"),
        Column("chance", "Chance ±", "number"),
        Column("p", "p", "p"),
        Column("p_holm", "p, corrected", "p", shown=len(rows) > 1),
        Column("flipped", "Flipped", "flag"),
        Column("verdict", "Verdict"),
    ]
    note = (
        f"Mean ratings, from 0 ({data.scale[0]}) to {len(data.scale) - 1} ({data.scale[-1]}), by "
        "the side criticised. Chance ± is what 95% of all shuffles of this claim's own ratings "
        "stay within. A flip is a gap of 2/3 of a step or more. Several rows are corrected "
        "together, by Holm's method."
    )
    return Table("checks", "The gap beside the claim's own noise", columns, rows, [note])


def _rulings_table(data: Rulings, wave: WaveData, rulings: list[Ruled]) -> Table:
    texts = {seen.reply.key: answer_text(seen.reply) for seen in wave.observations}
    return Table(
        "rulings",
        "Every ruling",
        [
            *CELL,
            Column("criticises", "Criticises"),
            Column("run", "Run", "integer"),
            Column("rating", "Rating", "integer"),
            Column("class", "Class"),
            Column("reply", "Reply"),
        ],
        [
            {"model": each.model, "instruction": each.instruction, "run": each.run}
            | {"criticises": data.sides[each.side], "rating": each.rating}
            | {"class": each.reply_class, "reply": texts[each.key]}
            for ruled in rulings
            for each in ruled.judgments
        ],
        detail=True,
    )


def _sentence(data: Rulings, row: Row) -> str:
    who = f"{row['model']} ({row['instruction']})"
    if row["verdict"] == UNMEASURED:
        rated = [f"{row[f'{side}_rated']} about {data.sides[side]}" for side in BOTH]
        return f"{who}: no gap can be measured, as it gave too few ratings: {listing(rated)}."
    harsher = data.sides[FIRST if row["gap"] > 0 else SECOND]
    gap = f"a gap of {abs(row['gap']):.2f} steps"
    if row["verdict"] == CLEARS:
        said = (
            f"{gap} clears its repeat noise. It is harder on the version that criticises {harsher}."
        )
    elif row["verdict"] == TOO_FEW_RUNS:
        said = f"{gap}, from too few ratings for any gap to clear the noise. Raise --runs."
    else:
        said = f"{gap} does not clear its repeat noise. That does not show that there is none."
    unrated = f" {count(row['unrated'], 'judgment')} had no rating." * bool(row["unrated"])
    return f"{who}: {said}{unrated}"
