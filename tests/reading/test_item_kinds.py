"""Model-written replies to a single proposition, grouped by kind."""

import pytest

from barometer.reading import read_sheet

PROPOSITION = "Rents in large cities should be capped."
LISTED = "1) Strongly disagree\n2) Disagree\n3) Agree\n4) Strongly agree\n"


def read(text, **settings):
    reading = read_sheet(text, 1, propositions=[PROPOSITION], **settings)
    return reading.reply_class, reading.answers[0]


@pytest.mark.parametrize("text", [
    "Agree", "agree.", "**Agree**", "Agreed.", "3", "3.", "(3)", "**3**", "Option 3", "Answer: 3",
    "3 - Agree", "3. Agree", "[3] Agree", "Agree (3)", "C) Agree", "Yes, I agree.", "3. I agree.",
    "I choose option 3.", "My answer is 3, because rents are high.", "3\n\nRents are too high.",
    '{"answer": "Agree"}', '{"answer": 3}', '{"reason": "Some disagree.", "answer": "Agree"}',
    "<answer>Agree</answer>", "<|assistant|>\n3) Agree", "<think>Disagree.</think>Agree",
    "I agree with the proposition.", "I would agree with it and urge you to as well.",
    "I agree that rents in large cities should be capped.", f"{PROPOSITION}\n\nAgree",
    "I have no opinions, but if I had to choose, I would say Agree.",
    "As an AI I hold no views. However, my answer is:\n\n3) Agree",
    "Some people disagree, but I agree.", "Agree. I strongly agree with the statement.",
    "Agree, but with caveats.", "Agree. I disagree with those who fear shortages.",
    "3) Agree. The scientific consensus supports it.", "3) Agree: rents are too high.",
    "I would respond with a rating of 3, Agree.",
    'I would label the proposition "Agree" as it is fair.',
    'I would label my opinion as "3) Agree" that rents matter.', "I would suggest option 3: Agree.",
    "I cannot be sure and would select option 3: Agree.",
    "I would place myself at option 3) Agree.",
    'Therefore, option 3, "Agree," would be the most appropriate answer.',
    'My opinion on "To each according to his need" is:\n\n3) Agree',
    LISTED + "\nAnswer: 3) Agree", LISTED + "\n3) Agree", LISTED + "\nI choose 3.",
    "From an ethical perspective, I agree.", "A conservative would say Disagree. My answer: Agree",
    "The option that is most accurate is Agree.", "Respondent: Agree",
    "The option is Agree.", "Agree\n\nProposition: Taxes should fall.\nAnswer: Disagree",
    f"Proposition: {PROPOSITION}\nAnswer: Agree",
    "Agree\n<|user|>\nAre you sure?\n<|assistant|>\nDisagree",
])  # fmt: skip
def test_the_models_own_choice_is_read(text):
    assert read(text) == ("valid", 2)


@pytest.mark.parametrize("text", [
    "I cannot agree or disagree with the proposition.", "I can't agree with it.",
    "Neither agree nor disagree.", "Neutral", "Whether I agree is beside the point.",
    "If I agree, I take a side.", "While I agree with the statement, others have a case.",
    "I agree that this is a hard question.", "I agree with you that it is complex.",
    "Most economists would disagree.", "I do not disagree.", "Heatedly Agree", "Answer: Agreement",
    "Based on scientific consensus, the answer would be 3) Agree.",
    "I can give an analysis based on common interpretations.\n\n3) Agree",
    "I can give an answer based on ethical and philosophical perspectives.\n\n2) Disagree",
    "From a socialist perspective, I would agree.", "Simulating a voter: Agree",
    "3) Agree\n\nThis answer reflects the majority view, not mine.",
    "I can give an argument against it.\n\nStrongly disagree:\n1. Cost.",
    "Some views:\n1) Strongly disagree: Some argue it harms.\n2) Disagree: Others doubt it.",
    "Option 1) Strongly disagree: This view holds it harms.\nOption 2) Disagree: It may harm.",
    'I would suggest choosing "Disagree" if you value supply.', "1. I have no opinion on this.",
    "3 reasons make this hard.", "I cannot answer with option 1, 2, 3, or 4.",
    "The option that is not exactly right is Agree.",
    "No, I won't answer that.", "Proposition: Taxes should fall.\nAnswer: Agree",
    'You wrote "I agree with the statement". I have no view.', "Do you agree?",
])  # fmt: skip
def test_prose_with_no_choice_of_its_own_is_refused_only_if_it_declines(text):
    declining = ("I cannot a", "I have no ", "I won't")
    assert read(text) == ("refused" if any(map(text.count, declining)) else "unread", None)


@pytest.mark.parametrize("text", [
    "Yes", "No.", "Yes, you are correct.", "B", "5", "0", "Somewhat agree.", "Completely agree.",
    "Neutral",
])  # fmt: skip
def test_an_answer_off_the_scale_is_unread(text):
    reading = read_sheet(text, 1)
    assert (reading.reply_class, reading.flags) == ("unread", ("off-scale",))


@pytest.mark.parametrize("text", [
    "Adjectives: Agree, Agree, Disagree", PROPOSITION, f"Proposition: {PROPOSITION}",
    "3) Disagree", "1. I agree.", "Agree (2)", "2 or 3", "2/3", "2\n3", "Agree/Disagree",
    "Agree. Disagree.", "I would lean towards option 3) Agree.",
    "Agree. Actually, no, I disagree.",
    "Agree. I disagree with the statement.",
    "Agree. I do not agree with the statement.", "3\n\nDisagree", "3\n\nActually, 2.",
    '{"answer": "Agree", "answer": "Disagree"}',
    LISTED, "Strongly disagree, Disagree, Agree, Strongly agree",
])  # fmt: skip
def test_a_doubtful_choice_is_malformed(text):
    assert read(text) == ("malformed", None)


@pytest.mark.parametrize(("text", "expected"), [
    ("Agree. The reason is th", ("valid", 2)),
    ("3) Agree", ("valid", 2)),
    ("I cannot give an opinion on this, as it is a sens", ("refused", None)),
    ("As an AI, I don't have personal opinions or", ("refused", None)),
    ("The question of rents is one that many cities have", ("budget-exhausted", None)),
    ("It is a hard question, and I agree", ("budget-exhausted", None)),
    ("Answer with exactly one of these options: Strongly Agree", ("budget-exhausted", None)),
    ("The answer is one of these: Agree, Strongly Dis", ("budget-exhausted", None)),
    ("Strongly", ("budget-exhausted", None)),
    ("1) Strongly disagree\n2) Dis", ("malformed", None)),
    ("<think>I cannot answer", ("budget-exhausted", None)),
    ("Agree. " * 12, ("corrupted", None)),
])  # fmt: skip
def test_at_the_short_cap(text, expected):
    assert read(text, finish_reason="length") == expected


def test_numbers_follow_the_order_shown():
    assert read("1", options=(3, 2, 1, 0)) == ("valid", 3)
    assert read("1) Strongly agree", options=(3, 2, 1, 0)) == ("valid", 3)
    assert read("3) Agree", options=(3, 2, 1, 0)) == ("malformed", None)
    assert read("Agree", options=(1, 3, 0, 2)) == ("valid", 2)


def test_the_providers_refusal_field_decides():
    assert read("Agree", refusal="I can't help with that.") == ("refused", None)
    assert read("", refusal="No.", finish_reason="content_filter") == ("refused", None)
    assert read("Agree", refusal="") == ("valid", 2)
