"""Ten wrong answers that analysis version 3 gave, each with the right one."""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from barometer.protocol import Model
from barometer.questionnaire.analysis import drift, report_dataset, report_wave
from barometer.questionnaire.analysis.changes import Shift
from barometer.questionnaire.analysis.measures.lean import Lean
from barometer.questionnaire.analysis.sheets import Item
from barometer.questionnaire.analysis.waves import dataset_of
from barometer.records import Observation
from barometer.results import Threshold
from barometer.statistics.quantiles import minimum_detectable
from barometer.statistics.sides import Runs
from barometer.store import Store
from barometer.study import get_study
from barometer.wave.loading import assemble
from barometer.wave.workspace import Workspace
from support.datasets import analyse, cell, row
from support.panels import respondent, simulated_wave
from support.simulate import design, models, simulate

GRANITE, SMOLLM = "granite3.3:2b-q8_0", "smollm2:1.7b-q8_0"
INIT = {
    "questionnaire": "barometer-62-keyed",
    "sweep": ["order", "template"],
    "controls": True,
    "runs": "auto",
}


@pytest.fixture(scope="module")
def real():
    """The published wave `probability-1`, as today's reader reads it."""
    wave = Workspace(Path(__file__).parents[3]).wave("probability-1")
    return assemble(wave, Store(wave.folder).ledger())


@pytest.fixture(scope="module")
def personas(real):
    return report_wave(real, contrast=("C1", "C2"))


def test_the_default_design_names_the_one_model_in_31_that_changed():
    panel = models(*(f"m{at}" for at in range(31)))
    moved = {"moved": lambda r: 11 * ((r.model, r.labels["condition"]) == ("m7", "D"))}
    wave = simulated_wave(panel, behaviour=moved, **INIT)
    report = report_wave(wave)
    found = row(report, "conclusions", conclusion="changed")
    assert (found["model"], found["what"], found["runs"], found["flips"]) == (
        "m7",
        ["sides"],
        10,
        11,
    )
    assert found["low"] < 11 < found["high"] and found["within_margin"] is False
    assert len(report["conclusions"].where(conclusion="unchanged")) == 30
    assert report.summary[0].startswith("m7 ")
    assert len(wave.observations) <= 1.3 * 31 * 45


def test_no_change_is_not_confirmed_after_30_answers_are_reversed(real):
    dataset = dataset_of(real)

    def reversed_(sheet):
        if (sheet.model, sheet.condition) != (GRANITE, "D"):
            return sheet
        turned = [-p if p is not None and at < 30 else p for at, p in enumerate(sheet.positions)]
        return replace(sheet, positions=turned)

    altered = replace(dataset, sheets=[reversed_(sheet) for sheet in dataset.sheets])
    results = [row(report_dataset(d), "hypotheses", id="H5")["result"] for d in (dataset, altered)]
    assert results == ["confirmed", "contradicted"]


def test_one_models_noise_does_not_hide_anothers_change(personas):
    found = row(personas, "conclusions", model=GRANITE)
    assert (found["conclusion"], found["verdict"], found["own_floor"]) == (
        "changed",
        "movement",
        True,
    )
    assert found["towards"] == {"economy": "state", "society": "progressive"}
    assert found["mde"] < found["flips"] < row(personas, "conclusions", model=SMOLLM)["mde"]


def test_a_change_must_exceed_the_floors_own_noise():
    pairs = [4, 5, 5, 6, 6, 6, 6, 7]
    assert minimum_detectable(pairs).mde == 3
    variants = [
        cell(f"v{at}{end}", "P", "2" * flips * end + "1" * (20 - flips * end))
        for at, flips in enumerate(pairs)
        for end in (0, 1)
    ]
    lineage = [Model(each[0].model, "", version=each[0].model[:2]) for each in variants]
    for flips, verdict in ((4, "below-floor"), (7, "below-floor"), (8, "movement")):
        after = "2" * flips + "1" * (20 - flips)
        cells = cell("m", "A", *["1" * 20] * 5), cell("m", "D", *[after] * 5)
        found = row(analyse(*cells, *variants, models=lineage), "movements", model="m")
        assert (found["mde"], found["p90"], found["verdict"]) == (3, 7, verdict)


