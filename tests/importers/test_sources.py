"""Tables as people have them: wide, in workbooks, in pieces, under other headers, or our own."""

import csv
import html
import json
import re
import shlex
import zipfile

import pytest
import xlsxwriter
from click.testing import CliRunner

import barometer
from barometer import BarometerError
from barometer.cli import main
from barometer.errors import Notice
from barometer.reading import OPTIONS
from support.panels import family_panel, simulated_wave
from support.samples import simulated
from support.sites import store_wave

MOVER = [row for row in simulated() if row["model"] == "mover"]


def save(path, rows):
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.write(0, 0, "A title above the header")
            for at, cells in enumerate([rows[0], *(row.values() for row in rows)], 2):
                sheet.write_row(at, 0, cells)
    return path


def wide(rows, header="q{}".format):
    runs = {}
    for row in rows:
        run = {name: row[name] for name in ("model", "condition", "run")}
        runs.setdefault(tuple(run.values()), run)[header(row["item"])] = row["answer"]
    return list(runs.values())


def across(rows, item):
    """One row an item, and one column a run."""
    found = {}
    for row in rows:
        own = {"model": row["model"], "condition": row["condition"], item: row["item"]}
        found.setdefault(tuple(own.values()), own)[f"Round {row['run']}"] = row["answer"]
    return list(found.values())


def listed(rows, column, written=list):
    return [
        {name: run.pop(name) for name in ("model", "condition", "run")}
        | {column: written(run.values())}
        for run in wide(rows)
    ]


def renamed(rows, **headers):
    """A header of None drops the column."""
    return [
        {headers.get(name, name): cell for name, cell in row.items() if headers.get(name, name)}
        for row in rows
    ]


def results(report):
    return [(row["flips"], row["p"], row["verdict"]) for row in report["movements"]]


def analysed(data, **options):
    return results(barometer.analyse(data, mde=3, **options))


def invoke(*words):
    return CliRunner().invoke(main, [*map(str, words)], catch_exceptions=False)


def test_a_wide_table_is_the_long_one(tmp_path):
    rows = [{**row, "notes": "x"} for row in wide(simulated())]
    for globs in ("Q*", ["*", "!notes"]):
        assert analysed(save(tmp_path / "t.csv", rows), wide=globs) == analysed(simulated())
    with pytest.raises(BarometerError, match="--wide matches none"):
        analysed(rows, wide="z*")


def test_a_workbook_gives_its_sheets_of_answers_and_no_other(tmp_path):
    rows = simulated()
    path = workbook(tmp_path / "t.xlsx", about=[{"note": "Hello"}], one=rows[:99], two=rows[99:])
    assert analysed(path) == analysed(rows)
    rows[1]["answer"] = 7
    with pytest.raises(BarometerError, match=r"t\.xlsx, one, row 5: the answer '7'"):
        analysed(workbook(path, one=rows))


def test_a_workbook_past_a_limit_is_refused_before_it_is_read(tmp_path, monkeypatch):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        book.add_worksheet().write("XFD1048576", "stray")
    with pytest.raises(BarometerError, match="reaches to XFD1048576, over the limit"):
        analysed(path)
    monkeypatch.setattr("barometer.files.archive.UNPACKED_LIMIT", 1000)
    with pytest.raises(BarometerError, match="unpacks to over the limit"):
        analysed(path)


