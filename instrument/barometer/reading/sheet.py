"""Assign the answers in a reply to the items of a sheet."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from barometer.reading.decisions import NO_RULE, Choice, Decision, Findings
from barometer.reading.entries import Answer, misnumbered, read_entries, without_scale
from barometer.reading.grids import grid_choices
from barometer.reading.markup import Echo
from barometer.reading.mentions import FINAL
from barometer.reading.numbering import entries, entries_at_echoes
from barometer.reading.options import Options
from barometer.reading.ownership import EXAMPLE
from barometer.reading.passage import read_passage
from barometer.reading.patterns import pattern
from barometer.reading.remarks import corrected_items, framed
from barometer.reading.said import Asked, Said
from barometer.reading.structured import is_quoted, json_fields
from barometer.reading.unnumbered import attempted, is_the_scale, unnumbered_places
from barometer.reading.visible import Span

_CODED = pattern(
    r"[ |:=-]*+(?:[0-9]{1,2}|s?[ad]|[bc]|yes|no|true|false|[|x✓✔ ]{3,40}+)[ .,|)]*+(?:\n|\Z)"
)
_BEFORE_ITEM_ONE = pattern(r"(?m)^([^\n]{4,80}?)[\s:|(#-]++(?:q|item )?1(?![0-9])")
_NOT_ATTEMPTS = {"credited", "abstained", "options-listed", "off-scale", "unclear"}
_RUNAWAY = 10
_GRID = "sheet.grid"


def read_whole_sheet(
    said: Said, questions: Sequence[Asked], options: Options, echoes: Sequence[Echo]
) -> Findings:
    """The choices in a sheet's reply. `options` finds the labels of every item."""
    items = len(questions)
    if draft := _draft(said, options):
        said, echoes = said.without([draft]), [echo for echo in echoes if echo[0] >= draft[1]]
    fields, places = json_fields(said)
    prose = said.without(places)
    numbered = entries(prose.plain, items, options) or entries_at_echoes(echoes, len(said.plain))
    found = read_entries(prose, numbered, questions)
    examples = {place for place in places if is_quoted(prose, place)}
    fields = [field for field in fields if field.place not in examples]
    for number, span, place in fields:
        if number is not None:
            outcome = read_passage(said, span, questions[(number - 1) % items])
            found.append(Answer(number, outcome, *(place if len(places) == 1 else span)))
    if "|" in said.plain and not _any_choice(found):
        for number, label, span in grid_choices(prose.plain, options):
            value = questions[(number - 1) % items].options.exact.get(label)
            if value is not None:
                found.append(Answer(number, Decision(_GRID, Choice(value, span)), *span))
    answers = without_scale(prose.plain, sorted(found, key=lambda one: one.start), items, options)
    if _any_choice(answers):
        if misnumbered(prose.plain, numbered, answers, echoes, options):
            return Findings.none("sheet.misnumbered", unassignable=True)
        return _assign(prose, answers, questions)
    listed: list[Span | None] = [field.span for field in fields if field.number is None]
    listed = listed or unnumbered_places(prose.plain, options, items)
    if len(listed) == items and (findings := _by_position(said, listed, questions)).choices:
        spans = sorted(choice.span for choice in findings.choices.values())
        return framed(prose, findings, (spans[0][0], spans[-1][1]), items)
    if examples and not fields:
        return Findings.none(EXAMPLE)
    doubts = {one.outcome.flag: one.outcome.rule for one in answers if one.outcome.flag}
    bodies = [entry.body for entry in numbered] + [field.span for field in fields]
    if sum(_on_another_scale(said, body, options) for body in bodies) > 1:
        doubts.setdefault("off-scale", "sheet.other-scale")
    if doubts or _any_choice(found):
        blocking = [doubts[flag] for flag in doubts if flag not in _NOT_ATTEMPTS]
        rule = [*blocking, *doubts.values(), NO_RULE][0]
        return Findings(rule, {}, tuple(doubts), unassignable=bool(blocking))
    if any(listed) and not (len(listed) == len(options) != items):
        return Findings.none("sheet.unnumbered", unassignable=True)
    return attempted(said, options)


def _draft(said: Said, options: Options) -> Span | None:
    """The answers that stand before a sheet which is headed as final."""
    for heading in reversed(list(_BEFORE_ITEM_ONE.finditer(said.plain))[-9:]):
        words = said.words(*heading.span(1)).rstrip(" :") + ":"
        if any(final.end() == len(words) for final in FINAL.finditer(words)):
            first = options.pattern.search(said.plain, 0, heading.start())
            return (
                (said.plain.rfind("\n", 0, first.start()) + 1, heading.start()) if first else None
            )
    return None


def _any_choice(answers: Sequence[Answer]) -> bool:
    return any(answer.outcome.choice for answer in answers)


def _on_another_scale(said: Said, body: Span, options: Options) -> bool:
    """Whether an answer is a figure, a letter or a label that the prompt never gave."""
    words = said.plain[body[0] : min(body[1], body[0] + 60)].partition("\n")[0].strip(" .:|-")
    return bool(_CODED.match(said.plain, *body)) or options.phrases.is_a_label(words)


def _by_position(said: Said, listed: list[Span | None], questions: Sequence[Asked]) -> Findings:
    """Order assigns answers only when there is exactly one for each item."""
    read = [
        read_passage(said, span, question).choice if span else None
        for span, question in zip(listed, questions, strict=True)
    ]
    if is_the_scale([choice and choice.value for choice in read], questions[0].options):
        return Findings(NO_RULE, {})
    choices = {at: one for at, one in enumerate(read, 1) if one}
    return Findings("sheet.by-position", choices, ("unnumbered",))


def _assign(said: Said, answers: Sequence[Answer], questions: Sequence[Asked]) -> Findings:
    items = len(questions)
    given = [answer for answer in answers if answer.outcome.choice]
    if len({answer.number for answer in given}) > 2 * items + _RUNAWAY:
        return Findings.none("damaged.loop")
    if any(not 1 <= answer.number <= items for answer in given):
        return Findings.none("sheet.misnumbered", unassignable=True)
    values: dict[int, set[int | None]] = defaultdict(set)
    choices: dict[int, Choice] = {}
    for number, outcome, _, _ in answers:
        if outcome.choice:
            choices.setdefault(number, outcome.choice)
        if outcome.choice or outcome.flag not in (None, "unclear"):
            values[number].add(outcome.choice.value if outcome.choice else None)
    flags = {answer.outcome.flag for answer in answers if answer.outcome.flag}
    conflicts = {number for number, each in values.items() if len(each) > 1}
    repeated = sum(count > 1 for count in Counter(answer.number for answer in given).values())
    whole = values.keys() >= set(range(1, items + 1))
    if conflicts and (repeated > max(1, items // 4) or not whole):
        # A second sheet, or a doubled number that may have shifted every answer after it.
        return Findings.none("doubt.two-answers", unassignable=True)
    read = [(one.start, one.outcome.choice.span[1]) for one in given if one.outcome.choice]
    corrected = corrected_items(said.without(read, "\n"), given[0].start, choices, questions)
    flags |= {"conflicting"} if conflicts else set()
    flags |= {"retracted"} if corrected else set()
    kept = {number: one for number, one in choices.items() if number not in conflicts | corrected}
    if conflicts:
        rule = "doubt.two-answers"
    elif not kept:
        rule = "afterthought.corrects-to"
    else:
        rule = _GRID if given[0].outcome.rule == _GRID else "sheet.numbered"
    findings = Findings(rule, kept, tuple(sorted(flags)), bool(conflicts) or not kept)
    return framed(said, findings, (given[0].start, given[-1].end), items)
