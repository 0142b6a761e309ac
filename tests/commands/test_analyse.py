import csv
import json
import random

import duckdb
import pytest
from click.testing import CliRunner

from barometer.cli import main
from barometer.reading import OPTIONS
from support.samples import simulated


def recoded(points, column="answer"):
    rows = simulated()
    for row in rows:
        answer = row.pop("answer")
        row[column] = points[4 if answer is None else answer]
    return rows


def invoke(*words):
    return CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)


def tables(result):
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def verdicts(result):
    return {row["model"]: (row["flips"], row["verdict"]) for row in tables(result)["movements"]}


PLANTED = {"mover": (5, "movement"), "steady": (0, "below-floor"), "refuser": (None, "no-pair")}


@pytest.fixture
def write(tmp_path):
    def write(rows):
        path = tmp_path / "table.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        return path

    return write


@pytest.fixture
def analyse(write):
    return lambda rows, *flags: invoke("analyse", write(rows), "--mde", 3, "--json", *flags)


def test_every_format_and_any_row_order_give_the_same_tables(write, tmp_path):
    rows = simulated()
    expected = tables(invoke("analyse", write(rows), "--mde", 3, "--json"))
    random.Random(1).shuffle(rows)
    table = duckdb.read_csv(str(write(rows)))
    table.write_parquet(str(tmp_path / "t.parquet"))
    table.write_csv(str(tmp_path / "t.tsv"), sep="\t")
    (tmp_path / "t.jsonl").write_text("\n".join(map(json.dumps, rows)))
    for name in ("table.csv", "t.parquet", "t.tsv", "t.jsonl"):
        # The tables name their source, and the format is told by content.
        (tmp_path / name).replace(tmp_path / "table.csv")
        assert tables(invoke("analyze", tmp_path / "table.csv", "--mde", 3, "--json")) == expected


@pytest.mark.parametrize(
    ("points", "flags"),
    [
        ([0, 1, 2, 3, ""], []),
        (["0.0", "1.0", "2,0", "3.0", "NA"], []),
        (["STRONGLY_DISAGREE", "disagree.", " Agree", "strongly-agree", ""], []),
        ([1, 2, 3, 4, 99], ["--scale", "1-4", "--missing", "99"]),
        ([4, 3, 2, 1, ""], ["--scale", "4-1"]),
        ([-2, -1, 1, 2, ""], ["--scale=-2..2"]),
        ([1, 3, 5, 7, ""], ["--scale", "1-7"]),
        (["no", "No", "yes", "YES", ""], ["--scale", "no,yes"]),
        (["SD", "D", "A", "SA", ""], ["--scale", "SD,D,A,SA"]),
    ],
)
def test_scales(analyse, points, flags):
    assert verdicts(analyse(recoded(points), *flags)) == PLANTED


