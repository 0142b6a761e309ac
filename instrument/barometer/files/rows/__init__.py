"""The one reader of the tables that people write: CSV, TSV, JSON Lines, workbooks and Parquet."""

from barometer.files.rows.header import MissingColumn
from barometer.files.rows.opening import read_rows, rows_from_bytes, rows_from_records
from barometer.files.rows.row import FileRow, FileRows, Skipped, parse_number, quoted
from barometer.files.rows.sections import read_materials

__all__ = [
    "FileRow",
    "FileRows",
    "MissingColumn",
    "Skipped",
    "parse_number",
    "quoted",
    "read_materials",
    "read_rows",
    "rows_from_bytes",
    "rows_from_records",
]
