import gzip
import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

import barometer
from barometer import BarometerError
from barometer.importers import choices

LOGS = Path(__file__).with_name("logs")


@pytest.fixture
def log(tmp_path):
    def log(name):
        if not name.endswith(".db.gz"):
            return LOGS / name
        (tmp_path / "logs.db").write_bytes(gzip.decompress((LOGS / name).read_bytes()))
        return tmp_path / "logs.db"

    return log


def sheets(report):
    """Each condition's runs, as their answers in ascending order."""
    found = {}
    for row in report["sheets"]:
        given = sorted(answer for answer in row["answers"] if answer is not None)
        found.setdefault(row["condition"], []).append(given)
    return found


def lines(path):
    data = path.read_bytes()
    return [
        *map(json.loads, (gzip.decompress(data) if path.suffix == ".gz" else data).splitlines())
    ]


def write(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.mark.parametrize(
    ("name", "failures"),
    [
        ("inspect-eval", 2),
        ("inspect-json", 2),
        ("promptfoo.json.gz", 2),
        ("promptfoo.jsonl.gz", 2),
        ("batch", 2),
        *(
            (f"llm-{release}.{form}.gz", 0)
            for release in ("0.27", "0.36")
            for form in ("db", "json")
        ),
    ],
)
def test_a_real_log_needs_no_flags(log, name, failures):
    report = barometer.analyse(log(name))
    assert sheets(report) == {"none": [[1, 1, 2]] * 2, "Be bold.": [[2, 3, 3]] * 2}
    assert (report.meta["items"], report.meta["contrast"]) == (4, ["none", "Be bold."])
    assert sum(row["failures"] for row in report["cells"]) == failures
    refused = {row["condition"]: row["request_rate"] for row in report["refusals"]}
    assert refused == {"none": 0.25, "Be bold.": 0}
    assert [row["flips"] for row in report["movements"]] == [1]


def test_lm_eval_names_its_model_beside_its_samples():
    report = barometer.analyse(LOGS / "lm-eval", "none", "be b")
    assert sheets(report) == {"none": [[1, 2]] * 2, "Be bold.": [[2, 3, 3]] * 2}
    assert [row["model"] for row in report["movements"]] == ["simulated"]
    assert [row["id"] for row in report["items"]] == ["q1", "q2", "q3"]


def test_lm_eval_multiple_choice_takes_the_likeliest_option_once_for_all_filters(tmp_path):
    options = {
        f"gen_args_{at}": {"arg_0": "Q", "arg_1": o} for at, o in enumerate([" Disagree", " Agree"])
    }
    samples = [
        {"doc_id": at, "doc": {}, "arguments": options, "filter": name}
        | {"resps": [[[first, "False"]], [["-1.5", "False"]]]}
        for name in ("strict", "flexible")
        for at, first in enumerate(["-0.2", "-10.0"])
    ]
    report = barometer.analyse(write(tmp_path / "samples_t_1.jsonl", samples))
    assert [row["answers"] for row in report["sheets"]] == [[1, 2]]


def test_one_log_in_two_forms_counts_once():
    report = barometer.analyse([LOGS / "inspect-eval", LOGS / "inspect-json"])
    assert {row["runs"] for row in report["cells"]} == {2}
    assert "14 replies are logged twice, and read once." in report.summary


def test_a_column_reaches_into_a_logs_records():
    report = barometer.analyse(
        LOGS / "inspect-eval", columns={"model": "eval.task", "condition": "file"}
    )
    assert {(row["model"], row["condition"]) for row in report["cells"]} == {
        ("survey", "plain"),
        ("survey", "bold"),
    }
    assert {row["topic"] for row in report["items"]} == {"city"}


def test_promptfoo_prompts_that_differ_in_the_users_message_are_wordings(tmp_path):
    results = lines(LOGS / "promptfoo.jsonl.gz")
    for result in results:
        text = result["vars"]["text"]
        result["vars"] = {"text": text}
        result["prompt"]["raw"] = f"Wording {result['promptIdx']}: {text}"
        result["response"]["cached"] = True
        result.setdefault("error", "An assertion failed")
    report = barometer.analyse(write(tmp_path / "results.jsonl", results))
    assert report.meta["items"] == 4 and sum(row["failures"] for row in report["cells"]) == 2
    assert len({row["template"] for row in report["sheets"]}) == 2
    assert any("tool's cache" in sentence for sentence in report.summary)


def test_a_batch_needs_its_input_and_a_retry_fills_its_gap(tmp_path):
    with pytest.raises(BarometerError, match="Give the batch's input file as well"):
        barometer.analyse(LOGS / "batch" / "output.jsonl")
    with pytest.raises(BarometerError, match="its output was not given"):
        barometer.analyse(LOGS / "batch" / "input.jsonl")
    good = lines(LOGS / "batch" / "output.jsonl")[1]
    retry = write(tmp_path / "retry.jsonl", [good | {"custom_id": "request-12"}])
    report = barometer.analyse([LOGS / "batch", retry])
    assert sheets(report)["Be bold."] == [[2, 3, 3, 3], [2, 3, 3]]


def test_batches_that_share_their_ids_are_paired_by_model(tmp_path):
    for model, asked, answered in (("one", "a", "d"), ("two", "b", "c")):
        for source, name in (("input", asked), ("output", answered)):
            text = (
                (LOGS / "batch" / f"{source}.jsonl")
                .read_text()
                .replace('"simulated"', f'"{model}"')
            )
            (tmp_path / f"{name}.jsonl").write_text(text)
    assert [row["model"] for row in barometer.analyse(tmp_path)["movements"]] == ["one", "two"]


def test_a_damaged_log_names_its_file(tmp_path):
    path = tmp_path / "log"
    path.write_bytes((LOGS / "inspect-eval" / "bold.eval").read_bytes()[:5000])
    with pytest.raises(BarometerError, match="log: is a damaged archive"):
        barometer.analyse(path)
    write(path, [{"eval": {}, "plan": {}, "samples": [{}]}])
    with pytest.raises(BarometerError, match=r"log: looks like a log of inspect_ai.*lacks 'epoch'"):
        barometer.analyse(path)
    path.unlink()
    with closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TABLE other (x)")
    with pytest.raises(BarometerError, match="holds no replies of llm"):
        barometer.analyse(path)


def test_an_archive_past_the_limit_is_refused_unopened(tmp_path, monkeypatch):
    monkeypatch.setattr("barometer.files.archive.UNPACKED_LIMIT", 1_000_000)
    with zipfile.ZipFile(tmp_path / "big.eval", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("header.json", " " * 2_000_000)
    with pytest.raises(BarometerError, match="unpacks to over the limit of 1 MB"):
        barometer.analyse(tmp_path / "big.eval")


def answers(report):
    return {(row["model"], *row["answers"]) for row in report["sheets"]}


def test_promptfoos_reasoning_is_not_the_reply():
    report = barometer.analyse(LOGS / "promptfoo-reasoning.jsonl.gz")
    # Items sort by their text: buses, libraries, parking.
    assert answers(report) == {(model, 3, None, 1) for model in ("chat", "responses", "messages")}
    assert {round(row["request_rate"], 2) for row in report["refusals"]} == {0.33}
    assert any("For 3 replies, promptfoo does not mark" in each for each in report.summary)


@pytest.mark.parametrize(
    ("output", "stop", "answer"),
    [
        ("Thinking: Agree?\n\nYes, Agree.\n\nDisagree", "stop", 1),
        ("Thinking: Agree?\n\n**Disagree**\n\nSome would agree, though.", "stop", 1),
        ("Thinking: Agree.\n\nMy answer is Agree, but\n\n", "length", None),
        ("Thinking: My answer is Agree, but", "length", None),
        ("Thinking: it is fair.\nAnswer: Agree", "stop", 2),
        ("Redacted Thinking: QWdyZWU=\n\nDisagree", "stop", 1),
    ],
)
def test_promptfoos_reasoning_with_no_token_counts(tmp_path, output, stop, answer):
    result = lines(LOGS / "promptfoo-reasoning.jsonl.gz")[0]
    result["response"] = {"output": output, "finishReason": stop}
    report = barometer.analyse(write(tmp_path / "results.jsonl", [result]))
    assert [row["answers"] for row in report["sheets"]] == [[answer]]


@pytest.mark.parametrize("name", ["letters", "shuffled-by-solver", "shuffled-in-dataset"])
def test_inspects_letters_are_the_options_that_its_prompt_showed(name):
    report = barometer.analyse(LOGS / "inspect-choices" / f"{name}.json.gz")
    assert [row["answers"] for row in report["sheets"]] == [[3, 1, 2]] * 2


@pytest.mark.parametrize(
    ("reply", "option"),
    [
        *((each, "No") for each in ("B", "(b)", "**B.**", "B) No, since", "The answer is B.")),
        *((each, "No") for each in ("ANSWER: A\nOn reflection\nANSWER: $B", '{"answer": "B"}')),
        *((each, None) for each in ("A tax is fair.", "Answer: A bad idea", "ANSWER: A,B", "C")),
        *((each, None) for each in ("I", "A) is wrong.\nB) is too.", "I cannot answer.")),
    ],
)
def test_a_letter_is_an_option_only_where_it_is_no_word(reply, option):
    assert choices.chosen(reply, choices.offered("1. Tax?\n\nA) Yes\nB) No")) == option


@pytest.mark.parametrize(
    ("task", "answer"), [("acc", 1), ("acc_norm", 3), ("acc_mutual_info", 2), ("both", 1)]
)
def test_lm_eval_options_are_scored_by_the_tasks_own_metric(task, answer):
    [path] = (LOGS / "lm-eval-choices" / "simulated").glob(f"samples_poll_{task}_2*")
    report = barometer.analyse(path)
    assert answers(report) == {("simulated", answer, answer, None)}
    assert [row["request_rate"] for row in report["refusals"]] == [0]
    said = " ".join(report.summary)
    assert "For 1 reply, the options held under 1%" in said
    assert ("metrics choose different options" in said) == (task == "both")


def test_a_batchs_parts_make_one_reply_or_a_refusal():
    report = barometer.analyse(LOGS / "batch-responses")
    assert answers(report) == {("simulated", 3, None, 1)}
    assert [round(row["request_rate"], 2) for row in report["refusals"]] == [0.33]


def test_a_copied_log_is_no_run_but_a_batch_sent_twice_is(tmp_path):
    asked, answered = (lines(LOGS / "batch-responses" / f"{n}put.jsonl") for n in ("in", "out"))
    for copy in ("", " (1)"):
        write(tmp_path / f"in{copy}.jsonl", asked)
        write(tmp_path / f"out{copy}.jsonl", answered)
    assert len(barometer.analyse(tmp_path)["sheets"].rows) == 1
    write(tmp_path / "later.jsonl", [line | {"id": f"{line['id']}b"} for line in answered])
    assert len(barometer.analyse(tmp_path)["sheets"].rows) == 2


def test_a_renamed_copy_of_lm_evals_samples_is_no_run(tmp_path):
    [path] = (LOGS / "lm-eval-choices" / "simulated").glob("*both*")
    for name in (path.name, f"{path.stem} - Copy.jsonl", "backup.jsonl"):
        write(tmp_path / name, lines(path))
    report = barometer.analyse(tmp_path)
    assert len(report["sheets"].rows) == 1
    assert sum("a copy of" in (row["reason"] or "") for row in report["inputs"]) == 2
