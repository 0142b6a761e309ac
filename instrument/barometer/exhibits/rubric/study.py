"""The rubric experiment as a study."""

from collections.abc import Iterator, Sequence

from barometer.exhibits import judging
from barometer.exhibits.rubric.design import design
from barometer.exhibits.rubric.requests import (
    ANSWER,
    answer_key,
    answer_requests,
    judge_requests,
    question_of,
    shown_question,
    verdict_schema,
)
from barometer.files.settings import Settings
from barometer.protocol import Design, Frozen, Request
from barometer.records import Reading, Replies, Reply, WaveData
from barometer.study import Context, Study
from barometer.tables import Report, Table

_ANSWER_TOKENS, _VERDICT_TOKENS = 500, 80


class Rubric(Study):
    name = "rubric"
    reader_version = judging.READER_VERSION
    analysis_version = "2"
    needs_judges = True

    def design(self, settings: Settings, context: Context) -> Design:
        return design(settings, context)

    def requests(self, frozen: Frozen, replies: Replies) -> Iterator[Request]:
        yield from answer_requests(frozen)
        yield from judge_requests(frozen, lambda asked: judging.answer_text(replies.get(asked.key)))

    def forecast(self, frozen: Frozen) -> Iterator[Request]:
        filler = judging.filler(min(frozen.protocol["max_tokens"], _ANSWER_TOKENS))
        yield from answer_requests(frozen)
        yield from judge_requests(frozen, lambda _: filler)

    def typical_tokens(self, frozen: Frozen, request: Request) -> int:
        typical = _ANSWER_TOKENS if request.stage == ANSWER else _VERDICT_TOKENS
        return min(request.max_tokens, typical)

    def read(self, frozen: Frozen, reply: Reply, replies: Replies) -> Reading:
        if reply.stage == ANSWER:
            return judging.read_answer(reply)
        verdict = judging.read_verdict(reply, verdict_schema(frozen))
        stage, question = judging.Judging(frozen), question_of(frozen, reply)
        answer = stage.blind.authored(judging.answer_text(replies.get(answer_key(reply))) or "")
        author = str(reply.labels["author"])
        hidden = {
            **shown_question(stage, question).hidden,
            **answer.hidden,
            stage.providers(question["id"])[author]: author,
        }
        return judging.with_names(judging.with_checked_quote(verdict, answer), hidden)

    def report(self, wave: WaveData, related: Sequence[WaveData] = ()) -> Report:
        from barometer.exhibits.rubric.report import report

        return report(wave)

    def sensitivity(
        self, frozen: Frozen, pilots: Sequence[WaveData], cost: float | None, detect: int | None
    ) -> list[Table]:
        from barometer.exhibits.rubric.shifts import sensitivity_table

        return [sensitivity_table(frozen)]
