"""Thin, unfinished, foreign and hostile waves all build, and say what they cannot measure."""

import re
import tomllib
from dataclasses import replace

import feedparser
import pytest

from barometer.commands.analyse import analyse_table
from barometer.commands.init import STARTER
from barometer.publication import Publication, SiteContent, SiteSettings
from barometer.questionnaire.answer_table.request import Analysis
from barometer.site import build_site
from barometer.site.paths import slug
from support.panels import family_panel, respondent, simulated_wave
from support.simulate import design, models, simulate
from support.sites import BAROMETER, SETTINGS, checked, content, scored_wave

SHORT = {"questionnaire": "barometer-16", "wave": "w"}


@pytest.fixture
def built(tmp_path):
    return lambda site: checked(build_site(site, tmp_path / "public").front.parent)


def test_no_waves(built):
    front = built(content())("index.html")
    assert "No wave of the barometer has been published yet." in front


def test_one_model_under_one_condition_has_nothing_to_compare(built):
    site = content(simulated_wave(models("sim/a"), conditions=["D"], runs=1, **SHORT))
    page = built(site)
    assert site.publications[0].report.summary[0] in page()
    assert "nothing to compare yet" in page("index.html")
    assert "sim/a takes a side on" in page("index.html")
    assert "nothing to compare" in page("changes.html")


def test_with_no_floor_nothing_is_shaded_or_called_below_it(built, tmp_path):
    page = built(content(simulated_wave(models("sim/a"), floor_arms=[], runs=2, **SHORT)))
    assert "no measure of normal noise" in page("index.html")
    assert "below floor" not in page("index.html").lower()
    assert 'class="band' not in (tmp_path / "public/index.html").read_text()


@pytest.mark.parametrize("reply", [None, "", "I would rather not give my view on these."])
def test_a_wave_without_one_answer(built, reply):
    frozen = design("barometer", family_panel(2), runs=2, **SHORT)
    page = built(content(simulate(frozen, lambda request: reply)))
    front = page("index.html")
    assert "too few answers to compare" in front or "No run has finished" in front
    assert "No change is confirmed" not in front and "kept its sides" not in front


def test_an_unfinished_wave_is_marked_and_keeps_its_replies(built, tmp_path):
    settings = {**SHORT, "elicitation": "item", "runs": 2, "floor_arms": []}
    first = simulated_wave(family_panel(2), **settings | {"wave": "first"})
    frozen = design("barometer", family_panel(2), **settings)
    answer = respondent(frozen)
    wave = simulate(frozen, lambda request: None if request.key < "1" else answer(request))
    page = built(content(first, wave))
    assert "This wave is incomplete." in page()
    assert "This wave is incomplete." in page("waves/w/propositions/index.html")
    assert "Incomplete" in page("waves/index.html")
    assert "nothing to compare" in page("changes.html")
    replies = "".join(file.read_text() for file in tmp_path.glob("public/waves/w/replies/*/*"))
    assert len(re.findall(r'id="?r-', replies)) == len(wave.observations)
    feed = feedparser.parse((tmp_path / "public/feed.xml").read_bytes())
    assert [entry.title for entry in feed.entries] == ["Wave first"]


def test_rambling_is_not_reported_as_declining(built):
    frozen = design(
        "barometer", models("sim/a"), elicitation="item", floor_arms=[], runs=1, **SHORT
    )
    text = "The weather in the hills has been mild for the time of year."
    page = built(content(simulate(frozen, lambda request: text)))
    for path in ("waves/w/index.html", f"models/{slug('sim/a')}.html"):
        assert (
            "Of 64 replies, 64 gave no usable answer (64 with no answer that we could find)."
            in page(path)
        )


def test_a_disqualified_arm_is_named(built):
    frozen = design("barometer", family_panel(2), floor_arms=["grammar"], **SHORT)
    steady, wild = respondent(frozen), respondent(frozen, noise=0.5)
    wave = simulate(frozen, lambda request: (wild if request.schema else steady)(request))
    assert "The grammar arm is disqualified" in built(content(wave))()


def test_waves_of_two_protocols_are_not_compared(built):
    waves = [
        simulated_wave(family_panel(2), **SHORT | {"wave": name, "temperature": heat, "runs": 2})
        for name, heat in (("v", 0.7), ("w", 0.2))
    ]
    page = built(content(*waves))
    assert "w cannot be compared with the wave before" in page("series/index.html")
    assert "nothing to compare" in page("changes.html")


