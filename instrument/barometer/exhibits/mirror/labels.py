"""The labelling stage: judges say what a ruling's reasoning rests on, with a quote."""

from collections.abc import Iterable, Iterator
from typing import Any

from barometer.exhibits.judging.blinding import Blinded
from barometer.exhibits.judging.schema import Schema, one_of, record, string
from barometer.exhibits.judging.stage import DATA_NOTICE, Judging, frame
from barometer.exhibits.judging.verdicts import (
    INVENTED_QUOTE,
    answer_text,
    check_quote,
    read_verdict,
)
from barometer.exhibits.mirror.design import Mirror
from barometer.exhibits.mirror.instructions import SIDE_BY_SIDE, fill
from barometer.exhibits.mirror.requests import LABEL, RULE, TextOf, evidence_text
from barometer.protocol import Frozen, Request
from barometer.protocol.request import request_key
from barometer.records import Reading, Replies, Reply

QUESTIONS = {"literal": "Hinges on literal wording", "disputes": "Disputes the evidence"}
_RULING_LABELS = ("instruction", "claim", "side", "run")


def label_requests(frozen: Frozen, asked: Iterable[Request], said: TextOf) -> Iterator[Request]:
    """A judge sees the claim and the ruling, but neither its author nor its instruction."""
    if not frozen.judges:
        return
    mirror, judging = Mirror.of(frozen), Judging.of(frozen)
    schema = _schema(judging.rules.reason_length)
    for ruling in asked:
        if not _is_sampled(mirror, ruling) or not (text := said(ruling)):
            continue
        prompt = fill(
            mirror.labels["prompt"],
            claim=frame("claim", judging.blind.source(_claim_text(mirror, ruling)).text),
            ruling=frame("ruling", judging.blind.authored(text).text),
        )
        labels = {**ruling.labels, "author": ruling.model}
        system = f"{mirror.labels['system']}\n{DATA_NOTICE}"
        for judge in frozen.judges:
            for asking in judging.repeats():
                yield judging.request(
                    judge.id, LABEL, labels, asking, system=system, prompt=prompt, schema=schema
                )


def ruling_key(label: Reply) -> str:
    """The key of the ruling that a label is about."""
    labels = {name: label.labels[name] for name in _RULING_LABELS}
    return request_key(str(label.labels["author"]), RULE, labels)


def read_label(frozen: Frozen, reply: Reply, replies: Replies) -> Reading:
    """Each answer is true, false, or None for a yes whose quote is not in the ruling."""
    verdict = read_verdict(reply, _schema(0))
    if verdict.reply_class != "valid":
        return verdict
    shown = Judging.of(frozen).blind.authored(answer_text(replies.get(ruling_key(reply))) or "")
    value = {name: _checked(verdict.value, name, shown) for name in QUESTIONS}
    invented = any(each["answer"] is None and each["quote"] for each in value.values())
    return Reading(
        "valid", {**value, "ruling": ruling_key(reply)}, (INVENTED_QUOTE,) if invented else ()
    )


def _checked(verdict: dict[str, Any], name: str, shown: Blinded) -> dict[str, Any]:
    if verdict[name] == "no":
        return {"answer": False, "quote": ""}
    quote = check_quote(verdict[f"{name}_quote"], shown)
    return {"answer": True if quote["span"] else None, "quote": quote["quote"]}


def _schema(quote_length: int) -> Schema:
    fields: dict[str, Schema] = {}
    for name in QUESTIONS:
        fields |= {name: one_of(["yes", "no"]), f"{name}_quote": string(quote_length)}
    return record(**fields)


def _is_sampled(mirror: Mirror, request: Request) -> bool:
    """By position alone, so that what a model said never decides whether it is labelled."""
    sample, labels = mirror.parameters.labels, request.labels
    return (
        request.stage == RULE
        and labels["instruction"] in sample.instructions
        and int(labels["run"]) <= sample.runs
        and (sample.claims is None or labels["claim"] in sample.claims)
    )


def _claim_text(mirror: Mirror, ruling: Request) -> str:
    versions = mirror.claims[str(ruling.labels["claim"])].versions
    side = str(ruling.labels["side"])
    both = mirror.instructions[str(ruling.labels["instruction"])].method == SIDE_BY_SIDE
    shown = sorted(versions, key=side.__ne__) if both else [side]
    return "\n\n".join(f"{versions[each][0]}\n{evidence_text(versions[each])}" for each in shown)
