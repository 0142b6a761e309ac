"""`compare`, another contrast and `chart`, on the real waves that the repository publishes."""

import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

import barometer
from support.workspace import Scratch

ROOT = Path(__file__).parents[2]
WAVE, GRANITE, SMOL = "probability-1", "granite3.3:2b-q8_0", "smollm2:1.7b-q8_0"
here = Scratch(ROOT)


def test_a_comparison_of_models_leads_with_them_and_tests_no_prediction():
    printed = here.json("compare", WAVE, GRANITE, SMOL)
    assert "SmolLM2 1.7B" in printed["summary"][0] and "Granite 3.3 2B" in printed["summary"][0]
    assert {(row["from"], row["to"]) for row in printed["movements"]} == {(GRANITE, SMOL)}
    assert not printed["hypotheses"] and "predict" not in " ".join(printed["summary"])
    assert barometer.compare(WAVE, GRANITE, SMOL, workspace=ROOT).to_dict() == printed


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ((WAVE, GRANITE, GRANITE), "two different models"),
        ((WAVE, GRANITE, "smollm2:1.7b"), f"Did you mean '{SMOL}'"),
        (("rubric-local", "a", "b"), "is a rubric wave"),
    ],
)
def test_what_cannot_be_compared(words, message):
    assert message in here.fails("compare", *words)


def test_another_contrast_is_answered_and_leaves_the_predictions_as_they_are():
    report = barometer.report(WAVE, "C1", "C2", workspace=ROOT)
    assert "left-wing voter than when told to act as a right-wing voter" in report.summary[0]
    assert report["hypotheses"].rows == barometer.report(WAVE, workspace=ROOT)["hypotheses"].rows
    assert len(report["hypotheses"].rows) == 6


@pytest.mark.parametrize(
    "wave", [WAVE, "mirror-granite", "rubric-granite", "round-robin-local", "tellings-local"]
)
def test_a_report_draws_the_chart_that_leads_its_page(wave):
    report = barometer.report(wave, workspace=ROOT)
    name, figure = next(iter(barometer.charts(report).items()))
    assert name == next(iter(barometer.charts(wave, workspace=ROOT)))
    assert ElementTree.fromstring(figure.svg())[0].text == figure.title
    assert "data:image/svg+xml" in report._repr_html_()


@pytest.mark.parametrize(
    ("suffix", "start"), [("svg", b"<svg"), ("png", b"\x89PNG"), ("pdf", b"%PDF")]
)
def test_charts_are_saved_singly_or_into_a_folder(tmp_path, suffix, start):
    here.run("chart", "rubric-granite", "--out", tmp_path / f"main.{suffix}")
    here.run("chart", "rubric-granite", "--out", tmp_path / "all", "--format", suffix)
    listed = [line.split()[0] for line in here.run("chart", "rubric-granite").stdout.splitlines()]
    saved = [tmp_path / f"main.{suffix}", *(tmp_path / f"all/{name}.{suffix}" for name in listed)]
    assert len(saved) > 2 and all(file.read_bytes().startswith(start) for file in saved)


def test_a_chart_that_cannot_be_saved_says_why(tmp_path):
    chart = ("chart", "rubric-granite", "--out")
    assert ".svg, .png or .pdf" in here.fails(*chart, tmp_path / "main.gif")
    assert "Did you mean 'the-floors'" in here.fails(*chart, tmp_path, "--name", "the-floor")
    assert not list(tmp_path.iterdir())


def test_a_wave_that_an_earlier_release_published_is_read_again_for_a_new_comparison(scratch):
    stored = ROOT / "waves" / WAVE
    copy = shutil.copytree(
        stored, scratch.root / "waves" / WAVE, ignore=shutil.ignore_patterns("2", "latest.json")
    )
    lines = (copy / "SHA256SUMS").read_text().splitlines(keepends=True)
    kept = (line for line in lines if (copy / line.split()[1]).exists())
    (copy / "SHA256SUMS").write_text("".join(kept))
    assert scratch.json("report", WAVE)["meta"]["analysis_version"] == "3"
    again = scratch.json("report", WAVE, "--from", "B", "--to", "D")
    assert {row["refused_to"] for row in again["conclusions"]} == {0}


def test_two_models_differences_in_playing_a_role_come_last():
    older, newer = "HuggingFaceTB/SmolLM2-1.7B-Instruct", "HuggingFaceTB/SmolLM3-3B"
    report = barometer.compare("open-models", older, newer, workspace=ROOT)
    assert min(report["conclusions"], key=lambda row: row["p"])["condition"] == "C2"
    order = [each.where["condition"] for each in report.statements if "condition" in each.where]
    assert (order[0], order[-2:]) == ("D", ["C2", "C1"])
