from pathlib import Path

from barometer.questionnaire.analysis import report_wave, sensitivity, series
from support.panels import simulated_wave
from support.simulate import models


def test_every_table_and_key_is_in_the_manual():
    manual = (Path(__file__).parents[3] / "docs" / "tables.md").read_text(encoding="utf-8")
    wave = simulated_wave(models("m"), questionnaire="barometer-16")
    report = report_wave(wave)
    tables = [*report.tables, *series([(wave, report)]).tables]
    tables += sensitivity(wave.frozen, [wave], None, None)
    names = {table.name for table in tables} | set(report.meta)
    names |= {column.key for table in tables for column in table.columns}
    assert [name for name in sorted(names) if f"`{name}`" not in manual] == []
