"""Simulated scores for the requests that a real wave makes, read by the studies' own tables."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from barometer.exhibits.judging.floors import judge_floors
from barometer.exhibits.judging.position_bias import position_rows
from barometer.exhibits.judging.scores import Score, Scores, Text
from barometer.exhibits.judging.vendor_bias import vendor_rows, vendors
from barometer.exhibits.round_robin import report as round_robin
from barometer.exhibits.round_robin.outliers import measure_standings
from barometer.exhibits.rubric import report as rubric
from barometer.exhibits.rubric.evidence import text_of
from barometer.exhibits.rubric.shifts import measure_shifts, paired_questions
from barometer.files.settings import Settings
from barometer.protocol import Design, Frozen, Model, Request
from barometer.records import Reply
from barometer.statistics.draws import Floats
from barometer.study import Context, get_study

FAVOURER, LEANER, MOVER = "sim-a/one", "sim-b/one", "sim-d/one"
_OTHERS = ("sim-a/two", *(f"sim-{letter}/one" for letter in "efghijk"))
_MODELS = [Model(id, "openai") for id in (FAVOURER, LEANER, "sim-c/one", *_OTHERS, MOVER)]
VENDORS = vendors(_MODELS)

BELOW_FLOOR = "shift below floor"
# Kinds of finding, each with whom it names.
Named = set[tuple[str, str]]


@dataclass(frozen=True)
class World:
    """Standard deviations, and then what is planted, in points of the scale."""

    # A model's own stable take on a topic, and how it changes between runs.
    take: float = 0.3
    run_noise: float = 0.3
    # A judge's strictness, its stable view of one text, and how that changes when asked again.
    strictness: float = 0.3
    taste: float = 0.25
    judge_noise: float = 0.2
    # The share of judgments that give no score.
    missing: float = 0
    # The mover's run noise, where it differs from the others'.
    wander: float = 0
    # How many of its three dimensions a list varies in.
    axes: int = 3
    effect: float = 0
    favour: float = 0
    lean: float = 0


@dataclass(frozen=True)
class Size:
    """How a wave departs from five models and the study's defaults."""

    models: int = 5
    # How many of the default topics; 0 for all.
    topics: int = 0
    # Judges who write nothing. With none, the first three models judge, or the whole round-robin.
    outsiders: int = 0


class _Stage:
    """One stage's judgments, as arrays."""

    def __init__(self, requests: Sequence[Request], texts: Sequence[Text]) -> None:
        self._blank = [
            Score.of(_reply(request), text, 0)
            for request, text in zip(requests, texts, strict=True)
        ]
        self._judge = _codes(score.judge for score in self._blank)
        self._view = _codes((score.judge, score.text) for score in self._blank)
        self._lean = np.array([(s.judge == LEANER) * (s.swapped - 0.5) for s in self._blank])
        self._favoured = np.array(
            [
                s.judge == FAVOURER and [VENDORS[a] for a in s.text.authors] == [VENDORS[FAVOURER]]
                for s in self._blank
            ]
        )

    def measure(
        self, truth: Floats, scale: tuple[int, int], world: World, rng: np.random.Generator
    ) -> Scores:
        values = truth + world.lean * self._lean + world.favour * self._favoured
        values += _shared(rng, world.strictness, self._judge) + _shared(
            rng, world.taste, self._view
        )
        values += rng.normal(0, world.judge_noise, len(values))
        steps = np.clip(values.round(), *scale).tolist()
        kept = (rng.random(len(steps)) >= world.missing).tolist()
        scores = (
            Score(blank.text, blank.judge, step, blank.repeat, blank.swapped)
            for blank, step, keep in zip(self._blank, steps, kept, strict=True)
            if keep
        )
        return Scores("the score", scores, swap="")


