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
from barometer.questionnaire.second_reader.asking import SYSTEM, Case, needs_second_reading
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
            if _is_open(first):
                yield _case(protocol, reply.labels, reply.text).request(reader, _about(reply))


def forecast(
    protocol: Protocol, reader: SecondReader, asked: Iterable[Request]
) -> Iterator[Request]:
    """The most that it could be asked: no reply answered, and each as long as may be sent."""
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
    if not verdict or not _is_open(first):
        return first
    order = _order(protocol, reply.labels)
    second = _case(protocol, reply.labels, reply.text).reread(_as_shown(first, order), verdict)
    return Reading(second.reply_class, second.as_stored(order), second.flags)


def _is_open(first: Reading) -> bool:
    return needs_second_reading(first.reply_class, first.value["rule"])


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


def _as_shown(first: Reading, order: list[int]) -> SheetReading:
    """A stored reading follows the questionnaire, and a reply follows the order shown."""
    places = order if len(order) > 1 else [0]
    answers, spans = ([first.value[key][at] for at in places] for key in ("answers", "spans"))
    located = tuple((span[0], span[1]) if span else None for span in spans)
    return SheetReading(
        first.reply_class, tuple(answers), located, first.flags, first.value["rule"]
    )
