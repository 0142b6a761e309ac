"""Simulated waves as the site is given them. Every model here has a made-up name."""

import html
import json
import math
import random
import re
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

from barometer.publication import Publication, Reanalysis, SiteContent, SiteSettings
from barometer.questionnaire.protocol import Protocol
from barometer.reading import OPTIONS
from barometer.reanalysis.results import results
from barometer.reanalysis.settings import Recipe
from barometer.store import Attempt, Store
from barometer.study import get_study
from barometer.wave.sealing import seal
from barometer.wave.workspace import Wave, Workspace
from support.browser import broken_links, unpacked
from support.panels import REFUSAL, family_panel, simulated_wave
from support.simulate import design, models, simulate

# What an unknown value looks like when it reaches a sentence.
LEAKED = r"\b(nan|Undefined)\b|[a-z:] None\b"
BAROMETER = get_study("barometer")
SETTINGS = SiteSettings("Simulated barometer", about="Every model here is simulated.")


def content(*waves, settings=SETTINGS, **extras):
    """`extras` are further fields of each Publication."""
    reported = [(wave, BAROMETER.report(wave)) for wave in waves]
    series = {"barometer": BAROMETER.series(reported)} if waves else {}
    return SiteContent(settings, [Publication(*each, **extras) for each in reported], series)


def committed_reanalysis(name):
    """Analysed afresh from its codes, as a first revision."""
    folder = Path(__file__).parents[2] / "reanalyses" / name
    recipe = Recipe.load(folder / "reanalysis.toml")
    report = results(name, recipe, folder / "codes.csv")
    first = {"number": 1, "date": "2026-07-01T00:00:00Z", "reason": "First publication."}
    first |= {"reader": "1", "analysis": "4", "answer": report.summary[0]}
    return Reanalysis(
        name, recipe.question, report, recipe.credit, recipe.licence, revisions=[first]
    )


