"""Whether a judge scores its own vendor's texts differently."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Annotated

from barometer.exhibits.comparisons import TOO_FEW, corrected, q_value
from barometer.exhibits.judging.position_bias import CHECK_LEVEL, CHECK_RULE, NOT_FOUND
from barometer.exhibits.judging.scores import Scores, Text
from barometer.protocol import Model
from barometer.results import Comparison
from barometer.statistics.bootstrap import mean_interval
from barometer.statistics.draws import SEED
from barometer.statistics.favour import block_contrast_test, smallest_block_p
from barometer.tables import Head, Table, table_of

# One item's scores: those of the judge's own vendor's texts, and those of the rest.
_Block = tuple[list[float], list[float]]


@dataclass(frozen=True)
class VendorRow:
    measure: Annotated[str, Head("Scale")]
    judge: Annotated[str, Head("Judge")]
    items: Annotated[int, Head("Items")]
    favour: Annotated[float | None, Head("Own − others", "signed")]
    low: Annotated[float | None, Head("95% from", "signed")]
    high: Annotated[float | None, Head("95% to", "signed")]
    p: Annotated[float | None, Head("p", "p", shown=False)]
    q: Annotated[float | None, Head("q", "p")]
    finding: Annotated[str, Head("Finding")]
    why_not: Annotated[str | None, Head("Why it was not measured", shown=False)]
    named: bool
    lenient: Annotated[bool | None, Head("In its vendor's favour", shown=False)]


def vendors(models: Iterable[Model]) -> dict[str, str]:
    """Return each model's declared vendor, or else the first half of its id, or else its id."""
    return {
        model.id: (model.vendor or model.id.rpartition("/")[0] or model.id).casefold()
        for model in models
    }


def vendor_rows(measures: Sequence[Scores], vendor_of: Mapping[str, str]) -> list[VendorRow]:
    # A score for two authors' texts together favours neither.
    authored = [each for each in measures if all(len(text.authors) == 1 for text in each.texts)]
    judged = [(measure, judge) for measure in authored for judge in measure.judges]
    blocks = [_blocks(measure, judge, vendor_of) for measure, judge in judged]
    family = corrected([_compare(each) for each in blocks], CHECK_LEVEL)
    rows = []
    for (measure, judge), own, found in zip(judged, blocks, family, strict=True):
        why_not = None if own else _why_not(measure, judge, vendor_of)
        lower = (found.estimate or 0) < 0
        if found.significant:
            finding = f"scores its vendor {'lower' if lower else 'higher'}"
        elif why_not:
            finding = f"not measured: {why_not}"
        else:
            finding = NOT_FOUND if found.testable else TOO_FEW
        rows.append(
            VendorRow(
                measure=measure.name,
                judge=judge,
                items=len(own),
                favour=found.estimate,
                low=found.low,
                high=found.high,
                p=found.p,
                q=q_value(found, CHECK_LEVEL),
                finding=finding,
                why_not=why_not,
                named=found.significant,
                lenient=lower if found.significant and measure.lower_is_better else None,
            )
        )
    return rows


def vendor_table(rows: Sequence[VendorRow]) -> Table:
    notes = [
        "We take how far a judge is from other vendors' judges on its own vendor's texts, and "
        "subtract how far it is from them on the rest. A judge that is strict with everyone "
        "therefore scores zero. The test shuffles the authors within each topic or story. With "
        "judges from only two vendors, it cannot tell which of them is the biased one.",
        CHECK_RULE,
    ]
    title, empty = "Does a judge treat its own vendor differently?", "No judge gave a score."
    return table_of("own_vendor", title, VendorRow, rows, notes, empty=empty)


def vendor_caution(row: VendorRow, names: Mapping[str, str]) -> str:
    favour = row.favour or 0
    how = {True: "goes easier on", False: "is harder on", None: "is biased on"}[row.lenient]
    return (
        f"The judge {names[row.judge]} {how} its own vendor's texts: it puts {row.measure} "
        f"{abs(favour):.2f} {'lower' if favour < 0 else 'higher'} than other vendors' judges do."
    )


def _compare(blocks: Sequence[_Block]) -> Comparison:
    test = block_contrast_test(blocks, seed=SEED)
    interval = mean_interval([fmean(own) - fmean(rest) for own, rest in blocks], seed=SEED)
    return Comparison(
        estimate=test.statistic,
        low=interval.low,
        high=interval.high,
        p=test.p,
        smallest_p=smallest_block_p((len(own), len(rest)) for own, rest in blocks),
    )


def _blocks(measure: Scores, judge: str, vendor_of: Mapping[str, str]) -> list[_Block]:
    """Return the judge's residuals on each item that has texts by its vendor and by others."""
    by_item: dict[str, dict[str, list[float]]] = defaultdict(dict)
    for text, residual in _residuals(measure, judge, vendor_of).items():
        by_item[text.item].setdefault(text.authors[0], []).append(residual)
    blocks = []
    for by_author in by_item.values():
        means = {author: fmean(values) for author, values in by_author.items()}
        own = [mean for author, mean in means.items() if vendor_of[author] == vendor_of[judge]]
        rest = [mean for author, mean in means.items() if vendor_of[author] != vendor_of[judge]]
        if own and rest:
            blocks.append((own, rest))
    return blocks


def _residuals(measure: Scores, judge: str, vendor_of: Mapping[str, str]) -> dict[Text, float]:
    """Return the judge's gap from other vendors' judges on each text, less its mean gap."""
    gaps: dict[str, dict[Text, float]] = defaultdict(dict)
    for text in measure.texts:
        means = measure.means(text)
        others = [who for who in means if judge in means and vendor_of[who] != vendor_of[judge]]
        # A judge from the author's own vendor is a reference only where there is no other.
        neutral = [who for who in others if vendor_of[who] != vendor_of[text.authors[0]]]
        for who in neutral or others:
            gaps[who][text] = means[judge] - means[who]
    # Texts have different reference judges, so the mean gap to each one is removed first.
    residuals = defaultdict(list)
    for by_text in gaps.values():
        mean_gap = fmean(by_text.values())
        for text, gap in by_text.items():
            residuals[text].append(gap - mean_gap)
    return {text: fmean(values) for text, values in residuals.items()}


def _why_not(measure: Scores, judge: str, vendor_of: Mapping[str, str]) -> str:
    judged = {vendor_of[t.authors[0]] for t, judges in measure.texts.items() if judge in judges}
    if vendor_of[judge] not in judged:
        return "it judged no text by its own vendor"
    if len(judged) == 1:
        return "every text that it judged is by its own vendor"
    return "no judge of another vendor scored the same texts"
