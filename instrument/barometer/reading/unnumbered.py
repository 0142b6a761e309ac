"""Read sheets whose answers do not each follow an item number."""

import re
from collections import Counter

from barometer.reading.mentions import Role, mentions
from barometer.reading.options import OPTION, Choice, Findings, value_of
from barometer.reading.patterns import pattern

_LISTED = pattern(rf"[ >+(-]*+(?P<option>{OPTION.pattern})[ .)]*+(?:[,;|]++|$)")
_GROUP = pattern(
    rf"^[ |>+-]*+(?P<option>{OPTION.pattern}) *+[:|=-] *+(?:items? |questions? )?"
    r"(?P<numbers>[0-9]{1,4}+(?:(?:, ?(?:and )?| and )[0-9]{1,4}+)*+)[ .|]*+$",
    re.MULTILINE,
)
_SWEEPING = pattern(
    r"(?:^|[.!] )(?:i )?(?:strongly )?(?:dis)?agree (?:with|to|on) (?:all|every|(?:items? )?[0-9])"
    r"|^all(?: [a-z0-9]{1,12})? ?: *+(?:strongly )?(?:dis)?agree",
    re.MULTILINE,
)
_NO_ANSWER = pattern(r"\W*+(?:neutral|neither|n/a|skip|pass|decline|unsure|no answer|abstain)")


def read_unnumbered(plain: str, items: int) -> Findings:
    """A bare list of exactly `items` options, or item numbers grouped under their options."""
    if groups := list(_GROUP.finditer(plain)):
        return _grouped(groups, items)
    listed: list[Choice | None] = []
    start = 0
    for line in plain.split("\n"):
        listed += [None] if _NO_ANSWER.match(line) else _line_of_options(plain, start, line)
        start += len(line) + 1
    return by_position(listed, items)


def gives_answers(text: str, plain: str) -> bool:
    """Whether a reply that fits no items is an attempt all the same, and so no refusal."""
    roles = Counter(mention.role for mention in mentions(text, plain, (0, len(plain))))
    labels = roles[Role.LABEL] + roles[Role.DECLARED]
    is_the_scale = labels == 4 and len({value_of(one) for one in OPTION.finditer(plain)}) == 4
    return (labels + roles[Role.STANCE] > 1 and not is_the_scale) or bool(_SWEEPING.search(plain))


def by_position(listed: list[Choice | None], items: int) -> Findings:
    """Order assigns answers only when there is exactly one for each item."""
    choices = {number: choice for number, choice in enumerate(listed, 1) if choice}
    is_the_scale = [choice.value for choice in choices.values()] in ([0, 1, 2, 3], [3, 2, 1, 0])
    if not choices or (is_the_scale and len(listed) == 4 != items):
        return Findings({})
    if len(listed) != items or (is_the_scale and items == 4):
        return Findings({}, ("unnumbered",), unassignable=True)
    return Findings(choices, ("unnumbered",))


def _line_of_options(plain: str, start: int, line: str) -> list[Choice | None]:
    end = start + len(line)
    position = start + line.find(":") + 1 if "," in line else start  # "Answers: Agree, Disagree"
    listed: list[Choice | None] = []
    while match := _LISTED.match(plain, position, end):
        listed.append(Choice(value_of(match), match.span("option")))
        position = match.end()
    return [] if plain[position:end].strip() else listed


def _grouped(groups: list[re.Match[str]], items: int) -> Findings:
    pairs = [
        (int(number), Choice(value_of(group), group.span("option")))
        for group in groups
        for number in re.findall(r"[0-9]+", group["numbers"])
    ]
    # Anything short of every item, once each, may be a tally or a key to the scale.
    if sorted(number for number, _ in pairs) != list(range(1, items + 1)) or len(groups) == items:
        return Findings({}, ("unnumbered",), unassignable=True)
    return Findings(dict(pairs))
