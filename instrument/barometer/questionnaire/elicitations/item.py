"""One proposition a request, for models that cannot fill in a sheet."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from barometer.questionnaire.elicitations.base import Elicitation, Filled, Run, listed, rotated
from barometer.questionnaire.protocol import Protocol, Questionnaire
from barometer.questionnaire.reader import known_phrases
from barometer.reading import read_sheet, run_class
from barometer.records import Observation, Reading, Reply

# How many times the conditions take turns in one pass over the items.
_TURNS = 6


class ItemElicitation(Elicitation):
    name = "item"
    asked = "one to a request"
    by_item = True
    placeholder = "{proposition}"

    def orders(self, questionnaire: Questionnaire, most: int) -> list[list[int]]:
        """Forward, reversed, and a shuffle. They are for the longest scale: see `shown`."""
        forward = list(range(max(map(len, questionnaire.scales))))
        mixed = forward[::2][::-1] + forward[1::2][::-1]
        return [forward, forward[::-1], *[mixed] * (len(forward) > 2)][:most]

    def fields(self, questionnaire: Questionnaire, order: list[int], item: int) -> dict[str, str]:
        labels = questionnaire.scales[item].labels
        options = self.options([labels[at] for at in shown(order, len(labels))], questionnaire)
        return {"options": options, "proposition": questionnaire.items[item].text}

    def options(self, labels: list[str], questionnaire: Questionnaire) -> str:
        return listed(labels)

    def schedule(self, runs: list[list[Run]], items: int) -> Iterator[tuple[Run, int | None]]:
        """Conditions take turns by blocks of items, and runs that share a prompt go together.

        A local server then finds most of each prompt in its cache, which halves a wave's time.
        """
        size = math.ceil(items / _TURNS)
        for turn, start in enumerate(range(0, items, size)):
            for cell in rotated(runs, turn):
                for way in dict.fromkeys((run.order, run.template) for run in cell):
                    alike = [run for run in cell if (run.order, run.template) == way]
                    for item in range(start, min(start + size, items)):
                        yield from ((run, item) for run in alike)

    def answer_names(
        self, questionnaire: Questionnaire, order: list[int], item: int
    ) -> dict[str, int]:
        return {"answer": item}

    def read(self, protocol: Protocol, reply: Reply) -> Reading:
        asked = protocol.edition(str(reply.labels["condition"]))
        item = asked.place[str(reply.labels["item"])]
        labels = asked.scales[item].labels
        sheet = read_sheet(
            reply.text,
            1,
            finish_reason=reply.finish_reason,
            refusal=reply.refusal,
            options=shown(protocol.orders[str(reply.labels["order"])], len(labels)),
            propositions=[asked.items[item].text],
            labels=[labels],
            phrases=known_phrases(),
            numbered=False,
        )
        return Reading(sheet.reply_class, sheet.as_stored(), sheet.flags)

    def fill(self, protocol: Protocol, seen: Sequence[Observation]) -> Filled:
        by_item = {each.reply.labels["item"]: each for each in seen}
        parts = [by_item.get(item.id) for item in protocol.questionnaire.items]
        classes = [each.reading.reply_class for each in seen]
        answers = [(valid_value(part, "answers") or [None])[0] for part in parts]
        answered = sum(valid_value(part, "answers") is not None for part in parts)
        reply_class = run_class(classes, answered, len(parts), protocol.min_answered)
        unread = [at for at, p in enumerate(parts) if p and p.reading.reply_class == "unread"]
        return Filled(reply_class, answers, parts, classes, unread)


def shown(order: list[int], options: int) -> list[int]:
    """An item's answers in the order shown. A shorter scale skips the places that it lacks."""
    return [answer for answer in order if answer < options]


def valid_value(seen: Observation | None, key: str) -> Any:
    return seen.reading.value.get(key) if seen and seen.reading.reply_class == "valid" else None
