"""Send one request once, and write down what happened."""

import asyncio
import json
import time
import uuid
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from barometer.channels import Channel
from barometer.channels.http import Http
from barometer.channels.outcome import Fault, Outcome
from barometer.collection.budget import Budget
from barometer.protocol import Request
from barometer.store import Attempt, Ledger
from barometer.store.journal import JournalWriter


@dataclass(frozen=True)
class Sender:
    http: Http
    journal: JournalWriter
    ledger: Ledger
    budget: Budget
    deadline: float

    async def send(self, channel: Channel, request: Request, ceiling: float | None) -> Fault | None:
        """Returns the fault, if there was no reply."""
        try:
            await channel.confirm(self.http)
        except Fault as fault:
            # Nothing was asked, so there is nothing to record or to pay.
            self.budget.release(ceiling)
            return fault
        opened = Attempt(
            id=uuid.uuid4().hex,
            key=request.key,
            model=request.model,
            stage=request.stage,
            labels=json.dumps(request.labels, sort_keys=True),
            channel=channel.model.channel,
            outcome="lost",
            started_at=datetime.now(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z"),
            request=json.dumps(channel.body(request)),
            charged=ceiling,
        )
        if ceiling != 0:
            # If we are killed now the request may still be billed, and a resume must count it.
            self.journal.append(opened.signed())
        started, response = time.monotonic(), None
        try:
            response = await self.http.send(
                channel.base_url + channel.chat_path,
                channel.headers(),
                opened.request,
                self.deadline,
            )
            outcome = channel.outcome(request, response)
        except Fault as fault:
            outcome = Outcome(fault)
        except asyncio.CancelledError:
            self.ledger.add(opened)
            raise
        attempt = replace(
            opened,
            outcome="failure" if outcome.fault else "reply",
            seconds=round(time.monotonic() - started, 4),
            status=response.status if response else None,
            raw=response.body if response else None,
            charged=self.budget.settle(request, ceiling, outcome),
            error=outcome.fault.message if outcome.fault else None,
            details=json.dumps(outcome.details),
            **outcome.columns(),
        )
        self.journal.append(attempt.signed())
        self.ledger.add(attempt)
        if outcome.fault and response:
            outcome.fault.retry_after = response.retry_after
        return outcome.fault
