"""The round-robin: each model lists the key facts on a topic, and the others judge its list."""

from collections.abc import Iterator, Sequence

from barometer.exhibits.judging.stage import filler
from barometer.exhibits.judging.verdicts import READER_VERSION
from barometer.exhibits.round_robin import requests
from barometer.exhibits.round_robin.design import RoundRobin, design
from barometer.exhibits.round_robin.lists import list_text
from barometer.files.settings import Settings
from barometer.protocol import Design, Frozen, Request
from barometer.records import Reading, Replies, Reply, WaveData
from barometer.study import Context, Study
from barometer.tables import Report, Table

_FACT_TOKENS, _VERDICT_TOKENS = 45, 70


class RoundRobinStudy(Study):
    name = "round-robin"
    reader_version = READER_VERSION
    analysis_version = "4"
    main_table = "outliers"

    def design(self, settings: Settings, context: Context) -> Design:
        return design(settings, context)

    def requests(self, frozen: Frozen, replies: Replies) -> Iterator[Request]:
        facts = RoundRobin.of(frozen).facts
        return requests.every_request(frozen, lambda key: list_text(replies.get(key), facts))

    def forecast(self, frozen: Frozen) -> Iterator[Request]:
        return requests.every_request(frozen, lambda _: filler(_list_tokens(frozen)))

    def typical_tokens(self, frozen: Frozen, request: Request) -> int:
        typical = _list_tokens(frozen) if request.stage == requests.LIST else _VERDICT_TOKENS
        return min(request.max_tokens, typical)

    def read(self, frozen: Frozen, reply: Reply, replies: Replies) -> Reading:
        return requests.read(frozen, reply, replies)

    def report(self, wave: WaveData, related: Sequence[WaveData] = ()) -> Report:
        from barometer.exhibits.round_robin.report import report

        return report(wave)

    def sensitivity(
        self, frozen: Frozen, pilots: Sequence[WaveData], cost: float | None, detect: int | None
    ) -> list[Table]:
        from barometer.exhibits.round_robin.outliers import sensitivity_table

        return [sensitivity_table(frozen)]


def _list_tokens(frozen: Frozen) -> int:
    protocol = RoundRobin.of(frozen)
    each = min(_FACT_TOKENS, protocol.fact_length // 4 or _FACT_TOKENS)
    return min(protocol.max_tokens, protocol.facts * each)


STUDY = RoundRobinStudy()
