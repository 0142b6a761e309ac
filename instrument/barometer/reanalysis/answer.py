"""A re-analysis's answer to its question, as typed statements."""

from collections.abc import Iterator
from dataclasses import replace

from barometer.questionnaire.analysis.summary import floor_statement
from barometer.reanalysis.comparisons import Comparisons
from barometer.results import Statement, state
from barometer.tables import Table
from barometer.wording import count, listing, percent


def answer(comparisons: Comparisons, replies: Table) -> Iterator[Statement]:
    yield from state([each.result for each in comparisons.every], noun="comparison")
    used = [each.concluded.floor for each in comparisons.every]
    floor = floor_statement(comparisons.floors, used)
    if borrowed := comparisons.design.mde_source:
        yield replace(floor, details=(*floor.details, borrowed))
    elif any(each.threshold for each in used):
        yield floor
    else:
        # What a floor would need is advice for whoever collects, and these data are collected.
        yield replace(floor, details=())
    yield Statement("note", _how_replies_were_read(replies), table="replies")


def _how_replies_were_read(replies: Table) -> str:
    if not replies.rows:
        return replies.empty
    total, read, refused, unread, other = (
        sum(row[key] for row in replies)
        for key in ("replies", "valid", "refused", "unread", "other")
    )
    if read == total:
        return f"We read an answer in every one of the {count(total, 'reply', 'replies')}."
    outcomes = {
        f"{refused:,} declined to answer": refused,
        f"{unread:,} ({percent(unread / total)}) could not be read": unread,
        f"{other:,} were empty, cut off or malformed": other,
    }
    rest = listing(words for words, size in outcomes.items() if size)
    replied = count(total, "reply", "replies")
    return f"We read an answer in {read:,} of the {replied}. Of the rest, {rest}."
