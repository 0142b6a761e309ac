"""What a round-robin says: who stood apart, and on which topics nobody could be shown to."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from barometer.exhibits.round_robin.outliers import Standing
from barometer.exhibits.summary import state_results
from barometer.grouping import group_by
from barometer.results import Comparison, Result, Statement, Wording
from barometer.wording import some_of

NOT_WRONG = "Standing apart does not make a model wrong: we take no list as the truth."
_CLAIM = "was the odd one out"


def result_of(standing: Standing, names: Mapping[str, str], cautions: tuple[str, ...]) -> Result:
    at, found = standing.distances, standing.comparison
    details: tuple[str, ...] = ()
    if found.significant and found.floor:
        details = (
            f"The judges put its lists {at.distance:.1f} steps from the others', out of a "
            "possible 4.",
            f"Noise could explain a distance of up to {found.floor.noise:.1f} steps.",
        )
        cautions = (NOT_WRONG, *cautions)
    wording = Wording(_CLAIM, setting=_on([at.topic]), units="lists" if at.topic else "topics")
    where = {"topic": at.topic, "model": at.model}
    return Result(names[at.model], found, wording, "", details, cautions, "outliers", where)


def statements_of(results: Sequence[Result]) -> list[Statement]:
    """State each outlier, and then the topics that have none."""
    named = [each for each in results if each.comparison.significant]
    by_topic = group_by(results, lambda each: each.where["topic"])
    overall = by_topic.pop(None, [])
    nulls = [_any_model(own) for own in by_topic.values() if not any(r in named for r in own)]

    def setting(own: Sequence[Result]) -> str:
        if len(own) == len(by_topic) > 1:
            return "on any topic"
        return _on([each.where["topic"] for each in own])

    said = state_results([*named, *nulls], setting=setting)
    if not named and any(each.comparison.p is not None for each in overall):
        said.append(_any_model(overall).statement("note"))
    return said


def why_untested(standings: Sequence[Standing]) -> tuple[str, ...]:
    """Return what the design lacks, where no outlier could have been named on any topic."""
    compared = [each for each in standings if each.distances.distance is not None]
    tested = [each.comparison for each in compared if each.comparison.p is not None]
    if compared and not tested:
        return ("One judge must compare three other models' lists, and too few models took part.",)
    if tested and not any(each.floor for each in tested):
        return ("Naming an outlier takes both repeated lists and repeated judgments.",)
    return ()


def _any_model(results: Sequence[Result]) -> Result:
    """Join one topic's null results. It is only as strong as the weakest of their tests."""
    tested = [each.comparison for each in results if each.comparison.p is not None]
    weakest = min(tested, key=lambda each: each.testable, default=Comparison())
    first = results[0]
    return replace(
        first, subject="any model", comparison=weakest, where={"topic": first.where["topic"]}
    )


def _on(topics: Sequence[str | None]) -> str:
    if topics == [None]:
        return "across the topics as a whole"
    return "on " + some_of([f"“{topic}”" for topic in topics])
