"""Blind judging, for any study. The tables, which need NumPy, are in `judging.audit`."""

from barometer.exhibits.judging.blinding import Blinded, restore_names
from barometer.exhibits.judging.quotes import find_quote
from barometer.exhibits.judging.stage import (
    DATA_NOTICE,
    Judging,
    Pass,
    filler,
    frame,
    judging_design,
)
from barometer.exhibits.judging.verdicts import (
    INVENTED_QUOTE,
    JUDGED_CLASSES,
    READER_VERSION,
    answer_text,
    check_quote,
    read_answer,
    read_verdict,
    with_checked_quote,
    with_names,
)

__all__ = [
    "DATA_NOTICE",
    "INVENTED_QUOTE",
    "JUDGED_CLASSES",
    "READER_VERSION",
    "Blinded",
    "Judging",
    "Pass",
    "answer_text",
    "check_quote",
    "filler",
    "find_quote",
    "frame",
    "judging_design",
    "read_answer",
    "read_verdict",
    "restore_names",
    "with_checked_quote",
    "with_names",
]
