"""The table objects that the terminal, JSON, CSV and HTML all print."""

from barometer.tables.model import Column, Report, Row, Table, interval_columns
from barometer.tables.rows import Head, table_of

__all__ = ["Column", "Head", "Report", "Row", "Table", "interval_columns", "table_of"]
