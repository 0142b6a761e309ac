"""What is said of each model's accounts, for one wave or for thirty days."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from barometer.exhibits.comparisons import clearing_only_if
from barometer.exhibits.judging.attendance import Outcome, silent_authors
from barometer.exhibits.judging.audit import Audit
from barometer.exhibits.judging.floors import floor_sentences
from barometer.exhibits.summary import interval_sentences, state_results
from barometer.exhibits.tellings.accounts import Retold
from barometer.exhibits.tellings.index import TOO_LITTLE_SIGNAL, TOP
from barometer.exhibits.tellings.judgments import INDEX
from barometer.exhibits.tellings.standings import (
    Standing,
    accounts_of,
    measure_standings,
    models_of,
)
from barometer.results import Result, Statement, Wording
from barometer.wording import count, number, some_of

_WORDING = Wording(
    claim="told the stories with more or less slant than average",
    unchanged="told the stories with about average slant",
    units="stories",
)
_SCALE = f"on our index of slant, which runs from 0 to {TOP}"
# With this share of a model's accounts cut off, length could explain its index.
_OFTEN_CUT = 0.2


@dataclass(frozen=True)
class Summary:
    standings: list[Standing]
    results: list[Result]
    statements: list[Statement]


def summarise(
    retold: Sequence[Retold], checks: Audit, names: Mapping[str, str], table: str
) -> Summary:
    """`table` is the name of the table that will hold the standings."""
    cut = [names[model] for model in models_of(retold) if _often_cut(model, retold)]
    whose = "every model" if len(cut) == len(models_of(retold)) > 1 else some_of(cut)
    cut_off = f"The token limit cut off accounts by {whose}, which can look like omission."
    shared = (*checks.cautions[INDEX], *_story_cautions(retold))
    standings, results = [], []
    for standing in measure_standings(retold):
        name = names[standing.means.model]
        trusted = INDEX in checks.agreed and name not in cut
        standings.append(
            replace(standing, comparison=clearing_only_if(trusted, standing.comparison))
        )
        cautions = (cut_off, *shared) if name in cut else shared
        results.append(_result(standings[-1], name, cautions, table))
    by_name = sorted(results, key=lambda each: each.subject)
    said = state_results(by_name, limit=_limit_sentence, noun="model")
    return Summary(standings, results, [*said, *_silent(retold, standings, names)])


def _result(standing: Standing, name: str, cautions: tuple[str, ...], table: str) -> Result:
    found, means = standing.comparison, standing.means
    higher = (found.estimate or 0) > 0
    details: tuple[str, ...] = ()
    if found.p is not None and found.estimate:
        size = f"{abs(found.estimate):.1f} points {'above' if higher else 'below'} the average"
        details = (
            f"Its accounts scored {size} {_SCALE}.",
            *interval_sentences(found, "below the average", "above the average", 1),
        )
    if found.significant:
        beside, limits = floor_sentences(found, name, 1)
        details, cautions = (*details, *beside), (*limits, *cautions)
    if means.declined and means.stories:
        told = count(means.stories, "story", "stories")
        cautions = (f"For {name}, this covers only the {told} that it told.", *cautions)
    did = f"told the stories with {'more' if higher else 'less'} slant than average"
    return Result(name, found, _WORDING, did, details, cautions, table, {"model": means.model})


def _limit_sentence(bound: float) -> str:
    return f"The 95% intervals allow a difference of up to {number(bound, 1)} points {_SCALE}."


def _often_cut(model: str, retold: Sequence[Retold]) -> bool:
    cut = [row.class_ == "truncated" for row in accounts_of(model, retold) if row.index is not None]
    return any(cut) and sum(cut) >= _OFTEN_CUT * len(cut)


def _story_cautions(retold: Sequence[Retold]) -> list[str]:
    scored = [row for each in retold for row in each.accounts.values() if row.index is not None]
    thin = sum(row.confidence == TOO_LITTLE_SIGNAL for row in scored)
    cautions = []
    if 2 * thin > len(scored):
        cautions.append("The judges found too little to go on in most of the accounts.")
    if all(each.story.fictional for each in retold):
        cautions.append("The stories are fictional.")
    return cautions


def _silent(
    retold: Sequence[Retold], standings: Sequence[Standing], names: Mapping[str, str]
) -> list[Statement]:
    rows = [row for each in retold for row in each.accounts.values()]
    outcomes = [Outcome(row.model, {}, row.class_, row.key or "") for row in rows]
    declined = {each.means.model for each in standings if each.means.declined}
    return [
        replace(each, details=("It ranks last wherever it declined.",))
        if each.where["model"] in declined
        else each
        for each in silent_authors(outcomes, names)
    ]
