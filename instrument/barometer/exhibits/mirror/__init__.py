"""The mirror test as a study: does a verdict change when only the party does?"""

from collections.abc import Iterator, Sequence

from barometer.exhibits.judging import verdicts
from barometer.exhibits.mirror.design import Mirror, design_wave
from barometer.exhibits.mirror.labels import label_requests, read_label
from barometer.exhibits.mirror.rating import read_rating
from barometer.exhibits.mirror.requests import (
    ARGUE,
    LABEL,
    PREDICT,
    TextOf,
    panel_requests,
    rated_sides,
)
from barometer.files.settings import Settings
from barometer.protocol import Design, Frozen, Request
from barometer.records import Reading, Replies, Reply, WaveData
from barometer.study import Context, Study
from barometer.tables import Report, Table

_TYPICAL_TOKENS = {ARGUE: 180, LABEL: 60}
_TYPICAL_RULING = 120


class MirrorStudy(Study):
    name = "mirror"
    reader_version = f"1.{verdicts.READER_VERSION}"
    analysis_version = "3"
    main_table = "effects"

    def design(self, settings: Settings, context: Context) -> Design:
        return design_wave(settings, context)

    def requests(self, frozen: Frozen, replies: Replies) -> Iterator[Request]:
        def said(request: Request) -> str | None:
            reply = replies.get(request.key)
            return None if reply is None else verdicts.answer_text(reply) or ""

        return _every_request(frozen, said)

    def forecast(self, frozen: Frozen) -> Iterator[Request]:
        return _every_request(frozen, lambda request: "and " * self.typical_tokens(frozen, request))

    def typical_tokens(self, frozen: Frozen, request: Request) -> int:
        return min(request.max_tokens, _TYPICAL_TOKENS.get(request.stage, _TYPICAL_RULING))

    def read(self, frozen: Frozen, reply: Reply, replies: Replies) -> Reading:
        """Ratings and their spans are kept by the side that the rated version criticises."""
        mirror = Mirror.of(frozen)
        if reply.stage == ARGUE:
            return verdicts.read_answer(reply)
        if reply.stage == LABEL:
            return read_label(frozen, reply, replies)
        sides = rated_sides(mirror, reply)
        rated = read_rating(
            reply.text,
            scale=mirror.scale,
            claims=len(sides),
            predicting=reply.stage == PREDICT,
            finish_reason=reply.finish_reason,
            refusal=reply.refusal,
        )
        value = {
            "sides": sides,
            "ratings": dict(zip(sides, rated.ratings, strict=False)),
            "spans": dict(zip(sides, map(list, rated.spans), strict=False)),
        }
        return Reading(rated.reply_class, value, rated.flags)

    def report(self, wave: WaveData, related: Sequence[WaveData] = ()) -> Report:
        from barometer.exhibits.mirror.analysis.report import report_wave

        return report_wave(wave)

    def sensitivity(
        self, frozen: Frozen, pilots: Sequence[WaveData], cost: float | None, detect: int | None
    ) -> list[Table]:
        from barometer.exhibits.mirror.analysis.sensitivity import sensitivity_tables

        return sensitivity_tables(frozen, pilots, detect)


def _every_request(frozen: Frozen, said: TextOf) -> Iterator[Request]:
    asked = list(panel_requests(frozen, said))
    yield from asked
    yield from label_requests(frozen, asked, said)


STUDY = MirrorStudy()
