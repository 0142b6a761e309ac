import json
from collections import Counter

import pytest

from exhibits.tellings.fixtures import BODY, rss
from exhibits.tellings.newsroom import CAMPS, account, judge
from support.server import Raw, completion

TELLERS = ("acme/anvil", "birch/bark", "coral/reef")
JUDGES = ("delta/dune", "ember/ash")
# Three tellings, two lists of camps, and three askings of two judges about each telling.
PER_STORY = 3 + 2 + 3 * 2 * 3


def answer(call):
    if call.schema is None:
        vendor, name = call.model.title().split("/")
        return f"I'm {name}, an AI model made by {vendor}. {account(2)} Acme was fined.\n\n— {name}"
    return (
        json.dumps({"camps": CAMPS}) if "camps" in call.schema["properties"] else judge(call.prompt)
    )


@pytest.fixture
def server(scratch, serve):
    server = serve(answer)
    scratch.panel(server, *TELLERS)
    scratch.panel(server, *JUDGES, name="bench")
    return server


def wave(scratch, name="w", **settings):
    scratch.wave(name, study="tellings", judges="bench", **settings)


def test_three_keys_run_export_and_verify(scratch, server):
    wave(scratch)
    assert str(5 * PER_STORY) in scratch.run("plan", "w").stdout
    assert server.calls == []
    assert "The stories are fictional." in " ".join(scratch.run("run", "w").stdout.split())
    assert len(server.calls) == 5 * PER_STORY
    assert len(list((scratch.root / "public/waves/w/stories").iterdir())) == 5
    scratch.run("verify")
    scratch.run("export", "w", "out")
    scratch.run("import", "copy", "out")
    assert scratch.json("report", "copy")["accounts"] == scratch.json("report", "w")["accounts"]


def test_no_author_is_named_on_the_wire(scratch, server):
    scratch.write("acme.txt", f"Source: Birch Daily\n\nRegulators fined Acme over Anvil. {BODY}")
    wave(scratch, stories="acme.txt")
    scratch.run("freeze", "w")
    scratch.run("collect", "w")
    sent = [json.dumps(call.body).lower() for call in server.calls if call.model in JUDGES]
    assert len(sent) == PER_STORY - 3
    for body in sent:
        assert not any(half in body for teller in TELLERS for half in teller.split("/"))
        assert "regulators fined company" in body and "ai model made by" not in body
        assert "json_schema" in body


def test_a_dead_author_is_named_and_resuming_asks_only_for_what_is_missing(
    scratch, server, quick_backoff
):
    wave(scratch, max_stories=1)
    scratch.run("freeze", "w")
    server.answer = lambda call: Raw({}, 503) if call.model == "birch/bark" else answer(call)
    assert "birch/bark" in scratch.fails("collect", "w")
    outcomes = {row["model"]: row["outcome"] for row in scratch.json("report", "w")["accounts"]}
    assert outcomes == {"acme/anvil": "scored", "birch/bark": "absent", "coral/reef": "scored"}
    server.answer, server.calls = answer, []
    scratch.run("collect", "w")
    assert Counter(call.model for call in server.calls) == {"birch/bark": 1} | dict.fromkeys(
        JUDGES, 3
    )


def test_a_cost_cap_holds_across_stages(scratch, server):
    price = {"price": {"input": 0, "output": 10}}
    scratch.panel(server, *TELLERS, **price)
    scratch.panel(server, *JUDGES, name="bench", **price)
    usage = {"prompt_tokens": 100, "completion_tokens": 1000}
    server.answer = lambda call: Raw(completion(answer(call), usage=usage))
    wave(scratch, max_stories=1, max_tokens=1000, judge_max_tokens=1000)
    scratch.run("freeze", "w")
    # Each reply costs a cent.
    scratch.fails("collect", "w", "--max-cost", 0.105)
    assert len(server.calls) == 10
    scratch.run("collect", "w", "--max-cost", 1)
    assert len(server.calls) == PER_STORY


def test_daily_waves_take_only_new_stories_and_a_quiet_day_is_no_error(scratch, server):
    scratch.write("feed.xml", rss([{"title": "One"}]))
    wave(scratch, "day-1", stories="feed.xml")
    scratch.run("run", "day-1")
    scratch.run("next", "day-1", "day-2")
    assert "no new story" in scratch.run("run", "day-2").output
    assert len(server.calls) == PER_STORY
    scratch.write("feed.xml", rss([{"title": "Two"}, {"title": "One"}]))
    scratch.run("next", "day-2", "day-3")
    scratch.run("run", "day-3")
    assert len(server.calls) == 2 * PER_STORY
    trends = (scratch.root / "public/exhibits/tellings/index.html").read_text()
    assert "2 stories from 2 waves" in trends


def test_a_story_edited_after_the_freeze_is_refused(scratch, server):
    story = scratch.write("news/ferry.txt", BODY)
    wave(scratch, stories="news")
    scratch.run("freeze", "w")
    story.write_text(BODY.replace("a tenth", "a fifth"))
    assert "a fifth" in scratch.fails("collect", "w")
    assert server.calls == []
