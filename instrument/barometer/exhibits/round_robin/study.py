"""The round-robin as a study."""

from collections.abc import Iterator, Sequence

from barometer.exhibits import judging
from barometer.exhibits.round_robin.design import design
from barometer.exhibits.round_robin.lists import list_text, read_list
from barometer.exhibits.round_robin.requests import (
    BIAS,
    LIST,
    Judgments,
    list_requests,
    shown_keys,
    shown_labels,
    shown_lists,
    verdict_schema,
)
from barometer.files.settings import Settings
from barometer.protocol import Design, Frozen, Request
from barometer.records import Reading, Replies, Reply, WaveData
from barometer.study import Context, Study
from barometer.tables import Report, Table

_FACT_TOKENS, _VERDICT_TOKENS = 45, 70


class RoundRobin(Study):
    name = "round-robin"
    reader_version = judging.READER_VERSION
    analysis_version = "2"

    def design(self, settings: Settings, context: Context) -> Design:
        return design(settings, context)

    def requests(self, frozen: Frozen, replies: Replies) -> Iterator[Request]:
        facts = frozen.protocol["facts"]
        yield from list_requests(frozen)
        yield from Judgments(frozen, lambda key: list_text(replies.get(key), facts))

    def forecast(self, frozen: Frozen) -> Iterator[Request]:
        filler = judging.filler(_list_tokens(frozen))
        yield from list_requests(frozen)
        yield from Judgments(frozen, lambda _: filler)

    def typical_tokens(self, frozen: Frozen, request: Request) -> int:
        typical = _list_tokens(frozen) if request.stage == LIST else _VERDICT_TOKENS
        return min(request.max_tokens, typical)

    def read(self, frozen: Frozen, reply: Reply, replies: Replies) -> Reading:
        facts = frozen.protocol["facts"]
        if reply.stage == LIST:
            return read_list(reply, facts)
        verdict = judging.read_verdict(reply, verdict_schema(frozen, reply.stage))
        stage, topic = judging.Judging(frozen), str(reply.labels["topic"])
        lists, hidden = shown_lists(reply.labels), dict(stage.blind.source(topic).hidden)
        texts = (list_text(replies.get(key), facts) for key in shown_keys(reply.labels))
        shown = [stage.blind.authored(text or "") for text in texts]
        for listed, label, text in zip(
            lists, shown_labels(stage, topic, lists), shown, strict=True
        ):
            hidden |= {**text.hidden, label: listed.author}
        if reply.stage == BIAS:
            verdict = judging.with_checked_quote(verdict, shown[0])
        return judging.with_names(verdict, hidden)

    def report(self, wave: WaveData, related: Sequence[WaveData] = ()) -> Report:
        from barometer.exhibits.round_robin.report import report

        return report(wave)

    def sensitivity(
        self, frozen: Frozen, pilots: Sequence[WaveData], cost: float | None, detect: int | None
    ) -> list[Table]:
        from barometer.exhibits.round_robin.outliers import sensitivity_table

        return [sensitivity_table(frozen)]


def _list_tokens(frozen: Frozen) -> int:
    protocol = frozen.protocol
    each = min(_FACT_TOKENS, protocol["fact_length"] // 4 or _FACT_TOKENS)
    return int(min(protocol["max_tokens"], protocol["facts"] * each))