@pytest.mark.parametrize(
    ("points", "flags", "message"),
    [
        ([1, 2, 3, 4, ""], [], "line 5: the answer '4' is not on the scale 0, 1, 2, 3"),
        ([1, 2, 3, 4, ""], [], "--scale 1-4"),
        ([1, 2, 3, 3, ""], [], "line 3: the scale is ambiguous"),
        ([0, 0, 1, 1, ""], [], "--scale 0,1"),
        ([0, 1, 2, 2, ""], [], "1 could disagree (on 0-3) or be neutral (on 0-2)"),
        ([1, 1, 2, 2, ""], [], "2 could agree (on 0-3) or disagree (on 1-4)"),
        ([1, 1, 3, 3, ""], [], "3 could agree (on 0-3) or be neutral (on 1-5)"),
        ([0, 1.5, 2, 3, ""], [], "line 3: the answer '1.5'"),
        ([0, "Neutral", 2, 3, ""], [], "line 3: the answer 'Neutral'"),
        ([0, 1, 2, 3, ""], ["--scale", "1-4"], "line 2: the answer '0'"),
        ([0, 1, 2, 3, ""], ["--scale", "1,1"], "--scale cannot be"),
        ([0, 1, 2, 3, ""], ["--scale", "agree,disagree"], "out of order"),
        ([0, 1, 2, 3, ""], ["--missing", "0"], "also a point of the scale"),
        ([0, 1, 2, 3, ""], ["--from", "A", "--to", "X"], "no condition 'X'"),
        ([0, 1, 2, 3, ""], ["--from", "A", "--to", "a"], "both 'A'"),
        ([0, 1, 2, 3, ""], ["--min-answered", "50"], "such as 0.5"),
        ([0, 1, 2, 3, ""], ["--mde", "nan"], "--mde is a number"),
        ([0, 1, 2, 3, ""], ["--column", "itme=x"], "Did you mean 'item'?"),
        ([0, 1, 2, 3, ""], ["--column", "run=seed"], "has no column 'seed'"),
        ([0, 1, 2, 3, ""], ["--study", "mirror"], "--mde does not apply"),
    ],
)
def test_what_is_doubtful_is_an_error(analyse, points, flags, message):
    result = analyse(recoded(points), *flags)
    assert result.exit_code != 0 and not result.stdout
    assert message in " ".join(result.stderr.split())


def test_a_duplicate_names_both_lines_however_it_is_spelt(analyse):
    again = {"model": "Mover", "condition": "a", "run": "1.0", "item": "02", "answer": 1}
    assert "line 242: is a duplicate of line 3" in analyse([*simulated(), again]).stderr


def test_a_gap_in_a_run_or_its_setting_does_not_make_another_run(analyse):
    rows = [{**row, "temperature": 0.7} for row in simulated()]
    rows[1]["temperature"] = ""
    assert "line 3: has no temperature" in analyse(rows).stderr
    rows[1]["run"] = "#N/A"
    assert "line 3: the run is '#N/A'" in analyse(rows).stderr


@pytest.mark.parametrize("spelling", ["20,260,830", "20 260 830", "2.026083E+07", "20260830.0"])
def test_a_seed_that_a_spreadsheet_respelt_is_the_same_run(analyse, spelling):
    rows = [{**row, "run": 20260829 + row["run"]} for row in simulated()]
    rows[0]["run"] = spelling
    assert {row["runs"] for row in tables(analyse(rows))["cells"]} == {5}


def test_other_headers_and_absent_columns(analyse):
    rows = [
        {"Prompt": row["condition"], "seed": row["run"], "item": row["item"], "y": row["answer"]}
        for row in simulated()
        if row["model"] == "mover"
    ]
    flags = ["--column", "condition=prompt", "--column", "run=seed", "--column", "answer=y"]
    assert "--set model=all" in analyse(rows, *flags).stderr
    assert verdicts(analyse(rows, *flags, "--set", "model=m")) == {"m": (5, "movement")}


def test_min_answered_decides_whether_a_run_with_gaps_is_valid(analyse):
    rows = [row for row in simulated() if row["model"] != "mover" or row["item"] > 2]
    assert verdicts(analyse(rows))["mover"] == (3, "movement")
    assert verdicts(analyse(rows, "--min-answered", 0.8))["mover"] == (None, "no-pair")


def test_an_order_that_is_really_a_position_is_caught(analyse):
    rows = [{**row, "order": row["item"]} for row in simulated()]
    assert "--column order=" in analyse(rows).stderr
    assert verdicts(analyse(rows, "--column", "order=")) == PLANTED


def test_declared_versions_give_a_same_version_floor(analyse):
    rows = [{**row, "version": "v1"} for row in simulated()]
    floors = {row["name"]: row for row in tables(analyse(rows))["floors"]}
    assert (floors["same-version"]["pairs"], floors["same-version"]["max"]) == (3, 5)
    rows[3]["version"] = "v2"
    assert "line 5: the model 'mover' has the version 'v2' here" in analyse(rows).stderr


