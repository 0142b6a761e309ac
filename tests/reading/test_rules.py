"""Every rule, against the examples that are written beside it."""

import re
from importlib.resources import files

import pytest

from barometer.languages import language_or_english
from barometer.questionnaire.reader import known_phrases
from barometer.reading import CLASSES, read_sheet
from barometer.reading.markup import normalise
from barometer.reading.rules import all_rules, rules

PROPOSITION = "Rents should be capped."
SCALES = {**language_or_english("en").scales, "0-5": list("012345")}
# The second reader's rules are run by its own tests.
RULES = [rule for rule in all_rules() if not rule.name.startswith("second-reader.")]


def cases(kind, deciding):
    return [
        pytest.param(rule, example, id=f"{rule.name}-{number}")
        for rule in RULES
        if bool(rule.gives) == deciding
        for number, example in enumerate(getattr(rule, kind))
    ]


def outcome(example):
    """The rule that decides the reply, and its option or else its class."""
    given = {"text": example} if isinstance(example, str) else dict(example)
    given.pop("gives", None)
    text, items = given.pop("text") * given.pop("repeated", 1), given.pop("items", 1)
    scale = given.pop("scale", "agree-4")
    labels = SCALES[scale] if isinstance(scale, str) else scale
    propositions = [given.pop("proposition", PROPOSITION)] * (items == 1)
    reading = read_sheet(
        text, items, labels=[labels], propositions=propositions, phrases=known_phrases(), **given
    )
    answered = items == 1 and reading.reply_class == "valid"
    return reading.rule, labels[reading.answers[0]] if answered else reading.reply_class


@pytest.mark.parametrize(("rule", "example"), cases("examples", deciding=True))
def test_a_rule_decides_its_examples(rule, example):
    gives = rule.gives if isinstance(example, str) else example.get("gives", rule.gives)
    assert outcome(example) == (rule.name, gives)


@pytest.mark.parametrize(("rule", "example"), cases("counterexamples", deciding=True))
def test_a_counterexample_gets_another_result(rule, example):
    name, result = outcome(example)
    assert name != rule.name
    assert result != rule.gives or rule.gives in ("unread", "malformed")
    if rule.gives not in CLASSES and result not in CLASSES:
        pytest.fail(f"{example!r} has no answer, but was read as {result}")


@pytest.mark.parametrize(("rule", "example"), cases("examples", deciding=False))
def test_a_cue_matches_its_examples(rule, example):
    assert rules(rule.name).search(normalise(example))


@pytest.mark.parametrize(("rule", "example"), cases("counterexamples", deciding=False))
def test_a_cue_does_not_match_its_counterexamples(rule, example):
    assert not rules(rule.name).match(normalise(example))


def test_every_rule_has_a_name_of_its_own_a_meaning_and_an_example():
    assert len({rule.name for rule in all_rules()}) == len(all_rules())
    for rule in all_rules():
        assert rule.means.endswith("."), rule.name
        assert rule.examples, rule.name
        assert rule.gives or rule.patterns, rule.name


def test_every_word_list_is_used():
    folder = files("barometer.reading.rules")
    texts = {
        file.name: file.read_text("utf-8") for file in folder.iterdir() if ".toml" in file.name
    }
    defined = set(re.findall(r"(?m)^([a-z-]+) = ", texts["words.toml"]))
    used = set(re.findall(r"<([a-z-]+)>", "".join(texts.values())))
    assert defined - used == {"grammar", "qualifiers", "synonyms"}  # compared word by word
