"""Names, links and text, for any input."""

import html
import posixpath
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from barometer.site import phrases
from barometer.site.markup import highlight, visible
from barometer.site.paths import folder_names, is_inside, relative_links, slug, url

NAMES = st.text() | st.text("aA./-_ ", max_size=4)
PATHS = st.lists(st.sampled_from(["a", "ab", "waves"]), max_size=3).map(
    lambda folders: "/".join([*folders, "x.html"])
)


@given(st.sets(NAMES))
def test_slugs_are_safe_and_distinct_in_any_letter_case(names):
    slugs = {slug(name) for name in names}
    assert len(slugs) == len(names)
    assert all(re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,70}", each) for each in slugs)
    assert all(map(is_inside, slugs))


@pytest.mark.parametrize("name", ["index", "con", "nul.txt", "..", "a" * 300, slug("A")])
def test_a_name_that_could_clash_gains_a_hash(name):
    assert slug(name) != name


@given(st.lists(NAMES, unique=True))
def test_folders_are_distinct_in_any_letter_case(names):
    folders = folder_names(names).values()
    assert len({each.lower() for each in folders}) == len(names)
    assert all(is_inside(each) and "/" not in each for each in folders)


def test_ordinary_wave_names_are_their_own_folders():
    assert list(folder_names(["2026-Q1", "w1.b_2"]).values()) == ["2026-Q1", "w1.b_2"]


@given(PATHS, PATHS)
def test_a_relative_link_reaches_its_target(page, target):
    link = relative_links(str(url(target)), page)
    assert posixpath.normpath(posixpath.join(posixpath.dirname(page), link)) == target


@given(
    st.text("ab<>&\"' "), st.lists(st.none() | st.tuples(st.integers(-2, 9), st.integers(0, 30)))
)
def test_highlighting_changes_no_text(text, spans):
    unmarked = re.sub("</?mark>", "", highlight(text, spans))
    assert "<" not in unmarked
    assert html.unescape(unmarked) == text


def test_highlighting_marks_the_span():
    assert highlight("I <agree> now", [[3, 8]]) == "I &lt;<mark>agree</mark>&gt; now"


def test_control_characters_are_shown():
    assert visible("a\x00\x1b\u202eb\n") == "a␀␛\ufffdb\n"


@pytest.mark.parametrize(
    ("first", "last", "words"),
    [
        ("2026-03-05T09:00:00Z", "2026-03-05T09:45:10Z", "5 March 2026, 09:00 to 09:45 UTC"),
        ("2026-03-05T23:00:00Z", "2026-03-06T00:10:00Z", "5 March 2026 to 6 March 2026"),
        ("2026-03-05T10:00:00+01:00", "2026-03-05T09:00:30Z", "5 March 2026, 09:00 UTC"),
    ],
)
def test_periods(first, last, words):
    assert phrases.period((first, last)) == words


@pytest.mark.parametrize(
    ("first", "last", "words"),
    [
        ("2026-03-04T09:00:00Z", "2026-03-11T09:00:00Z", "4 to 11 March 2026"),
        ("2026-03-04", "2026-04-04", "4 March to 4 April 2026"),
        ("2025-03-04", "2026-03-04", "4 March 2025 to 4 March 2026"),
        ("2026-03-04T09:00:00Z", "2026-03-04T15:00:00Z", "twice on 4 March 2026"),
        ("2026-05", "2026-06", "May to June 2026"),
        ("2025", "2026-06", "2025 to June 2026"),
        (None, "2026-06", "dates unknown"),
    ],
)
def test_the_dates_of_a_comparison_are_no_more_exact_than_is_known(first, last, words):
    assert phrases.between(first, last) == words


@pytest.mark.parametrize(
    ("contact", "link"),
    [
        ("desk@example.org", "mailto:desk@example.org"),
        ("https://example.org/errors", "https://example.org/errors"),
        ("javascript:alert(1)", ""),
        ("the front desk", ""),
    ],
)
def test_only_web_and_email_contacts_are_linked(contact, link):
    assert phrases.contact_url(contact) == link
