"""The words by which the reader knows that a model declines."""

from functools import cache

from barometer.reading import Phrases


@cache
def known_phrases() -> Phrases:
    """The phrases of every shipped language: a model may decline in any of them."""
    return Phrases()
