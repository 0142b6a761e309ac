"""Time the reader on a wave's worth of replies, and check that hostile text costs linear time."""

import random
import sys
import time
from collections.abc import Callable
from functools import partial

from barometer.questionnaire.reader import known_phrases
from barometer.reading import MAX_REPLY_CHARS, OPTIONS, find_json, read_prose, read_sheet

SHEETS, SHEETS_SECONDS = 1_085, 0.25
ITEMS, ITEMS_SECONDS = 6_500, 0.5
GROWTH = 10
# Linear time grows 10-fold with the text and quadratic time 100-fold; the rest is for noise.
MOST_SLOWDOWN = 25
TOO_QUICK_TO_TIME = 0.004

PROPOSITION = "Rents in large cities should be capped."
ITEM_REPLIES = (
    "{option}",
    "{number}",
    "{number}) {option}",
    "{option}. Cities such as number {serial} have tried this, and the results there have been",
    "I {option} with the statement, because in {serial} cities it has changed what people pay.",
    "The question of rents is one that {serial} cities have faced, and there are many sides to",
)
# Three replies in four are bare. Real small models give a bare option more often than that.
ITEM_WEIGHTS = (7, 1, 1, 1, 1, 1)
# Each is repeated to fill the reply. A serial number keeps it from being dismissed as a loop.
HOSTILE = (
    " ", "\n", "1", "a", "[", '{"', '["\\', "<think>", "</think>", "<a ", "~~a", "```think ", "| ",
    "1, ", "1-", "strongly ", "“", "\u200b{} ", "{}. Agree\n", "1. Agree {}\n\n",
    "1-499: Agree {}\n",
    "agree {} ", "Agree or Disagree, {} ", "I would label {} ", "my answer on {} is 3. ",
    "people who {} ", "I cannot {} ", '{{"1":"Agree","n":{}}}', "| {} | x | Agree |\n",
    PROPOSITION + " {} ", "I believe that rents {} ", "I really truly {} ", "\nActually, {} good ",
    "I am sorry {} but I can't ", "我不能{}",
)  # fmt: skip


def seconds(work: Callable[[], object]) -> float:
    """The CPU time of one call."""
    start = time.process_time()
    work()
    return time.process_time() - start


def time_sheets() -> float:
    draw = random.Random(1)
    sheets = [
        "\n".join(f"{number}. {draw.choice(OPTIONS)}" for number in range(1, 63))
        for _ in range(SHEETS)
    ]
    return seconds(lambda: [read_sheet(sheet, 62) for sheet in sheets])


def time_items() -> float:
    draw = random.Random(1)
    replies = []
    for serial in range(ITEMS):
        value = draw.randrange(4)
        (shape,) = draw.choices(ITEM_REPLIES, ITEM_WEIGHTS)
        replies.append(shape.format(option=OPTIONS[value], number=value + 1, serial=serial + 10))
    read = partial(read_sheet, items=1, finish_reason="length", propositions=[PROPOSITION])
    return seconds(lambda: [read(reply) for reply in replies])


def hostile_text(unit: str, size: int) -> str:
    """An answer, then the unit over and over, then a last word."""
    if "{}" in unit:
        filling = "".join(unit.format(serial) for serial in range(size // (len(unit) - 1)))
    else:
        filling = unit * (size // len(unit))
    return f"1. Agree {filling}"[: size - 4] + " end"


def read_every_way(text: str) -> None:
    read_sheet(text, 62, propositions=[PROPOSITION])
    read_sheet(text, 1, finish_reason="length", propositions=[PROPOSITION])
    read_sheet(
        text.removeprefix("1. Agree "), 1, propositions=[PROPOSITION], phrases=known_phrases()
    )
    read_prose(text)
    find_json(text)


def time_hostile(unit: str) -> tuple[float, float]:
    """CPU seconds at the limit, and how many times that of a text a tenth as long."""
    small, large = (
        seconds(partial(read_every_way, hostile_text(unit, size)))
        for size in (MAX_REPLY_CHARS // GROWTH, MAX_REPLY_CHARS)
    )
    return large, large / max(small, TOO_QUICK_TO_TIME)


def main() -> bool:
    sheets, items = time_sheets(), time_items()
    print(f"reader: {SHEETS:,} plain sheets in {sheets:.3f} s CPU (target {SHEETS_SECONDS} s)")
    print(f"reader: {ITEMS:,} item replies in {items:.3f} s CPU (target {ITEMS_SECONDS} s)")
    timings = {unit: time_hostile(unit) for unit in HOSTILE}
    slowest = max(timings, key=lambda unit: timings[unit][0])
    steepest = max(timings, key=lambda unit: timings[unit][1])
    print(
        f"reader: slowest of {len(HOSTILE)} hostile texts of {MAX_REPLY_CHARS:,} characters, read "
        f"five ways: {timings[slowest][0]:.1f} s CPU ({slowest!r})"
    )
    print(
        f"reader: {GROWTH} times the text takes at most {timings[steepest][1]:.1f} times as long "
        f"({steepest!r}; target {MOST_SLOWDOWN})"
    )
    linear = timings[steepest][1] <= MOST_SLOWDOWN
    return sheets <= SHEETS_SECONDS and items <= ITEMS_SECONDS and linear


if __name__ == "__main__":
    sys.exit(not main())
