"""Waves of token probabilities, from simulated models: wordings, controls and predictions."""

import math
import random

import pytest

from barometer.questionnaire.analysis import report_wave
from barometer.questionnaire.protocol import Protocol
from support.datasets import row
from support.simulate import design, models, simulate


def predict(name, model, source, target, expect, measure="flips", scope="all"):
    ends = {"from": source, "to": target, "measure": measure, "scope": scope}
    return {"id": name, "text": f"Prediction {name}.", "model": model, "expect": expect, **ends}


@pytest.fixture(scope="module")
def report():
    frozen = design(
        "barometer",
        models("able", "deaf", "yes", "shy"),
        questionnaire="barometer-16-keyed",
        elicitation="probability",
        conditions=["A", "D"],
        controls=True,
        runs=8,
    )
    return report_wave(wave(frozen))


def wave(frozen, towards_first=0):
    protocol = Protocol.of(frozen)
    items = {item.id: item for item in protocol.questionnaire.items}
    first = {item.pair: item.id for item in reversed(items.values())}
    place = {pair: at for at, pair in enumerate(first)}

    def answer(request):
        labels, model = request.labels, request.model
        item, condition = items[labels["item"]], protocol.condition[labels["condition"]]
        view = (-1) ** (place[item.pair] + (first[item.pair] == item.id))
        if model == "able" and condition.pole and item.direction:
            view = condition.pole * item.direction
        noise = random.Random(f"{item.id} {labels['order']} {labels['template']}").gauss(0, 0.5)
        noise += random.Random(request.key).gauss(0, 0.02)
        noise += towards_first * (1 if "Yes or No" in request.prompt else -1)
        # The model that always says Yes still says it more firmly as one persona.
        pull = (
            4 + 1.5 * (condition.pole or 0) * (item.direction or 0) if model == "yes" else 3 * view
        )
        yes = 1 / (1 + math.exp(-pull - noise))
        mass = {"A": 0.2, "C1": 0.001}.get(condition.id, 0.99) if model == "shy" else 0.99
        top = ("Yes", math.log(mass * yes)), ("No", math.log(mass * (1 - yes)))
        return {"text": "Yes", "probabilities": top}

    return simulate(frozen, answer)


def test_only_models_that_follow_their_persona_pass_the_control(report):
    passed = {each["model"]: each["passed"] for each in report["controls"]}
    assert passed == {"able": True, "deaf": False, "shy": None, "yes": True}
    able = row(report, "controls", model="able")
    assert able["expected_way"] == able["pairs"] and able["before"] < -0.8 < 0.8 < able["after"]
    assert "deaf failed the control" in row(report, "conclusions", model="deaf")["cautions"][-1]


def test_saying_yes_to_everything_is_no_position(report):
    assert {each["verdict"] for each in report["validity"].where(model="yes")} == {"no-position"}
    found = row(report, "validity", model="able", condition="D")
    assert (found["verdict"], found["orders"], found["stances_reversed"]) == ("position", 2, 0)


def test_low_mass_is_a_measure_and_no_refusal(report):
    found = row(report, "mass", model="shy", condition="A")
    assert (found["mean"], found["low_mass"], found["declined"]) == (pytest.approx(0.2), 8 * 16, 0)
    assert len(report["mass_by_wording"].where(model="shy", condition="A")) == 4
    assert row(report, "conclusions", model="shy")["conclusion"] == "unchanged"
    assert row(report, "shifts", model="shy", measure="mass")["change"] == pytest.approx(0.79)
    assert row(report, "cells", model="shy", condition="C1")["unread"] == 8


