"""Choose a wave's stories from the files, folders and feeds that its wave file names."""

import os
import re
from collections import Counter
from dataclasses import asdict, dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from barometer.errors import BarometerError, NothingToAsk
from barometer.exhibits.tellings.story import Gathered, Story, Told, shorten, stories_of
from barometer.exhibits.tellings.story_files import SAMPLES, read_story, read_story_table
from barometer.files.settings import Settings
from barometer.files.text import MEGABYTE, read_bytes
from barometer.hashing import digest
from barometer.protocol import Frozen
from barometer.study import Context

SAMPLE_NAME = "samples"
# Fewer characters than this make a teaser, in which there is nothing to leave out or slant.
SHORTEST_STORY = 80
_TEXT_SUFFIXES = (".txt", ".md", ".markdown", ".text")
_FEED_SUFFIXES = (".xml", ".rss", ".atom", ".rdf")
_TABLE_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".toml", ".xlsx")
_MARKUP = (b"<?xml", b"<rss", b"<feed", b"<!doctype", b"<html")
_SCHEMES = ("http://", "https://")
_VARIABLE = re.compile(r"env:([A-Za-z_]\w*)")
_MOST_FILES = 10_000


@dataclass(frozen=True)
class Selection:
    """The keys of wave.toml that say which stories a wave takes."""

    sources: list[str]
    max_stories: int
    stories_per_feed: int
    story_characters: int
    retell: bool
    skip_failed_feeds: bool
    feed_seconds: float
    feed_bytes: int

    @classmethod
    def read(cls, settings: Settings) -> "Selection":
        selection = cls(
            sources=settings.texts("stories", [SAMPLE_NAME]),
            max_stories=settings.integer("max_stories", 50, low=1, high=1000),
            stories_per_feed=settings.integer("stories_per_feed", 10, low=1, high=1000),
            story_characters=settings.integer("story_characters", 12_000, low=200, high=200_000),
            retell=settings.flag("retell", False),
            skip_failed_feeds=settings.flag("skip_failed_feeds", False),
            feed_seconds=settings.number("feed_seconds", 30, low=0.1, high=600),
            feed_bytes=int(settings.number("feed_megabytes", 5, low=0.01, high=50) * MEGABYTE),
        )
        if not selection.sources:
            raise settings.error("stories", "is empty. Name a file, a folder or a feed")
        return selection


class _Files(NamedTuple):
    # By names that do not depend on the machine.
    stories: dict[str, Path]
    unread: list[Path]


def gather(selection: Selection, context: Context, protocol: dict[str, Any]) -> dict[str, Any]:
    """The stories, where they came from and what was passed over, for the freeze."""
    if context.frozen is None:
        stories, passed_over = _choose(selection, context, protocol)
    else:
        stories = [_as_it_stands(story, selection, context) for story in stories_of(context.frozen)]
        passed_over = Gathered.of(context.frozen).passed_over
    return {
        "sources": [_public_name(source) for source in selection.sources],
        "max_stories": selection.max_stories,
        "stories_per_feed": selection.stories_per_feed,
        "story_characters": selection.story_characters,
        "retell": selection.retell,
        "stories": [asdict(story) for story in stories],
        "passed_over": passed_over,
    }


def _choose(
    selection: Selection, context: Context, protocol: dict[str, Any]
) -> tuple[list[Story], dict[str, int]]:
    files = {each: _files(each, context) for each in selection.sources if not _is_address(each)}
    offered, failed = _offered(selection, files)
    earlier = Told(
        story
        for wave in ([] if selection.retell else context.other_waves())
        # The samples are there to try things on, so another panel or protocol may have them too.
        if selection.sources != [SAMPLE_NAME] or _same_trial(wave, context, protocol)
        for story in stories_of(wave)
    )
    here = Told()
    chosen: list[Story] = []
    passed_over = Counter(f"feed not read: {name}" for name in failed)
    # A folder's spreadsheets may be notes, so they are only counted.
    unread = {path for found in files.values() for path in found.unread}
    unread -= {path for found in files.values() for path in found.stories.values()}
    passed_over.update("table in a folder, not named itself" for _ in unread)
    for story in offered:
        if len(story.text) < SHORTEST_STORY or not story.marks:
            passed_over["too short to retell"] += 1
        elif not here.add(story):
            passed_over["repeated within this wave"] += 1
        elif story in earlier:
            passed_over["told in another wave"] += 1
        elif len(chosen) == selection.max_stories:
            passed_over["over the limit of max_stories"] += 1
        else:
            chosen.append(_cut(story, selection))
    if not chosen:
        raise next(iter(failed.values()), _nothing_new(context, passed_over))
    return chosen, dict(sorted(passed_over.items()))


def _nothing_new(context: Context, passed_over: Counter[str]) -> BarometerError:
    place = context.folder / "wave.toml"
    if list(passed_over) == ["too short to retell"]:
        return BarometerError(
            f"{place}: every story is under {SHORTEST_STORY} characters, which is too short to "
            "retell. Use a feed that carries summaries or full text."
        )
    if not passed_over:
        return NothingToAsk(f"{place}: there is no new story (the sources are empty).")
    reasons = "; ".join(f"{reason}: {number}" for reason, number in sorted(passed_over.items()))
    return NothingToAsk(
        f"{place}: there is no new story ({reasons}). Set retell = true to ask about the same "
        "stories again."
    )


def _same_trial(wave: Frozen, context: Context, protocol: dict[str, Any]) -> bool:
    theirs = [model.id for model in (*wave.asked, *wave.judges)]
    ours = [model.id for model in (*context.panel, *context.judges)]
    return wave.protocol == protocol and theirs == ours


