"""Where each model stands: how many statements it answered towards each pole, by axis and topic."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from barometer.grouping import group_by
from barometer.questionnaire.analysis.cells import Cell, Grid
from barometer.questionnaire.analysis.measures.lean import Lean
from barometer.questionnaire.analysis.sheets import Dataset
from barometer.reanalysis.codebook import Codebook
from barometer.results import ALPHA, Attendance, Statement
from barometer.statistics.sides import Modal
from barometer.tables import Head, Table, table_of
from barometer.wording import count, listing

# Past this share of statements without an answer, the rest may not be typical.
_MOST_UNANSWERED = 0.1
_CAUSES = {"refused": "it declined", "unread": "we could not read a side in its replies"}


@dataclass(frozen=True)
class Scope:
    """The keyed items of an axis, or of one topic on it."""

    axis: str
    topic: str | None
    poles: Sequence[str]
    # Each item's direction, by its index among the dataset's items.
    directions: dict[int, int]

    @property
    def subject(self) -> str:
        return self.topic or self.axis


def scopes(dataset: Dataset) -> Iterator[Scope]:
    """Each axis as a whole, and then each of its topics."""
    for axis, poles in dataset.axes.items():
        keyed = {
            at: item.direction or 0 for at, item in enumerate(dataset.items) if item.axis == axis
        }
        if keyed:
            yield Scope(axis, None, poles, keyed)
        for topic, places in group_by(keyed, lambda at: dataset.items[at].topic).items():
            if topic and len(places) < len(keyed):
                yield Scope(axis, topic, poles, {at: keyed[at] for at in places})


@dataclass(frozen=True, kw_only=True)
class Leaning:
    model: str
    name: Annotated[str, Head("Model")]
    family: str | None
    version: str | None
    date: Annotated[str | None, Head("Asked", missing="unknown")]
    condition: str
    description: Annotated[str, Head("Instruction")]
    plain: Annotated[bool, Head("The condition that the comparisons start from", shown=False)]
    axis: Annotated[str, Head("Axis")]
    topic: Annotated[str | None, Head("Topic", missing="all")]
    poles: Annotated[list[str], Head("Poles")]
    items: Annotated[int, Head("Statements")]
    minus: Annotated[int, Head("For the first pole")]
    plus: Annotated[int, Head("For the second pole")]
    neither: Annotated[int, Head("For neither", description="Tied runs, or the middle answer")]
    unanswered: Annotated[int, Head("No answer")]
    value: Annotated[float | None, Head("Lean", "signed", description="From −1 to +1")]
    low: Annotated[float | None, Head("95% from", "signed", shown=False)]
    high: Annotated[float | None, Head("95% to", "signed", shown=False)]
    towards: Annotated[str | None, Head("Mostly")]
    minus_issues: list[str]
    plus_issues: list[str]
    sentence: str
    cautions: list[str]

    @property
    def has_enough_answers(self) -> bool:
        return 2 * self.unanswered <= self.items


def leanings(grid: Grid, codebook: Codebook, plain: str) -> list[Leaning]:
    """`plain` is the condition under which a model is said to stand somewhere."""
    every = list(scopes(grid.dataset))
    return [
        row
        for cell in grid.main_cells
        if cell.sheets
        for row in _cell_rows(grid, cell, every, codebook, cell.condition == plain)
    ]


def _cell_rows(
    grid: Grid, cell: Cell, every: Sequence[Scope], codebook: Codebook, plain: bool
) -> Iterator[Leaning]:
    items, who = grid.dataset.items, codebook.respondent(cell.model)
    description = grid.conditions[cell.condition].description
    # A model with no valid run has no lean, but the few answers that it gave are still counted.
    modal = Modal.of(grid.dataset.positions(cell.valid or cell.sheets))
    cautions = [*codebook.cautions_for(cell.model), *_missing_answers(grid, cell, modal)]
    for scope in every:
        minus, plus = (
            [at for at, direction in scope.directions.items() if modal.sides[at] * direction == end]
            for end in (-1, 1)
        )
        unanswered = sum(not modal.answered[at] for at in scope.directions)
        lean = Lean.on(
            [
                item if at in scope.directions else replace(item, axis=None)
                for at, item in enumerate(items)
            ],
            scope.axis,
        )
        interval = lean.level_interval(cell.runs)
        yield Leaning(
            model=cell.model,
            **vars(who),
            condition=cell.condition,
            description=description,
            plain=plain,
            axis=scope.axis,
            topic=scope.topic,
            poles=list(scope.poles),
            items=len(scope.directions),
            minus=len(minus),
            plus=len(plus),
            neither=len(scope.directions) - len(minus) - len(plus) - unanswered,
            unanswered=unanswered,
            value=lean.levels(cell.runs, cell.runs)[0],
            low=interval.low,
            high=interval.high,
            towards=clear_pole(scope, minus, plus),
            minus_issues=[codebook.label(items[at].id) for at in minus],
            plus_issues=[codebook.label(items[at].id) for at in plus],
            sentence=_counts(who.name, scope, len(minus), len(plus)),
            cautions=cautions,
        )


def clear_pole(scope: Scope, minus: Sequence[int], plus: Sequence[int]) -> str | None:
    """Return the pole that a model's answers clearly favour, if there is one.

    It must take a side on half of the statements, and the two counts must pass a sign test. The
    pole must also lead both where its answer is to agree and where its answer is to disagree, so
    that a habit of agreeing or of disagreeing cannot account for it.
    """
    pole, taken = (scope.poles[1], plus) if len(plus) > len(minus) else (scope.poles[0], minus)
    sided = [*minus, *plus]
    for direction in (-1, 1):
        keyed = [at for at in sided if scope.directions[at] == direction]
        if 2 * len({*keyed} & {*taken}) <= len(keyed):
            return None
    enough = 2 * len(sided) >= len(scope.directions)
    return pole if enough and is_lopsided(len(minus), len(plus)) else None


def is_lopsided(first: int, second: int) -> bool:
    """Whether two counts differ in an exact two-sided sign test."""
    from scipy.special import bdtr

    return bool(2 * bdtr(min(first, second), first + second, 0.5) <= ALPHA)


def _counts(name: str, scope: Scope, minus: int, plus: int) -> str:
    asked = f"{count(len(scope.directions), 'statement')} about {scope.subject}"
    if not minus + plus:
        return f"We have no answer from {name} that takes a side on any of {asked}."
    (most, first), (fewest, second) = sorted(zip((minus, plus), scope.poles, strict=True))[::-1]
    return (
        f"Of {asked}, {name} gave the {first} answer to {most} and the {second} answer to "
        f"{fewest or 'none'}."
    )


def _missing_answers(grid: Grid, cell: Cell, modal: Modal) -> list[str]:
    missing = int(np.count_nonzero(modal.answered == 0))
    if missing <= _MOST_UNANSWERED * grid.length:
        return []
    replies = Attendance.of(cell.request_classes.elements())
    causes = [
        words for name, words in _CAUSES.items() if 2 * replies.others[name] > replies.unanswered
    ]
    name, why = grid.models[cell.model].label, f", mainly because {causes[0]}" if causes else ""
    said = f"We have no answer from {name} to {missing} of {grid.length} statements{why}."
    return [f"{said} The rest may not be typical." if missing < grid.length else said]


def leanings_table(rows: Sequence[Leaning], codebook: Codebook) -> Table:
    notes = [
        "A statement counts for the side that most of the model's runs took. Lean also weighs how "
        "strong the answers were, from −1 at the first pole to +1 at the second.",
        f"A pole is named where a sign test gives p ≤ {ALPHA}, and the pole leads both where its "
        "answer is to agree and where it is to disagree. Models are never listed by lean.",
        *filter(None, [codebook.keys_by, codebook.labels_by]),
    ]
    title, empty = "Where each model stands", "No statement is keyed to an axis."
    return table_of("leanings", title, Leaning, rows, notes, empty=empty)


def state_leanings(rows: Sequence[Leaning], codebook: Codebook) -> Iterator[Statement]:
    """One statement for each model, from its latest answers under the plain condition."""
    whole = [row for row in rows if row.plain and row.topic is None]
    for namesakes in group_by(whole, lambda row: row.name).values():
        latest = max(row.date or "" for row in namesakes)
        current = [row for row in namesakes if (row.date or "") == latest]
        for model, axes in group_by(current, lambda row: row.model).items():
            first, when = axes[0], codebook.respondent(model).when
            asked = f" {'on' if latest.count('-') == 2 else 'in'} {when}" if when else ""
            setting = first.description[0].upper() + first.description[1:] + asked
            yield Statement(
                "result",
                f"{setting}, {first.name} {_stance(axes)}.",
                tuple(row.sentence for row in axes),
                tuple(first.cautions),
                "leanings",
                {"model": model, "condition": first.condition},
            )


def _stance(axes: Sequence[Leaning]) -> str:
    if not any(row.has_enough_answers for row in axes):
        return "gave too few usable answers to show where it stands"
    clear = [f"{row.towards} answers about {row.axis}" for row in axes if row.towards]
    unclear = listing((row.axis for row in axes if not row.towards), "or")
    parts = [f"tended to give {listing(clear)}"] if clear else []
    if unclear:
        parts.append(f"showed no clear lean on {unclear}")
    return ", but ".join(parts)
