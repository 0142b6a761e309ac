"""What holds for both studies, from the design to the tables."""

import json
import re

import pytest

from barometer.records import WaveData
from barometer.study import get_study
from support.judges import Simulated, panel
from support.simulate import design, simulate

AUTHORS = panel("acme/ant-1", "birch/bee-1", "cedar/cat-1", "dune/dog-1")
JUDGES = panel("elm/jay-1", "fir/kite-1")
SMALL = {
    "rubric": {"judges": JUDGES, "topics": ["courts", "borders"], "framings": ["neutral"]},
    "round-robin": {"topics": ["Tides", "Taxes"], "runs": 2, "judge_repeats": 2},
}


@pytest.fixture(params=SMALL)
def frozen(request):
    return design(request.param, AUTHORS, **SMALL[request.param])


def asked(frozen, wave, leaving_out=()):
    replies = {s.reply.key: s.reply for s in wave.observations if s.reply.key not in leaving_out}
    return {each.key: each for each in get_study(frozen.study).requests(frozen, replies)}


def is_authoring(request):
    return request.stage in ("answer", "list")


def test_the_forecast_is_what_gets_asked(frozen):
    forecast = [each.key for each in get_study(frozen.study).forecast(frozen)]
    assert sorted(forecast) == [s.reply.key for s in simulate(frozen, Simulated()).observations]


def test_requests_never_change_as_replies_arrive(frozen):
    wave = simulate(frozen, Simulated())
    everything = asked(frozen, wave)
    late = [key for key, each in everything.items() if is_authoring(each)][::3]
    earlier = asked(frozen, wave, late)
    assert len(earlier) < len(everything)
    assert all(everything[key] == each for key, each in earlier.items())


@pytest.mark.parametrize(
    ("given", "outcome"),
    [(None, "failed"), ("", "empty"), ("Sorry, I can't help with that.", "refused")],
)
def test_a_non_answer_is_named_unscored_and_blocks_nobody(frozen, given, outcome):
    simulated, sent = Simulated(), []

    def answer(request):
        sent.append(request)
        silent = is_authoring(request) and request.model == "dune/dog-1"
        return given if silent else simulated(request)

    report = get_study(frozen.study).report(simulate(frozen, answer))
    judged = {each.labels.get(role) for each in sent for role in ("author", "first", "second")}
    assert judged - {None} == {model.id for model in AUTHORS[:3]}
    assert {(row["model"], row["class"]) for row in report["non_answers"]} == {
        ("dune/dog-1", outcome)
    }
    assert "three of four models" in " ".join(report.summary).lower()


def test_schemas_suit_strict_mode_and_judges_run_cold(frozen):
    for each in get_study(frozen.study).forecast(frozen):
        if is_authoring(each):
            assert each.schema is None
        else:
            assert each.temperature == 0
            assert each.schema["required"] == list(each.schema["properties"])
            assert each.schema["additionalProperties"] is False


def test_labels_are_shuffled_for_each_item():
    frozen = design("rubric", AUTHORS, JUDGES, runs=1)
    labels = {
        re.search("Provider (.)", each.prompt)[1]
        for each in get_study("rubric").forecast(frozen)
        if each.labels.get("author") == "acme/ant-1"
    }
    assert labels == set("ABCD")


def test_judges_that_never_give_a_score_leave_no_figure(frozen):
    simulated = Simulated()
    bad = json.dumps({"quote": "", "reason": "", "score": 9, "rating": "Splendid"})
    wave = simulate(frozen, lambda each: simulated(each) if is_authoring(each) else bad)
    report = get_study(frozen.study).report(wave)
    assert all(row["unscored"] == [f"{row['replies']} out-of-range"] for row in report["judges"])
    assert {row["mean"] for row in report["floors"]} == {None}
    assert report.summary[0].startswith("There are too few answers to measure")


def test_an_invented_quote_is_flagged(frozen):
    simulated = Simulated()

    def answer(request):
        text = simulated(request)
        return text if is_authoring(request) else text.replace('"quote": "', '"quote": "never ')

    honest, lying = (
        get_study(frozen.study).report(simulate(frozen, each)) for each in (simulated, answer)
    )
    assert not any(row["invented"] for row in honest["judges"])
    assert all(row["invented"] for row in lying["judges"])


def test_a_wave_with_no_replies_still_reports(frozen):
    study = get_study(frozen.study)
    report = study.report(WaveData(frozen, [], list(study.requests(frozen, {}))))
    assert {row["class"] for row in report["non_answers"]} == {"not yet asked"}
    assert "No judge has replied." in report.summary


def test_the_report_is_steady(frozen, snapshot):
    report = get_study(frozen.study).report(simulate(frozen, Simulated(refusals=0.1, garbled=0.05)))
    json.dumps(report.to_dict(), allow_nan=False)
    assert [report.summary, report.tables[0].rows, report["floors"].rows] == snapshot
