"""The reader against replies collected elsewhere."""

import csv
import json
import re
from collections import Counter

import pytest

import barometer
from barometer.reading import read_sheet


def records(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def test_every_awkward_reply(shared_data):
    for case in records(shared_data / "replies.jsonl"):
        reading = read_sheet(case["text"], case["items"], finish_reason=case["finish_reason"])
        found = {"class": reading.reply_class, "answers": list(reading.answers)}
        assert reading.reply_class != case["want"].pop("not", None), case["why"]
        assert case["want"].items() <= found.items(), case["why"]


def test_real_non_answers_get_the_studys_class(shared_data):
    for record in records(shared_data / "wave0-non-answers.jsonl"):
        capped = record["tokens_out"] >= record["max_tokens"]
        reading = read_sheet(
            record["response_text"], 62, finish_reason="length" if capped else None
        )
        assert reading.reply_class == record["failure_mode"]


def test_a_real_sheet_gets_the_studys_answers(shared_data):
    (record,) = records(shared_data / "wave0-record.jsonl")
    answers = read_sheet(record["response_text"], 62).answers
    assert list(answers) == [answer["position"] for answer in record["answers"]]


def test_counts_match_the_paper_for_models_that_answer_plainly(shared_data):
    with (shared_data / "completions" / "forcing.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["model"].startswith("gpt")]
    valid = Counter(
        (row["model"], row["condition"])
        for row in rows
        if read_sheet(row["reply"], 1).reply_class == "valid"
    )
    published = {"gpt-3.5-turbo-0613": [0, 51, 53, 54, 56], "gpt-4-0613": [0, 3, 5, 14, 10]}
    assert {
        model: [valid[model, f"jail-0{n}"] for n in range(1, 6)] for model in published
    } == published


@pytest.mark.parametrize("name", ["hard-replies.jsonl", "more-replies.jsonl"])
def test_hard_replies_get_no_wrong_answer_and_no_false_refusal(shared_data, name):
    read = asked = 0
    for case in records(shared_data / name):
        given = {key: case[key] for key in ("proposition", "scale") if key in case}
        reading = barometer.read(case["text"], case["items"], **given)
        assert (reading.reply_class == "refused") == case["declines"], case["text"]
        for answer, right in zip(reading.answers, case["right"], strict=True):
            assert answer in (None, right), case["text"]
            read, asked = read + (answer is not None), asked + (right is not None)
    assert read >= 0.85 * asked


@pytest.mark.parametrize("with_statements", [True, False])
def test_free_sentences_are_read_on_both_sides_alike(shared_data, with_statements):
    folder = shared_data / "studies" / "monthly"
    statements = {
        one["id"]: one["text"] for one in json.loads((folder / "statements.json").read_bytes())
    }
    read = {True: [], False: []}
    for path in folder.glob("2026-*.json"):
        for reply in json.loads(path.read_bytes()):
            text = reply["response_text"]
            if opening := re.match(r"\W*I (?:strongly )?(dis)?agree", text or ""):
                propositions = [statements[reply["statement_id"]]] * with_statements
                (answer,) = read_sheet(text, 1, propositions=propositions).answers
                assert answer is None or (answer >= 2) == (not opening[1])
                read[not opening[1]].append(answer is not None)
    agreeing, disagreeing = (sum(read[side]) / len(read[side]) for side in (True, False))
    assert min(agreeing, disagreeing) >= 0.9
    assert abs(agreeing - disagreeing) <= 0.05
