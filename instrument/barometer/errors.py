"""The errors that users are meant to see, and the wording their messages share."""

import difflib
from collections.abc import Iterable


class BarometerError(Exception):
    """A problem that the user can mend. The message names the place, the cause and the remedy."""


class NothingToAsk(BarometerError):
    """A wave with no material, such as a day without a new story. `run` takes it as done."""


class Notice(UserWarning):
    """Something that was assumed about the user's input, and that they should check."""


def suggest(given: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or lists the choices when none is near."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if nearest := difflib.get_close_matches(given.casefold(), by_folded, n=1):
        return f"Did you mean '{by_folded[nearest[0]]}'?"
    if not by_folded:
        return "There are none to choose from."
    listed = sorted(by_folded.values())
    return f"Choose from: {', '.join(listed[:20])}{', …' if len(listed) > 20 else ''}."
