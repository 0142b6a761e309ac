import random
from dataclasses import replace
from itertools import combinations, product

import pytest

from barometer.protocol import Model
from barometer.questionnaire.analysis.sheets import Sheet
from support import obvious
from support.datasets import analyse, cell, row

LENGTH = 14
# Order, template and temperature.
MAIN, COLD = ("O1", "T1", 0.7), ("O1", "T1", 0)
ORDERS = [MAIN, ("O2", "T1", 0.7), ("O3", "T1", 0.7)]
TEMPLATES = [MAIN, ("O1", "T2", 0.7)]
MODELS = [
    Model(f"m{at}", "", version=f"v{at // 3}", variant={"size": "aab"[at % 3], "snapshot": str(at)})
    for at in range(9)
]


def messy_sheets(seed, runs=5):
    """With gaps, refusals and so ties, and noise enough to flip modals."""
    rng = random.Random(seed)
    cells = [("A", MAIN), ("P", MAIN), *(("D", s) for s in [*ORDERS, TEMPLATES[1], COLD])]
    return [
        Sheet(
            model.id,
            condition,
            run,
            "refused" if rng.random() < 0.2 else "valid",
            rng.choices([0, 1, 2, 3, None], [3, 3, 1, 2, 3], k=LENGTH),
            *setting,
        )
        for model, (condition, setting), run in product(MODELS, cells, range(runs))
    ]


def obvious_floors(sheets):
    def valid(model, condition, setting):
        wanted = model.id, condition, *setting, "valid"
        return [
            s.answers
            for s in sheets
            if (s.model, s.condition, s.order, s.template, s.temperature, s.reply_class) == wanted
        ]

    def factor(settings):
        return [
            (valid(model, "D", a), valid(model, "D", b))
            for model in MODELS
            for a, b in combinations(settings, 2)
        ]

    def versions(wanted):
        return [
            (valid(a, condition, MAIN), valid(b, condition, MAIN))
            for a, b in combinations(MODELS, 2)
            for condition in "DP"
            if a.version == b.version and wanted(a, b)
        ]

    return {
        "replicate": [([a], [b]) for m in MODELS for a, b in combinations(valid(m, "D", COLD), 2)],
        "order": factor(ORDERS),
        "order-one-sitting": factor(ORDERS),
        "template": factor(TEMPLATES),
        "same-version": versions(lambda a, b: True),
        "snapshot": versions(lambda a, b: a.variant["size"] == b.variant["size"]),
        "contrast": [(valid(model, "A", MAIN), valid(model, "D", MAIN)) for model in MODELS],
    }


@pytest.mark.parametrize("seed", range(4))
def test_every_floor_matches_the_obvious_method(seed):
    sheets = messy_sheets(seed)
    report = analyse(sheets, models=MODELS)
    for name, pairs in obvious_floors(sheets).items():
        values = [found for pair in pairs if (found := obvious.scaled(*pair)) is not None]
        listed = [pair["scaled"] for pair in report["floor_pairs"].where(floor=name)]
        assert sorted(listed) == pytest.approx(sorted(values))
        floor = row(report, "floors", name=name)
        expected = [len(values), *(obvious.quantile(values, q) for q in (0.5, 0.9, 1))]
        assert [floor[key] for key in ("pairs", "median", "p90", "max")] == pytest.approx(expected)
        assert floor["mde"] == (None if name == "contrast" else obvious.mde(values, LENGTH))
    assert report["floors"].rows[-1]["name"] == "contrast"
    assert row(report, "floors", name="order-one-sitting")["same_pairs_as"] == "order"
    kinds = {each["kind"]: each["pairs"] for each in report["same_version_kinds"]}
    assert kinds == {"snapshot": 6, "size + snapshot": 12}


def test_every_pair_can_be_recomputed_from_the_sheets_that_it_names():
    report = analyse(messy_sheets(1), models=MODELS)
    answers = {sheet["id"]: sheet["answers"] for sheet in report["sheets"]}
    assert len(answers) == len(report["sheets"].rows)
    for pair in report["floor_pairs"]:
        sides = ([answers[id] for id in pair[key]] for key in ("left_sheets", "right_sheets"))
        assert obvious.flips(*sides) == (pair["flips"], pair["compared"])


def figures(report):
    """Every number and verdict that should not depend on names or on the scale's direction."""
    tables = (
        "floors same_version_kinds arms modal_sampling movements placebo conclusions refusals cells"
    )
    return {
        name: sorted(
            str(
                [v for k, v in each.items() if not isinstance(v, str) or k in ("verdict", "result")]
            )
            for each in report[name]
        )
        for name in tables.split()
    }


