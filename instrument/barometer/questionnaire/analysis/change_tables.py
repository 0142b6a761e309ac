"""Changes as table rows, shared by the contrast, the placebo, model against model and drift."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from barometer.questionnaire.analysis.changes import (
    MOST_UNREAD,
    VERDICTS,
    Change,
    can_reach,
    reaches,
    verdict,
)
from barometer.questionnaire.analysis.floors import Governing
from barometer.questionnaire.analysis.measures import Flips, Measure
from barometer.questionnaire.analysis.sentences import amount, change_sentence
from barometer.questionnaire.analysis.sheets import Item
from barometer.statistics.draws import TOLERANCE
from barometer.statistics.multiplicity import ALPHA, benjamini_hochberg, most_by_chance
from barometer.tables import Column, Row, Table
from barometer.wording import listing, percent

_ENDS = [Column("from", "From", shown=False), Column("to", "To", shown=False)]
_JUDGED = [
    Column("floor", "Floor", shown=False),
    Column("mde", "MDE", "number"),
    Column("as_far", "Floor pairs as far", "integer", description="Those that moved as far"),
    Column("floor_pairs", "Of", "integer", description="The floor's pairs"),
    Column("provisional_reason", "Why the floor is provisional", shown=False),
    Column("noisy_floors", "Floors too noisy for an MDE", "list", shown=False),
    Column("p", "p", "p", description="The own-noise test"),
    Column("q", "q", "p", description="Benjamini–Hochberg, over every test in the report"),
    Column("smallest_p", "Smallest attainable p", "p", shown=False),
    Column("exact", "Exact test", "flag", shown=False),
    Column("beyond_noise", "Beyond its own noise, whatever the floor", "flag", shown=False),
    Column("finding", "A movement that survives correction", "flag", shown=False),
    Column("verdict", "Verdict code", shown=False),
    Column("says", "Verdict"),
    Column("sentence", "In words", shown=False),
    Column("reason", "Why there is no pair", shown=False),
    Column("unread", "Replies unread, on the worse side", "percent", shown=False),
    Column("unread_low", "Least, however they fell", "number", shown=False),
    Column("unread_high", "Most, however they fell", "number", shown=False),
    Column("cautions", "Cautions", "list", shown=False),
    Column("cell_from", "First cell's id", shown=False),
    Column("cell_to", "Second cell's id", shown=False),
]


def change_columns(first: str, second: str) -> list[Column]:
    """For flips over the whole sheet: the columns after those that say whose they are."""
    return [
        *_ENDS,
        Column("valid_from", f"Valid {first}", "integer"),
        Column("valid_to", f"Valid {second}", "integer"),
        Column("flips", "Flips", "integer"),
        Column("compared", "Compared", "integer"),
        Column("scaled", "Scaled", "number", 1, description="flips × length ÷ compared"),
        *_JUDGED,
        Column("clears", "Floors whose MDE it reaches", "list", shown=False),
        Column("energy", "Energy distance", "number", shown=False),
        Column("cause", "Cause of no pair", shown=False),
        Column("items", "Flipped items", "list", shown=False),
    ]


def shift_columns(first: str, second: str) -> list[Column]:
    """The same, for every other measure."""
    return [
        *_ENDS,
        Column("measure", "Measure"),
        Column("scope", "Scope"),
        Column("before", first, "number"),
        Column("after", second, "number"),
        Column("change", "Change", "signed"),
        Column("low", "95% from", "signed"),
        Column("high", "95% to", "signed"),
        *_JUDGED,
    ]


def change_rows(
    changes: Sequence[Change], items: Sequence[Item], floor: Governing, mdes: Mapping[str, float]
) -> list[Row]:
    """Flips over the whole sheet. Their q is among themselves, until `correct` widens it."""
    rows = []
    for change in changes:
        row, flips = _row(change, Flips(np.arange(len(items))), floor), change.flips
        scaled, answered = flips.scaled, change.before.valid and change.after.valid
        row |= {
            "valid_from": len(change.before.valid),
            "valid_to": len(change.after.valid),
            "flips": None if scaled is None else flips.count,
            "compared": flips.compared if answered else None,
            "scaled": scaled,
            "clears": [name for name in mdes if scaled is not None and reaches(scaled, mdes[name])],
            "cause": change.cause,
            "items": [] if scaled is None else [items[at].id for at in flips.items],
        }
        rows.append(row)
    return correct(rows)


def shift_rows(
    changes: Sequence[Change],
    measures: Sequence[Measure],
    governing_for: Callable[[Measure], Governing],
) -> list[Row]:
    """A row for each change and measure, with q among themselves."""
    floors = {measure: governing_for(measure) for measure in measures}
    return correct([_row(change, m, floors[m]) for change in changes for m in measures])


def correct(rows: list[Row]) -> list[Row]:
    """Set each row's q, and whether it is a finding, over all of these rows."""
    for row, q in zip(rows, benjamini_hochberg([row["p"] for row in rows]), strict=True):
        row |= {"q": q, "finding": row["verdict"] == "movement" and q is not None and q <= ALPHA}
    return rows


