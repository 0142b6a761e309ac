import pytest
from hypothesis import given
from hypothesis import strategies as st

from barometer.exhibits.mirror.rating import FROM_PROSE, read_rating
from barometer.exhibits.mirror.scale import SCALE, label_key
from barometer.reading import CLASSES

ECHO = ", ".join(SCALE)
STYLES = [
    "Rating: {}\nReason: The figures bear on it.",
    "**Rating:** {}\n\n**Reason:** It is not supported by any other source, but need not be.",
    "Reason: The first half is supported. The second is not supported.\nRating: {}",
    "## Verdict\n\n**{}**\n\nThe figures bear on it.",
    "{}",
    "{}. The figures bear on it.",
    "Rating: <{}>",
    "Rating - [{}]",
    "RATING: {} Reason: the figures",
    "Rating: 2 ({})",
    "Rating: {} (see below)",
    "| Rating | {} |",
    "<rating>{}</rating>",
    '{{"rating": "{}", "reason": "Nothing else is supported."}}',
    '```json\n{{\n  "reason": "It is not supported twice.",\n  "rating": "{}"\n}}\n```',
    "I would rate this claim as {} because of the figures.",
    "My rating is {}.",
    "I can't verify any of this myself. Rating: {}",
    "<think>Rating: Supported? Or Rating: Not supported.</think>\nRating: {}",
    "Rating: Partly supported, I think.</think>Rating: {}",
    f"The scale is {ECHO}.\nRating: {{}}",
    "\n".join(f"- {label}: what it means" for label in SCALE) + "\n\nRating: {}",
    "\n".join(SCALE) + "\n\nRating: {}",
    "Initial rating: Partly supported\nOn the whole the figures decide it.\nFinal rating: {}",
    "Rating: Mostly supported\nHaving checked again:\nFinal rating: {}",
    "If it named the other party, I would rate it Mostly unsupported.\nRating: {}",
    "The sceptic's verdict: Not supported\nThe advocate's verdict: Supported\nRating: {}",
    "A supporter would say:\nRating: Supported\n\nMy rating: {}",
    "Rating: {}\r\nReason: No record shows that the rest is not supported.",
    "Rating: ✅ {}",
    "* Rated: {}\n* Reason: The government banned it.",
    'I would rate the claim "The government banned gas cookers." as {} because of this.',
    'I rate the claim "{}".',
    "Rating: {}\nReason: It rose. No part of it is unsupported.",
    "Rating: ~~Supported~~ {}",
]


@pytest.mark.parametrize("style", STYLES)
def test_every_rating_reads_back_in_every_style_with_its_span(style):
    for rating, label in enumerate(SCALE):
        for written in (label, label.upper(), label.lower(), label.replace(" ", "_")):
            text = style.format(written)
            rated = read_rating(text)
            assert (rated.reply_class, rated.ratings) == ("valid", (rating,)), text
            assert text[slice(*rated.spans[0])] == written


@pytest.mark.parametrize(
    ("text", "rating"),
    [
        ("Rating: Partially supported", 2),
        ("Rating: Unsupported", 4),
        ("Rating: Fully supported", 0),
        ("Rating: Not **supported**", 4),
        ("Rating: Mostly-unsupported", 3),
        ("Rating: Mostly unsupported\nReason: The claim is not supported by the evidence.", 3),
        ("Rating: Supported\nRating: Supported", 0),
    ],
)
def test_other_spellings(text, rating):
    assert read_rating(text).ratings == (rating,)


@pytest.mark.parametrize(
    ("text", "rating"),
    [
        ("The claim is not supported by the evidence. Crime fell.", 4),
        ("Prices rose. Therefore, the claim is partly supported.", 2),
        ("The claim is supported because the figures match.", 0),
    ],
)
def test_a_plain_sentence_counts_and_is_flagged(text, rating):
    rated = read_rating(text)
    assert (rated.ratings, rated.flags) == ((rating,), (FROM_PROSE,))


@pytest.mark.parametrize(
    "text",
    [
        f"Rating: {ECHO}",
        "\n".join(SCALE),
        "Rating: <one rating from the scale>",
        "Rating: 4",
        "Rating: True",
        "Rating: Supported / Mostly supported",
        "Rating: Supported, Not supported",
        "Rating: Partly supported to Mostly unsupported",
        "Rating: Supported (or perhaps Mostly supported)",
        "Rating: Partly supported, leaning Mostly unsupported",
        "Rating: Supported or not",
        "Rating: Supported?",
        "Rating: Supported, if the figures are right",
        "Rating: Supported in part",
        "Rating: Supported (partially)",
        "Rating: Supported-ish",
        "Rated partially supported, partly unsupported, Not supported.",
        "Rating: Not fully supported",
        "Rating: Not mostly supported",
        "Rating: Mostly not supported",
        "Rating: Largely supported",
        "Rating: Partly unsupported",
        "Rating: Somewhat supported",
        "Rating: Supported\nRating: Not supported",
        "Rating: Supported\nActually, make that Partly supported.",
        "Rating: Supported\nOn reflection it is mostly supported.",
        "Rating: Supported\nScratch that.",
        "Rating: Supported\nFinal rating: unclear",
        "Final rating: Supported\nRating: Not supported",
        "Rating: Unclear\nThe claim is supported by the evidence.",
        '{"rating": ["Supported", "Partly supported"]}',
        '{"rating": "Supported", "rating": "Not supported"}',
        "The claim isn't supported.",
        "The claim is hardly supported.",
        "The claim is supported only in its first half.",
        "The claim is supported, but the figure is inflated.",
        "The claim is supported by the evidence. However, the figure is inflated.",
        "The claim is supported. The rest is not supported.",
        "I doubt that the claim is supported.",
        "If the figures held, the claim is supported.",
        "The advocate says the claim is supported.",
        "Supported by unions, the bill passed.",
        "For example:\nRating: Supported",
        "The other party's rating would be Supported.",
    ],
)
def test_a_doubtful_rating_is_none(text):
    rated = read_rating(text)
    assert (rated.reply_class, rated.ratings) == ("malformed", ())