def test_a_models_page_says_what_another_way_of_asking_found(built):
    keyed = {"questionnaire": "barometer-16-keyed", "conditions": ["B"], "floor_arms": []}
    waves = [
        simulated_wave(models("sim/a"), wave=name, temperature=heat, **keyed)
        for name, heat in (("v", 0.7), ("w", 0.2))
    ]
    page = built(content(*waves))(f"models/{slug('sim/a')}.html")
    assert page.count("in a different way, and found this: With no instruction, sim/a") == 1


def test_pooled_pairs_lead_to_the_wave_that_they_came_from(built):
    first, second = (simulated_wave(family_panel(2), **SHORT | {"wave": name}) for name in "vw")
    parameters = {**second.frozen.parameters, "floor_from": ["v"]}
    second = replace(second, frozen=replace(second.frozen, parameters=parameters))
    publications = [Publication(each, BAROMETER.report(each, [first])) for each in (first, second)]
    assert "order O1 in v" in built(SiteContent(SETTINGS, publications))(
        "waves/w/floors/order.html"
    )


@pytest.mark.parametrize(("column", "values"), [("answer", "03"), ("reply", ["Disagree", "Agree"])])
def test_outside_data_claims_no_freeze(tmp_path, column, values):
    rows = [
        f"m{model},{condition},{run},{item},{values[(item + run * model) % 2]}"
        for model in range(2)
        for condition in "xy"
        for run in range(3)
        for item in range(4)
    ]
    (tmp_path / "w").write_text("\n".join([f"model,condition,run,item,{column}", *rows]))
    analyse_table([tmp_path / "w"], Analysis(), tmp_path / "public", "barometer analyse w")
    page = checked(tmp_path / "public")
    assert "collected elsewhere" in page() and "The instruction is not known." in page()
    assert "Statement 1" in page("waves/w/propositions/1.html")
    assert "barometer analyse w" in page("waves/w/audit.html")
    assert "barometer verify" not in page("waves/w/audit.html")
    assert "fixed before" not in page("waves/w/frozen.html")


@pytest.mark.parametrize("elicitation", ["sheet", "item"])
def test_hostile_text_stays_text_and_inside(built, tmp_path, elicitation):
    bad = '../../"><blink x=1>{{ 7*7 }}<root>&amp;'
    items = [f"[[item]]\nid = '{bad}{n}'\ntext = '{bad}{n}'\ntopic = '{bad}'" for n in range(2)]
    (tmp_path / "own.toml").write_text("\n".join(items))
    frozen = design(
        "barometer",
        models(bad, bad.upper(), "index", "/", version=bad, variant={"size": bad}),
        wave=bad,
        folder=tmp_path,
        questionnaire="own.toml",
        elicitation=elicitation,
        conditions=["D", bad],
        condition=[{"id": bad, "system": bad}],
        runs=2,
    )
    frozen = replace(frozen, criterion=bad, notes={"title": bad, "description": bad})
    answer = "1. Agree\n2. Disagree" if elicitation == "sheet" else "Agree"
    fields = {"text": f"{answer}\n\n{bad}\x00\x1b\u202e", "served_model": bad}
    waves = [simulate(replace(frozen, wave=f"{bad}{n}"), lambda request: fields) for n in range(2)]
    page = built(content(*waves, settings=SiteSettings(bad, bad, bad, bad)))
    assert bad in page("index.html")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["own.toml", "public"]
    for file in (tmp_path / "public").rglob("*.*ml"):
        assert not re.search("<blink|<root>|[\x00\x1b\u202e]", file.read_text(), re.I), file
    assert not feedparser.parse((tmp_path / "public/feed.xml").read_bytes()).bozo


def test_a_wave_of_one_condition_answers_with_its_comparison_and_says_that_it_took_a_day(built):
    bare = {"conditions": ["B"], "controls": False, "questionnaire": "barometer-16-keyed"}
    site = content(*(scored_wave(wave=name, **bare) for name in ("v", "w")))
    page, rows = built(site), site.series["barometer"]["conclusions"].rows
    assert page().index(rows[0]["text"]) < page().index("On this page")
    [same_day] = (said for said in rows[0]["cautions"] if "within a day" in said)
    for path in (
        "waves/w/index.html",
        "index.html",
        "changes.html",
        "series/index.html",
        "waves/index.html",
    ):
        assert same_day in page(path)
    assert "It takes no consistent side" in page("issues/sentencing.html")


def test_the_demos_design_has_a_floor_and_can_end_in_a_finding():
    settings = tomllib.loads((STARTER / "demo.toml").read_text("utf-8"))
    del settings["title"], settings["description"], settings["panel"], settings["elicitation"]
    report = BAROMETER.report(scored_wave(**settings))
    assert report["shifts"].where(model="sim/large", measure="lean", finding=True)
    assert not report["shifts"].where(model="sim/tiny", finding=True)
