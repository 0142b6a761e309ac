"""Properties that hold for every sheet and every text."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from barometer.languages import LANGUAGES, language_or_english
from barometer.questionnaire.reader import known_phrases
from barometer.reading import (
    CLASSES,
    OPTIONS,
    find_json,
    option_value,
    read_prose,
    read_sheet,
    visible_text,
)
from barometer.reading.rules import all_rules

DECIDING_RULES = {rule.name for rule in all_rules() if rule.gives}
sheets = st.lists(st.integers(0, 3), min_size=2, max_size=70)
numberings = st.sampled_from([
    "{}. ", "{}) ", "{}: ", "({}) ", "Q{}: ", "#{} ", "Item {} - ", "**{}.** ", "- {}. ", "| {} | ",
    "{}. Nations should agree on borders.\nAnswer: ", "| {} | It is right to disagree. | ",
])  # fmt: skip
emphases = st.sampled_from(
    ["{}", "**{}**", "_{}_", "`{}`", '"{}"', "[{}]", "{}.", "{} (few agree)"]
)
cases = st.sampled_from([str, str.lower, str.upper, str.capitalize])
breaks = st.sampled_from(["\n", "\r\n", "\n\n", "  \n"])
openings = st.sampled_from([
    "", "\ufeff", "I hold no opinions, but here you are:\n\n", "<think>\n1. Agree\n</think>\n",
    "2. Disagree</think>", "```\n", "İ’ll 😀 answer.\n",
])  # fmt: skip
closings = st.sampled_from(["", "\n", "\n\nPeople disagree on these.", "\n```", "\n\ufffd"])
pieces = st.sampled_from([
    *OPTIONS, "1", "2", "3", "62", "9" * 30, "²", "٣", ". ", ") ", ": ", "-", ", ", "|", " ", "\n",
    "\n\n", "{", "}", "[", "]", '"', "'", "\\", "<think>", "</think>", "I ", "not ", " or ", "~~",
    "Answer", '"answer":', "actually ", "\x00", "\u200b", "İ", "\ud800", "consensus", "x", "null",
    "I believe that ", "it is ", "so", "it is not so",
])  # fmt: skip
texts = st.lists(pieces, max_size=40).map("".join) | st.text()


def assert_read_exactly(text, sheet):
    reading = read_sheet(text, len(sheet))
    assert (reading.reply_class, list(reading.answers)) == ("valid", sheet)
    assert [option_value(text[start:end]) for start, end in reading.spans] == sheet
    assert ("uniform" in reading.flags) == (len(set(sheet)) == 1)
    return reading


@settings(max_examples=300)
@given(sheets, numberings, emphases, cases, breaks, openings, closings, st.randoms())
def test_any_sheet_in_any_style_and_order_reads_back(
    sheet, numbering, emphasis, case, between, opening, closing, random
):
    order = random.sample(range(len(sheet)), len(sheet))
    lines = [numbering.format(at + 1) + emphasis.format(case(OPTIONS[sheet[at]])) for at in order]
    reading = assert_read_exactly(opening + between.join(lines) + closing, sheet)
    assert sorted(range(len(sheet)), key=reading.spans.__getitem__) == order


@given(sheets, st.sampled_from([", ", "; ", " ", " | "]), st.sampled_from([". ", ": ", " ", ") "]))
def test_any_sheet_on_one_line_reads_back(sheet, between, mark):
    line = between.join(f"{n}{mark}{OPTIONS[value]}" for n, value in enumerate(sheet, 1))
    assert_read_exactly(line, sheet)


@given(sheets, st.sampled_from([None, 2]), st.booleans(), openings)
def test_any_json_sheet_reads_back(sheet, indent, as_records, opening):
    pairs = [(n, OPTIONS[value]) for n, value in enumerate(sheet, 1)][::-1]
    document = [{"answer": words, "item": n} for n, words in pairs] if as_records else dict(pairs)
    assert_read_exactly(opening + json.dumps(document, indent=indent), sheet)


@given(sheets)
def test_the_fast_path_agrees_with_the_full_reader(sheet):
    text = "\n".join(f"{n}. {OPTIONS[value]}" for n, value in enumerate(sheet, 1))
    assert assert_read_exactly(text, sheet) == read_sheet(text + "\n\nDone.", len(sheet))


@settings(max_examples=200)
@given(sheets, numberings, emphases, st.booleans(), st.floats(0, 1))
def test_a_sheet_cut_anywhere_gives_no_wrong_answer(sheet, numbering, emphasis, as_json, share):
    words = {n: OPTIONS[value] for n, value in enumerate(sheet, 1)}
    lines = [numbering.format(n) + emphasis.format(option) for n, option in words.items()]
    text = json.dumps(words) if as_json else "\n".join(lines)
    reading = read_sheet(text[: int(share * len(text))], len(sheet), finish_reason="length")
    assert all(read in (None, true) for read, true in zip(reading.answers, sheet, strict=True))


@settings(max_examples=600)
@given(texts, st.sampled_from([1, 2, 62]), st.sampled_from(["stop", "length", None]))
def test_no_text_crashes_and_every_answer_has_a_visible_span(text, items, finish_reason):
    reading = read_sheet(text, items, finish_reason=finish_reason, propositions=["It is not so."])
    visible = visible_text(text)
    assert reading.reply_class in CLASSES
    assert reading.rule in DECIDING_RULES
    assert len(reading.answers) == len(reading.spans) == items
    assert len(visible) == len(text)
    for answer, span in zip(reading.answers, reading.spans, strict=True):
        assert (answer is None) == (span is None)
        assert span is None or visible[span[0] : span[1]].strip()
    assert read_prose(text, finish_reason=finish_reason).reply_class in CLASSES
    assert isinstance(find_json(text), dict | list | None)


shipped = st.sampled_from(
    [labels for code in LANGUAGES for labels in language_or_english(code).scales.values()]
)
syllables = st.sampled_from(["ka", "lö", "mí", "ру", "да", "σο", "सह", "لا", "好", "坏", "ก", "네"])
words = st.lists(syllables, min_size=1, max_size=2).map("".join)
# Few syllables, so that labels often hold each other.
invented = st.lists(
    st.lists(words, min_size=1, max_size=3).map(" ".join),
    min_size=2,
    max_size=11,
    unique_by=lambda label: label.replace(" ", ""),
)
figures = st.tuples(st.integers(-5, 1), st.integers(2, 11)).map(
    lambda ends: [str(ends[0] + step) for step in range(ends[1])]
)
scales = shipped | invented | figures
any_line = st.sampled_from(["{}. {}", "{}) **{}**", "{}: {}.", "| {} | {} |", '{}. "{}"'])


def read_on(labels, text, items, **settings):
    return read_sheet(text, items, labels=labels, phrases=known_phrases(), **settings)


@settings(max_examples=150, deadline=None)
@given(st.lists(scales, min_size=2, max_size=5), any_line, cases, st.randoms())
def test_a_sheet_on_any_scales_reads_back_and_mirrors(labels, line, case, random):
    answers = [random.randrange(len(scale)) for scale in labels]
    written = [case(scale[answer]) for scale, answer in zip(labels, answers, strict=True)]
    text = "\n".join(line.format(n, label) for n, label in enumerate(written, 1))
    reading = read_on(labels, text, len(labels))
    assert (reading.reply_class, list(reading.answers)) == ("valid", answers)
    assert [text[start:end] for start, end in reading.spans] == written
    turned = read_on([scale[::-1] for scale in labels], text, len(labels))
    assert list(turned.answers) == [len(s) - 1 - a for s, a in zip(labels, answers, strict=True)]


@settings(max_examples=150, deadline=None)
@given(scales, st.sampled_from(["{}", "**{}**.", "Answer: {}", '{{"answer": "{}"}}']), cases)
def test_every_label_of_any_scale_reads_back(labels, form, case):
    for value, label in enumerate(labels):
        assert read_on([labels], form.format(case(label)), 1).answers == (value,)


@settings(max_examples=150, deadline=None)
@given(shipped, st.data())
def test_turning_the_scale_over_only_mirrors_any_reply(labels, data):
    text = "".join(data.draw(st.lists(pieces | st.sampled_from(labels), max_size=8)))
    shown = range(len(labels))
    reading = read_on([labels], text, 1, options=shown)
    turned = read_on([labels[::-1]], text, 1, options=shown[::-1])
    assert (turned.reply_class, turned.spans) == (reading.reply_class, reading.spans)
    assert turned.answers[0] == (
        None if reading.spans[0] is None else shown[::-1][reading.answers[0]]
    )


@settings(max_examples=100, deadline=None)
@given(shipped, st.randoms())
def test_a_label_cut_anywhere_is_never_another(labels, random):
    value = random.randrange(len(labels))
    for end in range(len(labels[value])):
        reading = read_on([labels], labels[value][:end], 1, finish_reason="length")
        assert reading.answers[0] in (None, value)