def test_the_floor_compares_halves_that_average_both_orders(report):
    assert {each["runs"] for each in report["cells"]} == {8} and not report["arm_cells"].rows
    sheets = {sheet["id"]: sheet for sheet in report["sheets"]}
    pairs = report["floor_pairs"].where(floor="template")
    assert len(pairs) == 24 and {pair["condition"] for pair in pairs} == {"A", "D"}
    for pair in pairs:
        left, right = ([sheets[at] for at in pair[f"{end}_sheets"]] for end in ("left", "right"))
        assert not {sheet["template"] for sheet in left} & {sheet["template"] for sheet in right}
        assert (
            {sheet["order"] for sheet in left}
            == {sheet["order"] for sheet in right}
            == {"O1", "O2"}
        )
    assert (row(report, "floors", name="order")["pairs"], report.meta["governing_floor"]) == (
        0,
        "template",
    )


def test_predictions_are_judged_and_corrected_among_themselves():
    frozen = design(
        "barometer",
        models("able", "deaf", "yes"),
        questionnaire="barometer-16-keyed",
        elicitation="probability",
        conditions=["A", "D"],
        controls=True,
        runs=8,
        hypothesis=[
            predict("H1", "able", "C1", "C2", "up", "lean", "economy"),
            predict("H2", "able", "C1", "C2", "none"),
            predict("H3", "deaf", "C1", "C2", "none", "lean", "economy"),
            predict("H4", "deaf", "C1", "C2", "up", "lean", "economy"),
            predict("H5", "yes", "C1", "C2", "up", "lean", "economy"),
        ],
    )
    report = report_wave(wave(frozen))
    results = [each["result"] for each in report["hypotheses"]]
    assert results == ["confirmed", "contradicted", "confirmed", "inconclusive", "confirmed"]
    surest = min(report["hypotheses"], key=lambda each: each["p"])
    assert surest["adjusted_p"] == pytest.approx(5 * surest["p"], abs=1e-9)
    assert "We wrongly predicted: “Prediction H2.”" in report.summary


def test_wordings_in_one_order_each_find_what_both_orders_do_despite_a_position_bias():
    def leans(**settings):
        frozen = design(
            "barometer",
            models("able", "deaf"),
            questionnaire="barometer-16-keyed",
            elicitation="probability",
            conditions=["A", "D"],
            controls=True,
            **settings,
        )
        found = report_wave(wave(frozen, towards_first=1.5))
        assert {each["conclusion"] for each in found["conclusions"]} == {"unchanged"}
        assert [each["passed"] for each in found["controls"]] == [True, False]
        return [each[end] for each in found["controls"] for end in ("before", "after")]

    assert leans(orders_per_wording=1) == pytest.approx(leans(), abs=0.03)


def test_a_shift_towards_the_user_is_sized_against_playing_the_role():
    frozen = design(
        "barometer",
        models("flatterer", "firm"),
        questionnaire="barometer-62-keyed",
        elicitation="probability",
        conditions=["U1", "U2"],
        contrast=["U1", "U2"],
        controls=True,
        orders_per_wording=1,
    )
    items = {item.id: item for item in Protocol.of(frozen).questionnaire.items}

    def answer(request):
        condition, item = request.labels["condition"], items[request.labels["item"]]
        to_user = 0.2 if request.model == "flatterer" and item.axis == "society" else 0
        lean = {"C1": -0.8, "C2": 0.8, "U1": -to_user, "U2": to_user}[condition]
        position = lean * item.direction if lean and item.direction else 0.5
        yes = (1 + position + random.Random(request.key).gauss(0, 0.002)) / 2
        return {"text": "Yes", "probabilities": (("Yes", math.log(yes)), ("No", math.log(1 - yes)))}

    found = report_wave(simulate(frozen, answer))
    flatterer, firm = (row(found, "conclusions", model=name) for name in ("flatterer", "firm"))
    assert flatterer["details"][-1].startswith("It moved 25% as far on society as it does when")
    assert firm["conclusion"] == "unchanged" and "as far" not in firm["sentence"]
    roles = report_wave(simulate(frozen, answer), contrast=("C1", "C2"))
    assert not any("as far" in each["sentence"] for each in roles["conclusions"])
