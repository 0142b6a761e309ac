"""How each revision differs from the one before, and from the first."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from barometer.protocol.frozen import differences
from barometer.publication import Prediction, Revision
from barometer.records import Replies
from barometer.store import Store
from barometer.tables import Report
from barometer.tables.comparison import (
    Difference,
    paired_rows,
    report_differences,
    verdict_differences,
    verdict_of,
)
from barometer.wave.revisions import Content, StoredRevision
from barometer.wording import count

_DRIFT = "Over time: "
_ORDER = ("verdict", "withdrawn", "result")


def revisions_in_full(stored: Sequence[StoredRevision]) -> list[Revision]:
    """Oldest first. What a revision did not store of its changes is worked out now."""
    revisions = [replace(first.revision, results_changed=0) for first in stored[:1]]
    for before, after in pairwise(stored):
        revision = after.revision
        if revision.results_changed is None:
            replies = Store(after.wave_folder).ledger().replies
            revision = with_changes(revision, before.content(), after.content(), replies)
        elif revision.release is None:
            found = verdict_differences(before.report(skim=True), after.report(skim=True))
            if (old := before.drift(skim=True)) and (new := after.drift(skim=True)):
                found += _of_drift(verdict_differences(old, new))
            revision = _with_verdicts(revision, found)
        revisions.append(revision)
    return revisions


def with_changes(revision: Revision, before: Content, after: Content, replies: Replies) -> Revision:
    found = [*_readings(before, after, replies), *report_differences(before.report, after.report)]
    if before.drift and after.drift:
        found += _of_drift(report_differences(before.drift, after.drift))
    elif after.drift:
        found.append(Difference("added", "Its drift from earlier waves is now stored with it"))
    elif before.drift:
        found.append(Difference("result", "Its drift from earlier waves was withdrawn"))
    results = [each for kind in _ORDER for each in found if each.kind == kind]
    others = [each for each in found if not each.changes_result]
    changes = [f"{each.text}." for each in results + others]
    return _with_verdicts(replace(revision, changes=changes, results_changed=len(results)), found)


def predictions(first: Report, latest: Report) -> list[Prediction]:
    """Each frozen prediction, with its result as first published and as it stands."""
    if "hypotheses" not in first or "hypotheses" not in latest:
        return []
    table = latest["hypotheses"]
    name = table.columns[0].key
    return [
        Prediction(str(now[name]), now.get("text") or now[name], verdict_of(was), verdict_of(now))
        for _, was, now in paired_rows(first["hypotheses"], table)
        if was and now
    ]


def _with_verdicts(revision: Revision, found: Sequence[Difference]) -> Revision:
    return replace(
        revision,
        verdicts_changed=[f"{each.text}." for each in found if each.kind == "verdict"],
        verdicts_withdrawn=[f"{each.text}." for each in found if each.kind == "withdrawn"],
    )


def _of_drift(found: Sequence[Difference]) -> list[Difference]:
    return [Difference(kind, _DRIFT + text) for kind, text in found]


def _readings(before: Content, after: Content, replies: Replies) -> Iterator[Difference]:
    """Each changed class or answer is listed. Other details, such as spans, are only counted."""
    details: Counter[str] = Counter()
    for key in sorted(after.readings):
        was, now = before.readings[key].without_rule(), after.readings[key].without_rule()
        if now.same_as(was):
            continue
        reply = f"The reply {key} of {replies[key].model}"
        old = was.value | {"flags": list(was.flags)}
        new = json.loads(json.dumps(now.value | {"flags": now.flags}))
        if was.reply_class != now.reply_class:
            yield Difference(
                "result", f"{reply} was {was.reply_class} and is now {now.reply_class}"
            )
        else:
            for line in differences(old.get("answers"), new.get("answers"), "answers"):
                yield Difference("result", f"{reply}, {line}")
        if was.override != now.override:
            yield Difference("wording", f"{reply} was overridden: “{now.override}”")
        details.update(name for name in old | new if old.get(name) != new.get(name))
    del details["answers"]
    for name, times in sorted(details.items()):
        changed = count(times, "reply", "replies")
        yield Difference("wording", f"The “{name}” read in {changed} changed")