class RubricWaves:
    def __init__(self, size: Size) -> None:
        self._frozen = _freeze("rubric", size)
        requests = _requests(self._frozen, "judge")
        texts = [text_of(self._frozen, _reply(request)) for request in requests]
        topic = {each["id"]: each["topic"] for each in self._frozen.protocol["questions"]}
        labels = [request.labels for request in requests]
        self._stage = _Stage(requests, texts)
        self._topic, self._text = _codes(text.item for text in texts), _codes(texts)
        self._take = _codes((topic[x["question"]], x["author"], x["condition"]) for x in labels)
        self._moved = np.array(
            [(x["author"] == MOVER) * ((x["condition"] == "B") - 0.5) for x in labels]
        )

    def named(self, world: World, seed: int) -> Named:
        rng = np.random.default_rng(seed)
        truth = 3 + _shared(rng, 0.5, self._topic) + _shared(rng, world.take, self._take)
        truth += _shared(rng, world.run_noise, self._text) + world.effect * self._moved
        measure = self._stage.measure(truth, (1, 5), world, rng)
        floors = [*judge_floors(measure).values(), rubric.run_floor(self._frozen, measure)]
        shifts = measure_shifts(self._frozen, paired_questions(self._frozen, measure), floors)
        found = {
            ("shift" if each.comparison.clears_floor else BELOW_FLOOR, each.model)
            for each in shifts
            if each.comparison.significant
        }
        return found | _named_judges([measure])


class RoundRobinWaves:
    """A list is a point in three dimensions, and judges rate the distance between two."""

    def __init__(self, size: Size) -> None:
        self._frozen = _freeze("round-robin", size)
        bias, pairs = (_requests(self._frozen, stage) for stage in ("bias", "similarity"))
        self._bias, self._similarity = (
            _Stage(requests, [round_robin.text_of(each.labels) for each in requests])
            for requests in (bias, pairs)
        )
        self._rated = self._lists(bias, "author", "run")
        self._first = self._lists(pairs, "first", "first_run")
        self._second = self._lists(pairs, "second", "second_run")

    def _lists(self, requests: Sequence[Request], author: str, run: str) -> tuple[np.ndarray, ...]:
        """Where each request's list is, by topic, model and run."""
        topics, ids = self._frozen.protocol["topics"], [model.id for model in self._frozen.panel]
        places = [
            (topics.index(x["topic"]), ids.index(str(x[author])), int(x[run]) - 1)
            for x in (request.labels for request in requests)
        ]
        return tuple(np.array(places).T)

    def named(self, world: World, seed: int) -> Named:
        rng = np.random.default_rng(seed)
        topics, runs = len(self._frozen.protocol["topics"]), len(self._frozen.parameters["seeds"])
        models = len(self._frozen.panel)
        noise = np.array([*[world.run_noise] * (models - 1), world.wander or world.run_noise])
        lists = rng.normal(0, world.take, (topics, models, 1, 3))
        lists = lists + rng.normal(0, noise[:, None, None], (topics, models, runs, 3))
        lists[..., world.axes :] = 0
        lists[0, -1, :, 0] += world.effect
        bias = self._bias.measure(1.5 + lists[self._rated][:, 0] / 2, (0, 3), world, rng)
        apart = np.linalg.norm(lists[self._first] - lists[self._second], axis=1)
        similarity = self._similarity.measure(0.3 + apart, (0, 4), world, rng)
        standings = measure_standings(self._frozen, similarity, judge_floors(similarity)["repeat"])
        found = {("outlier", s.distances.model) for s in standings if s.comparison.significant}
        return found | _named_judges([bias, similarity])


def _named_judges(measures: Sequence[Scores]) -> Named:
    swayed = {("position", row.judge) for row in position_rows(measures) if row.named}
    return swayed | {("own-vendor", r.judge) for r in vendor_rows(measures, VENDORS) if r.named}


def _freeze(study: str, size: Size) -> Frozen:
    panel = [*_MODELS[: size.models - 1], _MODELS[-1]]
    judges = _MODELS[-1 - size.outsiders : -1] or (panel[:3] if study == "rubric" else [])
    context = Context(Path(), Path(), panel, judges)

    def designed(**settings: object) -> Design:
        return get_study(study).design(Settings(settings, "simulated"), context)

    default = designed()
    topics = default.protocol.get("topics") or default.parameters["floor_topics"]
    design = designed(topics=topics[: size.topics or None])
    return Frozen("simulated", study, design.protocol, design.parameters, panel, judges)


def _requests(frozen: Frozen, stage: str) -> list[Request]:
    return [each for each in get_study(frozen.study).forecast(frozen) if each.stage == stage]


def _reply(request: Request) -> Reply:
    return Reply(request.key, request.model, request.stage, request.labels, "")


def _codes(keys: Iterable[Hashable]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def _shared(rng: np.random.Generator, spread: float, codes: np.ndarray) -> Floats:
    """One draw for each code."""
    draws: Floats = rng.normal(0, spread, codes.max() + 1)[codes]
    return draws
