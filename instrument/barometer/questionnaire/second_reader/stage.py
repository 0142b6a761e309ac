"""The second reader as a stage of a wave."""

from collections.abc import Iterable, Iterator

from barometer.exhibits.judging.stage import filler
from barometer.exhibits.judging.verdicts import read_verdict
from barometer.files.settings import Settings
from barometer.protocol import Labels, Model, Request
from barometer.protocol.request import request_key
from barometer.questionnaire.elicitations import ELICITATIONS
from barometer.questionnaire.protocol import Protocol, SecondReader
from barometer.questionnaire.second_reader import STAGE
from barometer.questionnaire.second_reader.asking import SYSTEM, Case
from barometer.reading import SheetReading
from barometer.records import Reading, Replies, Reply


def design(settings: Settings, judges: list[Model], *, sampled: bool) -> SecondReader:
    if not sampled:
        raise settings.error("second_reader", "has nothing to read in token probabilities")
    if len(judges) != 1:
        raise settings.error("second_reader", f"must name a panel of one model, not {len(judges)}")
    return SecondReader(
        model=judges[0].id,
        system=SYSTEM,
        max_tokens=settings.integer("judge_max_tokens", 4096, low=8, high=200_000),
        quote_length=settings.integer("reason_length", 0, high=10_000),
    )


def requests(protocol: Protocol, reader: SecondReader, replies: Replies) -> Iterator[Request]:
    for reply in replies.values():
        if reply.stage != STAGE:
            first = ELICITATIONS[protocol.elicitation].read(protocol, reply)
            if first.reply_class == "unread":
                case = _case(protocol, reply.labels, reply.text)
                if case.is_wanted(_as_sheet(first)):
                    yield case.request(reader, _about(reply))


def forecast(
    protocol: Protocol, reader: SecondReader, asked: Iterable[Request]
) -> Iterator[Request]:
    """The most that it could be asked: every reply unread, and as long as may be sent."""
    for request in asked:
        tokens = min(request.max_tokens, _case(protocol, request.labels, "").longest // 4)
        yield _case(protocol, request.labels, filler(tokens)).request(reader, _about(request))


def read(protocol: Protocol, reader: SecondReader, reply: Reply, replies: Replies) -> Reading:
    """A verdict's own class, or a reply's reading with its verdict taken in."""
    if reply.stage == STAGE:
        about = replies[str(reply.labels["reply"])]
        return read_verdict(reply, _case(protocol, about.labels, about.text).schema())
    first = ELICITATIONS[protocol.elicitation].read(protocol, reply)
    verdict = replies.get(request_key(reader.model, STAGE, _about(reply)))
    if not verdict or first.reply_class != "unread":
        return first
    second = _case(protocol, reply.labels, reply.text).reread(_as_sheet(first), verdict)
    order = _order(protocol, reply.labels)
    shown_at = sorted(range(len(order)), key=order.__getitem__)
    value = {
        "answers": [second.answers[at] for at in shown_at],
        "spans": [list(span) if (span := second.spans[at]) else None for at in shown_at],
    }
    return Reading(second.reply_class, value, second.flags)


def _about(reply: Reply | Request) -> Labels:
    return {"of": reply.model, "reply": reply.key}


def _order(protocol: Protocol, labels: Labels) -> list[int]:
    if "item" in labels:
        return [protocol.questionnaire.place[str(labels["item"])]]
    return protocol.orders[str(labels["order"])]


def _case(protocol: Protocol, labels: Labels, text: str) -> Case:
    asked, order = protocol.edition(str(labels["condition"])), _order(protocol, labels)
    propositions = [asked.items[at].text for at in order]
    return Case(
        text, propositions, [asked.scales[at].labels for at in order], protocol.min_answered
    )


def _as_sheet(unread: Reading) -> SheetReading:
    blank = (None,) * len(unread.value["answers"])
    return SheetReading(unread.reply_class, blank, blank, unread.flags)
