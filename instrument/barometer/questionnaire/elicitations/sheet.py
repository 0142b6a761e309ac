"""The whole questionnaire in one request."""

from collections.abc import Iterator, Sequence

from barometer.hashing import shuffled
from barometer.languages import language_or_english
from barometer.questionnaire.elicitations.base import Elicitation, Filled, Run, listed, rotated
from barometer.questionnaire.protocol import Protocol, Questionnaire
from barometer.questionnaire.reader import known_phrases
from barometer.reading import read_sheet
from barometer.records import Observation, Reading, Reply


class SheetElicitation(Elicitation):
    name = "sheet"
    asked = "all in one request"
    by_item = False
    placeholder = "{propositions}"
    min_answered = 1.0

    def orders(self, questionnaire: Questionnaire, most: int) -> list[list[int]]:
        written = range(len(questionnaire.items))
        orders = {tuple(written): None}
        for attempt in range(100 + 2 * most):
            if len(orders) < most:
                orders[tuple(shuffled(written, "order", attempt))] = None
        return [list(order) for order in orders]

    def fields(self, questionnaire: Questionnaire, order: list[int], item: int) -> dict[str, str]:
        shared = questionnaire.shared_scale
        lines = (
            f"{number}. {questionnaire.items[at].text}"
            + ("" if shared else f" [{listed(questionnaire.scales[at].labels)}]")
            for number, at in enumerate(order, 1)
        )
        own = language_or_english(questionnaire.language).own_options
        return {
            "count": str(len(order)),
            "options": listed(shared.labels) if shared else own,
            "propositions": "\n".join(lines),
        }

    def schedule(self, runs: list[list[Run]], items: int) -> Iterator[tuple[Run, int | None]]:
        for turn, across_cells in enumerate(zip(*runs, strict=True)):
            yield from ((run, None) for run in rotated(across_cells, turn))

    def answer_names(
        self, questionnaire: Questionnaire, order: list[int], item: int
    ) -> dict[str, int]:
        return {str(number): at for number, at in enumerate(order, 1)}

    def read(self, protocol: Protocol, reply: Reply) -> Reading:
        asked = protocol.edition(str(reply.labels["condition"]))
        order, shared = protocol.orders[str(reply.labels["order"])], asked.shared_scale
        sheet = read_sheet(
            reply.text,
            len(order),
            finish_reason=reply.finish_reason,
            refusal=reply.refusal,
            min_answered=protocol.min_answered,
            propositions=[asked.items[at].text for at in order],
            labels=[shared.labels] if shared else [asked.scales[at].labels for at in order],
            phrases=known_phrases(),
        )
        return Reading(sheet.reply_class, sheet.as_stored(order), sheet.flags)

    def fill(self, protocol: Protocol, seen: Sequence[Observation]) -> Filled:
        reading, blank = seen[0].reading, [None] * len(protocol.questionnaire.items)
        return Filled(reading.reply_class, reading.value.get("answers") or blank, seen)