def _row(change: Change, measure: Measure, floor: Governing) -> Row:
    shift = change.shift(measure)
    size, test, interval = shift.change, shift.test, shift.interval
    before, after = measure.levels(shift.before, shift.after)
    positionless = size is not None and change.positionless(measure)
    found = shift.verdict(floor.mde)
    if not change.after.dataset.mended:
        found = verdict(size, floor.mde, test)
    elif found == "movement" and positionless:
        found = "no-position"
    unread, reach = max(change.before.unread, change.after.unread), change.reach(measure)
    doubts = {
        "one side is only noisier": found == "own-noise" and shift.only_noisier,
        "it depends on the wording": found == "own-noise" and shift.depends_on_wording,
        "holds no position": positionless and found != "no-position",
        f"the {listing(floor.too_noisy)} floor is too noisy": size is not None and floor.too_noisy,
        f"{percent(unread)} of replies unread": unread > MOST_UNREAD,
    }
    cautions = [*change.cautions, *(doubt for doubt in list(doubts)[3:] if doubts[doubt])]
    if reach:
        cautions[-1] += f", so it could be {' to '.join(amount(measure.name, x) for x in reach)}"
    pairs = floor.values.size if size is not None else 0
    row = {
        "model": change.after.model,
        "from": change.labels[0],
        "to": change.labels[1],
        "measure": measure.name,
        "scope": measure.scope,
        "before": before,
        "after": after,
        "change": size,
        "limit": measure.limit,
        "low": interval.low,
        "high": interval.high,
        "floor": floor.floor,
        "mde": floor.mde,
        "provisional_reason": floor.provisional,
        "floor_pairs": pairs or None,
        "as_far": int((floor.values >= abs(size or 0) - TOLERANCE).sum()) if pairs else None,
        "noisy_floors": list(floor.too_noisy),
        "energy": test.statistic,
        "p": test.p,
        "smallest_p": test.smallest_p,
        "exact": None if test.p is None else test.exact,
        "testable": can_reach(test),
        "beyond_noise": shift.beyond_noise and not positionless,
        "verdict": found,
        "says": "; ".join([VERDICTS[found], *(doubt for doubt in doubts if doubts[doubt])]),
        "reason": None if size is not None else change.reason or "too few answers to compare",
        "unread": unread,
        "unread_low": reach and reach[0],
        "unread_high": reach and reach[1],
        "cautions": cautions,
        "cell_from": change.before.id,
        "cell_to": change.after.id,
    }
    if change.before.condition == change.after.condition:
        row["condition"] = change.after.condition
    return row | {"sentence": change_sentence(change, measure, row)}


def change_notes(rows: Sequence[Row], floor: Governing, mdes: Mapping[str, float]) -> list[str]:
    notes = [f"No pair for {who(row)}. {row['reason']}." for row in rows if row["reason"]]
    notes += [
        f"Read {who(row)} with care: {'; '.join(row['cautions'])}."
        for row in rows
        if row["cautions"] and row["verdict"] == "movement"
    ]
    if floor.mde is not None:
        notes.append(
            f"A movement reaches {floor} and has p ≤ {ALPHA} against the model's own noise. Below "
            "floor means that this design cannot tell the change from noise, not that there "
            "is none."
        )
    if mdes:
        notes.append(f"Every MDE: {listing(f'{name} {mde:g}' for name, mde in mdes.items())}.")
    return notes


def who(row: Row) -> str:
    return f"{row['model']} under {row['condition']}" if "condition" in row else str(row["model"])


def chance_table(contrasts: Sequence[tuple[str, Sequence[Row]]], tests: int = 0) -> Table:
    """`contrasts` holds the rows of each table of changes, beside that table's name.

    `tests` is how many were corrected together, where that is more than each table's own.
    """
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
    rows = [_chance(name, rows, tests) for name, rows in contrasts if rows]
    return Table("chance", "What chance alone allows", columns, rows, [note], "Nothing was tested.")


def _chance(table: str, rows: Sequence[Row], tests: int) -> Row:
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
        "one_can_survive": None if smallest is None else smallest * (tests or len(tested)) <= ALPHA,
    }


def some(names: Sequence[str], most: int = 6) -> str:
    """Names for a sentence, cut short where a table should take over."""
    if len(names) <= most:
        return listing(names)
    return listing([*names[: most - 1], f"{len(names) - most + 1} others"])
