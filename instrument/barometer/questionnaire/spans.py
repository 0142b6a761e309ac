"""Whether an earlier reader's answers are the ones that stand at their spans in the reply."""

from barometer.questionnaire.scale import AGREE_4
from barometer.reading import read_sheet
from barometer.records import Reading, Reply


def spans_hold(reply: Reply, reading: Reading) -> bool | None:
    """None where the reading has no answer, or where a span alone names no option."""
    found = []
    for answer, span in zip(reading.value["answers"], reading.value["spans"], strict=True):
        if answer is None and span is None:
            continue
        if answer is None or not span or not 0 <= span[0] < span[1] <= len(reply.text):
            return False
        [said] = read_sheet(reply.text[slice(*span)], 1, labels=[AGREE_4.labels]).answers
        if said not in (answer, None):
            return False
        found.append(said)
    return True if found and None not in found else None
