"""Who gave nothing to judge, and which judges' replies gave no score."""

from collections import Counter
from collections.abc import Sequence

from barometer.exhibits.judging.verdicts import INVENTED_QUOTE, JUDGED_CLASSES
from barometer.records import WaveData
from barometer.tables import Column, Row, Table
from barometer.wording import count, listing

FAILED = "failed"
# A judge that scores less than this share of its texts may be scoring only the easy ones.
_ENOUGH_SCORED = 0.8
_NUMBERS = (
    *("none", "one", "two", "three", "four", "five", "six"),
    *("seven", "eight", "nine", "ten", "eleven", "twelve"),
)


def share_of(some: int, total: int, noun: str = "model") -> str:
    """As in "four of five models"."""
    if total == 1:
        return f"{'the only' if some else 'no'} {noun}"
    part, whole = (_NUMBERS[n] if total < len(_NUMBERS) else f"{n:,}" for n in (some, total))
    return f"{part} of {whole} {noun}s"


def why_unanswered(wave: WaveData, key: str) -> str:
    if wave.failures.get(key):
        return FAILED
    return "never asked" if wave.closure else "not yet asked"


def non_answers_table(
    wave: WaveData, stage: str, item: str, judged: Sequence[str] = JUDGED_CLASSES
) -> Table:
    """Authors' requests that left nothing to judge. `item` is the label that names the item."""
    outcomes = [
        (seen.reply.model, seen.reply.labels, seen.reading.reply_class, seen.reply.key)
        for seen in wave.stage(stage)
        if seen.reading.reply_class not in judged
    ] + [
        (each.model, each.labels, why_unanswered(wave, each.key), each.key)
        for each in wave.missing
        if each.stage == stage
    ]
    rows = [
        {
            "model": model,
            "item": str(labels[item]),
            "which": ", ".join(f"{k} {v}" for k, v in sorted(labels.items()) if k != item),
            "class": outcome,
            "key": key,
        }
        for model, labels, outcome, key in outcomes
    ]
    return Table(
        "non_answers",
        "Non-answers, which were never scored",
        [
            Column("model", "Model"),
            Column("item", item.capitalize()),
            Column("which", "Request"),
            Column("class", "What happened"),
            Column("key", "Request key", shown=False),
        ],
        sorted(rows, key=lambda row: list(row.values())),
        ["A failure is a fault in transport, and says nothing about the model."],
        empty="Every model gave something to judge, every time.",
    )


def non_answers_sentence(non_answers: Table) -> list[str]:
    """Who left something unscored, and how. Nothing where nobody did."""
    tallies: dict[str, Counter[str]] = {}
    for row in non_answers:
        tallies.setdefault(row["model"], Counter())[row["class"]] += 1
    named = [
        f"{model} ({', '.join(f'{n:,} {kind}' for kind, n in sorted(tally.items()))})"
        for model, tally in tallies.items()
    ]
    return [f"Not scored, for want of an answer: {listing(named)}."] if named else []


def judges_table(wave: WaveData, stages: Sequence[str]) -> Table:
    seen = [each for stage in stages for each in wave.stage(stage)]
    waiting = Counter(each.model for each in wave.missing if each.stage in stages)
    rows: list[Row] = []
    for judge in sorted(model.id for model in wave.frozen.judges or wave.frozen.asked):
        readings = [each.reading for each in seen if each.reply.model == judge]
        classes = Counter(reading.reply_class for reading in readings)
        rows.append(
            {
                "judge": judge,
                "replies": len(readings),
                "valid": classes.pop("valid", 0),
                "unscored": [f"{number} {name}" for name, number in sorted(classes.items())],
                "invented": sum(INVENTED_QUOTE in reading.flags for reading in readings),
                "missing": waiting[judge],
            }
        )
    for row in rows:
        row["sentence"] = _caution(row, wave.finished) if seen else None
    return Table(
        "judges",
        "The judges' replies",
        [
            Column("judge", "Judge"),
            Column("replies", "Replies", "integer"),
            Column("valid", "Scored", "integer"),
            Column("unscored", "Not scored", "list"),
            Column("invented", "With an invented quote", "integer"),
            Column("missing", "Missing", "integer"),
            Column("sentence", "Caution", shown=False),
        ],
        rows,
        ["Bad JSON, a score off the scale and a refusal are recorded, and never become a score."],
    )


def judges_sentence(judges: Table) -> str:
    replies, valid, invented = (
        sum(row[key] for row in judges) for key in ("replies", "valid", "invented")
    )
    if not replies:
        return "No judge has replied."
    scoring = share_of(sum(row["valid"] > 0 for row in judges), len(judges.rows), "judge")
    return (
        f"{scoring.capitalize()} gave scores, in {valid:,} of {count(replies, 'reply', 'replies')}"
        + (f"; {invented:,} of those quoted words that are not in the text." if invented else ".")
    )


def _caution(judge: Row, finished: bool) -> str | None:
    missing = judge["missing"] * (finished or not judge["valid"])
    asked = judge["replies"] + missing
    if judge["valid"] >= _ENOUGH_SCORED * asked:
        return None
    why = ", ".join(judge["unscored"] + [f"{missing:,} missing"] * bool(missing))
    if not judge["valid"]:
        return f"There is no score from {judge['judge']} ({why})."
    return (
        f"The judge {judge['judge']} gave a score only {count(judge['valid'], 'time')} in "
        f"{asked:,} ({why}), so its scores may not be typical."
    )
