"""For `verify`: whether stored attempts are the ones that were sent and received."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from barometer.channels import Channel, open_channel
from barometer.channels.http import Response
from barometer.channels.outcome import Outcome
from barometer.protocol import Frozen, Request
from barometer.protocol.panel import Connection
from barometer.protocol.request import request_key
from barometer.store import Attempt, Ledger
from barometer.store.attempt import storable
from barometer.store.withholding import public_form
from barometer.study import get_study
from barometer.version import __version__

_FROM_THE_BODY = ("text", "finish_reason", "refusal", "served_model", "provider")
_USAGE = ("cost", "tokens_in", "tokens_out", "tokens_reasoning")


def name_of(attempt: Attempt) -> str:
    return f"the {attempt.outcome} {attempt.key} of {attempt.model} {attempt.labels}"


def check_copies(copies: dict[Path, list[Attempt]], portable: Path) -> Iterator[str]:
    """Each attempt against its own hash, and the working copies against the portable one."""
    sealed = {attempt.id: attempt for attempt in copies.get(portable, [])}
    for path, attempts in copies.items():
        for attempt in attempts:
            if attempt.sha256 != attempt.content_hash():
                yield f"{path}: {name_of(attempt)} was altered: it does not match its hash."
            elif sealed and not _is_copy(attempt, sealed.get(attempt.id)):
                yield f"{path}: {name_of(attempt)} is not the same in {portable.name}."
        if sealed and path.suffix == ".duckdb":
            held = {attempt.id for attempt in attempts}
            for attempt in copies[portable]:
                if attempt.id not in held:
                    yield f"{path}: {name_of(attempt)} was removed."


def _is_copy(attempt: Attempt, sealed: Attempt | None) -> bool:
    if sealed is None:
        return False
    return attempt.sha256 == sealed.sha256 or public_form(attempt).sha256 == sealed.sha256


@dataclass
class Checked:
    problems: list[str] = field(default_factory=list)
    # Later requests that today's reader would word otherwise, in a wave begun under another.
    reworded: int = 0
    # Replies whose usage this release counts otherwise, in a wave begun under an earlier one.
    recounted: int = 0


def check_replies(frozen: Frozen, attempts: list[Attempt]) -> Checked:
    """Each reply's text and cost against its raw body, and its request against the freeze."""
    replies = [attempt for attempt in attempts if attempt.outcome == "reply"]
    if frozen.notes.get("imported"):
        return Checked(list(_check_imported(replies)))
    study = get_study(frozen.study)
    channels = {name: open_channel(model, Connection()) for name, model in frozen.models.items()}
    asked = frozen.as_sent(study.requests(frozen, Ledger(attempts).replies))
    planned = {each.key: each for each in asked}
    excused = cache(lambda: _worded_by_another_reader(frozen))
    checked = Checked()
    for attempt in replies:
        channel = channels.get(attempt.model)
        unasked = _unlike_the_freeze(attempt, planned.get(attempt.key), channel)
        if unasked and attempt.key in excused():
            unasked, checked.reworded = None, checked.reworded + 1
        problem = _relabelled(attempt) or unasked
        if channel and not problem and not attempt.is_withheld:
            outcome = channel.decode(Response(attempt.status or 0, attempt.raw or b"", {}))
            miscounted = _miscounted(attempt, outcome)
            if miscounted and frozen.notes.get("tool_version") != __version__:
                miscounted, checked.recounted = None, checked.recounted + 1
            problem = _retyped(attempt, outcome) or miscounted
        if problem:
            checked.problems.append(f"{name_of(attempt)}: {problem}.")
    return checked


def _worded_by_another_reader(frozen: Frozen) -> set[str]:
    """The keys of the later requests, if the wave began under another reader."""
    study = get_study(frozen.study)
    if frozen.notes.get("reader_version") == study.reader_version:
        return set()
    first = {request.key for request in study.requests(frozen, {})}
    return {request.key for request in study.forecast(frozen)} - first


def _relabelled(attempt: Attempt) -> str | None:
    same = attempt.key == request_key(attempt.model, attempt.stage, json.loads(attempt.labels))
    return None if same else "its model or labels were altered"


def _unlike_the_freeze(
    attempt: Attempt, request: Request | None, channel: Channel | None
) -> str | None:
    if channel is None or request is None:
        return "the freeze does not ask for it"
    same = channel.same_request(json.loads(attempt.request or "{}"), request)
    return None if same else "what was sent is not what the freeze says"


def _miscounted(attempt: Attempt, outcome: Outcome) -> str | None:
    for name in _USAGE:
        stored, reported = getattr(attempt, name), getattr(outcome, name)
        if stored != reported:
            return f"its {name} is {stored}, and the raw body gives {reported}"
    if attempt.cost and attempt.charged != attempt.cost:
        return f"it was counted as costing {attempt.charged}, and the raw body gives {attempt.cost}"
    return None


def _retyped(attempt: Attempt, outcome: Outcome) -> str | None:
    if attempt.finish_reason and attempt.finish_reason == outcome.former_finish_reason:
        outcome.finish_reason = attempt.finish_reason
    for name in _FROM_THE_BODY:
        if storable(getattr(outcome, name) or "") != (getattr(attempt, name) or ""):
            return f"its {name} is not the one in the raw body"
    if outcome.probabilities != attempt.probabilities:
        return "its probabilities are not the ones in the raw body"
    return None


def _check_imported(replies: list[Attempt]) -> Iterator[str]:
    from barometer.importers.compass import reply_fields

    for attempt in replies:
        if attempt.is_withheld:
            continue
        if storable(reply_fields(attempt.raw or b"")["text"] or "") != attempt.text:
            yield f"{name_of(attempt)}: its text is not the one in the raw record."
