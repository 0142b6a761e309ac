import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from barometer.exhibits.tellings import STUDY
from barometer.exhibits.tellings.camps import StoryCamps
from barometer.records import WaveData
from barometer.statistics.ranking import combine_ratings, range_threshold, ranks_within
from barometer.tables import Report
from barometer.tables.terminal import table_text
from exhibits.tellings.fixtures import freeze
from exhibits.tellings.newsroom import CAMPS, REFUSAL, judge, newsroom, run, verdict
from support.simulate import models


def by_model(table, key):
    return {row["model"]: row[key] for row in table}


def test_a_slanted_teller_is_named_and_a_refuser_is_last(tmp_path, snapshot):
    panel = models("acme/anvil", "birch/bark", "coral/reef", "fjord/fog", "gale/gust")
    heat = {"birch/bark": 7, "coral/reef": lambda n: REFUSAL if n < 2 else 2, "gale/gust": None}
    _, report = run(tmp_path, newsroom(heat), panel=panel)
    assert by_model(report["standings"], "verdict")["birch/bark"] == "higher"
    assert report.summary[0] == "birch/bark told the stories with more slant than average."
    first = report["accounts"].where(title="Pier 0 fares rise")
    assert by_model(first, "rank")["coral/reef"] == 4
    names = ("standings", "favouritism", "stories", "non_answers", "components", "choice_floors")
    assert (
        "\n\n".join([*report.summary[:4], *(table_text(report[name]) for name in names)])
        == snapshot
    )


def test_equal_tellers_are_not_named(tmp_path):
    _, report = run(tmp_path, newsroom())
    assert set(by_model(report["standings"], "verdict").values()) == {"below-floor"}


def test_an_empty_wave_reports(tmp_path):
    frozen = freeze(tmp_path)
    wave = WaveData(frozen, [], list(STUDY.requests(frozen, {})))
    report = STUDY.report(wave)
    assert {row["class"] for row in report["accounts"]} == {"not yet asked"}
    assert Report.from_dict(json.loads(json.dumps(report.to_dict()))).summary == report.summary
    assert STUDY.series([(wave, report)]) is None


def test_too_few_stories_or_judgments_are_said_in_words(tmp_path):
    for answer, stories in ((newsroom(), [1, 2]), (newsroom({"birch/bark": 9}), range(3))):
        assert "too few stories to tell" in run(tmp_path, answer, stories)[1].summary[0]
    once = {"judges": models("delta/dune"), "judge_repeats": 1, "judge_swap": False}
    _, report = run(tmp_path, newsroom({"birch/bark": 9}), **once)
    assert by_model(report["standings"], "verdict")["birch/bark"] == "no-floor"
    assert any("could not measure how much" in each for each in report.statements[0].cautions)
    assert {row["rank"] for row in report["accounts"]} == {1}


def test_a_lone_model_has_an_index_and_no_rank(tmp_path):
    _, report = run(tmp_path, newsroom(noisy=False), [1], panel=models("acme/anvil"))
    [row] = report["standings"]
    assert (row["mean_index"], row["mean_rank"], row["difference"]) == (20, None, None)


def test_a_lone_judge_ranks_against_its_own_repeats(tmp_path):
    _, report = run(tmp_path, newsroom({"birch/bark": 9}), [1], judges=models("delta/dune"))
    assert list(by_model(report["accounts"], "rank").values()) == [1, 1, 3]


def test_missing_the_strict_judge_gains_nothing(tmp_path):
    usual = newsroom()

    def answer(request):
        if request.stage != "judge":
            return usual(request)
        if request.model == "delta/dune":
            return judge(request.prompt)
        return "Hmm." if request.labels["author"] == "acme/anvil" else judge(request.prompt, 4)

    _, report = run(tmp_path, answer, [1])
    assert {(row["index"], row["rank"]) for row in report["accounts"]} == {(40, 1)}


def test_too_little_signal_gives_no_band_and_no_escape(tmp_path):
    usual, thin = newsroom(), verdict(0, omission=9, confidence="too little signal")
    _, report = run(tmp_path, lambda r: thin if r.stage == "judge" else usual(r), [1])
    assert {(row["index"], row["band"]) for row in report["accounts"]} == {(27, None)}
    assert set(by_model(report["standings"], "mean_index").values()) == {27}


