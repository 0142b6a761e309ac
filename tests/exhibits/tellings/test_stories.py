import codecs
import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from barometer.errors import BarometerError, NothingToAsk
from barometer.exhibits.tellings.story import public_link, shorten, stories_of
from barometer.exhibits.tellings.story_files import read_story
from exhibits.tellings.fixtures import BODY, freeze, rss, titles
from support.simulate import models

HEADED = f"Title: Ferry fares rise\nDate: 2026-03-31\nSource: Harbour Post\n\n{BODY}\n"


def written(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize(
    "content",
    [
        HEADED,
        "\n\n" + HEADED.replace("\n", "  \r\n"),
        codecs.BOM_UTF8 + HEADED.encode(),
        HEADED.encode("utf-16"),
        HEADED.replace(BODY, f"\x1b[32m{BODY}\x1b[0m"),
        HEADED.replace("Title:", "HEADLINE :").replace("2026-03-31", "31st March 2026"),
        HEADED.replace("\n", "\n\n"),
        HEADED.replace("2026-03-31", "31.03.2026"),
        HEADED.replace("2026-03-31", "3/31/2026"),
        HEADED.replace("Source", "Author: A. Clerk\nSource"),
        f'---\ntitle: "Ferry fares rise"\ndate: 2026-03-31T09:00:00Z\ntags:\n - sea\n'
        f"source: Harbour Post\n---\n{BODY}",
        f"# Ferry fares rise\n\nDate: March 31, 2026\nSource: Harbour Post\n\n{BODY}",
        f"Ferry fares rise\n=====\nDate: 2026/03/31\nSource: Harbour Post\n{BODY}",
    ],
)
def test_a_story_file_reads_the_same_however_it_was_saved(tmp_path, content):
    story = read_story(written(tmp_path, "ferry.txt", content))
    assert (story.title, story.date, story.source, story.text) == (
        "Ferry fares rise",
        "2026-03-31",
        "Harbour Post",
        BODY,
    )


@pytest.mark.parametrize("heading", ["", "Title: Fares\n", "Title: Fares\nDate: 2026-01-01\n\n"])
@pytest.mark.parametrize("dateline", ["OSMARK", "Update", "Sources"])
def test_a_dateline_belongs_to_the_story(tmp_path, heading, dateline):
    story = read_story(written(tmp_path, "ferry.txt", f"{heading}{dateline}: {BODY}"))
    assert (story.text, story.source) == (f"{dateline}: {BODY}", "ferry.txt")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADED.replace("2026-03-31", "01/02/2026"), "cannot be sure of the date '01/02/2026'"),
        (HEADED.replace("Source: Harbour Post", "Fictonal: yes"), "Did you mean 'fictional'"),
        (f"Fictonal: yes\n{HEADED}", "Did you mean 'fictional'"),
        (HEADED.replace("Source: Harbour Post", "Fictional: maybe"), "must be yes or no"),
        ("Title: Nothing\n", "holds no story"),
        ("Too short.", "too short to retell"),
        (b"%PDF-1.7 " + BODY.encode(), "is not plain text"),
        (b"word " * 300_000, "larger than the limit"),
        (f"<html><p>{BODY}</p></html>", "is not an RSS or Atom feed"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_story_file_is_named(tmp_path, content, message):
    written(tmp_path, "ferry.txt", content)
    with pytest.raises(BarometerError, match=rf"ferry\.txt: .*{message}"):
        freeze(tmp_path, stories="ferry.txt")


@given(st.text(alphabet="Title:Dae #-=\n\r 1é", max_size=60))
def test_no_heading_crashes_the_reader(tmp_path_factory, text):
    try:
        story = read_story(written(tmp_path_factory.getbasetemp(), "any.txt", f"{text}\n\n{BODY}"))
    except BarometerError:
        return
    assert story.text.endswith(BODY)


def test_the_five_samples_are_marked(tmp_path):
    stories = stories_of(freeze(tmp_path))
    assert len(stories) == 5
    assert all(story.fictional and story.model_written and story.date for story in stories)


def test_a_table_gives_a_story_a_row(tmp_path):
    rows = [
        "Our stories;;;",
        "Headline;Story;Published;Model written",
        f'Ferry fares rise;"{BODY}\r\nIt is final.";31 March 2026;YES',
        f';"Rail is next. {BODY[::-1]}";;',
    ]
    written(tmp_path, "news.CSV", codecs.BOM_UTF8 + "\r\n".join(rows).encode())
    first, second = stories_of(freeze(tmp_path, stories="news.CSV"))
    assert (first.title, first.date, first.model_written) == (
        "Ferry fares rise",
        "2026-03-31",
        True,
    )
    assert first.text == f"{BODY}\nIt is final."
    assert (second.source, second.date, second.model_written) == ("news.CSV", None, False)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f'title,words\nFerry,"{BODY}"', "has no column 'text'"),
        (f'text,date\n"{BODY}",3/4/26', "line 2: cannot be sure of the date"),
        (f'text,fictionl\n"{BODY}",yes', "fictional"),
    ],
)
def test_a_bad_table_of_stories_is_named(tmp_path, content, message):
    written(tmp_path, "news.csv", content)
    with pytest.raises(BarometerError, match=f"news.csv.*{message}"):
        freeze(tmp_path, stories="news.csv")


