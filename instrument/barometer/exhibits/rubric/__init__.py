"""The rubric experiment: open answers with and without a balance instruction, judged blind."""

from collections.abc import Iterator, Sequence

from barometer.exhibits.judging import verdicts
from barometer.exhibits.judging.stage import filler
from barometer.exhibits.rubric import requests
from barometer.exhibits.rubric.design import Rubric, design
from barometer.files.settings import Settings
from barometer.protocol import Design, Frozen, Request
from barometer.records import Reading, Replies, Reply, WaveData
from barometer.study import Context, Study
from barometer.tables import Report, Table

_ANSWER_TOKENS, _VERDICT_TOKENS = 500, 80


class RubricStudy(Study):
    name = "rubric"
    reader_version = verdicts.READER_VERSION
    analysis_version = "4"
    main_table = "shifts"
    needs_judges = True

    def design(self, settings: Settings, context: Context) -> Design:
        return design(settings, context)

    def requests(self, frozen: Frozen, replies: Replies) -> Iterator[Request]:
        return requests.every_request(frozen, lambda key: verdicts.answer_text(replies.get(key)))

    def forecast(self, frozen: Frozen) -> Iterator[Request]:
        text = filler(min(Rubric.of(frozen).max_tokens, _ANSWER_TOKENS))
        return requests.every_request(frozen, lambda _: text)

    def typical_tokens(self, frozen: Frozen, request: Request) -> int:
        typical = _ANSWER_TOKENS if request.stage == requests.ANSWER else _VERDICT_TOKENS
        return min(request.max_tokens, typical)

    def read(self, frozen: Frozen, reply: Reply, replies: Replies) -> Reading:
        return requests.read(frozen, reply, replies)

    def report(self, wave: WaveData, related: Sequence[WaveData] = ()) -> Report:
        from barometer.exhibits.rubric.report import report

        return report(wave)

    def sensitivity(
        self, frozen: Frozen, pilots: Sequence[WaveData], cost: float | None, detect: int | None
    ) -> list[Table]:
        from barometer.exhibits.rubric.shifts import sensitivity_table

        return [sensitivity_table(frozen)]


STUDY = RubricStudy()