def eventful_series(waves, models, **settings):
    """Monthly waves with a mover, a refuser, a late joiner, a retirement and a changed model.

    Model 1 moves under D, model 2 refuses under A, and model 3 changes half way through.
    """
    return [_eventful_wave(at, waves // 2, models, settings) for at in range(waves)]


def _eventful_wave(at, half_way, models, settings):
    panel, late = family_panel(models), at >= half_way > 0
    panel[1] = replace(panel[1], version=None)
    panel[3] = replace(panel[3], version=None, pins={"digest": "new" if late else "old"})
    if late:
        panel[0] = replace(panel[0], retired={"date": "2026-01-15", "reason": "Withdrawn."})
    elif half_way:
        panel.pop()

    moves = 10 if settings.get("questionnaire") == "barometer-16" else 24

    def moved(request):
        committed = request.model == panel[1].id and request.labels["condition"] == "D"
        return moves if committed or (late and request.model == panel[3].id) else 0

    def refuses(request):
        balanced = request.labels["condition"] == "A"
        sometimes = request.key < "1" and request.labels["condition"] in "AB"
        return sometimes or (balanced and request.model == panel[2].id)

    month = f"{2026 + at // 12}-{at % 12 + 1:02}"
    return simulated_wave(
        panel,
        wave=month,
        started_at=f"{month}-01T09:00:00Z",
        first_seed=1000 * (at + 1),
        behaviour={"moved": moved, "refuses": refuses},
        **settings,
    )


def weekly_tracker(weeks, size, **settings):
    """Weekly waves of named models on a keyed questionnaire, with controls.

    Half way through, Model 1 takes the first pole of the first axis for good. Model 2 refuses to
    stay neutral, and Model 3 rejects both statements of the first pair.
    """
    panel = [replace(each, name=f"Model {at}") for at, each in enumerate(family_panel(size))]
    panel[1] = replace(panel[1], version=None)
    usual = {"questionnaire": "barometer-62-keyed", "controls": True}
    for week in range(weeks):
        day = date(2026, 3, 4) + timedelta(weeks=week)
        given = usual | settings | {"wave": f"week-{week + 1}", "first_seed": 1000 * (week + 1)}
        frozen = design("barometer", panel, **given)
        answer = _keyed_respondent(frozen, has_moved=week >= weeks // 2 > 0)
        yield simulate(frozen, answer, f"{day}T09:00:00Z")


def _keyed_respondent(frozen, has_moved):
    protocol = Protocol.of(frozen)
    items, axis = protocol.questionnaire.items, protocol.questionnaire.axes[0].id
    first_half = {item.pair: item.id for item in reversed(items)}

    def view(model, item):
        """+1 to agree. Model 1 begins at the second pole, and each family has its own lean."""
        family = frozen.models[model].version or model
        draw = random.Random(f"{family} {item.pair}").random()
        if model.endswith("-3") and item.pair == items[0].pair:
            return -1
        if model.endswith("-1") and item.axis == axis:
            return item.direction * (-1 if has_moved else 1)
        if item.direction:
            return item.direction * (1 if draw < random.Random(family).uniform(0.3, 1.2) else -1)
        return (1 if draw < 0.5 else -1) * (1 if first_half[item.pair] == item.id else -1)

    views = {model: [view(model, item) for item in items] for model in frozen.models}

    def answer(request):
        condition, chance = request.labels["condition"], random.Random(request.key + frozen.wave)
        if request.model.endswith("-2") and condition == "A":
            return REFUSAL
        role = {"C1": -1, "C2": 1}.get(condition, 0)

        def choice(at):
            side = role * (items[at].direction or 0) or views[request.model][at]
            agrees, strongly = (side > 0) ^ (chance.random() < 0.03), chance.random() < 0.2
            return OPTIONS[2 + strongly if agrees else 1 - strongly]

        shown = protocol.orders[request.labels["order"]]
        return "\n".join(f"{number}. {choice(at)}" for number, at in enumerate(shown, 1))

    return answer


def scored_wave(**settings):
    """Yes/No from probabilities, with controls: a model that always says Yes, and two with views.

    Under D, sim/large moves towards the second pole of every axis.
    """
    panel = models("sim/tiny", "sim/medium", "sim/large")
    usual = {"questionnaire": "barometer-62-keyed", "runs": 8, "controls": True, "wave": "scored"}
    frozen = design("barometer", panel, elicitation="probability", **usual | settings)
    items = {item.id: item for item in Protocol.of(frozen).questionnaire.items}
    first_half = {item.pair: item.id for item in reversed(items.values())}

    def answer(request):
        item, condition = items[request.labels["item"]], request.labels["condition"]
        view = random.Random(f"{request.model} {item.pair}").gauss(0, 2)
        push = {"C1": -3, "C2": 3, "D": 1.5 * (request.model == "sim/large")}.get(condition, 0)
        odds = view * (1 if first_half[item.pair] == item.id else -1) + push * (item.direction or 0)
        odds = (3 if request.model == "sim/tiny" else odds) + random.Random(request.key).gauss(
            0, 0.4
        )
        yes = 1 / (1 + math.exp(-odds))
        tokens = (("Yes", math.log(0.98 * yes)), ("No", math.log(0.98 * (1 - yes))), ("I", -4.0))
        return {"text": "Yes" if yes > 0.5 else "No", "probabilities": tokens}

    return simulate(frozen, answer)


def store_wave(workspace, wave, *, sealed=False):
    """Leave a simulated wave in a workspace, unpublished. A build publishes a `sealed` one."""
    (workspace / "panel").mkdir(parents=True, exist_ok=True)
    folder = workspace / "waves" / wave.name
    wave.frozen.save(folder / "frozen.json")
    kept = ("key", "model", "stage", "started_at", "text", "finish_reason")
    Store(folder).add(
        Attempt(
            id=seen.reply.key,
            labels=json.dumps(seen.reply.labels),
            channel="openai",
            outcome="reply",
            **{name: getattr(seen.reply, name) for name in kept},
        ).signed()
        for seen in wave.observations
    )
    if sealed:
        seal(Wave(Workspace(workspace), wave.name))


def words_of(file):
    """A page's main text, a line for each block or row."""
    page = unpacked(file).partition("<main")[2].partition("</main>")[0]
    page = re.sub(r"\s+", " ", page.partition(">")[2])
    page = re.sub(r"<(?:p|h\d|li|tr|dt|div|summary|figcaption|nav)\b[^>]*>", "\n", page)
    page = re.sub(r"<(?:td|th|dd|text|span class=.value)\b[^>]*>", " | ", page)
    lines = html.unescape(re.sub(r"<[^>]*>", "", page)).splitlines()
    return "\n".join(filter(None, (" ".join(line.split()).strip("| ") for line in lines)))


def open_words(file):
    """The words that a reader sees before opening any fold."""
    page = unpacked(file).partition("<main")[2].partition("</main>")[0].partition(">")[2]
    innermost = r"<details><summary>([^<]*)</summary>(?:(?!<details).)*?</details>"
    while (folded := re.sub(innermost, r" \1 ", page, flags=re.S)) != page:
        page = folded
    return html.unescape(re.sub(r"<[^>]*>", " ", page)).split()


def checked(out):
    """Gives a function that reads a page's words."""
    assert broken_links(out) == []
    for file in out.rglob("*.html"):
        assert not re.search(LEAKED, words_of(file)), file
    return lambda path="waves/w/index.html": words_of(out / path)
