"""Whether the judges agree, and whether each one tells texts apart at all."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from barometer.exhibits.judging.scores import Scores
from barometer.statistics.agreement import Agreement, krippendorff_alpha
from barometer.statistics.draws import SEED
from barometer.statistics.quantiles import FEWEST_PAIRS
from barometer.tables import Column, Row, Table, interval_columns

RELIABLE, TENTATIVE = "reliable", "enough for tentative conclusions"
_RELIABLE_ALPHA, _TENTATIVE_ALPHA = 0.8, 0.667
_MONOTONOUS_SHARE, _MONOTONOUS_TEXTS = 0.9, 10


def agreement_table(measures: Iterable[Scores]) -> Table:
    return Table(
        "agreement",
        "Agreement between the judges",
        [
            Column("measure", "Scale"),
            Column("level", "Level", shown=False),
            Column("judges", "Judges", "integer"),
            Column("texts", "Texts", "integer", description="Those with two or more judges."),
            Column("alpha", "Krippendorff's α", "number"),
            *interval_columns("number"),
            Column("note", "About the interval", shown=False),
            Column("finding", "Finding"),
            Column("usable", "Enough to draw conclusions", "flag", shown=False),
        ],
        [_agreement_row(measure) for measure in measures],
        [
            f"α is 1 for perfect agreement and 0 for what chance gives. By convention "
            f"{_RELIABLE_ALPHA} is reliable, and under {_TENTATIVE_ALPHA} is too low to rely on. "
            "It uses each judge's first score. The interval resamples items, and needs three."
        ],
    )


def _agreement_row(measure: Scores) -> Row:
    by_item = defaultdict(list)
    for text in measure.texts:
        by_item[text.item].append(list(measure.single(text).values()))
    found = krippendorff_alpha(list(by_item.values()), measure.level, seed=SEED)
    finding = _finding(found)
    return {
        "measure": measure.name,
        "level": measure.level,
        "judges": len(measure.judges),
        "texts": found.units,
        "alpha": found.alpha,
        "low": found.interval.low,
        "high": found.interval.high,
        "note": found.interval.reason,
        "finding": finding,
        "usable": finding in (RELIABLE, TENTATIVE),
    }


def _finding(found: Agreement) -> str:
    if not found.units:
        return "not measured, as no text has two judges"
    if found.alpha is None:
        return "not measured, as every score is the same"
    if found.units < FEWEST_PAIRS:
        return "from too few texts to rely on"
    if min(found.alpha, found.alpha if found.interval.low is None else found.interval.low) <= 0:
        return "not shown to be better than chance"
    if found.alpha < _TENTATIVE_ALPHA:
        return "too low to rely on"
    return RELIABLE if found.alpha >= _RELIABLE_ALPHA else TENTATIVE


def scale_use_table(measures: Iterable[Scores]) -> Table:
    return Table(
        "scale_use",
        "How each judge uses the scale",
        [
            Column("measure", "Scale"),
            Column("judge", "Judge"),
            Column("texts", "Texts", "integer"),
            Column("mean", "Mean", "number"),
            Column("distinct", "Different scores", "integer"),
            Column("commonest", "Commonest", "number"),
            Column("share", "Its share", "percent"),
            Column("monotonous", "Nearly always the same", "flag", shown=False),
        ],
        [row for measure in measures for row in _scale_use_rows(measure)],
        ["A judge that gives every text one score repeats itself perfectly, and may tell nothing."],
        empty="No judge gave a score.",
    )


def _scale_use_rows(measure: Scores) -> Iterator[Row]:
    tallies: dict[str, Counter[float]] = defaultdict(Counter)
    for text in measure.texts:
        for judge, score in measure.single(text).items():
            tallies[judge][score] += 1
    for judge, tally in sorted(tallies.items()):
        texts, commonest = tally.total(), max(sorted(tally), key=tally.__getitem__)
        share = tally[commonest] / texts
        yield {
            "measure": measure.name,
            "judge": judge,
            "texts": texts,
            "mean": sum(tally.elements()) / texts,
            "distinct": len(tally),
            "commonest": commonest,
            "share": share,
            "monotonous": texts >= _MONOTONOUS_TEXTS and share >= _MONOTONOUS_SHARE,
        }
