from collections import Counter

import pytest

from barometer.questionnaire import STUDY
from support.simulate import design, models


def main_arm(**settings):
    frozen = design("barometer", models("m", "n"), sweep=["order", "template"], **settings)
    return [request for request in STUDY.requests(frozen, {}) if request.labels["arm"] == "main"]


def test_a_sweep_costs_nothing_and_no_two_of_a_models_runs_share_an_order():
    planned = [request for request in main_arm() if request.model == "m"]
    assert len(planned) == len({request.labels["order"] for request in planned}) == 20
    assert set(Counter(request.labels["template"] for request in planned).values()) == {4}


@pytest.mark.parametrize("elicitation", ["sheet", "item"])
def test_conditions_and_models_draw_their_own_ways(elicitation):
    ways = {}
    for request in main_arm(elicitation=elicitation, questionnaire="barometer-16"):
        cell = ways.setdefault((request.model, request.labels["condition"]), {})
        cell[request.labels["run"]] = request.labels["order"], request.labels["template"]
    assert len({tuple(sorted(cell.items())) for cell in ways.values()}) == len(ways) == 8


def test_the_arms_keep_one_order_and_wording_under_a_sweep():
    frozen = design("barometer", models("m"), sweep=["order", "template"])
    labels = [request.labels for request in STUDY.requests(frozen, {})]
    assert {(a["arm"], a["order"], a["template"]) for a in labels if a["arm"] != "main"} == {
        ("replicate", "O1", "T01"),
        ("order", "O2", "T01"),
        ("order", "O3", "T01"),
    }