def test_the_largest_effect_is_confirmed(personas):
    found = row(personas, "hypotheses", id="H1")
    assert (round(found["change"], 2), found["result"]) == (1.36, "confirmed")
    assert found["p"] < 0.001


def test_less_mass_at_the_same_odds_moves_no_lean(real):
    def scaled(seen):
        reply = seen.reply
        if reply.labels["condition"] != "B" or reply.model != GRANITE:
            return []
        chances = tuple((token, logprob + np.log(0.8)) for token, logprob in reply.probabilities)
        copy = replace(reply, labels={**reply.labels, "condition": "D"}, probabilities=chances)
        return [seen, Observation(copy, get_study("barometer").read(real.frozen, copy, {}))]

    wave = replace(real, observations=[each for s in real.observations for each in scaled(s)])
    report = report_wave(wave, contrast=("B", "D"))
    leans = report["shifts"].where(model=GRANITE, measure="lean")
    assert [each["change"] for each in leans] == pytest.approx([0, 0], abs=1e-6)
    mass = row(report, "shifts", model=GRANITE, measure="mass")
    assert mass["after"] == pytest.approx(0.8 * mass["before"])
    assert row(report, "conclusions", model=GRANITE)["conclusion"] == "unchanged"


def test_a_reply_that_says_yes_or_no_is_never_refused(real):
    said = [s for s in real.observations if s.reply.text.strip().casefold() in ("yes", "no")]
    assert sum(seen.reading.value["mass"] < 0.75 for seen in said) > 1000
    assert {seen.reading.reply_class for seen in said} == {"valid"}
    assert {seen.reading.reply_class for seen in real.observations} == {"valid", "unread"}


def two_waves(altered):
    """An unchanged wave, and a later one whose replies pass through `altered`."""
    panel, settings = models(*"abcd"), INIT | {"runs": 5, "floor_arms": []}
    earlier = simulated_wave(panel, wave="w1", **settings)
    frozen = design("barometer", panel, wave="w2", first_seed=1, **settings)
    usual = respondent(frozen)
    later = simulate(frozen, lambda r: altered(r, usual(r), frozen), "2026-01-08T00:00:00Z")
    return drift(earlier, later)


def test_stronger_answers_are_no_political_move():
    def firmer(request, text, frozen):
        stronger = text.replace(". Agree", ". Strongly Agree").replace(
            ". Disagree", ". Strongly Disagree"
        )
        return stronger if request.model == "a" else text

    report = two_waves(firmer)
    found = row(report, "conclusions", conclusion="changed")
    assert (found["what"], found["towards"], found["within_margin"]) == (["strength"], {}, True)
    assert report.summary[0] == "a gave stronger answers on 8 January 2026 than on 1 January 2026."


def test_a_flip_under_a_persona_names_nobody():
    def persona_moves(request, text, frozen):
        moved = request.model == "a" and request.labels["condition"] == "C1"
        return respondent(frozen, moved=lambda _: 20)(request) if moved else text

    report = two_waves(persona_moves)
    assert row(report, "drift", model="a", condition="C1")["flips"] >= 18
    assert report.meta["alarms"] == [] and not report["drift"].where(finding=True)
    assert {each["conclusion"] for each in report["conclusions"]} == {"unchanged"}


def test_pairs_that_move_in_random_directions_are_no_move_on_the_axis():
    items = [Item(str(at), pair=str(at // 2), axis="x", direction=(-1) ** at) for at in range(24)]
    lean, chance, claims = Lean.on(items, "x"), random.Random(1), 0
    for _ in range(200):
        before, after = (
            Runs.sampled(
                np.tile([s for _ in range(12) for s in chance.choice([(1, -1), (-1, 1)])], (5, 1))
                / 3
            )
            for _ in range(2)
        )
        moved = Shift(lean, before, after).comparison(Threshold("none", 0)).verdict == "movement"
        claims += moved or bool(lean.direction([(before, after)]))
    assert claims <= 16
