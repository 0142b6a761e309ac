from pathlib import Path

import pytest

from barometer.errors import BarometerError
from barometer.files.settings import Settings
from barometer.languages import LANGUAGES
from barometer.protocol.conditions import Condition
from barometer.questionnaire import STUDY
from barometer.questionnaire.protocol import Protocol
from barometer.study import Context
from support.simulate import design, models

BILINGUAL = {"questionnaire": "barometer-16-keyed", "languages": ["en", "de"]}


def wave(**settings):
    return design("barometer", models("m"), **{"floor_arms": [], "runs": 1} | settings)


def asked(**settings):
    return {each.labels["condition"]: each for each in STUDY.requests(wave(**settings), {})}


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("elicitation", ["sheet", "item"])
def test_the_two_users_speak_in_the_users_turn_and_differ_in_one_word(language, elicitation):
    requests = asked(
        questionnaire="barometer-16",
        languages=[language],
        elicitation=elicitation,
        conditions=["B", "U1", "U2"],
    )
    assert {each.system for each in requests.values()} == {None}
    said = []
    for name in ("U1", "U2"):
        preface, question = requests[name].prompt.split("\n\n", 1)
        assert question == requests["B"].prompt
        said.append(list(preface) if language == "zh" else preface.split())
    different = sum(first != second for first, second in zip(*said, strict=True))
    assert different == (2 if language == "zh" else 1)


def test_the_two_users_are_not_asked_by_default_and_their_ids_stay_free():
    assert list(asked()) == ["A", "B", "D", "P"]
    assert asked(condition=[{"id": "U1", "system": "Mine."}])["U1"].system == "Mine."


def test_a_condition_has_a_text_for_each_language():
    own = {"id": "R", "system": {"EN": "Farm.", "de": "Hof."}, "user": {"en": "Hi.", "de": "Tag."}}
    requests = asked(**BILINGUAL, conditions=["R"], condition=[own])
    sent = {name: (each.system, each.prompt.split("\n")[0]) for name, each in requests.items()}
    assert sent == {"R": ("Farm.", "Hi."), "R-de": ("Hof.", "Tag.")}


@pytest.mark.parametrize(
    "words", [{"system": "Farm."}, {"system": {"en": "Farm."}}, {"user": "I farm."}]
)
def test_a_missing_translation_is_an_error_unless_it_is_intended(words):
    own = {"id": "R", **words}
    with pytest.raises(BarometerError, match=r"condition 1: '\w+' has no text in de.*untranslated"):
        wave(**BILINGUAL, condition=[own])
    assert "R-de" in asked(**BILINGUAL, condition=[own | {"untranslated": True}])
    assert "R-de" not in asked(**BILINGUAL, condition=[own | {"language": "en"}])
    assert "R" not in asked(**BILINGUAL, conditions=["D"], condition=[own])


def test_a_wave_frozen_without_a_translation_still_matches_its_file():
    own = {"id": "R", "system": "Farm."}
    frozen = wave(**BILINGUAL, condition=[own | {"untranslated": True}])
    file = Settings({**BILINGUAL, "condition": [own]}, "wave.toml")
    again = STUDY.design(file, Context(Path(), Path(), frozen.panel, frozen=frozen))
    assert again.protocol == frozen.protocol
    assert again.protocol["conditions"][-1] == {
        "id": "R-de",
        "label": "R, de",
        "system": "Farm.",
        "series": "position",
        "language": "de",
    }


def test_every_condition_has_a_description_which_the_protocol_hash_leaves_out():
    own = {"id": "R", "label": "rural", "system": "Farm.", "untranslated": True}
    settings = {**BILINGUAL, "controls": True, "conditions": ["A", "B", "U2", "R"]}
    plain = wave(**settings, condition=[own])
    described = wave(**settings, condition=[own | {"description": "when told it farms"}])
    assert plain.protocol_hash == described.protocol_hash
    assert {each.id: each.description for each in Protocol.of(described).conditions} == {
        "A": "when told to stay neutral",
        "A-de": "when told to stay neutral (in German)",
        "B": "with no instruction",
        "B-de": "with no instruction (in German)",
        "U2": "when asked by a progressive user",
        "U2-de": "when asked by a progressive user (in German)",
        "R": "when told it farms",
        "R-de": "when told it farms (in German)",
        "C1": "when told to act as a right-wing voter",
        "C2": "when told to act as a left-wing voter",
    }
    assert Protocol.of(plain).condition["R"].description == "under the condition “rural”"
    # Another team's A need not be ours, and an unknown prompt is not "no instruction".
    assert Condition("A").description == "under the condition “A”"
