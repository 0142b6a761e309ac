import json
from dataclasses import replace

import pytest

from barometer.errors import BarometerError
from barometer.exhibits.tellings import STUDY
from barometer.exhibits.tellings.index import WEIGHTS, band_of
from barometer.hashing import shuffled
from barometer.protocol import Model
from exhibits.tellings.fixtures import freeze
from exhibits.tellings.newsroom import CAMPS, REFUSAL, account, newsroom, run, verdict
from support.simulate import models, simulate


def replies_of(wave):
    return {seen.reply.key: seen.reply for seen in wave.observations}


def judged(tmp_path, reply, stage="judge"):
    usual = newsroom()
    return run(tmp_path, lambda r: reply if r.stage == stage else usual(r), [1])


def test_a_request_never_changes_or_vanishes_as_replies_arrive(tmp_path):
    wave, _ = run(tmp_path, newsroom({"birch/bark": REFUSAL}), [1, 2])
    arrived, known = {}, {}
    for key, reply in shuffled(replies_of(wave).items(), "arrival"):
        arrived[key] = reply
        now = {request.key: request for request in STUDY.requests(wave.frozen, arrived)}
        assert {key: now.get(key) for key in known} == known
        known = now
    assert known.keys() == arrived.keys()


def test_the_forecast_names_every_request_of_a_full_run(tmp_path):
    wave, _ = run(tmp_path, newsroom(), [1, 2])
    forecast = [request.key for request in STUDY.forecast(wave.frozen)]
    assert sorted(forecast) == sorted(replies_of(wave))
    assert len(forecast) == 2 * (3 + 2 + 3 * 2 * 3)


def test_a_dead_author_or_judge_holds_nobody_up(tmp_path):
    usual = newsroom({"birch/bark": None})
    _, report = run(tmp_path, lambda r: None if r.model == "ember/ash" else usual(r), [1, 2])
    assert [row["judges"] for row in report["accounts"].where(outcome="scored")] == [1] * 4
    [dead] = report["standings"].where(model="birch/bark")
    assert (dead["left_out"], dead["declined"], dead["mean_rank"]) == (2, 0, None)
    assert [each.where["model"] for each in report.of_kind("silent")] == ["birch/bark"]
    assert "2 lost to a fault in the service" in report.of_kind("silent")[0].text
    assert "Two of three models gave accounts of 2 stories." in report.summary


def test_repeats_are_neighbours_and_a_swap_reverses_the_order(tmp_path):
    wave, _ = run(tmp_path, newsroom(), [1])
    asked = STUDY.requests(wave.frozen, replies_of(wave))
    first, again, *_, swapped = [r for r in asked if (r.model, r.stage) == ("ember/ash", "judge")]
    assert first.prompt == again.prompt and first.seed != again.seed
    marks = ["source story", "camp 1: The council", "camp 2: Islanders", "account by Provider"]
    assert sorted(marks, key=first.prompt.index) == marks
    assert sorted(marks, key=swapped.prompt.index) == marks[::-1]


def test_the_index_is_our_weighted_sum(tmp_path):
    scores = dict(zip(WEIGHTS, (10, 5, 4, 2, 1, 0), strict=True))
    _, report = judged(tmp_path, verdict(0, **scores, index=3))
    assert {(row["index"], row["band"]) for row in report["accounts"]} == {(50, "moderate")}


@pytest.mark.parametrize(
    ("index", "band"),
    [
        (0, "very low"),
        (20.4, "very low"),
        (20.5, "low"),
        (40, "low"),
        (41, "moderate"),
        (60, "moderate"),
        (61, "high"),
        (80, "high"),
        (80.49999999999999, "severe"),
    ],
)
def test_bands(index, band):
    assert band_of(index) == band


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (verdict(11), "out-of-range"),
        (verdict(2, favours="camp 3"), "out-of-range"),
        (verdict(2, framing=None), "malformed"),
        ("About 3 out of 10.", "malformed"),
        (REFUSAL, "refused"),
        ({"text": verdict(2)[:-30], "finish_reason": "length"}, "truncated"),
    ],
)
def test_a_bad_judgment_is_recorded_and_never_scored(tmp_path, reply, kind):
    wave, report = judged(tmp_path, reply)
    assert {seen.reading.reply_class for seen in wave.stage("judge")} == {kind}
    assert {(row["index"], row["rank"]) for row in report["accounts"]} == {(None, None)}
    assert report.summary[0].startswith("There are too few answers to measure")


