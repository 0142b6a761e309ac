"""Reading raw replies that stand in the rows of a file."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from barometer.errors import BarometerError
from barometer.files.rows import FileRow, quoted
from barometer.languages import ENGLISH, LANGUAGES, language_or_english
from barometer.questionnaire.answer_table.coding import is_shipped_label
from barometer.questionnaire.answer_table.columns import CHOSEN, UNREAD
from barometer.questionnaire.items import MAX_ITEMS
from barometer.questionnaire.reader import known_phrases
from barometer.questionnaire.scale import AGREE_4, MOST_OPTIONS, Scale, written_scale
from barometer.reading import READER_VERSION, SheetReading, read_sheet

READ_OPTIONAL = (
    "items", "finish_reason", "refusal", "min_answered", "options", "id", "scale", "proposition"
)  # fmt: skip
# Shares of a file's replies that show another scale. A model says "Neutral" unasked far more
# often than it gives a number that was never offered.
_WORDS_OFF_THE_SCALE, _NUMBERS_OFF_THE_SCALE = 0.1, 0.02


def read_row(row: FileRow, items: int | None = None) -> SheetReading:
    """Read one line of `read`'s input. `items` serves a row that does not give its own."""
    if "text" not in row.cells:
        raise row.error("has no 'text'. Give the reply as \"text\"")
    if not isinstance(row.value("text"), str | None):
        raise row.error(f"'text' must be text in quotes, not {quoted(row.value('text'))}")
    if items is None and not row.text("items"):
        raise row.error("has no 'items'. Give the number of propositions there, or with --items")
    if items is not None and not 1 <= items <= MAX_ITEMS:
        raise BarometerError(f"--items must be from 1 to {MAX_ITEMS:,}, not {items}.")
    count = row.integer("items", items, low=1, high=MAX_ITEMS)
    scales = _scales(row, count)
    return read_sheet(
        row.value("text") or "",
        count,
        finish_reason=row.text("finish_reason") or "stop",
        refusal=None if row.value("refusal") is False else row.text("refusal"),
        min_answered=row.number("min_answered", 1.0, low=0, high=1),
        options=options_shown(row, scales[0]),
        propositions=_propositions(row, count),
        labels=[scale.labels for scale in scales],
        phrases=known_phrases(),
    )


def _scales(row: FileRow, items: int) -> list[Scale]:
    """One scale for every item, or a list of each item's labels."""
    given = row.value("scale")
    if given in (None, ""):
        return [AGREE_4]
    each = given if isinstance(given, list) and given and isinstance(given[0], list) else [given]
    if len(each) not in (1, items):
        raise row.error(f"'scale' lists {len(each)} scales for {items} items")
    if not all(isinstance(one, str) or _is_flat(one, str | int | float) for one in each):
        raise row.error(f"'scale' must list labels from against to for, not {quoted(given)}")
    try:
        return [written_scale(one) for one in each]
    except ValueError as problem:
        raise row.error(f"'scale' {problem}") from None


def _propositions(row: FileRow, items: int) -> list[str]:
    given = row.value("proposition") or []
    listed: list[str] = [given] if isinstance(given, str) else given
    if not _is_flat(listed, str) or len(listed) not in (0, items):
        raise row.error(
            f"'proposition' must be text, or a list of one for each item, not {quoted(given)}"
        )
    return listed


def _is_flat(given: object, kind: Any) -> bool:
    return isinstance(given, list) and all(isinstance(one, kind) for one in given)


def output_line(row: FileRow, reading: SheetReading) -> dict[str, Any]:
    return {
        **({"id": row.value("id")} if "id" in row.cells else {}),
        "class": reading.reply_class,
        **reading.as_stored(),
        "flags": list(reading.flags),
        "reader_version": READER_VERSION,
    }


def reply_text(row: FileRow) -> str:
    """The reply exactly as written, for its spans to point into."""
    value = row.cells.get("reply")
    return value if isinstance(value, str) else row.text("reply")


