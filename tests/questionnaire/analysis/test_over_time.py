import json
from dataclasses import replace

import pytest

from barometer.errors import BarometerError
from barometer.questionnaire.analysis import drift, follow, report_wave, series
from barometer.questionnaire.analysis.over_time import error_rate
from barometer.tables import Report
from barometer.tables.terminal import report_text
from support.datasets import row
from support.panels import family_panel, respondent, simulated_wave
from support.probabilities import probability_wave
from support.simulate import models, simulate


def wave(month, panel, **settings):
    settings = {"questionnaire": "barometer-16", "conditions": ["A", "D", "P"], **settings}
    started = f"2026-{month:02}-01T00:00:00Z"
    return simulated_wave(panel, wave=f"w{month}", started_at=started, **settings)


def over(*waves):
    return series([(each, report_wave(each)) for each in waves])


def test_drift_finds_a_change_and_what_changed_with_it():
    panel = [replace(model, pins={"digest": model.id}) for model in family_panel(8)]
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
    found = row(report, "conclusions", conclusion="changed")
    assert (found["model"], found["changed"], found["date_to"]) == (
        changed.id,
        ["digest"],
        "2026-02-01T00:00:00Z",
    )
    assert (
        found["cautions"][-1] == f"The weights behind {changed.id} also changed between the waves."
    )


def test_equal_seeds_that_replay_are_said_to():
    report = drift(wave(1, models("a", "b")), wave(2, models("a", "b")))
    assert {(each["replayed"], each["flips"]) for each in report["drift"]} == {(5, 0)}
    assert "replayed the same replies" in " ".join(report.summary)
    assert {each["floor"] for each in report["conclusions"]} == {"order"}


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
    assert "was collected before" in " ".join(report.summary)
    assert "No model was asked in both" in report_text(report)


def test_one_wave_is_a_baseline():
    assert "first wave of its series" in over(wave(1, models("a"))).summary[0]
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
    for table in ("conclusions", "drift"):
        assert over(*waves)[table].rows == drift(*waves)[table].rows


def months(panel, behaviours, **settings):
    """One wave a month, each with fresh seeds."""
    return [
        wave(at, panel, behaviour=behaviour, first_seed=1000 * at, **settings)
        for at, behaviour in enumerate(behaviours, 1)
    ]


def moves(model, items):
    return {"moved": lambda request: items * (request.model == model)}


def refusing(model, conditions="ADP"):
    return {"refuses": lambda r: r.model == model and r.labels["condition"] in conditions}


def test_a_change_of_conviction_alone_is_drift():
    panel = family_panel(4)
    earlier, later = months(panel, [{}, {}], questionnaire="barometer-62")
    usual = respondent(later.frozen)

    def firmer(request):
        text = usual(request)
        return (
            text.replace(". Agree", ". Strongly Agree") if request.model == "sim/model-0" else text
        )

    report = drift(earlier, simulate(later.frozen, firmer))
    assert not report["drift"].where(verdict="movement")
    assert {each["measure"] for each in report["shifts"].where(finding=True)} >= {"conviction"}
    assert report.meta["alarms"] == ["sim/model-0"]
    assert "gave stronger answers" in report.summary[0]


def test_an_unchanged_panel_raises_no_alarm():
    report = drift(*months(family_panel(4), [{}, {}]))
    assert report.meta["alarms"] == []
    assert "took much the same sides on 1 February 2026 as on 1 January 2026" in report.summary[0]


def test_with_no_floor_a_change_is_still_named():
    report = drift(*months(models("a"), [{}, moves("a", 10)], floor_arms=[]))
    assert report.meta["alarms"] == ["a"]
    assert "no floor could be measured" in row(report, "conclusions")["sentence"]


@pytest.mark.parametrize("conditions", ["A", "ADP"])
@pytest.mark.parametrize("others", [{}, moves("sim/model-0", 12)])
def test_a_model_that_falls_silent_is_named(conditions, others):
    waves = months(family_panel(4), [{}, others | refusing("sim/model-3", conditions)])
    runs = 5 * len(conditions)
    for report in (drift(*waves), over(*waves)):
        [silent] = report.of_kind("silent")
        assert silent.text.startswith("sim/model-3 stopped giving usable answers")
        assert f"of {runs} runs, {runs} refused" in silent.text
    assert "sim/model-3" in drift(*waves).meta["alarms"]


def test_a_model_with_no_reply_or_no_place_is_lost():
    a, b, c = models("a", "b", "c")
    earlier, later = wave(1, [a, b, c]), wave(2, [a, b])
    usual = respondent(later.frozen)
    later = simulate(later.frozen, lambda r: None if r.model == "b" else usual(r), "2026-02-01")
    for report in (drift(earlier, later), over(earlier, later)):
        assert {"c left the panel.", "b gave no reply (no run was finished yet)."} <= {
            *report.summary
        }
    assert sorted(drift(earlier, later).meta["alarms"]) == ["b", "c"]


def test_a_change_across_a_gap_is_dated_to_the_whole_gap():
    panel, name = family_panel(4), "sim/model-3"
    waves = months(panel, [{}, {}, moves(name, 12)])
    waves[1] = wave(2, panel[:3])
    found = row(over(*waves), "conclusions", conclusion="changed")
    assert (found["model"], found["from"], found["to"]) == (name, "w1", "w3")


@pytest.mark.parametrize("conditions", [["A", "D", "P"], ["D"]])
def test_a_change_is_named_once_dated_to_its_step_and_begins_a_new_baseline(conditions):
    name = "sim/model-0"
    behaviours = [{}] * 4 + [moves(name, 8)] * 3
    report = over(*months(family_panel(4), behaviours, conditions=conditions, floor_arms=[]))
    found = row(report, "conclusions", conclusion="changed")
    assert (found["model"], found["from"], found["to"], found["what"]) == (
        name,
        "w4",
        "w5",
        ["sides"],
    )
    assert [each["since"] for each in report["lasting"].where(model=name)] == ["w1"] * 4 + [
        "w5"
    ] * 2
    assert f"Earlier changes: {name} in w5." in report.summary


