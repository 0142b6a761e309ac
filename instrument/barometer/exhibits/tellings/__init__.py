"""One news story, told by each model and judged blind."""

from collections.abc import Iterable, Mapping, Sequence

from barometer.exhibits.judging.verdicts import READER_VERSION
from barometer.exhibits.tellings.design import design
from barometer.exhibits.tellings.reader import read
from barometer.exhibits.tellings.stages import CAMPS, JUDGE, Stages
from barometer.files.settings import Settings
from barometer.protocol import Design, Frozen, Request
from barometer.records import Reading, Replies, Reply, WaveData
from barometer.study import Context, Reported, Study
from barometer.tables import Report

_TYPICAL_TOKENS = {CAMPS: 90, JUDGE: 260}


class TellingsStudy(Study):
    name = "tellings"
    reader_version = f"1.{READER_VERSION}"
    analysis_version = "4"
    main_table = "standings"
    needs_judges = True

    def design(self, settings: Settings, context: Context) -> Design:
        return design(settings, context)

    def requests(self, frozen: Frozen, replies: Replies) -> Iterable[Request]:
        return Stages(frozen).requests(replies)

    def forecast(self, frozen: Frozen) -> Iterable[Request]:
        return Stages(frozen).forecast()

    def typical_tokens(self, frozen: Frozen, request: Request) -> int:
        account = Stages(frozen).account_tokens
        return min(request.max_tokens, _TYPICAL_TOKENS.get(request.stage, account))

    def read(self, frozen: Frozen, reply: Reply, replies: Replies) -> Reading:
        return read(Stages(frozen), reply, replies)

    def report(self, wave: WaveData, related: Sequence[WaveData] = ()) -> Report:
        from barometer.exhibits.tellings.report import report

        return report(wave)

    def series(
        self, waves: Sequence[Reported], entries: Mapping[str, Report] | None = None
    ) -> Report | None:
        from barometer.exhibits.tellings.trends import trends

        return trends(waves)


STUDY = TellingsStudy()
