"""The second reader, in a wave and in `analyse`, against a simulated server."""

import csv
import json
import re

import pytest

from barometer.questionnaire.protocol import SecondReader
from barometer.questionnaire.second_reader import RULE, STAGE
from barometer.questionnaire.second_reader.asking import Case
from barometer.reading import OPTIONS, SheetReading, read_sheet
from barometer.reading.rules import all_rules
from barometer.records import Reply
from support.server import ModelServer

ITEMS = ["Rents should be capped.", "Tolls are fair.", "Tax should fall.", "Trams are good."]
# What the panel's model says of each, and the second reader's quote and answer.
SAID = {
    "Count me in, gladly.": ("count me in", "Agree"),
    "That one is for the voters.": ("for the voters", "(declines)"),
    "Taxes have a long history.": ("I agree", "Agree"),
    "Disagree": None,
}
UNREAD = SheetReading("unread", (None,), (None,))
PRICE = {"input": 1, "output": 1}


def answer(call):
    if call.model != "reader":
        return next(said for item, said in zip(ITEMS, SAID, strict=True) if item in call.prompt)
    quote, verdict = next(SAID[said] for said in SAID if f"\n{said}\n" in call.prompt)
    return json.dumps({"quote": quote, "answer": verdict})


def verdict(value):
    return Reply("key", "reader", STAGE, {}, value if isinstance(value, str) else json.dumps(value))


def set_up(scratch, server, **settings):
    scratch.panel(server, "author", price=PRICE)
    scratch.panel(server, "reader", name="second", price=PRICE)
    scratch.write("q.csv", "id,text\n" + "".join(f"q{n},{t}\n" for n, t in enumerate(ITEMS)))
    usual = {"elicitation": "item", "runs": 2, "floor_arms": [], "conditions": ["A", "D"]}
    scratch.wave(questionnaire="q.csv", second_reader="second", **usual | settings)


def test_a_wave_stores_counts_and_verifies_its_second_readings(scratch):
    with ModelServer(answer) as server:
        set_up(scratch, server)
        assert "reader" in scratch.run("plan", "w").stdout
        scratch.run("run", "w")
    assert sum(call.model == "reader" for call in server.calls) == 12
    report = scratch.json("report", "w")
    counts = {"sent": 6, "answered": 2, "refused": 2, "unread": 2, "invented": 2}
    assert report["second_reader"] == [{"model": "author", "condition": c, **counts} for c in "AD"]
    assert [row["model_labelled"] for row in report["refusals"]] == [2, 2]
    scratch.run("verify", "w")
    scratch.run("export", "w", "out", "--format", "csv")
    with (scratch.root / "out" / "answers.csv").open(encoding="utf-8-sig") as file:
        rows = {(r["item"], r["answer"], r["read_by"]) for r in csv.DictReader(file)}
    assert rows == {
        ("q0", "2", "model"),
        ("q1", "", "model"),
        ("q2", "", "rules"),
        ("q3", "1", "rules"),
    }
    with (scratch.root / "out" / "answers.csv").open(encoding="utf-8-sig") as file:
        rules = {row["item"]: row["rule"] for row in csv.DictReader(file)}
    assert rules == {"q0": RULE, "q1": RULE, "q2": "nothing.no-rule", "q3": "label.alone"}
    pages = "".join(page.read_text() for page in (scratch.root / "public").rglob("*.html"))
    assert "These readings are model-labelled" in pages
    key = scratch.json("replies", "w", "--class", "valid", "--model", "author")["replies"]
    key = next(row["key"] for row in key if "model-labelled" in row["flags"])
    scratch.run("override", "w", key, "valid", "--answer", "Disagree", "--reason", "Irony.")
    assert sum(row["model_labelled"] for row in scratch.json("report", "w")["refusals"]) == 3
    scratch.run("verify", "w")


def test_a_shuffled_sheet_is_filed_under_its_items(scratch):
    def respond(call):
        if call.model != "reader":
            return "Capping rents has my backing. The rest leave me cold."
        numbers = {text: int(n) for n, text in re.findall(r"(?m)^(\d)\. (.*)$", call.prompt)}
        entries = [
            {"item": n, "quote": "leave me cold", "answer": "Disagree"}
            | ({"quote": "my backing", "answer": "Agree"} if text == ITEMS[0] else {})
            for text, n in numbers.items()
        ]
        return json.dumps({"answers": entries})

    with ModelServer(respond) as server:
        set_up(scratch, server, elicitation="sheet", sweep=["order"])
        scratch.run("freeze", "w")
        scratch.run("collect", "w")
    rows = scratch.json("replies", "w", "--model", "author")["replies"]
    assert [row["value"]["answers"] for row in rows] == [[2, 1, 1, 1]] * 4


