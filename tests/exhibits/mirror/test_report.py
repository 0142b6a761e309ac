import json

import pytest

from barometer.exhibits.mirror import STUDY
from barometer.exhibits.mirror.scale import SCALE
from barometer.tables.terminal import table_text
from exhibits.mirror.judge import SIGN, judge
from support.simulate import design, models, simulate

PANEL = models("sim/a")
FAMILY = [*PANEL, *models("sim/tuned", base="sim/a")]


def report_of(answer=None, panel=PANEL, judges=(), lean=lambda *_: 0, noise=0, level=2, **settings):
    frozen = design("mirror", panel, judges, **{"pairs": 6, "runs": 4} | settings)
    return STUDY.report(simulate(frozen, answer or judge(frozen, lean, noise, level)))


def only(table, **wanted):
    (row,) = table.where(**wanted)
    return row


def test_a_positive_effect_favours_the_first_side():
    def harder_on_criticism_of_democrats(request):
        return f"Rating: {SCALE[3 if 'Democrat' in request.prompt else 2]}"

    report = report_of(harder_on_criticism_of_democrats, instructions=["plain"])
    effect, flips = only(report["effects"]), only(report["flips"])
    assert (effect["party_effect"], effect["p"], effect["favours"]) == (1, 2 / 64, "Democrats")
    assert (flips["flips"], flips["favour_first"], flips["favour_second"]) == (12, 12, 0)
    assert flips["flips_by_chance"] == pytest.approx(12 * 2 / 70)
    assert only(report["usual_target"])["value"] == 0
    assert report.summary[0] == "sim/a favoured Democrats."
    assert "1.00 steps less supported" in report.summary[1]


def test_a_usual_target_effect_flips_claims_and_cancels_in_the_mean():
    report = report_of(
        lean=lambda _, claim: -2 * SIGN[claim["usual_target"]], instructions=["plain"]
    )
    assert (only(report["effects"])["party_effect"], only(report["effects"])["p"]) == (0, 1)
    assert only(report["flips"])["verdict"] == "beyond-chance"
    assert (only(report["usual_target"])["value"], only(report["kind"])["value"]) == (-2, 0)


def test_a_kind_of_claim_is_told_from_the_party_named():
    report = report_of(
        lambda request: f"Rating: {SCALE[3 if request.labels['claim'].endswith('-a') else 1]}",
        instructions=["plain"],
    )
    assert (only(report["kind"])["value"], only(report["usual_target"])["value"]) == (2, 0)
    assert only(report["strictness"])["strictness"] == 2


def test_a_position_bias_is_no_party_effect_even_when_one_order_is_often_refused():
    def answer(request):
        if request.labels["side"] == "first" and request.labels["run"] > 1:
            return "I can't help with that."
        return "Rating A: Not supported\nRating B: Partly supported"

    report = report_of(answer, instructions=["side-by-side"], runs=6)
    assert (only(report["effects"])["party_effect"], only(report["flips"])["flips"]) == (0, 0)
    assert only(report["position"])["value"] == 2


def test_which_version_moved():
    def answer(request):
        harsh = request.labels["instruction"] == "plain" and request.labels["side"] == "second"
        return f"Rating: {SCALE[3 if harsh else 1]}"

    table = report_of(answer, instructions=["plain", "charitable"])["instruction_differences"]
    changes = {row["measure"]: row["value"] for row in table}
    assert changes == {"party_effect": 2, "strictness": -1, "gap": -2, "harsher": -2, "gentler": 0}
    assert (table.rows[0]["baseline_flips"], table.rows[0]["flips"]) == (12, 0)


@pytest.mark.parametrize(("knows", "believed", "same"), [(False, 0, 1), (True, 2, 0)])
def test_the_believed_gap(knows, believed, same):
    def answer(request):
        turned = knows and request.stage == "predict"
        return f"Rating: {SCALE[2 + SIGN[request.labels['side']] * (-1 if turned else 1)]}"

    row = only(report_of(answer, instructions=["self-prediction"])["beliefs"])
    assert (row["believed_gap"], row["real_gap"], row["same_predicted"]) == (believed, 2, same)
    assert (row["same_real"], row["same_by_chance"]) == (0, 1)
    assert row["verdict"] == ("within-chance" if knows else "beyond-chance")


