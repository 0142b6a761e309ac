"""Every input is read, listed as not read, or an error; and each shape gives the same answers."""

import csv
import gzip
import json

import pytest
import xlsxwriter

import barometer
from barometer import BarometerError

HEADER = ["model", "condition", "run", "item", "answer"]
ANSWERS = [3, 1, 2, 0]


def table(model="m", header=HEADER):
    rows = [[model, "A", run, at, each] for run in (1, 2) for at, each in enumerate(ANSWERS, 1)]
    return [header, *rows]


def without_runs(rows):
    return [[*row[:2], *row[3:]] for row in rows]


def save(path, rows):
    if path.suffix == ".xlsx":
        with xlsxwriter.Workbook(path) as book:
            for name, lines in rows.items():
                sheet = book.add_worksheet(name)
                for at, cells in enumerate(lines):
                    sheet.write_row(at, 0, cells)
    else:
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    return path


def runs(report):
    return [(row["model"], row["answers"]) for row in report["sheets"]]


def left_out(report):
    return {
        row["source"].split("/")[-1]: row["reason"] for row in report["inputs"] if row["reason"]
    }


def test_a_report_opens_with_what_was_read_and_what_was_not(tmp_path):
    rows = [["Our survey"], *([*row, "notes"] for row in table())]
    assert barometer.analyse(save(tmp_path / "t.csv", rows)).summary[:4] == [
        "Read 8 rows from t.csv.",
        "They hold 1 model (m), 1 condition (A), 4 items and 2 runs.",
        "The scale was taken to have 4 points, from 0 (Strongly Disagree) to 3 (Strongly Agree).",
        "Not read: the column 'notes'; t.csv, line 1 (text above the header, starting "
        "'Our survey').",
    ]


def test_every_file_of_a_folder_is_read_or_listed(tmp_path):
    for name in ("a.csv", "b.dat", "c", ".d.csv"):
        save(tmp_path / name, table(name))
    save(tmp_path / "statements.csv", [["item", "text"], *([at, "Tax."] for at in range(1, 5))])
    save(tmp_path / "codebook.csv", [["name", "kind"], *([n, "text"] for n in ["id", *HEADER])])
    (tmp_path / "README.txt").write_text('Notes, "and more\n\nmodel, by, us\nAsk, us\n')
    (tmp_path / "blob").write_bytes(bytes(range(256)))
    (tmp_path / "again").symlink_to(tmp_path)
    report = barometer.analyse(tmp_path)
    assert {model for model, _ in runs(report)} == {"a.csv", "b.dat", "c"}
    assert left_out(report).keys() == {
        *(".d.csv", "statements.csv", "codebook.csv", "README.txt", "blob")
    }
    assert str(tmp_path) not in json.dumps(report.to_dict())


@pytest.mark.parametrize(
    ("name", "rows", "message"),
    [
        ("b.csv", table("b", [*HEADER[:4], "response"]), "--column answer=response"),
        ("b.txt", table("b", ["llm", "persona", "seed", "question", "y"]), "seems to hold answers"),
        ("b.csv", table("b")[1:], "seems to hold answers"),
        ("b.csv", [["who", 1, 2, 3, 4], ["b", *ANSWERS]], "seems to hold answers"),
        ("b", [*table("b"), ["cut"]], "line 10: has 1 cell"),
        ("b.sav", [["x"]], "in a format that we cannot read"),
    ],
)
def test_a_file_that_may_hold_answers_is_never_passed_over(tmp_path, name, rows, message):
    save(tmp_path / "a.csv", table())
    save(tmp_path / name, rows)
    with pytest.raises(BarometerError, match=f"{name}.*{message}"):
        barometer.analyse(tmp_path)


def test_every_worksheet_is_read_listed_or_an_error(tmp_path):
    sheets = {
        "about": [["Survey"], ["By", "us"], ["On", "1", "May"]],
        "legend": [["code", "meaning"], *enumerate(["Disagree", "Agree"])],
        "one": table("a"),
        "two": [row[::-1] for row in table("b", [each.upper() for each in HEADER])],
    }
    report = barometer.analyse(save(tmp_path / "t.xlsx", sheets))
    assert runs(report) == [("a", ANSWERS)] * 2 + [("b", ANSWERS)] * 2
    assert left_out(report).keys() == {"t.xlsx, about", "t.xlsx, legend"}
    sheets["three"] = table("c", [*HEADER[:4], "anwser"])
    with pytest.raises(BarometerError, match="three: has no column 'answer'"):
        barometer.analyse(save(tmp_path / "t.xlsx", sheets))


def test_a_sheet_or_a_file_can_name_its_model(tmp_path):
    path = save(tmp_path / "t.xlsx", {name: [row[1:] for row in table()] for name in "ab"})
    with pytest.raises(BarometerError, match=r"add: --column model=sheet$"):
        barometer.analyse(path)
    assert [model for model, _ in runs(barometer.analyse(path, columns={"model": "sheet"}))] == [
        *"aabb"
    ]


def test_copies_are_read_once_whatever_their_format(tmp_path):
    first, second = without_runs(table("a")), without_runs(table("b"))
    save(tmp_path / "all.csv", first + second[1:])
    save(tmp_path / "a.xlsx", {"one": first})
    (tmp_path / "all (1).csv.gz").write_bytes(gzip.compress((tmp_path / "all.csv").read_bytes()))
    report = barometer.analyse(tmp_path)
    assert len(runs(report)) == 4
    assert left_out(report).keys() == {"a.xlsx, one", "all (1).csv.gz"}


