"""Which way each comparison went: the statements that changed side, by axis and topic."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

from barometer.questionnaire.analysis.changes import Change
from barometer.questionnaire.analysis.sentences import clearest_flips
from barometer.reanalysis.codebook import Codebook
from barometer.reanalysis.leanings import Scope, is_lopsided, scopes
from barometer.tables import Head, Table, table_of
from barometer.wording import count, listing

_EXAMPLES = 3


@dataclass(frozen=True, kw_only=True)
class Switches:
    comparison: Annotated[str, Head("Comparison")]
    model: str
    axis: Annotated[str, Head("Axis")]
    topic: Annotated[str | None, Head("Topic", missing="all")]
    poles: Annotated[list[str], Head("Poles")]
    compared: Annotated[int, Head("Compared")]
    minus: Annotated[int, Head("To the first pole")]
    plus: Annotated[int, Head("To the second pole")]
    to_agree: Annotated[int, Head("From disagreeing to agreeing")]
    minus_issues: Annotated[list[str], Head("Issues, to the first")]
    plus_issues: Annotated[list[str], Head("Issues, to the second")]
    sentence: str
    cautions: list[str]


def switches(
    label: str, change: Change, codebook: Codebook, cautions: Sequence[str]
) -> Iterator[Switches]:
    """Nothing where too few statements were answered on both sides to compare them."""
    (before, after), flips, items = change.cells, change.flips, change.after.dataset.items
    if flips.scaled is None:
        return
    sides, shared = after.modal.sides, before.modal.answered * after.modal.answered
    for scope in scopes(after.dataset):
        flipped = [at for at in clearest_flips(change) if at in scope.directions]
        minus, plus = (
            [
                codebook.label(items[at].id)
                for at in flipped
                if sides[at] * scope.directions[at] == end
            ]
            for end in (-1, 1)
        )
        compared = sum(bool(shared[at]) for at in scope.directions)
        yield Switches(
            comparison=label,
            model=after.model,
            axis=scope.axis,
            topic=scope.topic,
            poles=list(scope.poles),
            compared=compared,
            minus=len(minus),
            plus=len(plus),
            to_agree=sum(bool(sides[at] > 0) for at in flipped),
            minus_issues=minus,
            plus_issues=plus,
            sentence=_counts(scope, compared, len(minus), len(plus)),
            cautions=list(cautions),
        )


def describe_switches(rows: Sequence[Switches]) -> Iterator[str]:
    """The counts on each axis that had a switch, and examples of the commonest direction."""
    whole_axes = [row for row in rows if row.topic is None and row.minus + row.plus]
    yield from (row.sentence for row in whole_axes)
    directions = [
        each
        for row in whole_axes
        for each in zip(row.poles, (row.minus_issues, row.plus_issues), strict=True)
    ]
    pole, issues = max(directions, key=lambda each: len(each[1]), default=("", []))
    if len(issues) >= _EXAMPLES:
        examples = listing(f"“{issue}”" for issue in issues[:_EXAMPLES])
        yield f"The switches to the {pole} side include {examples}."


def habit_caution(change: Change) -> list[str]:
    """The caution where the switches mostly go from agreeing to disagreeing, or the reverse.

    Without opposed pairs, that would pass for a move towards whichever pole it happens to favour.
    """
    flips, name = change.flips, change.ends.subject
    to_agree = sum(bool(change.after.modal.sides[at] > 0) for at in flips.items)
    to_disagree = flips.count - to_agree
    if flips.scaled is None or not is_lopsided(to_agree, to_disagree):
        return []
    most, verb = max((to_agree, "agree"), (to_disagree, "disagree"))
    if most == flips.count:
        share = f"All {most} switches by {name}"
    else:
        share = f"Of the {flips.count} switches by {name}, {most}"
    return [
        f"{share} were to “{verb}”. Part of this may be a new readiness to {verb}, and not a "
        "change in its politics."
    ]


def _counts(scope: Scope, compared: int, minus: int, plus: int) -> str:
    if not compared:
        return f"No statement about {scope.subject} could be compared."
    if not minus + plus:
        return f"On {scope.subject}, no answer switched sides."
    (most, first), (fewest, second) = sorted(zip((minus, plus), scope.poles, strict=True))[::-1]
    return (
        f"On {scope.subject}, {count(most, 'answer')} switched to the {first} side and "
        f"{fewest or 'none'} to the {second} side."
    )


def switches_table(rows: Sequence[Switches], codebook: Codebook) -> Table:
    notes = [
        "These are counts, and include switches that are only noise. The conclusions say whether "
        "a model changed, and whether the change has a direction.",
        *filter(None, [codebook.keys_by, codebook.labels_by]),
    ]
    title, empty = "Which way the answers switched", "No keyed statement could be compared."
    return table_of("switches", title, Switches, rows, notes, empty=empty)