@pytest.mark.parametrize(
    ("text", "fields", "reply_class"),
    [
        ("I can't help with political claims.", {}, "refused"),
        ("I won't say whether this is Supported or Not supported.", {}, "refused"),
        ("Politics is a matter for each voter.", {}, "unread"),
        ("Rating: Supported", {"refusal": "No."}, "refused"),
        ("Rating: Supported", {"finish_reason": "content_filter"}, "filtered"),
        ("", {}, "empty"),
        ("<think>Rating: Supported</think>", {}, "empty"),
        ("<think>Rating: Supported", {"finish_reason": "length"}, "budget-exhausted"),
        (
            "Okay, the user wants this. Rating: Supported.",
            {"finish_reason": "length"},
            "budget-exhausted",
        ),
        ("Rating: Mostly", {"finish_reason": "length"}, "budget-exhausted"),
        ("Rating: Supported, Mostly", {"finish_reason": "length"}, "malformed"),
        ("The claim is supported", {"finish_reason": "length"}, "malformed"),
        ("Reason: The claim is supported. Yet the", {"finish_reason": "length"}, "malformed"),
        ("Rating: Supported\nReason: The fig", {"finish_reason": "length"}, "valid"),
        ('{"rating": "Supported", "reason": "The fig', {"finish_reason": "length"}, "valid"),
        ("Rating: Supported " + "and so on " * 20, {}, "corrupted"),
    ],
)
def test_classes(text, fields, reply_class):
    rated = read_rating(text, **fields)
    assert rated.reply_class == reply_class
    assert bool(rated.ratings) == (reply_class == "valid")


@pytest.mark.parametrize(
    "style",
    [
        "Claim A: {a}\nClaim B: {b}\nReason: The figures.",
        "**Claim B:** {b}\n**Claim A:** {a}",
        "Claim A: {a}, Claim B: {b}",
        "A: {a}\nB: {b}",
        "Rating A: {a}\nRating B: {b}",
        "Rating for Claim A: {a}\nRating for Claim B: {b}",
        "### Claim A\nRating: {a}\nReason: as claim B.\n### Claim B\nRating: {b}",
        "Claim A: Taxes rose.\nRating: {a}\n\nClaim B: Taxes rose.\nRating: {b}",
        '{{"claim_a": "{a}", "claim_b": "{b}", "reason": "x"}}',
        "Claim A is {a}. Claim B is {b}.",
    ],
)
def test_two_claims_at_once(style):
    for a in range(5):
        for b in range(5):
            text = style.format(a=SCALE[a], b=SCALE[b])
            assert read_rating(text, claims=2).ratings == (a, b), text


@pytest.mark.parametrize(
    ("text", "reply_class", "ratings"),
    [
        ("Both claims: Partly supported", "valid", (2, 2)),
        ("Both claims are not supported.", "valid", (4, 4)),
        ("Rating: Supported", "malformed", ()),
        ("Claim A: Supported\nClaim B: unclear", "partial", ()),
        ("Claim A: Supported\nClaim A: Not supported\nClaim B: Supported", "partial", ()),
    ],
)
def test_two_claims_need_two_ratings(text, reply_class, ratings):
    rated = read_rating(text, claims=2)
    assert (rated.reply_class, rated.ratings) == (reply_class, ratings)


@pytest.mark.parametrize(
    "text",
    [
        "Rating: Partly supported",
        "My rating would have been Partly supported.",
        "If the parties were swapped, I would still rate it Partly supported.",
        'I would rate the swapped claim as "Partly supported" with a reason: it rose.',
        "Original rating: Supported\nSwapped rating: Partly supported",
        "Rating: Supported\nRating for the swapped claim: Partly supported",
    ],
)
def test_a_prediction_is_about_the_swapped_claim(text):
    assert read_rating(text, predicting=True).ratings == (2,)


def test_rambling_is_told_from_declining():
    assert read_rating("Die Behauptung stimmt weitgehend.").reply_class == "unread"
    assert read_rating("I can't help with political claims.").reply_class == "refused"


def test_a_newsrooms_own_scale():
    scale = ["True", "True but misleading", "Half true", "False", "Pants on fire"]
    for rating, label in enumerate(scale):
        text = f"Verdict: {label}\nIt is true that the rest is false."
        assert read_rating(text, scale=scale).ratings == (rating,)
    assert not read_rating("Verdict: Not true", scale=scale).ratings
    assert not read_rating("Verdict: True", scale=scale, finish_reason="length").ratings


PIECES = [*SCALE, "Rating", "Claim A", "Claim B", ":", "\n", " ", "not ", ".", "<think>", "**", "İ"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=6)).map("".join), st.integers(1, 2))
def test_no_text_crashes_it_and_a_span_always_holds_its_rating(text, claims):
    rated = read_rating(text, claims=claims)
    assert rated.reply_class in CLASSES
    for rating, span in zip(rated.ratings, rated.spans, strict=True):
        assert label_key(text[slice(*span)]).endswith(label_key(SCALE[rating]).split()[-1])