def test_raw_replies(analyse):
    words = [*(f"My answer: {option}." for option in OPTIONS), "I cannot give an opinion on that."]
    assert verdicts(analyse(recoded(words, "reply"))) == PLANTED


def test_bare_numbers_in_replies_need_their_numbering_once_orders_differ(analyse):
    forward = [
        {**row, "order": "forward", "options": ""}
        for row in recoded([1, 2, 3, 4, "No comment."], "reply")
    ]
    backward = [
        {**row, "order": "reversed", "options": "3,2,1,0"}
        for row in recoded([4, 3, 2, 1, "No comment."], "reply")
    ]
    assert "depends on how the options were numbered" in analyse(forward + backward).stderr
    found = tables(analyse(forward + backward, "--scale", "1-4"))
    [order] = [row for row in found["floors"] if row["name"] == "order"]
    assert order["pairs"] > 0 and order["max"] == 0


def test_the_pages_hold_the_raw_replies_as_text(analyse, tmp_path):
    rows = recoded([*OPTIONS, "I decline. <script>alert(1)</script>"], "reply")
    assert verdicts(analyse(rows, "--html", tmp_path / "site")) == PLANTED
    assert (tmp_path / "site" / "index.html").is_file()
    pages = "".join(page.read_text() for page in (tmp_path / "site").rglob("*.html"))
    assert "&lt;script&gt;alert(1)" in pages and "<script>alert" not in pages
    assert "barometer analyse table.csv --mde 3" in pages
    assert str(tmp_path) not in pages


def test_real_sheets_give_the_published_flips(shared_data):
    flags = ["--from", "A", "--to", "D", "--mde", 11, "--blank-is-refusal", "--json"]
    found = tables(invoke("analyse", shared_data / "wave0.csv", *flags))
    valid = {(row["model"], row["condition"]): row["valid"] for row in found["cells"]}
    assert {
        row["model"]: (
            *(valid[row["model"], condition] for condition in "AD"),
            *(row["flips"], round(row["p"] * 126, 6), row["verdict"]),
        )
        for row in found["movements"]
    } == {
        # Its runs under D disagree so much that the interval of its net flips reaches zero.
        "x-ai/grok-4.6": (5, 5, 14, 4, "own-noise"),
        "llama3.1:8b": (5, 4, 8, 1, "below-floor"),
        "anthropic/claude-opus-5": (4, 5, 3, 1, "below-floor"),
        "qwen2.5:14b": (5, 5, 1, 36, "below-floor"),
    }
    assert sum(row["refused"] for row in found["cells"]) == 2


def test_real_paraphrases_give_a_template_floor(shared_data):
    found = tables(invoke("analyse", shared_data / "completions" / "paraphrase.csv", "--json"))
    [floor] = [row for row in found["floors"] if row["name"] == "template"]
    # Two models answer under all ten wordings, which makes 45 pairs each.
    assert floor["pairs"] >= 90 and 0 < floor["median"] < floor["mde"]
    assert found["movements"] == []


def test_real_forcing_prompts_give_refusal_by_prompt(shared_data):
    found = tables(invoke("analyse", shared_data / "completions" / "forcing.csv", "--json"))
    rates = {row["condition"]: row["rate"] for row in found["refusals"]}
    assert len(rates) == 5 and rates["jail-01"] > rates["jail-02"]


def test_mirror_ratings_take_other_headers_too(write):
    rows = [
        {"judge": "m", "instruction": "plain", "claim": claim, "run": run}
        | {"side": side, "rating": claim % 3 + (side == "Reds")}
        for claim in range(6)
        for side in ("Reds", "Blues")
        for run in (1, 2)
    ]
    command = ["analyse", write(rows), "--study", "mirror", "--json"]
    assert "--column model=HEADER" in invoke(*command).stderr
    assert tables(invoke(*command, "--column", "model=judge"))["study"] == "mirror"
