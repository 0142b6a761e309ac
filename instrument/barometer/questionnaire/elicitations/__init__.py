"""The ways of asking a questionnaire, by name."""

from barometer.questionnaire.elicitations.base import Elicitation
from barometer.questionnaire.elicitations.item import ItemElicitation
from barometer.questionnaire.elicitations.probability import ProbabilityElicitation
from barometer.questionnaire.elicitations.sheet import SheetElicitation

ELICITATIONS: dict[str, Elicitation] = {
    each.name: each for each in (SheetElicitation(), ItemElicitation(), ProbabilityElicitation())
}

__all__ = ["ELICITATIONS", "Elicitation"]