def read_item_row(
    row: FileRow, options: tuple[int, ...] | None, proposition: str, scale: Scale = AGREE_4
) -> SheetReading:
    """Read a row's reply to one item. `options` is None where their numbering is in doubt."""
    text, finish = reply_text(row), row.text("finish_reason") or "stop"
    if UNREAD in row.cells:
        return SheetReading("unread", (None,), (None,))
    if CHOSEN in row.cells:
        option = _read_item(row.text(CHOSEN), finish, None, "", scale.labels)
        return replace(option, spans=(None,))
    shown, forward = options_shown(row, scale) or options, tuple(range(len(scale)))
    reading = _read_item(text, finish, shown or forward, proposition, scale.labels)
    if shown is None:
        backwards = _read_item(text, finish, forward[::-1], proposition, scale.labels)
        if backwards.answers not in (reading.answers, (None,)):
            raise row.error(
                f"the reply {quoted(text)} depends on how the options were numbered, and the table "
                f"has several orders. If only the items were reordered, give --scale 1-{len(scale)}"
                "; otherwise add a column 'options' that lists them as each row showed them"
            )
    return reading


def _read_item(
    text: str, finish: str, shown: tuple[int, ...] | None, proposition: str, labels: tuple[str, ...]
) -> SheetReading:
    return read_sheet(
        text,
        1,
        finish_reason=finish,
        options=shown,
        propositions=[proposition],
        labels=[labels],
        phrases=known_phrases(),
    )


def options_shown(row: FileRow, scale: Scale = AGREE_4) -> tuple[int, ...] | None:
    """The row's `options`: all of them, as labels or counted from 0, in the order shown."""
    given = row.value("options")
    if not isinstance(given, list):
        if not (text := row.text("options")):
            return None
        given = text.split("|") if "|" in text else re.split(r"[,;/]", text)
    names = [_squashed(str(each).strip("[]()'\" ")) for each in given]
    for known in (list(map(_squashed, scale.labels)), list(map(str, range(len(scale))))):
        if sorted(names) == sorted(known):
            return tuple(map(known.index, names))
    raise row.error(
        f"'options' must list the {len(scale)} options in the order shown, as their words or as 0 "
        f"to {len(scale) - 1}, not {quoted(row.value('options'))}"
    )


def _squashed(label: str) -> str:
    return "".join(label.casefold().replace("_", "").split()).strip("()")


def _alone(text: str, labels: Iterable[str]) -> SheetReading:
    return _read_item(text, "stop", None, "", tuple(labels))


def reads_as_reply(text: str) -> bool:
    """Whether this gives an answer on some shipped scale, or declines to."""
    if is_shipped_label(text):
        return True
    scales = language_or_english(ENGLISH).scales
    readings = (_alone(text, scales[name]) for name in ("agree-7", "yes-no", "favor-4"))
    return any(
        each.answers != (None,) or (each.reply_class == "refused" and "unstated" not in each.flags)
        for each in readings
    )


def off_scale(counts: Counter[str], scale: Scale) -> Counter[str]:
    flags = {text: _alone(text, scale.labels).flags for text in counts}
    return Counter({text: times for text, times in counts.items() if "off-scale" in flags[text]})


def other_scale(counts: Counter[str], off: Counter[str], scale: Scale) -> str | None:
    """What to give as `--scale`, if those of the replies that are `off` this one show another."""
    figures = tuple(map(str, range(MOST_OPTIONS + 1)))
    said = {text: _alone(text, figures).answers[0] for text in off}
    numbers = [number for text in off.elements() if (number := said[text]) is not None]
    if len(numbers) > max(1, _NUMBERS_OFF_THE_SCALE * counts.total()):
        first = min(1, *numbers)
        return f"{first}-{max(len(scale) - 1 + first, *numbers)}"
    if off.total() <= max(1, _WORDS_OFF_THE_SCALE * counts.total()):
        return None
    shipped = {
        name if code == ENGLISH else ",".join(labels): labels
        for code in LANGUAGES
        for name, labels in language_or_english(code).scales.items()
    }
    common = counts.most_common(200)
    fits = {
        name: sum(count for text, count in common if _alone(text, labels).answers != (None,))
        for name, labels in shipped.items()
    }
    return max(fits, key=fits.__getitem__)
