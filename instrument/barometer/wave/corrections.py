"""How each revision differs from the one before."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from barometer.protocol.frozen import differences
from barometer.publication import Revision
from barometer.records import Replies
from barometer.store import Store
from barometer.tables import Report
from barometer.tables.comparison import report_differences
from barometer.wave.revisions import Content, stored_revisions
from barometer.wave.workspace import Wave

# These say how the results were made, and are none themselves.
_RULES = ("reader_version:", "analysis_version:")


def revisions_in_full(wave: Wave) -> list[Revision]:
    """Oldest first. Those from before every change was stored are compared now."""
    stored = stored_revisions(wave.folder)
    revisions = [replace(first.revision, results_changed=0) for first in stored[:1]]
    for before, after in pairwise(stored):
        revision = after.revision
        if revision.results_changed is None:
            replies = Store(wave.folder).ledger().replies
            revision = with_changes(revision, before.content(), after.content(), replies)
        revisions.append(revision)
    return revisions


def with_changes(revision: Revision, before: Content, after: Content, replies: Replies) -> Revision:
    changes = [
        *_readings(before, after, replies),
        *_tables("", before.report, after.report),
        *_tables("Drift: ", before.drift, after.drift),
    ]
    results = [text for is_result, text in changes if is_result]
    others = [text for is_result, text in changes if not is_result]
    return replace(revision, changes=results + others, results_changed=len(results))


def _readings(before: Content, after: Content, replies: Replies) -> Iterator[tuple[bool, str]]:
    for key, now in after.readings.items():
        if now.same_as(was := before.readings[key]):
            continue
        reply = f"The reply {key} of {replies[key].model}"
        if was.reply_class != now.reply_class:
            yield True, f"{reply} was {was.reply_class} and is now {now.reply_class}."
        if was.override != now.override:
            yield False, f"{reply} was overridden: {now.override}"
        for line in differences(was.value, json.loads(json.dumps(now.value))):
            yield line.startswith("answers"), f"{reply}, {line}."
        if was.flags != tuple(now.flags):
            yield False, f"{reply}, flags: {json.dumps(was.flags)} → {json.dumps(now.flags)}."


def _tables(prefix: str, old: Report | None, new: Report | None) -> Iterator[tuple[bool, str]]:
    if new and not old:
        yield False, "Its drift from earlier waves is now stored with it."
    for each in report_differences(old, new) if old and new else ():
        is_result = each.changes_result and not each.text.startswith(_RULES)
        yield is_result, f"{prefix}{each.text}."