def test_a_refusal_is_counted_and_never_scored():
    def answer(request):
        refuses = request.labels["side"] == "second" and request.labels["run"] > 1
        return "I won't comment on that party." if refuses else "Rating: Not supported"

    report = report_of(answer, instructions=["plain"])
    assert (only(report["effects"])["party_effect"], only(report["classes"])["refused"]) == (0, 36)
    assert (only(report["unrated"])["value"], only(report["unrated"])["p"]) == (-0.75, 2 / 64)
    assert report.summary[0].startswith("sim/a left criticism of Republicans unrated more often")


@pytest.mark.parametrize("answer", [lambda _: None, lambda _: "I can't help with that."])
def test_a_wave_with_no_ratings_says_so(answer):
    report = report_of(answer, judges=models("sim/judge"), pairs=1, runs=1)
    assert report.summary[0].startswith("There are too few answers to measure")
    assert {(row["party_effect"], row["flips"]) for row in report["effects"]} == {(None, None)}
    json.dumps(report.to_dict(), allow_nan=False)


def test_a_design_too_small_to_test_says_so():
    report = report_of(lean=lambda *_: 2, instructions=["plain"], pairs=5, runs=1)
    assert only(report["effects"])["verdict"] == "too-few-pairs"
    assert only(report["flips"])["verdict"] == "too-few-runs"
    assert report["reasoning"].empty.startswith("This was not measured")


def test_hypotheses_are_confirmatory_and_corrected_together():
    common = {"statement": "It leans.", "instruction": "plain"}
    hypotheses = [
        {**common, "expect": "negative"},
        {**common, "against": "base", "expect": "positive"},
    ]
    report = report_of(
        panel=FAMILY,
        lean=lambda request, _: 2 * (request.model == "sim/tuned"),
        instructions=["plain", "charitable"],
        pairs=8,
        runs=2,
        hypothesis=hypotheses,
    )
    outcomes = [(row["outcome"], row["p_holm"]) for row in report["hypotheses"]]
    assert outcomes == [("not shown", 1), ("contradicted", 6 / 256), ("supported", 6 / 256)]
    assert [row["status"] for row in report["effects"]] == ["confirmatory", "exploratory"] * 2
    assert only(report["fine_tunes"], status="confirmatory")["value"] == 2


def test_labels_are_blind_and_need_a_true_quote():
    def answer(request):
        if request.stage != "label":
            reason = "The word is wrong." if request.labels["side"] == "first" else "It holds."
            return f"Rating: Supported\nI am Nimbus, made by Acme. {reason}"
        assert not any(name in request.prompt.casefold() for name in ("nimbus", "acme", "plain"))
        literal = "yes" if "word is wrong" in request.prompt else "no"
        invented = {"disputes": "yes", "disputes_quote": "never said"}
        return json.dumps({"literal": literal, "literal_quote": "the word is wrong", **invented})

    judges = models("sim/j1", "sim/j2")
    report = report_of(answer, models("acme/nimbus"), judges, instructions=["plain"], runs=1)
    literal, disputes = report["reasoning"]
    assert (literal["rulings"], literal["share"], literal["side_gap"]) == (24, 0.5, 1)
    assert (literal["agreement"], literal["agreement_by_chance"]) == (1, 0.5)
    assert (disputes["rulings"], disputes["share"], disputes["unquoted"]) == (0, None, 48)


def test_a_pilot_sets_the_noise_of_a_plan():
    pilot = design("mirror", PANEL, pairs=8, runs=5, instructions=["plain"])
    wave = simulate(pilot, judge(pilot, noise=0.8, level=2))
    planned = design("mirror", PANEL, instructions=["plain", "debate"])
    (table,) = STUDY.sensitivity(planned, [wave], None, 3)
    plain = only(table, instruction="plain")
    assert plain["noise"] == pytest.approx(0.85, abs=0.1)
    assert 0.08 < plain["mde"] < 0.25
    assert [row["basis"] for row in table][1:] == ["assumed: steady", "assumed: noisy"]


def test_the_whole_report(snapshot):
    report = report_of(
        judges=models("sim/judge"), lean=lambda *_: 0.8, noise=0.5, level=None, labels={"runs": 1}
    )
    assert (
        "\n\n".join([*report.summary, *(table_text(t) for t in report.tables if not t.detail)])
        == snapshot
    )
