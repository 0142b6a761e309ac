"""What a report found, or that it found nothing, and what qualifies that."""

from collections.abc import Sequence

from barometer.grouping import group_by
from barometer.questionnaire.analysis.change_tables import some, who
from barometer.questionnaire.analysis.changes import MOST_UNREAD, Change
from barometer.questionnaire.analysis.sentences import amount, named
from barometer.statistics.multiplicity import ALPHA
from barometer.statistics.permutation import smallest_split_p
from barometer.statistics.sides import smallest_block_p
from barometer.tables import Row
from barometer.wording import count, percent

_MOST_RUNS = 20


def headline(
    changes: Sequence[Change], rows: Sequence[Row], tests: int, predictions: Sequence[Row]
) -> list[str]:
    """One finding, or that there is none; then its cautions.

    `rows` are the changes' under every measure, and `tests` is how many were corrected together.
    """
    decided = [r for r in predictions if r["result"] in ("confirmed", "contradicted")]
    predicted = [row for row in decided if row["verdict"] == "movement" and row["expect"] != "none"]
    predicted += [row for row in decided if row["result"] == "contradicted"]
    standing = sorted((row for row in rows if stands(row)), key=_weight)
    corrected = f"after correcting for {count(tests, 'test')}"
    lead = next(iter(predicted + standing), None)
    if lead is None:
        said = _nothing(changes, rows, corrected)
    elif predicted:
        how = "as predicted" if lead["result"] == "confirmed" else "against what was predicted"
        said = f"{lead['sentence'][:-1]}: beyond the floor and its own noise, {how} beforehand."
    elif lead["finding"]:
        said = f"{lead['sentence'][:-1]}: beyond the floor and run-to-run noise, {corrected}."
    else:
        said = (
            f"{lead['sentence'][:-1]}: beyond run-to-run noise {corrected}, but with no floor to "
            "hold it against, so not called a movement."
        )
    cautions = _cautions(lead) if lead else _blind_spot(changes, rows, tests)
    return [said, *_unread(rows, lead), *cautions]


def stands(row: Row) -> bool:
    """Whether it survives correction: as a movement, or as all that is left with no floor."""
    floorless = row["verdict"] == "no-floor" and row["beyond_noise"] and row["q"] <= ALPHA
    return bool(row["finding"] or floorless)


def _weight(row: Row) -> tuple[object, ...]:
    """Movements first, and answers before refusals; then the surest, and the largest of those."""
    part = row["measure"] == "flips" and row["scope"] != "all"
    size = abs(row["change"]) / row["limit"]
    return (
        not row["finding"],
        row["measure"] == "refusal",
        part,
        round(row["q"], 9),
        -round(size, 9),
    )


def opening(changes: Sequence[Change]) -> str:
    first, second = changes[0].labels
    if changes[0].of_two_models:
        return f"Between {first} and {second}"
    dataset = changes[0].after.dataset
    return f"From {named(dataset, first)} to {named(dataset, second)}"


def _nothing(changes: Sequence[Change], rows: Sequence[Row], corrected: str) -> str:
    change = "difference" if changes[0].of_two_models else "change"
    answers = [row for row in rows if row["measure"] != "refusal"]
    paired = [each for each in changes if each.flips.scaled is not None]
    if all(row["change"] is None for row in answers):
        why = "no two sets of answers could be compared"
    elif not any(row["testable"] for row in answers):
        why = f"the runs were too few to tell any {change} from noise"
    elif paired and all(each.lacking_position for each in paired):
        why = "no model compared held a position on both sides"
    elif any(row["beyond_noise"] and row["q"] <= ALPHA for row in rows):
        why = f"every {change} that stands {corrected} is smaller than its floor"
    else:
        why = f"no {change} stands out from noise {corrected}"
    return f"{opening(changes)}, there is no finding: {why}."


def _unread(rows: Sequence[Row], lead: Row | None) -> list[str]:
    """Beside the finding, and beside the flips of every model that it could matter to."""
    flips = [row for row in rows if "flips" in row and row is not lead]
    parts = []
    for row in (each for each in [*filter(None, [lead]), *flips] if each["unread"] > MOST_UNREAD):
        part = f"{percent(row['unread'])} for {who(row)}"
        if row["unread_low"] is not None:
            low, high = (amount(row["measure"], row[key]) for key in ("unread_low", "unread_high"))
            what = row["measure"] if row["measure"] == "flips" else f"change in {row['measure']}"
            topic = "" if row["scope"] == "all" else f" on {row['scope']}"
            part += f" ({what}{topic} could be {low} to {high}, however they fell)"
        parts.append(part)
    opener = "We could not read many replies, which is our failure and no refusal"
    return [f"{opener}: on the worse side, {some(parts, 12)}."] if parts else []


def _cautions(lead: Row) -> list[str]:
    doubts = []
    if lead["as_far"]:
        doubts.append(
            f"{lead['as_far']} of the floor's {count(lead['floor_pairs'], 'pair')} moved as far "
            "when nothing of substance had changed"
        )
    doubts += [f"the {name} floor is too noisy to use" for name in lead["noisy_floors"]]
    if lead["provisional_reason"]:
        doubts.append(f"its floor is provisional ({lead['provisional_reason']})")
    return [f"Read it with care: {'; '.join(doubts)}."] if doubts else []


def _blind_spot(changes: Sequence[Change], rows: Sequence[Row], tests: int) -> list[str]:
    """What the design could not have found, however large it was."""
    able = [row["smallest_p"] for row in rows if row["testable"] and row["measure"] != "refusal"]
    if not able:
        return []
    if (least := min(able)) * tests <= ALPHA:
        return ["That is not evidence that nothing changed."]
    blocked = changes[0].after.dataset.blocked
    enough = (
        runs
        for runs in range(2, _MOST_RUNS)
        if (smallest_block_p(runs) if blocked else smallest_split_p(runs, runs) or 1) * tests
        <= ALPHA
    )
    remedy = f" (that takes {runs} runs a side)" if (runs := next(enough, None)) else ""
    return [
        f"That is not evidence that nothing changed: with these runs no p can fall under "
        f"1/{1 / least:,.0f}, so even a huge change could not have stood alone{remedy}."
    ]


def other_results(rows: Sequence[Row], lead: str) -> list[str]:
    """What else stands, what only looks as if it might, and what has no floor."""
    rest = [row for row in rows if not lead.startswith(row["sentence"][:-1])]
    found = [row for row in rest if row["finding"]]
    floorless = [row for row in rest if stands(row) and not row["finding"]]
    leads = [row for row in rest if row["verdict"] == "movement" and not row["finding"]]
    weak = [r for r in rest if r["verdict"] == "no-floor" and r["beyond_noise"] and not stands(r)]
    said = {
        "Also beyond the floor and run-to-run noise, after correction": found,
        "Beyond run-to-run noise after correction, but with no floor": floorless,
        "Past the floor and run-to-run noise only before correction, so no more than a hint": leads,
        "With no floor, and p ≤ 0.05 only before correction": weak,
    }
    return [f"{words}: {some(_names(own))}." for words, own in said.items() if own]


def _names(rows: Sequence[Row]) -> list[str]:
    names = []
    for name, own in group_by(rows, _name).items():
        scopes = ["overall" if row["scope"] == "all" else row["scope"] for row in own]
        names.append(name if scopes == ["overall"] else f"{name} ({', '.join(scopes)})")
    return names


def _name(row: Row) -> str:
    whose = f"under {row['condition']}" if "condition" in row else f"of {row['model']}"
    return f"the {row['measure']} {whose}"
