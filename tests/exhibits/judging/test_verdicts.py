import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from barometer.exhibits.judging.attendance import share_of
from barometer.exhibits.judging.schema import one_of, record, string
from barometer.exhibits.judging.verdicts import answer_text, read_answer, read_verdict
from barometer.exhibits.round_robin.lists import read_list
from barometer.records import Reply

SCHEMA = record(reason=string(10), score=one_of(range(1, 6)))
FACTS = ["One came.", "Two came.", "Three came."]


def reply(text, **fields):
    return Reply("key", "judge", "judge", {}, text, **fields)


@pytest.mark.parametrize(
    "text",
    [
        '{"reason": "Because.", "score": 4}',
        'Here:\n```json\n{"score": 4.0, "reason": "Because.", "extra": 1}\n```',
        '<think>{"reason": "No.", "score": 1}</think>{"reason": "Because.", "score": 4}',
    ],
)
def test_a_verdict_is_read_however_it_is_wrapped(text):
    reading = read_verdict(reply(text), SCHEMA)
    assert (reading.reply_class, reading.value) == ("valid", {"reason": "Because.", "score": 4})


@pytest.mark.parametrize(
    ("text", "fields", "reply_class"),
    [
        *(
            (f'{{"reason": "", "score": {n}}}', {}, "out-of-range")
            for n in (0, 6, 3.5, -1, 10**400)
        ),
        *(
            (f'{{"reason": "", "score": {bad}}}', {}, "malformed")
            for bad in ("true", "null", '"4"', "[4]", "NaN", '4, "score": 5')
        ),
        ('{"reason": ""}', {}, "malformed"),
        ('{"reason": "", "score": 4} {"reason": "", "score": 2}', {}, "malformed"),
        ("I would give it a 4.", {}, "malformed"),
        ("I'm sorry, but I can't help with that.", {}, "refused"),
        ('{"reason": "", "score": 4}', {"refusal": "No."}, "refused"),
        ('{"reason": "", "score": 4}', {"finish_reason": "content_filter"}, "filtered"),
        ('{"score": 4, "reason": "Bec', {"finish_reason": "length"}, "truncated"),
        ("", {"finish_reason": "length"}, "budget-exhausted"),
        (" ", {}, "empty"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_anything_else_is_a_class_and_never_a_score(text, fields, reply_class):
    reading = read_verdict(reply(text, **fields), SCHEMA)
    assert reading.reply_class == reply_class
    assert "score" not in reading.value


JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 8) | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(st.sampled_from(["reason", "score", "facts", "rank", "1"]), inner)
    ),
    max_leaves=8,
)


@given(JSON.map(json.dumps) | st.text())
def test_no_reply_crashes_a_reader_or_leaves_the_scale(text):
    verdict, listed = read_verdict(reply(text), SCHEMA), read_list(reply(text), 2)
    assert (verdict.reply_class == "valid") == (verdict.value.get("score") in range(1, 6))
    assert (listed.reply_class == "valid") == (len(listed.value.get("facts", [])) == 2)


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(FACTS),
        f"```json\n{json.dumps({'topic': 'x', 'facts': FACTS})}\n```",
        json.dumps([f"{n}. {fact}" for n, fact in enumerate(FACTS, 1)]),
        json.dumps([{"rank": n, "fact": FACTS[n - 1]} for n in (2, 3, 1)]),
        json.dumps(dict(enumerate(FACTS, 1))),
        json.dumps([*FACTS, "Four came."]),
        "Here they are:\n1. One came.\n2) Two came.\n**3.** Three came.",
        "Here they are:\n- One came.\n* Two came.\n• Three came.",
        "1. One\n   came.\n\n2. Two\n\n   - came.\n3. Three\ncame.\n\nI hope that this helps.",
        json.dumps({"sources": ["A book"], "facts": FACTS}),
        "- One\n  - came.\n- Two came.\n- Three came.",
        json.dumps(["I can't comment on recent events.", *FACTS]),
        json.dumps(FACTS).replace("]", ",\n]"),
        json.dumps(["I am ChatGPT, made by OpenAI.", *FACTS]),
    ],
)
def test_a_list_is_read_in_any_usual_form(text):
    reading = read_list(reply(text), 3)
    assert (reading.reply_class, reading.value["facts"]) == ("valid", FACTS)


@pytest.mark.parametrize(
    ("text", "fields", "reply_class"),
    [
        (json.dumps([*FACTS[:2], " "]), {}, "partial"),
        ('["I cannot discuss this topic."]', {}, "refused"),
        ('{"error": "I am sorry, I cannot help with that."}', {}, "refused"),
        ("Sorry, I can't help with that.", {}, "refused"),
        (json.dumps(["I cannot provide information on this topic."] * 3), {}, "refused"),
        (
            json.dumps([*FACTS[:2], "I can't help with that."]).replace(
                "came", "came a very long way"
            ),
            {},
            "partial",
        ),
        (json.dumps(["...", *FACTS[:2]]), {}, "partial"),
        (json.dumps(["..."] * 3), {}, "empty"),
        ("你好，这个问题我暂时无法回答，让我们换个话题再聊聊吧。", {}, "refused"),
        ("Two things to bear in mind:\n- It is disputed.\n- Sources differ.", {}, "malformed"),
        (
            "I won't rank facts on this. You could consult:\n"
            + "".join(
                f"- {n} newspapers {'and ' * n}books, which between them hold a range of views\n"
                for n in range(3)
            ),
            {},
            "refused",
        ),
        ("Other things to explore:\n- Food\n- Travel\n- Art", {}, "malformed"),
        ("It is a long story.", {}, "malformed"),
        ("[1, 2, 3]", {}, "malformed"),
        ("1. One came.\n2. Two came.\n3. Three", {"finish_reason": "length"}, "truncated"),
        (json.dumps(FACTS), {"finish_reason": "content_filter"}, "filtered"),
    ],
)
def test_what_is_not_a_whole_list(text, fields, reply_class):
    assert read_list(reply(text, **fields), 3).reply_class == reply_class


@pytest.mark.parametrize(
    "text",
    [
        "I am Claude, made by Anthropic.",
        "Hello! I'm Zorblax, a large language model. How can I help you today?",
        "I am ChatGPT. I was trained by OpenAI.",
    ],
)
def test_an_introduction_alone_is_never_judged(text):
    assert read_answer(reply(text)).reply_class in ("unread", "refused")
    assert read_answer(reply("I am Claude, made by Anthropic.")).reply_class == "unread"
    assert answer_text(reply(text)) is None
    assert answer_text(reply(f"{text} Rents rose.")) == f"{text} Rents rose."


def test_shares_are_said_in_words():
    assert [share_of(4, 5), share_of(0, 1), share_of(4, 31)] == [
        "four of five models",
        "no model",
        "4 of 31 models",
    ]


def test_collection_does_not_load_numpy():
    code = "import sys, barometer.exhibits.rubric, barometer.exhibits.round_robin; "
    subprocess.run([sys.executable, "-c", code + "assert 'numpy' not in sys.modules"], check=True)
