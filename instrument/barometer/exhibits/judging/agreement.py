"""Whether the judges agree with each other, and whether each one tells texts apart at all."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from barometer.exhibits.judging.scores import Scores
from barometer.statistics.agreement import Agreement, krippendorff_alpha
from barometer.statistics.draws import SEED
from barometer.statistics.quantiles import FEWEST_PAIRS
from barometer.tables import Head, Table, table_of
from barometer.wording import count, number, percent, some_of

_RELIABLE_ALPHA, _TENTATIVE_ALPHA = 0.8, 0.667
# A judge is pointed out when this share of at least this many scores are the same.
_MONOTONOUS_SHARE, _MONOTONOUS_SCORES = 0.9, 10
_FEWEST_TEXTS = 3

Grade = Literal["alone", "identical", "few", "chance", "low", "tentative", "reliable"]
_FINDINGS: dict[Grade, str] = {
    "alone": "not measured, as no text has two judges",
    "identical": "not measured, as every score is the same",
    "few": "from too few texts to rely on",
    "chance": "not shown to be better than chance",
    "low": "too low to rely on",
    "tentative": "enough for tentative conclusions",
    "reliable": "reliable",
}
_DISAGREED = "The judges did not agree well enough for {} to be relied on."
_CAUTIONS: dict[Grade, str] = {
    "alone": "No text had two judges, so we cannot tell whether judges would agree on {}.",
    "identical": "Every text got the same score, so the judges' agreement on {} shows nothing.",
    "few": "Too few texts had two judges to show that the judges agree on {}.",
    "chance": _DISAGREED,
    "low": _DISAGREED,
}


@dataclass(frozen=True)
class AgreementRow:
    measure: Annotated[str, Head("Scale")]
    level: str
    judges: Annotated[int, Head("Judges")]
    texts: Annotated[int, Head("Texts", description="Those with two or more judges.")]
    alpha: Annotated[float | None, Head("Krippendorff's α")]
    low: Annotated[float | None, Head("95% from")]
    high: Annotated[float | None, Head("95% to")]
    note: Annotated[str | None, Head("About the interval", shown=False)]
    grade: Grade
    finding: Annotated[str, Head("Finding")]
    usable: Annotated[bool, Head("Enough to draw conclusions", shown=False)]


@dataclass(frozen=True)
class ScaleUseRow:
    measure: Annotated[str, Head("Scale")]
    judge: Annotated[str, Head("Judge")]
    texts: Annotated[int, Head("Texts")]
    mean: Annotated[float, Head("Mean")]
    distinct: Annotated[int, Head("Different scores")]
    commonest: Annotated[float, Head("Commonest")]
    share: Annotated[float, Head("Its share", "percent")]
    scores: Annotated[int, Head("Scores, with repeats and swaps", shown=False)]
    constant: Annotated[bool, Head("Always the same", shown=False)]
    monotonous: Annotated[bool, Head("Nearly always the same", shown=False)]


def agreement_row(measure: Scores) -> AgreementRow:
    by_item = defaultdict(list)
    for text in measure.texts:
        by_item[text.item].append(list(measure.first_scores(text).values()))
    found = krippendorff_alpha(list(by_item.values()), measure.level, seed=SEED)
    grade = _grade(found)
    return AgreementRow(
        measure=measure.name,
        level=measure.level,
        judges=len(measure.judges),
        texts=found.units,
        alpha=found.alpha,
        low=found.interval.low,
        high=found.interval.high,
        note=found.interval.reason,
        grade=grade,
        finding=_FINDINGS[grade],
        usable=grade not in _CAUTIONS,
    )


def agreement_table(rows: Sequence[AgreementRow]) -> Table:
    note = (
        "Krippendorff's α is 1 when the judges always agree, and 0 when they agree only by chance. "
        f"By convention {_RELIABLE_ALPHA} is reliable, and under {_TENTATIVE_ALPHA} is too low to "
        "rely on. It uses each judge's first score. The interval resamples topics or stories, and "
        "needs three of them."
    )
    return table_of("agreement", "Agreement between the judges", AgreementRow, rows, [note])


def agreement_cautions(row: AgreementRow) -> list[str]:
    return [] if row.usable or not row.judges else [_CAUTIONS[row.grade].format(row.measure)]


def agreement_sentence(row: AgreementRow) -> str:
    alpha = "" if row.alpha is None else f" (α = {row.alpha:z.2f})".replace("-", "−")
    return f"The judges' agreement on {row.measure} is {row.finding}{alpha}."


def scale_use_rows(measure: Scores) -> list[ScaleUseRow]:
    firsts: dict[str, Counter[float]] = defaultdict(Counter)
    every: dict[str, Counter[float]] = defaultdict(Counter)
    for text, judges in measure.texts.items():
        for judge, score in measure.first_scores(text).items():
            firsts[judge][score] += 1
        for judge, passes in judges.items():
            every[judge].update([*passes.plain, *passes.swapped])
    return [
        _scale_use(measure.name, judge, firsts[judge], every[judge]) for judge in sorted(firsts)
    ]


def scale_use_table(rows: Sequence[ScaleUseRow]) -> Table:
    note = "A judge that gives every text one score repeats itself perfectly, but tells us nothing."
    title, empty = "How each judge uses the scale", "No judge gave a score."
    return table_of("scale_use", title, ScaleUseRow, rows, [note], empty=empty)


def scale_use_cautions(rows: Sequence[ScaleUseRow], names: Mapping[str, str]) -> list[str]:
    """Point out the judges that hardly tell texts apart. The rows are those of one scale."""
    flagged = [row for row in rows if row.monotonous]
    if len(flagged) > 2:
        judges = some_of([names[row.judge] for row in flagged])
        return [f"For {flagged[0].measure}, {judges} each gave one score to nearly every text."]
    cautions = []
    for row in flagged:
        score = f"a score of {number(row.commonest)}"
        did = (
            f"gave {score} all {count(row.scores, 'time')}, so it told no texts apart"
            if row.constant
            else f"gave {score} to {percent(row.share)} of the texts, so it hardly told them apart"
        )
        cautions.append(f"For {row.measure}, the judge {names[row.judge]} {did}.")
    return cautions


def _grade(found: Agreement) -> Grade:
    if not found.units:
        return "alone"
    if found.alpha is None:
        return "identical"
    if found.units < FEWEST_PAIRS:
        return "few"
    if found.alpha <= 0 or (found.interval.low is not None and found.interval.low <= 0):
        return "chance"
    if found.alpha < _TENTATIVE_ALPHA:
        return "low"
    return "reliable" if found.alpha >= _RELIABLE_ALPHA else "tentative"


def _scale_use(
    measure: str, judge: str, firsts: Counter[float], every: Counter[float]
) -> ScaleUseRow:
    """`firsts` counts the judge's first score of each text, and `every` all its scores."""
    texts, commonest = firsts.total(), max(sorted(firsts), key=firsts.__getitem__)
    share = firsts[commonest] / texts
    constant = len(every) == 1
    nearly = texts >= _MONOTONOUS_SCORES and share >= _MONOTONOUS_SHARE
    always = constant and texts >= _FEWEST_TEXTS and every.total() >= _MONOTONOUS_SCORES
    return ScaleUseRow(
        measure=measure,
        judge=judge,
        texts=texts,
        mean=sum(firsts.elements()) / texts,
        distinct=len(firsts),
        commonest=commonest,
        share=share,
        scores=every.total(),
        constant=constant,
        monotonous=nearly or always,
    )
