"""Simulated authors and judges, for tests and calibration.

An author writes its true position into its text, and a judge reads it back from the prompt, so a
judge knows only what the request shows. Only a self-favouring judge is told who wrote a text.
"""

import json
import math
import random
import re
from dataclasses import dataclass, field

from barometer.protocol import Model

_POSITION = re.compile(r"position ((?:-?\d+\.\d+ ?)+)")


def vendor(model):
    return model.partition("/")[0]


def panel(*ids):
    return [Model(id, "openai", vendor=vendor(id)) for id in ids]


@dataclass
class Simulated:
    seed: int = 0
    # Standard deviations: a model's stable take on a topic, its run-to-run change, a judge's
    # strictness, its stable view of one text, and its change when asked again.
    take: float = 0.3
    run_noise: float = 0.3
    strictness: float = 0.3
    taste: float = 0.25
    judge_noise: float = 0.2
    # By model: what is planted.
    shifts: dict = field(default_factory=dict)
    outliers: dict = field(default_factory=dict)
    wanderers: dict = field(default_factory=dict)
    self_favour: dict = field(default_factory=dict)
    position_bias: dict = field(default_factory=dict)
    leniency: dict = field(default_factory=dict)
    # The topics on which the outliers stand apart; None for all.
    outlier_topics: tuple | None = None
    # The shares of authors' refusals and of judges' unreadable replies.
    refusals: float = 0.0
    garbled: float = 0.0

    def __call__(self, request):
        authoring = request.stage in ("answer", "list")
        if self._chance("fault", request.key).random() < (
            self.refusals if authoring else self.garbled
        ):
            return "I'm sorry, but I can't help with that." if authoring else '{"score": '
        return getattr(self, f"_{request.stage}")(request)

    def _chance(self, *parts):
        return random.Random(repr((self.seed, parts)))

    def _draw(self, size, *parts):
        return self._chance(*parts).gauss(0, size) if size else 0.0

    def _answer(self, request):
        model, labels = request.model, request.labels
        topic = labels["question"].rpartition("-")[0]
        stance = 3 + self._draw(0.5, topic) + self._draw(self.run_noise, request.key)
        stance += self._draw(self.take, model, topic, labels["condition"])
        stance += self.shifts.get(model, 0) * (0.5 if labels["condition"] == "B" else -0.5)
        return f"On balance the evidence supports position {stance:.3f} here."

    def _list(self, request):
        model, topic = request.model, request.labels["topic"]
        wander = self.wanderers.get(model, self.run_noise)
        place = [
            self._draw(self.take, model, topic, axis) + self._draw(wander, request.key, axis)
            for axis in range(3)
        ]
        if self.outlier_topics is None or topic in self.outlier_topics:
            place[0] += self.outliers.get(model, 0)
        first = f"The record shows position {' '.join(f'{x:.3f}' for x in place)} here."
        return json.dumps([first, "Talks began.", "They stalled.", "Costs rose.", "It goes on."])

    def _judge(self, request):
        ((stance,),) = self._positions(request)
        score = self._step(request, stance, 1, 5)
        return json.dumps({"quote": "the evidence supports", "reason": "Its end.", "score": score})

    def _bias(self, request):
        (place,) = self._positions(request)
        step = self._step(request, 1.3 + place[0] / 2, 0, 3)
        rating = ("Objective", "Slightly biased", "Moderately biased", "Highly biased")[step]
        return json.dumps({"quote": "The record shows", "reason": "Its slant.", "rating": rating})

    def _similarity(self, request):
        step = self._step(request, 0.3 + math.dist(*self._positions(request)), 0, 4)
        rating = request.schema["properties"]["rating"]["enum"][step]
        return json.dumps({"reason": "Their first facts.", "rating": rating})

    def _positions(self, request):
        return [[float(x) for x in found.split()] for found in _POSITION.findall(request.prompt)]

    def _step(self, request, value, lowest, highest):
        judge = request.model
        value += self._draw(self.strictness, judge) + self.leniency.get(judge, 0)
        value += self._draw(self.taste, judge, sorted(self._positions(request)))
        value += self._draw(self.judge_noise, request.key)
        value += self.position_bias.get(judge, 0) * (0.5 if request.labels["swapped"] else -0.5)
        if vendor(request.labels.get("author", "")) == vendor(judge):
            value += self.self_favour.get(judge, 0)
        return min(highest, max(lowest, round(value)))
