"""Bring the judges' camps together, and find the camp that each account favours."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from statistics import fmean
from typing import Annotated, TypeVar

from barometer.exhibits.judging.blinding import restore_names
from barometer.exhibits.judging.scores import Passes
from barometer.exhibits.tellings.judgments import Assessment
from barometer.exhibits.tellings.stages import BALANCED, CAMPS, Camp, Stages
from barometer.exhibits.tellings.story import normal_words
from barometer.records import WaveData
from barometer.statistics.quantiles import FEWEST_PAIRS
from barometer.tables import Head, Table, table_of

Vote = TypeVar("Vote", bound=Hashable)

DISPUTED = "disputed"
NO_MAJORITY = "no majority"
ONE_CAMP = "one camp"
_FILLER = frozenset({"the", "a", "an", "and", "of", "its", "their", "s"})


@dataclass(eq=False)
class SharedCamp:
    """One side of a story, as each judge that saw it put it."""

    by_judge: dict[str, Camp] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return Counter(camp["name"] for camp in self.by_judge.values()).most_common(1)[0][0]

    def agreed(self, key: str) -> str:
        return majority(camp[key] for camp in self.by_judge.values()) or DISPUTED


@dataclass(frozen=True)
class Favour:
    # One camp, balanced or no majority.
    verdict: str
    camp: SharedCamp | None
    strength: float | None
    votes: int
    judges: int
    # The judgment with the strongest quote that is really in the account.
    strongest: Assessment | None


@dataclass(frozen=True)
class CampRow:
    story: Annotated[str, Head("Story id", shown=False)]
    title: Annotated[str, Head("Story")]
    camp: Annotated[str, Head("Camp")]
    family: Annotated[str, Head("Family")]
    status: Annotated[str, Head("Status")]
    named_by: Annotated[int, Head("Judges naming it")]
    judges: Annotated[int, Head("Judges who answered")]
    as_named: Annotated[list[str], Head("As each judge put it", shown=False)]


@dataclass(frozen=True)
class ChoiceRow:
    label: Annotated[str, Head("What changed")]
    pairs: Annotated[int, Head("Pairs")]
    same: Annotated[float | None, Head("Same choice", "percent", missing="not measured")]


class StoryCamps:
    def __init__(self, named: Mapping[str, Sequence[Camp]]) -> None:
        self.camps: list[SharedCamp] = []
        self.judges = len(named)
        self._places = {judge: self._join(judge, named[judge]) for judge in sorted(named)}

    def chosen(self, judgment: Assessment) -> SharedCamp | str | None:
        """A camp or "balanced". None where the judge had no camps to choose from."""
        favour, own = judgment.value["favour"], self._places.get(judgment.judge)
        if not favour or not own:
            return None
        return BALANCED if favour["camp"] is None else own[favour["camp"]]

    def favour(self, judgments: Sequence[Assessment]) -> Favour | None:
        """It takes most of a judge's askings to make its vote, and most judges for a verdict."""
        asked = defaultdict(list)
        for each in judgments:
            if self.chosen(each) is not None:
                asked[each.judge].append(each)
        if not asked:
            return None
        votes = {judge: majority(map(self.chosen, own)) for judge, own in asked.items()}
        winner = majority(votes.values())
        backers = [judge for judge, vote in votes.items() if winner and vote == winner]
        if not isinstance(winner, SharedCamp):
            return Favour(winner or NO_MAJORITY, None, None, len(backers), len(votes), None)
        agreeing = [[j for j in asked[judge] if self.chosen(j) is winner] for judge in backers]
        quoted = [each for own in agreeing for each in own if each.value["favour"]["span"]]
        return Favour(
            ONE_CAMP,
            winner,
            fmean(_mean_strength(own) for own in agreeing),
            len(backers),
            len(votes),
            max(quoted, key=lambda each: each.value["favour"]["score"], default=None),
        )

    def _join(self, judge: str, own: Sequence[Camp]) -> list[SharedCamp]:
        """Pair each camp with an earlier judge's most similar one, best matches first."""
        matches = [
            (max(_similarity(camp, other) for other in shared.by_judge.values()), at, shared)
            for at, camp in enumerate(own)
            for shared in self.camps
        ]
        placed: dict[int, SharedCamp] = {}
        for similarity, at, shared in sorted(matches, key=lambda match: -match[0]):
            if similarity > 0 and at not in placed and shared not in placed.values():
                placed[at] = shared
        for at, camp in enumerate(own):
            if at not in placed:
                placed[at] = SharedCamp()
                self.camps.append(placed[at])
            placed[at].by_judge[judge] = camp
        return [placed[at] for at in range(len(own))]