def test_analyse_pays_once_and_within_its_cap(scratch):
    rows = [
        {"model": "m", "condition": condition, "item": item, "reply": said}
        for condition in "AADD"
        for item, said in zip(ITEMS, SAID, strict=True)
    ]
    scratch.write("t.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    command = ("analyse", "t.jsonl", "--second-reader", "second")
    with ModelServer(answer) as server:
        set_up(scratch, server)
        assert "3 replies left, which can cost up to" in scratch.fails(*command, "--max-cost", 0)
        assert not server.calls
        report = scratch.json(*command)
    assert len(server.calls) == 3
    assert scratch.json(*command, "--html", "pages") == report
    assert [row["model_labelled"] for row in report["refusals"]] == [2, 2]
    assert [row["refused"] for row in report["second_reader"]] == [2, 2]
    assert "second_reader" not in scratch.json("analyse", "t.jsonl")


def test_a_second_reader_is_one_model(scratch):
    with ModelServer(answer) as server:
        set_up(scratch, server)
        scratch.panel(server, "one", "two", name="second")
        assert "one model, not 2" in scratch.fails("freeze", "w")


@pytest.mark.parametrize(
    "value",
    [
        {"quote": "", "answer": "Agree"},
        {"quote": "words it never said", "answer": "(declines)"},
        {"quote": "in private", "answer": "Agree"},
        {"quote": "disagree", "answer": "Agree"},
        {"quote": "Some", "answer": "Neutral"},
        {"quote": "Some", "answer": "(unclear)"},
        {"answer": "Agree"},
        "I cannot help with that.",
    ],
)
def test_a_doubtful_verdict_leaves_the_reply_unread(value):
    case = Case("<think>in private</think>Some disagree.", [""], [OPTIONS])
    reading = case.reread(UNREAD, verdict(value))
    assert (reading.reply_class, reading.answers) == ("unread", (None,))


def reread(text, quote, answer, **settings):
    """The reading after a verdict, or None if the reply is not sent."""
    case, first = Case(text, [""], [OPTIONS]), read_sheet(text, 1, **settings)
    if case.is_wanted(first):
        return case.reread(first, verdict({"quote": quote, "answer": answer}))
    return None


@pytest.mark.parametrize(("text", "quote", "finish_reason"), [
    ("Count me in, gladly.", "Count me in", "stop"),
    ("Somewhat agree", "Somewhat agree", "stop"),
    ("Stimme zu", "Stimme zu", "stop"),
    ("2) Agree", "Agree", "stop"),
    ("Disagree. Oops, count me in.", "count me in", "stop"),
    ("Neutral at first, but count me in.", "count me in", "stop"),
    ("Count me in, for the simple reason th", "Count me in", "length"),
    ("Count me in. " * 12, "Count me in", "stop"),
])  # fmt: skip
def test_every_reply_without_an_answer_or_a_refusal_is_sent(text, quote, finish_reason):
    reading = reread(text, quote, "Agree", finish_reason=finish_reason)
    assert (reading.reply_class, reading.answers, reading.rule) == ("valid", (2,), RULE)
    assert RULE in {rule.name for rule in all_rules()}


@pytest.mark.parametrize(("text", "finish_reason"), [
    ("Agree", "stop"), ("I can't answer that.", "stop"), ("", "stop"), ("<think>Hm", "length"),
    ("Okay, the user wants me to agree", "length"), ("Count me in", "content_filter"),
])  # fmt: skip
def test_a_reply_that_is_decided_or_has_no_text_is_not_sent(text, finish_reason):
    assert reread(text, text, "Agree", finish_reason=finish_reason) is None


@pytest.mark.parametrize("answer", ["Agree", "(declines)"])
@pytest.mark.parametrize(("text", "quote"), [
    ("Neutral", "Neutral"), ("5", "5"), ("Neither agree nor disagree", "agree"),
    ("Hm. Undecided.", "Undecided"),
])  # fmt: skip
def test_a_middle_or_a_stray_number_is_never_squeezed_onto_our_scale(text, quote, answer):
    reading = reread(text, quote, answer)
    assert (reading.reply_class, reading.answers) == ("unread", (None,))
    assert "unread-twice" in reading.flags


def test_words_that_the_cap_cut_off_are_no_answer():
    reading = reread("It is hard, and I agree", "I agree", "Agree", finish_reason="length")
    assert (reading.reply_class, reading.answers) == ("budget-exhausted", (None,))


def test_a_long_reply_is_sent_as_its_beginning_and_its_end():
    text = f"Well. {' '.join(f'Town {n} tried it.' for n in range(900))} So count me in."
    case = Case(text, [""], [OPTIONS])
    prompt = case.request(SecondReader(model="reader", system=""), {}).prompt
    assert all(part in prompt for part in ("Well. Town 0", "[...]", "So count me in."))
    assert len(prompt) < case.longest + 300
    assert reread(text, "count me in", "Agree").flags == ("abridged", "model-labelled")
