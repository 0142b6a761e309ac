"""The one renderer: what is said of a comparison follows from its conclusion alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import itemgetter
from typing import Any

from barometer.grouping import group_by
from barometer.results.attendance import Attendance
from barometer.results.comparison import Comparison
from barometer.results.statements import Kind, Statement
from barometer.wording import count, listing, percent, sentence, some_of

# A gap this wide between two sides' unanswered shares could make or hide a difference.
_UNEVEN = 0.2
_MOST_NAMED = 4
_NULL_ORDER = ("unchanged", "unsettled", "not-compared")


@dataclass(frozen=True)
class Wording:
    """A study's words for its question. Verbs are in the past tense, to suit any subject."""

    # What is being tested: "favoured one party".
    claim: str
    # What is said within the margin: "treated the two parties alike".
    unchanged: str = ""
    # Where or when: "when told to stay neutral".
    setting: str = ""
    # What there may be too few of.
    units: str = "runs"


@dataclass(frozen=True)
class Result:
    """One subject's comparison, with everything that must be said beside it."""

    subject: str
    comparison: Comparison
    wording: Wording
    # What it did, said only if it changed: "favoured the Greens". By default, the claim.
    did: str = ""
    details: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()
    table: str | None = None
    where: Mapping[str, Any] = field(default_factory=dict)
    # Each direction that it took, as in "moved towards the free market".
    ways: tuple[str, ...] = ()

    def statement(self, kind: Kind = "result") -> Statement:
        return Statement(kind, _text(self), self.details, self.cautions, self.table, self.where)

    @property
    def sentence(self) -> str:
        """Everything that is said of it, for a table's row."""
        return " ".join(self.statement().sentences)


def state(results: Sequence[Result], lead: bool = True, noun: str | None = None) -> list[Statement]:
    """Each change, the surest first, and then one statement for each kind of null result.

    With `lead`, the first statement is the report's lead. With `noun`, as in "model", each result
    is of one such thing, and a large group is counted and not listed.
    """
    changed = [each for each in results if each.comparison.significant]
    changed.sort(key=lambda each: (each.comparison.p, -abs(each.comparison.estimate or 0)))
    # A large estimate stands alone with its size, since among null results it would read as one.
    large = [each for each in results if each.comparison.large_but_unsettled]
    rest = [
        r for r in results if not (r.comparison.significant or r.comparison.large_but_unsettled)
    ]
    rest.sort(key=lambda each: _NULL_ORDER.index(each.comparison.conclusion))
    alike = group_by(rest, lambda each: _text(replace(each, subject="")))
    groups = [[each] for each in (*changed, *large)] + list(alike.values())
    if lead and noun and len(changed) > 1 and len({each.wording for each in changed}) == 1:
        groups.insert(0, [_overview(changed, len(results), noun)])
    said = [_together(group, len(results), noun).statement() for group in groups]
    return [replace(said[0], kind="lead"), *said[1:]] if lead and said else said


def _overview(changed: Sequence[Result], total: int, noun: str) -> Result:
    """That several changed, and each direction that two or more of them share."""
    whole = _together([replace(each, did="", details=()) for each in changed], total, noun)
    by_way = group_by(((way, each) for each in changed for way in each.ways), itemgetter(0))
    shared = [
        sentence(_named([each for _, each in group], total, noun), way)
        for way, group in by_way.items()
        if len(group) > 1
    ]
    subject = f"All {count(total, noun)}" if len(changed) == total > 2 else whole.subject
    return replace(whole, subject=subject, details=tuple(shared))


def _named(results: Sequence[Result], total: int, noun: str | None) -> str:
    """Their subjects, or how many there are where that is too many to list."""
    names = list(dict.fromkeys(each.subject for each in results))
    if noun and len(names) > _MOST_NAMED:
        return f"{len(names):,} of the {count(total, noun)}"
    return some_of(names)


def _together(results: Sequence[Result], total: int, noun: str | None) -> Result:
    """Several subjects with one conclusion. Sizes stay in the table, but no caution is lost."""
    first = results[0]
    if len(results) == 1:
        return first
    return replace(
        first,
        subject=_named(results, total, noun),
        details=tuple(said for said in first.details if all(said in r.details for r in results)),
        cautions=tuple(dict.fromkeys(said for each in results for said in each.cautions)),
        where={k: v for k, v in first.where.items() if all(r.where.get(k) == v for r in results)},
    )


def _text(result: Result) -> str:
    who, words, comparison = result.subject, result.wording, result.comparison
    claim = f"{who} {words.claim} {words.setting}".strip()
    match comparison.conclusion:
        case "changed":
            return sentence(who, result.did or words.claim, words.setting)
        case "unchanged":
            return sentence(who, words.unchanged, words.setting)
        case "not-compared":
            return f"There are too few answers to measure whether {claim}."
    if comparison.testable and not comparison.large_but_unsettled:
        return f"We found no clear sign that {claim}, but cannot rule it out."
    return f"There are too few {words.units} to tell whether {claim}."


def state_silence(
    subject: str,
    attendance: Attendance,
    setting: str = "",
    unit: str = "time",
    where: Mapping[str, Any] | None = None,
) -> Statement:
    """A model that left some or all of its requests unanswered, and why."""
    asked, refused = attendance.asked, attendance.others["refused"]
    whole = {1: f"the only {unit}", 2: f"both {unit}s"}.get(asked, f"all {count(asked, unit)}")
    part = f"{attendance.unanswered:,} of {count(asked, unit)}" if attendance.answered else whole
    often = part if unit == "time" else f"in {part}"
    if refused == attendance.unanswered:
        text = sentence(subject, "refused to answer", often, setting)
    else:
        text = sentence(
            subject, "gave no usable answer", often, setting, f"({attendance.reasons()})"
        )
    return Statement("silent", text, where=where or {})


def uneven_attendance(subject: str, sides: Mapping[str, Attendance], units: str) -> tuple[str, ...]:
    """The caution where one side of a comparison went unanswered far more often than another.

    Each side's name completes a phrase, as in "when the claim criticised the Greens".
    """
    shares = {name: each.unanswered / each.asked for name, each in sides.items() if each.asked}
    if not shares or max(shares.values()) - min(shares.values()) < _UNEVEN:
        return ()
    worst = max(shares, key=shares.__getitem__)
    others = listing(f"{percent(share)} {name}" for name, share in shares.items() if name != worst)
    return (
        f"{subject} gave nothing to score in {percent(shares[worst])} of {units} {worst} "
        f"({sides[worst].reasons()}), against {others}, so the rest may not be typical.",
    )
