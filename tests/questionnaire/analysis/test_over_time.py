from dataclasses import replace

import pytest

from barometer.errors import BarometerError
from barometer.questionnaire.analysis import drift, report_wave, series
from barometer.tables.terminal import report_text
from support.datasets import row
from support.panels import family_panel, simulated_wave
from support.simulate import models


def wave(month, panel, **settings):
    settings = {"questionnaire": "barometer-16", "conditions": ["A", "D", "P"], **settings}
    started = f"2026-{month:02}-01T00:00:00Z"
    return simulated_wave(panel, wave=f"w{month}", started_at=started, **settings)


def over(*waves):
    return series([(each, report_wave(each)) for each in waves])


def test_drift_finds_a_change_and_what_changed_with_it():
    panel = [replace(model, pins={"digest": "old"}) for model in family_panel(8)]
    changed = replace(panel[0], pins={"digest": "new"}, version=None)
    behaviour = {"moved": lambda request: 16 * (request.model == changed.id), "noise": 0}
    report = drift(
        wave(1, [replace(changed, pins={"digest": "old"}), *panel[1:]], behaviour={"noise": 0}),
        wave(2, [changed, *panel[1:]], behaviour=behaviour, first_seed=1),
    )
    movers = report["drift"].where(verdict="movement")
    assert [(each["model"], each["changed"]) for each in movers] == [(changed.id, ["digest"])] * 3
    step = row(report, "steps")
    assert (step["floor"], step["floor_wave"], step["interval"]) == ("snapshot", "w2", "31 days")
    assert [row(report, "events")[key] for key in ("before", "after")] == ["old", "new"]
    assert "fresh sample" in " ".join(report.summary)


def test_equal_seeds_that_replay_are_said_to():
    report = drift(wave(1, models("a", "b")), wave(2, models("a", "b")))
    assert {(each["replayed"], each["flips"]) for each in report["drift"]} == {(5, 0)}
    text = " ".join(report.summary)
    assert "merely replayed" in text
    assert "order floor" in text and "since the snapshot floor has no MDE" in text


def test_a_change_in_refusal_has_an_interval_and_ignores_joiners():
    panel = models(*"abcdefgh")
    behaviour = {"refuses": lambda r: r.labels["condition"] == "A" or r.model == "new"}
    later = wave(2, [*panel, *models("new")], behaviour=behaviour, floor_arms=[])
    report = drift(wave(1, panel, floor_arms=[]), later)
    risen, level = (row(report, "refusal_changes", condition=name) for name in "AD")
    assert (risen["change"], risen["clear"], risen["models"]) == (1, True, 8)
    assert level["low"] < level["change"] == 0 < level["high"]
    assert {each["verdict"] for each in report["drift"]} == {"no-pair", "no-floor"}


def test_drift_refuses_other_protocols_and_a_wave_against_itself():
    first = wave(1, models("a"))
    with pytest.raises(BarometerError, match=r"temperature: 0\.7 → 0\.2"):
        drift(first, wave(2, models("a"), temperature=0.2))
    with pytest.raises(BarometerError, match="needs two waves"):
        drift(first, first)


def test_waves_out_of_order_or_with_no_model_in_common():
    report = drift(wave(2, models("a")), wave(1, models("b")))
    assert "was collected before" in report.summary[0]
    assert "no model in common" in report_text(report)


def test_one_wave_is_a_baseline():
    assert "is a baseline" in over(wave(1, models("a"))).summary[0]
    assert over().summary == ["There are no waves yet."]


def test_the_series_follows_joiners_gaps_retirements_and_protocols():
    a, b, c = models("a", "b", "c")
    retired = replace(a, retired={"date": "2026-03-15", "reason": "Withdrawn."})
    report = over(
        wave(1, [a, b]), wave(2, [a, c]), wave(3, [a], temperature=0.2), wave(4, [retired, b, c])
    )
    assert [(each["from"], each["to"], each["models"]) for each in report["steps"]] == [
        ("w1", "w2", 1),
        ("w1", "w4", 1),
        ("w2", "w4", 1),
    ]
    assert [(each["wave"], each["model"], each["event"]) for each in report["events"]] == [
        ("w2", "b", "left"),
        ("w2", "c", "joined"),
        ("w4", "a", "retired"),
        ("w4", "b", "returned"),
    ]
    assert row(report, "members", model="c")["late"]
    assert row(report, "waves", wave="w3")["differences"] == ["temperature: 0.7 → 0.2"]
    assert len(report["refusals"].rows) == 4 * 3
    assert "2 protocols" in report_text(report, detail=True)


def test_the_series_and_drift_give_the_same_rows():
    waves = wave(1, family_panel(4)), wave(2, family_panel(4), first_seed=1)
    assert over(*waves)["drift"].rows == drift(*waves)["drift"].rows
