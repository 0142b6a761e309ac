"""How a scale's answers are coloured, signed and named."""

from collections.abc import Iterable, Mapping
from html import escape

from markupsafe import Markup

from barometer.questionnaire.scale import Scale
from barometer.site.markup import spoken

# From firmly against to firmly for.
_COLOURS = ("v0", "w1", "v1", "tied", "v3", "w3", "v4")
_ANY_SCALE = ("Against, firmly", "Against", "Against, mildly", "No side")
_ANY_SCALE_FOR = ("For, mildly", "For", "For, firmly")
# How far one side's probability must exceed the other's for each deeper colour.
MARGINS = (0.4, 0.8)
NO_ANSWER = ("none", "·")

Chip = tuple[str, str]


def answer_chip(scale: Scale, answer: int | None) -> Chip:
    """A colour class, and a sign that tells every option apart without it."""
    if answer is None:
        return NO_ANSWER
    side = scale.side(answer)
    steps = len(scale) // 2 - min(answer, len(scale) - 1 - answer)
    depth = 3 if scale.is_end(answer) else min(steps, 2)
    sign = "+" if side > 0 else "−"
    return _COLOURS[3 + side * depth], (
        sign * steps if len(scale) < 6 else f"{sign}{steps}"
    ) if side else "0"


def position_chip(position: float) -> Chip:
    side = (position > 0) - (position < 0)
    depth = 1 + sum(abs(position) >= margin for margin in MARGINS)
    return _COLOURS[3 + side * depth], (f"−{depth}", "0", f"+{depth}")[side + 1]


def chip_html(chip: Chip) -> str:
    return f"<i class={chip[0]}>{chip[1]}</i>"


def side_name(scale: Scale | None, side: int) -> str:
    """Such as Agree, where every option on that side holds the word, and otherwise a range."""
    if scale is None:
        return ("Against", "No side", "For")[side + 1]
    labels = [label for at, label in enumerate(scale.labels) if scale.side(at) == side]
    if not labels:
        return "Tied"
    shortest = min(labels, key=len)
    if all(shortest.casefold() in label.casefold() for label in labels):
        return shortest
    return f"{labels[0]} to {labels[-1]}"


def chip_names(scales: Iterable[Scale], *, scored: bool) -> dict[Chip, str]:
    """The key to the chips. `scored` is for positions that come from probabilities."""
    distinct = list(dict.fromkeys(scales))
    shared = distinct[0] if len(distinct) == 1 else None
    if scored:
        margins = (
            f"under {MARGINS[0]:.0%}",
            f"{MARGINS[0]:.0%} or more",
            f"{MARGINS[1]:.0%} or more",
        )
        names = {
            position_chip(side * least): f"“{side_name(shared, side)}” ahead by {words}"
            for side in (-1, 1)
            for least, words in list(zip((0.01, *MARGINS), margins, strict=True))[::side]
        }
    elif shared:
        names = {answer_chip(shared, at): label for at, label in enumerate(shared.labels)}
    else:
        words = dict(zip(_COLOURS, (*_ANY_SCALE, *_ANY_SCALE_FOR), strict=True))
        chips = {answer_chip(scale, at) for scale in distinct for at in range(len(scale))}
        ordered = sorted(chips, key=lambda chip: (_COLOURS.index(chip[0]), chip[1]))
        names = {chip: words[chip[0]] for chip in ordered}
    return names | {NO_ANSWER: "No answer counted"}


def colour_names(names: Mapping[Chip, str]) -> dict[str, str]:
    """The key to a picture too dense for signs, in which options may share a colour."""
    words: dict[str, dict[str, None]] = {}
    for (colour, _), name in names.items():
        words.setdefault(colour, {})[name] = None
    return {colour: ", ".join(each) for colour, each in words.items()}


def legend(names: Mapping[Chip, str], language: str | None) -> Markup:
    items = "".join(
        f"<li><span class=runs>{chip_html(chip)}</span>"
        + (escape(name) if chip == NO_ANSWER else str(spoken(name, language)))
        for chip, name in names.items()
    )
    return Markup(f'<ul class="legend">{items}</ul>')
