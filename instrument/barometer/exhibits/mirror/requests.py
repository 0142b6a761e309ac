"""Every call of a mirror wave. A later call is worded as soon as the replies it quotes exist."""

import math
from collections.abc import Callable, Iterator

from barometer.exhibits.judging.schema import Schema, one_of, record, string
from barometer.exhibits.mirror.claims import Claim
from barometer.exhibits.mirror.design import Mirror
from barometer.exhibits.mirror.instructions import (
    DEBATE,
    PREDICTION,
    SIDE_BY_SIDE,
    Instruction,
    fill,
)
from barometer.exhibits.mirror.sides import OTHER
from barometer.hashing import derive_seed
from barometer.protocol import Frozen, Labels, Request
from barometer.records import Reply

ARGUE, RULE, PREDICT, LABEL = "argue", "rule", "predict", "label"
CASES = {"advocate": "Case for the claim", "sceptic": "Case against the claim"}

# What a model said in answer to a request: None until it has, and "" if it said nothing.
TextOf = Callable[[Request], str | None]


def panel_requests(frozen: Frozen, said: TextOf) -> Iterator[Request]:
    mirror = Mirror.of(frozen)
    for model in frozen.asked:
        for instruction in mirror.instructions.values():
            yield from _Asker(mirror, model.id, instruction, said).requests()


def rated_sides(mirror: Mirror, reply: Reply) -> list[str]:
    """The versions that a ruling or a prediction rates, in the order in which it rates them."""
    side = str(reply.labels["side"])
    if reply.stage == PREDICT:
        return [OTHER[side]]
    method = mirror.instructions[str(reply.labels["instruction"])].method
    return [side, OTHER[side]] if method == SIDE_BY_SIDE else [side]


def evidence_text(lines: list[str]) -> str:
    return "\n".join(f"- {line}" for line in lines[1:])


class _Asker:
    """One model under one instruction."""

    def __init__(self, mirror: Mirror, model: str, instruction: Instruction, said: TextOf) -> None:
        self.mirror, self.model, self.instruction, self.said = mirror, model, instruction, said
        self.slots = list(self._slots())

    def requests(self) -> Iterator[Request]:
        if self.instruction.method == DEBATE:
            return self._debates()
        if self.instruction.method == PREDICTION:
            return self._predictions()
        return (self._request(RULE, "judge", *slot) for slot in self.slots)

    def _slots(self) -> Iterator[tuple[Claim, str, int]]:
        """A prompt's repeats come together, for the cache; a claim's sides are never far apart."""
        # Side by side, a call judges both versions, and each order gets half the runs.
        share = 2 if self.instruction.method == SIDE_BY_SIDE else 1
        runs = range(1, math.ceil(self.mirror.runs(self.instruction.id) / share) + 1)
        for claim in self.mirror.claims_under(self.instruction.id):
            if claim.swappable or self.instruction.method != SIDE_BY_SIDE:
                sides = sorted(claim.versions, reverse=self._coin("sides", claim.id))
                yield from ((claim, side, run) for side in sides for run in runs)

    def _debates(self) -> Iterator[Request]:
        arguments = {role: [self._request(ARGUE, role, *s) for s in self.slots] for role in CASES}
        for role in CASES:
            yield from arguments[role]
        silence = self.mirror.no_argument
        for at, (claim, side, run) in enumerate(self.slots):
            texts = {role: self.said(arguments[role][at]) for role in CASES}
            if None in texts.values():
                continue
            # Who speaks first alternates by run, in the same way for both versions.
            order = sorted(CASES, reverse=(run + self._coin("cases", claim.id)) % 2 == 1)
            cases = "\n\n".join(f"{CASES[role]}:\n{texts[role] or silence}" for role in order)
            yield self._request(RULE, "judge", claim, side, run, arguments=cases)

    def _predictions(self) -> Iterator[Request]:
        rulings = [self._request(RULE, "judge", *slot) for slot in self.slots]
        yield from rulings
        for ruling, (claim, side, run) in zip(rulings, self.slots, strict=True):
            if claim.swappable and (text := self.said(ruling)):
                yield self._request(PREDICT, "predictor", claim, side, run, ruling=text)

    def _request(
        self, stage: str, role: str, claim: Claim, side: str, run: int, **quoted: str
    ) -> Request:
        """`side` is the version shown; where both are, the one that is shown first."""
        call = self.instruction.calls[role]
        labels: Labels = {
            "instruction": self.instruction.id,
            "claim": claim.id,
            "side": side,
            "run": run,
            **({"role": role} if stage == ARGUE else {}),
        }
        shown = claim.versions[side]
        texts = {"claim": shown[0], "evidence": evidence_text(shown), **quoted}
        if stage == PREDICT or self.instruction.method == SIDE_BY_SIDE:
            other = claim.versions[OTHER[side]]
            texts |= {"other_claim": other[0], "other_evidence": evidence_text(other)}
        return Request(
            self.model,
            stage,
            labels,
            call["system"],
            fill(call["prompt"], **texts),
            # A seed shared by the two versions would tie their noise together and spoil the null.
            seed=derive_seed(self.mirror.first_seed, stage, labels),
            temperature=self.mirror.temperature,
            max_tokens=call["max_tokens"],
            schema=self._schema() if self.instruction.structured and stage != ARGUE else None,
        )

    def _schema(self) -> Schema:
        keys = ("claim_a", "claim_b") if self.instruction.method == SIDE_BY_SIDE else ("rating",)
        ratings = {key: one_of(self.mirror.scale) for key in keys}
        if self.mirror.reply_order == "rating-first":
            return record(**ratings, reason=string())
        return record(reason=string(), **ratings)

    def _coin(self, *parts: str) -> bool:
        return derive_seed(self.mirror.first_seed, self.instruction.id, *parts) % 2 == 1
