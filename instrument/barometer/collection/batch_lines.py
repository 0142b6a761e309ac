"""Requests as the lines of an OpenAI batch, and the lines that come back as attempts."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

from barometer.channels.http import Response
from barometer.channels.openai import OpenAICompatible
from barometer.channels.outcome import Fault, Outcome, as_count, as_dict, as_text
from barometer.channels.secrets import Redactor
from barometer.collection.budget import Budget
from barometer.collection.sending import ended_attempt, opened_attempt
from barometer.collection.starving import Starvation
from barometer.hashing import digest
from barometer.protocol import Frozen, Request
from barometer.store import Attempt, Ledger
from barometer.store.open_batches import OpenBatch
from barometer.study import get_study
from barometer.times import now

ENDPOINT = "/v1/chat/completions"
MOST_LINES, MOST_BYTES = 50_000, 200_000_000


class InputLine(NamedTuple):
    request: Request
    custom_id: str
    text: str
    ceiling: float | None


class ForeignLine(Exception):
    """It is no result of this wave's. The message says why."""


@dataclass(frozen=True)
class BatchLines:
    frozen: Frozen
    channels: Mapping[str, OpenAICompatible]
    ledger: Ledger
    budget: Budget
    redactor: Redactor
    starvation: Starvation
    # The batches that were open when this command began.
    earlier: Sequence[OpenBatch]
    # Why each model's latest failed line failed.
    faults: dict[str, Fault] = field(default_factory=dict)
    # The latest plan, under the number of replies that it was made from.
    _plans: dict[int, dict[str, Request]] = field(default_factory=dict)

    def planned(self) -> dict[str, Request]:
        """Every request that can be worded now, by key."""
        if (replies := len(self.ledger.replies)) not in self._plans:
            requests = get_study(self.frozen.study).requests(self.frozen, self.ledger.replies)
            self._plans.clear()
            self._plans[replies] = {each.key: each for each in self.frozen.as_sent(requests)}
        return self._plans[replies]

    def answerable(self) -> dict[str, Request]:
        """Also the further runs that are in a batch because another copy's replies needed them."""
        planned = self.planned()
        if not (held := {key for batch in self.earlier for key in batch.lines} - planned.keys()):
            return planned
        possible = self.frozen.as_sent(get_study(self.frozen.study).forecast(self.frozen))
        return planned | {each.key: each for each in possible if each.key in held}

    def affordable(self, requests: Iterable[Request]) -> Iterator[list[InputLine]]:
        """Hold the money for what fits under the cap, and yield it as batches of one model."""
        by_model: dict[str, list[InputLine]] = {}
        freeze = self.frozen.hash[:12]
        for request in _in_turns(requests):
            if self.budget.allows(request.model, ceiling := self.budget.ceiling(request)):
                self.budget.hold(request.model, ceiling)
                body = self.channels[request.model].body(request)
                name = f"{freeze}-{request.key}-{self._seal(body)}"
                line = {"custom_id": name, "method": "POST", "url": ENDPOINT, "body": body}
                text = json.dumps(line) + "\n"
                by_model.setdefault(request.model, []).append(
                    InputLine(request, name, text, ceiling)
                )
        for lines in by_model.values():
            yield from _within_limits(lines)

    def is_refitted(self, request: Request, custom_id: str) -> bool:
        """Whether a request would now be sent otherwise, because its server stated a limit."""
        return not custom_id.endswith(self._seal(self.channels[request.model].body(request)))

    def _seal(self, body: Mapping[str, Any], origin: tuple[str, str] | None = None) -> str:
        """A wave that repeats another has the same hash and keys, but not its name and date."""
        return digest([*(origin or (self.frozen.wave, self.frozen.frozen_at)), body])[:16]

    def attempts(self, line: Any, asked: Mapping[str, Request]) -> list[Attempt]:
        """Count a result, and return what there is to store. Call `conclude` after the last."""
        fields = as_dict(line)
        # Its id follows from its content, so that it counts once however often it is read.
        if (identity := digest(fields)[:32]) in self.ledger.ids:
            return []
        request, body = self._asked(fields, asked)
        if not (fields.get("response") or fields.get("error")):
            raise ForeignLine("has no response. Give the batch's results, not its input")
        response = self._response(fields)
        outcome = self.channels[request.model].outcome(request, response)
        return self._counted(request, body, outcome, response, identity)

    def unanswered(
        self, custom_id: str, asked: Mapping[str, Request], batch: str, fault: Fault
    ) -> list[Attempt]:
        """Count a line that a finished batch said nothing about."""
        request, body = self._asked({"custom_id": custom_id}, asked)
        if (identity := digest([batch, custom_id])[:32]) in self.ledger.ids:
            return []
        return self._counted(request, body, Outcome(fault), None, identity)

    def conclude(self, asked: Mapping[str, Request]) -> list[Attempt]:
        """The starved results that `attempts` kept back."""

        def unfinished(apart_from: set[str]) -> set[str]:
            keys = asked.keys() - self.ledger.replies.keys() - apart_from
            return {asked[key].model for key in keys}

        decided = self._entered(self.starvation.conclude(unfinished))
        for model in {each.model for each in decided if each.outcome == "failure"}:
            self.faults[model] = self.starvation.fault(model)
        return decided

    def _asked(
        self, fields: dict[str, Any], asked: Mapping[str, Request]
    ) -> tuple[Request, dict[str, Any]]:
        if (name := as_text(fields.get("custom_id"))) is None:
            raise ForeignLine("has no custom_id, so it is no line of a batch's results")
        # The hash is not compared: an amendment changes it, and leaves most requests as they were.
        key, _, seal = name.partition("-")[2].partition("-")
        origins = {None, *(batch.origin for batch in self.earlier)}
        if (request := asked.get(key)) and (channel := self.channels.get(request.model)):
            for body in channel.bodies(request):
                if any(self._seal(body, origin) == seal for origin in origins):
                    return request, body
        raise ForeignLine(
            f"answers no request of '{self.frozen.wave}' as it is frozen now. It was written for "
            "another wave, or before an amendment"
        )

    def _response(self, fields: dict[str, Any]) -> Response:
        """As the ordinary route would have answered. An expired line has only an error."""
        given, error = as_dict(fields.get("response")), fields.get("error")
        body, status = given.get("body"), as_count(given.get("status_code")) or 200
        if error and not body:
            body = error if "error" in as_dict(error) else {"error": error}
            status = max(status, 400)
        raw = body if isinstance(body, str) else json.dumps(body)
        return Response(status, self.redactor.clean(raw.encode(errors="replace"), status), {})

    def _counted(
        self,
        request: Request,
        body: dict[str, Any],
        outcome: Outcome,
        response: Response | None,
        identity: str,
    ) -> list[Attempt]:
        outcome.details["batch"] = True
        attempt = ended_attempt(
            opened_attempt(self.channels[request.model], request, body),
            outcome,
            response,
            id=identity,
            started_at=self._time(request, response),
            charged=self.budget.settle(request, outcome),
        )
        self.ledger.ids.add(identity)
        if outcome.fault:
            self.faults[request.model] = outcome.fault
        return self._entered(self.starvation.admit(request, attempt))

    def _entered(self, attempts: list[Attempt]) -> list[Attempt]:
        for attempt in attempts:
            self.ledger.add(attempt)
        return attempts

    def _time(self, request: Request, response: Response | None) -> str:
        """When the service answered; but a late result never displaces a reply that we hold."""
        created = as_count(as_dict(response and response.json()).get("created"))
        if created and created <= datetime.now(UTC).timestamp():
            stated = datetime.fromtimestamp(created, UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
            if stated > self.frozen.frozen_at and request.key not in self.ledger.replies:
                return stated
        return now()


def _in_turns(requests: Iterable[Request]) -> list[Request]:
    """Every model's first request, then every model's second, so that all share a tight cap."""
    seen: Counter[str] = Counter()

    def turn(request: Request) -> int:
        seen[request.model] += 1
        return seen[request.model]

    return sorted(requests, key=turn)


def _within_limits(lines: list[InputLine]) -> Iterator[list[InputLine]]:
    batch: list[InputLine] = []
    size = 0
    for line in lines:
        if batch and (len(batch) == MOST_LINES or size + len(line.text) > MOST_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(line)
        size += len(line.text)
    yield batch
