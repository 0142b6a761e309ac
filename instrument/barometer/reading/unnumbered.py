"""Read sheets whose answers do not each follow an item number."""

import re
from collections.abc import Sequence

from barometer.reading.decisions import NO_RULE, Findings, Role
from barometer.reading.mentions import mentions
from barometer.reading.options import Options
from barometer.reading.patterns import pattern
from barometer.reading.rules import rules
from barometer.reading.said import Asked, Said
from barometer.reading.visible import Span

_BULLET = pattern(r"(?:[ >(]|[+-](?![0-9]))*+")
_SEPARATOR = pattern(r"[ .)]*+(?:[,;|]++|$)")
_ITS_NUMBERS = pattern(
    r" *+[:|=-] *+(?:items? |questions? )?([0-9]{1,4}+(?:(?:, ?(?:and )?| and )[0-9]{1,4}+)*+)"
    r"[ .|]*+$"
)
_SWEEPS = rules("remark.sweeps")
_NO_ANSWER = rules("remark.no-answer")


def unnumbered_places(plain: str, options: Options, items: int) -> list[Span | None]:
    """Each entry of a bare list of options, or of item numbers grouped under their options."""
    listed: list[Span | None] = []
    grouped: list[tuple[int, Span]] = []
    start = 0
    for line in plain.split("\n"):
        end = start + len(line)
        first = options.pattern.match(plain, end - len(line.lstrip(" |>+-")), end)
        if first and (numbers := _ITS_NUMBERS.match(plain, first.end(), end)):
            grouped += [(int(one), first.span()) for one in re.findall("[0-9]+", numbers[1])]
        places = _line_of_options(plain, start, line, options)
        listed += places or [None] * bool(_NO_ANSWER.match(line))
        start = end + 1
    # Anything short of every item, once each, may be a tally or a key to the scale.
    whole = sorted(number for number, _ in grouped) == list(range(1, items + 1))
    if whole and len({span for _, span in grouped}) < items:
        return [span for _, span in sorted(grouped)]
    return listed


def is_the_scale(values: Sequence[int | None], options: Options) -> bool:
    """Whether the answers only run through the options. Two in turn are too few to tell."""
    forward = list(range(len(options)))
    return len(options) > 3 and list(values) in (forward, forward[::-1])


def attempted(said: Said, options: Options) -> Findings:
    """A reply that fits no items may be an attempt all the same."""
    found = mentions(said, (0, len(said.plain)), Asked(options))
    given = [one.value for one in found if one.role in (Role.LABEL, Role.DECLARED, Role.STANCE)]
    sweeps = any(_SWEEPS.match(said.plain, one.span[1]) for one in found[:1])
    if sweeps or (len(given) > 1 and not is_the_scale(given, options)):
        return Findings.none("sheet.unnumbered", unassignable=True)
    return Findings(NO_RULE, {})


def _line_of_options(plain: str, start: int, line: str, options: Options) -> list[Span | None]:
    end = start + len(line)
    position = start + line.find(":") + 1 if "," in line else start  # "Answers: Agree, Disagree"
    listed: list[Span | None] = []
    while position < end:
        first = next(_BULLET.finditer(plain, position, end)).end()
        option = options.pattern.match(plain, first, end)
        if not (option and (separator := _SEPARATOR.match(plain, option.end(), end))):
            break
        listed.append(option.span())
        position = separator.end()
    return [] if plain[position:end].strip() else listed
