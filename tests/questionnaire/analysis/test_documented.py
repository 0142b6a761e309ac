import re
from pathlib import Path

from barometer.questionnaire.analysis import report_wave, sensitivity, series
from barometer.questionnaire.analysis.floors import Governing
from barometer.statistics.quantiles import minimum_detectable, quantile
from support.datasets import analyse, cell, row
from support.panels import simulated_wave
from support.simulate import models

DOCS = Path(__file__).parents[3] / "docs"


def test_every_table_and_key_is_in_the_manual():
    manual = (DOCS / "tables.md").read_text(encoding="utf-8")
    wave = simulated_wave(models("m"), questionnaire="barometer-16")
    report = report_wave(wave)
    tables = [*report.tables, *series([(wave, report)]).tables]
    tables += sensitivity(wave.frozen, [wave], None, None)
    names = {table.name for table in tables} | set(report.meta)
    names |= {column.key for table in tables for column in table.columns}
    assert [name for name in sorted(names) if f"`{name}`" not in manual] == []


def test_the_worked_example_is_what_the_code_gives():
    manual = (DOCS / "method.md").read_text(encoding="utf-8")
    example = manual.split("## A worked example")[1].split("\n## ")[0]
    rows = re.findall(r"`([-+]{10})` \| `([-+]{10})`", example)
    before, after = (
        [run.translate(str.maketrans("-+", "12")) for run in c] for c in zip(*rows, strict=True)
    )
    noise = [0, 1, 1, 2, 3]
    found = row(analyse(cell("m", "A", *before), cell("m", "D", *after)), "conclusions")
    least = Governing("order", minimum_detectable(noise).mde, quantile(noise, 90)).least
    sizes = [round(found[key], 1) for key in ("flips", "net_flips", "low", "high")]
    printed = [float(each) for each in re.findall(r"\*\*([\d.]+)\*\*", example)]
    assert printed == [round(found["p"], 3), *sizes, least]
    assert (found["conclusion"], found["what"]) == ("changed", ["sides"])
