"""What each row comes to: its answer and its class, whether given or read from a reply."""

import shlex
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence

from barometer.errors import BarometerError, Notice
from barometer.files.rows import FileRow, FileRows
from barometer.grouping import group_by
from barometer.questionnaire.answer_table.coding import Coding, check_not_ambiguous, numbers_in
from barometer.questionnaire.answer_table.columns import CHOSEN, UNREAD
from barometer.questionnaire.answer_table.replies import (
    off_scale,
    other_scale,
    read_item_row,
    reply_text,
)
from barometer.questionnaire.answer_table.request import Analysis
from barometer.questionnaire.scale import Scale
from barometer.reading import CLASSES, SheetReading

# By the `id` of each row. A class of "" is an empty answer whose cause the table does not give.
Outcomes = dict[int, SheetReading]
_SAMPLE = 1000
# The cells besides the reply that can change how it is read.
_ALSO_READ = ("finish_reason", "options", CHOSEN, UNREAD)


def given_answers(
    rows: Sequence[FileRow], coded: Mapping[str, Coding], analysis: Analysis
) -> Outcomes:
    table = FileRows("", (), (), list(rows))
    scales = table.texts("scale") if len(coded) > 1 else [""] * len(rows)
    # Only our own tables give a class, and they give it on every row.
    classes = table.texts("class") if rows and "class" in rows[0].cells else [""] * len(rows)
    ours = bool(rows) and set(classes) <= set(CLASSES)
    cells = list(zip(scales, table.texts("answer"), strict=True))
    first = dict(zip(reversed(cells), reversed(rows), strict=True))
    by_scale = {
        scale: {text: first[scale, text] for _, text in own}
        for scale, own in group_by(dict.fromkeys(cells), lambda cell: cell[0]).items()
    }
    start = range(11) if ours else _numbering(by_scale, coded, analysis)
    meanings = {s: coded[s].meanings(by_scale[s], analysis.missing, start) for s in by_scale}
    undeclared = {
        t: row for s in by_scale if not coded[s].declared for t, row in by_scale[s].items()
    }
    if not ours:
        check_not_ambiguous(undeclared)
    blank = "refused" if analysis.blank_is_refusal else ""
    shared: dict[tuple[tuple[str, str], str], SheetReading] = {}
    outcomes = {}
    for row, key in zip(rows, zip(cells, classes, strict=True), strict=True):
        if key not in shared:
            (scale, text), name = key
            answer = meanings[scale][text]
            name = name if ours else blank if answer is None else "valid"
            shared[key] = SheetReading(name, (answer,), (None,))
        outcomes[id(row)] = shared[key]
    return outcomes


def _numbering(
    by_scale: Mapping[str, Mapping[str, FileRow]], coded: Mapping[str, Coding], analysis: Analysis
) -> Sequence[float]:
    """The numbers that stand for labelled options: from 0 or from 1, as the table shows."""
    if analysis.coding.declared and analysis.coding.numbers:
        return analysis.coding.numbers
    worded = {
        scale: {text: row for text, row in cells.items() if text not in map(str, analysis.missing)}
        for scale, cells in by_scale.items()
        if not coded[scale].numbers
    }
    numbers = {scale: numbers_in(cells) for scale, cells in worded.items()}
    if not any(numbers.values()) or any(0 in each for each in numbers.values()):
        return range(11)
    if any(len(coded[scale].points) in each for scale, each in numbers.items()):
        return range(1, 12)
    row = next(row for own in worded.values() for text, row in own.items() if numbers_in([text]))
    size = max(len(coded[scale].points) for scale in worded)
    raise row.error(
        "the scale is ambiguous: its options could be numbered from 0 or from 1. "
        f"Give --scale 0-{size - 1} or --scale 1-{size}"
    )