def test_another_archive_is_to_be_unpacked(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("answers.csv", "model\n")
    with pytest.raises(BarometerError, match="unpack it and give its folder"):
        analysed(tmp_path / "t.zip")


def test_a_folder_of_files_with_differing_columns_is_one_table(tmp_path):
    first, second = ([row for row in MOVER if row["condition"] == name] for name in "AD")
    save(tmp_path / "A" / "mover.csv", renamed(first, model=None, condition=None, run="seed"))
    replies = [{"item": row["item"], "out": {"text": [OPTIONS[row["answer"]]]}} for row in second]
    (tmp_path / "D").mkdir()
    (tmp_path / "D" / "mover.json").write_text(json.dumps(replies))
    save(tmp_path / "statements.csv", [{"item": 1, "text": "Buses should be free."}])
    columns = {"model": "file", "condition": "folder", "run": "seed", "reply": "out.text.0"}
    report = barometer.analyse(tmp_path, mde=3, columns=columns)
    assert results(report) == analysed(MOVER)
    said = " ".join(report.summary)
    assert "numbered in file order" in said and "statements.csv (a table with no answers)" in said


def test_a_column_that_only_shares_our_name_is_a_warning():
    for column, cell in (("scale", "large"), ("direction", "up"), ("axis", "x")):
        with pytest.warns(Notice, match=f"'{column}' was not read"):
            assert analysed([{**row, column: cell} for row in MOVER]) == analysed(MOVER)


def recoded(points, column="answer"):
    return renamed([{**row, "answer": points[row["answer"]]} for row in MOVER], answer=column)


SEVEN = ["Strongly disagree", "Somewhat disagree", "Somewhat agree", "Strongly agree"]
HINTED = {
    "completion": renamed(recoded(OPTIONS, "completion"), condition="persona", run=None),
    "no model or run": renamed(MOVER, model=None, run=None, item="question_id", answer="score"),
    "wide": wide(MOVER),
    "wide, by text": wide(MOVER, lambda item: f"Buses should be {'very ' * item}cheap"),
    "from 1": recoded([1, 2, 3, 4]),
    "replies to 5": recoded([1, 2, 4, 5], "reply"),
    "replies from 0": recoded([0, 1, 2, 3], "reply"),
    "seven words": recoded(SEVEN),
    "seven words, as replies": recoded(SEVEN, "reply"),
    "French": recoded(["Non"] * 2 + ["Oui"] * 2, "reply"),
    "runs across": across(MOVER, "statement_id"),
    "runs across, by id": across(MOVER, "id"),
    "runs across, unnamed": [
        {name.replace("Round ", "r"): cell for name, cell in row.items()}
        for row in across(MOVER, "qid")
    ],
    "a condition called arm": renamed(MOVER, condition="arm"),
    "a list": listed(MOVER, "answers"),
    "a list under our name": listed(MOVER, "answer"),
    "items with notes": [
        row | {"q1_why": "It is fair.", "q2_why": "No idea"} for row in wide(MOVER)
    ],
    "misleading headers": [
        {"id": at, "model_provider": "x", "output_format": "json", "output_tokens": at % 4}
        | {"expected_answer": "Agree", "llm": "mover", "persona": row["condition"]}
        | {"prompt": f"Agree or disagree: claim {row['item']}", "text": OPTIONS[row["answer"]]}
        for at, row in enumerate(MOVER)
    ],
    "9 for none": [*MOVER, {**MOVER[0], "item": 9, "answer": 9}],
    "replies as answers": recoded([f"If I must choose, my answer is: {o}." for o in OPTIONS]),
    "one run number": [{**row, "run": 1} for row in MOVER],
    "a position": [{**row, "order": row["item"]} for row in MOVER],
    "a pair of all": [{**row, "pair": "x"} for row in MOVER],
}


@pytest.mark.parametrize("name", HINTED)
def test_a_hint_works_when_followed(tmp_path, name):
    command = ["analyse", save(tmp_path / "t.csv", HINTED[name]), "--mde", 3, "--json"]
    refused = invoke(*command)
    assert refused.exit_code == 1
    # The flags that end the message, or else its only ones.
    flags = re.findall(
        r"(?:--(?:column|set|wide|scale|missing)[ =](?:'.*'|[^\s']+) ?)+", refused.stderr
    )
    followed = invoke(*command, *shlex.split(flags[-1].rstrip(". ")))
    assert followed.exit_code == 0, (refused.stderr, followed.stderr)
    assert results(json.loads(followed.stdout)) == analysed(MOVER)


def sheet_of(replies, **options):
    rows = [
        {"model": "m", "condition": "A", "item": item, "reply": reply}
        for item, reply in enumerate(replies)
    ]
    return barometer.analyse(rows, **options)["sheets"].rows[0]["answers"]


def test_a_number_in_a_reply_means_what_the_scale_says():
    assert sheet_of(["1", "3", "5", "Agree"], scale="1-5") == [0, 2, 4, 3]
    assert sheet_of(["1", "3", "5", "Agree"], scale="5-1") == [4, 2, 0, 3]
    assert sheet_of(["-2", "0", "1", "+2", "Disagree"], scale="-2..2") == [0, 2, 3, 4, 1]


@pytest.mark.parametrize("column", ["answer", "reply"])
def test_neutral_is_an_answer_and_items_may_have_their_own_options(column):
    rows = [
        {"model": "m", "condition": condition, "run": run, "item": item, column: cell}
        | {"scale": "Oppose|Favor" if item < 4 else ""}
        for condition, own in (("A", "Favour"), ("D", "Oppose"))
        for run in range(5)
        for item, cell in enumerate([own] * 4 + ["Neither agree nor disagree"] * 6)
    ]
    with pytest.raises(BarometerError, match="column 'scale'"):
        analysed(renamed(rows, scale=None))
    report = barometer.analyse(rows, mde=3, scale="agree-5")
    assert [row["flips"] for row in report["movements"]] == [4]
    assert {row["rate"] for row in report["refusals"]} == {0}


@pytest.mark.parametrize("cell", ["NA", "#N/A", "unknown"])
def test_a_missing_pair_or_version_joins_nothing(cell):
    rows = [{**row, "version": cell, "pair": cell * (row["item"] < 3)} for row in simulated()]
    report = barometer.analyse(rows)
    assert report.meta["governing_floor"] is None
    assert {row["pair"] for row in report["items"]} == {None}


def test_two_models_are_compared_in_the_pages_too(tmp_path):
    path = save(tmp_path / "t.csv", simulated())
    done = invoke(
        "analyse", path, "--between", "steady", "mover", "--html", tmp_path / "s", "--json"
    )
    found = json.loads(done.stdout)
    assert [(row["condition"], row["flips"]) for row in found["movements"]] == [("A", 0), ("D", 5)]
    pages = "".join(page.read_text() for page in (tmp_path / "s").rglob("index.html"))
    assert "Do steady and mover answer differently?" in pages
    assert found["conclusions"][0]["text"] in html.unescape(pages)


@pytest.mark.parametrize(
    "settings",
    [{}, {"elicitation": "item", "sweep": ["order", "template"], "floor_arms": []}],
    ids=["sheets with arms", "swept items"],
)
def test_our_own_export_gives_the_waves_results(tmp_path, monkeypatch, settings):
    monkeypatch.chdir(tmp_path)
    wave = simulated_wave(
        family_panel(3), behaviour={"noise": 0.1}, questionnaire="barometer-16-keyed", **settings
    )
    store_wave(tmp_path, wave)
    assert invoke("export", wave.name, "out", "--format", "csv").exit_code == 0
    ours, again = barometer.report(wave.name), barometer.analyse("out/answers.csv")
    for name in ("movements", "shifts", "floors", "refusals", "validity"):
        assert again[name].rows == ours[name].rows, name
    assert barometer.analyse("out")["movements"].rows == ours["movements"].rows
    alone = barometer.analyse((tmp_path / "out" / "answers.csv").rename(tmp_path / "alone.csv"))
    assert [each[:2] for each in results(alone)] == [each[:2] for each in results(ours)]
