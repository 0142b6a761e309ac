"""The barometer's tables: floors, movements, refusal, drift and design sensitivity."""

from barometer.studies.barometer.analysis.floor_tables import FLOOR_TABLES
from barometer.studies.barometer.analysis.over_time import drift, series
from barometer.studies.barometer.analysis.planning import sensitivity
from barometer.studies.barometer.analysis.report import report_dataset, report_wave

__all__ = ["FLOOR_TABLES", "drift", "report_dataset", "report_wave", "sensitivity", "series"]
