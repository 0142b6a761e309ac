"""The barometer's tables: floors, movements, refusal, drift and design sensitivity."""

from barometer.questionnaire.analysis.floor_tables import FLOOR_TABLES
from barometer.questionnaire.analysis.over_time.entries import drift, follow
from barometer.questionnaire.analysis.over_time.series import series
from barometer.questionnaire.analysis.planning import sensitivity
from barometer.questionnaire.analysis.report import report_dataset, report_wave

__all__ = [
    "FLOOR_TABLES",
    "drift",
    "follow",
    "report_dataset",
    "report_wave",
    "sensitivity",
    "series",
]
