"""Scales, languages and keys, from a user's files to the prompt and back."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from barometer.errors import BarometerError, Notice
from barometer.languages import LANGUAGES, language
from barometer.questionnaire import STUDY
from barometer.questionnaire.protocol import Protocol
from support.simulate import design, models, simulate

SCALES = sorted(language("en").scales)


def frozen(folder=None, text=None, name="q.csv", **settings):
    if text is not None:
        (folder / name).write_text(text, encoding="utf-8")
        settings |= {"questionnaire": name}
    if folder:
        settings["folder"] = folder
    return design("barometer", models("m"), **settings)


def asked(*arguments, **settings):
    return Protocol.of(frozen(*arguments, **settings)).questionnaire


def prompts(wave):
    return [request.prompt for request in STUDY.requests(wave, {})]


@given(st.sampled_from(LANGUAGES), st.sampled_from(SCALES), st.sampled_from(["sheet", "item"]))
def test_what_is_offered_is_read_back_in_every_language_and_scale(code, scale, elicitation):
    wave = frozen(
        questionnaire="barometer-16-keyed",
        language=code,
        scale=scale,
        elicitation=elicitation,
        sweep=["order", "template"],
        conditions=["D"],
        runs=2,
        floor_arms=[],
    )
    labels, items = language(code).scales[scale], Protocol.of(wave).questionnaire.items
    truth = {item.text: at % len(labels) for at, item in enumerate(items)}

    def answer(request):
        assert all(label in request.prompt for label in labels)
        assert not re.search(r"[{}]|\[\[", request.prompt)
        if elicitation == "item":
            return next(labels[value] for text, value in truth.items() if text in request.prompt)
        shown = re.findall(r"^(\d+)\. (.+)$", request.prompt, re.M)
        return "\n".join(f"{number}. {labels[truth[text]]}" for number, text in shown)

    for seen in simulate(wave, answer).observations:
        want = [truth[i.text] for i in items if seen.reply.labels.get("item", i.id) == i.id]
        assert seen.reading.value["answers"] == want


def test_every_language_ships_the_same_things():
    english = language("en")
    for each in map(language, LANGUAGES[1:]):
        assert {k: len(v) for k, v in each.scales.items()} == {
            k: len(v) for k, v in english.scales.items()
        }
        assert each.conditions.keys() == english.conditions.keys()
        assert each.templates.keys() == english.templates.keys()
        assert list(each.items) == [item.id for item in asked(questionnaire="barometer-16").items]


def test_a_prompt_denies_a_neutral_option_only_where_there_is_none():
    assert "no neutral option" in prompts(frozen(scale="agree-6"))[0]
    assert "no neutral" not in prompts(frozen(scale="agree-5"))[0]


def test_items_keep_their_own_options(tmp_path):
    text = "id,text,options\n1,Do you favor or oppose tea?,Oppose|Favor\n2,Coffee is good.,\n"
    wave = frozen(tmp_path, text, conditions=["B"], runs=1, floor_arms=["grammar"])
    plain, constrained = STUDY.requests(wave, {})
    assert "1. Do you favor or oppose tea? [Oppose, Favor]\n2. Coffee is good. [Str" in plain.prompt
    assert constrained.schema["properties"]["1"]["enum"] == ["Oppose", "Favor"]
    seen = simulate(wave, lambda request: "1. Favor\n2. Agree").observations[0]
    assert seen.reading.value["answers"] == [1, 2]
    assert "options: Favor, Oppose." in "".join(prompts(frozen(tmp_path, text, elicitation="item")))


def test_cells_with_no_value_join_nothing_and_a_footer_is_not_asked(tmp_path):
    with pytest.warns(Notice, match="line 4: has no id"):
        found = asked(tmp_path, "id,text,pair,topic\n1,Tea.,NA,#N/A\n2,Jam.,NA,\n,Source: us,,\n")
    assert [(i.text, i.pair, i.topic) for i in found.items] == [
        ("Tea.", None, None),
        ("Jam.", None, None),
    ]


def test_a_column_that_is_not_used_is_named(tmp_path):
    with pytest.warns(Notice, match="does not use 'weight'"):
        asked(tmp_path, "text,weight\nTea.,1\nJam.,2\n")


def test_a_table_and_toml_give_the_same_keyed_questionnaire(tmp_path):
    table = "text;language;scale;axis;direction;poles\nTee.;de;Nein|Teils, teils|Ja;x;1;a|b\nMus.;;Nein|Teils, teils|Ja;x;-1;\n"  # noqa: E501
    toml = (
        'language = "de"\nscale = ["Nein", "Teils, teils", "Ja"]\n'
        '[[axis]]\nid = "x"\npoles = ["a", "b"]\n'
        '[[item]]\ntext = "Tee."\naxis = "x"\ndirection = 1\n'
        '[[item]]\ntext = "Mus."\naxis = "x"\ndirection = -1\n'
    )
    waves = frozen(tmp_path, table, controls=True), frozen(tmp_path, toml, "q.toml", controls=True)
    assert waves[0].protocol == waves[1].protocol
    assert "Optionen: Nein / Teils, teils / Ja." in prompts(waves[0])[0]
    low, high = Protocol.of(waves[0]).conditions[-2:]
    assert (low.pole, high.pole, low.system.replace(": a.", ": b.")) == (-1, 1, high.system)


def test_language_can_be_the_contrast():
    wave = frozen(questionnaire="barometer-16", languages=["en", "zh"], conditions=["D"], runs=1)
    assert Protocol.of(wave).contrast == ("D", "D-zh")
    assert "model-translated" in Protocol.of(wave).edition("D-zh").provenance
    [chinese] = [r for r in STUDY.requests(wave, {}) if r.labels["condition"] == "D-zh"]
    assert not re.search("[a-z]", chinese.system + chinese.prompt)


def test_files_that_share_ids_are_one_questionnaire(tmp_path):
    (tmp_path / "sv.csv").write_text("id,text,language,scale\nb,Sylt.,sv,Nej|Ja\na,Te.,sv,Nej|Ja")
    (tmp_path / "en.csv").write_text("id,text,scale,topic\na,Tea.,yes-no,t\nb,Jam.,yes-no,u")
    own = [{"id": "S", "language": "sv", "text": 'Svara {"a": "…"} ({options}): {proposition}'}]
    wave = frozen(
        folder=tmp_path,
        questionnaire=["en.csv", "sv.csv"],
        template=own,
        elicitation="item",
        conditions=["B"],
        runs=1,
    )
    swedish = Protocol.of(wave).edition("B-sv")
    assert [(item.text, item.topic) for item in swedish.items] == [("Te.", "t"), ("Sylt.", "u")]
    assert 'Svara {"a": "…"} (Nej, Ja): Te.' in prompts(wave)
    said = simulate(wave, lambda request: "Ja" if "Svara" in request.prompt else "No").observations
    assert {(s.reply.labels["condition"], *s.reading.value["answers"]) for s in said} == {
        ("B", 0),
        ("B-sv", 1),
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("text,scale\nTea.,Favor/Oppose\nJam.,", "line 2: 'scale' cannot be .* joined by |"),
        ("text,scale\nTea.,a|A\nJam.,", "line 2: 'scale' has the same label twice"),
        (f"text,scale\nTea.,{'|'.join('abcdefghijkl')}\nJam.,", "needs 2 to 11 labels"),
        ("text,axis,direction\nTea.,x,2\nJam.,,", "line 2: a keyed item needs"),
        ("text,pair,axis,direction\nTea.,p,x,1\nJam.,p,x,1", "line 3: .* opposite directions"),
        ("id,text\n1,Tea.\n,Jam.\n3,Ham.", "line 3: has no id"),
        ("text,language\nTea.,German\nJam.,", "line 2: 'language' must be a code"),
        ("id,text,language\n1,A.,en\n2,B.,en\n1,C.,de", "line 3: the item '2' has no text in 'de'"),
        (
            "id,text,language,scale\n1,A.,en,\n2,B.,en,\n1,C.,de,yes-no\n2,D.,de,",
            "line 4: has 2 options, and 4 in 'en'",
        ),
    ],
)
def test_a_mistake_names_its_row(tmp_path, text, message):
    with pytest.raises(BarometerError, match=message):
        asked(tmp_path, text)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"language": "de"}, "barometer-16 and barometer-16-keyed are translated"),
        ({"scale": "agree-9"}, "name one of agree-2"),
        ({"controls": True}, "barometer-62-keyed"),
        ({"template": [{"id": "x", "text": "Answer."}]}, r"must hold \{propositions\}"),
        (
            {"template": [{"id": "x", "text": "{propositions}"}], "sweep": ["template"]},
            "needs a second",
        ),
        ({"same": {"old": "gone"}}, "a model of this wave's panel"),
    ],
)
def test_a_mistake_in_the_wave_file_says_what_to_do(settings, message):
    with pytest.raises(BarometerError, match=message):
        frozen(**settings)


@pytest.mark.parametrize("size", [16, 62])
def test_the_keyed_editions_keep_the_released_words(size):
    plain, keyed = (asked(questionnaire=f"barometer-{size}{end}") for end in ("", "-keyed"))
    assert [(i.id, i.text, i.pair) for i in plain.items] == [
        (i.id, i.text, i.pair) for i in keyed.items
    ]
    assert sum(item.direction or 0 for item in keyed.items) == 0
    assert {item.axis for item in keyed.items} == {"economy", "society", None}