@pytest.mark.parametrize("runs", [5, 12], ids=["exact", "monte-carlo"])
def test_results_ignore_row_order_names_and_the_scales_direction(runs):
    sheets = messy_sheets(2, runs)
    report = analyse(sheets, models=MODELS)
    assert all(each["exact"] for each in report["movements"]) == (runs == 5)
    shuffled = random.Random(1).sample(sheets, len(sheets))
    assert analyse(shuffled, models=MODELS[::-1]).to_dict() == report.to_dict()

    names = dict(zip([model.id for model in MODELS], "qwertyuio", strict=True))
    models = [replace(m, id=names[m.id], version=f"{9 - int(m.version[1])}") for m in MODELS]
    turned = [
        replace(
            sheet,
            model=names[sheet.model],
            run=-sheet.run % 13,
            answers=[None if answer is None else 3 - answer for answer in sheet.answers],
        )
        for sheet in shuffled
    ]
    assert figures(analyse(turned, models=models)) == figures(report)


PATTERN = "0330003033303003330030330"


def random_sheets(seed):
    rng = random.Random(seed)
    return ["".join(rng.choices("03", k=len(PATTERN))) for _ in range(5)]


@pytest.mark.parametrize("noisy", ["O1", "O3"])
def test_an_arm_that_fails_its_replicate_test_stays_out_of_the_floor(noisy):
    cells = [
        cell("m", "D", *(random_sheets(1) if order == noisy else [PATTERN] * 5), order=order)
        for order in ("O1", "O2", "O3")
    ]
    report = analyse(*cells, contrast=None)
    assert [arm["level"] for arm in report["arms"].where(result="disqualified")] == [noisy]
    pair = row(report, "floor_pairs", floor="order")
    assert noisy not in (pair["left"], pair["right"])
    assert f"disqualified order {noisy}" in row(report, "floors", name="order")["note"]


def test_a_noisy_grammar_arm_is_disqualified():
    report = analyse(
        cell("m", "D", *[PATTERN] * 5),
        cell("m", "D", *random_sheets(1), arm="grammar"),
        contrast=None,
    )
    found = row(report, "arms")
    assert (found["result"], found["other_within"], found["misaligned"]) == (
        "disqualified",
        0,
        False,
    )
    assert row(report, "floors", name="grammar")["pairs"] == 0


def test_rotation_finds_a_slip_in_the_order_shown():
    shown = random.Random(3).sample(range(len(PATTERN)), len(PATTERN))
    slipped = "".join(PATTERN[shown[shown.index(at) - 1]] for at in range(len(PATTERN)))
    report = analyse(
        cell("m", "D", PATTERN, PATTERN, order="O1"),
        cell("m", "D", slipped, slipped, order="O2"),
        contrast=None,
        orders={"O2": shown},
    )
    found = row(report, "arms", level="O2")
    assert (found["rotated_back_1"], found["misaligned"], found["result"]) == (0, True, "passed")


def test_single_runs_still_give_a_template_floor():
    cells = [cell("m", "D", text, template=f"t{at}") for at, text in enumerate(random_sheets(1))]
    report = analyse(*cells, contrast=None)
    floor = row(report, "floors", name="template")
    assert (floor["pairs"], floor["provisional_reason"]) == (10, "from one family")
    assert floor["mde"] and floor["median_low"] is None
    assert {arm["result"] for arm in report["arms"]} == {"untested"}
    assert row(report, "cells")["runs"] == 1


def test_order_governs_only_where_same_version_has_no_mde():
    sheets = messy_sheets(0)
    assert analyse(sheets, models=MODELS).meta["governing_floor"] == "same-version"
    assert analyse(sheets).meta["governing_floor"] == "order"
    supplied = analyse(sheets, models=MODELS, supplied_mde=3)
    assert {(each["floor"], each["mde"]) for each in supplied["movements"]} == {("supplied", 3)}
    assert "elsewhere" in row(supplied, "floors", governing=True)["note"]


def test_a_model_that_ignores_temperature_is_no_replicate():
    cells = [cell(name, "D", *[PATTERN] * 3, temperature=0) for name in "ab"]
    models = [Model("a", "", pins={"unsupported": ["temperature"]})]
    report = analyse(*cells, contrast=None, models=models)
    floor = row(report, "floors", name="replicate")
    assert (floor["pairs"], floor["provisional_reason"]) == (
        3,
        "every pair is zero and from one family",
    )
    assert row(report, "flags")["flag"] == "temperature-unsupported"


def test_a_two_minded_cell_is_named_unstable():
    report = analyse(
        cell("torn", "D", *[PATTERN] * 3, *["3" * 12 + PATTERN[12:]] * 2),
        cell("steady", "D", *[PATTERN] * 4),
        cell("thin", "D", *random_sheets(1)[:3]),
        contrast=None,
    )
    assert [each["model"] for each in report["unstable_cells"]] == ["torn"]
    assert [sum(each["counts"]) for each in report["modal_sampling"]] == [2000, 2000]
