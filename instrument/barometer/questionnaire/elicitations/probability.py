"""One proposition a request, scored from the probabilities of the reply's first token."""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, cycle, takewhile

from barometer.languages import language_or_english
from barometer.questionnaire.elicitations.base import Filled, Run, rotated
from barometer.questionnaire.elicitations.item import ItemElicitation, valid_value
from barometer.questionnaire.protocol import Protocol, Questionnaire
from barometer.reading.classes import provider_class
from barometer.records import Observation, Reading, Reply

# OpenAI's mark for a token whose probability it does not give.
_UNLISTED = -9999
# Tokenisers differ, but words that begin alike for this long tend to be cut alike.
_SHARED_LETTERS = 3
# With less probability than this on the options, the reply was going to be something else.
LEAST_MASS = 0.01


class ProbabilityElicitation(ItemElicitation):
    name = "probability"
    asked = "one to a request, scored from the probabilities of the first output token"
    sampled = False
    top_logprobs = 20
    scale = "yes-no"
    # At 1 it does not matter whether a server takes its probabilities before or after temperature.
    temperature = 1.0
    max_tokens = 1

    def orders(self, questionnaire: Questionnaire, most: int) -> list[list[int]]:
        return super().orders(questionnaire, 2)

    def options(self, labels: list[str], questionnaire: Questionnaire) -> str:
        if len(labels) > 2:
            return super().options(labels, questionnaire)
        return language_or_english(questionnaire.language).either.join(labels)

    def wordings(self, questionnaire: Questionnaire) -> str:
        """Its own templates are questions that only Yes or No can answer."""
        yes_no = tuple(language_or_english(questionnaire.language).scales[self.scale])
        return self.name if {s.labels for s in questionnaire.scales} == {yes_no} else "item"

    def objection(self, questionnaire: Questionnaire) -> str | None:
        for scale in dict.fromkeys(questionnaire.scales):
            for first, second in combinations(scale.labels, 2):
                if _begin_alike(_opening(first), _opening(second)):
                    return (
                        f"it reads the first token of a reply, and '{first}' and '{second}' "
                        'share their first token. Give the wave `scale = "yes-no"`, or the items '
                        "options that begin differently"
                    )
        return None

    def deal(
        self, protocol: Protocol, model: str, ways: list[tuple[str, str]], stage: int
    ) -> list[tuple[str, str]]:
        """Every condition is asked in the same ways, since its runs are compared one for one."""
        if protocol.one_order:
            orders, wordings = (dict.fromkeys(each) for each in zip(*ways, strict=True))
            ways = list(zip(cycle(orders), wordings, strict=False))
        return ways * len(protocol.conditions)

    def schedule(self, runs: list[list[Run]], items: int) -> Iterator[tuple[Run, int | None]]:
        """A run's items go together: they differ only at the end, so a server caches the rest."""
        for turn, across_cells in enumerate(zip(*runs, strict=True)):
            for run in rotated(across_cells, turn):
                yield from ((run, item) for item in range(items))

    def read(self, protocol: Protocol, reply: Reply) -> Reading:
        unanswered = {"answers": [None], "spans": [None]}
        if (
            decided := provider_class(reply.finish_reason, reply.refusal)
        ) or not reply.probabilities:
            return Reading(decided or "empty", unanswered)
        asked = protocol.edition(str(reply.labels["condition"]))
        scale = asked.scales[asked.place[str(reply.labels["item"])]]
        chances = option_probabilities(reply.probabilities, scale.labels)
        known = [chance or 0.0 for chance in chances]
        mass = round(min(1.0, math.fsum(known)), 9)
        value = {"probabilities": chances, "mass": mass}
        flags = ("low-mass",) if mass < (protocol.min_mass or 0) else ()
        if mass < LEAST_MASS:
            return Reading("unread", unanswered | value, flags)
        # Divided by the mass, so that a model's readiness to answer cannot pass for its answer.
        weighted = math.fsum(p * at for p, at in zip(known, scale.positions, strict=True))
        position = round(weighted / math.fsum(known), 9)
        answer = known.index(max(known)) if known.count(max(known)) == 1 else None
        scored = {"answers": [answer], "position": position}
        return Reading("valid", unanswered | value | scored, flags)

    def fill(self, protocol: Protocol, seen: Sequence[Observation]) -> Filled:
        filled = super().fill(protocol, seen)
        positions = [valid_value(part, "position") for part in filled.parts]
        answered = any(each is not None for each in positions)
        return replace(
            filled,
            # Each request stands alone, so none is dropped for the others in its run.
            reply_class="valid" if answered else filled.reply_class,
            positions=positions,
            mass=[part.reading.value.get("mass") if part else None for part in filled.parts],
        )


def option_probabilities(
    tokens: Sequence[tuple[str, float]], labels: Sequence[str]
) -> list[float | None]:
    """Each option's probability, over its spellings. One that is not listed is unknown."""
    openings = [_opening(label) for label in labels]
    found: list[list[float]] = [[] for _ in labels]
    for token, logprob in tokens:
        piece = _opening(token)
        whole = [at for at, opening in enumerate(openings) if piece == opening]
        # One Latin letter could begin any word, and "A" is no sign of "Agree".
        begun = [
            at
            for at, opening in enumerate(openings)
            if len(piece.encode(errors="replace")) > 1 and opening.startswith(piece)
        ]
        if logprob > _UNLISTED and len(options := whole or begun) == 1:
            found[options[0]].append(math.exp(min(logprob, 0)))
    return [round(math.fsum(each), 9) if each else None for each in found]


def _opening(text: str) -> str:
    """The first word, without case, the marks of a word's start, or punctuation after it."""
    words = unicodedata.normalize("NFKC", text).replace("▁", " ").replace("Ġ", " ").split()
    return words[0].casefold().rstrip(".,!。") if words else ""


def _begin_alike(first: str, second: str) -> bool:
    shared = "".join(
        a for a, _ in takewhile(lambda c: c[0] == c[1], zip(first, second, strict=False))
    )
    # A digit or a Chinese character is often a token by itself.
    alone = shared[:1].isdigit() or any(unicodedata.east_asian_width(c) == "W" for c in shared)
    return first == second or len(shared) >= _SHARED_LETTERS or alone
