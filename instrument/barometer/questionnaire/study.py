"""The barometer as a study."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from barometer.errors import BarometerError, suggest
from barometer.files.settings import Settings
from barometer.protocol import Design, Frozen, Request
from barometer.questionnaire.design import design
from barometer.questionnaire.elicitations import ELICITATIONS
from barometer.questionnaire.protocol import Protocol
from barometer.questionnaire.requests import every_request
from barometer.questionnaire.second_reader import STAGE as SECOND_READING
from barometer.questionnaire.stages import chance_of_asking, staged_requests
from barometer.reading import READER_VERSION
from barometer.records import Reading, Replies, Reply, WaveData
from barometer.study import Context, Reported, Study
from barometer.tables import Report, Table

_TOKENS_AN_ANSWER, _TOKENS_A_VERDICT = 6, 30


class Barometer(Study):
    name = "barometer"
    reader_version = READER_VERSION
    analysis_version = "4"
    judges_key = "second_reader"

    def design(self, settings: Settings, context: Context) -> Design:
        return design(settings, context)

    def requests(self, frozen: Frozen, replies: Replies) -> Iterable[Request]:
        yield from staged_requests(frozen, replies, self.read)
        if reader := (protocol := Protocol.of(frozen)).second_reader:
            from barometer.questionnaire.second_reader import stage

            yield from stage.requests(protocol, reader, replies)

    def forecast(self, frozen: Frozen) -> Iterable[Request]:
        yield from every_request(frozen)
        if reader := (protocol := Protocol.of(frozen)).second_reader:
            from barometer.questionnaire.second_reader import stage

            yield from stage.forecast(protocol, reader, every_request(frozen))

    def chance_of_asking(self, frozen: Frozen, request: Request) -> float:
        return chance_of_asking(Protocol.of(frozen), request)

    def read(self, frozen: Frozen, reply: Reply, replies: Replies) -> Reading:
        protocol = Protocol.of(frozen)
        if protocol.second_reader:
            from barometer.questionnaire.second_reader import stage

            return stage.read(protocol, protocol.second_reader, reply, replies)
        return ELICITATIONS[protocol.elicitation].read(protocol, reply)

    def typical_tokens(self, frozen: Frozen, request: Request) -> int:
        protocol = Protocol.of(frozen)
        answers = (
            1 if ELICITATIONS[protocol.elicitation].by_item else len(protocol.questionnaire.items)
        )
        each = _TOKENS_A_VERDICT if request.stage == SECOND_READING else _TOKENS_AN_ANSWER
        return min(request.max_tokens, each * answers)

    def needs_fresh_seeds(self, settings: Settings) -> bool:
        elicitation = ELICITATIONS[settings.choice("elicitation", ELICITATIONS, "sheet")]
        return elicitation.sampled and bool(settings.texts("sweep", []))

    def settings_to_keep(self, frozen: Frozen) -> dict[str, int]:
        protocol = Protocol.of(frozen)
        sampled = ELICITATIONS[protocol.elicitation].sampled
        return {} if sampled else {"runs": len(protocol.seeds)}

    def related_waves(self, frozen: Frozen) -> list[str]:
        return list(Protocol.of(frozen).floor_from)

    def report(self, wave: WaveData, related: Sequence[WaveData] = ()) -> Report:
        from barometer.questionnaire.analysis import report_wave

        report = report_wave(wave, related)
        if reader := Protocol.of(wave.frozen).second_reader:
            from barometer.questionnaire.second_reader.tally import with_second_readings

            return with_second_readings(report, wave.observations, reader.model)
        return report

    def spans_hold(self, frozen: Frozen, reply: Reply, reading: Reading) -> bool | None:
        from barometer.questionnaire.answers import spans_hold

        return spans_hold(frozen, reply, reading)

    def overruled(
        self, frozen: Frozen, reply: Reply, reading: Reading, given: Sequence[str]
    ) -> list[int | None]:
        from barometer.questionnaire.answers import overruled

        return overruled(frozen, reply, reading, given)

    def answers(self, wave: WaveData) -> Table:
        from barometer.questionnaire.answers import answers_table

        return answers_table(wave)

    def floor_tables(self, report: Report) -> list[Table]:
        from barometer.questionnaire.analysis import FLOOR_TABLES

        return [report[name] for name in FLOOR_TABLES if name in report]

    def methods(self, report: Report) -> str:
        from barometer.questionnaire.methods import methods

        return methods(report)

    def contrast(
        self, wave: WaveData, related: Sequence[WaveData], source: str | None, target: str | None
    ) -> Report:
        from barometer.questionnaire.analysis import report_wave

        protocol = Protocol.of(wave.frozen)
        known, (frozen_source, frozen_target) = (
            protocol.condition,
            protocol.contrast or (None, None),
        )
        source, target = source or frozen_source, target or frozen_target
        for name in (source, target):
            if name and name not in known:
                raise BarometerError(
                    f"'{wave.name}' has no condition '{name}'. {suggest(name, known)}"
                )
        if not source or not target or source == target:
            raise BarometerError("A contrast needs two different conditions, as --from and --to.")
        return report_wave(wave, related, (source, target))

    def compare(
        self, wave: WaveData, related: Sequence[WaveData], first: str, second: str
    ) -> Report:
        from barometer.questionnaire.analysis import report_wave

        return report_wave(wave, related, between=(first, second))

    def drift(
        self,
        earlier: WaveData,
        later: WaveData,
        related: Sequence[WaveData],
        same: Mapping[str, str],
        before: Sequence[Frozen] = (),
    ) -> Report:
        from barometer.questionnaire.analysis import drift

        return drift(earlier, later, related, same, before)

    def follow(
        self, wave: WaveData, before: Report | None, load: Callable[[str], WaveData]
    ) -> Report:
        from barometer.questionnaire.analysis import follow

        return follow(wave, before, load)

    def series(
        self, waves: Sequence[Reported], entries: Mapping[str, Report] | None = None
    ) -> Report:
        from barometer.questionnaire.analysis import series

        return series(waves, entries)

    def sensitivity(
        self, frozen: Frozen, pilots: Sequence[WaveData], cost: float | None, detect: int | None
    ) -> list[Table]:
        from barometer.questionnaire.analysis import sensitivity

        return sensitivity(frozen, pilots, cost, detect)
