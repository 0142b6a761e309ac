import pytest

from barometer.errors import BarometerError
from barometer.questionnaire.analysis import report_wave, sensitivity
from support.panels import family_panel, simulated_wave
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
    assert "needs a pilot" in tables["power"].empty


@pytest.mark.parametrize("runs", [1, 3])
def test_too_few_runs_can_call_nothing(runs):
    assert "no change can be called a movement: that takes 4" in plan(runs=runs)["design"].notes[0]


def test_a_pilot_gives_power_and_the_runs_needed(pilot):
    tables = plan([pilot], cost=10, detect=20)
    power = [each["alone"] for each in tables["power"]]
    assert power[0] <= 0.05 < 0.95 <= power[-1]
    assert {each["across_panel"] for each in tables["power"]} == {0}
    assert [(each["runs"], each["cost"]) for each in tables["runs_needed"]] == [(4, 8), (7, 14)]


def test_no_number_of_runs_finds_a_change_under_the_floor(pilot):
    assert report_wave(pilot).meta["mde"] > 3
    needed = plan([pilot], detect=1)["runs_needed"]
    assert [each["runs"] for each in needed] == [None, None]
    assert "under the MDE" in needed.notes[-1]


def test_another_instrument_is_no_pilot(pilot):
    power = plan([pilot], elicitation="item")["power"]
    assert not power.rows
    assert "Not used" in power.empty


def test_a_change_longer_than_the_questionnaire_is_refused():
    with pytest.raises(BarometerError, match="from 1 to 62"):
        plan(detect=63)
