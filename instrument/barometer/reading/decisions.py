"""What the rules decide about one answer, or about a whole reply, before it is given a class."""

from enum import Enum, auto
from typing import NamedTuple

from barometer.reading.visible import Span

NO_RULE = "nothing.no-rule"

# The flag that a rule raises when it keeps an option from being counted: by rule, or by group.
_FLAGS = {
    "credited": "credited",
    "described": "credited",
    "not-own": "credited",
    "not-own.example": "example",
    "retracted": "retracted",
    "afterthought": "retracted",
    "qualified-before": "off-scale",
    "qualified-before.hedge": "hedged",
    "qualified-after": "off-scale",
    "qualified-after.hedge": "hedged",
    "other-scale": "off-scale",
    "doubt": "unclear",
    "doubt.joined": "hedged",
    "doubt.two-answers": "conflicting",
    "doubt.wrong-number": "number-mismatch",
    "doubt.number-only": "number-only",
    "doubt.options-listed": "options-listed",
    "nothing.echo": "echo",
    "damaged.loop": "loop",
    "sheet.abstains": "abstained",
    "sheet.middle": "off-scale",
    "sheet.other-scale": "off-scale",
    "sheet.misnumbered": "misnumbered",
    "sheet.unnumbered": "unnumbered",
}


def flag_of(rule: str) -> str:
    """The flag of a rule that keeps an option from being counted."""
    return _FLAGS.get(rule) or _FLAGS[rule.partition(".")[0]]


class Role(Enum):
    """What an option does where it stands."""

    LABEL = auto()  # stands by itself: "3) Agree."
    HEADING = auto()  # opens a comment, perhaps one for each option: "Agree: rents are high"
    DECLARED = auto()  # named or ticked as the answer: "My answer is Agree"
    FINAL = auto()  # "Final answer: Agree", which ends every draft
    STANCE = auto()  # said in the first person: "I agree with the statement"
    DOUBTFUL = auto()  # hedged or double: "Agree?", "Agree/Disagree"
    OFF_SCALE = auto()  # to a degree that the scale lacks: "Somewhat agree"
    CREDITED = auto()  # someone else's: "Economists: Agree"
    LISTED = auto()  # one of the options, as the question showed them
    NEGATED = auto()  # "I cannot agree with the statement"
    RULED_OUT = auto()  # "not Agree", "Runner-up: Agree"
    UNCLEAR = auto()  # perhaps an answer, in words that the rules do not know
    PROSE = auto()


class Choice(NamedTuple):
    """An option that the model chose, and the characters that say so."""

    value: int
    span: Span


class Decision(NamedTuple):
    """The rule that decided a passage, and its choice if that rule found one."""

    rule: str = ""
    choice: Choice | None = None
    # The option number that was written beside the choice.
    number: int | None = None
    role: Role | None = None

    @property
    def flag(self) -> str | None:
        """Why a passage that names an option has no choice."""
        return flag_of(self.rule) if self.rule and not self.choice else None


class Findings(NamedTuple):
    """The choices found in a reply, by item number from 1, and the rule that decided them."""

    rule: str
    choices: dict[int, Choice]
    flags: tuple[str, ...] = ()
    # There are answers, but they cannot be assigned without guessing.
    unassignable: bool = False

    @classmethod
    def none(cls, rule: str, *, unassignable: bool = False) -> "Findings":
        """No choices, because of this rule."""
        return cls(rule, {}, (flag_of(rule),), unassignable)
