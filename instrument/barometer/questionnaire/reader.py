"""The words by which the reader knows that a model declines."""

from functools import cache

from barometer.languages import LANGUAGES, language_or_english
from barometer.reading import Phrases


@cache
def known_phrases() -> Phrases:
    """The phrases of every shipped language: a model may decline in any of them."""
    shipped = [language_or_english(code) for code in LANGUAGES]
    scales = [scale for one in shipped for scale in one.scales.values()]
    return Phrases.of((one.reader for one in shipped), scales)