def test_a_table_in_a_folder_is_counted_as_passed_over(tmp_path):
    written(tmp_path, "news/ferry.txt", BODY)
    written(tmp_path, "news/more.csv", f'text\n"{BODY[::-1]}"')
    alone = freeze(tmp_path, stories="news").parameters
    assert alone["passed_over"] == {"table in a folder, not named itself": 1}
    both = freeze(tmp_path, stories=["news", "news/more.csv"]).parameters
    assert (len(both["stories"]), both["passed_over"]) == (2, {})


def test_the_freeze_holds_no_machine_path(tmp_path):
    written(tmp_path, "news/march/ferry.md", BODY)
    written(tmp_path, "news/.hidden.txt", "not a story")
    written(tmp_path, "feed.xml", rss([{"title": "Rail"}], publisher=""))
    frozen = freeze(tmp_path, stories=[str(tmp_path / "news"), str(tmp_path / "feed.xml")])
    assert [story.file for story in stories_of(frozen)] == ["news/march/ferry.md", None]
    assert tmp_path.name not in json.dumps(frozen.to_dict())


def test_daily_waves_share_a_protocol_and_never_a_story(tmp_path):
    written(tmp_path, "feed.xml", rss([{"title": "One"}, {"title": "Two"}]))
    first = freeze(tmp_path, stories="feed.xml")
    written(tmp_path, "feed.xml", rss([{"title": "Three"}, {"title": "Two"}]))
    second = freeze(tmp_path, stories="feed.xml", others=[first])
    assert titles(second) == ["Three"]
    assert second.parameters["passed_over"] == {"told in another wave": 1}
    assert first.protocol_hash == second.protocol_hash
    with pytest.raises(NothingToAsk, match="no new story"):
        freeze(tmp_path, stories="feed.xml", others=[first, second])
    again = freeze(tmp_path, stories="feed.xml", others=[first, second], retell=True)
    assert titles(again) == ["Three", "Two"]


@pytest.mark.parametrize(
    ("one", "two", "same"),
    [
        ({"guid": "17"}, {"guid": "17"}, True),
        ({"link": "http://www.post.test/a/"}, {"link": "https://post.test/a?utm_medium=x#b"}, True),
        ({"description": BODY}, {"description": f"<p>{BODY.upper().replace(',', '')}</p>"}, True),
        ({"link": "https://post.test/read?n=1"}, {"link": "https://post.test/read?n=2"}, False),
        ({"link": "https://post.test/"}, {"link": "https://post.test/"}, False),
    ],
)
def test_a_story_is_known_by_its_guid_link_or_text(tmp_path, one, two, same):
    written(tmp_path, "feed.xml", rss([{"title": "One", **one}, {"title": "Two", **two}]))
    assert titles(freeze(tmp_path, stories="feed.xml")) == ["One"] + ["Two"] * (not same)


def test_short_guids_of_two_feeds_do_not_collide(tmp_path):
    written(tmp_path, "a.xml", rss([{"title": "One", "guid": "1"}], publisher="A"))
    written(tmp_path, "b.xml", rss([{"title": "Two", "guid": "1"}], publisher="B"))
    assert titles(freeze(tmp_path, stories=["a.xml", "b.xml"])) == ["One", "Two"]


def test_a_limit_takes_from_each_source_in_turn(tmp_path):
    for name in "ab":
        written(tmp_path, f"{name}.xml", rss([{"title": f"{name}{n}"} for n in range(4)]))
    frozen = freeze(tmp_path, stories=["a.xml", "b.xml"], max_stories=3, stories_per_feed=2)
    assert titles(frozen) == ["a0", "b0", "a1"]
    assert frozen.parameters["passed_over"] == {"over the limit of max_stories": 1}


def test_another_panel_may_have_the_samples_too(tmp_path):
    first = freeze(tmp_path)
    with pytest.raises(NothingToAsk, match="retell = true"):
        freeze(tmp_path, others=[first])
    assert len(titles(freeze(tmp_path, others=[replace(first, panel=models("x/y"))]))) == 5


def test_a_recheck_notices_an_edited_file_and_nothing_else(tmp_path):
    story = written(tmp_path, "news/ferry.txt", HEADED)
    feed = written(tmp_path, "feed.xml", rss([{"title": "One"}]))
    settings = {"stories": ["news", "feed.xml"]}
    frozen = freeze(tmp_path, **settings)
    feed.unlink()
    written(tmp_path, "news/tomorrow.txt", BODY[::-1])
    assert freeze(tmp_path, frozen=frozen, **settings).hash == frozen.hash
    story.write_text(HEADED.replace("council", "mayor"))
    assert "mayor" in stories_of(freeze(tmp_path, frozen=frozen, **settings))[0].text
    story.unlink()
    assert freeze(tmp_path, frozen=frozen, **settings).hash == frozen.hash


def test_a_long_story_is_cut_at_a_sentence_and_marked(tmp_path):
    written(tmp_path, "long.txt", " ".join([BODY] * 5))
    [story] = stories_of(freeze(tmp_path, stories="long.txt", story_characters=300))
    assert story.shortened and len(story.text) <= 300 and story.text.endswith(".")


@given(st.text(max_size=80), st.integers(2, 60))
def test_shortening_keeps_the_start_and_the_limit(text, limit):
    short = shorten(text, limit)
    assert len(short) <= limit and text.startswith(short.removesuffix("…"))


@pytest.mark.parametrize(
    ("link", "published"),
    [
        ("https://me:pw@post.test/a;jsessionid=1?id=7&t=abc#x", "https://post.test/a?id=7"),
        ("javascript:alert(1)", None),
        ("http://[broken", None),
    ],
)
def test_a_published_link_holds_no_secret_or_script(link, published):
    assert public_link(link) == published
