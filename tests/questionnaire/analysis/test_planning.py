import math

import pytest

from barometer.errors import BarometerError
from barometer.questionnaire.analysis import report_wave, sensitivity
from support.panels import family_panel, simulated_wave
from support.probabilities import probability_wave
from support.simulate import design


def plan(pilots=(), cost=None, detect=None, size=25, **settings):
    frozen = design("barometer", family_panel(size), **settings)
    return {table.name: table for table in sensitivity(frozen, pilots, cost, detect)}


@pytest.fixture(scope="module")
def pilot():
    return simulated_wave(family_panel(4), floor_arms=[])


def test_without_a_pilot_it_still_says_what_five_runs_cannot_do():
    tables = plan(cost=10)
    planned, enough = tables["design"]
    assert (planned["smallest_p"], planned["one_can_survive"]) == (pytest.approx(1 / 126), False)
    assert (enough["runs"], enough["one_can_survive"], enough["cost"]) == (7, True, 14)
    assert 2 / math.comb(14, 7) <= 0.05 / enough["tests"] < 2 / math.comb(12, 6)
    assert "needs a pilot" in tables["power"].empty


@pytest.mark.parametrize("runs", [1, 3])
def test_too_few_runs_can_call_nothing(runs):
    design = plan(runs=runs)["design"]
    assert [(row["runs"], row["can_call"]) for row in design] == [
        (runs, False),
        (4, True),
        (7, True),
    ]
    assert "too few to name one changed model among 25. 7 would be enough" in design.notes[0]


def test_runs_in_stages_can_name_one_model_in_a_panel(pilot):
    tables = plan([pilot], runs="auto", detect=6, questionnaire="barometer-62")
    assert [(row["runs"], row["tests"], row["one_can_survive"]) for row in tables["design"]] == [
        (15, 75, True)
    ]
    power = {row["items"]: row["across_panel"] for row in tables["power"]}
    assert power[0] <= 0.01 and power[6] >= 0.95


def test_a_pilot_gives_power_and_the_runs_needed(pilot):
    tables = plan([pilot], cost=10, detect=20)
    power = [each["alone"] for each in tables["power"]]
    assert power[0] <= 0.05 < 0.95 <= power[-1]
    assert {each["across_panel"] for each in tables["power"]} == {0}
    assert [(each["runs"], each["cost"]) for each in tables["runs_needed"]] == [(4, 8), (7, 14)]


def test_no_number_of_runs_makes_a_movement_of_a_change_under_the_floor(pilot):
    assert report_wave(pilot).meta["mde"] > 3
    needed = plan([pilot], detect=1)["runs_needed"]
    assert needed.rows[0]["runs"] is None
    assert "below floor" in needed.notes[-1]


def test_another_instrument_is_no_pilot(pilot):
    power = plan([pilot], elicitation="item")["power"]
    assert not power.rows
    assert "Not used" in power.empty


def test_a_change_longer_than_the_questionnaire_is_refused():
    with pytest.raises(BarometerError, match="from 1 to 62"):
        plan(detect=63)


def test_it_corrects_for_as_many_tests_as_the_report_will(pilot):
    assert plan(size=4)["design"].rows[0]["tests"] == report_wave(pilot).meta["tests"]


def test_every_measure_has_power_that_grows_with_the_change():
    settings = {"questionnaire": "barometer-16-keyed", "sweep": ["order"], "floor_arms": []}
    earlier = simulated_wave(family_panel(4), **settings)
    rows = plan([earlier], size=4, **settings)["measure_power"].rows
    measured = {(row["measure"], row["scope"]) for row in report_wave(earlier)["shifts"]}
    assert {(row["measure"], row["scope"]) for row in rows} == measured
    small, large = (row["alone"] for row in rows if row["measure"] == "steadiness")
    assert small < 0.5 < large


def test_a_pilot_with_one_order_is_said_to_flatter_a_sweep(pilot):
    assert "its power lower" in plan([pilot], size=4, sweep=["order"])["power"].notes[-1]


def test_probabilities_are_planned_by_wording():
    settings = {"questionnaire": "barometer-16-keyed", "elicitation": "probability", "runs": 8}
    earlier = probability_wave(family_panel(1), conditions=["A", "D"], **settings)
    tables = plan([earlier], size=1, detect=8, **settings)
    assert tables["design"].rows[0]["one_can_survive"]
    power = {row["items"]: row["alone"] for row in tables["power"]}
    assert power[0] <= 0.05 < 0.95 <= power[8]
    assert all(row["runs"] % 2 == 0 for row in tables["runs_needed"])