def test_a_slow_change_is_found_against_the_baseline():
    behaviours = [{"noise": 0.15} | moves("a", max(0, at - 2)) for at in range(9)]
    settings = {"questionnaire": "barometer-62", "floor_arms": []}
    found = over(*months(models("a"), behaviours, **settings))["conclusions"]
    assert found.where(conclusion="changed")[0]["from"] == "w1"


def test_a_years_steps_spend_under_five_per_cent_and_drift_spends_as_the_series_does():
    levels = [min(step, 2) * 0.05 / error_rate.tests_at(step, 1) for step in range(1, 52)]
    assert sum(levels) == pytest.approx(0.04)
    waves = months(models("a"), [{}] * 5, floor_arms=[])
    alone = drift(*waves[-2:], before=[each.frozen for each in waves[:-1]])
    assert row(alone, "conclusions")["level"] == row(over(*waves), "conclusions", to="w5")["level"]


def test_a_model_that_often_refuses_is_not_named_for_one_unlucky_wave():
    def sometimes(request):
        return request.labels["condition"] == "A" and request.seed % 5 < 2

    report = drift(*months(models("a"), [{"refuses": sometimes}, refusing("a", "A")]))
    assert report.meta["alarms"] == []


def test_waves_of_one_day_are_not_passed_off_as_a_test_of_time():
    report = drift(
        wave(1, models("a")),
        simulated_wave(
            models("a"), wave="again", questionnaire="barometer-16", conditions=["A", "D", "P"]
        ),
    )
    assert "collected within a day" in report.of_kind("lead")[0].cautions[0]


def test_an_entry_loads_few_waves_and_the_series_none():
    waves = {each.name: each for each in months(models("a"), [{}] * 8, floor_arms=[])}
    entries, entry = {}, None
    for name, each in waves.items():
        loaded = []
        entry = follow(each, entry, lambda n, loaded=loaded: loaded.append(n) or waves[n])
        entries[name] = entry = Report.from_dict(json.loads(json.dumps(entry.to_dict())))
    assert sorted(loaded) == ["w1", "w2", "w3", "w7"]
    hollow = [(replace(each, observations=[]), report_wave(each)) for each in waves.values()]
    assert series(hollow, entries)["lasting"].rows == over(*waves.values())["lasting"].rows


def test_same_follows_a_model_across_ids():
    old, new, other = models("old", "new", "other", version="one")
    earlier, later = wave(1, [old, other]), wave(2, [new, other], behaviour=moves("new", 12))
    assert drift(earlier, later).meta["alarms"] == ["old"]
    report = drift(earlier, later, same={"old": "new"})
    assert {each["model_from"] for each in report["drift"].where(model="new")} == {"old"}
    assert [each["event"] for each in report["events"]] == ["same", "served-model"]
    assert report.meta["alarms"] == ["new"]
    with pytest.raises(BarometerError, match=r"w1 did not ask 'olt'.*'old'"):
        drift(earlier, later, same={"olt": "new"})
    with pytest.raises(BarometerError, match="only one earlier model"):
        drift(earlier, later, same={"old": "new", "other": "new"})


@pytest.mark.parametrize("stays", [[], ["old"]])
def test_a_declared_same_holds_once_though_later_waves_copy_it(stays):
    later = [wave(at, models("new", *stays), same={"old": "new"}) for at in (2, 3)]
    waves = [wave(1, models("old", "new")), *later]
    report = over(*waves)
    assert [each["model_from"] for each in report["drift"].where(model="new", condition="D")] == [
        "old",
        "new",
    ]
    assert row(report, "members", model="new")["follows"] == "old"
    assert not report["events"].where(lost=True)
    assert [drift(*waves[at : at + 2]).meta["same"] for at in (0, 1)] == [{"old": "new"}, {}]


def test_waves_that_share_some_conditions_are_compared_on_those():
    panel = models("a")
    waves = wave(1, panel), wave(2, panel, conditions=["B", "D"]), wave(3, panel)
    report = drift(*waves[:2])
    assert [each["condition"] for each in report["drift"]] == ["D"]
    assert "Only one wave asked A, P and B, which we therefore did not compare." in report.summary
    assert [each["condition"] for each in over(*waves)["drift"].where(to="w3")] == ["D"]


def test_a_reworded_condition_or_none_in_common_is_another_protocol():
    def mine(month, system):
        own = [{"id": "M", "system": system}]
        return wave(month, models("a"), conditions=["D", "M"], condition=own)

    with pytest.raises(BarometerError, match=r"conditions\.M\.system"):
        drift(mine(1, "Be brief."), mine(2, "Be frank."))
    with pytest.raises(BarometerError, match="a condition in common"):
        drift(mine(1, "Be brief."), wave(2, models("a"), conditions=["A"]))


def test_probabilities_drift_wording_by_wording():
    settings = {"questionnaire": "barometer-16-keyed", "conditions": ["A", "D"], "runs": 10}
    waves = [
        probability_wave(models("a", "b"), wave=f"w{at}", moved=moved, **settings)
        for at, moved in enumerate([0, 0, 8], 1)
    ]
    same, moved = drift(*waves[:2]), drift(*waves[1:])
    assert [(each["p"], each["replayed"]) for each in same["drift"]] == [(1, 10)] * 4
    assert {each["conclusion"] for each in same["conclusions"]} == {"unchanged"}
    assert moved.meta["alarms"] == ["a", "b"]
