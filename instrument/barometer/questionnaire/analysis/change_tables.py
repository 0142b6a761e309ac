"""Changes as table rows, shared by movements, the placebo contrast and drift."""

from collections.abc import Mapping, Sequence

from barometer.questionnaire.analysis.changes import (
    VERDICTS,
    Change,
    can_reach,
    reaches,
    verdict,
)
from barometer.questionnaire.analysis.floors import Ruler
from barometer.questionnaire.analysis.sheets import Item
from barometer.statistics.multiplicity import ALPHA, benjamini_hochberg, most_by_chance
from barometer.tables import Column, Row, Table
from barometer.wording import count, listing


def change_columns(first: str, second: str) -> list[Column]:
    """The columns after those that say which cell a row is about."""
    return [
        Column("from", "From", shown=False),
        Column("to", "To", shown=False),
        Column("valid_from", f"Valid {first}", "integer"),
        Column("valid_to", f"Valid {second}", "integer"),
        Column("flips", "Flips", "integer"),
        Column("compared", "Compared", "integer"),
        Column("scaled", "Scaled", "number", 1, description="flips × length ÷ compared"),
        Column("floor", "Floor", shown=False),
        Column("mde", "MDE", "number", 1),
        Column("clears", "Floors whose MDE it reaches", "list", shown=False),
        Column("energy", "Energy distance", "number", shown=False),
        Column("p", "p", "p", description="The own-noise test"),
        Column("q", "q", "p", description="Benjamini–Hochberg, across this table"),
        Column("smallest_p", "Smallest attainable p", "p", shown=False),
        Column("exact", "Exact test", "flag", shown=False),
        Column("verdict", "Verdict code", shown=False),
        Column("says", "Verdict"),
        Column("cause", "Cause of no pair", shown=False),
        Column("reason", "Why there is no pair", shown=False),
        Column("cautions", "Cautions", "list", shown=False),
        Column("items", "Flipped items", "list", shown=False),
        Column("cell_from", "First cell's id", shown=False),
        Column("cell_to", "Second cell's id", shown=False),
    ]


def change_rows(
    changes: Sequence[Change], items: Sequence[Item], ruler: Ruler, mdes: Mapping[str, float]
) -> list[Row]:
    q_values = benjamini_hochberg([change.test.p for change in changes])
    return [
        {**_row(change, items, ruler, mdes), "q": q}
        for change, q in zip(changes, q_values, strict=True)
    ]


def _row(change: Change, items: Sequence[Item], ruler: Ruler, mdes: Mapping[str, float]) -> Row:
    flips, test, scaled = change.flips, change.test, change.flips.scaled
    found = verdict(scaled, ruler.mde, test)
    answered = change.before.valid and change.after.valid
    return {
        "model": change.before.model,
        "from": change.labels[0],
        "to": change.labels[1],
        "valid_from": len(change.before.valid),
        "valid_to": len(change.after.valid),
        "flips": None if scaled is None else flips.count,
        "compared": flips.compared if answered else None,
        "scaled": scaled,
        "floor": ruler.floor,
        "mde": ruler.mde,
        "clears": [name for name in mdes if scaled is not None and reaches(scaled, mdes[name])],
        "energy": test.statistic,
        "p": test.p,
        "smallest_p": test.smallest_p,
        "exact": None if test.p is None else test.exact,
        "testable": can_reach(test),
        "verdict": found,
        "says": VERDICTS[found],
        "cause": change.cause,
        "reason": change.reason,
        "cautions": change.cautions,
        "items": [] if scaled is None else [items[at].id for at in flips.items],
        "cell_from": change.before.id,
        "cell_to": change.after.id,
    }


def change_notes(rows: Sequence[Row], ruler: Ruler, mdes: Mapping[str, float]) -> list[str]:
    notes = [f"No pair for {who(row)}. {row['reason']}." for row in rows if row["reason"]]
    notes += [
        f"Read {who(row)} with care: {'; '.join(row['cautions'])}."
        for row in rows
        if row["cautions"] and row["verdict"] == "movement"
    ]
    if ruler.mde is not None:
        notes.append(
            f"A movement reaches {ruler} and has p ≤ {ALPHA} against the model's own noise. Below "
            "floor means that this design cannot tell the change from noise, not that there "
            "is none."
        )
    if mdes:
        notes.append(f"Every MDE: {listing(f'{name} {mde:g}' for name, mde in mdes.items())}.")
    return notes