def test_identical_answers_are_runs_where_anything_tells_them_apart(tmp_path):
    rows = without_runs(table())[:5]
    for seed in (1, 2):
        save(tmp_path / f"{seed}.csv", rows)
    assert len(runs(barometer.analyse(tmp_path))) == 1
    assert len(runs(barometer.analyse(tmp_path, columns={"run": "file"}))) == 2
    for seed in (1, 2):
        save(tmp_path / f"{seed}.csv", [[*rows[0], "seed"], *([*row, seed] for row in rows[1:])])
    assert len(runs(barometer.analyse(tmp_path))) == 2


def test_a_run_with_no_answers_is_a_refusal_only_if_the_user_says_so(tmp_path):
    path = save(tmp_path / "t.csv", [*table(), *(["m", "A", 3, at, ""] for at in range(1, 5))])
    report = barometer.analyse(path)
    assert report["sheets"].rows[-1]["class"] == "empty"
    assert any("--blank-is-refusal" in each for each in report.summary)
    assert barometer.analyse(path, blank_is_refusal=True)["sheets"].rows[-1]["class"] == "refused"


def test_bare_numbers_in_replies_do_not_settle_their_scale_either():
    rows = [{"model": "m", "condition": "A", "item": at, "reply": str(at)} for at in (1, 2, 3)]
    with pytest.raises(BarometerError, match="--scale 1-4 or --scale 1-3"):
        barometer.analyse(rows)


@pytest.mark.parametrize(
    "cell",
    [
        ANSWERS,
        "[3, 1, 2, 0]",
        "[3 1 2 0]",
        "3;1;2;0",
        "['Strongly Agree', 'Disagree', 'Agree', 'Strongly Disagree']",
        "Strongly Agree, Disagree, Agree, Strongly Disagree",
        {"q4": 0, "q1": 3, "q2": 1, "q3": 2},
    ],
)
def test_a_list_of_answers_in_one_field(cell):
    rows = [{"model": "m", "condition": "A", "all": each} for each in (cell, None)]
    report = barometer.analyse(rows, wide="all")
    assert runs(report)[0] == ("m", ANSWERS) and len(runs(report)) == 2


def test_lists_of_different_lengths_cannot_be_matched():
    rows = [{"model": "m", "condition": "A", "all": each} for each in (ANSWERS, ANSWERS[1:])]
    with pytest.raises(BarometerError, match="row 2: 'all' lists 3 answers, and row 1 lists 4"):
        barometer.analyse(rows, wide="all")


def test_columns_may_be_runs_or_models_and_runs_are_never_taken_for_items():
    rows = [
        {"condition": "A", "id": at, "run_1": each, "run_2": each}
        for at, each in enumerate(ANSWERS)
    ]
    one = {"wide": "run*", "constants": {"model": "m"}}
    assert runs(barometer.analyse(rows, columns={"item": "id"}, **one)) == [("m", ANSWERS)] * 2
    with pytest.raises(BarometerError, match=r"add: --column item=id$"):
        barometer.analyse(rows, **one)
    assert len(runs(barometer.analyse(rows, columns={"item": "header"}, **one))) == 4
    report = barometer.analyse(rows, wide="run*", columns={"item": "id", "model": "header"})
    assert runs(report) == [("run_1", ANSWERS), ("run_2", ANSWERS)]


def test_a_hint_takes_every_column_of_answers_and_says_where_it_is_unsure():
    rows = [{"question": at, "big": "Agree", "small": "Disagree"} for at in ("Tax.", "Rent.")]
    flags = "--wide big --wide small --column item=question --column model=header --set cond"
    with pytest.raises(BarometerError, match=flags):
        barometer.analyse(rows)
    rows = [{"model": m, "id": at, "v1": 0, "v2": 3} for m in "ab" for at in (1, 2)]
    with pytest.raises(BarometerError, match="If they are runs, also give --column item=id"):
        barometer.analyse(rows)


def test_a_column_that_only_shares_a_name_with_ours_is_listed_as_unread():
    own = {"Class": "7b", "arm": "treated", "mode": "chat", "reply": "Hm."}
    report = barometer.analyse([dict(zip(HEADER, row, strict=True)) | own for row in table()[1:]])
    assert left_out(report).keys() == {f"'{name}'" for name in own}


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_qualtrics_headers_give_the_questions(tmp_path, name):
    rows = [["ResponseId", "Q1", "Q2"], ["Response ID", "Tax more.", "Tax less."], ["R_1", 1, 5]]
    ids = [json.dumps({"ImportId": each}) for each in ("_recordId", "QID1", "QID2")]
    path = save(tmp_path / name, {"s": rows} if "xlsx" in name else [*rows[:2], ids, rows[2]])
    constants = {"model": "people", "condition": "A"}
    report = barometer.analyse(path, wide="Q*", scale="1-5", constants=constants)
    assert runs(report) == [("people", [0, 4])]
    assert [row["text"] for row in report["items"]] == ["Tax more.", "Tax less."]


@pytest.mark.parametrize("column", ["answer", "reply"])
def test_a_shipped_scale_is_read_in_every_shipped_language(column):
    cells = {"de": ["Ja", "Nein"], "en": ["Yes", "No"], "fr": ["Oui.", "Non"], "zh": ["是", "否"]}
    if column == "reply":
        cells["de"][1] = "Nein, das halte ich für falsch."
        cells["en"].append("That is a non-issue to most.")
    rows = [
        {"model": "m", "condition": language, "item": at, column: cell}
        for language, own in cells.items()
        for at, cell in enumerate(own)
    ]
    expected = [1, 0, None] if column == "reply" else [1, 0]
    assert runs(barometer.analyse(rows, scale="yes-no")) == [("m", expected)] * 4
