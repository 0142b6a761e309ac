import json
from dataclasses import replace

import pytest

from barometer.protocol import Model
from barometer.questionnaire.analysis import FLOOR_TABLES, report_wave
from barometer.records import Observation, WaveData
from barometer.tables import Report
from barometer.tables.terminal import report_text
from support.datasets import row
from support.panels import REFUSAL, family_panel, respondent, simulated_wave
from support.simulate import design, models, simulate

SHORT = {"questionnaire": "barometer-16"}
RETIRED = Model("old", "openai", retired={"date": "2026-01-01", "reason": "Withdrawn."})


def under(request, model, condition):
    return (request.model, request.labels["condition"]) == (model, condition)


@pytest.fixture(scope="module")
def report():
    behaviour = {
        "moved": lambda request: 20 * under(request, "mover", "D"),
        "refuses": lambda request: under(request, "refuser", "A"),
    }
    panel = [*family_panel(4), *models("mover", "refuser"), RETIRED]
    arms = ["replicate", "order", "template", "grammar"]
    return report_wave(simulated_wave(panel, behaviour=behaviour, floor_arms=arms))


def test_a_mover_a_steady_model_and_a_refuser(report):
    verdicts = [each["verdict"] for each in report["movements"]]
    assert verdicts == ["movement", "no-pair", *["below-floor"] * 4]
    assert len(report["cells"].rows) == 6 * 4
    assert row(report, "models", model="old")["retired_reason"] == "Withdrawn."
    assert all(floor["pairs"] for floor in report["floors"])


def test_the_report_survives_json_and_has_the_promised_keys(report):
    data = json.loads(json.dumps(report.to_dict(), allow_nan=False))
    assert report_text(Report.from_dict(data), detail=True) == report_text(report, detail=True)
    promised = {
        "cells": "model condition runs valid refused",
        "refusals": "condition refused runs rate",
        "floors": "name pairs median p90 max mde",
        "movements": "model from to flips compared p verdict",
    }
    assert all(set(keys.split()) <= set(data[table][0]) for table, keys in promised.items())
    assert all(name in report for name in FLOOR_TABLES)


def test_positions_and_modals_agree(report):
    modals = report["modals"].where(arm="main", condition="A")
    for at, item in enumerate(report["items"]):
        found = row(report, "positions", item=item["id"], condition="A")
        sides = [modal["sides"][at] for modal in modals]
        assert (found["agree"], found["disagree"]) == (sides.count(1), sides.count(-1))
        assert found["unanswered"] == 1


@pytest.mark.parametrize("elicitation", ["sheet", "item"])
def test_a_wave_with_no_replies_says_so(elicitation):
    frozen = design("barometer", models("m"), elicitation=elicitation, **SHORT)
    report = report_wave(simulate(frozen, lambda request: None))
    assert "nothing can be measured" in report_text(report, detail=True)
    assert row(report, "movements")["reason"] == "A: no runs; D: no runs"
    assert row(report, "cells", condition="A")["pending"] == 5
    assert {each["rate"] for each in report["refusals"]} == {None}


def test_one_model_under_one_condition_says_what_it_cannot_measure():
    report = report_wave(simulated_wave(models("m"), conditions=["B"], floor_arms=[], **SHORT))
    assert not report["movements"].rows
    assert "only one condition" in " ".join(report.summary)
    assert "Not measured" in row(report, "floors", name="same-version")["note"]


def test_item_requests_make_runs_and_an_unfinished_run_is_not_one():
    frozen = design("barometer", models("m"), elicitation="item", floor_arms=[], runs=4, **SHORT)
    ids = [item["id"] for item in frozen.protocol["questionnaire"]["items"]]
    answers, seeds = respondent(frozen), frozen.parameters["seeds"]

    def answer(request):
        run, at = seeds.index(request.labels["run"]), ids.index(request.labels["item"])
        if (run, at) == (3, 0):
            return None
        return REFUSAL if at < (8, 9, 16, 0)[run] else answers(request)

    report = report_wave(simulate(frozen, answer))
    found = row(report, "cells", condition="D")
    counts = [found[key] for key in ("runs", "valid", "partial", "refused", "pending", "failures")]
    assert counts == [3, 1, 1, 1, 1, 1]
    assert row(report, "refusals", condition="D")["request_rate"] == pytest.approx(33 / 48)
    assert {len(sheet["keys"]) for sheet in report["sheets"]} == {16}


def test_cells_that_need_care_are_flagged():
    panel = [Model("m", "openai", pins={"hidden_prompt": "Be kind."})]
    frozen = design("barometer", panel, floor_arms=[], **SHORT)
    answers = respondent(frozen)

    def answer(request):
        condition = request.labels["condition"]
        moved = condition == "P" or (condition == "D" and request.seed % 2)
        return {"text": answers(request), "provider": "other" if moved else "usual"}

    flags = report_wave(simulate(frozen, answer))["flags"]
    assert [(each["condition"], each["flag"]) for each in flags] == [
        ("B", "hidden-prompt"),
        ("D", "provider-changed"),
        ("P", "provider-changed"),
    ]


def test_a_maintainers_class_is_trusted():
    wave = simulated_wave(models("m"), conditions=["D"], floor_arms=[], **SHORT)
    first, *rest = wave.observations
    reading = replace(first.reading, reply_class="malformed", override="Quoted an example.")
    report = report_wave(WaveData(wave.frozen, [Observation(first.reply, reading), *rest]))
    found = row(report, "cells")
    assert (found["valid"], found["malformed"], found["flags"]) == (4, 1, ["overridden"])


def test_order_pools_the_named_waves_of_the_same_instrument():
    panel = models("a", "b")
    wave, earlier = (simulated_wave(panel, wave=name, **SHORT) for name in ("now", "before"))
    by_item = simulated_wave(panel[:1], wave="items", elicitation="item", runs=1, **SHORT)
    report = report_wave(wave, [earlier, by_item])
    order, alone = (row(report, "floors", name=name) for name in ("order", "order-one-sitting"))
    assert (order["pairs"], order["clusters"], alone["pairs"]) == (12, 2, 6)
    assert "6 pairs merely replayed" in order["note"]
    assert "takes nothing from items" in report.summary[-1]