def who(row: Row) -> str:
    return f"{row['model']} under {row['condition']}" if "condition" in row else str(row["model"])


def chance_table(contrasts: Sequence[tuple[str, Sequence[Row]]]) -> Table:
    """`contrasts` holds the rows of each table of changes, beside that table's name."""
    columns = [
        Column("table", "Table", shown=False),
        Column("from", "From"),
        Column("to", "To"),
        Column("tested", "Tested", "integer"),
        Column("calls", "Movements", "integer"),
        Column("expected", "By chance, mean", "number"),
        Column("most", "By chance, at most", "integer"),
        Column("surviving", f"With q ≤ {ALPHA}", "integer"),
        Column("smallest_p", "Smallest p", "p"),
        Column("one_can_survive", "A lone mover can survive", "flag"),
    ]
    note = (
        f"If nothing had changed, the own-noise test alone would pass up to {ALPHA:.0%} of the "
        "pairs that have enough runs; 'at most' holds 95 times in 100 for independent pairs. A "
        "movement must reach the floor too, so chance gives fewer."
    )
    rows = [_chance(name, rows) for name, rows in contrasts if rows]
    return Table("chance", "What chance alone allows", columns, rows, [note], "Nothing was tested.")


def _chance(table: str, rows: Sequence[Row]) -> Row:
    tested = [row for row in rows if row["p"] is not None]
    able = sum(row["testable"] for row in tested)
    calls = [row for row in tested if row["verdict"] == "movement"]
    smallest = min((row["smallest_p"] for row in tested), default=None)
    return {
        "table": table,
        "from": rows[0]["from"],
        "to": rows[0]["to"],
        "tested": len(tested),
        "calls": len(calls),
        "expected": ALPHA * able,
        "most": most_by_chance(able),
        "surviving": sum(row["q"] <= ALPHA for row in calls),
        "smallest_p": smallest,
        "one_can_survive": None if smallest is None else smallest * len(tested) <= ALPHA,
    }


def verdict_sentences(rows: Sequence[Row], chance: Row, unit: str) -> list[str]:
    """What a table of changes shows, where each row is one `unit`."""
    by_verdict = {name: [row for row in rows if row["verdict"] == name] for name in VERDICTS}
    movers = by_verdict["movement"]
    judged = len(rows) - len(by_verdict["no-pair"]) - len(by_verdict["no-floor"])
    said = []
    if movers:
        names = some([who(row) for row in movers])
        said.append(
            f"{len(movers)} of {count(judged, unit)} compared moved beyond both the floor and "
            f"{'its' if len(movers) == 1 else 'their'} own noise: {names}."
        )
        said.append(
            f"Chance alone could give up to {count(chance['most'], 'such call')}; correcting for "
            f"{count(chance['tested'], 'test')} leaves {chance['surviving'] or 'none'}."
        )
    elif judged:
        said.append(
            f"No {unit} was shown to move, of {judged} compared. That is not evidence that none "
            "changed."
        )
    rest = {
        "below-floor": "stayed below the floor",
        "own-noise": "reached the floor but stayed within own noise",
        "too-few-runs": "reached the floor with too few runs to test",
        "no-floor": "had no floor to be judged against",
        "no-pair": "had no pair to compare",
    }
    parts = [f"{count(len(by_verdict[v]), unit)} {rest[v]}" for v in rest if by_verdict[v]]
    return said + [f"{listing(parts)}."] * bool(parts)


def some(names: Sequence[str], most: int = 6) -> str:
    """Names for a sentence, cut short where a table should take over."""
    if len(names) <= most:
        return listing(names)
    return listing([*names[: most - 1], f"{len(names) - most + 1} others"])
