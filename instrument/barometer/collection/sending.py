"""Send one request once, and write down what happened."""

import asyncio
import json
import time
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from barometer.channels import Channel
from barometer.channels.http import Http, Response
from barometer.channels.outcome import Fault, Outcome
from barometer.collection.budget import Budget
from barometer.collection.starving import Starvation
from barometer.protocol import Request
from barometer.store import Attempt, Ledger
from barometer.store.journal import JournalWriter
from barometer.times import now


def opened_attempt(channel: Channel, request: Request, body: dict[str, Any]) -> Attempt:
    return Attempt(
        id=uuid.uuid4().hex,
        key=request.key,
        model=request.model,
        stage=request.stage,
        labels=json.dumps(request.labels, sort_keys=True),
        channel=channel.model.channel,
        outcome="lost",
        started_at=now(),
        request=json.dumps(body),
    )


def ended_attempt(
    opened: Attempt, outcome: Outcome, response: Response | None, **others: Any
) -> Attempt:
    return replace(
        opened,
        outcome="failure" if outcome.fault else "reply",
        status=response.status if response else None,
        raw=response.body if response else None,
        error=outcome.fault.message if outcome.fault else None,
        details=json.dumps(outcome.details),
        **outcome.columns(),
        **others,
    ).signed()


@dataclass(frozen=True)
class Sender:
    http: Http
    journal: JournalWriter
    ledger: Ledger
    budget: Budget
    starvation: Starvation
    deadline: float

    async def send(self, channel: Channel, request: Request, ceiling: float | None) -> Fault | None:
        """Returns the fault, if there was no reply."""
        try:
            await channel.confirm(self.http)
        except Fault as fault:
            # Nothing was asked, so there is nothing to record or to pay.
            self.budget.release(request.model, ceiling)
            return fault
        opened = opened_attempt(channel, request, channel.body(request))
        if ceiling != 0:
            # If we are killed now the request may still be billed, and a resume must count it.
            opened.charged = ceiling
            self.journal.append(opened.signed())
        started, response = time.monotonic(), None
        try:
            response = await channel.send(self.http, request, opened.request or "", self.deadline)
            outcome = channel.outcome(request, response)
        except Fault as fault:
            outcome = Outcome(fault)
        except asyncio.CancelledError:
            self.ledger.add(replace(opened, charged=ceiling))
            raise
        seconds = round(time.monotonic() - started, 4)
        self.budget.release(request.model, ceiling)
        charged = self.budget.settle(request, outcome)
        attempt = ended_attempt(opened, outcome, response, seconds=seconds, charged=charged)
        if decided := self.starvation.admit(request, attempt):
            self.keep(decided)
        else:
            # Its cost and its text stay on record, if we are killed before it is decided.
            self.journal.append(replace(attempt, outcome="lost").signed())
        return outcome.fault

    def keep(self, attempts: Iterable[Attempt]) -> None:
        for attempt in attempts:
            self.journal.append(attempt)
            self.ledger.add(attempt)