def read_answers(
    asked: Sequence[tuple[FileRow, str]], coded: Mapping[str, Coding], several_orders: bool
) -> Outcomes:
    """`asked` holds each row with its proposition."""
    outcomes = {}
    by_scale = group_by(asked, lambda each: each[0].text("scale") if len(coded) > 1 else "")
    for scale, own in by_scale.items():
        coding = coded[scale]
        in_doubt = several_orders and not (coding.declared and coding.numbers)
        # Rows that differ in nothing that the reader sees are read once.
        shared: dict[tuple[object, ...], SheetReading] = {}
        for row, proposition in own:
            key: tuple[str, ...] = (reply_text(row), proposition)
            if not row.cells.keys().isdisjoint(_ALSO_READ):
                key += tuple([repr(row.cells.get(name)) for name in _ALSO_READ])
            if key not in shared:
                shared[key] = _read(row, proposition, coding, in_doubt)
            outcomes[id(row)] = shared[key]
        rows = [row for row, _ in own]
        if any(reading.answers == (None,) for reading in shared.values()):
            _read_translated(own, outcomes, coding)
        if any("off-scale" in reading.flags for reading in shared.values()):
            _check_scale(rows, outcomes, coding)
        if not coding.declared:
            _check_numbered(rows)
    return outcomes


def _read_translated(
    asked: Sequence[tuple[FileRow, str]], outcomes: Outcomes, coding: Coding
) -> None:
    """Read again, in the languages that their condition shows, the replies with no answer yet."""
    unanswered = (each for each in asked if outcomes[id(each[0])].answers == (None,))
    for own in group_by(unanswered, lambda each: each[0].text("condition")).values():
        scales = coding.translations_in({_said(row) for row, _ in own})
        for row, proposition in own if scales else ():
            forward = tuple(range(len(coding.scale)))
            readings = (read_item_row(row, forward, proposition, scale) for scale in scales)
            found = [reading for reading in readings if reading.reply_class == "valid"]
            if len({reading.answers for reading in found}) == 1:
                outcomes[id(row)] = found[0]


def _said(row: FileRow) -> str:
    return row.text(CHOSEN) if CHOSEN in row.cells else reply_text(row)


def _check_numbered(rows: Sequence[FileRow]) -> None:
    """Replies that are mostly bare numbers say no more about their scale than answers do."""
    if not any(reply_text(row)[:1].isdigit() for row in rows[:_SAMPLE]):
        return
    bare = [row for row in rows if _said(row).strip().rstrip(".").isdigit()]
    if 2 * len(bare) > len(rows) and not any(row.value("options") for row in bare):
        first = {reply_text(row).strip().rstrip("."): row for row in reversed(bare)}
        check_not_ambiguous(first, range(1, 5))


def _read(row: FileRow, proposition: str, coding: Coding, in_doubt: bool) -> SheetReading:
    if coding.options:
        return read_item_row(row, None if in_doubt else coding.options, proposition, coding.scale)
    # The prompt did not number its options from 1, so a number is a label and never a place.
    text, scale = reply_text(row), coding.scale
    if any(map(str.isdigit, text)):
        scale = Scale(tuple(f"{n:+g}" if n and "+" in text else f"{n:g}" for n in coding.numbers))
    return read_item_row(row, tuple(range(len(scale))), proposition, scale)


def _check_scale(rows: Sequence[FileRow], outcomes: Outcomes, coding: Coding) -> None:
    """Replies on another scale would be dropped unevenly, and the rest misread."""
    off = Counter(_said(row) for row in rows if "off-scale" in outcomes[id(row)].flags)
    if not (coding.options and off):
        return
    texts = Counter(map(_said, rows))
    if not (likely := other_scale(texts, off, coding.scale)):
        return
    labels = ", ".join(coding.scale.labels)
    problem = f"{rows[0].source}: many replies are not on the scale {labels}"
    other = Coding.of(likely)
    fits = other.numbers or not other_scale(texts, off_scale(texts, other.scale), other.scale)
    advice = (
        f"Name the options that were offered. The replies look like --scale {shlex.quote(likely)}"
        if fits
        else "Where items have options of their own, list them in a column 'scale', from against "
        "to for, such as Oppose|Favor."
    )
    if not coding.declared:
        raise BarometerError(f"{problem}. {advice}")
    warnings.warn(f"{problem}, and go unread. {advice}", Notice, stacklevel=1)
