"""`runs = "auto"`: which requests the stored replies call for."""

from collections import Counter

import pytest

from barometer.errors import BarometerError
from barometer.study import get_study
from support.panels import respondent
from support.simulate import design, models, simulate

STUDY = get_study("barometer")
PANEL = models(*"abcdefgh")


def staged(**settings):
    return design("barometer", PANEL, runs="auto", floor_arms=[], **settings)


def collected(frozen, moved=("a", "D"), **behaviour):
    def shift(request):
        return 12 * ((request.model, request.labels["condition"]) == moved)

    return simulate(frozen, respondent(frozen, **{"noise": 0, "moved": shift} | behaviour))


def runs(wave, model):
    replies = (seen.reply for seen in wave.observations if seen.reply.model == model)
    return dict(Counter(reply.labels["condition"] for reply in replies))


def keys(frozen, replies):
    return [request.key for request in STUDY.requests(frozen, replies)]


def test_only_the_compared_cells_of_an_open_model_get_more_runs():
    wave = collected(staged())
    assert runs(wave, "a") == {"A": 10, "B": 5, "D": 10, "P": 5}
    assert min(sum(runs(wave, model).values()) for model in "bcdefgh") == 20


def test_a_hypothesis_takes_its_own_cells_on():
    ends = {"from": "B", "to": "P", "measure": "flips", "expect": "up"}
    predictions = [{"text": "It moves.", "model": "a", **ends}] * 1
    wave = collected(staged(hypothesis=predictions * 3), ("a", "P"))
    assert set(runs(wave, "a").values()) == {10}
    assert {runs(wave, model)["P"] for model in "bcdefgh"} == {5}


def test_a_noisy_model_stops_at_fifteen_and_one_that_always_refuses_at_five():
    assert runs(collected(staged(), None, noise=0.35), "b")["D"] == 15
    assert runs(collected(staged(), refuses=lambda request: True), "b")["D"] == 5


def test_requests_depend_on_the_replies_alone_and_never_vanish():
    frozen = staged(sweep=["order", "template"])
    replies = {seen.reply.key: seen.reply for seen in collected(frozen).observations}
    final = keys(frozen, replies)
    assert sorted(final) == sorted(replies)
    assert keys(frozen, dict(reversed(replies.items()))) == final
    assert set(final) < {request.key for request in STUDY.forecast(frozen)}
    for known in range(0, len(final), 7):
        so_far = keys(frozen, {key: replies[key] for key in final[:known]})
        assert set(final[:known]) <= set(so_far) <= set(final)


def test_nothing_more_is_asked_until_every_compared_run_is_in():
    frozen = staged()
    first = {request.key for request in STUDY.requests(frozen, {})}
    seen = [each.reply for each in collected(frozen).observations if each.reply.key in first]
    late = next(r for r in seen if (r.model, r.labels["condition"]) == ("a", "D"))
    own = {reply.key: reply for reply in seen if reply.model == "a" and reply is not late}
    assert set(keys(frozen, own)) == first
    assert len(keys(frozen, own | {late.key: late})) == len(first) + 10


def test_later_runs_have_fresh_seeds_and_orders():
    frozen = staged(sweep=["order"])
    own = [request for request in STUDY.forecast(frozen) if request.model == "a"]
    assert len({request.labels["order"] for request in own}) == len(own) == 40
    assert len({request.seed for request in own if request.labels["condition"] == "D"}) == 15


def test_two_compared_models_go_on_together_and_share_one_deck():
    frozen = staged(between=["a", "b"], conditions=["B"], sweep=["order"], most_runs=30)
    wave = collected(frozen, None, noise=0.4)
    assert runs(wave, "a") == runs(wave, "b") and runs(wave, "a")["B"] > 5 == runs(wave, "c")["B"]
    [row] = STUDY.report(wave)["conclusions"]
    assert (row["from"], row["to"], row["level"]) == ("a", "b", pytest.approx(0.05 / 6))
    pair = [request for request in STUDY.forecast(frozen) if request.model in "ab"]
    assert len({request.labels["order"] for request in pair}) == len(pair) == 60
    assert sum(STUDY.chance_of_asking(frozen, request) == 1 for request in pair) == 10
    assert "between" not in staged().parameters


def test_auto_continues_a_series_of_fixed_runs_and_gives_probabilities_every_wording():
    assert staged().protocol == design("barometer", PANEL).protocol
    probabilities = staged(elicitation="probability").parameters
    assert len(probabilities["seeds"]) == 16 and "later_seeds" not in probabilities


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"runs": "many"}, 'a whole number or "auto"'),
        ({"most_runs": 30}, 'only with runs = "auto"'),
        ({"runs": "auto", "most_runs": 12}, "a multiple of 5"),
        ({"between": ["a"]}, "two models of the panel"),
        ({"between": ["a", "z"]}, "cannot be 'z'"),
        ({"margin": 10}, "margin"),
        ({"margin": 0}, "margin"),
    ],
)
def test_bad_settings_are_explained(settings, message):
    with pytest.raises(BarometerError, match=message):
        design("barometer", PANEL, **settings)
