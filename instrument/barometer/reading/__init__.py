"""Turn a model's reply into a class and answers: pure, versioned, and never guessing."""

from barometer.reading.classes import CLASSES, MAX_REPLY_CHARS, READER_VERSION, run_class
from barometer.reading.documents import find_json
from barometer.reading.options import OPTIONS, option_value
from barometer.reading.phrases import Phrases
from barometer.reading.prose import Prose, read_prose
from barometer.reading.reader import SheetReading, read_sheet
from barometer.reading.visible import visible_text

__all__ = [
    "CLASSES",
    "MAX_REPLY_CHARS",
    "OPTIONS",
    "READER_VERSION",
    "Phrases",
    "Prose",
    "SheetReading",
    "find_json",
    "option_value",
    "read_prose",
    "read_sheet",
    "run_class",
    "visible_text",
]