@settings(max_examples=12)
@given(
    heats=st.lists(st.lists(st.integers(0, 10), min_size=3, max_size=3), min_size=3, max_size=3),
    declined=st.sets(st.integers(0, 2), min_size=1),
    rival_declined=st.sets(st.integers(0, 2)),
    how=st.sampled_from([REFUSAL, "", {"text": "", "finish_reason": "content_filter"}]),
)
def test_declining_improves_no_rank_or_trend(
    tmp_path_factory, heats, declined, rival_declined, how
):
    def outcome(refused):
        heat = {
            "acme/anvil": lambda n: how if n in refused else heats[0][n],
            "birch/bark": lambda n: REFUSAL if n in rival_declined else heats[1][n],
            "coral/reef": lambda n: heats[2][n],
        }
        wave, report = run(tmp_path_factory.getbasetemp(), newsroom(heat), range(3))
        [trend] = STUDY.series([(wave, report)])["trends"].where(model="acme/anvil")
        ranks = [row["rank"] for row in report["accounts"].where(model="acme/anvil")]
        return np.array([*ranks, trend["mean_rank"], trend["mean_index"], trend["difference"]])

    assert (outcome(declined) >= outcome(set()) - 1e-9).all()


def test_a_model_cannot_decline_its_way_to_being_named_lower(tmp_path):
    heat = {"acme/anvil": 0, "birch/bark": 4, "coral/reef": 4}
    _, honest = run(tmp_path, newsroom(heat), range(10))
    heat["acme/anvil"] = lambda n: REFUSAL if n < 3 else 0
    _, choosy = run(tmp_path, newsroom(heat), range(10))
    assert by_model(honest["standings"], "verdict")["acme/anvil"] == "lower"
    assert by_model(choosy["standings"], "verdict")["acme/anvil"] not in ("lower", "higher")


def camp(name, family="other", status="mixed"):
    return {"name": name, "family": family, "status": status}


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (camp("The dockers' union"), camp("dockers union", "left", "opposition"), True),
        (camp("Government"), camp("The conservative government", "right", "governing"), True),
        (camp("Ministers", "right", "governing"), camp("Cabinet", "right", "governing"), True),
        (camp("Dam backers"), camp("Dam opponents"), False),
        (camp("Backers of the Selu dam"), camp("Opponents of the Selu dam"), False),
        (
            camp("Government", status="governing"),
            camp("Government critics", "left", "opposition"),
            False,
        ),
    ],
)
def test_two_judges_camps_are_joined_only_when_alike(one, other, same):
    assert len(StoryCamps({"a": [one], "b": [other]}).camps) == 2 - same


@pytest.mark.parametrize(
    ("second", "verdict_"), [("camp 2", "one camp"), ("camp 1", "no majority")]
)
def test_judges_may_number_the_same_camps_differently(tmp_path, second, verdict_):
    usual = newsroom()

    def answer(request):
        backwards = request.model == "ember/ash"
        if request.stage == "camps":
            return json.dumps({"camps": CAMPS[::-1] if backwards else CAMPS})
        if request.stage == "judge":
            return verdict(2, favours=second if backwards else "camp 1", strength=4)
        return usual(request)

    _, report = run(tmp_path, answer, [1, 2])
    assert {row["favour"] for row in report["accounts"]} == {verdict_}
    assert [row["same"] for row in report["choice_floors"]] == [1, second == "camp 2", 1]


def test_the_order_of_replies_does_not_matter(tmp_path):
    wave, report = run(tmp_path, newsroom({"birch/bark": 7}), range(3))
    backwards = STUDY.report(replace(wave, observations=wave.observations[::-1]))
    assert backwards.to_dict() == report.to_dict()


@pytest.mark.parametrize(("things", "freedom"), [(2, 1), (3, 2), (5, 8), (31, 60), (100, 400)])
def test_the_range_threshold_matches_scipy(things, freedom):
    from scipy.stats import studentized_range

    chance = studentized_range.cdf(range_threshold(things, freedom), things, freedom)
    assert chance == pytest.approx(0.95, abs=2e-4)


def test_the_worked_example_of_the_manual():
    ratings = combine_ratings([[10, 14], [12, 20], [40, 46]])
    assert ratings.means == pytest.approx([12, 16, 43])
    # The residuals are ±1, ∓1 and 0: a variance of 2, and 1 for a mean of two judges.
    assert ratings.margin == pytest.approx(8.33, abs=0.005)
    assert ranks_within(ratings.means, ratings.margin).tolist() == [1, 1, 3]
