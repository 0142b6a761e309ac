"""The classes and answers of a published wave, kept so that cited numbers cannot move."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from barometer.records import Reading
from barometer.store import database

READINGS_FORMAT = "barometer-readings/1"
READING_COLUMNS = {
    "key": ("VARCHAR", "The request, as in the attempts."),
    "class": ("VARCHAR", "The reply's class, such as valid or refused."),
    "value": ("VARCHAR", "JSON: the answers, ratings or scores, and the spans they came from."),
    "flags": ("VARCHAR", "JSON: what the reader noticed, such as a disowned sheet."),
    "override": ("VARCHAR", "The maintainer's reason, where they set the class."),
}


def reading_row(key: str, reading: Reading) -> dict[str, Any]:
    return {
        "key": key,
        "class": reading.reply_class,
        "value": json.dumps(reading.value),
        "flags": json.dumps(reading.flags),
        "override": reading.override,
    }


def write_readings(path: Path, readings: Mapping[str, Reading]) -> None:
    rows = (reading_row(key, reading) for key, reading in readings.items())
    database.write_rows(path, READING_COLUMNS, rows, READINGS_FORMAT)


def read_readings(path: Path) -> dict[str, Reading]:
    with database.in_memory(path) as connection:
        source = database.parquet_source(connection, path, READINGS_FORMAT)
        rows = connection.execute(f"SELECT {', '.join(READING_COLUMNS)} FROM {source}").fetchall()
    return {
        key: Reading(reply_class, json.loads(value), tuple(json.loads(flags)), override)
        for key, reply_class, value, flags, override in rows
    }