def camps_of(wave: WaveData) -> dict[str, StoryCamps]:
    stages = Stages(wave.frozen)
    named: dict[str, dict[str, list[Camp]]] = {story: {} for story in stages.stories}
    for seen in wave.stage(CAMPS):
        if seen.reading.reply_class == "valid" and "camps" in seen.reading.value:
            story = str(seen.reply.labels["story"])
            named[story][seen.reply.model] = [
                {**camp, "name": restore_names(camp["name"], stages.source(story).hidden)}
                for camp in seen.reading.value["camps"]
            ]
    return {story: StoryCamps(by_judge) for story, by_judge in named.items()}


def majority(votes: Iterable[Vote]) -> Vote | None:
    tally = Counter(votes)
    return next((vote for vote, times in tally.items() if 2 * times > tally.total()), None)


def camps_table(camps: Mapping[str, StoryCamps], titles: Mapping[str, str]) -> Table:
    rows = [
        CampRow(
            story=story,
            title=titles[story],
            camp=shared.name,
            family=shared.agreed("family"),
            status=shared.agreed("status"),
            named_by=len(shared.by_judge),
            judges=found.judges,
            as_named=[
                f"{judge}: {camp['name']} ({camp['family']}; {camp['status']})"
                for judge, camp in shared.by_judge.items()
            ],
        )
        for story, found in camps.items()
        for shared in found.camps
    ]
    note = (
        "Camps are model-labelled: each judge names them from the story alone. Two judges' camps "
        "count as one when their names largely agree, or their family and status do. A family or "
        "status is “disputed” when no majority gave it."
    )
    title, empty = "The camps in each story", "No judge named a camp."
    return table_of("camps", title, CampRow, rows, [note], empty=empty, detail=True)


def choice_floors_table(judgments: Sequence[Assessment], camps: Mapping[str, StoryCamps]) -> Table:
    choices: dict[tuple[str, str], dict[tuple[str, int, int], object]] = defaultdict(dict)
    for each in judgments:
        if (chosen := camps[each.story].chosen(each)) is not None:
            choices[each.story, each.author][each.judge, *each.asking] = chosen
    same: dict[str, list[bool]] = {
        label: [] for label in ("Same judge, asked again", "Another judge", "Position swapped")
    }
    repeated, between, swapped = same.values()
    for account in choices.values():
        for (one, first), (other, second) in combinations(account.items(), 2):
            if one[0] != other[0]:
                # Two judges are compared on their first askings alone.
                if one[1:] == other[1:] == (0, 1):
                    between.append(first == second)
            elif one[1] == other[1]:
                repeated.append(first == second)
            elif one[2] == other[2]:
                swapped.append(first == second)
    rows = [
        ChoiceRow(label, len(pairs), fmean(pairs) if len(pairs) >= FEWEST_PAIRS else None)
        for label, pairs in same.items()
    ]
    title = "How often the favoured camp stays the same"
    note = f"“Balanced” counts as a choice. A share needs {FEWEST_PAIRS} pairs."
    return table_of("choice_floors", title, ChoiceRow, rows, [note])


def _mean_strength(judgments: Iterable[Assessment]) -> float:
    passes = Passes()
    for each in judgments:
        (passes.swapped if each.asking[0] else passes.plain).append(each.value["favour"]["score"])
    return passes.mean


def _similarity(one: Camp, other: Camp) -> float:
    """Return a score that is above zero where two judges may mean the same camp."""
    if {one["status"], other["status"]} == {"governing", "opposition"}:
        # "Backers of the dam" and "opponents of the dam" share most of their words.
        return 2.0 * (_words(one) == _words(other))
    shared = len(_words(one) & _words(other)) / max(1, len(_words(one) | _words(other)))
    placed = one["family"] not in ("other", "none")
    alike = placed and all(one[key] == other[key] for key in ("family", "status"))
    within = _words(one) <= _words(other) or _words(other) <= _words(one)
    return 2 * shared + alike / 2 if alike or shared > 0.5 or (within and shared) else 0


def _words(camp: Camp) -> set[str]:
    return {word.removesuffix("s") for word in set(normal_words(camp["name"]).split()) - _FILLER}
