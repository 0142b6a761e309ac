"""Made-up stories and feeds."""

from html import escape

from barometer.exhibits.tellings import STUDY
from barometer.exhibits.tellings.story import stories_of
from barometer.files.settings import Settings
from barometer.protocol import Frozen
from barometer.study import Context
from support.simulate import models

BODY = (
    "Ferry fares will rise by a tenth in May, the council said. Islanders called the rise "
    "unfair, and the café on the pier may close."
)


def rss(items, publisher="Harbour Post", prolog='<?xml version="1.0" encoding="utf-8"?>'):
    entries = "".join(
        "<item>"
        + "".join(
            f"<{tag}>{escape(value)}</{tag}>"
            for tag, value in {"description": f"{item['title']}. {BODY}", **item}.items()
        )
        + "</item>"
        for item in items
    )
    return (
        f'{prolog}<rss version="2.0"><channel><title>{publisher}</title>{entries}</channel></rss>'
    )


def freeze(folder, *, others=(), frozen=None, panel=None, judges=None, wave="made-up", **settings):
    panel = panel or models("acme/anvil", "birch/bark", "coral/reef")
    judges = judges or models("delta/dune", "ember/ash")
    given = Settings(settings, "wave.toml")
    made = STUDY.design(given, Context(folder, folder, panel, judges, frozen, lambda: list(others)))
    given.finish()
    return Frozen(
        wave, "tellings", made.protocol, made.parameters, panel, judges, "Simulated models."
    )


def titles(frozen):
    return [story.title for story in stories_of(frozen)]
