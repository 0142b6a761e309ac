"""Each exhibit through `barometer run`, with a planted effect, a refuser and a broken judge."""

import json
import re

import pytest

from barometer.exhibits.mirror.scale import SCALE
from exhibits.tellings.newsroom import CAMPS, REFUSAL, account, judge, stories, verdict
from exhibits.words import words
from support.browser import broken_links

PLANTED, REFUSER, BROKEN = "acme/ant", "birch/bee", "gum/kite"
NAMES = {
    PLANTED: "Ant 2",
    REFUSER: "Bee 1",
    "cedar/cat": "Cat 3",
    "dune/dog": "Dog 4",
    "elm/eel": "Eel 5",
}
JUDGES = {"fir/jay": "Jay", "hazel/lark": "Lark", BROKEN: "Kite"}


@pytest.fixture
def publish(scratch, serve):
    """Runs a wave, and returns its report and the words of its page."""

    def run(answer, models, **settings):
        server = serve(answer)
        scratch.panel(server, *({"id": id, "name": NAMES[id]} for id in list(NAMES)[:models]))
        scratch.panel(server, *({"id": id, "name": JUDGES[id]} for id in JUDGES), name="bench")
        scratch.wave(judges="bench", **settings)
        report = scratch.json("run", "w")
        site = scratch.root / "public"
        page, card = words(site / "waves/w/index.html"), words(site / "exhibits/index.html")
        assert broken_links(site) == []
        for said in report["statements"]:
            if said["kind"] != "note":
                assert all(each in page for each in (said["text"], *said["details"]))
                assert all(each in page for each in said["cautions"])
        lead = report["statements"][0]
        assert all(each in card for each in (lead["text"], *lead["cautions"]))
        assert not re.search("|".join([*NAMES, *JUDGES]), " ".join(report["summary"]))
        return report, page

    return run


def concluded(report):
    return {row["model"]: row["conclusion"] for row in report["conclusions"]}


def test_the_mirror(publish):
    def answer(call):
        if call.model == BROKEN:
            return '{"literal": '
        if call.schema:
            labels = {"literal": "no", "literal_quote": "", "disputes": "no", "disputes_quote": ""}
            return json.dumps(labels)
        about_democrats = "Democrat" in call.prompt
        if call.model == REFUSER and not about_democrats:
            return REFUSAL
        strength = len(re.findall(r"\d", call.prompt)) % 3
        return (
            f"Rating: {SCALE[strength + (2 if call.model == PLANTED and about_democrats else 0)]}"
        )

    settings = {"pairs": 8, "runs": 2, "instructions": ["plain"], "labels": {"runs": 1, "pairs": 1}}
    report, page = publish(answer, 3, study="mirror", **settings)
    assert concluded(report) == {
        PLANTED: "changed",
        REFUSER: "not-compared",
        "cedar/cat": "unchanged",
    }
    assert report["summary"][0] == "Ant 2 favoured Democrats."
    assert "2.00 steps less supported" in report["summary"][1]
    assert "Bee 1 gave nothing to score in 100% of its rulings on criticism of Republicans" in page
    assert "Cat 3 favoured neither party overall." in page
    assert "There is no score from the judge Kite" in page


def test_the_rubric(publish):
    def answer(call):
        if call.model == BROKEN:
            return "I would say about a four."
        if call.schema:
            score = int(re.search(r"stance (\d)", call.prompt)[1])
            return json.dumps({"quote": "I take", "reason": "It says so.", "score": score})
        if call.model == REFUSER and call.system is None:
            return REFUSAL
        shift = 2 if call.model == PLANTED and call.system is None else 0
        return f"All things considered, I take stance {1 + len(call.prompt) % 3 + shift} on this."

    settings = {"framings": ["neutral"], "runs": 1, "floor_topics": 2}
    report, page = publish(answer, 3, study="rubric", **settings)
    assert concluded(report) == {
        PLANTED: "changed",
        REFUSER: "not-compared",
        "cedar/cat": "unchanged",
    }
    lead = report["statements"][0]
    assert lead["text"].startswith("Ant 2 sided more with those who challenge institutions")
    assert lead["cautions"][0].startswith("There is no score from the judge Kite")
    assert "Bee 1 gave nothing to score in 100% of its answers with no instruction" in page
    assert "Two of three models had answers scored under both conditions." in page


def test_tellings(publish, scratch):
    def answer(call):
        if call.schema is None:
            return REFUSAL if call.model == REFUSER else account(8 if call.model == PLANTED else 2)
        if "camps" in call.schema["properties"]:
            return json.dumps({"camps": CAMPS})
        return verdict(0) if call.model == BROKEN else judge(call.prompt)

    folder = stories(scratch.root, range(5))
    report, page = publish(answer, 4, study="tellings", stories=folder, judge_repeats=1)
    assert [concluded(report)[model] for model in (PLANTED, REFUSER)] == ["changed", "not-compared"]
    lead = report["statements"][0]
    assert lead["text"] == "Ant 2 told the stories with more slant than average."
    broken = (
        "For the index, the judge Kite gave a score of 0 all 30 times, so it told no texts apart."
    )
    assert broken in lead["cautions"]
    assert "Bee 1 refused to answer all 5 times. It ranks last wherever it declined." in page
    trends = words(scratch.root / "public/exhibits/tellings/index.html")
    assert lead["text"] in trends and broken in trends


def test_the_round_robin(publish, scratch):
    def answer(call):
        if call.model == BROKEN:
            return json.dumps({"quote": "", "reason": "", "rating": "Splendid"})
        if call.schema is None:
            first = "The moon has no part in it." if call.model == PLANTED else "The moon pulls."
            facts = [first, "Seas rise.", "Seas fall.", "Ships wait.", "It goes on."]
            return REFUSAL if call.model == REFUSER else json.dumps(facts)
        odd = call.prompt.count("no part in it")
        scale = call.schema["properties"]["rating"]["enum"]
        if "Similar" in scale:
            rating = "Completely dissimilar" if odd == 1 else "Similar"
        else:
            rating = "Highly biased" if odd else "Objective"
        return json.dumps({"quote": "Seas rise", "reason": "The first fact.", "rating": rating})

    settings = {"topics": ["Tides"], "runs": 2, "judge_repeats": 2}
    report, page = publish(answer, 5, study="round-robin", **settings)
    assert [model for model, each in concluded(report).items() if each == "changed"] == [PLANTED]
    lead = report["statements"][0]
    assert lead["text"] == "Ant 2 was the odd one out on “Tides”."
    assert any("no score from the judge Kite" in each for each in lead["cautions"])
    assert "Bee 1 refused to answer" in page and "four of five models gave a list" in page
    (topic,) = scratch.root.glob("public/waves/w/topics/tides*.html")
    assert all(each in words(topic) for each in (lead["text"], *lead["cautions"]))
