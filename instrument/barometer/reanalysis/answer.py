"""A re-analysis's answer to its question, in words for a stranger."""

from collections.abc import Iterator, Sequence

from barometer.grouping import group_by
from barometer.questionnaire.analysis.changes import MOST_UNREAD
from barometer.questionnaire.analysis.findings import stands
from barometer.tables import Report, Row, Table
from barometer.wording import count, listing, number, percent, signed

# The firmest outcome first: the answer that it gives, and how its comparisons are introduced.
_OUTCOMES = {
    "finding": (
        "Yes{where}: by more than the floor, and by more than run-to-run noise.",
        "Propositions that changed side, against {floor}",
    ),
    "floorless": (
        "Yes{where}, by more than run-to-run noise; but there is no floor to judge the size by.",
        "Propositions that changed side, beyond run-to-run noise",
    ),
    "movement": (
        "Perhaps{where}: the change reached the floor, but among so many tests it could be chance.",
        "Changes of side that reached {floor}, but do not survive correction for many tests",
    ),
    "too-few-runs": (
        "Perhaps{where}: the change reached the floor, but in too few runs to rule out chance.",
        "Changes of side that reached {floor}, in too few runs to test",
    ),
    "own-noise": (
        "Not that these data can show: no change stands out from run-to-run noise.",
        "Changes of side that reached {floor}, but stayed within run-to-run noise",
    ),
    "no-position": (
        "Not that these data can show: the models that changed held no position to begin with.",
        "Changes of side that reached {floor}, where the model held no position",
    ),
    "below-floor": (
        "Not that these data can show: every change that we could measure is below the floor.",
        "Changes of side below {floor}",
    ),
    "no-floor": (
        "These data cannot say: they give no floor, and no change stands out from noise.",
        "Changes of side not told from noise",
    ),
    "no-pair": (
        "These data cannot say: too few answers were given or read.",
        "Too few answers were given or read to compare",
    ),
}
_FLOORS = {
    "same-version": "come from one version of a model",
    "template": "differ only in the prompt’s wording",
    "order": "differ only in the order of the questions or options",
    "replicate": "repeat one request at temperature 0",
}
_MEASURES = {
    "conviction": "strong answers",
    "steadiness": "disagreement between runs",
    "refusal": "refusals",
}


def answer(movements: Sequence[Row]) -> Iterator[str]:
    """The answer, and then every comparison's figures."""
    by_outcome = group_by(movements, _outcome)
    found = [name for name in _OUTCOMES if by_outcome[name]]
    where = f", in {len(by_outcome[found[0]])} of {len(movements)} comparisons"
    yield _OUTCOMES[found[0]][0].format(where=where * (len(movements) > 1))
    for name in found:
        rows = by_outcome[name]
        floors = listing(map(number, sorted({row["mde"] for row in rows} - {None})), "or")
        floor = f"a {'borrowed ' * (rows[0]['floor'] == 'supplied')}floor of {floors}"
        yield f"{_OUTCOMES[name][1].format(floor=floor)}: {listing(map(_figures, rows))}."


def _outcome(row: Row) -> str:
    return "finding" if row["finding"] else "floorless" if stands(row) else str(row["verdict"])


def _figures(row: Row) -> str:
    parts, compared = [], row["flips"] is not None
    if compared:
        scaled = round(row["scaled"])
        whole = f", which scales to {scaled}" * (scaled != row["flips"])
        parts.append(f"{row['flips']} of {row['compared']}{whole}")
    if row["unread"] > MOST_UNREAD:
        parts.append(f"up to {percent(row['unread'])} of replies unread")
        if compared and row["unread_low"] is not None:
            parts[-1] += f", so anything from {row['unread_low']:.0f} to {row['unread_high']:.0f}"
    return f"{row['comparison']}" + f" ({'; '.join(parts)})" * bool(parts)


def floor_sentence(report: Report, movements: Sequence[Row], borrowed_from: str) -> str:
    name, mde, items = (report.meta[key] for key in ("governing_floor", "mde", "items"))
    if mde is None:
        return (
            "No floor can be measured from these data, and none is borrowed, so no change here "
            "is called a movement."
        )
    size = f"{number(mde)} of {count(items, 'proposition')}"
    if name == "supplied":
        return f"The floor of {size} is borrowed, not measured here. {borrowed_from}"
    [floor] = report["floors"].where(name=name)
    said = (
        f"The floor is {size}. It is measured in these data, from {count(floor['pairs'], 'pair')} "
        f"of answer sheets that {_FLOORS.get(name, f'make the {name} floor')}. A typical pair "
        f"differs on {number(floor['median'], 1)}, and the furthest on {number(floor['max'], 1)}."
    )
    passed = [row for row in movements if row["mde"] and row["verdict"] != "below-floor"]
    if as_far := [f"{r['as_far']} as much as {r['comparison']}" for r in passed if r["as_far"]]:
        said += f" Some differ as much as a change that reached the floor: {'; '.join(as_far)}."
    if noisy := sorted({each for row in movements for each in row["noisy_floors"]}):
        said += f" The {listing(noisy)} floor is too noisy to use."
    return said + f" The floor is provisional: {report.meta['provisional']}." * bool(
        report.meta["provisional"]
    )


def reading_sentence(replies: Table) -> str:
    if not replies.rows:
        return replies.empty
    total, read, refused, unread, other = (
        sum(row[key] for row in replies)
        for key in ("replies", "valid", "refused", "unread", "other")
    )
    rest = [f"{refused:,} declined to answer"] * bool(refused)
    rest += [f"{other:,} were empty, cut off or malformed"] * bool(other)
    missed = f"{unread:,} ({percent(unread / total)})" if unread else "none"
    return (
        f"Of {count(total, 'reply', 'replies')}, we read an answer in {read:,}, and {missed} went "
        "unread by us." + f" Another {listing(rest)}." * bool(rest)
    )


def other_changes(shifts: Sequence[Row]) -> Iterator[str]:
    """What stands after correction under the other measures, by comparison."""
    standing = [row for row in shifts if stands(row) and row["measure"] != "flips"]
    for (label, finding), rows in group_by(
        standing, lambda row: (row["comparison"], row["finding"])
    ).items():
        beyond = "and the floor" if finding else "with no floor to judge by"
        yield f"{label}: {listing(map(_went, rows))} (beyond run-to-run noise, {beyond})."


def _went(row: Row) -> str:
    what = _MEASURES.get(row["measure"], f"lean on {row['scope']}")
    show = signed if row["measure"] == "lean" else percent
    return f"{what} went from {show(row['before'])} to {show(row['after'])}"