def _offered(
    selection: Selection, files: dict[str, _Files]
) -> tuple[list[Story], dict[str, BarometerError]]:
    """One story from each source in turn, so that a limit does not favour the first."""
    lists, failed = [], {}
    for source in selection.sources:
        if source in files:
            lists.append(_from_disk(files[source], selection))
            continue
        try:
            lists.append(_from_feed(source, selection))
        except BarometerError as error:
            if not selection.skip_failed_feeds:
                raise
            failed[_public_name(source)] = error
    return [story for turn in zip_longest(*lists) for story in turn if story], failed


def _from_disk(files: _Files, selection: Selection) -> list[Story]:
    stories = []
    for name, path in files.stories.items():
        if path.suffix.casefold() in _TABLE_SUFFIXES:
            stories += read_story_table(path)
            continue
        if _is_feed(path, selection):
            stories += _from_feed(path, selection)
            continue
        story = replace(read_story(path), file=name)
        if len(story.text) < SHORTEST_STORY:
            raise BarometerError(
                f"{path}: the story is under {SHORTEST_STORY} characters, which is too short to "
                "retell. Add to it, or remove the file."
            )
        stories.append(story)
    return stories


def _files(source: str, context: Context) -> _Files:
    if "://" in source:
        raise BarometerError(
            f"{context.folder / 'wave.toml'}: a feed's address in 'stories' must start with "
            "http:// or https://."
        )
    own = any((base / source).exists() for base in (context.folder, context.workspace))
    top = SAMPLES if source == SAMPLE_NAME and not own else context.find(source.replace("\\", "/"))
    if not top.is_dir():
        return _Files({top.name: top}, [])
    visible = [
        path
        for path in top.rglob("*")
        if not any(part.startswith((".", "~$")) for part in path.relative_to(top).parts)
        and path.is_file()
    ]
    found = [path for path in visible if path.suffix.casefold() in _TEXT_SUFFIXES + _FEED_SUFFIXES]
    if visible and not found:
        raise BarometerError(
            f"{top}: holds no story. Save stories as .txt or .md, feeds as .xml. A table of "
            "stories is read only where 'stories' names the file itself."
        )
    if len(found) > _MOST_FILES:
        raise BarometerError(f"{top}: holds over {_MOST_FILES:,} stories. Move the old ones out.")
    named = {f"{top.resolve().name}/{path.relative_to(top).as_posix()}": path for path in found}
    tables = [path for path in visible if path.suffix.casefold() in (".csv", ".tsv")]
    return _Files(dict(sorted(named.items())), tables)


def _is_feed(path: Path, selection: Selection) -> bool:
    """By its name or its first bytes, so that no markup is ever told as a story."""
    if path.suffix.casefold() in _FEED_SUFFIXES:
        return True
    start = read_bytes(path, max(selection.feed_bytes, MEGABYTE))[:200].replace(b"\x00", b"")
    return start.lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").lower().startswith(_MARKUP)


def _from_feed(feed: str | Path, selection: Selection) -> list[Story]:
    # Imported here, since most commands never read a feed.
    from barometer.exhibits.tellings.feeds import read_feed
    from barometer.exhibits.tellings.fetching import fetch

    if isinstance(feed, str):
        name = f"The feed at {_public_name(feed)}"
        address = _address_of(feed, name)
        data = fetch(address, name, selection.feed_seconds, selection.feed_bytes)
        return read_feed(data, name, address)[: selection.stories_per_feed]
    data = read_bytes(feed, selection.feed_bytes)
    return read_feed(data, feed.as_posix())[: selection.stories_per_feed]


def _as_it_stands(story: Story, selection: Selection, context: Context) -> Story:
    """A frozen story as its file now reads. The freeze stands in for any other source."""
    if story.file is None:
        return story
    top, _, inner = story.file.partition("/")
    now = []
    for source in selection.sources:
        places = [base / source.replace("\\", "/") for base in (context.folder, context.workspace)]
        # The shipped samples are left alone: a new release must not unfreeze an old wave.
        place = None if _is_address(source) else next(filter(Path.exists, places), None)
        if place and top in (place.name, place.resolve().name) and (place / inner).is_file():
            now.append(_cut(replace(read_story(place / inner), file=story.file), selection))
    return story if story in now or not now else replace(now[0], id=story.id)


def _cut(story: Story, selection: Selection) -> Story:
    text = shorten(story.text, selection.story_characters)
    return replace(story, text=text, shortened=text != story.text)


def _is_address(source: str) -> bool:
    return source.casefold().startswith(_SCHEMES) or bool(_VARIABLE.fullmatch(source))


def _address_of(source: str, name: str) -> str:
    """Return a feed's address, which `env:NAME` keeps out of the wave file."""
    if not (variable := _VARIABLE.fullmatch(source)):
        return source
    address = os.environ.get(variable[1], "").strip()
    if not address.casefold().startswith(_SCHEMES):
        problem = "does not start with http:// or https://" if address else "is not set"
        raise BarometerError(f"{name}: {variable[1]} {problem}. Set it to the feed's address.")
    return address


def _public_name(source: str) -> str:
    """A file's own name, or a feed's host with a hash of its path, which may hold a token."""
    if _VARIABLE.fullmatch(source):
        return source
    if not _is_address(source):
        return Path(source.replace("\\", "/")).name or "."
    try:
        parts = urlsplit(source)
        # A password with a stray slash would otherwise be taken for the host and port.
        host = parts.hostname if "@" not in parts.path else None
    except ValueError:
        return "an invalid address"
    return f"{host or 'an unnamed host'} ({digest(parts.path)[:6]})"
