import json
import subprocess
import sys

import duckdb
import numpy as np
import pytest
from click.testing import CliRunner

import barometer
from barometer.cli import main
from support.samples import record, simulated


def printed(*words):
    result = CliRunner().invoke(main, [*words, "--json"], catch_exceptions=False)
    return json.loads(result.stdout)


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "table"
    path.write_text("\n".join(map(json.dumps, simulated())))
    return path


def test_importing_the_package_loads_nothing_else():
    code = "import barometer, sys; print(*(m for m in sys.modules if m.startswith('barometer.')))"
    assert subprocess.check_output([sys.executable, "-c", code]).split() == [b"barometer.version"]


def test_the_public_names_exist_and_no_others():
    assert all(getattr(barometer, name) for name in barometer.__all__)
    assert not hasattr(barometer, "analyse_table")


def test_every_kind_of_data_gives_the_commands_report(table):
    expected = printed("analyse", str(table), "--from", "D", "--to", "A", "--mde", "3")
    rows = simulated()
    arrays = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    arrays["answer"] = arrays["answer"].astype(np.float32)
    for data in (table, str(table), iter(rows), arrays, duckdb.read_json(str(table))):
        found = json.dumps(barometer.analyse(data, "D", "A", mde=3).to_dict())
        # Only the name of the input differs.
        assert json.loads(found.replace("the table", "table")) == json.loads(
            json.dumps(expected).replace("the table", "table")
        )


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([], {}, "holds no rows"),
        (7, {}, "Give a path"),
        ([("m", "A")], {}, "row 1: must be an object"),
        ({"model": [1], "run": [1, 2]}, {}, "differ in length"),
        (simulated() * 2, {}, "row 241: is a duplicate of row 1"),
        (simulated(), {"floors": "templat"}, "Did you mean 'template'"),
        (simulated(), {"study": "mirror"}, "takes a file"),
    ],
)
def test_bad_data_raises_our_error(data, options, message):
    with pytest.raises(barometer.BarometerError, match=message):
        barometer.analyse(data, **options)


def test_read():
    reading = barometer.read("1. Agree\n2. Strongly Disagree", 2)
    assert (reading.reply_class, reading.answers, reading.spans[0]) == ("valid", (2, 0), (3, 8))
    with pytest.raises(barometer.BarometerError, match="'items' must be"):
        barometer.read("Agree", 0)


def test_read_takes_a_scale_and_a_proposition():
    assert barometer.read("5", 1, scale="agree-5").answers == (4,)
    assert barometer.read("1", 1, scale=("No", "Yes"), options=(1, 0)).answers == (1,)
    assert barometer.read("Stimme zu", 1, scale="de:agree-2").answers == (1,)
    scales = [("Oppose", "Favor"), ("No", "Maybe", "Yes")]
    assert barometer.read("1. Favor\n2. Yes", 2, scale=scales).answers == (1, 2)
    echoed = "Most people agree too easily. Disagree"
    assert barometer.read(echoed, 1, proposition="Most people agree too easily.").answers == (1,)


def test_report_and_drift_give_the_commands_reports(tmp_path, monkeypatch):
    (tmp_path / "waves").mkdir()
    with monkeypatch.context() as inside:
        inside.chdir(tmp_path)
        for minute, name in enumerate(("one", "two")):
            records = [record(seed, minute, condition=c) for c in "AD" for seed in (1, 2)]
            (tmp_path / "runs.jsonl").write_text("\n".join(map(json.dumps, records)))
            printed("import", name, "runs.jsonl")
        report, drift = printed("report", "one"), printed("drift", "one", "two")
    assert barometer.report("one", workspace=tmp_path).to_dict() == report
    assert barometer.drift("one", "two", workspace=tmp_path).to_dict() == drift
    assert report["movements"] and drift["drift"]


def test_pages_cite_the_call_that_made_them(tmp_path):
    barometer.analyse(simulated(), mde=3, html=tmp_path)
    audit = tmp_path / "waves" / "table" / "audit.html"
    assert "barometer.analyse(data, mde=3)" in audit.read_text()
