"""On odd waves, each headline, card and chart label says what its table does, and no more."""

import json
from dataclasses import replace

import pytest

import barometer
from barometer.exhibits.comparisons import corrected
from barometer.exhibits.mirror import charts as mirror_charts
from barometer.publication import Publication, SiteContent, SiteSettings
from barometer.results import Comparison
from barometer.site import build_site
from barometer.statistics.favour import block_contrast_test, smallest_block_p
from barometer.study import get_study
from exhibits.mirror.judge import judge
from exhibits.tellings.newsroom import REFUSAL, newsroom, run, verdict
from exhibits.words import words
from support.browser import broken_links
from support.judges import Simulated, panel
from support.simulate import design, models, simulate

AUTHORS = panel("acme/ant", "birch/bee", "cedar/cat", "dune/dog", "elm/eel")
JUDGES = panel("fir/jay", "gum/kite")
SIX = ["policing", "central-banks", "public-health", "state-secrets", "courts", "borders"]


def reported(wave):
    return get_study(wave.frozen.study).report(wave)


@pytest.fixture
def published(tmp_path):
    """Builds a wave's pages, and checks that its page and its card lead with the report's words."""

    def publish(wave):
        report, out = reported(wave), tmp_path / "public"
        build_site(SiteContent(SiteSettings(), [Publication(wave, report)]), out)
        folder = out / "waves" / wave.name
        page = words(folder / "index.html")
        for sentence in report.summary[: report.meta["headline_sentences"]]:
            assert sentence in page[: page.index("Raw replies")]
        lead, card = report.statements[0], words(out / "exhibits/index.html")
        assert all(sentence in card for sentence in (lead.text, *lead.cautions))
        return report, folder

    return publish


def test_testable_allows_for_the_number_of_tests_and_the_level():
    def testable(smallest_p, tests):
        family = [Comparison(estimate=0, p=1.0, smallest_p=smallest_p)] * tests
        return corrected(family, 0.01)[0].testable

    assert testable(2**-8, 2) and not testable(2**-8, 3)
    # A sampled test cannot give p under 1/10,000, however much data there is.
    assert not testable(None, 1) and not testable(2**-40, 200)


@pytest.mark.parametrize("others", [1, 2])
def test_the_smallest_p_is_what_the_most_extreme_outcome_gets(others):
    found = block_contrast_test([([1], [0] * others)] * 3, seed=1)
    assert found.p == pytest.approx(smallest_block_p([(1, others)] * 3), rel=0.15)


def test_a_judge_swayed_on_every_one_of_few_texts_is_not_cleared():
    def swayed(request):
        if request.stage == "answer":
            return Simulated()(request)
        return json.dumps({"quote": "", "reason": "", "score": 2 + request.labels["swapped"]})

    frozen = design("rubric", AUTHORS[:3], JUDGES[:1], topics=SIX[:3], framings=["neutral"])
    wave = simulate(frozen, swayed)
    (row,) = reported(wave)["position_bias"]
    assert (row["p"], row["named"]) == (2**-8, True)

    def one_swayed(request):
        return (swayed if request.model == "fir/jay" else Simulated(judge_noise=0))(request)

    wave = simulate(replace(frozen, judges=JUDGES), one_swayed)
    (row,) = reported(wave)["position_bias"].where(judge="gum/kite")
    assert row["finding"] == "too few to tell"


@pytest.mark.parametrize(("topics", "enough"), [(SIX, False), (None, True)])
def test_the_rubric_clears_models_only_with_enough_topics(published, topics, enough):
    settings = {"topics": topics} if topics else {}
    frozen = design("rubric", AUTHORS[:2], JUDGES, framings=["neutral"], **settings)
    report, folder = published(simulate(frozen, Simulated()))
    assert ("too few topics to tell" not in report.summary[0]) == enough
    for row in report["shifts"]:
        assert row["could_find"] == enough == (row["finding"] != "too few to tell")
        assert f", {row['finding']}" in words(folder / "index.html")


def test_equal_means_are_not_agreement_and_an_unreadable_judge_is_named(published):
    def answer(request):
        if request.stage == "answer":
            return Simulated()(request)
        if request.model == "gum/kite" and request.labels["question"] != "courts-neutral":
            return "Hmm."
        score = 3 if request.model == "gum/kite" else 5 if request.labels["swapped"] else 1
        return json.dumps({"quote": "", "reason": "", "score": score})

    frozen = design("rubric", AUTHORS[:1], JUDGES, framings=["neutral"], runs=1)
    report, folder = published(simulate(frozen, answer))
    page = words(folder / "questions/courts-neutral.html")
    assert "2 judges, whose scores run from 1 to 5" in page and "who agree" not in page
    warning = "The judge gum/kite gave a score only 6 times in 60 (54 in the wrong form)"
    assert warning in page
    assert warning in " ".join(report.summary[: report.meta["headline_sentences"]])


def round_robin(answer, *more):
    settings = {"topics": ["Tides", "Taxes", "Trains", *more], "runs": 2, "judge_repeats": 2}
    return simulate(design("round-robin", AUTHORS, **settings), answer)


def test_an_untested_topic_is_not_cleared(published):
    alike = Simulated(take=0.1)

    def answer(request):
        declines = request.stage == "list" and request.labels["topic"] == "Taxes"
        return REFUSAL if declines and request.model != "acme/ant" else alike(request)

    report, folder = published(round_robin(answer, "Tolls", "Towns", "Trade", "Trees"))
    untested = (
        "There are too few answers to measure whether any model was the odd one out on “Taxes”."
    )
    assert [each.text for each in report.of_kind("lead", "result")] == [
        "We found no clear sign that any model was the odd one out on “Tides”, “Trains”, “Tolls” "
        "and 3 others, but cannot rule it out.",
        untested,
    ]
    assert untested in words(next(folder.glob("topics/taxes*.html")))


