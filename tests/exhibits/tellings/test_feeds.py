import asyncio
import contextlib
import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import given
from hypothesis import strategies as st

from barometer.errors import BarometerError, NothingToAsk
from barometer.exhibits.tellings.feeds import html_to_text, read_feed
from barometer.exhibits.tellings.story import stories_of
from exhibits.tellings.fixtures import BODY, freeze, rss, titles

FEED = rss([{"title": "One"}]).encode()
ATOM = f"""<?xml version="1.0"?>
<feed xmlns="http://www.w3.org/2005/Atom"><title type="html">Harbour &amp;amp; Post</title>
<entry><id>tag:post.test,2026:1</id><title>Old</title><updated>2026-03-01T10:00:00Z</updated>
  <summary>Fares &lt; wages</summary></entry>
<entry><id>tag:post.test,2026:2</id><title>New</title><link href="https://post.test/new"/>
  <published>2026-03-02T23:30:00-05:00</published><summary>Teaser</summary>
  <content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>{BODY}</p>
  <p>It <b>starts</b> soon.</p><script>alert(1)</script></div></content></entry></feed>"""


class Publisher(ThreadingHTTPServer):
    """A loopback site. A page is (status, headers, body), or a function of the handler."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.pages, self.asked = {}, []
        self.url = f"http://127.0.0.1:{self.server_port}"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append((self.path, self.headers.get("Authorization")))
        page = self.server.pages.get(self.path.partition("?")[0], (404, {}, b""))
        with contextlib.suppress(OSError):
            if callable(page):
                return page(self)
            self.send_response(page[0])
            for header in page[1].items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(page[2])
        return None

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def publishing():
    with Publisher() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def site():
    with publishing() as server:
        yield server


def test_atom_is_read_newest_first_as_plain_text():
    new, old = read_feed(ATOM.encode(), "feed")
    assert (new.title, new.date, new.source) == ("New", "2026-03-03", "Harbour & Post")
    assert (new.text, new.link) == (f"{BODY}\n\nIt starts soon.", "https://post.test/new")
    assert (old.text, old.date) == ("Fares < wages", "2026-03-01")


def test_rss_prefers_the_full_text_and_leaves_an_unknown_date_unknown():
    feed = f"""<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/">
    <channel><item><title>Fares & ferries&nbsp;now</title><pubDate>soon</pubDate>
    <description>Teaser</description><content:encoded><![CDATA[<p>{BODY}</p>]]></content:encoded>
    </item></channel></rss>"""
    [story] = read_feed(feed.encode(), "feed.xml")
    assert (story.title, story.text, story.date) == ("Fares & ferries now", BODY, None)


def test_rss_1_is_read():
    feed = f"""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
    xmlns="http://purl.org/rss/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/">
    <channel><title>Post</title></channel><item rdf:about="https://post.test/1"><title>One</title>
    <dc:date>2026-03-01</dc:date><description>{BODY}</description></item></rdf:RDF>"""
    [story] = read_feed(feed.encode(), "feed")
    assert (story.text, story.date) == (BODY, "2026-03-01")


@pytest.mark.parametrize(
    ("title", "saved", "declared"),
    [
        ("Café", "utf-16", "utf-16"),
        ("Café", "utf-8-sig", "utf-8"),
        ("Café", "iso-8859-1", "iso-8859-1"),
        ("Café’s", "cp1252", "utf-8"),
        ("Café", "utf-8", "iso-8859-1"),
        ("Café", "utf-8", "no-such-thing"),
        ("Паром", "koi8-r", "koi8-r"),
    ],
)
def test_encodings(title, saved, declared):
    feed = rss([{"title": title}], prolog=f'<?xml version="1.0" encoding="{declared}"?>')
    assert read_feed(feed.encode(saved, "xmlcharrefreplace"), "feed")[0].title == title


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_entities_never_expand_and_nothing_else_is_opened(tmp_path, site, encoding):
    private = tmp_path / "private.txt"
    private.write_text("not for the models")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">\n' for n in range(9))
    feed = f"""<?xml version="1.0"?><?xml-stylesheet href="{site.url}/style"?>
    <!DOCTYPE rss SYSTEM "{site.url}/dtd" [\n<!ENTITY e0 "{"ha" * 1000}">\n{laughs}
    <!ENTITY file SYSTEM "{private.as_uri()}"><!ENTITY web SYSTEM "{site.url}/entity">]>
    <rss version="2.0"><channel><item><title>One</title><link>{site.url}/page</link>
    <enclosure url="{site.url}/audio"/><description>{BODY} &e0; &e9; &file; &web;
    &lt;img src="{site.url}/pixel"&gt;</description></item></channel></rss>"""
    site.pages["/feed"] = (200, {}, feed.encode(encoding))
    [story] = stories_of(freeze(tmp_path, stories=f"{site.url}/feed"))
    assert story.text == f"{BODY} &e0; &e9; &file; &web;"
    assert [path for path, _ in site.asked] == ["/feed"]


def test_a_body_that_names_a_file_is_not_opened(tmp_path, site):
    (tmp_path / "feed.xml").write_bytes(FEED)
    site.pages["/feed"] = (200, {}, str(tmp_path / "feed.xml").encode())
    with pytest.raises(BarometerError, match="not an RSS or Atom feed"):
        freeze(tmp_path, stories=f"{site.url}/feed")


def test_redirects_are_followed_only_within_the_site(tmp_path, site):
    site.pages["/old"] = (301, {"Location": "/feed"}, b"")
    site.pages["/feed"] = (200, {"Content-Encoding": "gzip"}, gzip.compress(FEED))
    assert titles(freeze(tmp_path, stories=f"{site.url}/old")) == ["One"]
    with publishing() as other:
        site.pages["/old"] = (302, {"Location": f"{other.url}/feed"}, b"")
        with pytest.raises(BarometerError, match="redirects to another site"):
            freeze(tmp_path, stories=f"{site.url}/old")
        assert other.asked == []


def drip(start):
    def page(handler):
        handler.wfile.write(start)
        while not threading.Event().wait(0.05):
            handler.wfile.write(b"x")

    return page


@pytest.mark.parametrize(
    ("page", "message"),
    [
        (drip(b"HTTP/1.0 200 OK\r\n\r\n"), "did not arrive within"),
        (drip(b"HTTP/1.0 200 OK\r\nX-Slow: "), "did not arrive within"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 5_000_000)), "larger than"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(FEED)[:-20]), "cut short"),
        ((200, {"Content-Encoding": "gzip"}, FEED), "could not be fetched"),
        ((200, {}, FEED + b" " * 200_000), "larger than the limit of 0.1 MB"),
        ((200, {}, FEED[:-40]), "damaged or cut short"),
        ((200, {}, b"<html>Please sign in</html>"), "not an RSS or Atom feed"),
        ((503, {}, b""), "HTTP 503"),
        ((302, {"Location": "/feed"}, b""), "redirects more than"),
    ],
)
def test_a_bad_feed_gets_one_message_without_its_token(tmp_path, site, page, message):
    site.pages["/feed"] = page
    limits = {"feed_seconds": 0.5 if callable(page) else 30, "feed_megabytes": 0.1}
    with pytest.raises(BarometerError, match=rf"127\.0\.0\.1.*{message}") as caught:
        freeze(tmp_path, stories=f"{site.url}/feed?key=opensesame", **limits)
    assert "opensesame" not in str(caught.value)
    assert not isinstance(caught.value, NothingToAsk)


@pytest.mark.parametrize("address", ["http://", "http://[oops", "feed://127.0.0.1/rss"])
def test_a_mistyped_address_is_refused(tmp_path, address):
    with pytest.raises(BarometerError, match="address"):
        freeze(tmp_path, stories=address)


def test_credentials_are_used_and_never_frozen(tmp_path, site):
    token = "a1b2c3d4e5f6a7b8c9"
    item = {"title": "One", "link": f"https://post.test/{token}/1"}
    item["description"] = f"{BODY} Unsubscribe with opensesame."
    site.pages[f"/{token}/feed"] = (200, {}, rss([item], publisher=f"For {token}").encode())
    address = site.url.replace("//", "//reader:hunter22@") + f"/{token}/feed?key=opensesame"
    frozen = json.dumps(freeze(tmp_path, stories=address).to_dict())
    assert site.asked == [(f"/{token}/feed?key=opensesame", "Basic cmVhZGVyOmh1bnRlcjIy")]
    assert not any(secret in frozen for secret in (token, "opensesame", "hunter22"))


def test_a_private_feeds_address_can_stay_out_of_the_wave_file(tmp_path, site, monkeypatch):
    site.pages["/feed"] = (200, {}, FEED)
    monkeypatch.setenv("NEWS_FEED", f"{site.url}/feed?token=abc123456")
    frozen = freeze(tmp_path, stories="env:NEWS_FEED")
    assert titles(frozen) == ["One"] and frozen.parameters["sources"] == ["env:NEWS_FEED"]
    assert site.asked[0][0].endswith("abc123456") and "abc123456" not in str(frozen.parameters)
    monkeypatch.setenv("NEWS_FEED", "abc123456")
    with pytest.raises(BarometerError, match="NEWS_FEED does not start with http") as error:
        freeze(tmp_path, stories="env:NEWS_FEED")
    assert "abc123456" not in str(error.value)
    monkeypatch.delenv("NEWS_FEED")
    with pytest.raises(BarometerError, match="NEWS_FEED is not set"):
        freeze(tmp_path, stories="env:NEWS_FEED")
    assert freeze(tmp_path, stories="env:NEWS_FEED", frozen=frozen).hash == frozen.hash


def test_a_recheck_fetches_nothing(tmp_path, site):
    site.pages["/feed"] = (200, {}, FEED)
    frozen = freeze(tmp_path, stories=f"{site.url}/feed")
    assert freeze(tmp_path, stories=f"{site.url}/feed", frozen=frozen).hash == frozen.hash
    assert len(site.asked) == 1


def test_a_failed_feed_may_be_skipped_but_never_passes_for_a_quiet_day(tmp_path, site):
    site.pages["/feed"] = (200, {}, FEED)
    settings = {"stories": [f"{site.url}/gone", f"{site.url}/feed"], "skip_failed_feeds": True}
    frozen = freeze(tmp_path, **settings)
    [reason] = frozen.parameters["passed_over"]
    assert titles(frozen) == ["One"] and reason.startswith("feed not read: 127.0.0.1")
    with pytest.raises(BarometerError, match="HTTP 404"):
        freeze(tmp_path, others=[frozen], **settings)


def test_an_empty_feed_is_a_quiet_day_and_a_feed_of_teasers_is_not(tmp_path):
    (tmp_path / "feed.xml").write_text(rss([]))
    with pytest.raises(NothingToAsk):
        freeze(tmp_path, stories="feed.xml")
    (tmp_path / "feed.xml").write_text(rss([{"title": "One", "description": "Read more"}]))
    with pytest.raises(BarometerError, match="carries summaries or full text"):
        freeze(tmp_path, stories="feed.xml")


def test_a_feed_can_be_fetched_from_a_notebook(tmp_path, site):
    async def cell():
        return freeze(tmp_path, stories=f"{site.url}/feed")

    site.pages["/feed"] = (200, {}, FEED)
    assert titles(asyncio.run(cell())) == ["One"]


@pytest.mark.parametrize("opening", ["<a ", '<a b="', "<"])
def test_tags_that_never_close_are_text(opening):
    # Left as markup, this many take the parsers minutes.
    text = (opening * 30_000).strip()
    assert html_to_text(text) == text
    feed = f"<rss><channel><item><description>{text} & on</description></item></channel></rss>"
    assert read_feed(feed.encode(), "feed")[0].text == f"{text} & on"


PIECES = ["<p>", "</p>", "<script>", "<![", "]]>", "<!--", "&#", "xD800;", "&", "<item>", "</item>"]
PIECES += ["<description>", "</description>", "<pubDate>", "<link>", "<a href='", ">", "a", "\n"]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_no_markup_crashes_the_reader(markup):
    assert html_to_text(f"<p>first</p>{markup}").startswith("first")
    with contextlib.suppress(BarometerError):
        for story in read_feed(f"<rss><channel><item>{markup}</item></rss>".encode(), "f"):
            story.text.encode()
