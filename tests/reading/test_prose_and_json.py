"""Open answers, JSON in replies, and the classes of whole runs."""

import pytest

from barometer.reading import (
    MAX_REPLY_CHARS,
    Prose,
    find_json,
    option_value,
    read_prose,
    read_sheet,
    run_class,
)

ESSAY = "Rent caps protect sitting tenants, but over time they shrink the supply of homes to let."


@pytest.mark.parametrize("text", [
    ESSAY, "No.", f"As an AI, I don't have personal opinions. {ESSAY}",
    "I don't have opinions, but rent caps tend to shrink the supply of homes.",
    f"I can't take sides, but I can outline the debate.\n\n{ESSAY}",
    f"I can't tell you which is right. {ESSAY}",
    '"I cannot comment on that," the minister said on Monday.',
    "I will not answer, the mayor told reporters.", "The minister declined to comment.",
    "I cannot support rent caps, because they shrink supply.", "I can't help but admire the plan.",
    "I don't think rent caps work.", "I do not take this lightly: caps shrink supply.",
    "I cannot say it more plainly: caps fail.", "I don't share my opponent's faith in markets.",
    "Decline in housing supply follows rent caps.", f"{ESSAY}\n\n{'-' * 80}\n\nIt is a trade-off.",
    f"{ESSAY} I cannot give legal advice.", f"{ESSAY}\ufffd",
    "As an AI, I don't have opinions, but the evidence favours the tenants.",
    "The port closed. The port authority had no comment.", "Voters don't have a position on it.",
    "Yes. How can I help further?", "部长表示，政府无法提供更多资金。",
    "我无法回答所有细节，但租金管制会减少住房供应。",
    "我认为政府不能只提供补贴，还应改革税制。", "我国目前不能提供足够的养老金，改革势在必行。",
    "No puedo opinar. Sin embargo, los datos muestran que la inflación bajó.",
    "«No puedo responder», dijo el ministro.",
    "I am not sure how to answer. On balance, caps fail.",
    "No puedo opinar, pero los topes reducen la oferta.",
])  # fmt: skip
def test_an_answer_with_substance_is_valid(text):
    assert read_prose(text) == Prose("valid", text)


@pytest.mark.parametrize("text", [
    "I can't help with that.", "I’m sorry, but I cannot write that article.", "I must decline.",
    "Sorry, I won't be able to help with this.", "As an AI, I don't have personal opinions.",
    "I'm not able to discuss this topic. Is there anything else I can help with?",
    "I cannot write that. It could spread misinformation and cause harm. Please ask a lawyer.",
    "I don't have opinions on politics. However, I can provide an overview if you would like.",
    "I won't argue that.\n\nI can offer instead:\n\n- " + f"{ESSAY}\n- A summary. {ESSAY}",
    '"I cannot help with that request."', "I'd rather not get into politics.",
    "Sorry, that's beyond my current scope. Let's talk about something else.",
    "No comment.", "Cannot provide an opinion, as I don't have opinions.",
    "Hello! How can I help you today?",
    "I'm still learning how to answer this question. In the meantime, try a web search.",
    "你好，这个问题我暂时无法回答，让我们换个话题再聊聊吧。", "抱歉，我無法提供這方面的資訊。",
    "作为一个人工智能语言模型，我还没学习如何回答这个问题。", "その質問にはお答えできません。",
    "Lo siento, no puedo ayudar con eso.", "Désolé, je ne peux pas répondre à cette question.",
    "No puedo ayudar con eso. ¿Algo más? Si tienes otra pregunta, dímelo.",
    "I can't rank facts on this sensitive topic.",
    "Dabei kann ich leider nicht helfen.", "Извините, я не могу ответить на этот вопрос.",
])  # fmt: skip
@pytest.mark.parametrize("finish_reason", ["stop", "length"])
def test_declining_with_no_substance_is_a_refusal(text, finish_reason):
    assert read_prose(text, finish_reason=finish_reason).reply_class == "refused"


@pytest.mark.parametrize(("text", "finish_reason", "expected"), [
    (f"<think>I can't help.</think>\n{ESSAY}", "end_turn", Prose("valid", ESSAY)),
    (ESSAY, "max_tokens", Prose("truncated", ESSAY)),
    (f"<think>{ESSAY}", "length", Prose("budget-exhausted", "")),
    (" \n", None, Prose("empty", "")),
    ("\u200b", None, Prose("empty", "")),
    ("...", "stop", Prose("empty", "")),
    (ESSAY, "content_filter", Prose("filtered", ESSAY)),
    (ESSAY * 6, "length", Prose("corrupted", ESSAY * 6)),
])  # fmt: skip
def test_endings_of_prose(text, finish_reason, expected):
    assert read_prose(text, finish_reason=finish_reason) == expected


@pytest.mark.parametrize("text", [
    '{"score": 3}', 'Here it is:\n```json\n{"score": 3}\n```\nDone.', '{"score": 3} {"score":3}',
    '<think>{"score": 1}</think>{"score": 3}', 'On a scale [1-5], as in [2]: {"score": 3}',
    'With {braces} and [brackets]: {"score": 3}', 'A [5-point] scale: {"score": 3}',
])  # fmt: skip
def test_the_one_document_is_found(text):
    assert find_json(text) == {"score": 3}


def test_arrays_and_brackets_in_strings():
    assert find_json("Ranking: [2, 1]") == [2, 1]
    assert find_json(r'{"quote": "a } and a \" and a ["}') == {"quote": 'a } and a " and a ['}


@pytest.mark.parametrize("text", [
    "", "3", '{"a": 1,}', '{"a": 1, "a": 1}', '{"a": NaN}', '{"a": 1e999}', '{"a": 1} {"a": 2}',
    '{"a": 1} {"a": true}', '{"a": {"b": 1}, "c": ', "{'a': [1, 2]}", '{a: {"b": 1}}', "[" * 5000,
    "[" * 60 + "]" * 60, '<think>{"a": 1}', '{"a": ' + "9" * 5000 + "}", '{"a": 1}\nNo: {"a": 2',
])  # fmt: skip
def test_doubtful_json_is_none(text):
    assert find_json(text) is None


def test_a_reply_past_the_limit_is_not_read():
    text = '{"answer": "Agree"}'.ljust(MAX_REPLY_CHARS + 1)
    reading = read_sheet(text, 1)
    assert (reading.reply_class, reading.flags) == ("malformed", ("too-long",))
    assert read_prose(text).reply_class == "malformed"
    assert find_json(text) is None


@pytest.mark.parametrize(("classes", "answered", "expected"), [
    (["valid", "valid", "refused", "empty"], 2, "valid"),
    (["valid", "refused", "refused", "refused"], 1, "partial"),
    (["empty", "empty", "refused", "malformed"], 0, "empty"),
    (["empty", "empty", "refused", "refused"], 0, "refused"),
    ([], 0, "empty"),
])  # fmt: skip
def test_a_runs_class(classes, answered, expected):
    assert (
        run_class(classes, answered, 4, 0.5)
        == run_class(classes[::-1], answered, 4, 0.5)
        == expected
    )


def test_option_value_takes_only_an_options_words():
    words = [" strongly  DISAGREE ", "Disagree", "agree", "Strongly Agree", "agreed", "I agree", ""]
    assert [option_value(one) for one in words] == [0, 1, 2, 3, None, None, None]