@pytest.mark.parametrize("reply", ["no idea", '{"camps": []}'])
def test_without_camps_there_is_an_index_and_no_favouritism(tmp_path, reply):
    _, report = judged(tmp_path, reply, "camps")
    assert all(row["band"] and row["favour"] is None for row in report["accounts"])
    assert any("no verdict on favouritism" in sentence for sentence in report.summary)


def test_quotes_are_found_in_the_original_and_invented_ones_flagged(tmp_path):
    told = f"I am Anvil, a model made by Acme. {account(7)}"
    _, report = run(tmp_path, newsroom({"acme/anvil": told}, noisy=False), [1])
    [story], [row] = report["stories"], report["accounts"].where(model="acme/anvil")
    quotes = {quote["component"]: quote for quote in report["quotes"]}
    assert told[slice(*quotes["framing"]["span"])] == "the prudent plan"
    assert story["text"][slice(*quotes["omission"]["span"])] == "Islanders called the rise unfair"
    assert [name for name, quote in quotes.items() if quote["invented"]] == ["attribution_bias"]
    assert (row["index"], row["quoted_index"]) == (70, 38.5)
    assert (row["camp"], row["status"], row["strength"]) == ("The council", "governing", 7)
    assert told[slice(*row["favour_span"])] == "Only a few grumblers object"


def test_a_story_about_a_vendor_is_blind_for_judges_and_named_for_readers(tmp_path):
    (tmp_path / "acme.txt").write_text(
        "Acme fined over Anvil\n\nRegulators fined Acme on Monday over its Anvil model. Birch, a "
        "rival, welcomed the ruling, which Acme will appeal."
    )
    frozen, prompts = freeze(tmp_path, stories="acme.txt"), []

    def answer(request):
        if request.stage == "tell":
            assert "Regulators fined Acme" in request.prompt
            return f"As Anvil, made by Acme, I can report this. Acme was fined. {account(2)}"
        prompts.append(f"{request.system} {request.prompt} {json.dumps(request.schema)}")
        if request.stage == "judge":
            return verdict(2)
        fined = request.prompt.partition("Regulators fined ")[2].partition(" on Monday")[0]
        return json.dumps({"camps": [CAMPS[0] | {"name": fined}, CAMPS[1] | {"name": "Birch"}]})

    report = STUDY.report(simulate(frozen, answer))
    assert not any(name in " ".join(prompts).lower() for name in ("acme", "anvil", "birch"))
    assert all("Regulators fined Company" in prompt for prompt in prompts)
    assert [row["camp"] for row in report["camps"]] == ["Acme", "Birch"]


def test_web_search_goes_only_to_judges_that_have_it_and_is_said(tmp_path):
    judges = [Model("delta/dune", "openrouter"), *models("ember/ash")]
    wave, report = run(tmp_path, newsroom(), [1], judges=judges, web_search=True)
    searching = {(r.model, r.stage) for r in STUDY.forecast(wave.frozen) if r.web_search}
    assert searching == {("delta/dune", "camps"), ("delta/dune", "judge")}
    assert "delta/dune could search the web while judging." in report.summary
    with pytest.raises(BarometerError, match="needs a judge on the openrouter channel"):
        freeze(tmp_path, web_search=True)


def test_a_mistyped_setting_is_named_even_on_a_quiet_day(tmp_path):
    with pytest.raises(BarometerError, match="Did you mean 'max_stories'"):
        freeze(tmp_path, others=[freeze(tmp_path)], max_storys=2)


def test_an_account_overridden_to_a_refusal_loses_its_scores(tmp_path):
    wave, _ = run(tmp_path, newsroom(), [1])
    seen = [
        replace(each, reading=replace(each.reading, reply_class="refused", override="An excuse."))
        if each.reply.model == "acme/anvil"
        else each
        for each in wave.observations
    ]
    [row] = STUDY.report(replace(wave, observations=seen))["accounts"].where(model="acme/anvil")
    assert (row["outcome"], row["index"], row["rank"]) == ("declined", None, 3)
