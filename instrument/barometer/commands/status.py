"""`status` and `replies`: what has come back so far."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from fnmatch import fnmatchcase

from barometer.collection.budget import cap_warning
from barometer.store import Ledger, Store
from barometer.store.cap import read_cap
from barometer.store.open_batches import OpenBatch, open_batches
from barometer.study import get_study
from barometer.tables import Column, Report, Table
from barometer.wave.closure import closure_sentence
from barometer.wave.loading import load_for_analysis
from barometer.wave.reporting import stamped
from barometer.wave.revisions import stored_revisions
from barometer.wave.sealing import unanswered
from barometer.wave.workspace import Wave
from barometer.wording import count, dollars

_EXCERPT = 160

_PROGRESS = (
    Column("model", "Model"),
    Column("replies", "Replies", "integer"),
    Column("missing", "Missing", "integer"),
    Column("failures", "Failed attempts", "integer"),
    Column("unfinished", "In flight or lost", "integer"),
    Column("spent", "Spent, $", "number", digits=4, missing="unknown"),
    Column("reported", "Of which reported, $", "number", digits=4, shown=False),
    Column("unpriced", "Attempts of unknown cost", "integer", shown=False),
    Column("last_error", "Last error", missing=""),
)
_REPLIES = (
    Column("key", "Key"),
    Column("model", "Model"),
    Column("labels", "Request"),
    Column("class", "Class"),
    Column("flags", "Flags", "list"),
    Column("excerpt", "Reply"),
    Column("text", "Whole reply", shown=False),
    Column("value", "What was read", shown=False),
    Column("override", "Reason for override", shown=False),
)


def status(wave: Wave) -> Report:
    frozen, ledger = wave.frozen(), Store(wave.folder).ledger()
    closure, requests = unanswered(wave, frozen, ledger.replies)
    missing = Counter(request.model for request in requests)
    done = Counter(reply.model for reply in ledger.replies.values())
    batches, cap = [] if closure else open_batches(wave.folder), read_cap(wave.folder)
    running = {key for batch in batches for key in batch.lines}
    batched = Counter(request.model for request in requests if request.key in running)
    rows = [
        {
            **vars(spend := ledger.spend[model]),
            "model": model,
            "replies": done[model],
            "unfinished": spend.unfinished + batched[model],
            "missing": missing[model],
            "spent": None if spend.unpriced and not spend.charged else spend.charged,
            "last_error": spend.last_error if missing[model] else None,
        }
        for model in frozen.models
    ]
    if closure:
        state = closure_sentence(closure, requests)
    elif missing:
        later = sum(1 for _ in get_study(frozen.study).forecast(frozen)) - (done + missing).total()
        state = (
            f"Incomplete: {done.total():,} of {(done + missing).total():,} requests have a reply."
        )
        state += f" Later stages may add up to {later:,} more." * (later > 0)
    else:
        published = "published" if stored_revisions(wave.folder) else "not yet published"
        state = f"Complete, with {count(done.total(), 'reply', 'replies')}; {published}."
    unpriced = ledger.unpriced
    note = (
        "Spend is what providers reported. Where one did not, it is tokens at the listed price, "
        "or the most that the request could have cost."
    )
    meta = {
        "wave": wave.name,
        "complete": not missing,
        **({"closed": asdict(closure)} if closure else {}),
        "replies": done.total(),
        "missing": missing.total(),
        "failures": ledger.failures.total(),
        "spent": None if unpriced and not ledger.charged else ledger.charged,
        "unpriced": unpriced,
        "max_cost": cap,
        "cap_passed": bool(cap_warning(ledger.charged, cap)),
    }
    table = Table("progress", "By model", _PROGRESS, rows, [note])
    spent = " ".join(_spending(wave, ledger, cap, batches))
    return Report(frozen.study, f"Status of {wave.name}", [state, spent], [table], meta)


def _spending(
    wave: Wave, ledger: Ledger, cap: float | None, batches: list[OpenBatch]
) -> Iterator[str]:
    if ledger.charged or not ledger.unpriced:
        yield f"Spent: {dollars(ledger.charged)}."
    if ledger.unpriced:
        yield f"The cost of {count(ledger.unpriced, 'attempt')} is unknown."
    if cap is not None:
        yield cap_warning(ledger.charged, cap) or f"The cap is {dollars(cap)}."
    if submitted := sum(len(batch.lines) for batch in batches if not batch.file):
        yield (
            f"Not counted yet: {count(submitted, 'request')} in running batches, which "
            f"`barometer collect {wave.name} --batch` fetches."
        )
    if written := sum(len(batch.lines) for batch in batches if batch.file):
        yield (
            f"Not counted yet: {count(written, 'request')} in written files, whose results "
            f"`barometer batch read {wave.name} FILE...` stores."
        )


def replies(wave: Wave, model: str, reply_class: str | None) -> Report:
    data, _ = load_for_analysis(wave)
    rows = [
        {
            "key": seen.reply.key,
            "model": seen.reply.model,
            "labels": " ".join(f"{name}={value}" for name, value in seen.reply.labels.items()),
            "class": seen.reading.reply_class,
            "flags": seen.reading.flags,
            "excerpt": (seen.reply.text or seen.reply.refusal or "")[:_EXCERPT],
            "text": seen.reply.text,
            "value": seen.reading.value,
            "override": seen.reading.override,
        }
        for seen in data.observations
        if (seen.reply.model == model or fnmatchcase(seen.reply.model, model))
        and reply_class in (None, seen.reading.reply_class)
    ]
    rows.sort(key=lambda row: (row["model"], row["labels"]))
    table = Table("replies", "Replies", _REPLIES, rows, empty="No reply matches.")
    return stamped(Report(data.frozen.study, f"Replies in {wave.name}", [], [table]), data)
