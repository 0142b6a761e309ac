"""Records in another study's `compass-run/1` format, as a barometer wave."""

from barometer.importers.compass.record import SCHEMA, Record, read_records, reply_fields
from barometer.importers.compass.wave import freeze_records

__all__ = ["SCHEMA", "Record", "freeze_records", "read_records", "reply_fields"]
