"""The typed result that all five studies share, and the sentences that state it."""

from barometer.results.attendance import Attendance
from barometer.results.comparison import ALPHA, Comparison, Conclusion, Threshold, Verdict
from barometer.results.sentences import Result, Wording, state, state_silence, uneven_attendance
from barometer.results.statements import Statement

__all__ = [
    "ALPHA",
    "Attendance",
    "Comparison",
    "Conclusion",
    "Result",
    "Statement",
    "Threshold",
    "Verdict",
    "Wording",
    "state",
    "state_silence",
    "uneven_attendance",
]
