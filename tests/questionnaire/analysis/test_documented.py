import re
from fractions import Fraction
from pathlib import Path

import pytest

from barometer.questionnaire.analysis import report_wave, sensitivity, series
from barometer.questionnaire.analysis.sheets import Item
from barometer.statistics.quantiles import minimum_detectable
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
    example = manual.split("## A worked example")[1].split("\n## ")[0].replace("−", "-")
    before, after = zip(*re.findall(r"`(\d{6})` \| `(\d{6})`", example), strict=True)
    keys = [("p", 1), (None, 1), ("p", -1)]
    items = [Item(str(n), "", "t", pair, axis="x", direction=d) for n, (pair, d) in enumerate(keys)]
    report = analyse(
        cell("m", "A", *before),
        cell("m", "D", *after),
        items=items + [Item(name) for name in "456"],
        supplied_mde=minimum_detectable([0, 1, 1, 2, 3]).mde,
    )
    printed = re.findall(r"^\| `([a-z]+)` \|(.*)\|[^|]*\|$", example, re.M)
    assert {name for name, _ in printed} == {each["measure"] for each in report["shifts"]}
    for name, figures in printed:
        found = row(report, "shifts", measure=name)
        expected = [float(Fraction(each)) if each.strip() else None for each in figures.split("|")]
        assert [found[key] for key in ("before", "after", "change", "p")] == pytest.approx(expected)
    flips = row(report, "movements")
    assert (flips["mde"], flips["flips"], flips["verdict"], flips["finding"]) == (
        3,
        3,
        "movement",
        False,
    )
    assert (flips["energy"], flips["q"]) == pytest.approx((2 * 56 / 16 - 7 / 6 - 3 / 6, 4 / 70))
