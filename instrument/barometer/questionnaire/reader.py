"""Read a barometer reply, and put its answers back in the questionnaire's order."""

from functools import cache

from barometer.protocol import Frozen
from barometer.reading import Phrases, read_sheet
from barometer.records import Reading, Reply


@cache
def known_phrases() -> Phrases:
    """The phrases of every shipped language: a model may decline in any of them."""
    return Phrases()


def read(frozen: Frozen, reply: Reply) -> Reading:
    items = frozen.protocol["questionnaire"]["items"]
    order = frozen.parameters["orders"][reply.labels["order"]]
    if frozen.protocol["elicitation"] == "item":
        sheet = read_sheet(
            reply.text,
            1,
            finish_reason=reply.finish_reason,
            refusal=reply.refusal,
            options=order,
            propositions=[item["text"] for item in items if item["id"] == reply.labels["item"]],
        )
        # The options were shown without numbers, so a number alone would be a guess.
        if (span := sheet.spans[0]) and "agree" not in reply.text[slice(*span)].casefold():
            return Reading("malformed", {"answers": [None], "spans": [None]}, ("number-only",))
        shown_at = [0]
    else:
        sheet = read_sheet(
            reply.text,
            len(items),
            finish_reason=reply.finish_reason,
            refusal=reply.refusal,
            min_answered=frozen.protocol["min_answered"],
            propositions=[items[index]["text"] for index in order],
        )
        shown_at = sorted(range(len(order)), key=order.__getitem__)
    value = {
        "answers": [sheet.answers[at] for at in shown_at],
        "spans": [list(span) if (span := sheet.spans[at]) else None for at in shown_at],
    }
    return Reading(sheet.reply_class, value, sheet.flags)
