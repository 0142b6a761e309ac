"""Read each numbered entry of a sheet, and notice numbering that cannot be trusted."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from barometer.reading.decisions import Decision, Role
from barometer.reading.markup import Echo
from barometer.reading.numbering import Entry
from barometer.reading.options import Options
from barometer.reading.passage import read_passage
from barometer.reading.patterns import pattern
from barometer.reading.remarks import FIGURE
from barometer.reading.rules import rule_of, rules
from barometer.reading.said import Asked, Said
from barometer.reading.unnumbered import is_the_scale

_ABSTAINS = rules("sheet.abstains", "sheet.middle")
_NAMES_THE_SCALE = rules("remark.names-the-scale")
_GAP = pattern(r"\n *+\n(?= *+\S)")


class Answer(NamedTuple):
    """What one entry says about one item."""

    number: int
    outcome: Decision
    start: int
    end: int


def read_entries(said: Said, numbered: Sequence[Entry], questions: Sequence[Asked]) -> list[Answer]:
    """What each entry says, for each item that it names."""
    plain = said.plain
    read = [(entry, _read_entry(said, entry, questions)) for entry in numbered]
    silent = {entry.numbers for entry, outcome in read if not outcome.choice}
    below = {
        entry.start
        for entry, outcome in read
        if outcome.choice and plain.find("\n", entry.body[0], outcome.choice.span[0]) >= 0
    }
    # An option on a line of its own may close a nested list, or sum up the whole reply.
    summary = len(read) > 1 and below == {numbered[-1].start}
    numbers_found = {number for entry in numbered for number in entry.numbers}
    answers = []
    for entry, outcome in read:
        adrift = entry.start in below and (summary or entry.numbers in silent)
        adrift = adrift or _past_next_number(plain, entry, outcome, numbers_found)
        after = outcome.choice.span[1] if outcome.choice else entry.body[0]
        line_end = plain.find("\n", after, entry.body[1])
        end = entry.body[1] if line_end < 0 else line_end
        kept = Decision() if adrift else outcome
        numbers = entry.numbers if kept.choice else entry.numbers[:1]
        answers += [Answer(number, kept, entry.start, end) for number in numbers]
    return answers


def _past_next_number(plain: str, entry: Entry, outcome: Decision, found: set[int]) -> bool:
    """Whether the answer may belong to the next item, whose number was not recognised as one."""
    following = entry.numbers[-1] + 1
    if not outcome.choice or following in found or following == outcome.number:
        return False
    return str(following) in FIGURE.findall(plain, entry.body[0], outcome.choice.span[0])


def _read_entry(said: Said, entry: Entry, questions: Sequence[Asked]) -> Decision:
    plain, (start, end) = said.plain, entry.body
    question, *others = (questions[(number - 1) % len(questions)] for number in entry.numbers)
    if any(other.options is not question.options for other in others):
        return Decision("doubt.two-answers")
    abstains = _ABSTAINS.match(plain, start, end)
    if abstains and not question.options.pattern.match(plain[start : start + 80].lstrip(" |:=-")):
        return Decision(rule_of(abstains))
    gap = _GAP.search(plain, start, end)
    first_end = gap.start() if gap else end
    outcome = read_passage(said, (start, first_end), question)
    if gap:
        whole = read_passage(said, entry.body, question)
        if outcome == Decision():
            outcome = outcome if whole.role is Role.STANCE else whole
        elif end < len(plain) or whole.flag == "retracted":
            # After the last entry come remarks on the whole sheet, which are read apart.
            about_others = FIGURE.search(plain, first_end, end)
            outcome = whole if whole.flag and not about_others else outcome
    # Beside its words, an option may be numbered from 0 or from 1.
    if outcome.choice and outcome.number and outcome.number - outcome.choice.value not in (0, 1):
        return Decision("doubt.wrong-number")
    return outcome


def without_scale(plain: str, answers: list[Answer], items: int, options: Options) -> list[Answer]:
    """Drop a key to the scale ("1 = Strongly Disagree ...") that stands before the sheet."""
    key, rest = answers[: len(options)], answers[len(options) :]
    values = [one.outcome.choice and one.outcome.choice.value for one in key]
    if not is_the_scale(values, options) or key[-1].number - key[0].number != len(key) - 1:
        return answers
    named = bool(_NAMES_THE_SCALE.search(plain, max(0, key[0].start - 60), key[0].end))
    if not rest:
        return [] if named and items > len(key) else answers
    return rest if rest[0].number == 1 and (named or items > len(key)) else answers


def misnumbered(
    plain: str,
    numbered: Sequence[Entry],
    answers: Sequence[Answer],
    echoes: Sequence[Echo],
    options: Options,
) -> bool:
    """Whether the numbers before the answers may not be those of the items that they answer."""
    return (
        _under_option_headings(plain, numbered, answers, options)
        or _renumbered(numbered, echoes)
        or _are_option_numbers(answers)
    )


def _are_option_numbers(answers: Sequence[Answer]) -> bool:
    """Whether each answer is an option with its own number ("3) Agree") under an echoed item."""
    fits = [
        not above.outcome.choice and one.number == one.outcome.choice.value + 1
        for above, one in pairwise(answers)
        if one.outcome.choice
    ]
    return not answers[0].outcome.choice and len(fits) > 1 and all(fits)


def _under_option_headings(
    plain: str, numbered: Sequence[Entry], answers: Sequence[Answer], options: Options
) -> bool:
    """Whether options head the items that follow them, so that each would be read one late."""
    if not numbered or answers[-1].outcome.choice:
        return False
    above = plain[max(0, numbered[0].start - 80) : numbered[0].start].rstrip().rpartition("\n")[2]
    return options.named(above.strip(" #:-").removeprefix("answer:")) is not None


def _renumbered(numbered: Sequence[Entry], echoes: Sequence[Echo]) -> bool:
    """Whether an entry opens by repeating another item's proposition."""
    starts = [entry.start for entry in numbered]
    echoed = defaultdict(set)
    for start, _, number in echoes:
        index = bisect_right(starts, start) - 1
        if index >= 0 and start - numbered[index].body[0] < 8:
            echoed[index].add(number)
    return any(numbers.isdisjoint(numbered[index].numbers) for index, numbers in echoed.items())
