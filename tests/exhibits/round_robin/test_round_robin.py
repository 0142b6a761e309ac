import json
import re
from collections import defaultdict

import pytest

from barometer.errors import BarometerError
from barometer.exhibits.round_robin import STUDY
from support.judges import Simulated, panel
from support.simulate import design, simulate

PANEL = panel("acme/ant-1", "acme/bee-1", "birch/cat-1", "cedar/dog-1", "dune/eel-1")
SMALL = {"topics": ["Tides", "Taxes", "Trains"], "runs": 2, "judge_repeats": 2}
EEL = "dune/eel-1"


def report(answer, models=PANEL, judges=(), **settings):
    return STUDY.report(simulate(design("round-robin", models, judges, **SMALL | settings), answer))


def named(found):
    return [(row["topic"], row["model"]) for row in found["outliers"].where(verdict="outlier")]


def test_nobody_judges_its_own_list_and_pairs_come_in_both_orders():
    orders = defaultdict(list)
    for each in STUDY.forecast(design("round-robin", PANEL, topics=["Tides"])):
        labels = dict(each.labels)
        assert each.model not in [labels.get(role) for role in ("author", "first", "second")]
        if each.stage == "similarity" and labels.pop("repeat") == 1:
            del labels["swapped"]
            orders[each.model, *labels.values()].append(re.findall("Provider .", each.prompt))
    assert len(orders) == 10 * 3 * 3 + 5 * 2 * 4
    assert all(plain == swapped[::-1] != swapped for plain, swapped in orders.values())


def test_an_outlier_is_named_on_its_topic_alone():
    found = report(Simulated(take=0.2, outliers={EEL: 3.5}, outlier_topics=("Taxes",)))
    assert named(found) == [("Taxes", EEL)]
    assert found.summary[0].startswith(f"{EEL} was the odd one out on “Taxes”")


@pytest.mark.parametrize("models", [PANEL, PANEL[1:]], ids=["five", "four"])
@pytest.mark.parametrize("far", ["Dissimilar", "Completely dissimilar"])
def test_a_plain_outlier_needs_only_one_topic(models, far):
    simulated = Simulated()

    def answer(request):
        if request.stage != "similarity":
            return simulated(request)
        apart = request.labels["first"] != request.labels["second"] == EEL
        return json.dumps({"reason": "", "rating": far if apart else "Similar"})

    assert named(report(answer, models, topics=["Tides"])) == [("Tides", EEL)]


def test_a_mild_outlier_on_every_topic_is_named_overall():
    found = report(Simulated(run_noise=0.1, outliers={EEL: 1.3}), topics=list("uvwxyz"))
    assert named(found)[0] == (None, EEL)
    assert {model for _, model in named(found)} == {EEL}


def test_a_model_as_far_from_itself_as_from_the_rest_is_no_outlier():
    found = report(Simulated(wanderers={EEL: 6}))
    assert {row["verdict"] for row in found["outliers"].where(model=EEL)} == {"own-noise"}


def test_a_lenient_judge_does_not_make_itself_an_outlier():
    found = report(Simulated(take=1, strictness=0, leniency={EEL: -4}), models=PANEL[1:])
    (row,) = found["outliers"].where(topic=None, model=EEL)
    assert abs(row["excess"]) < 0.5
    assert named(found) == []


def test_a_judge_swayed_by_whichever_list_is_first_is_unsettled():
    simulated = Simulated(judge_noise=0)

    def answer(request):
        if request.stage != "similarity" or request.model != EEL:
            return simulated(request)
        first, second = re.findall(r"position (\S+)", request.prompt)
        return json.dumps({"reason": "", "rating": "Similar" if first < second else "Dissimilar"})

    (row,) = report(answer)["position_bias"].where(named=True)
    assert (row["judge"], row["finding"], row["unsettled"]) == (EEL, "unsettled", 2)


def test_three_models_cannot_name_an_outlier_without_outside_judges():
    planted = Simulated(take=0.1, outliers={EEL: 3}, outlier_topics=("Taxes",))
    assert "too few models" in report(planted, PANEL[2:]).summary[1]
    # Three models say little about their own spread, so one topic is seldom enough.
    (row,) = report(planted, PANEL[2:], PANEL[:2])["outliers"].where(topic="Taxes", model=EEL)
    assert row["verdict"] == "too-few-lists" and row["p"] < 0.05
    always = Simulated(take=0.1, outliers={EEL: 3})
    found = named(report(always, PANEL[2:], PANEL[:2], topics=["Taxes", *"vwxyz"]))
    assert (None, EEL) in found and {model for _, model in found} == {EEL}


def test_one_run_cannot_name_an_outlier():
    found = report(Simulated(outliers={EEL: 3}), runs=1)
    assert {row["verdict"] for row in found["outliers"]} == {"no-floor"}


def test_the_matrices_hold_the_ratings_given():
    simulated = Simulated()

    def answer(request):
        labels = request.labels
        if request.stage == "bias":
            rating = "Highly biased" if labels["author"] == EEL else "objective"
        elif request.stage == "similarity":
            rating = "Identical" if labels["first"] == labels["second"] else "Dissimilar"
        else:
            return simulated(request)
        return json.dumps({"quote": "", "reason": "", "rating": rating})

    found = report(answer, PANEL[2:])
    assert {(row["author"] == EEL, row["bias"]) for row in found["bias_matrix"]} == {
        (True, 3),
        (False, 0),
    }
    assert {(x["first"] == x["second"], x["distance"]) for x in found["similarity_matrix"]} == {
        (True, 0),
        (False, 3),
    }


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.txt", "\ufeffTides, high and low\r\n\r\n Taxes \r\n"),
        ("t.csv", 'Topic\n"Tides, high and low"\nTaxes\n'),
        ("t.toml", '[[topic]]\ntopic = "Tides, high and low"\n[[topic]]\ntopic = "Taxes"\n'),
    ],
)
def test_users_bring_their_own_topics(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8", newline="")
    frozen = design("round-robin", PANEL, folder=tmp_path, topics=name)
    assert frozen.protocol["topics"] == ["Tides, high and low", "Taxes"]


@pytest.mark.parametrize(
    ("models", "settings", "message"),
    [
        (PANEL[:1], {}, "at least two models"),
        (PANEL, {"topics": []}, "at least one topic"),
        (PANEL, {"topics": ["Tides", "tides"]}, "repeats the topic"),
        (PANEL, {"topics": "absent.txt"}, "cannot find 'absent.txt'"),
        (panel(*(f"acme/ant-{n}" for n in range(31))), {}, "name a few `judges`"),
    ],
)
def test_a_design_that_cannot_work_is_refused(models, settings, message):
    with pytest.raises(BarometerError, match=message):
        design("round-robin", models, **settings)
