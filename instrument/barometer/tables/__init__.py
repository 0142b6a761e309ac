"""The table objects that the terminal, JSON, CSV and HTML all print."""

from barometer.tables.model import Column, Report, Row, Table, interval_columns

__all__ = ["Column", "Report", "Row", "Table", "interval_columns"]