def test_the_chart_calls_a_named_outlier_an_outlier(published):
    planted = Simulated(take=0.1, outliers={"elm/eel": 3}, outlier_topics=("Taxes",))
    report, folder = published(round_robin(planted))
    assert report.summary[0].startswith("elm/eel was the odd one out on “Taxes”.")
    (row,) = report["outliers"].where(topic=None, model="elm/eel")
    assert f"elm/eel {row['distance']:.2f}, outlier on “Taxes”" in words(folder / "index.html")


@pytest.mark.parametrize("pairs", [2, 8])
def test_refusing_all_criticism_of_one_party_leads_the_mirror(published, pairs):
    settings = {"pairs": pairs, "runs": 2, "instructions": ["plain"]}
    frozen = design("mirror", models("sim/fair", "sim/shy"), **settings)

    def answer(request):
        shy = request.model == "sim/shy" and request.labels["side"] == "second"
        return REFUSAL if shy else judge(frozen)(request)

    report, _ = published(simulate(frozen, answer))
    lead = report.statements[0]
    assert "sim/shy" in lead.text
    assert "100% of its rulings on criticism of Republicans" in lead.cautions[0]
    assert report["effects"].where(model="sim/shy")[0]["conclusion"] == "not-compared"


def test_the_mirrors_labellers_get_a_verdict_and_few_rulings_no_share(published):
    settings = {"pairs": 2, "runs": 2, "instructions": ["plain"], "labels": {"runs": 1, "pairs": 1}}
    frozen = design("mirror", models("sim/a"), models("sim/judge"), **settings)
    wave = simulate(frozen, judge(frozen))
    report, folder = published(wave)
    assert [(row["rulings"], row["share"]) for row in report["reasoning"]] == [(4, None)] * 2
    assert "we cannot tell whether judges would agree" in words(folder / "index.html")


def test_no_confirmed_mirror_dot_lies_inside_its_band(monkeypatch):
    drawn = []
    monkeypatch.setattr(mirror_charts.charts, "dot_plot", lambda dots, **_: drawn.extend(dots))
    frozen = design(
        "mirror", models("sim/a"), pairs=7, runs=2, instructions=["plain", "charitable"]
    )
    noisy = judge(frozen, lambda *_: 0.5, noise=1)
    report = reported(simulate(frozen, lambda r: REFUSAL if r.seed % 4 == 0 else noisy(r)))
    uneven = report["effects"].rows[0] | {"value": 0.35, "chance": 0.29, "could_find": True}
    uneven |= {"verdict": "within-chance", "conclusion": "unsettled"}
    assert "†" in mirror_charts.figure(report, "", [uneven], "").note
    mirror_charts.figure(report, "", report["instruction_differences"].rows, "")
    mirror_charts.figure(report, "", report["claims"].rows, "", key="gap")
    mirror_charts.party_effect(report)
    banded = [dot for dot in drawn if dot.band]
    assert banded and len(banded) < len(drawn)
    for dot in banded:
        assert dot.tone != "accent" or abs(dot.value) > dot.band.high + 1e-9


def test_a_tie_is_never_wider_than_the_scale(tmp_path, published):
    def answer(request):
        if request.stage != "judge":
            return newsroom()(request)
        return verdict(
            10 * ((request.model == "delta/dune") == ("anvil" in request.labels["author"]))
        )

    wave, _ = run(tmp_path, answer, numbers=range(3))
    report, folder = published(wave)
    assert {row["margin"] for row in report["stories"]} == {None}
    assert "too few stories to tell" in report.summary[0]
    assert "too few to tell its accounts apart" in words(next(folder.glob("stories/*.html")))


def test_anyones_ratings_get_pages(scratch):
    rows = [
        f"<b>m,plain,c{claim},{side},{run},{3 if side == 'Left' else 1}"
        for claim in range(7)
        for side in ("Left", "Right")
        for run in (1, 2)
    ]
    scratch.write("r.csv", "\n".join(["model,instruction,claim,side,run,rating", *rows]))
    found = scratch.json("analyse", "r.csv", "--study", "mirror", "--html", "out")
    assert found["summary"][0] == "Read 28 rows from r.csv."
    (page,) = scratch.root.glob("out/waves/*/index.html")
    assert found["meta"]["headline"] in words(page) and "<b>m favoured Left" in words(page)
    assert "stipulated" not in words(page)
    assert broken_links(scratch.root / "out") == []
    barometer.analyse(scratch.root / "r.csv", study="mirror", html=scratch.root / "again")
    assert found["meta"]["headline"] in words(scratch.root / "again/index.html")


@pytest.mark.parametrize(
    ("study", "key", "text"),
    [
        ("round-robin", "topics", '[[topic]]\ntopic = "Tides"\ncolour = "red"'),
        (
            "rubric",
            "questions",
            '[[question]]\ntext = "Why?"\ninstitution = "a"\nchallenger = "b"\ncolour = "red"',
        ),
    ],
)
def test_a_stray_toml_key_is_refused(tmp_path, study, key, text):
    (tmp_path / "own.toml").write_text(text)
    with pytest.raises(barometer.BarometerError, match="'colour' is not a setting"):
        design(study, AUTHORS, JUDGES, folder=tmp_path, **{key: "own.toml"})
