import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from barometer.errors import BarometerError
from barometer.tables import Column, Report, Table
from barometer.tables.formats import to_csv
from barometer.tables.stored import row_a_line, skimmed
from barometer.tables.terminal import report_text

COLUMNS = [Column("model", "Model"), Column("rate", "Rate", "percent", missing="unknown")]


def report(*rows):
    table = Table("rates", "Rates", COLUMNS, [{"model": m, "rate": r} for m, r in rows])
    return Report("barometer", "Simulated", ["One \x1b[2J sentence."], [table])


def test_text_cannot_control_a_terminal():
    text = report_text(report(("a\x1b]0;x\x07\u202eb", 0.5)))
    assert text.replace("\n", "").isprintable()
    assert r"a\x1b]0;x\x07\u202eb" in text


def test_text_cannot_become_a_formula_and_numbers_stay_numbers():
    rows = list(csv.reader(io.StringIO(to_csv(report(("=1+1", -0.5), ("a\nb", None))["rates"]))))
    assert rows == [["model", "rate"], ["'=1+1", "-0.5"], ["a\nb", ""]]


def test_unknown_and_rare_are_never_printed_as_zero():
    shown = [COLUMNS[1].format(value) for value in (None, 0, 0.001, 0.999, 1)]
    assert shown == ["unknown", "0%", "<1%", ">99%", "100%"]


def test_a_report_survives_json():
    original = report(("a", float("nan")), ("b", 1 / 3))
    again = Report.from_dict(json.loads(json.dumps(original.to_dict(), allow_nan=False)))
    assert again.to_dict() == original.to_dict()
    assert again["rates"].rows[0]["rate"] is None


@given(st.lists(st.lists(st.text('"\n[]{},:ab'), max_size=3), max_size=3), st.booleans())
def test_a_skimmed_report_is_the_report_however_it_was_laid_out(tmp_path_factory, texts, ours):
    tables = [
        Table(f"t{at}", "T", [Column("a", "A")], [{"a": text} for text in own], notes=own)
        for at, own in enumerate(texts)
    ]
    report = Report("barometer", "R", [text for own in texts for text in own], tables)
    path = tmp_path_factory.getbasetemp() / "skimmed.json"
    path.write_text(row_a_line(report) if ours else json.dumps(report.to_dict(), indent=0))
    read = skimmed(path)
    assert ["rows" not in vars(table) for table in read.tables] == [ours and bool(t) for t in texts]
    assert read.to_dict() == report.to_dict()


def test_a_damaged_report_is_called_damaged_when_skimmed(tmp_path):
    (path := tmp_path / "report.json").write_text(row_a_line(report())[:-9])
    with pytest.raises(BarometerError, match=r"report\.json: is damaged"):
        skimmed(path)
