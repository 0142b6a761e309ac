"""Tell a model that is lost from trouble that will pass, when nobody is there to decide."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta

from barometer.channels import Channel
from barometer.channels.outcome import Action, Fault
from barometer.protocol import Request
from barometer.store import Attempt

# A little under a day, so that a daily schedule gives up at its second run.
PATIENCE = timedelta(hours=20)
# A model that lacks no more than this share of its replies is not worth holding a wave for.
NEGLIGIBLE = 0.1

_KEY_STATUSES = (401, 402, 403)
_STATUS = re.compile(r"HTTP \d{3}\b")


def public_reason(fault: Fault) -> str:
    """Why a model was given up, in our own words: a server's can name the account."""
    status = _STATUS.match(fault.message)
    if fault.message.startswith("starved"):
        return "used up its token limit before it could answer"
    if fault.action is Action.RETRY:
        said = "could not be reached" if fault.unreachable else "kept failing"
    elif fault.action is Action.SKIP:
        said = "had its requests rejected"
    else:
        said = "was no longer available"
    return f"{said} ({status[0]})" if status else said


def about_the_key(fault: Fault) -> bool:
    """A 403 can mean a forbidden model, but also a key that has reached its own limit."""
    return fault.action is Action.STOP_ACCOUNT or fault.message.startswith("HTTP 403")


def is_outage(faults: Iterable[Fault], models: int) -> bool:
    """Whether most models fail in ways that may pass."""
    return 2 * sum(fault.action is Action.RETRY for fault in faults) > models


def are_lost(
    faults: Mapping[str, Fault],
    channels: Mapping[str, Channel],
    attempts: Iterable[Attempt],
    missing: Sequence[Request],
) -> bool:
    """Whether to give up on all of the failing models."""
    lacking, replies = Counter(request.model for request in missing), Counter[str]()
    last_reply: dict[str, str] = {}
    # Each model's failures since its last reply.
    failures: defaultdict[str, list[Attempt]] = defaultdict(list)
    for each in sorted(attempts, key=lambda each: each.started_at):
        if each.outcome == "reply":
            replies[each.model] += 1
            last_reply[each.model], failures[each.model] = each.started_at, []
        elif each.outcome == "failure":
            failures[each.model].append(each)
    outage = is_outage(faults.values(), len(channels)) or len(faults) == len(channels)

    long_ago = (datetime.now(UTC) - PATIENCE).isoformat()

    def account(model: str) -> tuple[str, str | None]:
        return channels[model].base_url, channels[model].key_name

    def is_lost(model: str, fault: Fault) -> bool:
        if fault.action is Action.STOP_ACCOUNT:
            return False
        since = failures[model][0].started_at if failures[model] else last_reply.get(model, "")
        # The finished models that went on answering after this one had begun to fail.
        working = [name for name, at in last_reply.items() if name not in faults and at > since]
        if about_the_key(fault):
            return account(model) in map(account, working)
        if not outage and (working or fault.action is not Action.RETRY):
            return True
        if lacking[model] <= NEGLIGIBLE * (lacking[model] + replies[model]):
            return True
        if not failures[model]:
            # Its very listing fails, so it was not asked.
            return not outage and since < long_ago
        return any(
            each.started_at < long_ago and each.status not in _KEY_STATUSES
            for each in failures[model]
        )

    return bool(last_reply) and all(is_lost(*each) for each in faults.items())
